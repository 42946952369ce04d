//! Holds a trigger off, and finds what the design then does without.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use laocoon_logic::Lit;

use super::analysis::Analysis;
use super::graph::Kind;
use super::registers::RegisterKind;

/// A condition that changes more nodes than this is the design's own work.
pub const MOST_NODES: usize = 5000;
/// A Trojan may lie on the shortest way out of much other logic. That is searched this far for another way, if the
/// trigger is a counter or has this rarity.
const MOST_DOUBTED: usize = 60_000;
const RARE_BITS: f64 = 12.0;

/// The design with some literals held false.
pub struct TieOff<'a> {
    analysis: &'a Analysis,
    /// The constant, or the operand, that a node has become.
    replaced: HashMap<usize, Lit>,
    /// Every node that reads a constant.
    touched: HashSet<usize>,
    most_doubted: usize,
}

impl<'a> TieOff<'a> {
    /// `None` if too much changes.
    pub fn new(analysis: &'a Analysis, held_off: &[Lit]) -> Option<Self> {
        let graph = &analysis.graph;
        let is_rare = |&on: &Lit| {
            analysis.rarity.bits(on) >= RARE_BITS || analysis.register_kind(on.node()) == Some(RegisterKind::Counter)
        };
        let most_doubted = if held_off.iter().any(is_rare) { MOST_DOUBTED } else { MOST_NODES };
        let mut tied = Self { analysis, replaced: HashMap::default(), touched: HashSet::default(), most_doubted };
        let mut pending = BTreeSet::new();
        let mut registers = BTreeSet::new();
        for lit in held_off {
            tied.replace(lit.node(), Lit::FALSE.inverted_if(lit.is_inverted()), &mut pending)?;
        }
        loop {
            if let Some(node) = pending.pop_first() {
                if tied.value(Lit::of(node)).is_constant() {
                    continue;
                }
                registers.extend(analysis.loops.through(node));
                if graph.kind(node) == Kind::Register {
                    registers.insert(node);
                } else if let Some(simpler) = tied.simplified(node) {
                    tied.replace(node, simpler, &mut pending)?;
                }
            } else if let Some(register) = registers.pop_first() {
                if let Some(value) = tied.frozen(register) {
                    tied.replace(register, Lit::FALSE.inverted_if(value), &mut pending)?;
                }
            } else {
                return Some(tied);
            }
        }
    }

    fn replace(&mut self, node: usize, with: Lit, pending: &mut BTreeSet<usize>) -> Option<()> {
        if self.replaced.insert(node, with) == Some(with) {
            return Some(());
        }
        let readers = self.analysis.graph.readers(node);
        if self.replaced.len() + readers.len() > MOST_NODES {
            return None;
        }
        for reader in readers.filter(|&reader| self.analysis.liveness.is_live(reader)) {
            pending.insert(reader);
            if with.is_constant() {
                self.touched.insert(reader);
            }
        }
        Some(())
    }

    pub fn value(&self, lit: Lit) -> Lit {
        self.replaced.get(&lit.node()).map_or(lit, |value| value.inverted_if(lit.is_inverted()))
    }

    fn constant(&self, node: usize) -> Option<bool> {
        let value = self.value(Lit::of(node));
        if value.is_constant() { Some(value == Lit::TRUE) } else { None }
    }

    fn simplified(&self, node: usize) -> Option<Lit> {
        let graph = &self.analysis.graph;
        let operands = graph.operands(node);
        let value = |place: usize| self.value(operands[place]);
        match graph.kind(node) {
            Kind::And => {
                let mut left = Some(Lit::TRUE);
                for term in (0..operands.len()).map(value).filter(|&term| term != Lit::TRUE) {
                    if term == Lit::FALSE || left == Some(!term) {
                        return Some(Lit::FALSE);
                    }
                    left = if left == Some(Lit::TRUE) || left == Some(term) { Some(term) } else { None };
                }
                left
            }
            Kind::Xor => {
                let (low, high) = (value(0).min(value(1)), value(0).max(value(1)));
                if low.is_constant() { Some(high.inverted_if(low == Lit::TRUE)) } else { None }
            }
            Kind::Mux => match (value(0), value(1), value(2)) {
                (Lit::FALSE, chosen, _) | (Lit::TRUE, _, chosen) => Some(chosen),
                (_, low, high) if low == high => Some(low),
                _ => None,
            },
            _ => None,
        }
    }

    /// The value that a register can no longer leave.
    fn frozen(&self, register: usize) -> Option<bool> {
        let Analysis { graph, loops, rarity, rest, .. } = self.analysis;
        if self.replaced.contains_key(&register) {
            return None;
        }
        let next = graph.next(register);
        if let Some(value) = self.constant(next.node()) {
            return Some(value != next.is_inverted());
        }
        let idle = rarity.idle[register];
        // A reset only puts it back, so it stays even where its resting value is not known.
        let elsewhere = |node| if self.analysis.is_reset(node) { rest.values[node] } else { self.constant(node) };
        let evaluate = |node, values: &dyn Fn(usize) -> _| self.constant(node).or_else(|| graph.settled(node, values));
        let following = loops.next_node(graph, register, Some(idle), elsewhere, evaluate)? != next.is_inverted();
        if following == idle { Some(idle) } else { None }
    }

    fn keeps(&self, reader: usize, operand: usize) -> bool {
        let value = self.value(Lit::of(operand));
        !value.is_constant() && self.replaced.get(&reader).is_none_or(|simpler| simpler.node() == value.node())
    }

    /// The nodes that are constant or reach no output any more, and the nodes of the host that read a constant.
    pub fn removed_and_sites(&self) -> Option<(HashSet<usize>, Vec<usize>)> {
        let Analysis { graph, liveness, .. } = self.analysis;
        let changed = self.replaced.keys().chain(&self.touched).copied();
        let removed =
            liveness.orphans(graph, changed, |reader, operand| self.keeps(reader, operand), self.most_doubted)?;
        if removed.len() > MOST_NODES {
            return None;
        }
        let mut sites: Vec<_> = self.touched.iter().copied().filter(|node| !removed.contains(node)).collect();
        sites.sort_unstable();
        Some((removed, sites))
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use laocoon_logic::{reachable, splat};
    use rand::{Rng, RngCore, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::super::graph::{Builder, Graph, Role, Signal};
    use super::super::reset::Rest;
    use super::*;

    /// Registers start at 0.
    fn random_graph(rng: &mut Xoshiro256PlusPlus) -> Graph {
        let roles = [Role::Input, Role::Register, Role::Logic, Role::Output];
        let mut builder = Builder::new(roles.map(|role| Signal { role, width: 2, is_wired_to_output: true }).into());
        let mut lits = (0..4).map(|_| builder.add(Kind::Input, &[])).collect_vec();
        builder.at = (1, 0);
        let registers = (0..5).map(|_| builder.add(Kind::Register, &[])).collect_vec();
        builder.initial = registers.iter().map(|register| (register.node(), false)).collect();
        lits.extend(&registers);
        let mut pick = |lits: &[Lit]| lits[rng.random_range(0..lits.len())].inverted_if(rng.random());
        builder.at = (2, 0);
        for gate in 0..30 {
            let [a, b, c] = [(); 3].map(|()| pick(&lits));
            lits.push(match gate % 4 {
                0 => builder.mux(a, b, c),
                1 => builder.xor(a, b),
                2 => builder.all([a, b, c]),
                _ => builder.and(a, b),
            });
        }
        for register in registers {
            builder.connect(register, &[pick(&lits[9..]), Lit::TRUE]);
        }
        builder.at = (3, 0);
        for _ in 0..2 {
            builder.add(Kind::Output, &[pick(&lits[20..])]);
        }
        builder.finish([])
    }

    /// The outputs once the registers have settled, with `held` off and the `scrambled` nodes given random values.
    fn outputs(graph: &Graph, held: Lit, tied: &TieOff, scrambled: &HashSet<usize>) -> Vec<u64> {
        let [mut inputs, mut noise] = [1, 2].map(Xoshiro256PlusPlus::seed_from_u64);
        let mut values = (0..graph.len()).map(|node| splat(tied.constant(node) == Some(true))).collect_vec();
        let read = |values: &[u64], lit: Lit| values[lit.node()] ^ splat(lit.is_inverted());
        let mut seen = Vec::new();
        for _ in 0..12 {
            for node in 1..graph.len() {
                values[node] = match graph.kind(node) {
                    Kind::Input => inputs.next_u64(),
                    Kind::Register => values[node],
                    _ => graph.in_lanes(node, |operand| values[operand]),
                };
                if node == held.node() {
                    values[node] = splat(held.is_inverted());
                } else if scrambled.contains(&node) {
                    values[node] = noise.next_u64();
                } else if let Some(constant) = tied.constant(node) {
                    // Operands that cancel do so only while they are not scrambled apart.
                    assert!(!scrambled.is_empty() || values[node] == splat(constant), "a constant node moves");
                    values[node] = splat(constant);
                }
            }
            seen.extend(graph.of_kind(Kind::Output).map(|output| values[output]));
            let next = graph.of_kind(Kind::Register).map(|bit| (bit, read(&values, graph.next(bit)))).collect_vec();
            for (register, value) in next {
                values[register] = value;
            }
        }
        seen
    }

    #[test]
    fn what_is_removed_is_exactly_what_no_output_depends_on_any_more() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut removed_nodes = 0;
        for _ in 0..300 {
            let graph = random_graph(&mut rng);
            let rest = Rest::new(&graph, &[]);
            let analysis = Analysis::new(graph, rest);
            let graph = &analysis.graph;
            for node in graph.of_kind(Kind::And).filter(|&node| analysis.liveness.is_live(node)) {
                let held = Lit::of(node);
                let tied = TieOff::new(&analysis, &[held]).unwrap();
                let (removed, _) = tied.removed_and_sites().unwrap();
                let still_live = reachable(graph.len(), graph.of_kind(Kind::Output), |reader, pending| {
                    let operands = graph.operands(reader).iter().map(|lit| lit.node());
                    pending.extend(operands.filter(|&operand| tied.keeps(reader, operand)));
                });
                let lost = (1..graph.len()).filter(|&node| analysis.liveness.is_live(node) && !still_live[node]);
                assert_eq!(removed, lost.collect());

                let free: HashSet<_> = removed.iter().copied().filter(|&node| tied.constant(node).is_none()).collect();
                assert_eq!(outputs(graph, held, &tied, &free), outputs(graph, held, &tied, &HashSet::default()));
                removed_nodes += removed.len();
            }
        }
        assert!(removed_nodes > 1000);
    }
}
