//! Verilog's tokens.

use crate::source::{Line, excerpt, line_breaks};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    /// A keyword or a plain name.
    Word(&'a str),
    /// A name written with a backslash, which is never a keyword.
    Escaped(&'a str),
    Digits(&'a str),
    /// What follows the apostrophe of `8'hff`.
    Based(&'a str),
    Mark(u8),
    /// An operator of two characters.
    Pair(&'static str),
    String,
    Invalid(&'static str),
    End,
}

impl Token<'_> {
    pub fn describe(self) -> String {
        match self {
            Self::Word(text) | Self::Escaped(text) | Self::Digits(text) | Self::Pair(text) => {
                format!("`{}`", excerpt(text))
            }
            Self::Based(text) => format!("`'{}`", excerpt(text)),
            Self::Mark(byte) => format!("`{}`", char::from(byte).escape_debug()),
            Self::String => "a string".into(),
            Self::Invalid(what) => what.into(),
            Self::End => "the end of the file".into(),
        }
    }
}

const NAME_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

#[inline]
pub(crate) fn in_name(byte: u8) -> bool {
    NAME_BYTES[byte as usize]
}

/// The length of the string that `bytes` starts with. An unclosed one ends with its line.
pub(crate) fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\n' => return at,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}

pub(crate) struct Lexer<'a> {
    pub text: &'a str,
    pub at: usize,
    /// The line of the last token.
    pub line: Line,
    /// Where the last token starts.
    pub start: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, line: Line) -> Self {
        Self { text, at: 0, line, start: 0 }
    }

    #[inline]
    fn run(&mut self, belongs: impl Fn(u8) -> bool) -> &'a str {
        let (start, rest) = (self.at, &self.text.as_bytes()[self.at..]);
        self.at += rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len());
        &self.text[start..self.at]
    }

    fn skip(&mut self, bytes: usize) {
        self.line = self.line.saturating_add(line_breaks(&self.text[self.at..self.at + bytes]));
        self.at += bytes;
    }

    fn give_up(&mut self, what: &'static str) -> Token<'a> {
        self.at = self.text.len();
        Token::Invalid(what)
    }

    pub fn next(&mut self) -> Token<'a> {
        let bytes = self.text.as_bytes();
        loop {
            self.start = self.at;
            let Some(&byte) = bytes.get(self.at) else { return Token::End };
            let following = || bytes.get(self.at + 1).copied();
            match byte {
                b' ' | b'\t' | b'\r' | b'\x0b' | b'\x0c' | b'\x1a' => self.at += 1,
                b'\n' => (self.at, self.line) = (self.at + 1, self.line.saturating_add(1)),
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => return Token::Word(self.run(in_name)),
                b'(' if following() == Some(b'*') => match attribute_length(&bytes[self.at..]) {
                    Some(length) => self.skip(length),
                    None => return self.operator(byte),
                },
                b'(' | b')' | b'.' | b',' | b';' | b'[' | b']' => {
                    self.at += 1;
                    return Token::Mark(byte);
                }
                b'0'..=b'9' => return Token::Digits(self.run(|byte| byte.is_ascii_digit() || byte == b'_')),
                b'\\' => {
                    self.at += 1;
                    let name = self.run(|byte| byte > b' ');
                    // Some tools end the name at any control character, and others read on.
                    if !matches!(bytes.get(self.at), None | Some(b' ' | b'\t' | b'\r' | b'\n')) {
                        return Token::Invalid("a control character in an escaped name");
                    }
                    return if name.is_empty() { Token::Invalid("a lone backslash") } else { Token::Escaped(name) };
                }
                b'/' if following() == Some(b'/') => {
                    self.at += memchr::memchr(b'\n', &bytes[self.at..]).unwrap_or(bytes.len() - self.at)
                }
                b'/' if following() == Some(b'*') => match memchr::memmem::find(&bytes[self.at + 2..], b"*/") {
                    Some(length) => self.skip(length + 4),
                    None => return self.give_up("a comment that never ends"),
                },
                b'`' if bytes[self.at..].starts_with(b"`line ") => {
                    self.at += 6;
                    self.line = self.run(|byte| byte.is_ascii_digit()).parse().unwrap_or(self.line);
                }
                b'\'' => return self.based(),
                b'"' => {
                    self.skip(string_length(&bytes[self.at..]));
                    return Token::String;
                }
                0x80.. => {
                    let foreign = self.text[self.at..].chars().next().unwrap_or_default();
                    self.at += foreign.len_utf8();
                    // Byte-order marks end up inside files that were joined together.
                    if !foreign.is_whitespace() && foreign != '\u{feff}' {
                        return Token::Invalid("a character that is not ASCII");
                    }
                }
                _ => return self.operator(byte),
            }
        }
    }

    fn based(&mut self) -> Token<'a> {
        self.at += 1;
        let start = self.at;
        let digits = |byte: u8| in_name(byte) || byte == b'?';
        let head = self.run(digits).trim_start_matches(['s', 'S']);
        if head.len() == 1 && "bodhBODH".contains(head) {
            self.run(|byte| byte == b' ' || byte == b'\t');
            self.run(digits);
        }
        Token::Based(&self.text[start..self.at])
    }

    fn operator(&mut self, byte: u8) -> Token<'a> {
        const PAIRS: [&str; 12] = ["~&", "~|", "~^", "^~", "&&", "||", "==", "!=", "<=", "<<", ">>", "::"];
        let pair = PAIRS.into_iter().find(|pair| self.text[self.at..].starts_with(pair));
        self.at += pair.map_or(1, str::len);
        pair.map_or(Token::Mark(byte), Token::Pair)
    }
}

/// The length of the comment that `bytes` starts with, if it does. An unclosed one takes all that is left.
pub(crate) fn comment_length(bytes: &[u8]) -> Option<usize> {
    let end = match bytes {
        [b'/', b'/', ..] => memchr::memchr(b'\n', bytes),
        [b'/', b'*', inside @ ..] => memchr::memmem::find(inside, b"*/").map(|end| end + 4),
        _ => return None,
    };
    Some(end.unwrap_or(bytes.len()))
}

/// `None` unless it starts with a name and ends within one statement, so that `@(*)` can swallow no text.
fn attribute_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 2;
    let mut named = false;
    loop {
        let rest = &bytes[at..];
        at += match rest {
            [b'*', b')', ..] if named => return Some(at + 2),
            [] | [b';', ..] | [b'(', b'*', ..] => return None,
            _ if let Some(length) = comment_length(rest) => length,
            [space, ..] if space.is_ascii_whitespace() => 1,
            [b'\\', ..] => {
                named = true;
                rest.iter().position(u8::is_ascii_whitespace)?
            }
            [letter, ..] if in_name(*letter) => {
                named = true;
                1
            }
            _ if !named => return None,
            [b'"', ..] => string_length(rest),
            _ => 1,
        };
    }
}
