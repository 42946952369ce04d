//! The design's nodes that a match would settle with only a few more nets.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use foldhash::HashMap;
use laocoon_logic::Adjacency;

use crate::closure::Closure;
use crate::cut::{Cut, keep_smallest};

const MOST_CUTS: usize = 20;

struct Entry {
    cuts: Range<usize>,
    /// It reads a node that became known since the mark.
    is_fresh: bool,
}

#[derive(Default)]
pub(super) struct Frontier {
    entries: HashMap<usize, Entry>,
    order: Vec<usize>,
    cuts: Vec<Cut>,
    pub work: usize,
}

impl Frontier {
    /// Each cut has at most `most` nodes, none of them known, and needs a known node too.
    pub fn new(circuit: &Closure, small: &Adjacency<Cut>, most: usize, since: usize) -> Self {
        let network = circuit.network;
        let mut frontier = Self::default();
        let unknown_readers =
            |node: usize| network.readers.iter(node).filter(|&reader| !circuit.has(reader)).map(Reverse);
        let mut pending: BinaryHeap<_> = circuit.known().iter().flat_map(|known| unknown_readers(known.node)).collect();
        frontier.work += circuit.known().len();
        let mut last = 0;
        let mut merged = Vec::new();
        let mut sides = [Vec::new(), Vec::new()];
        while let Some(Reverse(node)) = pending.pop() {
            let Some(operands) = network.nodes[node].operands() else { continue };
            if std::mem::replace(&mut last, node) == node {
                continue;
            }
            let mut is_fresh = false;
            for (side, operand) in sides.iter_mut().zip(operands.map(|lit| lit.node())) {
                side.clear();
                if let Some(place) = circuit.place(operand) {
                    is_fresh |= place >= since;
                    side.push((Cut::default(), true));
                } else if let Some(entry) = frontier.entries.get(&operand) {
                    is_fresh |= entry.is_fresh;
                    side.extend(frontier.cuts[entry.cuts.clone()].iter().map(|&cut| (cut, true)));
                    side.push((Cut::of(operand), false));
                } else {
                    side.extend(apart(circuit, small, operand, most).map(|cut| (cut, false)));
                }
            }
            merged.clear();
            for (one, reads_known) in &sides[0] {
                let others = sides[1].iter().filter(|(_, other_reads_known)| *reads_known || *other_reads_known);
                merged.extend(others.filter_map(|(other, _)| one.union(other, most)));
            }
            frontier.work += 8 + sides[0].len() * sides[1].len();
            keep_smallest(&mut merged, MOST_CUTS, |cut| cut);
            if !merged.is_empty() {
                let cuts = frontier.cuts.len()..frontier.cuts.len() + merged.len();
                frontier.cuts.extend(&merged);
                frontier.entries.insert(node, Entry { cuts, is_fresh });
                frontier.order.push(node);
                pending.extend(unknown_readers(node));
            }
        }
        frontier
    }

    pub fn cuts(&self, node: usize) -> &[Cut] {
        self.entries.get(&node).map_or(&[], |entry| &self.cuts[entry.cuts.clone()])
    }

    pub fn fresh(&self) -> impl Iterator<Item = (usize, Cut)> {
        let nodes = self.order.iter().filter(|node| self.entries[node].is_fresh);
        nodes.flat_map(|&node| self.cuts(node).iter().map(move |&cut| (node, cut)))
    }
}

/// A node's cuts that hold nothing known.
pub(super) fn apart(circuit: &Closure, small: &Adjacency<Cut>, node: usize, most: usize) -> impl Iterator<Item = Cut> {
    let is_apart = move |cut: &Cut| cut.len() <= most && cut.nodes().iter().all(|&leaf| !circuit.has(leaf as usize));
    small.of(node).iter().copied().filter(is_apart)
}
