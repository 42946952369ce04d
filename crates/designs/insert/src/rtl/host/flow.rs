//! How values move through the flattened host: what an outsider can steer, and what reaches an output.

use std::collections::{HashMap, HashSet};

use laocoon_netlist::Direction;
use laocoon_netlist::words::Trigger::Level;
use laocoon_netlist::words::{Bit, Cell, Module, Op, Word};

pub struct Flow {
    pub module: Module,
    /// The cell that drives each bit.
    drivers: Vec<Option<usize>>,
    /// The bits that depend on an input.
    pub live: Vec<bool>,
    /// The bits to which an input's bit is copied, through multiplexers, registers and bitwise gates.
    pub steered: Vec<bool>,
    /// The bits on which an output depends.
    pub observed: Vec<bool>,
    /// The bits that are copied to an output.
    pub shown: Vec<bool>,
    /// The constants of up to 64 bits that each word is compared with.
    pub compared: HashMap<Word, Vec<u64>>,
    /// The words to which a constant is added.
    pub counted: Vec<Word>,
}

/// Edges between bits, and the nodes after them that stand for cells and memories.
struct Graph {
    edges: Vec<(usize, usize)>,
    nodes: usize,
}

impl Graph {
    fn reached(&self, from: impl Iterator<Item = usize>, way: Direction) -> Vec<bool> {
        let mut next = vec![Vec::new(); self.nodes];
        for &(source, sink) in self.edges.iter().filter(|(source, _)| *source >= Bit::CONSTANTS) {
            if way == Direction::Input { next[source].push(sink) } else { next[sink].push(source) }
        }
        let mut reached = vec![false; self.nodes];
        let mut work: Vec<usize> = from.collect();
        while let Some(node) = work.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                work.extend(&next[node]);
            }
        }
        reached
    }
}

fn dependencies(module: &Module) -> Graph {
    let memories = module.bit_count + module.cells.len();
    let mut edges = Vec::new();
    for (index, cell) in module.cells.iter().enumerate() {
        let node = module.bit_count + index;
        edges.extend(cell.inputs.iter().flatten().map(|bit| (bit.index(), node)));
        edges.extend(cell.output.iter().map(|bit| (node, bit.index())));
        match cell.op {
            Op::MemoryRead { memory } => edges.push((memories + memory, node)),
            Op::MemoryWrite { memory, .. } => edges.push((node, memories + memory)),
            _ => {}
        }
    }
    Graph { edges, nodes: memories + module.memories.len() }
}

fn copies(module: &Module) -> Graph {
    let mut edges = Vec::new();
    for cell in &module.cells {
        let data = match cell.op {
            Op::Not | Op::And | Op::Or | Op::Xor => &cell.inputs[..],
            Op::Mux => &cell.inputs[..2],
            Op::Case => &cell.inputs[2..],
            Op::Register { .. } => &cell.inputs[..1],
            Op::MemoryRead { memory } => {
                edges.extend(cell.output.iter().map(|bit| (module.bit_count + memory, bit.index())));
                continue;
            }
            Op::MemoryWrite { memory, .. } => {
                edges.extend(cell.inputs[1].iter().map(|bit| (bit.index(), module.bit_count + memory)));
                continue;
            }
            _ => continue,
        };
        for word in data {
            edges.extend(word.iter().zip(&cell.output).map(|(from, to)| (from.index(), to.index())));
        }
    }
    Graph { edges, nodes: module.bit_count + module.memories.len() }
}

fn value(word: &[Bit]) -> Option<u64> {
    word.iter().rev().try_fold(0_u64, |value, &bit| match bit {
        Bit::ZERO | Bit::ONE => Some(value.checked_mul(2)? + u64::from(bit == Bit::ONE)),
        _ => None,
    })
}

/// A word without the zeros that extend it.
pub fn trimmed(word: &[Bit]) -> &[Bit] {
    &word[..word.iter().rposition(|&bit| bit != Bit::ZERO).map_or(0, |top| top + 1)]
}

/// The other operand, and the constant, of a cell that has one of each.
fn with_constant(cell: &Cell) -> Option<(Word, u64)> {
    let [left, right] = &cell.inputs[..] else { return None };
    match (value(left), value(right)) {
        (None, Some(constant)) => Some((trimmed(left).to_vec(), constant)),
        (Some(constant), None) => Some((trimmed(right).to_vec(), constant)),
        _ => None,
    }
}

impl Flow {
    pub fn new(module: Module) -> Self {
        let mut drivers = vec![None; module.bit_count];
        let mut compared: HashMap<Word, Vec<u64>> = HashMap::new();
        let mut counted = Vec::new();
        for (index, cell) in module.cells.iter().enumerate() {
            for bit in cell.output.iter().filter(|bit| bit.is_net()) {
                drivers[bit.index()] = Some(index);
            }
            match (&cell.op, with_constant(cell)) {
                (Op::Equal, Some((word, constant))) => compared.entry(word).or_default().push(constant),
                (Op::Add | Op::Subtract, Some((word, _))) => counted.push(word),
                _ => {}
            }
        }
        let from_ports = |graph: &Graph, way| {
            let ports = module.ports.iter().filter(|port| port.direction == way);
            graph.reached(ports.flat_map(|port| &port.bits).filter(|bit| bit.is_net()).map(|bit| bit.index()), way)
        };
        let dependencies = dependencies(&module);
        let copies = copies(&module);
        Self {
            live: from_ports(&dependencies, Direction::Input),
            steered: from_ports(&copies, Direction::Input),
            observed: from_ports(&dependencies, Direction::Output),
            shown: from_ports(&copies, Direction::Output),
            drivers,
            compared,
            counted,
            module,
        }
    }

    pub fn driver(&self, bit: Bit) -> Option<&Cell> {
        self.drivers[bit.index()].map(|cell| &self.module.cells[cell])
    }

    pub fn is_stored(&self, bit: Bit) -> bool {
        self.driver(bit).is_some_and(|cell| matches!(cell.op, Op::Register { .. }))
    }

    /// Every value that a register can take. `None` unless multiplexers choose them all from constants.
    pub fn states(&self, register: &[Bit]) -> Option<Vec<u64>> {
        let mut states = Vec::new();
        let mut seen = HashSet::new();
        let mut work = vec![register];
        while let Some(word) = work.pop() {
            if word.iter().all(|bit| !bit.is_net()) {
                states.extend(value(word));
            } else if seen.insert(word) {
                let cell = self.driver(word[0]).filter(|cell| cell.output == word)?;
                let is_data = |input: usize| match cell.op {
                    Op::Mux => Some(input < 2),
                    Op::Case => Some(input != 1),
                    Op::Register { .. } => Some(input == 0 || input > 1 && input % 2 == 1),
                    _ => None,
                };
                for (input, word) in cell.inputs.iter().enumerate() {
                    if is_data(input)? {
                        work.push(word);
                    }
                }
            }
        }
        Some(states)
    }

    /// Marks the bits, and those that they follow within one cycle.
    pub fn mark_upstream(&self, bits: &[Bit], marks: &mut [bool]) {
        let mut work = bits.to_vec();
        let mut visited = vec![false; self.module.cells.len()];
        while let Some(bit) = work.pop() {
            if !bit.is_net() || std::mem::replace(&mut marks[bit.index()], true) {
                continue;
            }
            let Some(index) = self.drivers[bit.index()] else { continue };
            if !std::mem::replace(&mut visited[index], true) {
                let cell = &self.module.cells[index];
                let is_flip_flop = matches!(cell.op, Op::Register { trigger, .. } if trigger != Level);
                work.extend(cell.inputs.iter().skip(usize::from(is_flip_flop)).flatten());
            }
        }
    }

    /// The bit that a condition only copies or inverts, and the value of it that makes the condition true.
    pub fn root(&self, mut bit: Bit) -> (Bit, bool) {
        let mut level = true;
        // A ring of inverters has no root.
        for _ in 0..16 {
            let Some(cell) = self.driver(bit).filter(|cell| cell.output.len() == 1) else { break };
            match (&cell.op, with_constant(cell)) {
                (Op::Not | Op::Any, _) if cell.inputs[0].len() == 1 => {
                    level ^= cell.op == Op::Not;
                    bit = cell.inputs[0][0];
                }
                (Op::Equal, Some((word, constant))) if word.len() == 1 => {
                    level ^= constant == 0;
                    bit = word[0];
                }
                _ => break,
            }
        }
        (bit, level)
    }

    /// The condition that loads a register with a constant before all else, and whether it is asynchronous.
    pub fn reset_of(&self, register: &Cell) -> Option<((Bit, bool), bool)> {
        if let Some(condition) = register.inputs.get(2) {
            return Some((self.root(condition[0]), true));
        }
        let multiplexer = self.driver(*register.inputs[0].first()?).filter(|cell| cell.op == Op::Mux)?;
        let (bit, level) = self.root(multiplexer.inputs[2][0]);
        let is_constant = |arm: usize| multiplexer.inputs[arm].iter().all(|bit| !bit.is_net());
        match (is_constant(0), is_constant(1)) {
            (false, true) => Some(((bit, level), false)),
            (true, false) => Some(((bit, !level), false)),
            _ => None,
        }
    }
}
