//! Preprocessed text as a list of tokens, with its brackets paired.

use std::ops::{Index, Range};

use crate::source::{Fault, Line};
use crate::verilog::lexer::{self, Lexer};
use crate::verilog::preprocess::Part;

/// Operators that hold `=` or double a sign, the longest first. The lexer would split them.
const LONG_OPERATORS: [&str; 23] = [
    "<<<=", ">>>=", "===", "!==", "<<=", ">>=", "|=>", "==?", "!=?", "#=#", ">=", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", ":=", "=>", "++", "--",
];
/// Columns past this are not kept, so that laying the text out again cannot swell it.
const LAST_COLUMN: usize = 250;

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    /// As it is written.
    pub text: &'a str,
    pub line: Line,
    pub column: u8,
    /// Whether anything lies between it and the token before.
    pub spaced: bool,
    /// A keyword or an identifier.
    pub is_name: bool,
    pub in_library: bool,
    /// Whether `parallel_case`, and `full_case`, is named just before it.
    pub case_pragmas: [bool; 2],
    /// Whether `keep`, or one of its kin, is.
    pub follows_keep: bool,
    /// For a bracket, the one that it pairs with.
    partner: u32,
}

impl<'a> Token<'a> {
    /// `\a` and `a` are one identifier.
    pub fn name(&self) -> &'a str {
        self.text.strip_prefix('\\').unwrap_or(self.text)
    }

    pub fn opens(&self) -> bool {
        matches!(self.text, "(" | "[" | "{")
    }
}

pub(crate) struct Tokens<'a> {
    tokens: Vec<Token<'a>>,
    /// What lies past either end.
    nothing: Token<'a>,
}

impl<'a> Index<usize> for Tokens<'a> {
    type Output = Token<'a>;

    fn index(&self, at: usize) -> &Token<'a> {
        self.tokens.get(at).unwrap_or(&self.nothing)
    }
}

impl<'a> Tokens<'a> {
    pub fn new(parts: &'a [Part]) -> Result<Self, Fault> {
        let mut tokens = Vec::new();
        for part in parts {
            laocoon_core::stop::check();
            let first = tokens.len();
            split(part, &mut tokens)?;
            pair_brackets(&mut tokens, first)?;
        }
        let line = tokens.last().map_or(0, |last| last.line);
        let nothing = Token {
            text: "",
            line,
            column: 0,
            spaced: true,
            is_name: false,
            in_library: false,
            case_pragmas: [false; 2],
            follows_keep: false,
            partner: 0,
        };
        Ok(Self { tokens, nothing })
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn before(&self, at: usize) -> &Token<'a> {
        &self[at.wrapping_sub(1)]
    }

    pub fn partner(&self, bracket: usize) -> usize {
        self[bracket].partner as usize
    }

    /// The place after this token or, if it opens a bracket, after the closing one.
    pub fn after(&self, at: usize) -> usize {
        if self[at].opens() { self.partner(at) + 1 } else { at + 1 }
    }

    pub fn after_dimensions(&self, mut at: usize) -> usize {
        while self[at].text == "[" {
            at = self.after(at);
        }
        at
    }

    /// The places in a range that no bracket of it encloses.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&at| Some(self.after(at))).take_while(move |&at| at < range.end)
    }

    /// The pieces of a range between its outermost separators.
    pub fn split(&self, range: Range<usize>, separator: &str) -> Vec<Range<usize>> {
        let mut start = range.start;
        let ends = self.outermost(range.clone()).filter(|&at| self[at].text == separator).chain([range.end]);
        ends.map(|end| std::mem::replace(&mut start, end + 1)..end).collect()
    }

    pub fn inside(&self, bracket: usize) -> Range<usize> {
        bracket + 1..self.partner(bracket)
    }

    pub fn holds(&self, mut range: Range<usize>, words: &[&str]) -> bool {
        range.any(|at| words.contains(&self[at].text))
    }

    /// The last name of one piece of a declaration, before any dimensions or value.
    pub fn declared_name(&self, piece: Range<usize>) -> Option<usize> {
        self.outermost(piece).take_while(|&at| self[at].text != "=").filter(|&at| self[at].is_name).last()
    }

    /// On one line.
    pub fn spelled(&self, range: Range<usize>) -> String {
        range.flat_map(|at| [if self[at].spaced { " " } else { "" }, self[at].text]).collect()
    }

    /// For `TYPE #(...) NAME [...] (...)` at `at`, where the connections open.
    pub fn connections(&self, at: usize) -> Option<usize> {
        let name = if self[at + 1].text == "#" { self.after(at + 2) } else { at + 1 };
        let bracket = self.after_dimensions(name + 1);
        Some(bracket).filter(|&bracket| self[at].is_name && self[name].is_name && self[bracket].text == "(")
    }
}

fn split<'a>(part: &'a Part, tokens: &mut Vec<Token<'a>>) -> Result<(), Fault> {
    let text = part.text.as_str();
    let mut lexer = Lexer::new(text, part.first_line);
    let mut line_start = 0;
    loop {
        let last_end = lexer.at;
        let token = lexer.next();
        let start = lexer.start;
        match token {
            lexer::Token::End => return Ok(()),
            // What is left of a macro that lost a backslash further up.
            lexer::Token::Invalid(_) if start > last_end && text[start..].starts_with("\\\n") => continue,
            lexer::Token::Invalid(what) => return Err(Fault::new(lexer.line, format!("found {what}"))),
            lexer::Token::Mark(b'(' | b')' | b',' | b';' | b'.' | b'[' | b']') => {}
            lexer::Token::Mark(_) | lexer::Token::Pair(_) => {
                if let Some(operator) = LONG_OPERATORS.iter().find(|&operator| text[start..].starts_with(operator)) {
                    lexer.at = start + operator.len();
                }
            }
            _ => {}
        }
        if let Some(line_feed) = text[last_end..start].rfind('\n') {
            line_start = last_end + line_feed + 1;
        }
        tokens.push(Token {
            text: &text[start..lexer.at],
            line: lexer.line,
            column: (start - line_start).min(LAST_COLUMN) as u8,
            spaced: start > last_end || start == 0,
            is_name: matches!(token, lexer::Token::Word(_) | lexer::Token::Escaped(_)),
            in_library: part.is_library,
            case_pragmas: crate::rtl::case_pragmas::named_in(&text[last_end..start]),
            follows_keep: crate::rtl::keep::is_named_in(&text[last_end..start]),
            partner: 0,
        });
    }
}

fn pair_brackets(tokens: &mut [Token], first: usize) -> Result<(), Fault> {
    let mut open = Vec::new();
    for at in first..tokens.len() {
        let opener = match tokens[at].text {
            "(" | "[" | "{" => {
                open.push(at);
                continue;
            }
            ")" => "(",
            "]" => "[",
            "}" => "{",
            _ => continue,
        };
        let Some(partner) = open.pop().filter(|&partner| tokens[partner].text == opener) else {
            return Err(Fault::new(tokens[at].line, format!("this `{}` closes no `{opener}`", tokens[at].text)));
        };
        tokens[at].partner = partner as u32;
        tokens[partner].partner = at as u32;
    }
    match open.pop() {
        Some(at) => Err(Fault::new(tokens[at].line, format!("this `{}` is never closed", tokens[at].text))),
        None => Ok(()),
    }
}
