//! The value of a macro that another build needs, and that the delivery does not give.

use crate::verilog::lexer::{Lexer, Token, in_name};

/// By what its place calls for: a module, a statement, a file or a number.
pub(super) fn value<'a>(name: &'a str, before: &str, after: &str) -> &'a str {
    let before = without_line_marks(before);
    let call = before.strip_suffix('(').unwrap_or_default().trim_end();
    let mut ahead = Lexer::new(after, 0);
    match [ahead.next(), ahead.next()] {
        [Token::Word(word), Token::Mark(b'(')] if after.starts_with(char::is_whitespace) && !is_control(word) => name,
        [Token::Mark(b'#'), Token::Mark(b'(')] if after.starts_with(char::is_whitespace) => name,
        _ if call.ends_with("$readmemh") || call.ends_with("$readmemb") => "\"\"",
        [Token::Word(_) | Token::Mark(b'`' | b';') | Token::End, _] if ends_statement(before) => "",
        _ => "1",
    }
}

/// Whether an expression could still be read if the macro before `after` stood for nothing.
pub(super) fn could_be_empty(after: &str) -> bool {
    matches!(
        Lexer::new(after, 0).next(),
        Token::Mark(b'-' | b'+' | b'&' | b'|' | b'^') | Token::Pair("~&" | "~|" | "~^" | "^~") | Token::Based(_)
    )
}

fn is_control(word: &str) -> bool {
    matches!(word, "if" | "for" | "case" | "casex" | "casez" | "while" | "repeat")
}

fn ends_statement(text: &str) -> bool {
    let last_word = &text[text.len() - text.bytes().rev().take(16).take_while(|&byte| in_name(byte)).count()..];
    text.is_empty() || text.ends_with(';') || matches!(last_word, "begin" | "end" | "endcase" | "endmodule")
}

/// Only the last stretch is looked at, so that many macros in a row take no longer than their number.
fn without_line_marks(output: &str) -> &str {
    const MOST_BYTES: usize = 4096;
    let mut text = output[output.ceil_char_boundary(output.len().saturating_sub(MOST_BYTES))..].trim_end();
    while let Some(earlier) = text.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix("`line ") {
        text = earlier.trim_end();
    }
    text
}
