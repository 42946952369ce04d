//! The search for an input sequence that fires a trigger and changes an output.
//!
//! One unrolling deep enough for a counter of rare events would be too large to solve. So the trigger's own states are
//! [planned](crate::plan) first, and each step is then taken from the state that the last one left.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Circuit, Graph, Lit, RandomInputs, RandomRun};
use serde::{Deserialize, Serialize};

use crate::machine::Machine;
use crate::pair::{Pair, Twin};
use crate::plan::{Plan, plan, relevant};
use crate::sat::{Outcome, Sat, Work};
use crate::walk::{Chains, Walk, Walker};
use crate::witness::Witness;

/// Work at an effort of 1: for the plan, with scan off, through scan, and for any one attempt within those.
const PLANNING: f64 = 1e7;
const WITH_SCAN_OFF: f64 = 2e7;
const THROUGH_SCAN: f64 = 6e7;
const ONE_ATTEMPT: f64 = 3e6;
/// A step that cannot be taken from where the walk stands is tried from this many stops earlier.
const RETREATS: [usize; 5] = [0, 1, 2, 4, 8];
/// Random cycles before the solver is asked for a step, and while waiting for something that has no plan.
const SHORT_WAIT: usize = 16;
const LONG_WAIT: usize = 256;
/// Cycles after a state has been shifted in.
const DEPTH_AFTER_LOAD: usize = 4;
/// So few bits off the scan chains are likely to be the trigger's own.
const FEW_UNSCANNED: usize = 32;

/// How far a search goes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    /// The cycles that the solver looks ahead for each step.
    pub depth: usize,
    /// Multiplies the work allowed, which is some seconds at 1.
    pub effort: f64,
}

impl Default for Bound {
    fn default() -> Self {
        Self { depth: 64, effort: 1.0 }
    }
}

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

/// Searches from reset with scan held off and, failing that, through the scan chains.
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
    let tracked = trigger.map(|trigger| (trigger, relevant(&machine, trigger, &unscanned(pair.design, question))));
    let planned = tracked
        .filter(|(_, tracked)| !tracked.is_empty())
        .map(|(trigger, tracked)| plan(&machine, trigger, &tracked, walk.state(), &mut budget(PLANNING)));
    let steps = match planned {
        Some(Plan::Unreachable { states, starts_from_reset }) if machine.is_exact => {
            return if starts_from_reset {
                Answer::Unreachable { states }
            } else {
                Answer::UnreachableFromZero { states }
            };
        }
        Some(Plan::Steps(steps)) => Some(steps),
        Some(_) => None,
        None => Some(Vec::new()),
    };
    let is_masked = !question.firing_is_enough && never_spreads(&machine, question, spreads, &mut budget(ONE_ATTEMPT));
    let mut search = Search {
        wait: if steps.is_some() { SHORT_WAIT } else { usize::MAX / 2 },
        steps: steps.unwrap_or_default().into_iter(),
        goal: None,
        walker,
        walk,
        fired: None,
        chains: None,
        trigger,
        spreads: if question.firing_is_enough || is_masked { None } else { Some(spreads) },
        bound,
    };
    let done =
        search.run(&mut budget(WITH_SCAN_OFF)) || search.run_through_scan(pair.design, &mut budget(THROUGH_SCAN));
    let stimulus = if done { Some(search.walk) } else { search.fired }.map(|walk| walk.stimulus);
    let witness = stimulus.and_then(|stimulus| Witness::replay(pair, question.trigger, stimulus, reset_cycles));
    witness.map_or(Answer::NotWithinBound, if is_masked { Answer::Masked } else { Answer::Fired })
}

/// Whether most random runs from reset give the same outputs, as they would not if the two powered up differently.
pub fn agree_from_reset(pair: Pair, seed: u64) -> bool {
    let machine = Machine::new(pair);
    let mut walker = Walker::new(&machine, seed);
    let walk = after_reset(pair, &mut walker);
    let mut differing = 0u64;
    walker.simulate(walk.state(), &Vec::new(), LONG_WAIT, &mut Work::new(WITH_SCAN_OFF), |_, _, words, _| {
        differing |= Graph::word(words, machine.outputs_differ);
        None::<()>
    });
    differing.count_ones() < 16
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
    let mut walk = Walk::new(walker.machine);
    for _ in 0..RandomInputs::new(pair.design, &RandomRun::default(), 0).reset_cycles() {
        walker.follow(&mut walk, 0, &walker.resetting(1), 0, &[], &mut Work::new(f64::MAX));
    }
    walk.forget_earlier_stops();
    walk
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

struct Search<'a> {
    walker: Walker<'a>,
    walk: Walk,
    /// The step being tried, and those after it.
    goal: Option<Vec<Lit>>,
    steps: std::vec::IntoIter<Vec<Lit>>,
    /// The first walk that turned the trigger on.
    fired: Option<Walk>,
    /// Known only once scan may be used.
    chains: Option<Chains>,
    trigger: Option<Lit>,
    /// True when an output or a twin's next value differs; `None` if firing is enough.
    spreads: Option<Lit>,
    /// Random cycles in which the trigger may come on by itself.
    wait: usize,
    bound: Bound,
}

impl Search<'_> {
    /// Goes on from where an earlier run gave up.
    fn run(&mut self, work: &mut Work) -> bool {
        while let Some(goal) = self.goal.take().or_else(|| self.steps.next()) {
            if !self.reach(&goal, SHORT_WAIT, work) {
                self.goal = Some(goal);
                return false;
            }
        }
        if let Some(trigger) = self.trigger
            && self.fired.is_none()
        {
            if !self.reach(&[trigger], self.wait, work) {
                return false;
            }
            self.fired = Some(self.walk.clone());
        }
        self.spreads.is_none_or(|spreads| self.show(spreads, work))
    }

    fn run_through_scan(&mut self, design: &Circuit, work: &mut Work) -> bool {
        let chains = design.controls().scan_enables.iter().flat_map(|scan| &scan.chains).collect_vec();
        let (inputs, lengths): (Vec<_>, Vec<_>) = chains.iter().map(|chain| (chain.input, chain.gates.len())).unzip();
        let Some(longest) = lengths.iter().max() else { return false };
        // Logic spliced into a chain hides the rest of it from the structural rule.
        let hidden = design.logic().storage().len().saturating_sub(lengths.iter().sum());
        self.chains = [longest + hidden, *longest]
            .into_iter()
            .find_map(|cycles| self.walker.chains(&self.walk, &inputs, cycles, work));
        self.wait = SHORT_WAIT;
        self.chains.is_some() && self.run(work)
    }

    fn attempt<R>(&mut self, work: &mut Work, job: impl FnOnce(&mut Self, &mut Work) -> R) -> R {
        work.within(ONE_ATTEMPT * self.bound.effort, |work| job(self, work))
    }

    fn simulate_to(&mut self, goal: &[Lit], cycles: usize, work: &mut Work) -> bool {
        self.attempt(work, |this, work| this.walker.follow(&mut this.walk, 0, &Vec::new(), cycles, goal, work))
    }

    /// Each way to try a step: the stops to go back, and whether to shift a state in.
    fn ways(&self) -> Vec<(usize, bool)> {
        let retreats = RETREATS.iter().map(|&back| back.min(self.walk.stops() - 1)).dedup();
        match self.chains {
            None => retreats.map(|back| (back, false)).collect(),
            Some(_) => [(0, false)].into_iter().chain(retreats.map(|back| (back, true))).collect(),
        }
    }

    /// Solves for `goal`, and follows the solution.
    fn take(&mut self, way: (usize, bool), goal: &[Lit], work: &mut Work) -> bool {
        let (back, loads) = way;
        let script = self.attempt(work, |this, work| {
            let depth = if this.chains.is_some() { DEPTH_AFTER_LOAD + 2 * back } else { this.bound.depth };
            let chains = if loads { this.chains.as_ref() } else { None };
            this.walker.solve(&this.walk, back, goal, depth, chains, work)
        });
        script.is_some_and(|script| self.walker.follow(&mut self.walk, back, &script, 0, goal, work))
    }

    fn reach(&mut self, goal: &[Lit], wait: usize, work: &mut Work) -> bool {
        self.simulate_to(goal, wait, work) || self.ways().into_iter().any(|way| self.take(way, goal, work))
    }

    /// Gets the payload's effect to an output. The trigger may have to be fired again, at a better moment.
    fn show(&mut self, spreads: Lit, work: &mut Work) -> bool {
        let shows = &[self.walker.machine.outputs_differ];
        if self.walk.shows_difference() || self.simulate_to(shows, LONG_WAIT, work) {
            return true;
        }
        let start = self.walk.clone();
        for way in self.ways() {
            if self.take(way, &[spreads], work)
                && (self.walk.shows_difference() || self.propagate_to_output(shows, work))
            {
                return true;
            }
            self.walk = start.clone();
        }
        spreads != shows[0] && self.ways().into_iter().any(|way| self.take(way, shows, work))
    }

    /// For a difference that is held in the state.
    fn propagate_to_output(&mut self, shows: &[Lit], work: &mut Work) -> bool {
        if self.simulate_to(shows, LONG_WAIT, work) || self.take((0, false), shows, work) {
            return true;
        }
        let unloading = self.chains.as_ref().map(|chains| self.walker.shifting(chains.length() + 1));
        unloading.is_some_and(|script| self.walker.follow(&mut self.walk, 0, &script, 0, shows, work))
    }
}
