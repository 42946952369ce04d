//! The value that an instance gives a parameter.

use std::borrow::Cow;

use super::design::{Bit, Word};

/// Text, or a constant written as binary digits from the most significant. Text that looks like one ends in a space.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Value<'a>(pub Cow<'a, str>);

impl Value<'_> {
    pub fn bits(&self) -> Option<Word> {
        self.0.bytes().rev().map(digit).collect()
    }

    pub fn text(&self) -> &str {
        self.0.strip_suffix(' ').unwrap_or(&self.0)
    }
}

pub(crate) fn digit(character: u8) -> Option<Bit> {
    match character {
        b'0' => Some(Bit::ZERO),
        b'1' => Some(Bit::ONE),
        b'x' | b'-' => Some(Bit::UNKNOWN),
        b'z' => Some(Bit::FLOATING),
        _ => None,
    }
}
