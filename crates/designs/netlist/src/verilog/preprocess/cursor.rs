//! What is left of a file's or a macro's text.

use std::path::Path;

use crate::digest::digest;
use crate::source::{Fault, Line, line_breaks};
use crate::verilog::lexer::{comment_length, in_name};

/// A point of the text, with the branches and the macro uses that lead to it. It is the same in every build.
pub(crate) type Place = u64;

pub(super) struct Cursor<'a> {
    pub rest: &'a str,
    pub file: &'a Path,
    pub line: Line,
    /// All of a macro's text is on the line of its use.
    pub in_macro: bool,
    pub depth: usize,
    /// The start of the branch or the macro that it is in.
    pub origin: Place,
}

impl<'a> Cursor<'a> {
    pub fn place(&self) -> Place {
        digest((self.origin, self.line, self.rest.len()))
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        if !self.in_macro {
            self.line = self.line.saturating_add(line_breaks(taken));
        }
        taken
    }

    pub fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().take_while(|&byte| belongs(byte)).count())
    }

    /// Skips white space and comments.
    pub fn skip_blanks(&mut self) {
        self.take(blanks_length(self.rest));
    }

    /// Whether only white space and comments lie before an `` `else``.
    pub fn is_before_else(&self) -> bool {
        let after = self.rest[blanks_length(self.rest)..].strip_prefix("`else");
        after.is_some_and(|after| !after.bytes().next().is_some_and(in_name))
    }

    pub fn name(&mut self) -> Result<&'a str, Fault> {
        self.skip_blanks();
        match self.take_while(in_name) {
            "" => Err(self.fault("expected the name of a macro")),
            name => Ok(name),
        }
    }

    /// The next word on this line.
    pub fn word(&mut self) -> &'a str {
        self.take_while(|byte| byte == b' ' || byte == b'\t');
        self.take_while(|byte| in_name(byte) || b"\".-".contains(&byte))
    }

    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::new(self.line, cause)
    }
}

pub(super) fn blanks_length(text: &str) -> usize {
    let mut rest = text.trim_ascii_start();
    while let Some(length) = comment_length(rest.as_bytes()) {
        rest = rest[length..].trim_ascii_start();
    }
    text.len() - rest.len()
}
