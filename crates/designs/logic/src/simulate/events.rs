//! Follows a few changes through the logic, where evaluating all of it would be waste.

use super::lanes::Lanes;
use super::program::{Loads, Operation, Program};
use super::simulator::evaluate;
use crate::adjacency::Adjacency;
use crate::logic::Logic;

/// For each node, the operators that read it, by their nodes; and the levels that do, numbered on from the last node.
pub(super) fn readers(logic: &Logic, program: &Program) -> Adjacency<u32> {
    let nodes = logic.nodes().len();
    Adjacency::from_pairs(nodes, || {
        let operators = logic.operators().flat_map(|(node, operands)| operands.map(|lit| (lit.node(), node as u32)));
        let levels = program.levels.iter().zip(nodes as u32..).flat_map(|(level, number)| {
            // A flip-flop's next value matters only at an edge, which is found by its domain.
            let while_open = if let Loads::While(enable) = level.loads { Some([enable, level.next]) } else { None };
            let pins = [level.clear, level.preset].into_iter().chain(while_open.into_iter().flatten());
            pins.map(move |lit| (lit.node(), number))
        });
        operators.chain(levels)
    })
}

/// The [`readers`] that have seen a change, a bit for each.
pub(super) struct Events<'a> {
    logic: &'a Logic,
    readers: &'a Adjacency<u32>,
    pending: Vec<u64>,
}

impl<'a> Events<'a> {
    pub fn new(logic: &'a Logic, readers: &'a Adjacency<u32>, levels: usize) -> Self {
        Self { logic, readers, pending: vec![0; (logic.nodes().len() + levels).div_ceil(64)] }
    }

    /// Makes the `updates`, and all that follows from them. Returns the levels that read something that changed.
    #[inline(always)]
    pub fn propagate(&mut self, updates: &[(usize, Lanes)], values: &mut [Lanes]) -> Vec<usize> {
        for &(node, value) in updates {
            if std::mem::replace(&mut values[node], value) != value {
                self.tell_readers(node);
            }
        }
        let mut levels = Vec::new();
        // A reader comes after what it reads, so one pass meets each.
        for word in 0..self.pending.len() {
            while self.pending[word] != 0 {
                let reader = 64 * word + self.pending[word].trailing_zeros() as usize;
                self.pending[word] &= self.pending[word] - 1;
                let Some(operation) = Operation::of(self.logic, reader) else {
                    levels.push(reader - values.len());
                    continue;
                };
                let before = values[reader];
                evaluate(&[operation], values);
                if values[reader] != before {
                    self.tell_readers(reader);
                }
            }
        }
        levels
    }

    #[inline(always)]
    fn tell_readers(&mut self, node: usize) {
        self.readers.iter(node).for_each(|reader| self.pending[reader / 64] |= 1 << (reader % 64));
    }
}
