//! Lines of another build that are no Verilog at all, such as words that are there to stop a compiler.
//!
//! A syntax error does not show that no tool builds a branch, as each tool has syntax of its own. So only the line is
//! left out, if no reading of it could drive a signal, and the rest of the build is scanned.

use std::ops::Range;

use foldhash::HashSet;

use super::{Program, Wording};
use crate::source::{Cause, Fault};

/// Words in a row also read as a declaration of an unknown type.
const SYNTAX_ERRORS: [&str; 5] =
    ["use of undeclared identifier", "expected ", "unexpected ", "syntax error", "member not allowed"];

impl Program<'_> {
    /// The line of a syntax error, if it can be left out.
    pub fn stray_line(&self, fault: &Fault) -> Option<Wording> {
        let Cause::Elaboration(message) = &*fault.cause else { return None };
        if !SYNTAX_ERRORS.iter().any(|start| message.starts_with(start)) {
            return None;
        }
        let lines = self.needed_units().flat_map(|unit| self.wordings_of(unit.range.clone()));
        let mut at_fault = lines.filter(|((line, _), range)| *line == fault.line && self.is_shown(range.start));
        at_fault.find(|(_, range)| self.drives_nothing(range.clone())).map(|(wording, _)| wording)
    }

    /// It starts a statement, has no value, no range and no connection, and names nothing that other text does.
    fn drives_nothing(&self, range: Range<usize>) -> bool {
        let tokens = &self.tokens;
        let before = self.kept(0..range.start).next_back().map_or(";", |at| tokens[at].text);
        let is_plain = |at: usize| !tokens[at].opens() && !tokens[at].text.ends_with(['=', ')', ']', '}']);
        let unit = self.unit_at(range.start);
        let names = range.clone().filter(|&at| tokens[at].is_name && tokens[at].text != "end");
        let names: HashSet<_> = names.map(|at| tokens[at].name()).collect();
        (matches!(before, ";" | "begin" | "end" | "endcase") || range.start == unit.range.start)
            && range.clone().all(is_plain)
            && !self.shown().any(|at| !range.contains(&at) && names.contains(tokens[at].name()))
    }

    pub fn leave_out(&mut self, stray: &HashSet<Wording>) {
        if stray.is_empty() {
            return;
        }
        let lines: Vec<_> = self.needed_units().flat_map(|unit| self.wordings_of(unit.range.clone())).collect();
        for (wording, range) in lines {
            if stray.contains(&wording) && self.drives_nothing(range.clone()) {
                self.removed[range].fill(true);
            }
        }
    }
}
