//! Macros: their definitions, their arguments, and the text that a use stands for.

use crate::verilog::lexer::{comment_length, in_name, string_length};

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Macro {
    /// Each with its default. `None` for a macro that takes no brackets.
    parameters: Option<Vec<(String, Option<String>)>>,
    body: String,
}

/// The text of a definition after its name, without comments.
pub(super) struct Definition {
    pub text: String,
    /// How much of the source it took.
    pub length: usize,
    /// Whether it runs on past a `//` comment.
    pub spans_comment: bool,
}

impl Definition {
    pub fn read(source: &str, comment_ends_it: bool) -> Self {
        let bytes = source.as_bytes();
        let mut definition = Self { text: String::new(), length: 0, spans_comment: false };
        loop {
            let rest = &bytes[definition.length..];
            let (length, replacement) = match rest {
                [] | [b'\n', ..] => return definition,
                [b'\\', b'\n', ..] => (2, Some("\n")),
                [b'\\', b'\r', b'\n', ..] => (3, Some("\n")),
                [b'/', b'/', ..] => match comment_length(rest) {
                    Some(length) if length < rest.len() && rest[length - 1] == b'\\' && !comment_ends_it => {
                        definition.spans_comment = true;
                        (length + 1, Some("\n"))
                    }
                    _ => return definition,
                },
                _ if let Some(length) = comment_length(rest) => (length, Some(" ")),
                _ => (piece_length(&source[definition.length..]), None),
            };
            definition.text += replacement.unwrap_or(&source[definition.length..][..length]);
            definition.length += length;
        }
    }
}

/// The length of a string, a name, one of a macro's own marks, or else one character.
fn piece_length(text: &str) -> usize {
    match text.as_bytes() {
        [b'`', b'\\', b'`', b'"', ..] => 4,
        [b'`', b'`' | b'"', ..] => 2,
        string @ [b'"', ..] => string_length(string),
        name @ [first, ..] if in_name(*first) => name.iter().take_while(|&&byte| in_name(byte)).count(),
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}

/// The arguments in the brackets that `text` starts with, without comments, and the length of it all.
pub(super) fn arguments(text: &str) -> Option<(Vec<String>, usize)> {
    let mut arguments = vec![String::new()];
    let mut at = 1;
    let mut depth = 0usize;
    loop {
        let rest = &text[at..];
        let argument = arguments.last_mut()?;
        if let Some(length) = comment_length(rest.as_bytes()) {
            argument.push(' ');
            at += length;
            continue;
        }
        let length = match rest.as_bytes() {
            [] => return None,
            [b'\\', ..] => rest.find(|c: char| c.is_ascii_whitespace())? + 1,
            _ => piece_length(rest),
        };
        at += length;
        match &rest[..length] {
            ")" if depth == 0 => return Some((arguments.iter().map(|argument| trimmed(argument)).collect(), at)),
            "," if depth == 0 => arguments.push(String::new()),
            piece => {
                match piece {
                    "(" | "[" | "{" => depth += 1,
                    ")" | "]" | "}" => depth = depth.saturating_sub(1),
                    _ => {}
                }
                *argument += piece;
            }
        }
    }
}

/// Keeps the space that ends an escaped name.
fn trimmed(text: &str) -> String {
    let text = text.trim();
    let ends_in_escaped_name = text.split_whitespace().last().is_some_and(|word| word.contains('\\'));
    if ends_in_escaped_name { format!("{text} ") } else { text.to_owned() }
}

impl Macro {
    pub fn plain(body: &str) -> Self {
        Self { parameters: None, body: trimmed(body) }
    }

    /// `None` if its list of parameters never ends.
    pub fn new(definition: &str) -> Option<Self> {
        if !definition.starts_with('(') {
            return Some(Self::plain(definition));
        }
        let (parameters, length) = arguments(definition)?;
        let parameter = |text: &String| match text.split_once('=') {
            Some((name, default)) => (name.trim().to_owned(), Some(trimmed(default))),
            None => (text.clone(), None),
        };
        Some(Self {
            parameters: Some(parameters.iter().map(parameter).collect()),
            ..Self::plain(&definition[length..])
        })
    }

    pub fn takes_arguments(&self) -> bool {
        self.parameters.is_some()
    }

    /// Its body, with the arguments in place. It gives up, with a text of more than `most` bytes, once it has one.
    pub fn fill(&self, arguments: &[String], most: usize) -> Result<String, String> {
        let parameters = self.parameters.as_deref().unwrap_or_default();
        if arguments.len() > parameters.len()
            || parameters[arguments.len()..].iter().any(|(_, default)| default.is_none())
        {
            return Err(format!("takes {} arguments, not {}", parameters.len(), arguments.len()));
        }
        let value = |name: &str| {
            let position = parameters.iter().position(|(parameter, _)| parameter == name)?;
            let given = arguments.get(position).filter(|argument| !argument.is_empty());
            Some(given.or(parameters[position].1.as_ref()).map_or("", String::as_str))
        };
        let mut filled = String::new();
        let mut rest = self.body.as_str();
        let mut in_quotes = false;
        while !rest.is_empty() && filled.len() <= most {
            let (piece, after) = rest.split_at(piece_length(rest));
            match (piece, value(piece)) {
                ("``", _) => {}
                ("`\"", _) => {
                    in_quotes = !in_quotes;
                    filled.push('"');
                }
                ("`\\`\"", _) => filled += "\\\"",
                (_, Some(argument)) if in_quotes => filled += &argument.replace('\n', " "),
                (_, argument) => filled += argument.unwrap_or(piece),
            }
            rest = after;
        }
        Ok(filled)
    }
}
