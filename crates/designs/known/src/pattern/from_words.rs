//! A form from RTL, whose words show which constants may differ in another copy.

use std::mem::discriminant;

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::{Lit, Logic, reachable};
use laocoon_netlist::words::{self, Bit, Cell, Module, Op, Port, Scope, Word};
use laocoon_netlist::{Direction, GateId, Netlist, ReadError, ReadOptions};

use super::form::{Form, Role, Signal};
use super::from_gates::Block;
use super::masks::origins;
use crate::design::Design;

/// A comparison of this many bits is matched as a whole, and a narrower one bit by bit.
const LEAST_COMPARED: usize = 5;

/// RTL in which each constant that may differ is a further input.
pub(super) struct Loosened {
    pub netlist: Netlist,
    /// The values of the last so many ports.
    constants: Vec<Vec<bool>>,
}

impl Loosened {
    pub fn new(source: &Module) -> Result<Self, ReadError> {
        let mut module = source.clone();
        module.scopes = vec![Scope { parent: 0, name: String::new(), module: 0 }];
        module.cells.iter_mut().for_each(|cell| cell.scope = 0);
        module.wires.iter_mut().for_each(|wire| wire.scope = 0);
        module.memories.iter_mut().for_each(|memory| memory.scope = 0);

        let steers = steering_bits(source);
        let mut constants = Vec::new();
        for (index, cell) in source.cells.iter().enumerate() {
            for operand in (0..cell.inputs.len()).filter(|&operand| may_differ(source, cell, operand, &steers)) {
                let mut port =
                    Port { name: constant_name(source, cell, operand), direction: Direction::Input, bits: Vec::new() };
                let mut values = Vec::new();
                for bit in module.cells[index].inputs[operand].iter_mut().filter(|bit| !bit.is_net()) {
                    values.push(*bit == Bit::ONE);
                    *bit = Bit::from_index(module.bit_count);
                    module.bit_count += 1;
                    port.bits.push(*bit);
                }
                module.ports.push(port);
                constants.push(values);
            }
        }
        // Every place in the source would need its file.
        module.span = None;
        module.cells.iter_mut().for_each(|cell| cell.spans.clear());
        module.wires.iter_mut().for_each(|wire| wire.span = None);
        module.memories.iter_mut().for_each(|memory| memory.span = None);
        let design = words::Design { modules: vec![module], top: 0, files: Vec::new() };
        let netlist = Netlist::from_words(design, &ReadOptions { opaque: true, ..ReadOptions::default() })?;
        Ok(Self { netlist, constants })
    }

    /// The literals that are true while every constant is as it was written.
    pub fn as_written(&self, logic: &Logic) -> Vec<Lit> {
        let ports = self.netlist.ports();
        let nets = ports[ports.len() - self.constants.len()..].iter().flat_map(|port| &port.nets);
        nets.zip(self.constants.concat()).map(|(&net, value)| logic.net(net).inverted_if(!value)).collect()
    }

    pub fn form(&self, source: &Module, design: &Design) -> Form {
        let register_name = |gate: GateId| format!("register {}", self.netlist.word_cell(gate).unwrap_or_default());
        let mut draft = Block::whole(design).draft(design, register_name);
        let written = self.as_written(design.logic).into_iter().map(|truth| truth.image(&design.images));
        let written: HashMap<_, _> = written.map(|truth| (truth.node(), !truth.is_inverted())).collect();
        for (node, variable) in &mut draft.variables {
            if let Some(&value) = written.get(node) {
                variable.role = Role::Constant { value };
            }
        }
        let lit = |bit: Bit| self.netlist.word_net(bit).map_or(Lit::FALSE, |net| design.net(net));
        let origins = origins(source);
        let mut places = HashMap::default();
        for cell in &source.cells {
            let bits = cell.output.iter().map(|&bit| lit(bit)).collect_vec();
            if let Some((operand, compared)) = compared(cell)
                && compared.len() >= LEAST_COMPARED
            {
                let holds = bits[0].inverted_if(cell.op == Op::Any);
                let members = compared.iter().map(|&(bit, level)| lit(bit).inverted_if(!level)).unique();
                if design.network.as_and(holds).is_some() {
                    let members = members.filter(|member| !member.is_constant()).collect();
                    draft.add_comparison(constant_name(source, cell, operand), holds.node(), members);
                }
            }
            // The same operator on bits of the same words, as a loop makes, is one signal.
            let operands = cell.inputs.iter().map(|word| word.iter().find_map(|bit| origins.get(bit))).collect_vec();
            let place = *places.entry((discriminant(&cell.op), operands)).or_insert(draft.signals.len());
            if place == draft.signals.len() {
                draft.signals.push(Signal { output: None, bits: Vec::new() });
            }
            draft.signals[place].bits.extend(bits);
        }
        draft.finish()
    }
}

fn is_constant(word: &[Bit]) -> bool {
    word.iter().all(|bit| !bit.is_net())
}

/// Whether a constant is neither a state's one-hot code nor where a count starts.
fn is_irregular(word: &[Bit]) -> bool {
    word.iter().filter(|&&bit| bit == Bit::ONE).count() > 1
}

/// For a test against a constant: the operand that holds it, and each bit that is tested, with its level.
fn compared(cell: &Cell) -> Option<(usize, Vec<(Bit, bool)>)> {
    let (operand, mut tested): (_, Vec<_>) = match cell.op {
        Op::All | Op::Any => (0, cell.inputs[0].iter().map(|&bit| (bit, cell.op == Op::All)).collect()),
        Op::Equal => {
            let constant = cell.inputs.iter().position(|word| is_constant(word))?;
            let levels = cell.inputs[constant].iter().map(|&bit| bit == Bit::ONE);
            (constant, cell.inputs[1 - constant].iter().copied().zip(levels).collect())
        }
        _ => return None,
    };
    tested.retain(|(bit, _)| bit.is_net());
    Some((operand, tested))
}

/// For each bit, whether some comparison or multiplexer's select depends on it.
fn steering_bits(module: &Module) -> Vec<bool> {
    let mut drivers = vec![None; module.bit_count];
    for cell in &module.cells {
        cell.output.iter().for_each(|bit| drivers[bit.index()] = Some(cell));
    }
    let steering = module.cells.iter().flat_map(|cell| match cell.op {
        Op::Equal | Op::Less { .. } | Op::All | Op::Any => &cell.inputs[..],
        Op::Mux => &cell.inputs[2..],
        Op::Case => &cell.inputs[1..2],
        _ => &[],
    });
    reachable(module.bit_count, steering.flatten().map(|bit| bit.index()), |bit, pending| {
        pending.extend(drivers[bit].into_iter().flat_map(|cell| cell.inputs.iter().flatten()).map(|bit| bit.index()));
    })
}

/// Whether an operand holds a constant that is data. State codes, selects and a counter's step are structure.
fn may_differ(module: &Module, cell: &Cell, operand: usize, steers: &[bool]) -> bool {
    let word = &cell.inputs[operand];
    if word.len() < 2 || word.iter().all(|bit| bit.is_net()) {
        return false;
    }
    if let Some((constant, tested)) = compared(cell) {
        let tests_alike = module
            .cells
            .iter()
            .filter_map(compared)
            .filter(|(_, other)| other.iter().map(|(bit, _)| bit).eq(tested.iter().map(|(bit, _)| bit)));
        let is_narrow = (3..LEAST_COMPARED).contains(&tested.len());
        return cell.op == Op::Equal && operand == constant && is_narrow && tests_alike.count() == 1;
    }
    let is_wide_choice = matches!(cell.op, Op::Mux) && word.len() >= LEAST_COMPARED && is_irregular(word);
    if !is_wide_choice && cell.output.iter().any(|bit| steers[bit.index()]) {
        return false;
    }
    let is_one = word[0] == Bit::ONE && word[1..].iter().all(|&bit| bit == Bit::ZERO);
    match cell.op {
        Op::Add | Op::Subtract if is_one => parameter(module, word).is_some(),
        Op::And | Op::Or | Op::Xor | Op::Add | Op::Subtract | Op::Multiply => is_constant(word),
        Op::Mux => true,
        Op::Case => operand != 1,
        _ => false,
    }
}

/// The parameter that has the value of the word's constant bits, if only one has.
fn parameter<'a>(module: &'a Module, word: &Word) -> Option<&'a str> {
    let mut bits = word.iter().rev().filter(|bit| !bit.is_net());
    let number = bits.try_fold(0u64, |high, &bit| Some(high.checked_mul(2)? + u64::from(bit == Bit::ONE)))?;
    let same = module.parameters.iter().filter(|(_, value)| value.parse() == Ok(number));
    same.map(|(name, _)| name.as_str()).exactly_one().ok()
}

fn constant_name(module: &Module, cell: &Cell, operand: usize) -> String {
    match (parameter(module, &cell.inputs[operand]), cell.spans.first()) {
        (Some(name), _) if !matches!(cell.op, Op::All | Op::Any) => name.to_owned(),
        (_, Some(span)) => format!("line {}", span.line),
        _ => "constant".into(),
    }
}
