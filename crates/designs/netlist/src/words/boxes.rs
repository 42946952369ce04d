//! Cells whose contents were not delivered.

use super::build::Builder;
use super::design::{Bit, Word};
use super::op::{BoxPin, Op};
use crate::cell::Direction;

impl Builder {
    /// Adds a box with a word on each pin.
    pub fn add_box(&mut self, name: &str, cell: &str, connections: Vec<(&str, Direction, Word)>) {
        let pin = |(name, direction, word): &(&str, Direction, Word)| BoxPin {
            name: (*name).to_owned(),
            direction: *direction,
            width: word.len(),
        };
        let op = Op::Box { cell: cell.to_owned(), pins: connections.iter().map(pin).collect() };
        self.add_instance(name, op, connections.into_iter().map(|(_, direction, word)| (direction, word)));
    }

    /// Wires an [`Op::Instance`] or an [`Op::Box`].
    pub fn add_instance(&mut self, name: &str, op: Op, ports: impl IntoIterator<Item = (Direction, Word)>) {
        let mut inputs = Vec::new();
        let mut output = Word::new();
        for (direction, word) in ports {
            if direction != Direction::Input {
                output.extend(word.iter().map(|&bit| if bit.is_net() { bit } else { self.net() }));
            }
            if direction != Direction::Output {
                inputs.push(word);
            }
        }
        self.drive(name, op, inputs, output);
    }
}

/// Guesses the direction of undeclared pins from what else is on their nets.
pub(crate) struct Guess {
    driven: Vec<bool>,
    undeclared_pins: Vec<u32>,
}

impl Guess {
    pub fn new<'a>(builder: &Builder, undeclared: impl Iterator<Item = &'a Word>) -> Self {
        let mut undeclared_pins = vec![0; builder.module.bit_count];
        undeclared.flatten().for_each(|bit| undeclared_pins[bit.index()] += 1);
        Self { driven: builder.driven(), undeclared_pins }
    }

    /// An inout where another undeclared pin could be the driver.
    pub fn direction(&self, word: &[Bit]) -> Direction {
        if word.iter().all(|bit| self.driven[bit.index()]) {
            Direction::Input
        } else if word.iter().all(|bit| !self.driven[bit.index()] && self.undeclared_pins[bit.index()] == 1) {
            Direction::Output
        } else {
            Direction::Inout
        }
    }
}
