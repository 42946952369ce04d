//! A candidate's word-level cells, each with its line.

use itertools::Itertools;
use laocoon_netlist::words::{Bit, Cell, Design, Op, Trigger};

use super::super::parts::Parts;
use super::names::Names;
use crate::result::{Gate, Role};

fn kind(op: &Op) -> &str {
    match op {
        Op::Not => "not",
        Op::And | Op::All => "and",
        Op::Or | Op::Any => "or",
        Op::Xor | Op::Parity => "xor",
        Op::Add => "add",
        Op::Subtract => "subtract",
        Op::Multiply => "multiply",
        Op::Divide { .. } => "divide",
        Op::Remainder { .. } => "remainder",
        Op::Power { .. } => "power",
        Op::Equal => "equal",
        Op::Less { .. } => "less",
        Op::ShiftLeft | Op::ShiftRight { .. } => "shift",
        Op::Mux => "if",
        Op::Case => "case",
        Op::Tristate => "tristate",
        Op::Register { trigger: Trigger::Level, .. } => "latch",
        Op::Register { .. } => "register",
        Op::MemoryRead { .. } => "memory read",
        Op::MemoryWrite { .. } => "memory write",
        Op::Instance { .. } => "instance",
        Op::Box { cell, .. } => cell,
    }
}

/// The named signals that hold a word. Bits with no name go by the cell that makes them.
fn nets(parts: &Parts, names: &Names, word: &[Bit]) -> Vec<String> {
    let lits = word.iter().map(|bit| names.source.bits[bit.index()]).filter(|lit| !lit.is_constant()).collect_vec();
    let (slices, unnamed) = names.slices(&lits);
    let makers = unnamed.into_iter().map(|lit| format!("${}", parts.analysis.graph.signal_id(lit.node())));
    slices.into_iter().map(|slice| slice.name).chain(makers).unique().collect()
}

/// Without its clock.
fn data_inputs(cell: &Cell) -> impl Iterator<Item = &Vec<Bit>> {
    let clock = if matches!(cell.op, Op::Register { .. }) { Some(1) } else { None };
    cell.inputs.iter().enumerate().filter(move |(place, _)| Some(*place) != clock).map(|(_, word)| word)
}

pub fn describe(parts: &Parts, design: &Design, names: &Names) -> Vec<Gate> {
    let source = names.source;
    let graph = &parts.analysis.graph;
    let in_trigger =
        parts.trigger_nodes.iter().map(|&node| graph.signal_id(node)).sorted_unstable().dedup().collect_vec();
    let sites = parts.site_words();
    let mut gates = Vec::new();
    for signal in parts.candidate.signals(parts.analysis) {
        let Some(cell) = source.cell(signal) else { continue };
        let is_register = matches!(cell.op, Op::Register { .. });
        let role = if is_register {
            Role::State
        } else if in_trigger.binary_search(&signal).is_ok() && sites.binary_search(&signal).is_err() {
            Role::Trigger
        } else {
            Role::Payload
        };
        let name = match source.wire_of(cell) {
            _ if !cell.name.is_empty() => cell.name.clone(),
            Some(wire) if is_register && wire.bits.len() == cell.output.len() => wire.name.clone(),
            _ => format!("${}${signal}", kind(&cell.op).replace(' ', "_")),
        };
        gates.push(Gate {
            name: source.module.path(cell.scope, &name),
            cell: kind(&cell.op).to_owned(),
            role,
            change: None,
            location: source.span(signal).map(|span| design.locate(span)),
            inputs: data_inputs(cell).flat_map(|word| nets(parts, names, word)).unique().collect(),
            outputs: nets(parts, names, &cell.output),
        });
    }
    gates
}
