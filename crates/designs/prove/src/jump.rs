//! Firing a trigger that waits on counters for longer than the search reaches.
//!
//! A counter is first made to count for real. It is then set to just before the next count that anything behind the
//! trigger can tell from the present one, so it passes no wrap, no stop and no comparison.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Lit, Logic};

use crate::counter::{Aim, Counter, TwoCounts, stored_bits};
use crate::machine::Machine;
use crate::plan::relevant;
use crate::sat::Work;
use crate::search::{SHORT_WAIT, Search};
use crate::witness::Jump;

const MOST_COUNTERS: usize = 4;
/// The times that each counter is taken to its next milestone.
const ROUNDS: usize = 4;
/// A register is worth a jump if no milestone is this near to one of these counts; its first few may be special.
const LEAST_STRETCH: u128 = 16;
const PROBED_COUNTS: [u128; 2] = [2, 40];
/// Real steps before a jump, and the work that they may take. They show up a counter that something keeps clearing.
const TRIAL_STEPS: u128 = 300;
const TRIAL_WORK: f64 = 2e6;
/// Real steps after a jump, in which the search can prepare the rest of the design.
const LEAD: u128 = 8;

/// The counters that a trigger, or the outputs, depend on.
pub(crate) struct Counters {
    /// The finding's own first, then the widest.
    counters: Vec<(Counter, TwoCounts)>,
    /// Every register that they depend on.
    registers: Vec<Vec<(usize, bool)>>,
}

/// How a step of a counter was brought about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    ByInputs,
    ByAnotherCounter,
}

impl Counters {
    /// Adds what it needs to the machine's graph.
    pub fn find(
        machine: &mut Machine,
        logic: &Logic,
        aim: &Aim,
        words: &[Vec<Lit>],
        own_bits: &[usize],
        work: &mut Work,
    ) -> Self {
        let watched = relevant(machine, aim.lits(), &(0..machine.reference_bits).collect_vec());
        let is_watched: HashSet<_> = watched.iter().collect();
        let mut registers = Vec::new();
        let mut possible = Vec::new();
        for (register, word) in words.iter().enumerate() {
            let bits = stored_bits(logic, word);
            if bits.first().is_some_and(|(lowest, _)| is_watched.contains(lowest)) {
                possible.extend(Counter::both_ways(machine, logic, register, word));
                registers.push(bits);
            }
        }
        possible.sort_by_key(|counter| (!own_bits.contains(&counter.bits[0].0), std::cmp::Reverse(counter.bits.len())));
        let mut counters = Vec::new();
        for counter in possible {
            if work.is_spent() || counters.len() == MOST_COUNTERS {
                break;
            }
            let mut two = TwoCounts::new(machine, &counter, aim, &watched, work);
            let is_far = |&count: &u128| two.milestone(count, work).is_some_and(|end| end - count >= LEAST_STRETCH);
            if PROBED_COUNTS.iter().any(is_far) {
                counters.push((counter, two));
            }
        }
        Self { counters, registers }
    }

    /// Whether the search has fired the trigger and shown all that it was asked to.
    pub fn fire(&mut self, search: &mut Search, work: &mut Work) -> bool {
        let mut open = (0..self.counters.len()).collect_vec();
        for _ in 0..ROUNDS {
            for index in std::mem::take(&mut open) {
                let before = search.walk.clone();
                if self.advance(search, &[index], work).is_none() {
                    search.walk = before;
                    continue;
                }
                open.push(index);
                if search.run(work) {
                    return true;
                }
            }
        }
        false
    }

    /// Takes the last counter of `waiting` to its next milestone. Each of the others waits for the one after it.
    fn advance(&mut self, search: &mut Search, waiting: &[usize], work: &mut Work) -> Option<()> {
        let index = *waiting.last()?;
        let counter = self.counters[index].0.clone();
        let machine = search.walker.machine;
        let reference_count = |search: &Search| counter.count(&search.walk.state()[machine.reference_bits..]);
        let at_rest = reference_count(search);
        let mut step = self.step(search, waiting, &[counter.steps], work)?;
        let mut count = counter.count(search.walk.state());
        let milestone = self.counters[index].1.milestone(count, work)?;

        let trial_end = milestone.min(count.saturating_add(TRIAL_STEPS));
        let allowed = work.less(TRIAL_WORK * search.bound.effort);
        while count < trial_end && step == Step::ByInputs && work.exceeds(&allowed) {
            count += 1;
            step = self.step(search, waiting, &counter.arrival(machine, count), work)?;
        }

        let lead = if step == Step::ByInputs { LEAD } else { 1 };
        let skipped = (milestone - count).saturating_sub(lead);
        if skipped > 0 {
            let lockstep = self.counters[index].1.lockstep_bits(machine, &counter, count, &self.registers, work);
            let skipped = skipped & u128::MAX.checked_shl(lockstep as u32).unwrap_or(0);
            if skipped == 0 || milestone - count - skipped > TRIAL_STEPS {
                return None;
            }
            // With its trigger held off, the reference's counter either keeps up or does not count at all.
            if ![count, at_rest].contains(&reference_count(search)) {
                return None;
            }
            self.outlasts_others(search, waiting, lead + 1, work)?;
            jump(search, &counter, count + skipped);
            count += skipped;
        }
        while count < milestone {
            count += 1;
            self.step(search, waiting, &counter.arrival(machine, count), work)?;
        }
        Some(())
    }

    /// Tries whether the last counter of `waiting` takes this many steps while each other counter passes a milestone,
    /// at which it might clear this one. The walk is left as it was.
    fn outlasts_others(&mut self, search: &mut Search, waiting: &[usize], steps: u128, work: &mut Work) -> Option<()> {
        let counter = self.counters[*waiting.last()?].0.clone();
        let before = search.walk.clone();
        let count = counter.count(before.state());
        for index in (0..self.counters.len()).filter(|index| !waiting.contains(index)) {
            let (other, two) = &mut self.counters[index];
            if other.register == counter.register {
                continue;
            }
            let Some(milestone) = two.milestone(other.count(before.state()), work) else { continue };
            jump(search, other, milestone - 1);
            for later in count + 1..=count + steps {
                self.step(search, waiting, &counter.arrival(search.walker.machine, later), work)?;
            }
            search.walk = before.clone();
        }
        Some(())
    }

    /// Moves the last counter of `waiting`, if need be after taking another to its milestone, as a prescaler must be.
    fn step(&mut self, search: &mut Search, waiting: &[usize], goal: &[Lit], work: &mut Work) -> Option<Step> {
        if search.reach(goal, SHORT_WAIT, work) {
            return Some(Step::ByInputs);
        }
        let before = search.walk.clone();
        for other in (0..self.counters.len()).filter(|other| !waiting.contains(other)) {
            let waiting = [waiting, &[other]].concat();
            if self.advance(search, &waiting, work).is_some() && search.reach(goal, SHORT_WAIT, work) {
                return Some(Step::ByAnotherCounter);
            }
            search.walk = before.clone();
        }
        None
    }
}

fn jump(search: &mut Search, counter: &Counter, to: u128) {
    let machine = search.walker.machine;
    let state = search.walk.state();
    let from = counter.count(state);
    let jump = Jump {
        register: counter.register,
        cycle: search.walk.stimulus.cycles.len(),
        from: counter.value(from),
        to: counter.value(to),
        levels: counter.levels(to),
        in_reference: from == counter.count(&state[machine.reference_bits..]),
    };
    search.walk.jump(machine, jump);
}
