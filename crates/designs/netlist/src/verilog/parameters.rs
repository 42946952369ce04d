//! What an instance says beside its connections: parameters by name, and the `src` attribute.

use super::lexer::{Lexer, Token};
use crate::source::{Fault, Line};
use crate::words::parameter::Value;

pub(super) type Parameters = Vec<(String, Value<'static>)>;

/// The text of `(.NAME(VALUE), ...)`, if `rest` starts with such a list. A delay has no names.
pub(super) fn list(rest: &str) -> Option<&str> {
    let mut lexer = Lexer::new(rest, 0);
    if [lexer.next(), lexer.next()] != [Token::Mark(b'('), Token::Mark(b'.')] {
        return None;
    }
    let mut open = 1;
    while open > 0 {
        match lexer.next() {
            Token::Mark(b'(') => open += 1,
            Token::Mark(b')') => open -= 1,
            Token::Mark(b';') | Token::End => return None,
            _ => {}
        }
    }
    Some(&rest[..lexer.at])
}

/// Reads a [`list`] of numbers and strings. Any other expression needs the RTL front end.
pub(super) fn parse(list: &str, line: Line) -> Result<Parameters, Fault> {
    let mut lexer = Lexer::new(list, line);
    let mut parameters = Parameters::new();
    lexer.next();
    loop {
        let [Token::Mark(b'.'), Token::Word(name) | Token::Escaped(name), Token::Mark(b'(')] =
            [(); 3].map(|()| lexer.next())
        else {
            return Err(Fault::new(lexer.line, "expected a parameter as `.NAME(VALUE)`"));
        };
        if parameters.len() > crate::limits::TERMINALS || parameters.iter().any(|(known, _)| known == name) {
            return Err(Fault::new(lexer.line, "a parameter is given twice, or there are too many"));
        }
        let start = lexer.at;
        let mut token = lexer.next();
        while !matches!(token, Token::Mark(b')') | Token::End) {
            token = lexer.next();
        }
        let text = list.get(start..lexer.at - 1).unwrap_or_default().trim();
        if !text.is_empty() {
            let value =
                value(text).ok_or_else(|| Fault::behavioural(lexer.line, "a parameter that is an expression"))?;
            parameters.push((name.to_owned(), value));
        }
        match lexer.next() {
            Token::Mark(b',') => {}
            Token::Mark(b')') => return Ok(parameters),
            _ => return Err(Fault::new(lexer.line, "expected `,` or `)` after a parameter")),
        }
    }
}

fn value(text: &str) -> Option<Value<'static>> {
    if let Some(inside) = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        // A memory's name starts with a backslash; other escapes are left to the front end.
        let is_plain = !inside.contains('"') && !inside.replace("\\\\", "").contains('\\');
        return if is_plain { Some(Value::of_text(&inside.replace("\\\\", "\\"))) } else { None };
    }
    let is_real = text.contains('.') && text.parse::<f64>().is_ok();
    if is_real { Some(Value::of_text(text)) } else { Value::literal(text) }
}

/// The value of `src` among `(* ... *)` groups.
#[inline]
pub(super) fn source(attributes: &str) -> Option<&str> {
    if attributes.is_empty() {
        return None;
    }
    let mut pieces = attributes.split('"');
    while let (Some(before), Some(inside)) = (pieces.next(), pieces.next()) {
        let name = before.trim_end().strip_suffix('=').map(str::trim_end);
        if name.and_then(|name| name.rsplit(['*', ',', ' ', '\t', '\n']).next()) == Some("src") {
            return Some(inside);
        }
    }
    None
}
