//! Whether a design computes what a reference does, by van Eijk's induction: a relation between their stored bits is
//! assumed, and weakened until it carries over to the next cycle. Wherever the reference has `x`, anything will do.

mod claims;
mod column;
mod comparison;
mod dont_cares;
mod induction;
mod power_up;
mod relation;
mod side;
mod step;
mod sums;
mod table;

use std::cell::OnceCell;

use foldhash::HashSet;
use laocoon_logic::Lit;

pub use self::comparison::{Comparison, Equivalence, NodeMatch, Places};
use self::induction::{Fixpoint, Induction};
use self::power_up::Cover;
use self::relation::Relation;
use self::side::Side;
use self::table::Table;
use crate::knowledge::Knowledge;
use crate::pair::{Pair, Twin};
use crate::sat::Work;

/// For the attempts at a whole proof, and again for the partial one.
const WORK: f64 = 1.2e8;
const WORK_FOR_EACH_NODE: f64 = 400.0;
const WORK_TO_LOCATE: f64 = 4e7;

/// Takes every stored bit to power up as 0. With `twins`, no other bits are taken to agree. Without, they are found by
/// their function.
pub fn compare(pair: Pair, twins: Option<&[Twin]>, seed: u64) -> Comparison {
    let knowledge = Knowledge::from_zero(pair);
    match twins {
        Some(twins) => compare_in_place(pair, &Knowledge { twins: twins.to_vec(), ..knowledge }, seed),
        None => compare_knowing(pair, &knowledge, seed),
    }
}

/// Pairs the stored bits just as [`Knowledge::twins`] does, and lets them hold anything.
pub fn compare_in_place(pair: Pair, knowledge: &Knowledge, seed: u64) -> Comparison {
    let problem = Problem::new(pair, knowledge);
    let work = &mut problem.work();
    let mut induction = Induction::new(seed, work);
    let mut relation = problem.relation(Plan::default(), problem.guess_start());
    relation.is_lenient = true;
    relation.pair_by_hints();
    let fixpoint = induction.prove(&problem, &mut relation).expect("a lenient relation is never given up");
    Comparison::new(&problem, &relation, &fixpoint, &mut induction)
}

/// Finds which stored bits go together by their function. [`Knowledge::twins`] only breaks ties.
pub fn compare_knowing(pair: Pair, knowledge: &Knowledge, seed: u64) -> Comparison {
    let problem = Problem::new(pair, knowledge);
    let work = &mut problem.work();
    let mut induction = Induction::new(seed, work);
    if let Some((relation, fixpoint)) = problem.whole_proof(&mut induction) {
        return Comparison::new(&problem, &relation, &fixpoint, &mut induction);
    }
    problem.partial_proof(&mut Induction::new(seed, &mut problem.work()))
}

/// For two designs that are known to differ: where they do.
pub fn locate(pair: Pair, knowledge: &Knowledge, seed: u64) -> Comparison {
    let problem = Problem::new(pair, knowledge);
    problem.work().within(WORK_TO_LOCATE, |work| problem.partial_proof(&mut Induction::new(seed, work)))
}

/// One way to guess the first relation.
#[derive(Clone, Copy, Debug, Default)]
struct Plan {
    /// Whether the reference's state machines may be encoded otherwise in the design.
    has_tables: bool,
    /// Whether to find out, and not to guess, at which level the reference's bits must start.
    probes_start: bool,
}

#[derive(Clone)]
struct Problem<'a> {
    pair: Pair<'a>,
    knowledge: &'a Knowledge,
    /// The design's, then the reference's.
    sides: [Side; 2],
    /// The cycles after the reset that count as part of it, as a state machine with no reset takes its first state in them.
    settling_cycles: usize,
    after_reset: OnceCell<Vec<Lit>>,
}

impl<'a> Problem<'a> {
    fn new(pair: Pair<'a>, knowledge: &'a Knowledge) -> Self {
        let held = |input| knowledge.held.iter().find(|(held, _)| *held == input).map(|&(_, level)| level);
        let sides = [
            Side::new(pair.design.logic(), pair.outputs().map(|(ours, _)| ours), held),
            Side::new(pair.reference.logic(), pair.outputs().map(|(_, theirs)| theirs), |input| {
                held(pair.source(input)?)
            }),
        ];
        let mut this = Self { pair, knowledge, sides, settling_cycles: 0, after_reset: OnceCell::new() };
        this.settling_cycles = this.cycles_to_settle();
        this
    }

    fn work(&self) -> Work {
        Work::new(WORK + WORK_FOR_EACH_NODE * self.sides.iter().map(|side| side.nodes().len() as f64).sum::<f64>())
    }

    fn relation(&self, plan: Plan, (start, open): ([Vec<bool>; 2], Vec<bool>)) -> Relation {
        let is_live = |register: &&Vec<usize>| register.iter().any(|&bit| self.sides[1].bits[bit].is_live);
        let machines: Vec<_> =
            if plan.has_tables { self.knowledge.state_machines.iter().filter(is_live).collect() } else { Vec::new() };
        // A re-encoded register keeps its name.
        let keys: HashSet<_> = machines.iter().copied().flatten().collect();
        let mut hints = vec![None; open.len()];
        for twin in self.knowledge.twins.iter().filter(|twin| !keys.contains(&twin.reference)) {
            hints[twin.reference] = Some(Lit::of(twin.design).inverted_if(twin.inverted));
        }
        let mut relation = Relation::new(start, &open, hints, self.sides[0].outputs.len());
        relation.tables = machines.iter().map(|register| Table::new(register)).collect();
        relation
    }

    /// Synthesis may take a bit with no reset to start at 1, or store it inverted.
    fn probe_start(&self, plan: Plan, induction: &mut Induction) -> Option<([Vec<bool>; 2], Vec<bool>)> {
        let (mut start, open) = self.guess_start();
        let keys: HashSet<_> = self.knowledge.state_machines.iter().flatten().copied().collect();
        let unreset = self.unreset_reference_bits().into_iter().enumerate();
        let unreset: Vec<_> = unreset.map(|(bit, is_unreset)| is_unreset && !keys.contains(&bit)).collect();
        let mut relation = self.relation(plan, (start.clone(), unreset));
        induction.explore(self, &mut relation);
        let is_inverted = |&bit: &usize| {
            let candidates = relation.candidates(bit);
            !candidates.is_empty() && candidates.iter().all(|class| class.is_inverted())
        };
        let inverted: Vec<_> = (0..open.len()).filter(is_inverted).collect();
        for &bit in &inverted {
            start[1][bit] ^= true;
        }
        if inverted.is_empty() { None } else { Some((start, open)) }
    }

    fn partial_proof(&self, induction: &mut Induction) -> Comparison {
        let mut relation = self.relation(Plan { has_tables: true, ..Plan::default() }, self.guess_start());
        relation.is_lenient = true;
        induction.explore(self, &mut relation);
        self.loosen(&mut relation, Cover::AfterReset, &mut induction.rng, induction.work);
        induction.explore(self, &mut relation);
        let fixpoint = induction.prove(self, &mut relation).expect("a lenient relation is never given up");
        Comparison::new(self, &relation, &fixpoint, induction)
    }

    /// Tries the plans, the one that proves the most first. A wrong one soon makes an output differ.
    fn whole_proof(&self, induction: &mut Induction) -> Option<(Relation, Fixpoint)> {
        let has_machines = !self.knowledge.state_machines.is_empty();
        for (probes_start, has_tables) in itertools::iproduct!([false, true], [false, true]) {
            let plan = Plan { has_tables, probes_start };
            if has_tables && !has_machines {
                continue;
            }
            let start = if plan.probes_start { self.probe_start(plan, induction) } else { Some(self.guess_start()) };
            let Some(start) = start else { continue };
            let mut explored = self.relation(plan, start);
            if !induction.explore(self, &mut explored) {
                continue;
            }
            let mut tried = None;
            for cover in [Cover::AnyState, Cover::AfterReset] {
                let mut relation = explored.clone();
                self.loosen(&mut relation, cover, &mut induction.rng, induction.work);
                let shape = relation.shape();
                if tried.as_ref() != Some(&shape)
                    && induction.explore(self, &mut relation)
                    && let Some(fixpoint) = induction.prove(self, &mut relation)
                {
                    return Some((relation, fixpoint));
                }
                tried = Some(shape);
            }
        }
        None
    }
}
