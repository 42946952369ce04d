//! The start of the induction. A bit that nothing sets may power up at either level, so the design must not rest on it.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Graph, Lit, Sequential, splat};
use laocoon_netlist::Algebra;
use rand::RngCore;

use super::Problem;
use super::relation::{Relation, Source, Variable};
use super::side::Side;
use crate::cases::{Cases, leaning_word};
use crate::sat::{Outcome, Work};
use crate::ternary::{Words, evaluate, evaluate_known, read};

/// Enough for a reset that passes through a synchroniser, and for a short pipeline to fill.
const RESET_CYCLES: usize = 6;
const MOST_SETTLING_CYCLES: usize = 3;
const RANDOM_WORDS: usize = 4;
const CONFLICTS: u64 = 1_000;

/// Which of the design's states a proof covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cover {
    /// All, but for the unused codes of re-encoded state machines.
    AnyState,
    /// Those that it can be in once it has been reset.
    AfterReset,
}

impl Problem<'_> {
    /// The level of one side's input while the resets are on, if it is one of them.
    fn resetting(&self, side: usize, input: usize) -> Option<bool> {
        let input = if side == 0 { input } else { self.pair.source(input)? };
        self.knowledge.resets.iter().find(|(reset, _)| *reset == input).map(|&(_, level)| level)
    }

    /// A guess at each bit's level after the reset, and for the reference's whether it is `x`.
    pub fn guess_start(&self) -> ([Vec<bool>; 2], Vec<bool>) {
        let theirs = (0..self.sides[1].bits.len()).map(|bit| self.guess_power_up(bit)).collect_vec();
        let mut ours = vec![false; self.sides[0].bits.len()];
        for twin in &self.knowledge.twins {
            ours[twin.design] = theirs[twin.reference] != twin.inverted;
        }
        for (bit, level) in ours.iter_mut().enumerate() {
            *level = self.knowledge.initial_value(0, bit).unwrap_or(*level);
        }
        let (ours, _) = self.simulate_reset(0, ours, true, self.settling_cycles);
        let (theirs, known) = self.simulate_reset(1, theirs, true, self.settling_cycles);
        ([ours, theirs], known.iter().map(|is_known| !is_known).collect())
    }

    /// For each bit of the reference, whether its level after the reset depends on how it powered up.
    pub fn unreset_reference_bits(&self) -> Vec<bool> {
        let (_, known) = self.simulate_reset(1, vec![false; self.sides[1].bits.len()], false, self.settling_cycles);
        known.iter().map(|is_known| !is_known).collect()
    }

    /// The fewest cycles after the reset that give the most of the reference's state machines a known state.
    pub fn cycles_to_settle(&self) -> usize {
        let reference = &self.sides[1].bits;
        let machines =
            self.knowledge.state_machines.iter().filter(|bits| bits.iter().any(|&bit| reference[bit].is_live));
        let unsettled = |cycles: usize| {
            let (_, known) = self.simulate_reset(1, vec![false; reference.len()], false, cycles);
            machines.clone().filter(|bits| bits.iter().any(|&bit| !known[bit])).count()
        };
        if self.knowledge.state_machines.is_empty() || unsettled(0) == 0 {
            return 0;
        }
        (0..=MOST_SETTLING_CYCLES).min_by_key(|&cycles| unsettled(cycles)).unwrap_or(0)
    }

    /// Where the design has lost the initial values and no names lead to them, both are guessed to start at 0.
    fn guess_power_up(&self, reference_bit: usize) -> bool {
        let knowledge = self.knowledge;
        let is_traceable = knowledge.keeps_initial_values() || 2 * knowledge.twins.len() > self.sides[0].bits.len();
        match knowledge.initial_value(1, reference_bit) {
            Some(level) if is_traceable => level,
            _ => knowledge.is_stored_inverted(reference_bit),
        }
    }

    /// Each bit's level afterwards, and whether that is known.
    fn simulate_reset(
        &self,
        number: usize,
        start: Vec<bool>,
        is_known: bool,
        settling: usize,
    ) -> (Vec<bool>, Vec<bool>) {
        let side = &self.sides[number];
        let mut values = vec![0; side.nodes().len()];
        let mut known = vec![u64::MAX; side.nodes().len()];
        for (input, leaf) in side.inputs.iter().enumerate().filter(|(_, leaf)| !leaf.is_constant()) {
            known[leaf.node()] = splat(number == 0 || !self.knowledge.unknown_inputs.contains(&input));
        }
        let mut state = start.into_iter().map(|level| (level, is_known)).collect_vec();
        for cycle in 0..if self.knowledge.resets.is_empty() { 0 } else { RESET_CYCLES + settling } {
            for (input, leaf) in side.inputs.iter().enumerate().filter(|(_, leaf)| !leaf.is_constant()) {
                values[leaf.node()] = splat(self.resetting(number, input) == Some(cycle < RESET_CYCLES));
            }
            for (bit, &(level, is_known)) in side.bits.iter().zip(&state) {
                values[bit.value.node()] = splat(level);
                known[bit.value.node()] = splat(is_known);
            }
            evaluate(&mut Words, side.nodes(), &mut values);
            evaluate_known(&mut Words, side.nodes(), &values, &mut known);
            for (bit, held) in side.bits.iter().zip(&mut state) {
                if side.always_loads(bit) || Graph::word(&values, bit.pins.force) != 0 {
                    *held = (Graph::word(&values, bit.pins.next) != 0, known[bit.pins.next.node()] != 0);
                }
            }
        }
        state.into_iter().unzip()
    }

    /// What each bit of the design holds after the reset, however it powered up. Bits with one literal are equal.
    pub fn after_reset(&self, rng: &mut impl RngCore, work: &mut Work) -> &[Lit] {
        self.after_reset.get_or_init(|| {
            let side = &self.sides[0];
            let mut graph = Graph::default();
            let power_up = |bit| self.knowledge.initial_value(0, bit).map_or_else(|| graph.leaf(), Lit::constant);
            let mut state = (0..side.bits.len()).map(power_up).collect_vec();
            let mut settled = 0;
            let is_given = self.knowledge.resets.is_empty() && state.iter().all(|bit| bit.is_constant());
            for cycle in 0..if is_given { 0 } else { RESET_CYCLES } {
                let inputs = (0..side.inputs.len()).map(|input| self.resetting(0, input));
                state = symbolic_cycle(side, &mut graph, &state, inputs);
                work.spend_on_pass(8 * side.nodes().len());
                prove_constants(&graph, &mut state, rng, work);
                let now = state.iter().filter(|bit| bit.is_constant()).count();
                if std::mem::replace(&mut settled, now) == now && cycle > 0 {
                    break;
                }
            }
            for _ in 0..self.settling_cycles {
                let inputs = (0..side.inputs.len()).map(|input| self.resetting(0, input).map(|level| !level));
                state = symbolic_cycle(side, &mut graph, &state, inputs);
                prove_constants(&graph, &mut state, rng, work);
            }
            state
        })
    }

    /// Gives up all that the relation assumes of the design's state and that the cover does not justify.
    pub fn loosen(&self, relation: &mut Relation, cover: Cover, rng: &mut impl RngCore, work: &mut Work) {
        let bits = self.sides[0].bits.len();
        let mut levels = (0..bits).map(|bit| Lit::of(1 + bit)).collect_vec();
        if cover == Cover::AfterReset || !relation.tables.is_empty() {
            let after = self.after_reset(rng, work).iter().zip(&relation.start[0]);
            let after = after.map(|(level, &high)| level.inverted_if(high)).collect_vec();
            let mut tables = std::mem::take(&mut relation.tables);
            tables.retain_mut(|table| {
                // What an `x` is taken not to do must not narrow the bits that have twins of their own.
                let others =
                    (0..self.sides[1].bits.len()).filter(|&bit| table.key.iter().all(|column| column.bit != bit));
                let twins: HashSet<_> = if table.was_unknown {
                    others.filter_map(|bit| relation.twin(bit)).map(Lit::node).collect()
                } else {
                    HashSet::default()
                };
                table.tied.retain(|column| after[column.bit] == Lit::FALSE && !twins.contains(&column.bit));
                let is_reset = |bit| relation.twin(bit).is_none_or(|twin| after[twin.node()] == Lit::FALSE);
                table.key.iter().all(|column| is_reset(column.bit) && relation.source(1, column.bit) != Source::Unknown)
            });
            for column in tables.iter().flat_map(|table| &table.tied) {
                levels[column.bit] = Lit::FALSE;
            }
            relation.tables = tables;
            if cover == Cover::AfterReset {
                levels = after;
            }
        }
        relation.split_classes(|bit| levels[bit], |level| *level == Lit::FALSE);
    }

    /// The reference's live bits with an initial value that the design contradicts; and those with one that it lacks.
    pub fn initial_values(&self, relation: &Relation, rng: &mut impl RngCore, work: &mut Work) -> [Vec<usize>; 2] {
        let declared = |side: usize, bit: usize| {
            let Source::Is(variable, inverted) = relation.source(side, bit) else { return None };
            Some((variable, self.knowledge.initial_value(side, bit)? ^ inverted ^ relation.start[side][bit]))
        };
        let in_design: HashMap<_, _> = (0..self.sides[0].bits.len()).filter_map(|bit| declared(0, bit)).collect();
        let mut levels = in_design.clone();
        levels.entry(Variable::CONSTANT).or_insert(false);
        let mut contradicted = Vec::new();
        let mut lost = Vec::new();
        for bit in (0..self.sides[1].bits.len()).filter(|&bit| self.sides[1].bits[bit].is_live) {
            let Some((variable, level)) = declared(1, bit) else { continue };
            if *levels.entry(variable).or_insert(level) != level {
                contradicted.push(bit);
            } else if !in_design.contains_key(&variable)
                && relation.twin(bit).is_some_and(|twin| !self.after_reset(rng, work)[twin.node()].is_constant())
            {
                lost.push(bit);
            }
        }
        [contradicted, lost]
    }
}

fn symbolic_cycle(
    side: &Side,
    graph: &mut Graph,
    state: &[Lit],
    inputs: impl Iterator<Item = Option<bool>>,
) -> Vec<Lit> {
    let mut values = vec![Lit::FALSE; side.nodes().len()];
    for (leaf, level) in side.inputs.iter().zip(inputs).filter(|(leaf, _)| !leaf.is_constant()) {
        values[leaf.node()] = level.map_or_else(|| graph.leaf(), Lit::constant);
    }
    for (bit, &held) in side.bits.iter().zip(state) {
        values[bit.value.node()] = held;
    }
    evaluate(graph, side.nodes(), &mut values);
    let next = |(bit, &held)| {
        let loads = if side.always_loads(bit) { graph.constant(true) } else { read(graph, &values, bit.pins.force) };
        graph.mux(loads, held, bit.pins.next.image(&values))
    };
    side.bits.iter().zip(state).map(next).collect()
}

/// Restructured logic can hide a constant from mere folding.
fn prove_constants(graph: &Graph, state: &mut [Lit], rng: &mut impl RngCore, work: &mut Work) {
    let mut seen = vec![[false; 2]; state.len()];
    for _ in 0..RANDOM_WORDS {
        let mut words = graph.nodes().iter().map(|_| leaning_word(rng)).collect_vec();
        words[0] = 0;
        Graph::simulate(graph.nodes(), &mut words);
        for (&bit, seen) in state.iter().zip(&mut seen) {
            seen[0] |= Graph::word(&words, bit) != u64::MAX;
            seen[1] |= Graph::word(&words, bit) != 0;
        }
    }
    let mut cases = Cases::new();
    for (bit, [low, high]) in state.iter_mut().zip(seen) {
        let level = Lit::constant(high);
        if low != high && cases.tell_apart(graph, Lit::TRUE, [*bit, level], CONFLICTS, work) == Outcome::Impossible {
            *bit = level;
        }
    }
}
