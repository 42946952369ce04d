//! The question whether a trigger can be fired, and the order in which the ways to answer it are tried.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Circuit, Graph, Lit, RandomInputs, RandomRun};

use crate::counter::Aim;
use crate::jump::Counters;
use crate::machine::Machine;
use crate::pair::{Pair, Twin};
use crate::plan::{Plan, plan, relevant};
use crate::sat::{Outcome, Sat, Work};
use crate::search::{Bound, ONE_ATTEMPT, Search};
use crate::walk::{Walk, Walker};
use crate::witness::Witness;

/// Work at an effort of 1: for the plan, with scan off, through scan, and with jumps of counters.
const PLANNING: f64 = 1e7;
const WITH_SCAN_OFF: f64 = 2e7;
const THROUGH_SCAN: f64 = 6e7;
const WITH_JUMPS: f64 = 5e7;
/// So few bits off the scan chains are likely to be the trigger's own.
const FEW_UNSCANNED: usize = 32;

/// By default: any inputs that make an output differ.
#[derive(Clone, Copy, Debug, Default)]
pub struct Question<'a> {
    /// In the design's logic; true when it is on.
    pub trigger: Option<Lit>,
    /// The stored bits of the design that belong to the trigger.
    pub own_bits: &'a [usize],
    /// The other stored bits, each with the reference's, where they are known.
    pub twins: &'a [Twin],
    /// For a payload that reaches no output.
    pub firing_is_enough: bool,
    /// The design's registers, each from its least significant bit. One that counts may be [jumped](crate::Jump). The
    /// reference must then have the same stored bits in the same order.
    pub registers: &'a [Vec<Lit>],
    /// Whether to jump counters for a trigger that fires and changes nothing: it may be the event that one counts.
    pub payload_may_wait: bool,
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// Replayed in the simulator. An output changes only if the witness says so.
    Fired(Witness),
    /// The same, and proved to change no output in any cycle.
    Masked(Witness),
    /// No state and no inputs turn the trigger on.
    Contradictory,
    /// It is off in each of the states that its own bits can reach after a reset, whatever the rest does.
    Unreachable {
        states: usize,
    },
    /// The same if its bits power up as 0; but no reset puts them there.
    UnreachableFromZero {
        states: usize,
    },
    NotWithinBound,
}

/// Searches from reset with scan held off; failing that, through the scan chains; and last with jumps of counters.
pub fn fire(pair: Pair, question: &Question, bound: Bound, seed: u64) -> Answer {
    let budget = |units: f64| Work::new(units * bound.effort);
    if question.trigger.is_some_and(|trigger| is_contradictory(pair.design, trigger, &mut budget(ONE_ATTEMPT))) {
        return Answer::Contradictory;
    }
    let mut machine = Machine::new(pair);
    let next = |bit: usize| machine.bits[bit].next;
    let twins = question
        .twins
        .iter()
        .map(|twin| (next(twin.design), next(machine.reference_bits + twin.reference).inverted_if(twin.inverted)));
    let pairs = twins.chain([(machine.outputs_differ, Lit::FALSE)]).collect_vec();
    let spreads = machine.graph.any_differ(pairs);
    let trigger = question.trigger.map(|trigger| trigger.image(&machine.sampled));

    let mut walker = Walker::new(&machine, seed);
    let walk = after_reset(pair, &mut walker);
    let reset_cycles = walk.stimulus.cycles.len();
    let steps = match plan_for(&machine, pair.design, question, &walk, &mut budget(PLANNING)) {
        Plan::Unreachable { states, starts_from_reset } if machine.is_exact => {
            return if starts_from_reset {
                Answer::Unreachable { states }
            } else {
                Answer::UnreachableFromZero { states }
            };
        }
        Plan::Steps(steps) => Some(steps),
        Plan::Unreachable { .. } | Plan::Unknown => None,
    };
    let is_masked = !question.firing_is_enough && never_spreads(&machine, question, spreads, &mut budget(ONE_ATTEMPT));
    let spreads = if question.firing_is_enough || is_masked { None } else { Some(spreads) };
    let mut search = Search::new(walker, walk, steps, trigger, spreads, bound);
    let done =
        search.run(&mut budget(WITH_SCAN_OFF)) || search.run_through_scan(pair.design, &mut budget(THROUGH_SCAN));
    let replay = |walk: Walk| Witness::replay(pair, question.trigger, walk.stimulus, walk.jumps, reset_cycles);
    let mut witness = if done { Some(search.walk) } else { search.fired }.and_then(replay);

    let has_fired = witness.is_some();
    if let Some(trigger) = trigger
        && !done
        && (!has_fired || question.payload_may_wait)
    {
        let outputs = pair.outputs().map(|(ours, _)| ours.image(&machine.sampled));
        let aim = if has_fired { Aim::Outputs(outputs.collect()) } else { Aim::Trigger(trigger) };
        let work = &mut budget(WITH_JUMPS);
        let logic = pair.design.logic();
        let mut counters = Counters::find(&mut machine, logic, &aim, question.registers, question.own_bits, work);
        let mut walker = Walker::new(&machine, seed);
        let walk = after_reset(pair, &mut walker);
        let awaited = if has_fired { None } else { Some(trigger) };
        let mut search = Search::new(walker, walk, Some(Vec::new()), awaited, spreads, bound);
        let jumped = if counters.fire(&mut search, work) { Some(search.walk) } else { search.fired };
        witness = jumped.and_then(replay).or(witness);
    }
    witness.map_or(Answer::NotWithinBound, if is_masked { Answer::Masked } else { Answer::Fired })
}

/// The steps that the trigger's own bits must take from the end of a walk. There are none if it has no such bits.
pub(crate) fn plan_for(machine: &Machine, design: &Circuit, question: &Question, walk: &Walk, work: &mut Work) -> Plan {
    let Some(trigger) = question.trigger.map(|trigger| trigger.image(&machine.sampled)) else {
        return Plan::Steps(Vec::new());
    };
    let tracked = relevant(machine, &[trigger], &unscanned(design, question));
    if tracked.is_empty() { Plan::Steps(Vec::new()) } else { plan(machine, trigger, &tracked, walk.state(), work) }
}

fn is_contradictory(design: &Circuit, trigger: Lit, work: &mut Work) -> bool {
    let logic = design.logic();
    let mut graph = Graph::default();
    let mut images = vec![Lit::FALSE; logic.nodes().len()];
    for (index, _) in logic.cone([trigger]).into_iter().enumerate().skip(1).filter(|&(_, inside)| inside) {
        images[index] = graph.copy(logic.nodes()[index], |lit| lit.image(&images)).unwrap_or_else(|| graph.leaf());
    }
    Sat::new().solve(&graph, &[trigger.image(&images)], u64::MAX, work) == Outcome::Impossible
}

/// By induction: the twins start equal, and while they are equal they stay so and the outputs agree.
fn never_spreads(machine: &Machine, question: &Question, spreads: Lit, work: &mut Work) -> bool {
    if !machine.is_exact || question.trigger.is_none() || question.twins.iter().any(|twin| twin.inverted) {
        return false;
    }
    let mut graph = Graph::default();
    let nodes = machine.graph.nodes();
    let mut images = [Lit::FALSE].into_iter().chain(nodes[1..].iter().map(|_| graph.leaf())).collect_vec();
    let leaf = |bit: usize| machine.bits[bit].value.node();
    for twin in question.twins {
        images[leaf(machine.reference_bits + twin.reference)] = images[leaf(twin.design)];
    }
    graph.copy_all(nodes, &mut images);
    Sat::new().solve(&graph, &[spreads.image(&images)], u64::MAX, work) == Outcome::Impossible
}

fn after_reset(pair: Pair, walker: &mut Walker) -> Walk {
    walker.after_reset(RandomInputs::new(pair.design, &RandomRun::default(), 0).reset_cycles())
}

/// The bits that only the trigger's own logic can move.
fn unscanned(design: &Circuit, question: &Question) -> Vec<usize> {
    let chains = design.controls().scan_enables.iter().flat_map(|scan| &scan.chains);
    let scanned: HashSet<_> = chains.flat_map(|chain| &chain.gates).collect();
    let storage = design.logic().storage();
    let is_off_chain = |bit: &usize| !scanned.contains(&storage[*bit].gate);
    let all = (0..storage.len()).filter(is_off_chain).collect_vec();
    if !scanned.is_empty() && all.len() <= FEW_UNSCANNED {
        all
    } else {
        question.own_bits.iter().copied().filter(is_off_chain).collect()
    }
}
