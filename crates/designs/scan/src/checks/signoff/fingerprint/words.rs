//! In RTL, an item is its word-level cells: their operators, widths and constants, and how they are wired.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_netlist::Direction;
use laocoon_netlist::words::{Bit, Cell, Module, Op};

use super::{digest, digest_of_text};

/// Each cell's label takes in those of the cells up to this far before it.
const ROUNDS: usize = 8;

/// What a bit is to a cell that reads it.
#[derive(Clone, Copy)]
enum Driver {
    Nothing,
    Input { width: usize, offset: usize },
    Cell { cell: usize, offset: usize },
}

fn drivers(module: &Module) -> Vec<Driver> {
    let mut drivers = vec![Driver::Nothing; module.bit_count];
    for port in module.ports.iter().filter(|port| port.direction != Direction::Output) {
        for (offset, bit) in port.bits.iter().enumerate() {
            drivers[bit.index()] = Driver::Input { width: port.bits.len(), offset };
        }
    }
    for (cell, Cell { output, .. }) in module.cells.iter().enumerate() {
        for (offset, bit) in output.iter().enumerate() {
            drivers[bit.index()] = Driver::Cell { cell, offset };
        }
    }
    drivers
}

/// The item's cells, and the host's comparisons that they read: the constant of one is part of what was reviewed.
fn with_comparisons(module: &Module, drivers: &[Driver], cells: &[usize]) -> Vec<usize> {
    let mut all: HashSet<_> = cells.iter().copied().collect();
    let mut pending = cells.to_vec();
    while let Some(reader) = pending.pop() {
        for bit in module.cells[reader].inputs.iter().flatten().filter(|bit| bit.is_net()) {
            let Driver::Cell { cell, .. } = drivers[bit.index()] else { continue };
            let Cell { op, output, .. } = &module.cells[cell];
            if output.len() == 1 && matches!(op, Op::Not | Op::Equal | Op::Less { .. }) && all.insert(cell) {
                pending.push(cell);
            }
        }
    }
    all.into_iter().collect()
}

fn operator(module: &Module, cell: &Cell) -> u64 {
    let constants = |word: &[Bit]| digest(word.iter().map(|bit| bit.index() as u64));
    let contents = |memory: usize| {
        let memory = &module.memories[memory];
        let initial = memory.initial.iter().flat_map(|(address, word)| [*address as u64, constants(word)]);
        digest([memory.width as u64, memory.words as u64].into_iter().chain(initial))
    };
    let (name, detail) = match &cell.op {
        Op::Not => ("not", 0),
        Op::And => ("and", 0),
        Op::Or => ("or", 0),
        Op::Xor => ("xor", 0),
        Op::Add => ("add", 0),
        Op::Subtract => ("subtract", 0),
        Op::Multiply => ("multiply", 0),
        Op::Divide { signed } => ("divide", u64::from(*signed)),
        Op::Remainder { signed } => ("remainder", u64::from(*signed)),
        Op::Power { signed } => ("power", u64::from(*signed)),
        Op::All => ("all", 0),
        Op::Any => ("any", 0),
        Op::Parity => ("parity", 0),
        Op::Equal => ("equal", 0),
        Op::Less { signed } => ("less", u64::from(*signed)),
        Op::ShiftLeft => ("shift left", 0),
        Op::ShiftRight { arithmetic, signed } => ("shift right", 2 * u64::from(*arithmetic) + u64::from(*signed)),
        Op::Mux => ("mux", 0),
        Op::Case => ("case", 0),
        Op::Tristate => ("tristate", 0),
        Op::Register { trigger, initial } => ("register", digest([*trigger as u64, constants(initial)])),
        Op::MemoryRead { memory } => ("read", contents(*memory)),
        Op::MemoryWrite { memory, trigger } => ("write", digest([*trigger as u64, contents(*memory)])),
        Op::Instance { .. } => ("instance", 0),
        Op::Box { cell, .. } => ("box", digest_of_text(cell)),
    };
    digest([digest_of_text(name), detail, cell.output.len() as u64])
}

/// One for each cell. Of a signal of the host they know only its kind, its width and the bits that are read.
pub fn labels(module: &Module, cells: &[usize]) -> Vec<u64> {
    let drivers = drivers(module);
    let cells = with_comparisons(module, &drivers, cells);
    let mut labels: HashMap<_, _> = cells.iter().map(|&cell| (cell, operator(module, &module.cells[cell]))).collect();
    for _ in 0..ROUNDS {
        let source = |bit: &Bit| match drivers[bit.index()] {
            _ if !bit.is_net() => [0, 0, bit.index() as u64],
            Driver::Nothing => [1, 0, 0],
            Driver::Input { width, offset } => [2, width as u64, offset as u64],
            Driver::Cell { cell, offset } => match (labels.get(&cell), &module.cells[cell]) {
                (Some(&label), _) => [3, label, offset as u64],
                (None, Cell { op: Op::Register { .. }, output, .. }) => [4, output.len() as u64, offset as u64],
                (None, Cell { output, .. }) => [5, output.len() as u64, offset as u64],
            },
        };
        let refined = |&cell: &usize| {
            let words = module.cells[cell].inputs.iter().map(|word| digest(word.iter().flat_map(source)));
            (cell, digest([labels[&cell]].into_iter().chain(words)))
        };
        labels = cells.iter().map(refined).collect();
    }
    labels.into_values().collect_vec()
}
