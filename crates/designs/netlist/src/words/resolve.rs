//! Merges the nets that assignments and ports join.

use super::design::{Bit, Cell, Module, Word};
use super::op::Op;
use crate::cell::Direction;

struct Sets(Vec<u32>);

impl Sets {
    fn of_nets(module: &Module, joins: &[(Bit, Bit)]) -> Self {
        let mut sets = Self((0..module.bit_count as u32).collect());
        for &(a, b) in joins {
            if a.is_net() && b.is_net() {
                sets.unite(a, b);
            }
        }
        sets
    }

    fn root(&mut self, bit: Bit) -> usize {
        let mut at = bit.index();
        while self.0[at] as usize != at {
            self.0[at] = self.0[self.0[at] as usize];
            at = self.0[at] as usize;
        }
        at
    }

    fn unite(&mut self, a: Bit, b: Bit) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}

pub(super) fn driven(module: &Module, joins: &[(Bit, Bit)]) -> Vec<bool> {
    let mut sets = Sets::of_nets(module, joins);
    let inputs = module.ports.iter().filter(|port| port.direction == Direction::Input).map(|port| &port.bits);
    let outputs = inputs.chain(module.cells.iter().map(|cell| &cell.output)).flatten().copied();
    let tied = joins.iter().filter(|&&(a, b)| a.min(b) < Bit::FLOATING).map(|&(a, b)| a.max(b));
    let mut driven = vec![false; module.bit_count];
    for bit in outputs.chain(tied).chain((0..Bit::CONSTANTS).map(Bit::from_index)) {
        driven[sets.root(bit)] = true;
    }
    (0..module.bit_count).map(|index| driven[sets.root(Bit::from_index(index))]).collect()
}

/// What drives each set of nets, by its root.
struct Sources {
    /// One flag for each of the four constants.
    tied: Vec<u8>,
    driven: Vec<bool>,
}

impl Sources {
    fn new(module: &Module, joins: &[(Bit, Bit)], sets: &mut Sets) -> Self {
        let mut tied = vec![0u8; module.bit_count];
        for &(a, b) in joins {
            if a.is_net() != b.is_net() {
                tied[sets.root(a.max(b))] |= 1 << a.min(b).index();
            }
        }
        let mut driven = vec![false; module.bit_count];
        let from_outside =
            module.ports.iter().filter(|port| port.direction != Direction::Output).map(|port| &port.bits);
        for &bit in from_outside.chain(module.cells.iter().map(|cell| &cell.output)).flatten() {
            driven[sets.root(bit)] = true;
        }
        Self { tied, driven }
    }

    fn is_tied(&self, root: usize, constant: Bit) -> bool {
        self.tied[root] >> constant.index() & 1 == 1
    }

    /// The constant that alone drives the set.
    fn constant(&self, root: usize) -> Option<Bit> {
        if self.driven[root] || (self.is_tied(root, Bit::ZERO) && self.is_tied(root, Bit::ONE)) {
            return None;
        }
        (0..Bit::CONSTANTS).map(Bit::from_index).find(|&constant| self.is_tied(root, constant))
    }
}

pub(super) fn constants<'a>(
    module: &Module,
    joins: &[(Bit, Bit)],
    outputs: impl Iterator<Item = &'a Bit>,
) -> Vec<Option<Bit>> {
    let mut sets = Sets::of_nets(module, joins);
    let mut sources = Sources::new(module, joins, &mut sets);
    outputs.for_each(|&bit| sources.driven[sets.root(bit)] = true);
    (0..module.bit_count).map(|index| sources.constant(sets.root(Bit::from_index(index)))).collect()
}

/// A net that only a constant drives becomes that constant. Where something else drives it too, the constant becomes
/// one more driver, so that neither hides the other. `initial` gives registers' outputs their values at power-up.
pub(super) fn resolve(mut module: Module, joins: &[(Bit, Bit)], initial: &[(Bit, Bit)]) -> (Module, Word) {
    let mut sets = Sets::of_nets(&module, joins);
    let sources = Sources::new(&module, joins, &mut sets);
    let mut renamed: Vec<Bit> = (0..Bit::CONSTANTS).map(Bit::from_index).collect();
    let mut count = Bit::CONSTANTS;
    let mut contested = Vec::new();
    for index in Bit::CONSTANTS..module.bit_count {
        let root = sets.root(Bit::from_index(index));
        if root != index {
            renamed.push(renamed[root]);
        } else if let Some(constant) = sources.constant(root) {
            renamed.push(constant);
        } else {
            let values = [Bit::ZERO, Bit::ONE].into_iter().filter(|&value| sources.is_tied(root, value));
            contested.extend(values.map(|value| (index, value)));
            renamed.push(Bit::from_index(count));
            count += 1;
        }
    }
    for (index, value) in contested {
        module.cells.push(Cell {
            name: String::new(),
            op: Op::Tristate,
            inputs: vec![vec![value], vec![Bit::ONE]],
            output: vec![Bit::from_index(index)],
            spans: Vec::new(),
            scope: 0,
        });
    }

    let cells = module.cells.iter_mut().flat_map(|cell| cell.inputs.iter_mut().chain([&mut cell.output]));
    let ports = module.ports.iter_mut().map(|port| &mut port.bits);
    let wires = module.wires.iter_mut().map(|wire| &mut wire.bits);
    for bit in cells.chain(ports).chain(wires).flatten() {
        *bit = renamed[bit.index()];
    }
    module.bit_count = count;

    let mut starts = vec![Bit::UNKNOWN; count];
    for &(net, value) in initial {
        if value == Bit::ZERO || value == Bit::ONE {
            starts[renamed[net.index()].index()] = value;
        }
    }
    for cell in &mut module.cells {
        if let Op::Register { initial, .. } = &mut cell.op {
            for (value, net) in initial.iter_mut().zip(&cell.output) {
                if *value == Bit::UNKNOWN {
                    *value = starts[net.index()];
                }
            }
        }
    }
    (module, renamed)
}
