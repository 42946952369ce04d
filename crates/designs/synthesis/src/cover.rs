//! Covers a graph of ANDs with library cells, by area flow: a signal's area is shared among its readers.

use std::ops::{Index, IndexMut};

use laocoon_logic::{Lit, Node};

use crate::cuts::{self, Cut};
use crate::gates::{Gates, Match};
use crate::instance::Instance;

/// Each round knows better how many readers a signal will have.
const ROUNDS: usize = 8;
const MOST_CUTS: usize = 24;

/// A value for each node, and one for its inverse.
struct ByLit<T>(Vec<[T; 2]>);

impl<T: Copy> ByLit<T> {
    fn new(nodes: usize, value: T) -> Self {
        Self(vec![[value; 2]; nodes])
    }
}

impl<T> Index<Lit> for ByLit<T> {
    type Output = T;

    fn index(&self, lit: Lit) -> &T {
        &self.0[lit.node()][usize::from(lit.is_inverted())]
    }
}

impl<T> IndexMut<Lit> for ByLit<T> {
    fn index_mut(&mut self, lit: Lit) -> &mut T {
        &mut self.0[lit.node()][usize::from(lit.is_inverted())]
    }
}

/// How a literal is made.
#[derive(Clone, Copy)]
enum Choice<'a> {
    /// It is a constant, or a leaf as it is driven.
    Given,
    Inverter,
    Gate(&'a Match, Cut),
}

/// The cells that make `roots` of the upright leaves. `live` says which nodes the roots depend on.
pub(crate) fn cover(nodes: &[Node], live: &[bool], roots: &[Lit], gates: &Gates) -> Vec<Instance> {
    let cuts = cuts::enumerate(nodes, live, MOST_CUTS);
    let mut readers = ByLit::new(nodes.len(), 0.0);
    let operands = nodes.iter().zip(live).filter(|(_, is_live)| **is_live).filter_map(|(node, _)| node.operands());
    for lit in operands.flatten().chain(roots.iter().copied()) {
        readers[lit] += 1.0;
        readers[!lit] += 1.0;
    }
    for _ in 1..ROUNDS {
        laocoon_core::stop::check();
        let (_, uses) = needed(&choose(&cuts, &readers, gates), roots);
        for (expected, &found) in readers.0.as_flattened_mut().iter_mut().zip(uses.0.as_flattened()) {
            *expected = (*expected + 2.0 * found as f32) / 3.0;
        }
    }
    let choices = choose(&cuts, &readers, gates);
    let instance = |output: Lit| match choices[output] {
        Choice::Given => None,
        Choice::Inverter => Some(Instance::of_gate(&gates.inverter, output, [!output])),
        Choice::Gate(gate, cut) => Some(Instance::of_gate(gate, output, inputs(gate, &cut))),
    };
    needed(&choices, roots).0.into_iter().filter_map(instance).collect()
}

fn choose<'a>(cuts: &[Vec<Cut>], readers: &ByLit<f32>, gates: &'a Gates) -> ByLit<Choice<'a>> {
    let mut choices = ByLit::new(cuts.len(), Choice::Given);
    let mut flow = ByLit::new(cuts.len(), 0.0);
    for (node, cuts) in cuts.iter().enumerate().skip(1) {
        let mut sides = [Lit::of(node), !Lit::of(node)].map(|lit| {
            let is_given = cuts.is_empty() && !lit.is_inverted();
            let mut best = (lit, if is_given { 0.0 } else { f32::INFINITY }, Choice::Given);
            for cut in cuts {
                for gate in gates.matching(cut.inverted_if(lit.is_inverted()).table) {
                    let area = gate.area + inputs(gate, cut).map(|input| flow[input]).sum::<f32>();
                    if area < best.1 {
                        best = (lit, area, Choice::Gate(gate, *cut));
                    }
                }
            }
            best
        });
        sides.sort_by(|a, b| a.1.total_cmp(&b.1));
        let [cheaper, mut dearer] = sides;
        let share = |(lit, area, _): (Lit, f32, Choice)| area / readers[lit].max(1.0);
        let by_inverter = gates.inverter.area + share(cheaper);
        if by_inverter < dearer.1 {
            dearer = (dearer.0, by_inverter, Choice::Inverter);
        }
        for side @ (lit, _, choice) in [cheaper, dearer] {
            choices[lit] = choice;
            flow[lit] = share(side);
        }
    }
    choices
}

/// The literals that the roots need, and how many readers each then has.
fn needed(choices: &ByLit<Choice>, roots: &[Lit]) -> (Vec<Lit>, ByLit<u32>) {
    let mut uses = ByLit::new(choices.0.len(), 0);
    let mut lits = Vec::new();
    let mut pending = roots.to_vec();
    while let Some(lit) = pending.pop() {
        uses[lit] += 1;
        if uses[lit] > 1 {
            continue;
        }
        lits.push(lit);
        match choices[lit] {
            Choice::Given => {}
            Choice::Inverter => pending.push(!lit),
            Choice::Gate(gate, cut) => pending.extend(inputs(gate, &cut)),
        }
    }
    (lits, uses)
}

fn inputs(gate: &Match, cut: &Cut) -> impl Iterator<Item = Lit> {
    gate.inputs.iter().map(|input| cut.leaf(input.leaf).inverted_if(input.inverted))
}
