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

/// The value of an attribute, without any quotes, among the `(* ... *)` groups with which `before` ends.
#[inline]
pub(super) fn attribute<'a>(before: &'a str, wanted: &str) -> Option<&'a str> {
    // So that a comment which ends like a group costs no search through the whole file.
    const MOST_BYTES: usize = 8 << 10;
    let before = before.trim_ascii_end();
    if !before.ends_with("*)") {
        return None;
    }
    let mut rest = &before[before.ceil_char_boundary(before.len().saturating_sub(MOST_BYTES))..];
    loop {
        let (earlier, group) = rest.strip_suffix("*)")?.rsplit_once("(*")?;
        let mut pieces = group.split('"');
        while let Some(unquoted) = pieces.next() {
            let quoted = pieces.next();
            let mut settings = unquoted.split(',').filter_map(|setting| setting.split_once('='));
            if let Some((_, value)) = settings.find(|(name, _)| name.trim() == wanted) {
                return if value.trim().is_empty() { quoted } else { Some(value.trim()) };
            }
        }
        rest = earlier.trim_ascii_end();
    }
}
