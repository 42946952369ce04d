//! What ordinary stimuli stir. A feature is soon exercised by them, and a Trojan must not be.
//!
//! 64 runs from reset go side by side, each with inputs of its own density and pace, so that some reach small addresses
//! and others long waits. The stimuli are always the same, so no verdict depends on a seed.

use laocoon_logic::{Lit, splat};
use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::graph::{Graph, Kind};
use super::rarity::in_bits;

const CYCLES: usize = 600;
const LEAST_SEEN: f64 = 10.0;
/// The runs in which a bus has few ones, very few, and few zeros.
const SPARSE: u64 = 0x6666_6666_6666_6666;
const VERY_SPARSE: u64 = 0x4444_4444_4444_4444;
const DENSE: u64 = 0x0808_0808_0808_0808;
/// The runs in which inputs change about once in 8 cycles, and once in 64.
const SLOW: u64 = 0xffff_ffff_0000_0000;
const VERY_SLOW: u64 = 0xffff_0000_0000_0000;

#[derive(Clone, Copy, Default)]
struct Tally {
    ones: u32,
    /// Of a register.
    changes: u32,
    /// The runs in which the node was ever 0, and ever 1.
    seen: [u64; 2],
}

pub struct Activity {
    tallies: Vec<Tally>,
    /// For each word, the runs in which any of its bits moved.
    moved: Vec<u64>,
}

/// `turn` picks the runs in which it leans either way.
fn input_value(turn: u32, last: u64, rng: &mut Xoshiro256PlusPlus) -> u64 {
    let mut rare = |bits: usize| (0..bits).fold(u64::MAX, |word, _| word & rng.next_u64());
    let [sparse, very_sparse, dense] = [SPARSE, VERY_SPARSE, DENSE].map(|runs| runs.rotate_left(turn));
    let value = rare(1) & (rare(2) | !sparse) & (rare(2) | !very_sparse) | !rare(3) & dense;
    let changes = (rare(3) | !SLOW) & (rare(3) | !VERY_SLOW);
    value & changes | last & !changes
}

impl Activity {
    /// Registers start `idle`, and `resets` stay off. Operators that are not taken apart give random results.
    pub fn new(graph: &Graph, idle: &[bool], resets: &[Lit]) -> Self {
        let [mut rng, mut results] = [0, 1].map(Xoshiro256PlusPlus::seed_from_u64);
        let mut values: Vec<_> = idle.iter().map(|&value| splat(value)).collect();
        let mut tallies = vec![Tally::default(); graph.len()];
        let registers: Vec<_> = graph.of_kind(Kind::Register).collect();
        let is_free = |&input: &usize| resets.iter().all(|reset| reset.node() != input);
        let inputs: Vec<_> = graph.of_kind(Kind::Input).filter(is_free).collect();
        for reset in resets {
            values[reset.node()] = splat(reset.is_inverted());
        }
        let mut following = Vec::new();
        for _ in 0..CYCLES {
            for (&input, place) in inputs.iter().zip(0..) {
                // The bits of a bus lean together, and one-bit inputs each in other runs than their neighbours.
                let turn = if graph.is_wide(input) { 0 } else { place % 8 };
                values[input] = input_value(turn, values[input], &mut rng);
            }
            laocoon_core::vectorised(|| {
                for (node, tally) in tallies.iter_mut().enumerate() {
                    let value = match graph.kind(node) {
                        Kind::And | Kind::Xor | Kind::Mux => graph.in_lanes(node, |operand| values[operand]),
                        Kind::Result => results.next_u64(),
                        _ => values[node],
                    };
                    values[node] = value;
                    tally.ones += value.count_ones();
                    tally.seen = [tally.seen[0] | !value, tally.seen[1] | value];
                }
            });
            let next = registers.iter().map(|&register| graph.next(register));
            following.clear();
            following.extend(next.map(|lit| values[lit.node()] ^ splat(lit.is_inverted())));
            for (&register, &value) in registers.iter().zip(&following) {
                tallies[register].changes += (values[register] ^ value).count_ones();
                values[register] = value;
            }
        }
        let mut moved = vec![0; graph.signals.len()];
        for node in 1..graph.len() {
            let shown = if graph.kind(node) == Kind::Output { graph.operands(node)[0].node() } else { node };
            moved[graph.signal_id(node)] |= tallies[shown].seen[0] & tallies[shown].seen[1];
        }
        Self { tallies, moved }
    }

    /// The share of cycles in which a literal was true.
    fn share(&self, lit: Lit) -> f64 {
        let ones = f64::from(self.tallies[lit.node()].ones) / (64 * CYCLES) as f64;
        if lit.is_inverted() { 1.0 - ones } else { ones }
    }

    /// The same, if it was true often enough to tell.
    pub fn measured(&self, lit: Lit) -> Option<f64> {
        Some(self.share(lit)).filter(|&share| share >= self.unseen_below())
    }

    pub fn unseen_below(&self) -> f64 {
        LEAST_SEEN / (64 * CYCLES) as f64
    }

    /// How seldom a literal was true. One that never was gets two bits more than one that was once.
    pub fn bits(&self, lit: Lit) -> f64 {
        in_bits(self.share(lit).max(0.25 / (64 * CYCLES) as f64))
    }

    /// The share of the runs in which a literal was ever true.
    pub fn runs(&self, lit: Lit) -> f64 {
        f64::from(self.tallies[lit.node()].seen[usize::from(!lit.is_inverted())].count_ones()) / 64.0
    }

    /// The share of cycles in which a register bit changed.
    pub fn toggles(&self, register: usize) -> f64 {
        f64::from(self.tallies[register].changes) / (64 * CYCLES) as f64
    }

    /// The share of the runs in which a word changed.
    pub fn moving_runs(&self, word: usize) -> f64 {
        f64::from(self.moved[word].count_ones()) / 64.0
    }

    pub fn moves(&self, node: usize) -> bool {
        self.tallies[node].seen.iter().all(|&runs| runs != 0)
    }
}
