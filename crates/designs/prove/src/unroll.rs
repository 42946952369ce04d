//! A machine laid out over time, as far as the questions put to it reach.

use laocoon_logic::{Graph, Lit, Node};

use crate::machine::Machine;
use crate::sat::Work;

#[derive(Clone, Copy)]
enum Leaf {
    Input(usize),
    Bit(usize),
}

pub(crate) struct Unrolling<'a> {
    machine: &'a Machine,
    pub graph: Graph,
    leaves: Vec<Option<Leaf>>,
    start: Vec<Lit>,
    /// For each input, the constant that it is held at, if any.
    held: Vec<Option<Lit>>,
    frames: Vec<Vec<Option<Lit>>>,
    /// The inputs that something has depended on: the cycle, the input and its leaf.
    pub free_inputs: Vec<(usize, usize, Lit)>,
}

impl<'a> Unrolling<'a> {
    /// `start` has each bit of the machine in the first cycle, as a literal of `graph`.
    pub fn new(machine: &'a Machine, graph: Graph, start: Vec<Lit>, held: Vec<Option<Lit>>) -> Self {
        let mut leaves = vec![None; machine.size()];
        for (input, (leaf, _)) in machine.inputs.iter().enumerate() {
            leaves[leaf.node()] = Some(Leaf::Input(input));
        }
        for (index, bit) in machine.bits.iter().enumerate() {
            leaves[bit.value.node()] = Some(Leaf::Bit(index));
        }
        Self { machine, graph, leaves, start, held, frames: Vec::new(), free_inputs: Vec::new() }
    }

    /// A literal of the machine in one cycle; `None` if the work runs out.
    pub fn at(&mut self, cycle: usize, root: Lit, work: &mut Work) -> Option<Lit> {
        while self.frames.len() <= cycle {
            work.spend_on_pass(4 * self.machine.size());
            self.frames.push(vec![None; self.machine.size()]);
        }
        let mut pending = vec![(cycle, root.node())];
        while let Some(&(cycle, node)) = pending.last() {
            if work.is_spent() {
                return None;
            }
            match self.frames[cycle][node].map_or_else(|| self.build(cycle, node), Ok) {
                Ok(lit) => {
                    self.frames[cycle][node] = Some(lit);
                    pending.pop();
                    work.spend(1);
                }
                Err(needed) => pending.push(needed),
            }
        }
        self.built(cycle, root).ok()
    }

    /// The literal, or else the cycle and node that must be built first.
    fn built(&self, cycle: usize, lit: Lit) -> Result<Lit, (usize, usize)> {
        self.frames[cycle][lit.node()].map(|built| built.inverted_if(lit.is_inverted())).ok_or((cycle, lit.node()))
    }

    fn build(&mut self, cycle: usize, node: usize) -> Result<Lit, (usize, usize)> {
        Ok(match (self.machine.graph.nodes()[node], self.leaves[node]) {
            (Node::And(a, b), _) => match (self.built(cycle, a), self.built(cycle, b)) {
                // What a constant hides is never built.
                (Ok(Lit::FALSE), _) | (_, Ok(Lit::FALSE)) => Lit::FALSE,
                (a, b) => self.graph.and(a?, b?),
            },
            (Node::Xor(a, b), _) => {
                let a = self.built(cycle, a)?;
                let b = self.built(cycle, b)?;
                self.graph.xor(a, b)
            }
            (Node::Leaf, None) => Lit::FALSE,
            (Node::Leaf, Some(Leaf::Bit(bit))) if cycle == 0 => self.start[bit],
            (Node::Leaf, Some(Leaf::Bit(bit))) => self.built(cycle - 1, self.machine.bits[bit].next)?,
            (Node::Leaf, Some(Leaf::Input(input))) => self.held[input].unwrap_or_else(|| {
                let leaf = self.graph.leaf();
                self.free_inputs.push((cycle, input, leaf));
                leaf
            }),
        })
    }
}
