//! The search for inputs from power-up after which an output differs from one that the reference defines.

use itertools::Itertools;
use laocoon_logic::{Graph, Lit, splat};
use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::cases::leaning_word;
use crate::equivalence::Comparison;
use crate::fire::{Question, plan_for};
use crate::knowledge::Knowledge;
use crate::machine::{Bit, Machine, Role};
use crate::pair::Pair;
use crate::plan::Plan;
use crate::sat::Work;
use crate::search::{Bound, Search};
use crate::ternary::evaluate_known;
use crate::walk::{Walk, Walker};
use crate::witness::Witness;

/// The outputs do not count until the resets have been on for this long.
const RESET_CYCLES: usize = 4;
/// The cycles for which each input leans one way.
const PHASE: usize = 32;
const FIRST_CYCLES: usize = 256;
const MOST_CYCLES: usize = 1 << 15;
/// Work for the first simulation, the second, a plan, and the solver with scan off and through scan.
const AT_FIRST: f64 = 2e6;
const SIMULATING: f64 = 2.5e7;
const PLANNING: f64 = 1e7;
const SOLVING: f64 = 3e7;
const THROUGH_SCAN: f64 = 6e7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Divergence {
    /// Counted from 0, at power-up.
    pub cycle: usize,
    /// Whether a scan enable is ever on.
    pub through_scan: bool,
}

/// A short random simulation, which finds gross differences. The reference powers up as `x`.
pub fn diverge_at_once(pair: Pair, knowledge: &Knowledge, seed: u64) -> Option<Divergence> {
    let (machine, _) = with_unknowns(pair, knowledge, None);
    if !machine.is_exact {
        return None;
    }
    simulate(&machine, FIRST_CYCLES, seed, &mut Work::new(AT_FIRST))
}

/// Simulates for longer, and then aims the solver at what a comparison left: at each trigger in turn, and then at the
/// bits that differ. The bits that it proved to agree power up alike.
pub fn diverge(
    pair: Pair,
    knowledge: &Knowledge,
    comparison: &Comparison,
    triggers: &[Lit],
    seed: u64,
) -> Option<Divergence> {
    let (mut machine, next_differs) = with_unknowns(pair, knowledge, Some(comparison));
    if machine.is_exact
        && let Some(divergence) = simulate(&machine, MOST_CYCLES, seed, &mut Work::new(SIMULATING))
    {
        return Some(divergence);
    }
    let differences = next_differs.into_iter().chain([machine.outputs_differ]).map(|differs| (differs, Lit::FALSE));
    let spreads = machine.graph.any_differ(differences);
    triggers.iter().map(|&trigger| Some(trigger)).chain([None]).find_map(|trigger| {
        let mut walker = Walker::new(&machine, seed);
        let walk = walker.after_reset(reset_cycles(&machine));
        let question = Question { trigger, own_bits: &comparison.extra_bits, ..Question::default() };
        let steps = match plan_for(&machine, pair.design, &question, &walk, &mut Work::new(PLANNING)) {
            Plan::Steps(steps) => Some(steps),
            Plan::Unreachable { .. } => return None,
            Plan::Unknown => None,
        };
        let trigger = trigger.map(|trigger| trigger.image(&machine.sampled));
        let mut search = Search::new(walker, walk, steps, trigger, Some(spreads), Bound::default());
        let is_found =
            search.run(&mut Work::new(SOLVING)) || search.run_through_scan(pair.design, &mut Work::new(THROUGH_SCAN));
        if is_found { confirm(pair, knowledge, &machine, search.walk) } else { None }
    })
}

fn reset_cycles(machine: &Machine) -> usize {
    if machine.bits.is_empty() { 0 } else { RESET_CYCLES }
}

/// A machine that is not exact counts for nothing without the simulator, which knows no `x`.
fn confirm(pair: Pair, knowledge: &Knowledge, machine: &Machine, walk: Walk) -> Option<Divergence> {
    let is_scanning = |row: &Vec<bool>| {
        machine.inputs.iter().zip(row).any(|(&(_, role), &level)| matches!(role, Role::ScanEnable(off) if level != off))
    };
    let through_scan = walk.stimulus.cycles.iter().any(is_scanning);
    if machine.is_exact {
        return Some(Divergence { cycle: walk.stimulus.cycles.len() - 1, through_scan });
    }
    if !knowledge.unknown_inputs.is_empty() || !knowledge.held.is_empty() {
        return None;
    }
    let change = Witness::replay(pair, None, walk.stimulus, Vec::new(), RESET_CYCLES)?.change?;
    Some(Divergence { cycle: change.cycle, through_scan })
}

fn simulate(machine: &Machine, cycles: usize, seed: u64, work: &mut Work) -> Option<Divergence> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut words = vec![0; machine.size()];
    let mut state = vec![0; machine.bits.len()];
    let mut leanings = vec![0; machine.inputs.len()];
    for cycle in 0..cycles {
        if cycle % PHASE == 0 {
            leanings.fill_with(|| rng.next_u64());
        }
        // Some lanes are never reset again, and the others now and then, which frees a design that has hung.
        let is_first = cycle < reset_cycles(machine);
        let resetting = (0..6).fold(0x7777_7777_7777_7777, |lanes, _| lanes & rng.next_u64()) | splat(is_first);
        let word = |(&(_, role), leaning): (&(Lit, Role), &u64)| match role {
            Role::Data => leaning_word(&mut rng) ^ leaning,
            Role::Clock => 0,
            Role::Reset(off) => splat(off) ^ resetting,
            Role::ScanEnable(off) => splat(off),
        };
        machine.step(&mut words, &mut state, &machine.inputs.iter().zip(&leanings).map(word).collect_vec());
        if !is_first && Graph::word(&words, machine.outputs_differ) != 0 {
            return Some(Divergence { cycle, through_scan: false });
        }
        work.spend_on_pass(machine.size() + 8 * leanings.len());
        if work.is_spent() {
            break;
        }
    }
    None
}

/// What each bit of the machine holds at power-up; `None` for `x`.
fn power_up(plain: &Machine, pair: Pair, knowledge: &Knowledge, comparison: Option<&Comparison>) -> Vec<Option<bool>> {
    let mut start = (0..plain.bits.len()).map(|_| Some(false)).collect_vec();
    let (ours, theirs) = start.split_at_mut(plain.reference_bits);
    for (bit, level) in ours.iter_mut().enumerate() {
        *level = knowledge.initial_value(0, bit).or(*level);
    }
    let elements = pair.reference.logic().elements().count();
    theirs[..elements].fill(None);
    if let Some(comparison) = comparison {
        for twin in &comparison.twins {
            theirs[twin.reference] = ours[twin.design].map(|level| level != twin.inverted);
        }
        for &(bit, level) in &comparison.constants {
            theirs[bit] = Some(level);
        }
        for &bit in &comparison.remaining.bits {
            theirs[bit] = None;
        }
    }
    start
}

/// The pair as a machine in which each bit of the reference has a second, for whether it is `x`. Also returns, for each
/// twin that the comparison left, whether the two are about to differ.
fn with_unknowns(pair: Pair, knowledge: &Knowledge, comparison: Option<&Comparison>) -> (Machine, Vec<Lit>) {
    let plain = Machine::new(pair);
    let start = power_up(&plain, pair, knowledge, comparison);
    let mut graph = Graph::default();
    let mut values = vec![Lit::FALSE; plain.size()];
    let mut known = vec![Lit::TRUE; plain.size()];
    let level =
        |list: &[(usize, bool)], input| list.iter().find(|(listed, _)| *listed == input).map(|&(_, level)| level);
    let mut inputs = Vec::new();
    for (input, &(old, role)) in plain.inputs.iter().enumerate() {
        let leaf = graph.leaf();
        let held = level(&knowledge.held, input);
        values[old.node()] = held.map_or(leaf, Lit::constant);
        let role = match (held, level(&knowledge.resets, input)) {
            (Some(_), _) => Role::Data,
            (None, Some(resetting)) => Role::Reset(!resetting),
            (None, None) => role,
        };
        inputs.push((leaf, role));
    }
    for leaf in &plain.loose_inputs {
        known[leaf.node()] = Lit::FALSE;
    }
    // A machine's bits start at 0, so those that should not are stored inverted.
    let mut bits = Vec::new();
    for (bit, level) in plain.bits.iter().zip(&start) {
        let high = level.unwrap_or(false);
        bits.push((graph.leaf(), bit.next.inverted_if(high)));
        values[bit.value.node()] = bits[bits.len() - 1].0.inverted_if(high);
    }
    let mut flags = Vec::new();
    if !plain.loose_inputs.is_empty() || start.contains(&None) {
        for (bit, level) in plain.bits.iter().zip(&start).skip(plain.reference_bits) {
            flags.push((graph.leaf(), bit.next, level.is_some()));
            known[bit.value.node()] = flags[flags.len() - 1].0.inverted_if(level.is_some());
        }
    }
    graph.copy_all(plain.graph.nodes(), &mut values);
    evaluate_known(&mut graph, plain.graph.nodes(), &values, &mut known);

    let mut surely_differ = |ours: Lit, theirs: Lit| {
        let differ = graph.xor(ours.image(&values), theirs.image(&values));
        let both_known = graph.and(known[ours.node()], known[theirs.node()]);
        graph.and(differ, both_known)
    };
    let outputs = plain.outputs.iter().map(|&(ours, theirs)| (surely_differ(ours, theirs), Lit::FALSE)).collect_vec();
    let left = comparison.into_iter().flat_map(|comparison| {
        comparison.twins.iter().filter(|twin| comparison.remaining.bits.binary_search(&twin.reference).is_ok())
    });
    let next = |bit: usize| plain.bits[bit].next;
    let next_differs = left.map(|twin| {
        surely_differ(next(twin.design), next(plain.reference_bits + twin.reference).inverted_if(twin.inverted))
    });
    let next_differs = next_differs.collect();
    let bits = bits.into_iter().map(|(value, next)| Bit { value, next: next.image(&values) });
    let flags = flags
        .into_iter()
        .map(|(value, next, starts_known)| Bit { value, next: known[next.node()].inverted_if(starts_known) });
    let machine = Machine {
        outputs_differ: graph.any_differ(outputs),
        graph,
        inputs,
        bits: bits.chain(flags).collect(),
        sampled: plain.sampled.iter().map(|lit| lit.image(&values)).collect(),
        outputs: Vec::new(),
        loose_inputs: Vec::new(),
        ..plain
    };
    (machine, next_differs)
}
