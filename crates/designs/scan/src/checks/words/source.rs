//! The designer's names and lines for the graph's words and bits.

use std::hash::BuildHasher;

use foldhash::HashMap;
use laocoon_logic::Lit;
use laocoon_netlist::words::{Cell, Module, Op, Span, Wire};

/// One bit of a named signal.
#[derive(Clone, Copy, Debug)]
pub struct NamedBit {
    pub wire: usize,
    pub offset: usize,
    /// Whether the signal is the inverse of the node.
    pub is_inverted: bool,
}

pub struct Source<'a> {
    pub module: &'a Module,
    /// The value of each of the module's bits.
    pub bits: Vec<Lit>,
    /// For each node, every signal that holds it.
    names: HashMap<usize, Vec<NamedBit>>,
}

impl<'a> Source<'a> {
    pub fn new(module: &'a Module, bits: Vec<Lit>) -> Self {
        let mut names = HashMap::<usize, Vec<NamedBit>>::default();
        for (wire, Wire { bits: held, .. }) in module.wires.iter().enumerate() {
            for (offset, bit) in held.iter().enumerate() {
                let lit = bits[bit.index()];
                if !lit.is_constant() {
                    names.entry(lit.node()).or_default().push(NamedBit {
                        wire,
                        offset,
                        is_inverted: lit.is_inverted(),
                    });
                }
            }
        }
        Self { module, bits, names }
    }

    pub fn cell(&self, signal: usize) -> Option<&'a Cell> {
        self.module.cells.get(signal)
    }

    pub fn names(&self, node: usize) -> &[NamedBit] {
        self.names.get(&node).map_or(&[], Vec::as_slice)
    }

    /// The signal that a cell's output is, as the cell's own module declares it.
    pub fn wire_of(&self, cell: &Cell) -> Option<&'a Wire> {
        let bit = *cell.output.iter().find(|bit| !self.bits[bit.index()].is_constant())?;
        let wires = self.names(self.bits[bit.index()].node()).iter().map(|name| (name, &self.module.wires[name.wire]));
        let holding = wires.filter(|(name, wire)| wire.bits[name.offset] == bit).map(|(_, wire)| wire);
        holding.min_by_key(|wire| {
            (wire.scope != cell.scope, wire.bits.len() != cell.output.len(), wire.direction.is_some())
        })
    }

    /// A register stands where it is declared, since its `always` block may hold much else.
    pub fn span(&self, signal: usize) -> Option<Span> {
        let Module { cells, ports, memories, wires, .. } = self.module;
        if let Some(cell) = cells.get(signal) {
            let is_register = matches!(cell.op, Op::Register { .. });
            let declared = if is_register { self.wire_of(cell).and_then(|wire| wire.span) } else { None };
            return declared.or(cell.spans.first().copied());
        }
        match ports.get(signal - cells.len()) {
            Some(port) => wires.iter().find(|wire| wire.scope == 0 && wire.name == port.name)?.span,
            None => memories.get(signal - cells.len() - ports.len())?.span,
        }
    }

    /// A hash of a word's place in the text, and its instance.
    pub fn place(&self, signal: usize) -> (u64, u32) {
        let hasher = foldhash::fast::FixedState::default();
        match self.cell(signal) {
            Some(cell) => (hasher.hash_one(&cell.spans), cell.scope),
            None => (0, 0),
        }
    }
}
