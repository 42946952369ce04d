//! Which selections bring each definition of a macro to each place that tests or uses it.
//!
//! One choice may define or undefine a macro, and another open the branch that reads it. Neither changes any text alone.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::source::Line;
use crate::verilog::preprocess::{Expanded, Place, Read};

/// A build, by its turn.
pub(super) type Visit = usize;
/// A digest of all that one build does to a macro; 0 for nothing.
type History = u64;

#[derive(Default)]
struct Macro {
    /// Each place, with the builds that first met it with each history.
    reads: Vec<(Place, Line, Visit)>,
    /// The builds that changed its history, each in a way of its own.
    changes: Vec<(History, Visit)>,
    steps: HashSet<(History, History)>,
}

#[derive(Default)]
pub(super) struct Definitions {
    /// By the digests of their names.
    macros: HashMap<u64, Macro>,
    histories: Vec<HashMap<u64, History>>,
    met: HashSet<(Place, History)>,
    paired: HashSet<(Visit, Visit)>,
}

impl Definitions {
    /// `parent` is the build that this one adds choices to.
    pub fn add(&mut self, expanded: &Expanded, parent: Visit) {
        let visit = self.histories.len();
        let mut histories = HashMap::<u64, History>::default();
        for (name, directive) in expanded.writes.iter().map(|write| (write.name, write.directive)).unique() {
            *histories.entry(name).or_default() ^= directive;
        }
        self.histories.push(histories);
        let history = |visit: Visit, name| self.histories[visit].get(&name).copied().unwrap_or(0);
        for &name in self.histories[visit].keys().chain(self.histories[parent].keys()) {
            let before = history(parent, name);
            let after = history(visit, name);
            let known = self.macros.entry(name).or_default();
            if before != after && known.steps.insert((before, after)) {
                known.changes.push((after, visit));
            }
        }
        for &Read { name, place, line } in &expanded.reads {
            if self.met.insert((place, history(visit, name))) {
                self.macros.entry(name).or_default().reads.push((place, line, visit));
            }
        }
    }

    /// Builds whose choices are yet to be made together: one that reads a macro, at that line, and one that changes it.
    pub fn new_pairs(&mut self) -> Vec<(Visit, Visit, Line)> {
        let mut pairs = HashMap::<(Visit, Visit), Line>::default();
        for Macro { reads, changes, .. } in self.macros.values() {
            for (&(place, line, reader), &(history, writer)) in reads.iter().cartesian_product(changes) {
                if !self.met.contains(&(place, history)) && !self.paired.contains(&(reader, writer)) {
                    let first_line = pairs.entry((reader, writer)).or_insert(line);
                    *first_line = line.min(*first_line);
                }
            }
        }
        self.paired.extend(pairs.keys());
        pairs.into_iter().map(|((reader, writer), line)| (reader, writer, line)).sorted().collect()
    }
}
