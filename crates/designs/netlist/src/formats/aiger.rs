//! And-inverter graphs in AIGER 1.9, as text (`aag`) or binary (`aig`).

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::buses;
use crate::cell::Direction;
use crate::netlist::Netlist;
use crate::source::{Fault, Line, ReadError, excerpt};
use crate::words::build::{Builder, Storage};
use crate::words::{Bit, Delivered, Design, Level, Op, Port, Span, Trigger, Wire};
use crate::{ReadOptions, limits, stem};

pub(super) fn starts(start: &str) -> bool {
    let rest = start.strip_prefix("aag").or(start.strip_prefix("aig"));
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

pub(super) fn read(bytes: &[u8], path: &Path, options: &ReadOptions) -> Result<Netlist, ReadError> {
    let mut reader =
        Reader { rest: bytes, line: 0, builder: Builder::new(&stem(path), 0), literals: HashMap::default() };
    if let Err(cause) = reader.graph() {
        return Err(Fault::new(reader.line, cause).in_file(path));
    }
    let design = Design { modules: vec![reader.builder.finish()], top: 0, files: vec![path.to_owned()] };
    let delivered = Delivered { design, level: Level::Gates, unused: Vec::new() };
    Netlist::delivered(delivered, options).map_err(|error| error.in_file(path))
}

struct Reader<'a> {
    rest: &'a [u8],
    line: Line,
    builder: Builder,
    /// Each literal's net, and whether something drives it.
    literals: HashMap<u64, (Bit, bool)>,
}

impl Reader<'_> {
    fn text_line(&mut self) -> Option<String> {
        let line = self.rest.split_inclusive(|&byte| byte == b'\n').next()?;
        self.rest = &self.rest[line.len()..];
        self.line += 1;
        self.builder.spans = vec![Span { file: 0, line: self.line, column: 1, last_line: self.line, last_column: 1 }];
        Some(String::from_utf8_lossy(line).trim_end().to_owned())
    }

    fn numbers(&mut self, least: usize, most: usize) -> Result<Vec<u64>, String> {
        numbers(&self.text_line().ok_or("the file ends early")?, least, most)
    }

    /// Seven bits a byte, from the lowest.
    fn difference(&mut self) -> Result<u64, String> {
        let mut value = 0;
        for shift in (0..35).step_by(7) {
            let byte = self.rest.split_off_first().ok_or("the file ends inside its AND gates")?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                return Ok(value);
            }
        }
        Err("an AND gate's input is out of range".into())
    }

    fn bit(&mut self, literal: u64) -> Bit {
        if literal < 2 {
            return Bit::constant(literal == 1);
        }
        if let Some(&(known, _)) = self.literals.get(&literal) {
            return known;
        }
        let is_inverted = literal % 2 == 1;
        let bit = if is_inverted {
            let plain = self.bit(literal - 1);
            self.builder.invert(plain)
        } else {
            self.builder.net()
        };
        self.literals.insert(literal, (bit, is_inverted));
        bit
    }

    fn define(&mut self, literal: u64) -> Result<Bit, String> {
        if literal < 2 || literal % 2 == 1 {
            return Err(format!("literal {literal} is a constant or an inverse, and cannot be defined"));
        }
        let bit = self.bit(literal);
        match self.literals.insert(literal, (bit, true)) {
            Some((_, true)) => Err(format!("literal {literal} is defined twice")),
            _ => Ok(bit),
        }
    }

    fn graph(&mut self) -> Result<(), String> {
        let most_inputs = limits::BUS_BITS / 8 + self.rest.len();
        let header = self.text_line().unwrap_or_default();
        let Some((kind @ ("aag" | "aig"), counts)) = header.split_once(' ') else {
            return Err("expected `aag` or `aig` and five numbers".into());
        };
        let is_binary = kind == "aig";
        let mut counts = numbers(counts, 5, 9)?;
        counts.resize(9, 0);
        let [_, inputs, latches, outputs, ands, bad, constraints, justice, fairness] = counts[..] else {
            unreachable!()
        };
        if justice + fairness > 0 {
            return Err("justice and fairness properties are not read".into());
        }
        if inputs > most_inputs as u64 {
            return Err(format!("{inputs} inputs are far more than a graph of this size can use"));
        }

        // Each signal's letter and place in the symbol table, and its bit.
        let mut signals = Vec::new();
        for index in 0..inputs {
            let literal = if is_binary { 2 * (index + 1) } else { self.numbers(1, 1)?[0] };
            signals.push((format!("i{index}"), self.define(literal)?));
        }
        let clock = self.builder.net();
        for index in 0..latches {
            let fields = if is_binary {
                [vec![2 * (inputs + index + 1)], self.numbers(1, 2)?].concat()
            } else {
                self.numbers(2, 3)?
            };
            let output = self.define(fields[0])?;
            let storage =
                Storage { trigger: Trigger::RisingEdge, clock, next: vec![self.bit(fields[1])], loads: Vec::new() };
            self.builder.register("", storage, &[output]);
            match fields.get(2).copied().unwrap_or(0) {
                value @ (0 | 1) => self.builder.start_at(&[output], &[Bit::constant(value == 1)]),
                own if own == fields[0] => {}
                other => return Err(format!("a latch starts at 0, 1 or its own literal, not {other}")),
            }
            signals.push((format!("l{index}"), output));
        }
        for (letter, count) in [('o', outputs), ('b', bad), ('c', constraints)] {
            for index in 0..count {
                let literal = self.numbers(1, 1)?[0];
                signals.push((format!("{letter}{index}"), self.bit(literal)));
            }
        }
        for index in 0..ands {
            let fields =
                if is_binary { self.binary_gate(2 * (inputs + latches + index + 1))? } else { self.numbers(3, 3)? };
            let output = self.define(fields[0])?;
            let operands = vec![vec![self.bit(fields[1])], vec![self.bit(fields[2])]];
            self.builder.drive(&format!("and{}", fields[0]), Op::And, operands, vec![output]);
        }
        if let Some(literal) = self.literals.iter().filter(|(_, (_, driven))| !driven).map(|(literal, _)| literal).min()
        {
            return Err(format!("literal {literal} is used, but never defined"));
        }
        self.name(&signals, if latches > 0 { Some(clock) } else { None })
    }

    fn binary_gate(&mut self, output: u64) -> Result<Vec<u64>, String> {
        self.builder.spans.clear();
        let mut fields = vec![output];
        for before in 0..2 {
            fields.push(fields[before].checked_sub(self.difference()?).ok_or("an AND gate's input is out of range")?);
        }
        Ok(fields)
    }

    /// Reads the symbol table, and adds the ports.
    fn name(&mut self, signals: &[(String, Bit)], clock: Option<Bit>) -> Result<(), String> {
        let mut symbols: HashMap<&str, String> = signals.iter().map(|(key, _)| (key.as_str(), key.clone())).collect();
        while let Some(line) = self.text_line().filter(|line| line != "c" && !line.starts_with("c\0")) {
            match line.split_once(' ').and_then(|(key, name)| Some((symbols.get_mut(key)?, name))) {
                Some((symbol, name)) => name.clone_into(symbol),
                None if line.is_empty() => {}
                // ABC starts its comments with no line break.
                None if line.starts_with('c') => break,
                None => return Err(format!("expected a symbol or `c`, found `{}`", excerpt(&line))),
            }
        }
        let mut taken = HashSet::default();
        let mut ports = Vec::new();
        for (key, bit) in signals {
            let symbol = symbols[key.as_str()].as_str();
            if key.starts_with('l') {
                let wire = Wire {
                    name: symbol.to_owned(),
                    bits: vec![*bit],
                    range: None,
                    direction: None,
                    span: None,
                    scope: 0,
                };
                self.builder.module.wires.push(wire);
            } else {
                let name = [symbol, key].into_iter().find(|&name| taken.insert(name));
                let name = name.ok_or_else(|| format!("two ports are named `{key}`"))?;
                ports.push((name, if key.starts_with('i') { Direction::Input } else { Direction::Output }, *bit));
            }
        }
        let clock_name = buses::clock_name(|name| taken.contains(name));
        if let Some(clock) = clock {
            ports.insert(0, (&clock_name, Direction::Input, clock));
        }
        for buses::Bus { name, direction, first_index, bits } in buses::group(&ports) {
            let range = if bits.len() > 1 { Some((first_index + bits.len() as i32 - 1, first_index)) } else { None };
            let name = name.to_owned();
            self.builder.module.ports.push(Port { name: name.clone(), direction, bits: bits.clone() });
            self.builder.module.wires.push(Wire {
                name,
                bits,
                range,
                direction: Some(direction),
                span: None,
                scope: 0,
            });
        }
        Ok(())
    }
}

fn numbers(line: &str, least: usize, most: usize) -> Result<Vec<u64>, String> {
    let numbers: Result<Vec<u64>, _> = line.split_whitespace().map(|word| word.parse::<u32>().map(u64::from)).collect();
    match numbers {
        Ok(numbers) if (least..=most).contains(&numbers.len()) => Ok(numbers),
        _ if least == most => Err(format!("expected {least} numbers, found `{}`", excerpt(line))),
        _ => Err(format!("expected {least} to {most} numbers, found `{}`", excerpt(line))),
    }
}
