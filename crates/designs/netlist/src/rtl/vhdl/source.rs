//! A VHDL file as GHDL is to see it: on the same lines, with no comment left for it to obey.

use std::ops::Range;

use foldhash::HashMap;
use itertools::Itertools;

use crate::delivery::Text;
use crate::notes::{Choice, Obstacle};
use crate::source::{Fault, Line, line_breaks};
use crate::verilog::lexer::comment_length;
use crate::verilog::preprocess::{Expanded, Fork, Pragma};

/// What the design's own `keep` is called while GHDL runs, as we need that name for an attribute.
pub(super) const RENAMED_KEEP: &str = "keep_laocoon";

pub(super) struct Token<'a> {
    pub text: &'a str,
    /// In lower case.
    pub word: String,
    pub line: Line,
    at: usize,
}

pub(super) struct Source<'a> {
    text: &'a str,
    pub tokens: Vec<Token<'a>>,
}

fn token_length(text: &str, after_name: bool) -> Option<usize> {
    let first = text.chars().next()?;
    let closed_by =
        |mark: char| text[1..].find([mark, '\n']).filter(|&at| text[1 + at..].starts_with(mark)).map(|at| at + 2);
    match first {
        '"' => closed_by('"'),
        // GHDL's netlist gives such a name as it stands, beside numbers in braces.
        '\\' => closed_by('\\').filter(|&length| !text[..length].contains('{')),
        '\'' if !after_name && let Some((at, '\'')) = text.char_indices().nth(2) => Some(at + 1),
        _ if first.is_alphanumeric() => {
            Some(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
        }
        _ => Some(first.len_utf8()),
    }
}

impl<'a> Source<'a> {
    /// Adds the places where tools differ to `expanded`.
    pub fn new(file: &'a Text, choices: &[Choice], expanded: &mut Expanded) -> Result<Self, Fault> {
        let text = file.text.as_str();
        let mut tokens = Vec::<Token>::new();
        // The tokens so far that a `translate_off` hides.
        let mut hidden: Option<(Fork, Vec<Token>)> = None;
        let mut line = file.first_line;
        let mut at = 0;
        while at < text.len() {
            let rest = &text[at..];
            let length = if rest.starts_with(char::is_whitespace) {
                rest.len() - rest.trim_start().len()
            } else if rest.starts_with("--") || rest.starts_with("/*") {
                let length = comment_length(rest.as_bytes()).or(rest.find('\n')).unwrap_or(rest.len());
                if rest[..length].trim_end().contains(['\x0b', '\x0c']) {
                    expanded
                        .obstacles
                        .push((Obstacle::Ambiguous { construct: "a page break in a comment".into() }, line));
                }
                match Pragma::of(&rest.as_bytes()[2..length]) {
                    Some(Pragma::TranslateOff(prefix)) if hidden.is_none() => {
                        let choice = Choice::IgnoreTranslateOff { prefix: prefix.into() };
                        if !choices.contains(&choice) {
                            hidden = Some((Fork { choice, line, place: line.into() }, Vec::new()));
                        }
                    }
                    Some(Pragma::TranslateOn) => expanded.forks.extend(hidden.take().and_then(unless_it_only_reports)),
                    Some(Pragma::Hides(obstacle)) => expanded.obstacles.push((obstacle, line)),
                    _ => {}
                }
                length
            } else {
                let list = hidden.as_mut().map_or(&mut tokens, |(_, hidden)| hidden);
                let ends_name = |c: char| c.is_alphanumeric() || matches!(c, ')' | ']' | '\\');
                let after_name =
                    text[..at].ends_with(ends_name) && list.last().is_some_and(|last| !is_operator_word(&last.word));
                let length = token_length(rest, after_name)
                    .ok_or_else(|| Fault::new(line, "a string or a name that cannot be read"))?;
                list.push(Token { text: &rest[..length], word: rest[..length].to_lowercase(), line, at });
                length
            };
            line += line_breaks(&rest[..length]);
            at += length;
        }
        expanded.forks.extend(hidden.and_then(unless_it_only_reports));
        Ok(Self { text, tokens })
    }

    pub fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.word)
    }

    /// Where the words follow one another; an empty one stands for any.
    pub fn find<const N: usize>(&self, words: [&'static str; N]) -> impl Iterator<Item = usize> {
        let matches =
            move |&at: &usize| words.iter().zip(at..).all(|(word, at)| word.is_empty() || self.word(at) == *word);
        (0..self.tokens.len().saturating_sub(N - 1)).filter(matches)
    }

    fn after_brackets(&self, open: usize) -> usize {
        let mut depth = 0;
        let closes = |&at: &usize| {
            depth += i32::from(self.word(at) == "(") - i32::from(self.word(at) == ")");
            depth == 0
        };
        (open..self.tokens.len()).find(closes).map_or(self.tokens.len(), |at| at + 1)
    }

    /// Each architecture's entity, and its lines.
    pub fn architectures(&self) -> Vec<(&str, Range<Line>)> {
        let units = self.find(["entity", "", "is"]).chain(self.find(["architecture", "", "of"])).sorted().collect_vec();
        let last_line = self.tokens.last().map_or(0, |token| token.line + 1);
        let ends = units.iter().skip(1).map(|&at| self.tokens[at].line).chain([last_line]);
        let architectures = units.iter().zip(ends).filter(|(at, _)| self.word(**at) == "architecture");
        architectures.map(|(&at, end)| (self.word(at + 3), self.tokens[at].line..end)).collect()
    }

    /// GHDL drops logic that reaches no output, unless a signal has `keep`, so every signal is given it. No value is
    /// unknown in a netlist, so `is_x` is false, which older versions of GHDL do not know. `insertions` go after the token before each place.
    pub fn staged(&self, defines_is_x: bool, insertions: &HashMap<usize, String>) -> String {
        let spelled = |token: &Token<'a>| if token.word == "keep" { RENAMED_KEEP } else { token.text };
        let mut staged = String::new();
        let mut written_to = 0;
        let mut skipped_to = 0;
        let mut depth = 0;
        let mut in_architecture = false;
        let mut signals = None;
        for (at, token) in self.tokens.iter().enumerate() {
            let gap = &self.text[written_to..token.at];
            staged += insertions.get(&at).map_or("", String::as_str);
            staged.extend(gap.matches('\n'));
            staged += if gap.is_empty() { "" } else { " " };
            written_to = token.at + token.text.len();
            if at < skipped_to {
                continue;
            }
            let before = self.word(at.wrapping_sub(1));
            if token.word == "is_x" && self.word(at + 1) == "(" && before != "." && !defines_is_x {
                skipped_to = self.after_brackets(at + 1);
                staged += "false";
                continue;
            }
            staged += spelled(token);
            match token.word.as_str() {
                "(" => depth += 1,
                ")" => depth -= 1,
                "package" | "entity" if self.word(at + 2) == "is" => in_architecture = false,
                "is" if self.word(at.wrapping_sub(4)) == "architecture" && self.word(at - 2) == "of" => {
                    in_architecture = true;
                    staged += " attribute keep : boolean;";
                }
                "signal" if in_architecture && depth == 0 && before != ":" => {
                    signals =
                        Some(self.tokens[at + 1..].iter().take_while(|token| token.word != ":").map(spelled).join(" "));
                }
                ";" if let Some(names) = signals.take() => {
                    staged += &format!(" attribute keep of {names} : signal is true;")
                }
                _ => {}
            }
        }
        staged + "\n"
    }
}

/// Words after which an apostrophe opens a character, with or without a space.
fn is_operator_word(word: &str) -> bool {
    ["when", "else", "and", "or", "xor", "nand", "nor", "xnor", "not", "return", "to", "downto"].contains(&word)
}

fn unless_it_only_reports((fork, tokens): (Fork, Vec<Token>)) -> Option<Fork> {
    let reports = |statement: &[Token]| {
        let has_label = statement.get(1).is_some_and(|token| token.word == ":");
        let first = statement.get(if has_label { 2 } else { 0 }).map_or("", |token| &token.word);
        matches!(first, "assert" | "report" | "library") && statement.last().is_some_and(|last| last.word == ";")
    };
    if tokens.split_inclusive(|token| token.word == ";").all(reports) { None } else { Some(fork) }
}
