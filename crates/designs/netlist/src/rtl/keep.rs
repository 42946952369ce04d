//! `keep` and its kin, which stop a synthesiser from removing logic that reaches no output.

use foldhash::HashSet;
use itertools::Itertools;

use super::case_pragmas;
use super::text::Program;
use crate::cell::Direction;
use crate::netlist::{NetId, Netlist};
use crate::words::Wire;

/// As Yosys, Design Compiler, Vivado, Quartus and Synplify spell it.
const NAMES: [&str; 8] =
    ["keep", "dont_touch", "mark_debug", "preserve", "noprune", "syn_keep", "syn_preserve", "syn_noprune"];

/// Whether the attributes and comments between two tokens name one.
pub(crate) fn is_named_in(gap: &str) -> bool {
    let mut words = gap.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let is_for_tools = gap.contains("(*") || case_pragmas::is_for_synthesis(gap);
    is_for_tools && words.any(|word| NAMES.iter().any(|name| word.eq_ignore_ascii_case(name)))
}

/// Every name in a statement that has one.
pub(super) fn names(program: &Program) -> HashSet<String> {
    let tokens = program.shown().map(|at| &program.tokens[at]).collect_vec();
    let statements = tokens.split_inclusive(|token| token.text == ";");
    let marked = statements.filter(|statement| statement.iter().any(|token| token.follows_keep));
    marked.flatten().filter(|token| token.is_name).map(|token| token.name().to_owned()).collect()
}

impl Netlist {
    /// The signals of Verilog RTL, and the outputs of its instances, that the source tells synthesisers to keep.
    /// They go by name, so a namesake in another module is among them.
    pub fn kept_nets(&self) -> Vec<NetId> {
        let names = &self.annotations.kept_names;
        let Some(flat) = self.flat_words() else { return Vec::new() };
        // What a `generate` block declares has that block's name before its own.
        let is_named = |path: &str| path.rsplit('.').next().is_some_and(|name| names.contains(name));
        let is_kept = |wire: &&Wire| {
            is_named(&wire.name)
                || (wire.direction == Some(Direction::Output) && is_named(&flat.scopes[wire.scope as usize].name))
        };
        flat.wires.iter().filter(is_kept).flat_map(|wire| &wire.bits).filter_map(|&bit| self.word_net(bit)).collect()
    }
}
