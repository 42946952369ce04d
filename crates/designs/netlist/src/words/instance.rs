//! One instance of a built-in cell, as the code that defines the cell sees it.

use super::build::{Builder, number, resized};
use super::design::{Bit, Word};
use super::error::Problem;
use super::parameter::Value;
use crate::source::excerpt;

pub(crate) struct Instance<'a> {
    pub cell: &'a str,
    /// Empty unless the source names it.
    pub name: &'a str,
    pub parameters: Vec<(&'a str, &'a Value<'a>)>,
    pub connections: Vec<(&'a str, Word)>,
}

impl Instance<'_> {
    pub fn connected(&self, pin: &str) -> Option<&[Bit]> {
        self.connections.iter().find(|(name, _)| *name == pin).map(|(_, word)| &word[..])
    }

    pub fn word(&self, pin: &str) -> Result<&[Bit], Problem> {
        self.connected(pin).ok_or_else(|| Problem::Syntax(format!("its pin `{pin}` is not connected")))
    }

    /// For a pin that can have no bits, which Yosys then leaves out of the Verilog that it writes.
    pub fn optional(&self, pin: &str) -> &[Bit] {
        self.connected(pin).unwrap_or_default()
    }

    pub fn sized(&self, pin: &str, width: usize) -> Result<&[Bit], Problem> {
        let word = if width == 0 { self.optional(pin) } else { self.word(pin)? };
        if word.len() != width {
            return Err(Problem::Syntax(format!("its pin `{pin}` has {} bits, not {width}", word.len())));
        }
        Ok(word)
    }

    pub fn bit(&self, pin: &str) -> Result<Bit, Problem> {
        Ok(self.sized(pin, 1)?[0])
    }

    /// The nets of an output, which may be left open.
    pub fn output(&self, pin: &str) -> Result<&[Bit], Problem> {
        let word = self.optional(pin);
        if !word.iter().all(|bit| bit.is_net()) {
            return Err(Problem::Syntax(format!("its output `{}` is also driven by a constant", excerpt(pin))));
        }
        Ok(word)
    }

    /// Puts `value` on an output, with zeros above it.
    pub fn drive(&self, builder: &mut Builder, pin: &str, value: &[Bit]) -> Result<(), Problem> {
        let output = self.output(pin)?;
        builder.join(output, &resized(value, output.len(), false));
        Ok(())
    }

    pub fn parameter(&self, name: &str) -> Option<&Value<'_>> {
        self.parameters.iter().find(|(key, _)| *key == name).map(|(_, value)| *value)
    }

    /// Empty where the parameter is not given.
    pub fn constant(&self, name: &str) -> Result<Word, Problem> {
        let bits = self.parameter(name).map_or(Some(Word::new()), Value::bits);
        bits.ok_or_else(|| Problem::Syntax(format!("its parameter `{name}` is not a number")))
    }

    pub fn number(&self, name: &str) -> Result<usize, Problem> {
        let value = number(&self.constant(name)?).and_then(|value| u32::try_from(value).ok());
        value
            .map(|value| value as usize)
            .ok_or_else(|| Problem::Syntax(format!("its parameter `{name}` is out of range")))
    }

    /// A parameter that is on or off, and `default` where it is not given.
    pub fn flag(&self, name: &str, default: bool) -> bool {
        self.parameter(name).map_or(default, |value| value.0.contains('1'))
    }
}
