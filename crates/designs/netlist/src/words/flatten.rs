//! Copies every instance into the top module.

use super::build::Builder;
use super::design::{Bit, Cell, Design, Memory, Module, Port, Scope, Wire, Word};
use super::error::{DesignError, Problem};
use super::op::Op;
use crate::cell::Direction;
use crate::limits;
use crate::source::excerpt;

/// What a module and all below it come to.
#[derive(Clone, Copy, Default)]
struct Size {
    objects: u64,
    /// Bits, and bytes of names.
    bulk: u64,
    depth: usize,
}

impl Design {
    /// One module with no [`Op::Instance`]. It has a scope for each instance, and the wires and memories of all.
    /// The top module's cells, wires and memories come first, in their order.
    pub fn flatten(&self) -> Result<Module, DesignError> {
        self.measure(self.top, 0, &mut vec![None; self.modules.len()])?;
        let top = &self.modules[self.top];
        let mut flat = Builder::new(&top.name, self.top);
        flat.module.parameters = top.parameters.clone();
        flat.module.span = top.span;
        flat.module.ports = top.ports.clone();
        self.copy(top, 0, &mut flat);
        Ok(flat.finish())
    }

    fn measure(&self, index: usize, depth: usize, known: &mut [Option<Size>]) -> Result<Size, DesignError> {
        let module = &self.modules[index];
        let refuse = |cause: String| DesignError {
            location: module.span.map(|span| self.locate(span)),
            problem: Problem::Limit(format!("module `{}` {cause}", excerpt(&module.name))),
        };
        if depth + known[index].map_or(0, |size| size.depth) > limits::HIERARCHY {
            return Err(refuse(format!("contains itself, or lies more than {} levels deep", limits::HIERARCHY)));
        }
        if let Some(size) = known[index] {
            return Ok(size);
        }
        let objects = module.cells.len() + module.wires.len() + module.memories.len() + module.scopes.len();
        let mut size = Size { objects: objects as u64, bulk: bulk(module) as u64, depth: 0 };
        for cell in &module.cells {
            if let Op::Instance { module } = cell.op {
                let inner = self.measure(module, depth + 1, known)?;
                size.objects += inner.objects;
                size.bulk += inner.bulk;
                size.depth = size.depth.max(inner.depth + 1);
            }
        }
        if size.objects > limits::WORD_CELLS {
            return Err(refuse(format!("flattens to more than the limit of {} cells and wires", limits::WORD_CELLS)));
        }
        if size.bulk > limits::PINS {
            return Err(refuse(format!("flattens to more than the limit of {} pins", limits::PINS)));
        }
        known[index] = Some(size);
        Ok(size)
    }

    /// Returns the copy's ports. `measure` has bounded the depth.
    fn copy(&self, module: &Module, scope: u32, flat: &mut Builder) -> Vec<Port> {
        let first_net = flat.module.bit_count - Bit::CONSTANTS;
        flat.module.bit_count += module.bit_count - Bit::CONSTANTS;
        let moved = |word: &Word| -> Word {
            word.iter().map(|&bit| if bit.is_net() { Bit::from_index(bit.index() + first_net) } else { bit }).collect()
        };
        let first_scope = flat.module.scopes.len() as u32 - 1;
        let moved_scope = |inner: u32| if inner == 0 { scope } else { first_scope + inner };
        for inner in module.scopes.iter().skip(1) {
            flat.module.scopes.push(Scope { parent: moved_scope(inner.parent), ..inner.clone() });
        }
        let first_memory = flat.module.memories.len();
        for memory in &module.memories {
            flat.module.memories.push(Memory { scope: moved_scope(memory.scope), ..memory.clone() });
        }
        for wire in &module.wires {
            let name = wire.name.clone();
            flat.module.wires.push(Wire { name, bits: moved(&wire.bits), scope: moved_scope(wire.scope), ..*wire });
        }
        for cell in &module.cells {
            let op = match cell.op {
                Op::Instance { .. } => continue,
                Op::MemoryRead { memory } => Op::MemoryRead { memory: first_memory + memory },
                Op::MemoryWrite { memory, trigger } => Op::MemoryWrite { memory: first_memory + memory, trigger },
                ref other => other.clone(),
            };
            flat.module.cells.push(Cell {
                name: cell.name.clone(),
                op,
                inputs: cell.inputs.iter().map(moved).collect(),
                output: moved(&cell.output),
                spans: cell.spans.clone(),
                scope: moved_scope(cell.scope),
            });
        }
        for cell in &module.cells {
            let Op::Instance { module: inner } = cell.op else { continue };
            let inner_scope = flat.module.scopes.len() as u32;
            flat.module.scopes.push(Scope { parent: moved_scope(cell.scope), name: cell.name.clone(), module: inner });
            let ports = self.copy(&self.modules[inner], inner_scope, flat);
            for (port, word) in ports.iter().filter(|port| port.direction != Direction::Output).zip(&cell.inputs) {
                flat.join(&port.bits, &moved(word));
            }
            let outputs = ports.into_iter().filter(|port| port.direction != Direction::Input);
            flat.join(&outputs.flat_map(|port| port.bits).collect::<Word>(), &moved(&cell.output));
        }
        let moved_port = |port: &Port| Port { name: String::new(), direction: port.direction, bits: moved(&port.bits) };
        module.ports.iter().map(moved_port).collect()
    }
}

fn bulk(module: &Module) -> usize {
    let of_cell = |cell: &Cell| {
        let names = match &cell.op {
            Op::Box { cell, pins } => cell.len() + pins.iter().map(|pin| 1 + pin.name.len()).sum::<usize>(),
            _ => 0,
        };
        let inputs: usize = cell.inputs.iter().map(|word| 1 + word.len()).sum();
        names + cell.name.len() + cell.spans.len() + inputs + cell.output.len()
    };
    let of_memory =
        |memory: &Memory| memory.name.len() + memory.initial.iter().map(|(_, bits)| 1 + bits.len()).sum::<usize>();
    module.bit_count
        + module.cells.iter().map(of_cell).sum::<usize>()
        + module.memories.iter().map(of_memory).sum::<usize>()
        + module.wires.iter().map(|wire| wire.name.len() + wire.bits.len()).sum::<usize>()
        + module.ports.iter().map(|port| 1 + port.bits.len()).sum::<usize>()
}
