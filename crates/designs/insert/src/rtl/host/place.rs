//! A module that a Trojan can be written into.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;
use laocoon_netlist::words::{Bit, Cell, Design, Op, Trigger, Wire};

use super::flow::Flow;
use super::signal::Signal;
use crate::rtl::text::{Context, Outline, Process, Source, Timing, Tokens, outlines};

pub struct Place {
    pub file: usize,
    pub outline: Outline,
    /// Each instance of it in the flattened host. The signals are those of the first.
    pub scopes: Vec<u32>,
    /// Those that are as wide in every instance, in the order of their declarations.
    pub signals: Vec<Signal>,
    by_name: HashMap<String, usize>,
    /// The width of each memory's words.
    pub memories: HashMap<String, usize>,
    pub clock: Option<String>,
    pub reset: Option<Reset>,
    /// The lines that gave rise to a cell.
    built_lines: HashSet<u32>,
}

#[derive(Clone, Debug)]
pub struct Reset {
    pub name: String,
    pub is_high: bool,
    pub is_asynchronous: bool,
}

impl Reset {
    pub fn condition(&self) -> String {
        if self.is_high { self.name.clone() } else { format!("!{}", self.name) }
    }
}

/// The modules of the sources that the host instantiates.
pub fn places(design: &Design, flow: &Flow, sources: &[Source]) -> Vec<Place> {
    let flat = &flow.module;
    let wires = flat.wires.iter().into_group_map_by(|wire| wire.scope);
    let cells = flat.cells.iter().into_group_map_by(|cell| cell.scope);
    let scopes = (0..flat.scopes.len() as u32).into_group_map_by(|&scope| {
        let module = &design.modules[flat.scopes[scope as usize].module];
        module.name.as_str()
    });
    let registers: Vec<&Cell> = flat.cells.iter().filter(|cell| is_flip_flop(cell)).collect();
    let clocks = votes(registers.iter().map(|register| register.inputs[1][0]));
    let resets = votes(registers.iter().filter_map(|register| flow.reset_of(register)));
    // Enables clear registers too, so a synchronous reset must also be named as one.
    let is_named = |wire: &&Wire| ["rst", "reset"].iter().any(|part| wire.name.to_lowercase().contains(part));
    let named: HashSet<Bit> = flat.wires.iter().filter(is_named).flat_map(|wire| wire.bits.clone()).collect();
    let resets: Vec<_> = resets
        .into_iter()
        .filter(|&(((bit, _), is_asynchronous), _)| is_asynchronous || named.contains(&bit))
        .map(|(reset, _)| reset)
        .collect();
    let globals: HashSet<Bit> =
        clocks.iter().map(|(bit, _)| *bit).chain(resets.iter().map(|((bit, _), _)| *bit)).collect();

    let mut places = Vec::new();
    for (file, source) in sources.iter().enumerate() {
        for outline in outlines(source) {
            let Some(scopes) = scopes.get(outline.name.as_str()) else { continue };
            let wires_of = |scope| wires.get(scope).into_iter().flatten().copied();
            let widths = scopes.iter().flat_map(wires_of).map(|wire| (&wire.name, wire.bits.len())).counts();
            let signal = |wire: &Wire| {
                let declaration = outline.declarations.get(&wire.name).filter(|declaration| !declaration.is_array)?;
                let is_global = matches!(wire.bits[..], [bit] if globals.contains(&bit) || named.contains(&bit));
                let is_uniform = widths[&(&wire.name, wire.bits.len())] == scopes.len();
                if is_uniform && !wire.bits.is_empty() {
                    Some(Signal::new(wire, declaration, flow, is_global))
                } else {
                    None
                }
            };
            let signals: Vec<Signal> =
                wires_of(&scopes[0]).filter_map(signal).sorted_by_key(|signal| signal.declaration.token).collect();
            let name_of =
                |bit: Bit| signals.iter().find(|signal| signal.bits == [bit]).map(|signal| signal.name.clone());
            let own_cells = || cells.get(&scopes[0]).into_iter().flatten();
            let own_clocks = votes(own_cells().filter(|cell| is_flip_flop(cell)).map(|cell| cell.inputs[1][0]));
            let memories = flat.memories.iter().filter(|memory| memory.scope == scopes[0]);
            places.push(Place {
                file,
                scopes: scopes.clone(),
                by_name: signals.iter().enumerate().map(|(index, signal)| (signal.name.clone(), index)).collect(),
                memories: memories.map(|memory| (memory.name.clone(), memory.width)).collect(),
                clock: own_clocks.iter().chain(&clocks).find_map(|(bit, _)| name_of(*bit)),
                reset: resets.iter().find_map(|&((bit, is_high), is_asynchronous)| {
                    Some(Reset { name: name_of(bit)?, is_high, is_asynchronous })
                }),
                built_lines: own_cells().flat_map(|cell| &cell.spans).map(|span| span.line).collect(),
                signals,
                outline,
            });
        }
    }
    places
}

fn is_flip_flop(cell: &Cell) -> bool {
    matches!(cell.op, Op::Register { trigger, .. } if trigger != Trigger::Level)
}

/// Each value with its count, the commonest first.
fn votes<T: Ord>(values: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_insert(0) += 1;
    }
    counts.into_iter().sorted_by_key(|(_, count)| Reverse(*count)).collect()
}

impl Place {
    pub fn signal(&self, name: &str) -> Option<&Signal> {
        self.by_name.get(name).map(|&index| &self.signals[index])
    }

    /// The signal that the tokens name, if they do nothing else.
    pub fn signal_at(&self, source: &Source, tokens: &Tokens) -> Option<&Signal> {
        if tokens.len() == 1 { self.signal(source.word(tokens.start)) } else { None }
    }

    pub fn is_constant(&self, source: &Source, tokens: &Tokens) -> bool {
        !source.words(tokens).any(|word| self.outline.declarations.contains_key(word))
    }

    /// Whether an expression means the same anywhere in the module.
    pub fn is_portable(&self, source: &Source, tokens: &Tokens) -> bool {
        source.names(tokens).all(|token| self.signal(source.word(token)).is_some_and(|signal| !signal.is_global))
    }

    pub fn process(&self, context: &Context) -> Option<&Process> {
        context.process.map(|process| &self.outline.processes[process])
    }

    pub fn timing(&self, context: &Context) -> Timing {
        self.process(context).map_or(Timing::Combinational, |process| process.timing)
    }

    /// Whether a condition tests a clock or a reset.
    pub fn is_reset_test(&self, source: &Source, condition: &Tokens) -> bool {
        let edges = self.outline.processes.iter().filter(|process| process.body.contains(&condition.start));
        let edges: Vec<&str> = edges.flat_map(|process| &process.edges).map(|&token| source.word(token)).collect();
        source.words(condition).any(|word| edges.contains(&word) || self.signal(word).is_some_and(|it| it.is_global))
    }

    /// Whether a statement is built, and can run outside reset, as far as its text tells.
    pub fn is_live(&self, source: &Source, statement: &Tokens, context: &Context) -> bool {
        let is_doubtful = |&(branch, is_first): &(usize, bool)| {
            let condition = &self.outline.branches[branch].condition;
            let is_switch = |token: usize| {
                let is_operand =
                    matches!(source.word(token - 1), "(" | "&&" | "!") && matches!(source.word(token + 1), ")" | "&&");
                is_operand && self.outline.parameters.iter().any(|name| name == source.word(token))
            };
            self.is_constant(source, condition)
                || is_first && (self.is_reset_test(source, condition) || condition.clone().any(is_switch))
        };
        let around = self.process(context).map_or(statement, |process| &process.body);
        let mut lines = source.line(around.start)..=source.line(around.end - 1);
        let is_built = !context.in_generate || lines.any(|line| self.built_lines.contains(&line));
        is_built
            && !context.is_optional
            && !context.in_loop
            && self.timing(context) != Timing::Other
            && !context.guards.iter().any(is_doubtful)
    }

    /// What a clocked process does in reset, if it has one, and what it does otherwise.
    pub fn arms(&self, source: &Source, process: &Process) -> Option<(Option<Tokens>, Tokens)> {
        let fills_body = |statement: Tokens| {
            let after = source.words(&(statement.end..process.body.end)).take_while(|&word| word != ":").count();
            statement.start - process.body.start <= 3 && after <= 1
        };
        let first = self.outline.branches.iter().find(|branch| process.body.contains(&branch.condition.start));
        match first.filter(|branch| self.is_reset_test(source, &branch.condition)) {
            Some(branch) if fills_body(branch.statement()) => {
                let assignments = self.outline.assignments.iter().filter(|it| branch.then.contains(&it.value.start));
                let is_reset = assignments.clone().all(|assignment| self.is_constant(source, &assignment.value));
                if is_reset { Some((Some(branch.then.clone()), branch.otherwise.clone()?)) } else { None }
            }
            _ if process.edges.len() == 1 => Some((None, process.body.clone())),
            _ => None,
        }
    }
}
