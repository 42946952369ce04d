//! One instance of a primitive while it is built: its pins, its parameters, and parts that many primitives share.

use std::ops::{Deref, DerefMut};

use foldhash::HashMap;

use crate::cell::Direction;
use crate::source::excerpt;
use crate::words::build::{Builder, Storage, constant, number, resized};
use crate::words::instance::Instance;
use crate::words::{Bit, Memory, Op, Problem, Trigger, Word};

struct Pin {
    direction: Direction,
    width: usize,
    /// Each bit is a pin of its own, with its index after the name.
    is_numbered: bool,
    /// What it reads while it is open.
    default: Bit,
}

pub(super) struct Pins(HashMap<String, Pin>);

impl Pins {
    /// Reads `INPUTS > OUTPUTS`, or `INPUTS > OUTPUTS > INOUTS`. `A:4` is a bus, `A#4` stands for `A0` to `A3`, and
    /// `E=1` reads 1 while it is open.
    pub fn parse(text: &str) -> Self {
        let mut pins = HashMap::default();
        for (group, direction) in text.split('>').zip([Direction::Input, Direction::Output, Direction::Inout]) {
            for pin in group.split_whitespace() {
                let default = Bit::constant(pin.ends_with("=1"));
                let pin = pin.trim_end_matches("=1");
                let (name, width) = pin.split_once([':', '#']).unwrap_or((pin, "1"));
                let width = width.parse().expect("the built-in widths are numbers");
                pins.insert(name.to_owned(), Pin { direction, width, is_numbered: pin.contains('#'), default });
            }
        }
        Self(pins)
    }

    pub fn direction(&self, name: &str) -> Option<Direction> {
        if let Some(pin) = self.0.get(name).filter(|pin| !pin.is_numbered) {
            return Some(pin.direction);
        }
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let pin = self.0.get(stem).filter(|pin| pin.is_numbered)?;
        let index: usize = name[stem.len()..].parse().ok()?;
        if index < pin.width && name[stem.len()..] == index.to_string() { Some(pin.direction) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub trigger: Trigger,
    pub signal: Bit,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ResetKind {
    Asynchronous,
    /// At a clock edge, whether or not the register is enabled.
    Synchronous,
    WhenEnabled,
}

/// How a register is loaded. `value` and `initial` are extended with zeros.
#[derive(Clone)]
pub(super) struct Register {
    pub clock: Clock,
    pub enable: Bit,
    pub reset: Bit,
    pub kind: ResetKind,
    pub value: Word,
    pub initial: Word,
}

impl Register {
    /// One that starts at 0, and resets to 0.
    pub fn new(clock: Clock, enable: Bit, reset: Bit, kind: ResetKind) -> Self {
        Self { clock, enable, reset, kind, value: Word::new(), initial: Word::new() }
    }

    pub fn without_reset(clock: Clock, enable: Bit) -> Self {
        Self::new(clock, enable, Bit::ZERO, ResetKind::Synchronous)
    }
}

/// Problems are kept until [`Self::finish`], so that a definition reads like the primitive's diagram.
pub(super) struct Block<'a> {
    builder: &'a mut Builder,
    instance: &'a Instance<'a>,
    pins: &'a Pins,
    first_cell: usize,
    first_memory: usize,
    /// Each connected output bit, and its value.
    outputs: Vec<(Bit, Bit)>,
    problem: Option<Problem>,
    unmodelled: Option<String>,
}

impl Deref for Block<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        self.builder
    }
}

impl DerefMut for Block<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        self.builder
    }
}

impl<'a> Block<'a> {
    pub fn new(builder: &'a mut Builder, instance: &'a Instance<'a>, pins: &'a Pins) -> Self {
        let first_cell = builder.module.cells.len();
        let first_memory = builder.module.memories.len();
        Self { builder, instance, pins, first_cell, first_memory, outputs: Vec::new(), problem: None, unmodelled: None }
    }

    /// The primitive's name.
    pub fn kind(&self) -> &'a str {
        self.instance.cell
    }

    pub fn has_pin(&self, pin: &str) -> bool {
        self.pins.0.contains_key(pin)
    }

    pub fn is_connected(&self, pin: &str) -> bool {
        self.connected(pin).iter().any(|&bit| bit != Bit::FLOATING)
    }

    /// Floating where it is open.
    fn connected(&self, name: &str) -> Word {
        let pin = &self.pins.0[name];
        let given = |name: &str, width: usize| match self.instance.connected(name) {
            None | Some([]) => vec![Bit::FLOATING; width],
            Some(word) if pin.direction == Direction::Input => resized(word, width, false),
            Some(word) => (0..width).map(|index| word.get(index).copied().unwrap_or(Bit::FLOATING)).collect(),
        };
        if pin.is_numbered {
            (0..pin.width).flat_map(|index| given(&format!("{name}{index}"), 1)).collect()
        } else {
            given(name, pin.width)
        }
    }

    fn plain(&self, pin: &str) -> Word {
        let default = self.pins.0[pin].default;
        self.connected(pin).into_iter().map(|bit| if bit == Bit::FLOATING { default } else { bit }).collect()
    }

    /// An input, after the inverters that Xilinx's `IS_PIN_INVERTED` parameters put on it.
    pub fn word(&mut self, pin: &str) -> Word {
        let word = self.plain(pin);
        let inverted = self.constant(&format!("IS_{pin}_INVERTED"), word.len(), 0);
        word.into_iter().zip(inverted).map(|(bit, inverted)| self.is(bit, inverted != Bit::ONE)).collect()
    }

    pub fn bit(&mut self, pin: &str) -> Bit {
        self.word(pin)[0]
    }

    /// The inputs that `pins` names, joined from the lowest.
    pub fn words(&mut self, pins: &str) -> Word {
        pins.split(' ').flat_map(|pin| self.word(pin)).collect()
    }

    /// `absent` where this member of a family lacks the pin.
    pub fn bit_or(&mut self, pin: &str, absent: Bit) -> Bit {
        if self.has_pin(pin) { self.bit(pin) } else { absent }
    }

    pub fn clock(&mut self, pin: &str, falling: bool) -> Clock {
        let falling = falling != self.flag(&format!("IS_{pin}_INVERTED"));
        Clock { trigger: if falling { Trigger::FallingEdge } else { Trigger::RisingEdge }, signal: self.plain(pin)[0] }
    }

    /// Puts `value` on an output, with zeros above it.
    pub fn output(&mut self, pin: &str, value: &[Bit]) {
        let nets = self.connected(pin);
        for (&net, value) in nets.iter().zip(resized(value, nets.len(), false)) {
            if net.is_net() {
                self.outputs.push((net, value));
            } else if net == Bit::ZERO || net == Bit::ONE {
                self.refuse(format!("its output `{pin}` is also driven by a constant"));
            }
        }
    }

    pub fn tristate(&mut self, pin: &str, value: Bit, enable: Bit) {
        match enable {
            Bit::ZERO => {}
            Bit::ONE => self.output(pin, &[value]),
            _ => {
                let driven = self.cell(Op::Tristate, vec![vec![value], vec![enable]], 1);
                self.output(pin, &driven);
            }
        }
    }

    fn refuse(&mut self, cause: String) {
        self.problem.get_or_insert(Problem::Syntax(cause));
    }

    /// Says that the instance uses a feature whose function is not known here.
    pub fn unmodelled(&mut self, feature: &str) {
        self.unmodelled.get_or_insert_with(|| feature.to_owned());
    }

    pub fn has_parameter(&self, name: &str) -> bool {
        self.instance.parameter(name).is_some()
    }

    pub fn constant(&mut self, name: &str, width: usize, default: u64) -> Word {
        let Some(value) = self.instance.parameter(name) else { return constant(default, width) };
        let bits = value.spelled_bits();
        if bits.is_none() {
            self.refuse(format!("its parameter `{name}` is `{}`, which is not a number", excerpt(value.text())));
        }
        resized(&bits.unwrap_or_default(), width, false)
    }

    /// A number that must be one of `allowed`.
    pub fn number(&mut self, name: &str, default: u64, allowed: &[usize]) -> usize {
        let as_text = self.instance.parameter(name).filter(|value| value.bits().is_none());
        let decimal = as_text.and_then(|value| value.text().parse().ok());
        let value = decimal.or_else(|| number(&self.constant(name, 32, default)).map(|value| value as usize));
        value.filter(|value| allowed.contains(value)).unwrap_or_else(|| {
            self.refuse(format!("its parameter `{name}` must be one of {allowed:?}"));
            default as usize
        })
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.constant(name, 1, 0)[0] == Bit::ONE
    }

    /// One of the `choices`, which spaces separate. The first is the default. Any other is not modelled.
    pub fn choice<'c>(&mut self, name: &str, choices: &'c str) -> &'c str {
        let default = choices.split(' ').next().unwrap_or_default();
        let Some(value) = self.instance.parameter(name) else { return default };
        let text = value.spelled_text();
        choices.split(' ').find(|choice| choice.eq_ignore_ascii_case(&text)).unwrap_or_else(|| {
            self.unmodelled(name);
            default
        })
    }

    /// The bit of `table` that the inputs `pins` choose.
    pub fn look_up(&mut self, table: &str, pins: &str) -> Bit {
        let index = self.words(pins);
        let table = self.constant(table, 1 << index.len(), 0);
        self.select(&table, &index)[0]
    }

    pub fn mux_bit(&mut self, select: Bit, low: Bit, high: Bit) -> Bit {
        self.select(&[low, high], &[select])[0]
    }

    /// A register's output, given its input.
    pub fn stored(&mut self, register: &Register, next: &[Bit]) -> Word {
        let output = self.nets(next.len());
        self.store(register, next, &output);
        output
    }

    /// For a register whose input depends on its `output`.
    pub fn store(&mut self, register: &Register, next: &[Bit], output: &[Bit]) {
        let Register { clock, enable, reset, kind, .. } = *register;
        let value = resized(&register.value, next.len(), false);
        let mut next = next.to_vec();
        let mut loads = Vec::new();
        if kind == ResetKind::WhenEnabled {
            next = self.mux(reset, &next, &value);
        }
        next = self.mux(enable, output, &next);
        match kind {
            ResetKind::Synchronous => next = self.mux(reset, &next, &value),
            ResetKind::Asynchronous => loads.push((reset, value)),
            ResetKind::WhenEnabled => {}
        }
        self.register("", Storage { trigger: clock.trigger, clock: clock.signal, next, loads }, output);
        if let Some(Op::Register { initial, .. }) = self.module.cells.last_mut().map(|cell| &mut cell.op) {
            *initial = resized(&register.initial, output.len(), false);
        }
    }

    /// A pipeline stage that a parameter may leave out.
    pub fn stage(&mut self, present: bool, register: &Register, next: &[Bit]) -> Word {
        if present { self.stored(register, next) } else { next.to_vec() }
    }

    /// A memory of no words yet, named for the instance.
    pub fn named_memory(&self, suffix: &str, width: usize) -> Memory {
        let name = format!("{}{suffix}", if self.instance.name.is_empty() { self.kind() } else { self.instance.name });
        let span = self.spans.first().copied();
        Memory { name, width, words: 0, first_address: 0, initial: Vec::new(), span, scope: self.scope }
    }

    /// Adds a memory that holds `contents`.
    pub fn memory(&mut self, suffix: &str, width: usize, contents: Word) -> usize {
        let words = contents.len() / width;
        let memory = Memory { words, initial: vec![(0, contents)], ..self.named_memory(suffix, width) };
        self.add_memory(memory)
    }

    pub fn read(&mut self, memory: usize, address: &[Bit]) -> Word {
        let width = self.module.memories[memory].width;
        self.cell(Op::MemoryRead { memory }, vec![address.to_vec()], width)
    }

    /// Nothing is written unless some bit of `enables` can be 1.
    pub fn write(&mut self, memory: usize, clock: Clock, address: &[Bit], data: &[Bit], enables: &[Bit]) {
        if enables.iter().any(|&enable| enable != Bit::ZERO) {
            let inputs = vec![address.to_vec(), data.to_vec(), enables.to_vec(), vec![clock.signal]];
            self.drive("", Op::MemoryWrite { memory, trigger: clock.trigger }, inputs, Word::new());
        }
    }

    /// `a + b + carry`, and the carry out as one more bit.
    pub fn add_with_carry(&mut self, a: &[Bit], b: &[Bit], carry: Bit) -> Word {
        let width = a.len() + 1;
        let sum = self.binary(Op::Add, &resized(a, width, false), &resized(b, width, false));
        if carry == Bit::ZERO { sum } else { self.binary(Op::Add, &sum, &resized(&[carry], width, false)) }
    }

    pub fn inverted_if(&mut self, condition: Bit, a: &[Bit]) -> Word {
        if condition == Bit::ZERO {
            return a.to_vec();
        }
        self.binary(Op::Xor, a, &vec![condition; a.len()])
    }

    pub fn finish(mut self) -> Result<(), Problem> {
        if let Some(problem) = self.problem {
            return Err(problem);
        }
        if let Some(feature) = self.unmodelled {
            self.builder.module.cells.truncate(self.first_cell);
            self.builder.module.memories.truncate(self.first_memory);
            let pins = self.instance.connections.iter();
            let pins =
                pins.map(|(pin, word)| (*pin, self.pins.direction(pin).unwrap_or(Direction::Inout), word.clone()));
            self.builder.add_box(self.instance.name, &format!("{}({feature})", self.instance.cell), pins.collect());
            return Ok(());
        }
        if !self.outputs.is_empty() {
            self.drop_unused_parts();
        }
        self.builder.name_since(self.first_cell, self.instance.name);
        let (nets, values): (Word, Word) = self.outputs.into_iter().unzip();
        self.builder.join(&nets, &values);
        Ok(())
    }

    /// What feeds only open outputs is in every chip, and is no part of the design.
    fn drop_unused_parts(&mut self) {
        let cells = self.builder.module.cells.split_off(self.first_cell);
        let outputs =
            cells.iter().enumerate().flat_map(|(index, cell)| cell.output.iter().map(move |&bit| (bit, index)));
        let drivers: HashMap<Bit, usize> = outputs.collect();
        let mut pending: Vec<_> = self.outputs.iter().filter_map(|(_, value)| drivers.get(value).copied()).collect();
        let mut used = vec![false; cells.len()];
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut used[index], true) {
                continue;
            }
            pending.extend(cells[index].inputs.iter().flatten().filter_map(|bit| drivers.get(bit)));
            if let Op::MemoryRead { memory: read } = cells[index].op {
                let writes_it =
                    |&index: &usize| matches!(cells[index].op, Op::MemoryWrite { memory, .. } if memory == read);
                pending.extend((0..cells.len()).filter(writes_it));
            }
        }
        self.builder.module.cells.extend(cells.into_iter().zip(used).filter(|(_, used)| *used).map(|(cell, _)| cell));
    }
}

#[cfg(test)]
mod tests {
    use super::super::TABLE;
    use super::*;

    #[test]
    fn every_primitive_builds_with_all_of_its_pins_connected() {
        for (name, primitives) in &TABLE.0 {
            for primitive in primitives {
                let mut builder = Builder::new("top", 0);
                let mut pins = Vec::new();
                for (name, pin) in &primitive.pins.0 {
                    if pin.is_numbered {
                        pins.extend((0..pin.width).map(|index| (format!("{name}{index}"), builder.nets(1))));
                    } else {
                        pins.push((name.clone(), builder.nets(pin.width)));
                    }
                }
                assert!(pins.iter().all(|(pin, _)| primitive.direction(pin).is_some()), "{name}");
                let connections = pins.iter().map(|(pin, word)| (pin.as_str(), word.clone())).collect();
                let instance = Instance { cell: name, name: "u", parameters: Vec::new(), connections };
                assert_eq!(primitive.build(&mut builder, &instance), Ok(()), "{name}");
                let is_box = builder.module.cells.iter().any(|cell| matches!(cell.op, Op::Box { .. }));
                assert_eq!(is_box, name == "GSR" || name == "PUR", "{name}");
            }
        }
    }
}
