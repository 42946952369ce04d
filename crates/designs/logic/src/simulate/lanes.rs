//! One bit for each of many simulations that run side by side.

use std::array;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use laocoon_netlist::Algebra;
use rand::RngCore;

use crate::cycle::Sequential;

const WORDS: usize = 8;
/// The simulations in one batch. It is the same on every processor, so that results are too.
pub const LANES: usize = 64 * WORDS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub struct Lanes(pub [u64; WORDS]);

impl Lanes {
    pub const ZERO: Self = Self([0; WORDS]);
    pub const ONE: Self = Self([u64::MAX; WORDS]);

    #[inline(always)]
    pub fn splat(value: bool) -> Self {
        Self([u64::from(value).wrapping_neg(); WORDS])
    }

    /// Each lane is 1 with this probability, rounded to 16 bits.
    pub fn random(rng: &mut impl RngCore, probability: f64) -> Self {
        let numerator = (probability * 65536.0).round() as u32;
        // Each binary digit halves the probability so far, and adds a half if it is 1.
        (numerator.trailing_zeros()..16).fold(Self::splat(numerator >= 65536), |so_far, digit| {
            let fair = Self(array::from_fn(|_| rng.next_u64()));
            if numerator >> digit & 1 == 1 { so_far | fair } else { so_far & fair }
        })
    }

    #[inline]
    pub fn get(self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) != 0
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// The lowest lane that is 1.
    pub fn first(self) -> Option<usize> {
        self.0.iter().position(|&word| word != 0).map(|word| 64 * word + self.0[word].trailing_zeros() as usize)
    }

    /// `high` in the lanes that are 1, and `low` in the others.
    #[inline(always)]
    pub fn select(self, low: Self, high: Self) -> Self {
        low ^ (self & (low ^ high))
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident) => {
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for word in 0..WORDS {
                    self.0[word] = self.0[word].$method(other.0[word]);
                }
                self
            }
        }
    };
}

operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

impl Not for Lanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ONE
    }
}

/// Boolean operators, lane by lane.
pub(super) struct Bitwise;

impl Algebra for Bitwise {
    type Value = Lanes;

    #[inline(always)]
    fn constant(&mut self, value: bool) -> Lanes {
        Lanes::splat(value)
    }

    #[inline(always)]
    fn not(&mut self, a: Lanes) -> Lanes {
        !a
    }

    #[inline(always)]
    fn and(&mut self, a: Lanes, b: Lanes) -> Lanes {
        a & b
    }

    #[inline(always)]
    fn or(&mut self, a: Lanes, b: Lanes) -> Lanes {
        a | b
    }

    #[inline(always)]
    fn xor(&mut self, a: Lanes, b: Lanes) -> Lanes {
        a ^ b
    }
}

impl Sequential for Bitwise {
    #[inline(always)]
    fn mux(&mut self, select: Lanes, low: Lanes, high: Lanes) -> Lanes {
        select.select(low, high)
    }
}
