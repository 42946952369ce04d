//! A program as text again, with edits, and the way back from that text's lines to the source's.

use std::fmt::Write;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::text::Program;
use crate::source::{Line, SourceMap};
use crate::words::{Design, Span};

/// Starts the names of our own wires, which the design does not keep.
pub(super) const OWN_PREFIX: &str = "laocoon$";

/// Changes to what is shown, by the places of tokens.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Edits {
    insertions: HashMap<usize, String>,
    deletions: HashSet<usize>,
    /// Modules of our own.
    pub appendix: String,
}

impl Edits {
    /// After what is already inserted there.
    pub fn insert_before(&mut self, at: usize, text: &str) {
        _ = write!(self.insertions.entry(at).or_default(), " {text} ");
    }

    pub fn delete(&mut self, range: Range<usize>) {
        self.deletions.extend(range);
    }
}

pub(super) struct Layout {
    pub text: String,
    /// The source line of each of its own.
    lines: Vec<Line>,
}

impl Layout {
    pub fn new(program: &Program, edits: &Edits) -> Self {
        let mut text = String::new();
        let mut lines = Vec::new();
        let mut line_start = 0;
        let mut last_written = None;
        for at in program.needed_units().flat_map(|unit| unit.range.clone()) {
            let token = &program.tokens[at];
            let inserted = edits.insertions.get(&at);
            let own = if program.fillers.contains(&at) {
                " begin end "
            } else if program.is_shown(at) && !edits.deletions.contains(&at) {
                token.text
            } else if inserted.is_some() {
                ""
            } else {
                continue;
            };
            let follows = last_written.replace(at) == at.checked_sub(1);
            if lines.last() != Some(&token.line) {
                if !lines.is_empty() {
                    text.push('\n');
                }
                line_start = text.len();
                lines.push(token.line);
            } else if token.spaced || !follows {
                text.push(' ');
            }
            text += inserted.map_or("", String::as_str);
            if token.spaced {
                text.extend(std::iter::repeat_n(' ', (line_start + token.column as usize).saturating_sub(text.len())));
            }
            text += own;
            // A string may run on after a backslash.
            lines.extend(own.matches('\n').map(|_| token.line));
        }
        _ = writeln!(text, "\n{}", edits.appendix);
        Self { text, lines }
    }

    /// Zero for a line of our own.
    pub fn source_line(&self, line: u32) -> Line {
        line.checked_sub(1).and_then(|index| self.lines.get(index as usize)).copied().unwrap_or(0)
    }

    /// For our own lexer, which follows `` `line``.
    pub fn marked(&self) -> String {
        let mut marked = String::with_capacity(self.text.len());
        for (text, line) in self.text.lines().zip(&self.lines) {
            _ = writeln!(marked, "`line {line} {text}");
        }
        marked
    }

    /// Turns a design's places in this text into places in the user's files.
    pub fn restore_places(&self, design: &mut Design, sources: &SourceMap) {
        let files = sources.files();
        design.files = files.iter().map(|(path, _)| path.clone()).collect();
        let place = |line: u32| {
            let line = self.source_line(line);
            let file = files.partition_point(|(_, first)| *first <= line).checked_sub(1)?;
            Some((file as u32, line - files[file].1 + 1))
        };
        let restored = |span: Span| {
            let (file, line) = place(span.line)?;
            let last = place(span.last_line).filter(|&(last_file, last_line)| last_file == file && last_line >= line);
            Some(Span { file, line, last_line: last.map_or(line, |(_, last_line)| last_line), ..span })
        };
        for module in &mut design.modules {
            let wires = module.wires.iter_mut().map(|wire| &mut wire.span);
            let memories = module.memories.iter_mut().map(|memory| &mut memory.span);
            for span in wires.chain(memories).chain([&mut module.span]) {
                *span = span.and_then(restored);
            }
            for cell in &mut module.cells {
                cell.spans = cell.spans.iter().copied().filter_map(restored).collect();
            }
        }
    }
}
