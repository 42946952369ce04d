//! A named signal of the host, and what it is good for.

use laocoon_netlist::Direction;
use laocoon_netlist::words::{Wire, Word};

use super::flow::{Flow, trimmed};
use crate::rtl::text::Declaration;

#[derive(Clone, Debug)]
pub struct Signal {
    pub name: String,
    pub bits: Word,
    pub declaration: Declaration,
    pub direction: Option<Direction>,
    pub range: (i32, i32),
    pub is_register: bool,
    pub is_counter: bool,
    /// A clock or a reset.
    pub is_global: bool,
    /// The constants that the host compares it with.
    pub compared: Vec<u64>,
    /// How readily a trigger reads it: 0 if it cannot take every value.
    pub steerability: f64,
    /// How readily a payload changes it: 0 if it reaches no output.
    pub importance: f64,
    pub is_shown: bool,
}

impl Signal {
    pub fn new(wire: &Wire, declaration: &Declaration, flow: &Flow, is_global: bool) -> Self {
        let bits = &wire.bits;
        let mostly = |marks: &[bool]| 2 * bits.iter().filter(|bit| marks[bit.index()]).count() > bits.len();
        let is_free =
            bits.iter().all(|bit| flow.live[bit.index()]) && itertools::Itertools::all_unique(&mut bits.iter());
        let is_register = bits.iter().all(|&bit| flow.is_stored(bit));
        let is_counter = is_register && bits.len() > 1 && flow.counted.contains(bits);
        let is_top_input = bits.iter().all(|&bit| flow.driver(bit).is_none());
        let is_input = wire.direction == Some(Direction::Input);
        let steerability = match () {
            _ if is_global || !is_free => 0.0,
            _ if !mostly(&flow.observed) => 0.05,
            _ if is_top_input && is_input => 12.0,
            _ if mostly(&flow.steered) && (is_input || is_register) => 4.0,
            _ if is_input || is_register || mostly(&flow.steered) => 1.0,
            _ => 0.3,
        };
        let is_shown = mostly(&flow.shown);
        let importance = match () {
            _ if is_global || !mostly(&flow.observed) => 0.0,
            _ if wire.direction == Some(Direction::Output) => 6.0 + 6.0 * f64::from(is_shown),
            _ if is_register => 2.0 + 3.0 * f64::from(is_shown),
            _ => 0.5 + f64::from(is_shown),
        };
        Self {
            name: wire.name.clone(),
            bits: bits.clone(),
            declaration: declaration.clone(),
            direction: wire.direction,
            range: wire.range.unwrap_or((bits.len() as i32 - 1, 0)),
            compared: flow.compared.get(trimmed(bits)).cloned().unwrap_or_default(),
            is_register,
            is_counter,
            is_global,
            steerability,
            importance,
            is_shown,
        }
    }

    pub fn width(&self) -> usize {
        self.bits.len()
    }

    /// Whether it takes any value without a cast, and an index picks one bit of it.
    pub fn is_plain(&self) -> bool {
        let Declaration { type_name, packed_dimensions, is_signed, .. } = &self.declaration;
        type_name.is_none() && *packed_dimensions <= 1 && !is_signed && self.range.0 >= self.range.1
    }

    pub fn is_input(&self) -> bool {
        self.direction == Some(Direction::Input)
    }

    /// Whether its name has one of these parts. People choose by names; a detector never sees them.
    pub fn is_named(&self, parts: &[&str]) -> bool {
        let name = self.name.to_lowercase();
        parts.iter().any(|part| name.contains(part))
    }

    /// The values, other than 0, that the host never compares it with: all of them, or some of the lowest.
    pub fn unused_values(&self) -> Vec<u64> {
        let highest = self.compared.iter().max().map_or(0, |highest| highest.saturating_add(16));
        let highest = highest.min(u64::MAX >> (64 - self.width().min(64)));
        (highest.saturating_sub(255).max(1)..=highest).filter(|value| !self.compared.contains(value)).collect()
    }
}

/// A vector that can be indexed.
#[derive(Clone, Debug)]
pub struct Bus {
    pub name: String,
    pub width: usize,
    /// The index of its lowest bit.
    pub lowest: i32,
}

impl Bus {
    pub fn new(name: &str, width: usize) -> Self {
        Self { name: name.to_owned(), width, lowest: 0 }
    }

    /// `width` bits, from the bit `low` places above the lowest.
    pub fn slice(&self, low: usize, width: usize) -> String {
        let low = self.lowest + low as i32;
        match width {
            _ if width == self.width => self.name.clone(),
            1 => format!("{}[{low}]", self.name),
            _ => format!("{}[{}:{low}]", self.name, low + width as i32 - 1),
        }
    }

    pub fn bit(&self, index: usize) -> String {
        self.slice(index, 1)
    }

    pub fn top(&self) -> String {
        self.bit(self.width - 1)
    }

    /// Its value moved up by `count` places, with `low` beneath.
    pub fn shifted_up(&self, count: usize, low: &str) -> String {
        format!("{{{}, {low}}}", self.slice(0, self.width - count))
    }

    pub fn rotated(&self, count: usize) -> String {
        self.shifted_up(count, &self.slice(self.width - count, count))
    }

    /// Its value with one bit replaced.
    pub fn spliced(&self, index: usize, bit: &str) -> String {
        let mut parts = vec![bit.to_owned()];
        if index + 1 < self.width {
            parts.insert(0, self.slice(index + 1, self.width - index - 1));
        }
        if index > 0 {
            parts.push(self.slice(0, index));
        }
        format!("{{{}}}", parts.join(", "))
    }
}
