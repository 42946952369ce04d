//! `` `ifdef`` and its kin: which branch a build takes, and which choice would take another.

use super::cursor::{Cursor, Place, blanks_length};
use super::{Fork, Preprocessor, Read, SYNTHESIS, Test, pragma};
use crate::digest::digest;
use crate::notes::Choice;
use crate::source::{Fault, Line};
use crate::verilog::lexer::{Lexer, Token};

/// One open `` `ifdef``.
pub(super) struct Condition {
    pub active: bool,
    pub line: Line,
    /// No later branch may be taken.
    settled: bool,
    guard: Option<Guard>,
    /// The cursor's origin, and the last test, outside it.
    outside: Place,
    within: Option<Place>,
}

/// An `` `ifndef X``, or an `` `ifdef X `else``, that goes on to define `X`, and so guards a header or gives a default.
/// It is a fork only if it does more.
///
/// Whoever defines `X` must give the header's other macros too, and may leave out any that is only tested. So each of
/// those is a choice of its own.
struct Guard {
    name: String,
    fork: Fork,
    awaits_else: bool,
    output_length: usize,
    redefinitions: usize,
    new_macros: usize,
}

impl Preprocessor<'_> {
    fn test(&mut self, name: &str, cursor: &Cursor) -> (bool, Option<Choice>) {
        let (is_defined, choice) = self.look_up(name, cursor);
        let read = Read { name: digest(name), place: cursor.place(), line: cursor.line };
        let within = self.last_test.replace(read.place);
        self.expanded.tests.push(Test { name: read.name, place: read.place, line: read.line, is_defined, within });
        self.expanded.reads.push(read);
        (is_defined, choice)
    }

    /// Whether the macro is defined, and the choice that would turn that round.
    fn look_up(&self, name: &str, cursor: &Cursor) -> (bool, Option<Choice>) {
        let is_users = || self.delivery.options.defines.iter().any(|define| define.split('=').next() == Some(name));
        let undefine = || Choice::Undefine { name: name.into() };
        let Some(defined) = self.macros.get(name) else {
            if name == SYNTHESIS || is_users() {
                return (false, None);
            }
            return (false, Some(Choice::Define { name: name.into() }));
        };
        let is_own_guard = defined.guard_line == Some(cursor.line) && !cursor.in_macro;
        if defined.is_optional && !is_own_guard {
            return (!self.choices.contains(&undefine()), Some(undefine()));
        }
        match defined.entry {
            0 if name == SYNTHESIS || is_users() => (true, Some(undefine())),
            entry if entry != 0 && entry != self.entry => (true, Some(Choice::SeparateFiles)),
            _ => (true, None),
        }
    }

    pub(super) fn open(&mut self, wanted: bool, cursor: &mut Cursor, active: bool) -> Result<Condition, Fault> {
        let line = cursor.line;
        let mut condition =
            Condition { active, settled: true, line, guard: None, outside: cursor.origin, within: self.last_test };
        if !active {
            return Ok(condition);
        }
        let name = cursor.name()?;
        let (is_defined, choice) = self.test(name, cursor);
        cursor.origin = cursor.place();
        if !wanted && name == SYNTHESIS && self.keeps_model(line, cursor.origin) {
            return Ok(condition);
        }
        condition.active = is_defined == wanted;
        condition.settled = condition.active;
        let Some(choice) = choice else { return Ok(condition) };
        let fork = Fork { choice, line, place: cursor.origin };
        if matches!(fork.choice, Choice::Define { .. }) && (!wanted || has_empty_branch(cursor)) {
            condition.guard = Some(Guard {
                name: name.into(),
                fork,
                awaits_else: wanted,
                output_length: self.output.len(),
                redefinitions: self.redefinitions,
                new_macros: self.new_macros.len(),
            });
        } else {
            self.chooses(fork);
        }
        Ok(condition)
    }

    pub(super) fn go_on(
        &mut self,
        directive: &str,
        cursor: &mut Cursor,
        conditions: &mut Vec<Condition>,
    ) -> Result<(), Fault> {
        let mut open = conditions.pop().ok_or_else(|| cursor.fault(format!("`{directive} with no `ifdef")))?;
        match open.guard.take() {
            Some(guard) if guard.awaits_else => open.guard = Some(Guard { awaits_else: false, ..guard }),
            Some(guard) if directive == "endif" && self.only_guards(&guard) => self.close(guard),
            Some(guard) => _ = self.chooses(guard.fork),
            None => {}
        }
        open.active = !open.settled;
        if directive == "elsif" && !open.settled {
            let (is_defined, choice) = self.test(cursor.name()?, cursor);
            open.active = is_defined;
            if let Some(choice) = choice {
                self.chooses(Fork { choice, line: cursor.line, place: cursor.place() });
            }
        }
        open.settled |= open.active;
        if directive == "endif" {
            cursor.origin = open.outside;
            self.last_test = open.within;
        } else {
            cursor.origin = cursor.place();
            conditions.push(open);
        }
        Ok(())
    }

    fn only_guards(&self, guard: &Guard) -> bool {
        self.macros.contains_key(&guard.name)
            && guard.redefinitions == self.redefinitions
            && only_declares(&self.output[guard.output_length..])
    }

    fn close(&mut self, guard: Guard) {
        for name in self.new_macros.split_off(guard.new_macros.min(self.new_macros.len())) {
            let Some(defined) = self.macros.get_mut(&name) else { continue };
            if name == guard.name {
                defined.guard_line = Some(guard.fork.line);
                // A guard around this one may still leave it out.
                self.new_macros.push(name);
            } else {
                defined.is_optional = true;
            }
        }
    }
}

/// Whether nothing that any tool would read lies before an `` `else``.
fn has_empty_branch(cursor: &Cursor) -> bool {
    let blanks = &cursor.rest[..blanks_length(cursor.rest)];
    cursor.is_before_else() && !blanks.contains('\r') && !pragma::may_occur(blanks.as_bytes())
}

/// Whether guarded text is empty or starts as a header does, so that leaving it out could bring no logic to life.
fn only_declares(text: &str) -> bool {
    const DECLARATIONS: [&str; 10] =
        ["module", "package", "interface", "typedef", "parameter", "localparam", "function", "task", "class", "import"];
    match Lexer::new(text, 0).next() {
        Token::Word(word) => DECLARATIONS.contains(&word),
        token => token == Token::End,
    }
}
