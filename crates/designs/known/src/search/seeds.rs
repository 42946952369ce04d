//! Where matches may start: at a wide comparison, or at a value of the pattern that has only a few inputs.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::Lit;

use super::cubes::cube_at;
use super::grow::Growth;
use super::state::{Assignment, Binding, State};
use super::target::{Landmark, Target};
use crate::closure::{Closure, Window};
use crate::cut::{Cut, Cuts, Function};
use crate::evidence::irregularity;
use crate::pattern::{Form, Role};
use crate::signature::Signature;

const MOST_SHAPES: usize = 48;
/// Of the ways to lay a shape on one place, so many of the best are grown.
const WAYS_PER_PLACE: usize = 6;
/// What a comparison or a trigger promises beyond its next move, as it is evidence itself.
const HEAD_START: i32 = 24;

/// A landmark's function of its few variables, with the constants as they were written.
pub(super) struct Shape {
    landmark: Landmark,
    variables: Vec<usize>,
    constants: Vec<Binding>,
    /// For each function that it becomes, how: each variable's place in the cut, and which of them are inverted.
    variants: HashMap<Function, Vec<([u8; Function::MOST_INPUTS], u8)>>,
}

pub(super) struct Seed {
    pub assignment: Assignment,
    pub root: usize,
    promise: i32,
}

impl Shape {
    /// Those of a pattern's landmarks that differ.
    pub fn all(target: &Target) -> Vec<Self> {
        let form = target.form;
        // An outlined trigger is rarer than any small function.
        if form.triggers().next().is_some() {
            return Vec::new();
        }
        let mut written = Closure::new(&target.network, true);
        for (index, variable) in form.variables.iter().enumerate() {
            if let Role::Constant { value } = variable.role {
                written.give(Form::leaf(index).node(), Signature::constant(value));
            }
        }
        written.spread();
        let lacks = written.lacks();
        let mut window = Window::default();
        let mut seen = HashSet::default();
        let mut shapes = Vec::new();
        for &landmark in &target.landmarks {
            let Some(leaves) = lacks[landmark.lit.node()] else { continue };
            let least = if landmark.register.is_some() || target.is_private[landmark.lit.node()] { 2 } else { 3 };
            if !(least..=Function::MOST_INPUTS).contains(&leaves.len()) || shapes.len() == MOST_SHAPES {
                continue;
            }
            let table =
                written.cofactors(landmark.lit, leaves.nodes(), &mut window).map(|value| value.symbol().phase());
            let table = table.collect_vec();
            let variables = leaves.nodes().iter().map(|&leaf| leaf as usize - 1).collect_vec();
            let words = variables.iter().map(|&variable| form.variables[variable].word).collect_vec();
            if seen.insert((table.clone(), words, landmark.register.is_some())) {
                let cone = target.network.cone([landmark.lit.node()], |_| false);
                let operands = cone.iter().flat_map(|&node| form.sources(node)).map(Lit::node).unique();
                let constant = |node| match form.role_at(node)? {
                    Role::Constant { value } => Some((node - 1, Lit::constant(*value))),
                    _ => None,
                };
                let constants = operands.filter_map(constant).collect();
                shapes.push(Self { landmark, variants: variants(variables.len(), &table), variables, constants });
            }
        }
        shapes
    }

    pub fn functions(&self) -> impl Iterator<Item = Function> {
        self.variants.keys().copied()
    }

    fn places(&self, state: &State, cuts: &Cuts) -> Vec<(usize, Cut, Function)> {
        let form = state.target.form;
        let is_register = |&&variable: &&usize| matches!(form.role(variable), Role::Register { .. });
        let registers = self.variables.iter().filter(is_register).count();
        let mut places = Vec::new();
        for function in self.functions() {
            for &(root, cut) in cuts.places.get(&function).into_iter().flatten() {
                let is_stored = !state.design.stored_in.of(root as usize).is_empty();
                let stored_leaves = cut.nodes().iter().filter(|&&leaf| state.design.register(leaf as usize).is_some());
                let may_start = state.design.may_start[root as usize];
                if may_start && (is_stored || self.landmark.register.is_none()) && stored_leaves.count() >= registers {
                    places.push((root as usize, cut, function));
                }
            }
        }
        // The nets that a block reads mostly come from registers or ports, and feed several of its gates.
        let inner_leaves = |cut: &Cut| {
            let is_inner =
                |node: usize| state.design.network.nodes[node].operands().is_some() && state.design.fan_out(node) < 4;
            cut.nodes().iter().filter(|&&leaf| is_inner(leaf as usize)).count()
        };
        places.sort_by_cached_key(|(root, cut, _)| (inner_leaves(cut), *root, *cut));
        places
    }

    fn seeds_at(&self, state: &mut State, place: (usize, Cut, Function)) -> Vec<Seed> {
        let (root, cut, function) = place;
        let design = state.design;
        let mut seeds = Vec::new();
        for &(positions, inverted) in &self.variants[&function] {
            let image = |index: usize| {
                Lit::of(cut.nodes()[usize::from(positions[index])] as usize).inverted_if(inverted >> index & 1 == 1)
            };
            let mut bindings = self.constants.clone();
            bindings.extend(self.variables.iter().enumerate().map(|(index, &variable)| (variable, image(index))));
            let mark = state.mark();
            state.work += 10;
            if let Some(mut promise) = state.bind(&bindings) {
                let mut is_stored = true;
                if let Some(variable) = self.landmark.register {
                    let value = state.pattern.value(self.landmark.lit);
                    let image = state.images[variable].or_else(|| {
                        let register = design.storing(root).next()?;
                        Some(Lit::of(register.node).inverted_if(state.circuit.value(register.next) != value))
                    });
                    let at_root = image.filter(|&image| design.next(image).is_some_and(|next| next.node() == root));
                    let gain = at_root.and_then(|image| state.bind(&[(variable, image)]));
                    promise += gain.unwrap_or(0);
                    is_stored = gain.is_some();
                }
                if is_stored {
                    seeds.push(Seed { assignment: state.assignment.clone(), root, promise });
                }
            }
            state.undo(mark);
        }
        seeds.sort_by_key(|seed| Reverse(seed.promise));
        seeds.truncate(WAYS_PER_PLACE);
        seeds
    }
}

fn variants(inputs: usize, table: &[bool]) -> HashMap<Function, Vec<([u8; Function::MOST_INPUTS], u8)>> {
    let mut variants = HashMap::<_, Vec<_>>::default();
    for order in (0..inputs as u8).permutations(inputs) {
        let mut positions = [0; Function::MOST_INPUTS];
        positions[..inputs].copy_from_slice(&order);
        let own_case = |case: usize| (0..inputs).map(|index| (case >> positions[index] & 1) << index).sum::<usize>();
        let own_cases = (0..table.len()).map(own_case).collect_vec();
        for inverted in 0..table.len() {
            let function = Function::new(inputs, |case| table[own_cases[case] ^ inverted]);
            variants.entry(function).or_default().push((positions, inverted as u8));
        }
    }
    variants
}

/// The seeds that so much work finds, the most promising first.
pub(super) fn seeds(state: &mut State, shapes: &[Shape], cuts: &Cuts, work: usize) -> Vec<Seed> {
    let limit = state.work + work;
    let mut seeds = at_comparisons(state, cuts, state.work + work / 2);
    state.load(Assignment::default());
    seeds.extend(at_triggers(state, cuts, state.work + work / 2));
    let places = shapes.iter().map(|shape| (shape, shape.places(state, cuts))).filter(|(_, places)| !places.is_empty());
    let ways = |shape: &Shape| shape.variants.values().next().map_or(0, Vec::len);
    let rarest_first = places.sorted_by_key(|(shape, places)| places.len() * ways(shape)).collect_vec();
    for (index, (shape, places)) in rarest_first.iter().enumerate() {
        let share = limit.saturating_sub(state.work) / (rarest_first.len() - index).min(3);
        let own_limit = state.work + share;
        for &place in places {
            if state.work >= own_limit {
                break;
            }
            seeds.extend(shape.seeds_at(state, place));
        }
    }
    seeds.sort_by_key(|seed| Reverse(seed.promise));
    seeds
}

fn at_triggers(state: &mut State, cuts: &Cuts, limit: usize) -> Vec<Seed> {
    let design = state.design;
    let mut candidates = Vec::new();
    for (variable, outline) in state.target.form.triggers() {
        let nodes = (1..design.network.nodes.len()).filter(|&node| design.may_start[node]);
        candidates.extend(
            nodes.filter_map(|node| Some((outline.distance(&design.outline(node, &outline)?), node, variable))),
        );
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut seeds = Vec::new();
    for (distance, root, variable) in candidates {
        for lit in [Lit::of(root), !Lit::of(root)] {
            let mark = state.mark();
            if state.work < limit
                && let Some(gain) = state.bind(&[(variable, lit)])
            {
                let promise =
                    gain + Growth::prospect(state, &cuts.small, 0) + (f64::from(HEAD_START) * (1.0 - distance)) as i32;
                seeds.push(Seed { assignment: state.assignment.clone(), root, promise });
            }
            state.undo(mark);
        }
    }
    seeds
}

fn at_comparisons(state: &mut State, cuts: &Cuts, limit: usize) -> Vec<Seed> {
    let design = state.design;
    state.load(Assignment::default());
    let mut candidates = Vec::new();
    let mut by_width = HashMap::default();
    for (variable, members) in state.target.form.comparisons() {
        let cubes: &Vec<_> = by_width.entry(members.len()).or_insert_with(|| {
            let roots = (1..design.network.nodes.len())
                .map(Lit::of)
                .filter(|&root| design.may_start[root.node()] && design.may_compare(root, members.len()));
            let cubes = roots.map(|root| (root, design.compared(root, members.len(), |_| None)));
            let fits = |tested: &[Lit]| 2 * tested.len() >= members.len() && tested.len() <= 2 * members.len() + 2;
            let rank = |tested: &[Lit]| {
                (
                    tested.len().abs_diff(members.len()) * 4 / members.len(),
                    Reverse(irregularity(design, tested) as usize),
                )
            };
            cubes.filter(|(_, tested)| fits(tested)).map(|(root, tested)| (rank(&tested), root)).collect()
        });
        candidates.extend(cubes.iter().map(|&(rank, root)| (rank, root, variable)));
    }
    candidates.sort_unstable();
    let mut seeds = Vec::new();
    for ((misfit, Reverse(irregularity)), root, variable) in candidates {
        if state.work >= limit {
            break;
        }
        let cube = cube_at(state, variable, root);
        let assignment = Assignment { bindings: vec![(variable, root)], cubes: vec![cube], further: Vec::new() };
        if let Some(gain) = state.load(assignment.clone()) {
            let prospect = gain + Growth::prospect(state, &cuts.small, 0);
            let head_start = if prospect > 0 { HEAD_START } else { 0 };
            let promise = prospect + head_start + irregularity.min(32) as i32 - 8 * misfit as i32;
            seeds.push(Seed { assignment, root: root.node(), promise });
        }
        state.load(Assignment::default());
    }
    seeds
}
