//! An input bit for each place where RTL leaves a value to synthesis.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::Source;
use super::plan::Plan;
use crate::cell::Direction;
use crate::netlist::Netlist;
use crate::words::build::Builder;
use crate::words::{Bit, Cell, Memory, Module, Op, Port, Word};

struct Exposer {
    builder: Builder,
    unknowns: Word,
    /// What stands in for the selects of each `Case`.
    selects: HashMap<Word, Word>,
}

impl Netlist {
    pub(crate) fn with_unknown_words_as_inputs(&self) -> Option<Self> {
        let source = self.source()?;
        let flat = expose(source)?;
        let source = Source {
            design: source.design.clone(),
            level: source.level,
            bound: source.bound.clone(),
            plan: Plan::new(&flat, source.plan.memory_bits).ok()?,
            flat,
            expanded: OnceLock::new(),
            lowered: OnceLock::new(),
        };
        Some(Self { words: Some(Arc::new(source)), ..self.clone() })
    }
}

/// The cells keep their places, and new ones follow them.
fn expose(source: &Source) -> Option<Module> {
    let flat = &source.flat;
    let mut builder = Builder::new("", 0);
    builder.module = flat.clone();
    let mut is_driven = builder.driven();
    is_driven[Bit::UNKNOWN.index()] = false;
    is_driven[Bit::FLOATING.index()] = false;
    let mut this = Exposer { builder, unknowns: Word::new(), selects: HashMap::default() };
    let plain = flat.cells.iter().enumerate().filter(|(_, cell)| !matches!(cell.op, Op::Box { .. }));
    for (index, cell) in plain {
        let inputs = cell.inputs.iter().map(|word| this.replace(word, &is_driven)).collect();
        this.builder.module.cells[index].inputs = inputs;
        match cell.op {
            Op::Case => this.open_selects(index),
            Op::ShiftRight { signed, .. } if is_part_select(cell) => {
                this.builder.module.cells[index].op = Op::ShiftRight { arithmetic: true, signed };
            }
            _ => {}
        }
        let is_open = this.open_bits(cell, source);
        this.open_output(index, &is_open);
    }
    for (place, port) in flat.ports.iter().enumerate().filter(|(_, port)| port.direction == Direction::Output) {
        this.builder.module.ports[place].bits = this.replace(&port.bits, &is_driven);
    }
    if this.unknowns.is_empty() {
        return None;
    }
    let mut module = this.builder.module;
    module.ports.push(Port { name: Netlist::UNKNOWNS.into(), direction: Direction::Input, bits: this.unknowns });
    Some(module)
}

/// A shift that brings in `x`, and not 0.
fn is_part_select(shift: &Cell) -> bool {
    shift.inputs[0].last() == Some(&Bit::UNKNOWN)
}

impl Exposer {
    fn unknown(&mut self) -> Bit {
        let bit = self.builder.net();
        self.unknowns.push(bit);
        bit
    }

    fn replace(&mut self, word: &[Bit], is_driven: &[bool]) -> Word {
        word.iter().map(|&bit| if is_driven[bit.index()] { bit } else { self.unknown() }).collect()
    }

    /// For each bit of a cell's output, when it is `x` though its inputs are not. Empty if it never is.
    fn open_bits(&mut self, cell: &Cell, source: &Source) -> Word {
        let width = cell.output.len();
        match cell.op {
            Op::Divide { .. } | Op::Remainder { .. } if !cell.inputs[1].contains(&Bit::ONE) => {
                let is_nonzero = self.builder.reduce(Op::Any, &cell.inputs[1]);
                vec![self.builder.invert(is_nonzero); width]
            }
            Op::ShiftRight { signed: true, .. } if is_part_select(cell) => {
                cell.inputs[1].last().map_or(Word::new(), |&is_negative| vec![is_negative; width])
            }
            Op::MemoryRead { memory } if !source.plan.memories[memory].stays_words => {
                let is_table = source.plan.memories[memory].writes.is_empty();
                let Some(defined) = defined_bits(&source.flat.memories[memory], is_table, &cell.inputs[0]) else {
                    return Word::new();
                };
                let columns = defined.width;
                let memory = self.builder.add_memory(defined);
                let is_defined = self.builder.cell(Op::MemoryRead { memory }, cell.inputs.clone(), columns);
                self.builder.not(&is_defined).into_iter().cycle().take(width).collect()
            }
            _ => Word::new(),
        }
    }

    /// Makes the selects `x` while several are on, as only `parallel_case` and the like let them be.
    fn open_selects(&mut self, case: usize) {
        let selects = self.builder.module.cells[case].inputs[1].clone();
        if selects.len() < 2 {
            return;
        }
        if !self.selects.contains_key(&selects) {
            let mut any = Bit::ZERO;
            let mut several = Bit::ZERO;
            for &select in &selects {
                let both = self.builder.and(any, select);
                several = self.builder.or(several, both);
                any = self.builder.or(any, select);
            }
            let opened = self.builder.nets(selects.len());
            self.drive_opened(selects.clone(), &vec![several; selects.len()], opened.clone());
            self.selects.insert(selects.clone(), opened);
        }
        self.builder.module.cells[case].inputs[1] = self.selects[&selects].clone();
    }

    fn open_output(&mut self, cell: usize, is_open: &[Bit]) {
        if is_open.iter().any(|&bit| bit != Bit::ZERO) {
            let value = self.builder.nets(is_open.len());
            let output = std::mem::replace(&mut self.builder.module.cells[cell].output, value.clone());
            self.drive_opened(value, is_open, output);
        }
    }

    /// With the new input at 0, the output is the value.
    fn drive_opened(&mut self, value: Word, is_open: &[Bit], output: Word) {
        let unknown = vec![self.unknown(); is_open.len()];
        let change = self.builder.binary(Op::And, is_open, &unknown);
        self.builder.drive("", Op::Xor, vec![value, change], output);
    }
}

/// A table that has 1 wherever the memory holds a value, and like any reads 0 out of range. `None` if every address does.
fn defined_bits(memory: &Memory, is_table: bool, address: &[Bit]) -> Option<Memory> {
    let width = if is_table { memory.width } else { 1 };
    let mut bits = vec![Bit::constant(!is_table); memory.words * width];
    let contents = if is_table { &memory.initial[..] } else { &[] };
    for (first, values) in contents {
        let start = i128::from(first - memory.first_address) * width as i128;
        for (index, &value) in (start..).zip(values) {
            if let Some(bit) = usize::try_from(index).ok().and_then(|index| bits.get_mut(index)) {
                *bit = Bit::constant(value == Bit::ZERO || value == Bit::ONE);
            }
        }
    }
    let address_bits = address.iter().rposition(|&bit| bit != Bit::ZERO).map_or(0, |last| last + 1);
    let is_in_range = memory.first_address == 0 && memory.words as u64 >= 1 << address_bits.min(63);
    if is_in_range && !bits.contains(&Bit::ZERO) {
        return None;
    }
    Some(Memory { name: String::new(), width, initial: vec![(memory.first_address, bits)], ..memory.clone() })
}
