//! Splits Verilog into tokens. Comments, attributes and directives are left out.

use std::ops::Range;

/// Tokens of one source, by their places in it.
pub type Tokens = Range<usize>;

#[derive(Clone, Debug)]
struct Token {
    bytes: Range<usize>,
    /// How many `` `ifdef `` blocks it is in.
    conditions: usize,
}

const OPERATORS: [&str; 18] =
    ["<<<", ">>>", "===", "!==", "<=", ">=", "==", "!=", "&&", "||", "<<", ">>", "::", "+:", "-:", "+=", "-=", "|="];

pub struct Source<'a> {
    pub text: &'a str,
    tokens: Vec<Token>,
    line_starts: Vec<usize>,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn word_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| is_word_byte(byte)).count()
}

fn length_through(text: &str, end: &str) -> usize {
    text.find(end).map_or(text.len(), |at| at + end.len())
}

/// The length of the white space, comment, attribute or macro definition that the text starts with.
fn skipped_length(text: &str) -> usize {
    if text.starts_with("//") || text.starts_with("`timescale") || text.starts_with("`include") {
        length_through(text, "\n")
    } else if let Some(rest) = text.strip_prefix("/*") {
        2 + length_through(rest, "*/")
    } else if text.strip_prefix("(*").is_some_and(|rest| !rest.trim_start().starts_with(')')) {
        length_through(text, "*)")
    } else if text.starts_with("`define") {
        let mut length = 0;
        for line in text.split_inclusive('\n') {
            length += line.len();
            if !line.trim_end().ends_with('\\') {
                break;
            }
        }
        length
    } else {
        text.len() - text.trim_start().len()
    }
}

fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    match bytes[0] {
        b'"' => {
            let mut length = 1;
            while length < bytes.len() && bytes[length] != b'"' {
                length += if bytes[length] == b'\\' { 2 } else { 1 };
            }
            (length + 1).min(bytes.len())
        }
        b'\\' => text.find(char::is_whitespace).unwrap_or(text.len()),
        b'`' => 1 + word_length(&text[1..]),
        b'\'' => 1 + bytes[1..].iter().take_while(|&&byte| is_word_byte(byte) || byte == b'?').count(),
        b'0'..=b'9' => {
            let size = word_length(text);
            if text[size..].starts_with('\'') { size + token_length(&text[size..]) } else { size }
        }
        byte if is_word_byte(byte) => word_length(text),
        _ => match OPERATORS.iter().find(|operator| text.starts_with(**operator)) {
            Some(operator) => operator.len(),
            None => text.chars().next().map_or(1, char::len_utf8),
        },
    }
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Vec::new();
        let mut conditions = 0_usize;
        let mut is_macro_name = false;
        let mut at = 0;
        while at < text.len() {
            let skipped = skipped_length(&text[at..]);
            if skipped > 0 {
                at += skipped;
                continue;
            }
            let bytes = at..at + token_length(&text[at..]);
            at = bytes.end;
            let word = &text[bytes.clone()];
            match word {
                "`ifdef" | "`ifndef" => conditions += 1,
                "`endif" => conditions = conditions.saturating_sub(1),
                "`else" | "`elsif" | "`undef" => {}
                _ if is_macro_name => {}
                _ => tokens.push(Token { bytes, conditions }),
            }
            is_macro_name = matches!(word, "`ifdef" | "`ifndef" | "`elsif" | "`undef");
        }
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, tokens, line_starts }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Empty past the end.
    pub fn word(&self, token: usize) -> &'a str {
        self.tokens.get(token).map_or("", |token| &self.text[token.bytes.clone()])
    }

    pub fn words(&self, tokens: &Tokens) -> impl Iterator<Item = &'a str> {
        tokens.clone().map(|token| self.word(token))
    }

    pub fn is_name(&self, token: usize) -> bool {
        self.word(token).starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    /// The tokens that name a signal, constant or function, and not a member of one.
    pub fn names(&self, tokens: &Tokens) -> impl Iterator<Item = usize> {
        tokens.clone().filter(|&token| self.is_name(token) && (token == 0 || self.word(token - 1) != "."))
    }

    pub fn conditions(&self, token: usize) -> usize {
        self.tokens.get(token).map_or(0, |token| token.conditions)
    }

    pub fn start(&self, token: usize) -> usize {
        self.tokens.get(token).map_or(self.text.len(), |token| token.bytes.start)
    }

    pub fn end(&self, token: usize) -> usize {
        self.tokens.get(token).map_or(self.text.len(), |token| token.bytes.end)
    }

    /// Counted from 1.
    pub fn line(&self, token: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= self.start(token)) as u32
    }

    /// The white space that starts the token's line.
    pub fn indent(&self, token: usize) -> &'a str {
        let line = &self.text[self.line_starts[self.line(token) as usize - 1]..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The tokens on one line, without their comments.
    pub fn spell(&self, tokens: &Tokens) -> String {
        let mut text = String::new();
        for token in tokens.clone() {
            if token > tokens.start && self.start(token) > self.end(token - 1) {
                text.push(' ');
            }
            text.push_str(self.word(token));
            if self.word(token).starts_with('\\') {
                text.push(' ');
            }
        }
        text
    }

    /// The token after this one, or after its partner if it opens a bracket.
    pub fn after(&self, mut token: usize) -> usize {
        let mut depth = 0;
        loop {
            match self.word(token) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            token += 1;
            if depth <= 0 || token >= self.len() {
                return token;
            }
        }
    }

    /// The first of these words outside brackets, or the end of the tokens.
    pub fn find(&self, tokens: Tokens, words: &[&str]) -> usize {
        let mut token = tokens.start;
        while token < tokens.end && !words.contains(&self.word(token)) {
            token = self.after(token);
        }
        token.min(tokens.end)
    }

    /// The parts between commas outside brackets.
    pub fn split(&self, tokens: Tokens) -> Vec<Tokens> {
        let mut parts = Vec::new();
        let mut start = tokens.start;
        while start < tokens.end {
            let comma = self.find(start..tokens.end, &[","]);
            parts.push(start..comma);
            start = comma + 1;
        }
        parts
    }
}

/// The identifiers and keywords of a piece of Verilog, each once.
pub fn names_in(text: &str) -> Vec<&str> {
    let source = Source::new(text);
    itertools::Itertools::unique(source.names(&(0..source.len())).map(|token| source.word(token))).collect()
}

/// The files that a text's `` `include `` lines name.
pub fn included_files(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.trim_start().strip_prefix("`include")?.split('"').nth(1))
}
