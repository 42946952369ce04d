//! The value that an instance gives a parameter.

use std::borrow::Cow;

use super::build::number;
use super::design::{Bit, Word};

/// Text, or a constant written as binary digits from the most significant. Text that looks like one ends in a space.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Value<'a>(pub Cow<'a, str>);

impl Value<'_> {
    pub fn bits(&self) -> Option<Word> {
        self.0.bytes().rev().map(digit).collect()
    }

    /// As [`Self::bits`], and also for text that spells a number, as FPGA tools write: `0x1F`, `0b01` or `8'h1f`.
    /// Bare digits are none, since tools differ on their base.
    pub fn spelled_bits(&self) -> Option<Word> {
        let text = self.text();
        let has_base = text.len() == 1 || text.contains(['\'', 'x']) || text.starts_with("0b");
        self.bits().or_else(|| if has_base { Value::literal(text)?.bits() } else { None })
    }

    /// As [`Self::text`], and also for a constant whose bytes are the characters.
    pub fn spelled_text(&self) -> String {
        match self.bits() {
            Some(bits) if bits.len() % 8 == 0 => {
                let codes = bits.chunks(8).rev().filter_map(number).filter(|&code| code != 0);
                codes.map(|code| char::from(code as u8)).collect()
            }
            _ => self.text().trim_end().to_owned(),
        }
    }

    pub fn of_text(text: &str) -> Value<'static> {
        let looks_binary = text.trim_end().bytes().all(|character| digit(character).is_some());
        Value(if looks_binary { format!("{text} ") } else { text.to_owned() }.into())
    }

    /// The constant that a Verilog number, or one that starts with `0x` or `0b`, spells. It has no more bits than digits.
    pub fn literal(text: &str) -> Option<Value<'static>> {
        let text: String = text.chars().filter(|&c| c != '_' && c != ' ').map(|c| c.to_ascii_lowercase()).collect();
        let (size, based) = match text.split_once('\'') {
            Some(("", based)) => (usize::MAX, based),
            Some((size, based)) => (size.parse().ok()?, based),
            None if text.starts_with("0x") || text.starts_with("0b") => (usize::MAX, &text[1..]),
            None => {
                return Some(Value(
                    format!("{:032b}", text.parse::<i64>().ok().filter(|&n| n >> 32 == 0 || n >> 31 == -1)? as u32)
                        .into(),
                ));
            }
        };
        let (base, digits) =
            based.trim_start_matches('s').split_at_checked(1).filter(|(_, digits)| !digits.is_empty())?;
        let spread = |width: usize| {
            let bits = |c: char| match c {
                'x' | 'z' | '?' => Some("x".repeat(width)),
                _ => Some(format!("{:0width$b}", c.to_digit(1 << width)?)),
            };
            digits.chars().map(bits).collect::<Option<String>>()
        };
        let mut binary = match base {
            "b" => spread(1)?,
            "o" => spread(3)?,
            "h" | "x" => spread(4)?,
            "d" => format!("{:032b}", digits.parse::<u128>().ok()?),
            _ => return None,
        };
        Some(Value(binary.split_off(binary.len().saturating_sub(size)).into()))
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
