//! Tests of macros that have come out one way only, and the selections that could turn them.
//!
//! A test hangs on its macro, on the tests around it, and on the tests around whatever defines or undefines those
//! macros. Once every mix of the choices for all of these has been tried, its other branch is dead in every tool.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::digest::digest;
use crate::notes::Choice;
use crate::source::Line;
use crate::verilog::preprocess::{Expanded, Place, Test};

/// Past these, the mixes for one test are not tried.
const MOST_CHOICES: usize = 8;
const MOST_TESTS: usize = 4096;

/// Macros are known by the digests of their names.
#[derive(Default)]
pub(super) struct Branches {
    tests: HashMap<Place, Test>,
    outcomes: HashSet<(Place, bool)>,
    /// The innermost test around each directive that writes a macro.
    around_writes: HashMap<u64, HashSet<Place>>,
    choices: HashMap<u64, BTreeSet<Choice>>,
    mixed: HashSet<BTreeSet<Choice>>,
}

impl Branches {
    pub fn add(&mut self, expanded: &Expanded) {
        for test in &expanded.tests {
            self.tests.insert(test.place, *test);
            self.outcomes.insert((test.place, test.is_defined));
        }
        for write in &expanded.writes {
            self.around_writes.entry(write.name).or_default().extend(write.within);
        }
        for fork in &expanded.forks {
            if let Choice::Define { name } | Choice::Undefine { name } = &fork.choice {
                self.choices.entry(digest(name)).or_default().insert(fork.choice.clone());
            }
        }
    }

    /// Choices that are yet to be tried in every mix, each set with the line of its test; or the line of a test that
    /// hangs on too many.
    pub fn new_mixes(&mut self) -> Result<Vec<(Vec<Choice>, Line)>, Line> {
        let is_one_way = |test: &&Test| !self.outcomes.contains(&(test.place, !test.is_defined));
        let mut mixes = Vec::new();
        for test in self.tests.values().filter(is_one_way).sorted_by_key(|test| test.line) {
            // No choice bears on this macro itself, so none of those around it matters.
            if self.bearing_on(test, None).is_some_and(|choices| choices.is_empty()) {
                continue;
            }
            let choices = self.bearing_on(test, test.within).ok_or(test.line)?;
            if self.mixed.insert(choices.clone()) {
                mixes.push((choices.into_iter().collect(), test.line));
            }
        }
        Ok(mixes)
    }

    /// The choices that bear on a test's macro, and on the test at `around`. `None` if there are too many.
    fn bearing_on(&self, test: &Test, around: Option<Place>) -> Option<BTreeSet<Choice>> {
        let mut choices = BTreeSet::new();
        let mut names = HashSet::default();
        let mut places = HashSet::default();
        let mut open = vec![(test.name, around)];
        while let Some((name, around)) = open.pop() {
            let mut next = Vec::from_iter(around);
            if names.insert(name) {
                choices.extend(self.choices.get(&name).into_iter().flatten().cloned());
                next.extend(self.around_writes.get(&name).into_iter().flatten());
            }
            let new = next.into_iter().filter(|&place| places.insert(place));
            open.extend(new.filter_map(|place| self.tests.get(&place)).map(|test| (test.name, test.within)));
            if choices.len() > MOST_CHOICES || places.len() > MOST_TESTS {
                return None;
            }
        }
        Some(choices)
    }
}
