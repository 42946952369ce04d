//! Random choices, and random Verilog constants.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use rand::seq::IndexedRandom;
use rand::{Rng as _, SeedableRng};

use crate::builder::Rng;

/// Shared by reference, so that one expression may hold several draws.
pub struct Dice(RefCell<Rng>);

/// Words that people pick for a cheat code.
const MEMORABLE: [&str; 12] = [
    "DEADBEEF",
    "CAFEBABE",
    "A5",
    "5A",
    "AA",
    "55",
    "BAADF00D",
    "C0FFEE00",
    "12345678",
    "0123456789ABCDEF",
    "F0",
    "1337C0DE",
];

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(RefCell::new(Rng::seed_from_u64(seed)))
    }

    pub fn chance(&self, probability: f64) -> bool {
        self.0.borrow_mut().random_bool(probability)
    }

    pub fn within(&self, range: RangeInclusive<usize>) -> usize {
        self.0.borrow_mut().random_range(range)
    }

    pub fn below(&self, count: usize) -> usize {
        self.within(0..=count - 1)
    }

    pub fn pick<T: Clone>(&self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// One of several values, each given after its weight.
    pub fn among<T: Clone>(&self, choices: &[(u32, T)]) -> T {
        self.weighted(choices, |(weight, _)| f64::from(*weight)).expect("some weight is above 0").1.clone()
    }

    /// `None` if no weight is above 0.
    pub fn weighted<T>(&self, items: impl IntoIterator<Item = T>, weight: impl Fn(&T) -> f64) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        let weights: Vec<(usize, f64)> = items.iter().map(weight).enumerate().collect();
        let (index, _) = *weights.choose_weighted(&mut *self.0.borrow_mut(), |(_, weight)| *weight).ok()?;
        Some(items.swap_remove(index))
    }

    pub fn any<T>(&self, items: impl IntoIterator<Item = T>) -> Option<T> {
        self.weighted(items, |_| 1.0)
    }

    /// A number of up to 64 bits, whose top bit is 1.
    pub fn number(&self, width: usize) -> u64 {
        (self.0.borrow_mut().random::<u64>() | 1 << 63) >> (64 - width)
    }

    /// A literal with random digits, not all 0.
    pub fn irregular(&self, width: usize) -> String {
        let mut digits: Vec<u32> = (0..width.div_ceil(4)).map(|_| self.below(16) as u32).collect();
        *digits.last_mut().expect("a literal has a bit") |= u32::from(width < 8 || self.chance(0.1));
        hexadecimal(width, digits)
    }

    /// A literal as a person picks it: irregular, memorable, all ones or small.
    pub fn code(&self, width: usize) -> String {
        let digits = width.div_ceil(4);
        match self.below(20) {
            0..=4 if width >= 8 => {
                let word = self.pick(&MEMORABLE).chars().filter_map(|digit| digit.to_digit(16));
                hexadecimal(width, word.cycle().take(digits).collect())
            }
            5 | 6 => hexadecimal(width, vec![15; digits]),
            7 if width >= 16 => decimal(width, self.within(1..=300) as u64),
            8 if width >= 16 => hexadecimal(width, vec![self.within(1..=14) as u32; digits]),
            _ => self.irregular(width),
        }
    }
}

fn hexadecimal(width: usize, mut digits: Vec<u32>) -> String {
    digits[0] &= 15 >> (4 * digits.len() - width);
    let digits: String = digits.iter().filter_map(|&digit| char::from_digit(digit, 16)).collect();
    format!("{width}'h{digits}")
}

pub fn decimal(width: usize, value: u64) -> String {
    if width == 1 { format!("1'b{value}") } else { format!("{width}'d{value}") }
}

pub fn ones(width: usize) -> String {
    hexadecimal(width, vec![15; width.div_ceil(4)])
}

/// A literal with one bit set.
pub fn one_hot(width: usize, bit: usize) -> String {
    let mut digits = vec![0; width.div_ceil(4)];
    digits[width.div_ceil(4) - 1 - bit / 4] = 1 << (bit % 4);
    hexadecimal(width, digits)
}

/// The bits needed to count up to a value.
pub fn width_of(value: u64) -> usize {
    (64 - value.leading_zeros() as usize).max(1)
}
