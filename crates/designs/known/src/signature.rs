//! What a node does on 256 stimuli, which stands for its function.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use laocoon_logic::{Lit, Node, splat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Signature([u64; 4]);

/// A hash of a signature, of which the lowest bit tells it from its inverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Symbol(u64);

/// What a signature shares with its inverse. That of the constants is 0.
pub(crate) type Class = u64;

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
fn mix(seed: u64) -> u64 {
    let mut value = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

impl Signature {
    pub const LANES: usize = 256;

    pub fn constant(value: bool) -> Self {
        Self([splat(value); 4])
    }

    /// Fixed by `stream` and `index`, and 1 in half of the lanes.
    pub fn random(stream: u8, index: usize) -> Self {
        Self(from_fn(|word| mix((u64::from(stream) << 56) + ((index as u64) << 2) + word as u64 + 1)))
    }

    pub fn lane(lane: usize) -> Self {
        Self(from_fn(|word| u64::from(word == lane / 64) << (lane % 64)))
    }

    /// The value of an AND or an XOR.
    #[inline]
    pub fn of(node: Node, value: impl Fn(Lit) -> Self) -> Self {
        match node {
            Node::And(a, b) => value(a) & value(b),
            Node::Xor(a, b) => value(a) ^ value(b),
            Node::Leaf => Self::constant(false),
        }
    }

    #[inline]
    pub fn inverted_if(self, invert: bool) -> Self {
        self ^ Self::constant(invert)
    }

    /// `high` in the lanes where this is 1, and `low` in the others.
    #[inline]
    pub fn select(self, low: Self, high: Self) -> Self {
        (self & high) | (!self & low)
    }

    #[inline]
    pub fn symbol(self) -> Symbol {
        let phase = self.0[0] & 1;
        let words = self.inverted_if(phase == 1).0;
        let hash = words.iter().fold(0, |hash, &word| mix(hash ^ word));
        Symbol(hash << 1 | phase)
    }

    #[inline]
    pub fn class(self) -> Class {
        self.symbol().class()
    }
}

impl Symbol {
    #[inline]
    pub fn class(self) -> Class {
        self.0 >> 1
    }

    #[inline]
    pub fn phase(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn inverted_if(self, invert: bool) -> Self {
        Self(self.0 ^ u64::from(invert))
    }
}

macro_rules! lanewise {
    ($operator:ident, $method:ident) => {
        impl $operator for Signature {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    };
}

lanewise!(BitAnd, bitand);
lanewise!(BitOr, bitor);
lanewise!(BitXor, bitxor);

impl Not for Signature {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.inverted_if(true)
    }
}
