//! The search for one form in one design.

mod cubes;
mod frontier;
mod grow;
mod moves;
mod seeds;
mod state;
mod table;
mod target;

use foldhash::HashSet;

use self::grow::Growth;
use self::seeds::{Shape, seeds};
pub(crate) use self::state::{Assignment, FurtherBit, State};
pub(crate) use self::target::Target;
use crate::cut::{Cuts, Function};
use crate::design::Design;
use crate::pattern::Form;

/// The work, in visits to a node, that finding seeds may take, and growing them: so much, and more for each node of the design.
const WORK: usize = 2_000_000;
const WORK_PER_NODE: usize = 150;
/// One match may take this much more, for each node of the pattern.
const WORK_TO_FINISH: usize = 60_000;

pub(crate) struct Search<'a> {
    target: Target<'a>,
    shapes: Vec<Shape>,
}

impl<'a> Search<'a> {
    pub fn new(form: &'a Form) -> Self {
        let target = Target::new(form);
        Self { shapes: Shape::all(&target), target }
    }

    pub fn target(&self) -> &Target<'a> {
        &self.target
    }

    /// The small functions whose places in the design it needs.
    pub fn functions(&self) -> impl Iterator<Item = Function> {
        self.shapes.iter().flat_map(Shape::functions)
    }

    /// Hands each grown match to `take`, which returns the design's nodes in which no other need start.
    pub fn run(&self, design: &Design, cuts: &Cuts, mut take: impl FnMut(&State) -> Vec<usize>) {
        let work = WORK + WORK_PER_NODE * design.may_start.iter().filter(|&&may_start| may_start).count();
        let mut state = State::new(&self.target, design);
        let seeds = seeds(&mut state, &self.shapes, cuts, work);
        let mut limit = state.work + work;
        let mut explained = HashSet::default();
        for seed in seeds {
            if state.work >= limit {
                break;
            }
            if explained.contains(&seed.root) {
                continue;
            }
            let start = state.work;
            let Some(gain) = state.load(seed.assignment) else { continue };
            Growth::new(&mut state, &cuts.small, gain)
                .run(start + WORK + WORK_TO_FINISH * self.target.form.nodes.len());
            // A large match must not use up the work that the other seeds are owed.
            limit += (state.work - start).saturating_sub(work / 8);
            explained.extend(take(&state));
        }
    }
}
