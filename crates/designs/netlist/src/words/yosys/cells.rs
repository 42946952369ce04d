//! All of Yosys's own cells.

use super::memories::Memories;
use super::{operators, registers, sums};
use crate::cell::Direction;
use crate::words::Problem;
use crate::words::build::Builder;
use crate::words::instance::Instance;

/// Cells that build no hardware: assertions, messages, timing and bookkeeping.
const NO_LOGIC: [&str; 13] = [
    "$assert",
    "$assume",
    "$live",
    "$fair",
    "$cover",
    "$check",
    "$print",
    "$specify2",
    "$specify3",
    "$specrule",
    "$scopeinfo",
    "$input_port",
    "$overwrite_tag",
];

/// Cells of a formal model whose output `Y` no circuit gives.
const FREE_VALUES: [&str; 8] =
    ["$anyconst", "$anyseq", "$allconst", "$allseq", "$initstate", "$get_tag", "$original_tag", "$future_ff"];

/// Builds those of one module.
#[derive(Default)]
pub(crate) struct BuiltIn {
    pub(super) memories: Memories,
}

impl BuiltIn {
    pub fn direction(cell: &str, pin: &str) -> Direction {
        let is_output = matches!(pin, "Y" | "Q" | "X" | "CO" | "RD_DATA" | "CTRL_OUT");
        if is_output || (pin == "DATA" && cell.starts_with("$memrd")) { Direction::Output } else { Direction::Input }
    }

    /// Returns `false` if the cell is none of them.
    pub fn build(&mut self, builder: &mut Builder, cell: &Instance) -> Result<bool, Problem> {
        if NO_LOGIC.contains(&cell.cell) {
            return Ok(true);
        }
        if FREE_VALUES.contains(&cell.cell) {
            let pins = cell.connections.iter().map(|(pin, word)| (*pin, Self::direction(cell.cell, pin), word.clone()));
            builder.add_box(cell.name, cell.cell, pins.collect());
            return Ok(true);
        }
        let first = builder.module.cells.len();
        let known = operators::build(builder, cell)? || registers::build(builder, cell)? || sums::build(builder, cell)?;
        builder.name_since(first, cell.name);
        Ok(known || self.memories.add(builder, cell)?)
    }

    /// Adds the memories' ports.
    pub fn finish(self, builder: &mut Builder, most_bits: usize) -> Result<(), Problem> {
        self.memories.build(builder, most_bits)
    }
}
