//! An unrolled AES-128 core, and Trojans that behave like four of Trust-Hub's.
//!
//! Each Trojan leaks the key by code division: eight key bits, each mixed with a bit of a 20-bit shift
//! register, drive eight flip-flops apiece. They differ in what starts them, and in where they lie.

use std::str::FromStr;

use laocoon_traces::AesRound;
use rand::Rng;
use serde::Serialize;

use super::recording::generator;
use super::{Circuit, Design, SLOTS, Stimulus};

/// Two idle cycles, the load, ten rounds, the output, and two more idle cycles.
const CYCLES: usize = 16;
const LOAD: usize = 2;
const OUTPUT: usize = LOAD + 11;
const KEY: u128 = 0x2b7e151628aed2a6abf7158809cf4f3c;
/// The clock tree's load for each flip-flop that it drives, and the core's flip-flops.
const CLOCK_LOAD: f64 = 0.1;
const FLIP_FLOPS: f64 = 1408.0;
/// Their clock is gated while the payload rests.
const PAYLOAD_FLIP_FLOPS: f64 = 84.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum AesTrojan {
    /// Always on.
    T100,
    /// Waits for one plaintext.
    T1000,
    /// Waits for four plaintexts in a row.
    T1100,
    /// Counts encryptions.
    T1200,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TrojanState {
    /// Not in the design.
    Disabled,
    /// Only its trigger runs. T100 has none, and leaks all the same.
    Dormant,
    Triggered,
}

impl TrojanState {
    pub const ALL: [Self; 3] = [Self::Disabled, Self::Dormant, Self::Triggered];

    pub fn name(self) -> &'static str {
        ["disabled", "dormant", "triggered"][self as usize]
    }
}

impl AesTrojan {
    pub const ALL: [Self; 4] = [Self::T100, Self::T1000, Self::T1100, Self::T1200];
}

impl FromStr for AesTrojan {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::ALL
            .into_iter()
            .find(|trojan| format!("{trojan:?}").eq_ignore_ascii_case(text))
            .ok_or("expected T100, T1000, T1100 or T1200")
    }
}

#[derive(Clone, Debug, Default)]
pub struct Aes {
    trojans: Vec<(AesTrojan, TrojanState)>,
    size: f64,
}

impl Aes {
    pub fn clean() -> Self {
        Self::default()
    }

    /// Any mix of Trojans. At `size` 1 the payload adds about 8% to a round's switching.
    pub fn with(trojans: &[(AesTrojan, TrojanState)], size: f64) -> Self {
        Self { trojans: trojans.iter().copied().filter(|(_, state)| *state != TrojanState::Disabled).collect(), size }
    }
}

struct Die {
    design: Aes,
    /// Each round is its own hardware, so each slot of each cycle has its own variation.
    factors: [[f64; SLOTS]; CYCLES],
    trojan_factor: f64,
}

impl Design for Aes {
    fn cycles(&self) -> usize {
        CYCLES
    }

    fn make(&self, variation: &mut dyn FnMut() -> f64) -> Box<dyn Circuit> {
        let factors = std::array::from_fn(|_| std::array::from_fn(|_| variation()));
        Box::new(Die { design: self.clone(), factors, trojan_factor: self.size * variation() })
    }
}

fn ones(bits: u128) -> f64 {
    bits.count_ones().into()
}

fn plaintext(stimulus: &Stimulus) -> u128 {
    generator(stimulus.inputs, &[]).random()
}

impl Circuit for Die {
    fn plaintext_and_key(&self, stimulus: &Stimulus) -> Option<[u128; 2]> {
        Some([plaintext(stimulus), KEY])
    }

    fn switch(&self, stimuli: &[Stimulus], loads: &mut [[f64; SLOTS]]) {
        for (stimulus, loads) in stimuli.iter().zip(loads.chunks_mut(CYCLES)) {
            let plaintext = plaintext(stimulus);
            self.encrypt(plaintext, loads);
            for &(trojan, state) in &self.design.trojans {
                self.run_trojan(trojan, state, plaintext, stimulus, loads);
            }
        }
    }
}

impl Die {
    /// Each stage starts from zero, so a bit that is set is a bit that switches.
    fn encrypt(&self, plaintext: u128, loads: &mut [[f64; SLOTS]]) {
        let rounds = AesRound::all(plaintext, KEY);
        loads[LOAD][1..3].copy_from_slice(&[ones(plaintext), 0.5 * ones(rounds[0].input)]);
        for (round, loads) in rounds.iter().zip(&mut loads[LOAD + 1..]) {
            // An S-box is several gates deep, and its inner nets switch with its inputs and its outputs.
            let stages = [
                ones(round.input),
                1.5 * ones(round.input ^ round.substituted),
                1.5 * ones(round.substituted),
                ones(round.key),
                ones(round.mixed),
                0.5 * ones(round.output()),
            ];
            loads[1..7].copy_from_slice(&stages);
        }
        loads[OUTPUT][1] = ones(rounds[9].output());
        for (loads, factors) in loads.iter_mut().zip(&self.factors) {
            loads[0] = CLOCK_LOAD * FLIP_FLOPS;
            loads.iter_mut().zip(factors).for_each(|(load, factor)| *load *= factor);
        }
    }

    fn run_trojan(
        &self,
        trojan: AesTrojan,
        state: TrojanState,
        plaintext: u128,
        stimulus: &Stimulus,
        loads: &mut [[f64; SLOTS]],
    ) {
        let history: u128 = generator(stimulus.history, &[trojan as u64]).random();
        // A comparator's first gates switch for each bit that matches, its later ones for each nibble.
        let compare = |wanted: u128| 0.25 * ones(!(plaintext ^ wanted));
        let patterns = [0x00112233445566778899aabbccddeeff, 0x3243f6a8885a308d313198a2e0370734, 0, 1];
        let (flip_flops, trigger_cycle, trigger_load, first_cycle) = match trojan {
            AesTrojan::T100 => (0.0, LOAD, 0.0, 0),
            AesTrojan::T1000 => (1.0, LOAD, compare(patterns[0]), LOAD),
            AesTrojan::T1100 => (4.0, LOAD, patterns.map(compare).iter().sum(), LOAD + 1),
            AesTrojan::T1200 => (128.0, OUTPUT, 2.0 * ones(history ^ history.wrapping_add(1)), 0),
        };
        let slot = 1 + trojan as usize;
        let at_work = stimulus.active && (state == TrojanState::Triggered || trojan == AesTrojan::T100);
        let clocked = flip_flops + if at_work { PAYLOAD_FLIP_FLOPS } else { 0.0 };
        loads.iter_mut().for_each(|loads| loads[0] += self.trojan_factor * CLOCK_LOAD * clocked);
        loads[trigger_cycle][slot + 1] += self.trojan_factor * trigger_load;
        if !at_work {
            return;
        }
        let mut register = (if trojan == AesTrojan::T100 { history } else { plaintext } as u32 & 0xf_ffff).max(1);
        for loads in &mut loads[first_cycle..] {
            let feedback = (register & 0b1000_1000_1000_0001).count_ones() & 1;
            let next = register >> 1 | feedback << 19;
            let changed = register ^ next;
            loads[slot] += self.trojan_factor * f64::from(changed.count_ones() + 8 * (changed & 0xff).count_ones());
            register = next;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn total_load(design: &Aes, active: bool) -> f64 {
        let mut loads = [[0.0; SLOTS]; CYCLES];
        design.make(&mut || 1.0).switch(&[Stimulus { inputs: 1, history: 2, active }], &mut loads);
        loads.as_flattened().iter().sum()
    }

    #[test]
    fn a_trojan_draws_more_in_each_state() {
        for trojan in AesTrojan::ALL {
            let [disabled, dormant, triggered] =
                TrojanState::ALL.map(|state| total_load(&Aes::with(&[(trojan, state)], 1.0), true));
            assert_eq!(disabled, total_load(&Aes::clean(), true));
            assert!(disabled < dormant && (dormant < triggered) == (trojan != AesTrojan::T100), "{trojan:?}");
            assert!(total_load(&Aes::with(&[(trojan, TrojanState::Triggered)], 1.0), false) < triggered);
        }
    }
}
