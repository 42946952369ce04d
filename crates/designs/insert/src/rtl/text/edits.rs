//! Changes to one source, and the lines that they end up on.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::tokens::{Source, Tokens};

/// Orders the edits at one place so that wrapped statements nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Close { start: Reverse<usize>, order: usize },
    Insert { order: usize },
    Open { end: Reverse<usize>, order: Reverse<usize> },
    Replace,
}

#[derive(Clone, Debug)]
struct Edit {
    at: usize,
    rank: Rank,
    removed: usize,
    text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Edits(Vec<Edit>);

fn indented(text: &str, indent: &str) -> String {
    text.replace('\n', &format!("\n{indent}"))
}

impl Edits {
    fn push(&mut self, at: usize, rank: Rank, text: String) {
        self.0.push(Edit { at, rank, removed: 0, text });
    }

    /// Each line break in the texts is followed by the indent of the first token.
    pub fn wrap(&mut self, source: &Source, tokens: &Tokens, before: &str, after: &str) {
        let order = self.0.len();
        let indent = source.indent(tokens.start);
        let open = Rank::Open { end: Reverse(tokens.end), order: Reverse(order) };
        self.push(source.start(tokens.start), open, indented(before, indent));
        let close = Rank::Close { start: Reverse(tokens.start), order };
        // An escaped name ends only at a space.
        let space = if source.word(tokens.end - 1).starts_with('\\') { " " } else { "" };
        self.push(source.end(tokens.end - 1), close, format!("{space}{}", indented(after, indent)));
    }

    pub fn insert_after(&mut self, source: &Source, token: usize, text: &str) {
        self.push(source.end(token), Rank::Insert { order: self.0.len() }, text.to_owned());
    }

    /// Puts lines of their own before a token.
    pub fn lines_before(&mut self, source: &Source, token: usize, lines: &str) {
        let text = indented(&format!("{lines}\n"), source.indent(token));
        self.push(source.start(token), Rank::Insert { order: self.0.len() }, text);
    }

    /// Makes more statements run after one.
    pub fn append(&mut self, source: &Source, statement: &Tokens, lines: &str) {
        let lines = format!("  {}", indented(lines, "  "));
        if source.word(statement.start) == "begin" {
            let has_label = source.word(statement.end - 1) != "end";
            self.lines_before(source, statement.end - if has_label { 3 } else { 1 }, &lines);
        } else {
            self.wrap(source, statement, "begin ", &format!("\n{lines}\nend"));
        }
    }

    pub fn replace(&mut self, source: &Source, token: usize, text: &str) {
        let removed = source.word(token).len();
        self.0.push(Edit { at: source.start(token), rank: Rank::Replace, removed, text: text.to_owned() });
    }

    /// The new text, and its lines that were added or changed.
    pub fn apply(mut self, old: &str) -> (String, Vec<RangeInclusive<u32>>) {
        self.0.sort_by_key(|edit| (edit.at, edit.rank));
        let mut text = String::new();
        let mut changed: Vec<RangeInclusive<u32>> = Vec::new();
        let mut line = 1;
        let mut copied = 0;
        for edit in &self.0 {
            let kept = &old[copied..edit.at];
            line += kept.matches('\n').count() as u32;
            text.push_str(kept);
            text.push_str(&edit.text);
            copied = edit.at + edit.removed;
            for (index, part) in edit.text.split('\n').enumerate() {
                line += u32::from(index > 0);
                match changed.last_mut() {
                    _ if part.trim().is_empty() => {}
                    Some(last) if last.end() + 1 >= line => *last = *last.start()..=line,
                    _ => changed.push(line..=line),
                }
            }
        }
        text.push_str(&old[copied..]);
        (text, changed)
    }
}
