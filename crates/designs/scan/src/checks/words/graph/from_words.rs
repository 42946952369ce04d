//! The graph of a flat word-level module.
//!
//! Its signals are the module's cells, then its ports, then its memories, then one for each loop of gates.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::Direction;
use laocoon_netlist::words::{Bit, Cell, Module, Op, Trigger};

use super::{Builder, Graph, Kind, Role, Signal};

/// A clock that is made inside the design, and moves fewer registers than this, is an event that they wait for.
const CLOCK_DOMAIN_REGISTERS: usize = 6;

pub struct Lowered {
    pub graph: Graph,
    /// The value of each bit of the module.
    pub bits: Vec<Lit>,
}

/// `stuck` has the bits of registers, by cell and offset, that are known never to change.
pub fn lower(module: &Module, stuck: &HashMap<(usize, usize), bool>) -> Lowered {
    let mut lowering = Lowering::new(module, stuck);
    for bit in (Bit::CONSTANTS..module.bit_count).map(Bit::from_index) {
        lowering.resolve(bit);
    }
    lowering.connect_registers();
    lowering.connect_memories();
    lowering.connect_outputs();
    let bits = lowering.values.iter().map(|value| value.known().unwrap_or(Lit::FALSE)).collect_vec();
    let one_bit_outputs = module.cells.iter().filter_map(|cell| cell.output.iter().exactly_one().ok());
    Lowered { graph: lowering.builder.finish(one_bit_outputs.map(|bit| bits[bit.index()])), bits }
}

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Unvisited,
    /// Its operands are being lowered, so to meet it again is to close a loop.
    Open,
    /// A register stands in for it until its loop is closed.
    Cut(Lit),
    Known(Lit),
    /// `x`, or driven by nothing.
    Unknown,
}

impl Value {
    fn known(self) -> Option<Lit> {
        if let Self::Known(lit) | Self::Cut(lit) = self { Some(lit) } else { None }
    }
}

struct Lowering<'a> {
    module: &'a Module,
    builder: Builder,
    /// For each bit, the cells and offsets that drive it.
    drivers: Vec<Vec<(u32, u32)>>,
    inputs: HashMap<Bit, Lit>,
    values: Vec<Value>,
    /// The outputs of the cells that are lowered whole.
    outputs: Vec<Option<Vec<Lit>>>,
    memories: Vec<Lit>,
    /// For a cell whose output closes a loop, the signal that cuts it.
    loops: HashMap<u32, usize>,
}

fn is_bitwise(op: &Op) -> bool {
    matches!(op, Op::Not | Op::And | Op::Or | Op::Xor | Op::Mux | Op::Case | Op::Tristate)
}

fn role(cell: &Cell) -> Role {
    match cell.op {
        Op::Register { trigger: Trigger::Level, .. } => Role::Latch,
        Op::Register { .. } => Role::Register,
        Op::Mux | Op::Tristate => Role::Choice(2),
        Op::Case => Role::Choice(cell.inputs.len() - 1),
        Op::Add | Op::Subtract => Role::Sum,
        Op::Less { .. } => Role::Order,
        Op::Not | Op::And | Op::Or | Op::Xor | Op::All | Op::Any | Op::Parity | Op::Equal => Role::Logic,
        Op::Box { .. } | Op::Instance { .. } => Role::Box,
        _ => Role::Operator,
    }
}

/// For each cell, whether wires lead from it to an output or a box.
fn wired_to_output(module: &Module, drivers: &[Vec<(u32, u32)>]) -> Vec<bool> {
    let drivers_of = |bit: &Bit| drivers[bit.index()].iter().map(|&(cell, _)| cell as usize);
    let outputs = module.ports.iter().filter(|port| port.direction != Direction::Input);
    let mut pending = outputs.flat_map(|port| &port.bits).flat_map(drivers_of).collect_vec();
    let mut writers = vec![Vec::new(); module.memories.len()];
    for (index, cell) in module.cells.iter().enumerate() {
        match cell.op {
            Op::MemoryWrite { memory, .. } => writers[memory].push(index),
            Op::Box { .. } => pending.push(index),
            _ => {}
        }
    }
    let mut is_wired = vec![false; module.cells.len()];
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut is_wired[index], true) {
            continue;
        }
        let cell = &module.cells[index];
        pending.extend(cell.inputs.iter().flatten().flat_map(drivers_of).dedup());
        if let Op::MemoryRead { memory } = cell.op {
            pending.append(&mut writers[memory]);
        }
    }
    is_wired
}

fn signals(module: &Module, drivers: &[Vec<(u32, u32)>]) -> Vec<Signal> {
    let is_wired = wired_to_output(module, drivers);
    let mut signals = Vec::new();
    let mut is_read = vec![false; module.memories.len()];
    for (cell, is_wired_to_output) in module.cells.iter().zip(is_wired) {
        signals.push(Signal { role: role(cell), width: cell.output.len(), is_wired_to_output });
        if let Op::MemoryRead { memory } = cell.op {
            is_read[memory] |= is_wired_to_output;
        }
    }
    for port in &module.ports {
        let role = if port.direction == Direction::Output { Role::Output } else { Role::Input };
        signals.push(Signal { role, width: port.bits.len(), is_wired_to_output: true });
    }
    for (memory, is_wired_to_output) in module.memories.iter().zip(is_read) {
        signals.push(Signal { role: Role::Memory, width: memory.width, is_wired_to_output });
    }
    signals
}

impl<'a> Lowering<'a> {
    fn new(module: &'a Module, stuck: &HashMap<(usize, usize), bool>) -> Self {
        let mut drivers = vec![Vec::new(); module.bit_count];
        for (index, cell) in module.cells.iter().enumerate() {
            for (offset, bit) in cell.output.iter().enumerate().filter(|(_, bit)| bit.is_net()) {
                drivers[bit.index()].push((index as u32, offset as u32));
            }
        }
        let mut builder = Builder::new(signals(module, &drivers));
        let mut inputs = HashMap::default();
        for (index, port) in module.ports.iter().enumerate().filter(|(_, port)| port.direction != Direction::Output) {
            for (offset, &bit) in port.bits.iter().enumerate() {
                builder.at = (module.cells.len() + index, offset);
                inputs.insert(bit, builder.add(Kind::Input, &[]));
            }
        }
        let mut memories = Vec::new();
        for index in 0..module.memories.len() {
            builder.at = (module.cells.len() + module.ports.len() + index, 0);
            memories.push(builder.add(Kind::Memory, &[]));
        }
        let mut outputs = vec![None; module.cells.len()];
        for (index, cell) in module.cells.iter().enumerate() {
            let kind = match role(cell) {
                Role::Register | Role::Latch => Kind::Register,
                Role::Box => Kind::Input,
                _ => continue,
            };
            let leaf = |offset| {
                builder.at = (index, offset);
                match stuck.get(&(index, offset)) {
                    Some(&value) => Lit::FALSE.inverted_if(value),
                    None => builder.add(kind, &[]),
                }
            };
            outputs[index] = Some((0..cell.output.len()).map(leaf).collect());
        }
        let mut values = vec![Value::Unvisited; module.bit_count];
        let constants = [Value::Known(Lit::FALSE), Value::Known(Lit::TRUE), Value::Unknown, Value::Unknown];
        values[..Bit::CONSTANTS].copy_from_slice(&constants);
        Self { module, builder, drivers, inputs, values, outputs, memories, loops: HashMap::default() }
    }

    fn lit(&self, bit: Bit) -> Lit {
        self.values[bit.index()].known().unwrap_or(Lit::FALSE)
    }

    fn lits(&self, word: &[Bit]) -> Vec<Lit> {
        word.iter().map(|&bit| self.lit(bit)).collect()
    }

    /// The bits that a bit's value is made from.
    fn operands(&self, bit: Bit, operands: &mut Vec<Bit>) {
        for &(index, offset) in &self.drivers[bit.index()] {
            let cell = &self.module.cells[index as usize];
            if is_bitwise(&cell.op) {
                let selects = match cell.op {
                    Op::Mux => 2,
                    Op::Case | Op::Tristate => 1,
                    _ => usize::MAX,
                };
                for (place, word) in cell.inputs.iter().enumerate() {
                    if place == selects { operands.extend(word) } else { operands.push(word[offset as usize]) }
                }
            } else if self.outputs[index as usize].is_none() {
                operands.extend(cell.inputs.iter().flatten());
            }
        }
    }

    /// Lowers a bit after all that it reads, with no recursion.
    fn resolve(&mut self, root: Bit) {
        let mut pending = vec![(root, false)];
        let mut operands = Vec::new();
        while let Some((bit, is_ready)) = pending.pop() {
            if is_ready {
                let value = self.driven(bit);
                match self.values[bit.index()] {
                    Value::Cut(register) => self.builder.connect(register, &[value.unwrap_or(Lit::FALSE), Lit::TRUE]),
                    _ => self.values[bit.index()] = value.map_or(Value::Unknown, Value::Known),
                }
            } else if self.values[bit.index()] == Value::Unvisited {
                self.values[bit.index()] = Value::Open;
                pending.push((bit, true));
                self.operands(bit, &mut operands);
                for operand in operands.drain(..) {
                    match self.values[operand.index()] {
                        Value::Unvisited => pending.push((operand, false)),
                        Value::Open => self.cut(operand),
                        _ => {}
                    }
                }
            }
        }
    }

    fn cut(&mut self, bit: Bit) {
        let (cell, offset) = self.drivers[bit.index()][0];
        let signals = &mut self.builder.signals;
        let signal = *self.loops.entry(cell).or_insert_with(|| {
            signals.push(Signal { role: Role::Loop, ..signals[cell as usize] });
            signals.len() - 1
        });
        self.builder.at = (signal, offset as usize);
        self.values[bit.index()] = Value::Cut(self.builder.add(Kind::Register, &[]));
    }

    /// The OR of a bit's drivers.
    fn driven(&mut self, bit: Bit) -> Option<Lit> {
        let mut value = self.inputs.get(&bit).copied();
        for place in 0..self.drivers[bit.index()].len() {
            let (index, offset) = self.drivers[bit.index()][place];
            let (index, offset) = (index as usize, offset as usize);
            self.builder.at = (index, offset);
            // An open-drain pin carries its enable, which an OR of drivers would lose. It is pulled up while released.
            let Cell { op, inputs, .. } = &self.module.cells[index];
            if *op == Op::Tristate && inputs[0][offset] == Bit::ZERO && self.drivers[bit.index()].len() == 1 {
                let is_released = !self.lit(inputs[1][0]);
                return Some(self.builder.and(value.unwrap_or(Lit::TRUE), is_released));
            }
            let driven = if is_bitwise(&self.module.cells[index].op) {
                self.bitwise(&self.module.cells[index], offset)
            } else {
                if self.outputs[index].is_none() {
                    self.outputs[index] = Some(self.whole(&self.module.cells[index]));
                }
                self.outputs[index].as_ref().map(|output| output[offset])
            };
            value = match (value, driven) {
                (Some(a), Some(b)) => Some(self.builder.or(a, b)),
                _ => value.or(driven),
            };
        }
        value
    }

    /// An `x` takes whichever value is simplest, as in synthesis.
    fn choose(&mut self, select: Bit, low: Option<Lit>, high: Option<Lit>) -> Option<Lit> {
        match (low, high) {
            (Some(low), Some(high)) => Some(self.builder.mux(self.lit(select), low, high)),
            _ => low.or(high),
        }
    }

    fn bitwise(&mut self, cell: &Cell, offset: usize) -> Option<Lit> {
        let known = |lowering: &Self, input: usize| lowering.values[cell.inputs[input][offset].index()].known();
        let a = self.lit(cell.inputs[0][offset]);
        match cell.op {
            Op::Not => Some(!a),
            Op::And => Some(self.builder.and(a, self.lit(cell.inputs[1][offset]))),
            Op::Or => Some(self.builder.or(a, self.lit(cell.inputs[1][offset]))),
            Op::Xor => Some(self.builder.xor(a, self.lit(cell.inputs[1][offset]))),
            Op::Tristate => Some(self.builder.and(a, self.lit(cell.inputs[1][0]))),
            Op::Mux => self.choose(cell.inputs[2][0], known(self, 0), known(self, 1)),
            _ => {
                // Cases exclude each other, so one that gives the default's value need not be listed.
                let default = known(self, 0);
                let mut value = default;
                for (case, &select) in cell.inputs[1].iter().enumerate() {
                    if known(self, 2 + case) != default {
                        value = self.choose(select, value, known(self, 2 + case));
                    }
                }
                value
            }
        }
    }

    fn whole(&mut self, cell: &Cell) -> Vec<Lit> {
        let inputs = cell.inputs.iter().map(|word| self.lits(word)).collect_vec();
        let builder = &mut self.builder;
        match cell.op {
            Op::All => vec![builder.all(inputs[0].iter().copied())],
            Op::Any => vec![builder.any(inputs[0].iter().copied())],
            Op::Parity => vec![inputs[0].iter().fold(Lit::FALSE, |parity, &bit| builder.xor(parity, bit))],
            Op::Equal => {
                let agreements = inputs[0].iter().zip(&inputs[1]).map(|(&a, &b)| !builder.xor(a, b)).collect_vec();
                vec![builder.all(agreements)]
            }
            Op::Less { signed } => vec![less(builder, &inputs[0], &inputs[1], signed)],
            Op::Add => sum(builder, &inputs[0], &inputs[1], false),
            Op::Subtract => sum(builder, &inputs[0], &inputs[1], true),
            Op::MemoryRead { memory } => operator(builder, cell, inputs[0].iter().chain([&self.memories[memory]])),
            _ => shifted(cell, &inputs).unwrap_or_else(|| operator(builder, cell, inputs.iter().flatten())),
        }
    }

    fn connect_registers(&mut self) {
        let module = self.module;
        let registers = module.cells.iter().filter(|cell| matches!(cell.op, Op::Register { .. }));
        let registers_by_clock = registers.map(|cell| self.lit(cell.inputs[1][0])).counts();
        for (index, cell) in module.cells.iter().enumerate() {
            let Op::Register { trigger, initial } = &cell.op else { continue };
            let clock = self.lit(cell.inputs[1][0]);
            let is_minor = registers_by_clock[&clock] < CLOCK_DOMAIN_REGISTERS;
            let clock = clock.inverted_if(*trigger == Trigger::FallingEdge);
            for (offset, register) in self.outputs[index].clone().into_iter().flatten().enumerate() {
                if register.is_constant() {
                    continue;
                }
                self.builder.at = (index, offset);
                let data = self.lit(cell.inputs[0][offset]);
                let [mut next, clock] =
                    self.builder.clocked(register, data, clock, *trigger == Trigger::Level, is_minor);
                for load in cell.inputs[2..].chunks_exact(2).rev() {
                    next = self.builder.mux(self.lit(load[0][0]), next, self.lit(load[1][offset]));
                }
                self.builder.connect(register, &[next, clock]);
                if let Some(&value @ (Bit::ZERO | Bit::ONE)) = initial.get(offset) {
                    self.builder.initial.push((register.node(), value == Bit::ONE));
                }
            }
        }
    }

    fn connect_memories(&mut self) {
        let mut writes = vec![Vec::new(); self.memories.len()];
        for cell in &self.module.cells {
            if let Op::MemoryWrite { memory, .. } = cell.op {
                writes[memory].extend(cell.inputs.iter().flatten().map(|&bit| self.lit(bit)));
            }
        }
        for (&memory, writes) in self.memories.iter().zip(writes) {
            self.builder.connect(memory, &writes.into_iter().filter(|lit| !lit.is_constant()).unique().collect_vec());
        }
    }

    fn connect_outputs(&mut self) {
        let module = self.module;
        for (index, cell) in module.cells.iter().enumerate().filter(|(_, cell)| role(cell) == Role::Box) {
            self.builder.at = (index, 0);
            self.builder.add(Kind::Box, &self.lits(&cell.inputs.concat()));
        }
        for (index, port) in module.ports.iter().enumerate().filter(|(_, port)| port.direction != Direction::Input) {
            for (offset, &bit) in port.bits.iter().enumerate() {
                self.builder.at = (module.cells.len() + index, offset);
                self.builder.add(Kind::Output, &[self.lit(bit)]);
            }
        }
    }
}

fn less(builder: &mut Builder, a: &[Lit], b: &[Lit], signed: bool) -> Lit {
    let mut is_less = Lit::FALSE;
    for (place, (&x, &y)) in a.iter().zip(b).enumerate() {
        let is_sign = signed && place + 1 == a.len();
        is_less = majority(builder, (!x).inverted_if(is_sign), y.inverted_if(is_sign), is_less);
    }
    is_less
}

fn majority(builder: &mut Builder, a: Lit, b: Lit, carry: Lit) -> Lit {
    let differ = builder.xor(a, b);
    builder.mux(differ, if a.is_constant() { a } else { b }, carry)
}

fn sum(builder: &mut Builder, a: &[Lit], b: &[Lit], subtracts: bool) -> Vec<Lit> {
    let mut carry = Lit::FALSE.inverted_if(subtracts);
    let mut sum = Vec::new();
    for (offset, (&x, &y)) in a.iter().zip(b).enumerate() {
        builder.at.1 = offset;
        let y = y.inverted_if(subtracts);
        let differ = builder.xor(x, y);
        sum.push(builder.xor(differ, carry));
        carry = majority(builder, x, y, carry);
    }
    sum
}

/// A shift by a constant is only wiring.
fn shifted(cell: &Cell, inputs: &[Vec<Lit>]) -> Option<Vec<Lit>> {
    let [word, distance] = inputs else { return None };
    if !distance.iter().all(|lit| lit.is_constant()) {
        return None;
    }
    let steps = distance.iter().rev().fold(0_i64, |steps, &lit| {
        steps.saturating_mul(2).saturating_add(i64::from(lit == Lit::TRUE)).min(i64::from(u32::MAX))
    });
    let (steps, fill) = match cell.op {
        Op::ShiftLeft => (-steps, Lit::FALSE),
        Op::ShiftRight { signed: true, .. } if distance.last() == Some(&Lit::TRUE) => return None,
        Op::ShiftRight { arithmetic: true, .. } => (steps, *word.last()?),
        Op::ShiftRight { .. } => (steps, Lit::FALSE),
        _ => return None,
    };
    let bit = |offset: usize| match usize::try_from(offset as i64 + steps) {
        Ok(source) => word.get(source).copied().unwrap_or(fill),
        Err(_) => Lit::FALSE,
    };
    Some((0..cell.output.len()).map(bit).collect())
}

fn operator<'a>(builder: &mut Builder, cell: &Cell, operands: impl Iterator<Item = &'a Lit>) -> Vec<Lit> {
    let operands = operands.copied().filter(|lit| !lit.is_constant()).unique().collect_vec();
    let operator = builder.add(Kind::Operator, &operands);
    let result = |offset| {
        builder.at.1 = offset;
        builder.add(Kind::Result, &[operator])
    };
    (0..cell.output.len()).map(result).collect()
}
