//! The search for an input sequence that fires a trigger and changes an output.
//!
//! One unrolling deep enough for a counter of rare events would be too large to solve. So the trigger's own states are
//! [planned](crate::plan) first, and each step is then taken from the state that the last one left.

use itertools::Itertools;
use laocoon_logic::{Circuit, Lit};
use serde::{Deserialize, Serialize};

use crate::sat::Work;
use crate::walk::{Chains, Walk, Walker};

/// Work for any one attempt, at an effort of 1.
pub(crate) const ONE_ATTEMPT: f64 = 3e6;
/// A step that cannot be taken from where the walk stands is tried from this many stops earlier.
const RETREATS: [usize; 5] = [0, 1, 2, 4, 8];
/// Random cycles before the solver is asked for a step, and while waiting for something that has no plan.
pub(crate) const SHORT_WAIT: usize = 16;
pub(crate) const LONG_WAIT: usize = 256;
/// Cycles after a state has been shifted in.
const DEPTH_AFTER_LOAD: usize = 4;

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

pub(crate) struct Search<'a> {
    pub walker: Walker<'a>,
    pub walk: Walk,
    /// The step being tried, and those after it.
    goal: Option<Vec<Lit>>,
    steps: std::vec::IntoIter<Vec<Lit>>,
    /// The first walk that turned the trigger on.
    pub fired: Option<Walk>,
    /// Known only once scan may be used.
    chains: Option<Chains>,
    trigger: Option<Lit>,
    /// True when an output or a twin's next value differs; `None` if firing is enough.
    spreads: Option<Lit>,
    /// Random cycles in which the trigger may come on by itself.
    wait: usize,
    pub bound: Bound,
}

impl<'a> Search<'a> {
    /// `steps` is the plan, if there is one.
    pub fn new(
        walker: Walker<'a>,
        walk: Walk,
        steps: Option<Vec<Vec<Lit>>>,
        trigger: Option<Lit>,
        spreads: Option<Lit>,
        bound: Bound,
    ) -> Self {
        let wait = if steps.is_some() { SHORT_WAIT } else { usize::MAX / 2 };
        let steps = steps.unwrap_or_default().into_iter();
        Self { walker, walk, goal: None, steps, fired: None, chains: None, trigger, spreads, wait, bound }
    }

    /// Goes on from where an earlier run gave up.
    pub fn run(&mut self, work: &mut Work) -> bool {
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

    pub fn run_through_scan(&mut self, design: &Circuit, work: &mut Work) -> bool {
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

    pub fn reach(&mut self, goal: &[Lit], wait: usize, work: &mut Work) -> bool {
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
