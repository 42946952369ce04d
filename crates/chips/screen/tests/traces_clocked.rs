//! Screening on long traces of a clocked circuit: other clocks, full resolution, and the data that it works on.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use laocoon_screen::traces::{Inputs, Reference, TraceScreening, screen};
use laocoon_screen::{FalseAlarmRate, TraceSignature, Verdict};
use laocoon_tables::ReadError;
use laocoon_traces::{AesRound, Block, Buffer, Capture, InMemory, Stimuli, TraceInfo, TraceSet, TraceSource};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

const KEY: u128 = 0x2b7e151628aed2a6abf7158809cf4f3c;

/// A pulse every 12 samples, in noise of 1.
#[derive(Clone, Copy)]
struct Chip {
    samples: usize,
    traces: usize,
    /// The cycles that have passed, times 12, given the numbers of a trace and a sample.
    time: fn(usize, f64) -> f64,
    added: fn(usize, usize) -> f64,
    /// How much each set bit of an S-box's output adds to a pulse.
    leak: f64,
    fixed_plaintext: Option<u128>,
    keeps_plaintexts: bool,
}

const USUAL: Chip = Chip {
    samples: 4000,
    traces: 16,
    time: |_, sample| sample,
    added: |_, _| 0.0,
    leak: 0.0,
    fixed_plaintext: None,
    keeps_plaintexts: false,
};

struct WithStimuli(InMemory<f64>, Stimuli);

impl TraceSource for WithStimuli {
    fn info(&self) -> &TraceInfo {
        self.0.info()
    }

    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        self.0.read(traces, buffer)
    }

    fn stimuli_of(&self, traces: Range<usize>) -> Result<Stimuli, ReadError> {
        Ok(self.1.of_traces(traces))
    }
}

fn capture(number: u64, chip: Chip) -> Capture {
    let mut design = Xoshiro256PlusPlus::seed_from_u64(1000);
    let heights: Vec<f64> = (0..chip.samples / 8).map(|_| design.random_range(10.0..25.0)).collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(number);
    let mut samples = Vec::new();
    let mut plaintexts = Vec::new();
    for trace in 0..chip.traces {
        let plaintext = chip.fixed_plaintext.unwrap_or(rng.random());
        let rounds = AesRound::all(plaintext, KEY);
        plaintexts.push(plaintext.to_be_bytes());
        for sample in 0..chip.samples {
            let cycles = (chip.time)(trace, sample as f64) / 12.0;
            let cycle = cycles as usize;
            let ones = f64::from(rounds[cycle / 16 % 10].substituted.to_be_bytes()[cycle % 16].count_ones());
            let pulse = (heights[cycle] + chip.leak * (ones - 4.0)) * (PI * cycles).sin().powi(4);
            samples.push(pulse + rng.sample::<f64, _>(StandardNormal) + (chip.added)(trace, sample));
        }
    }
    let mut stimuli = Stimuli::default();
    if chip.keeps_plaintexts {
        stimuli.plaintexts = Some(Array2::from(plaintexts));
        stimuli.keys = Some(Array2::from(vec![KEY.to_be_bytes(); chip.traces]));
    }
    Capture::new(&number.to_string(), None, None, WithStimuli(InMemory::new(samples, chip.samples), stimuli))
}

fn set(chips: &[Chip], first: u64) -> TraceSet {
    TraceSet::join(chips.iter().zip(first..).map(|(&chip, number)| capture(number, chip))).unwrap()
}

/// Many clean chips are judged here, so at a rate that makes it unlikely that chance flags any.
fn rate() -> FalseAlarmRate {
    FalseAlarmRate::new(0.001).unwrap()
}

fn judge(lot: &[Chip], golden: &[Chip]) -> TraceScreening {
    screen(Inputs { lot: set(lot, 0), golden: Some(set(golden, 100)), baseline: None }, &[], rate(), &|_, _| {})
        .unwrap()
}

fn verdicts(result: &TraceScreening) -> Vec<Verdict> {
    result.screening.chips.iter().map(|chip| chip.verdict).collect()
}

fn pulse(_: usize, sample: usize) -> f64 {
    5.0 * f64::from((2000..2020).contains(&sample))
}

#[test]
fn another_clock_is_neither_a_trojan_nor_a_blindfold() {
    let clocks: [fn(usize, f64) -> f64; 4] =
        [|_, sample| 1.0002 * sample, |_, sample| 0.998 * sample, |_, sample| 1.01 * sample, |_, sample| 0.98 * sample];
    let lot = clocks.map(|time| Chip { time, ..USUAL });
    let result = judge(&lot, &[USUAL; 8]);
    assert_eq!(verdicts(&result), [Verdict::Clear; 4], "{:?}", result.screening.chips);
    for (found, ppm) in result.clocks.iter().zip([200.0, -2000.0, 10_000.0, -20_000.0]) {
        assert!((found.ppm - ppm).abs() < 20.0, "{found:?}");
    }
    let golden = [lot, lot].concat();
    assert_eq!(
        verdicts(&judge(&[USUAL, Chip { added: pulse, ..lot[2] }], &golden)),
        [Verdict::Clear, Verdict::Suspect]
    );
}

#[test]
fn a_clock_that_wanders_in_each_trace_is_followed() {
    let wandering =
        Chip { time: |trace, sample| sample + 4.0 + 4.0 * (sample / 400.0 + 2.4 * trace as f64).sin(), ..USUAL };
    let faint = |_, sample| 0.3 * pulse(0, sample);
    let result = judge(&[wandering, Chip { added: faint, ..wandering }], &[wandering; 8]);
    assert_eq!(verdicts(&result), [Verdict::Clear, Verdict::Suspect]);
}

#[test]
fn long_traces_are_examined_at_full_resolution_also_from_a_stored_reference() {
    let long = Chip { samples: 40_000, ..USUAL };
    // Averaging each three samples cancels both.
    let tone = |trace, sample| (TAU * sample as f64 / 3.0 + (trace * trace) as f64).sin();
    let ringing = |_, sample| match sample {
        30_000 => 8.0,
        30_001 => -8.0,
        _ => 0.0,
    };
    let lot = set(&[long, Chip { added: tone, ..long }, Chip { added: ringing, ..long }], 0);
    let stored = serde_json::to_string(&Reference::fit(&set(&[long], 100), &[], &|_, _| {}).unwrap()).unwrap();
    let result = serde_json::from_str::<Reference>(&stored).unwrap().judge(&lot, rate(), &|_, _| {}).unwrap();
    assert_eq!(verdicts(&result)[..2], [Verdict::Clear, Verdict::Suspect]);
    let [tone, ringing] = [1, 2].map(|chip| &result.screening.chips[chip].locations[0]);
    assert!(tone.signature == TraceSignature::Tone && (tone.amplitude.unwrap() - 1.0).abs() < 0.25, "{tone:?}");
    assert!(ringing.start >= 30_000 && ringing.end <= 30_002, "{ringing:?}");
}

#[test]
fn other_data_is_no_trojan() {
    for keeps_plaintexts in [false, true] {
        let random = Chip { samples: 1200, traces: 40, leak: 2.0, keeps_plaintexts, ..USUAL };
        let fixed = Chip { fixed_plaintext: Some(7), ..random };
        for (lot, golden) in [(fixed, random), (random, fixed)] {
            assert_ne!(verdicts(&judge(&[lot], &[golden; 8])), [Verdict::Suspect], "{keeps_plaintexts}");
        }
        if keeps_plaintexts {
            let another = Chip { fixed_plaintext: Some(8), ..fixed };
            assert_eq!(verdicts(&judge(&[another, fixed], &[fixed; 8])), [Verdict::Inconclusive, Verdict::Clear]);
        }
    }
}

#[test]
fn plaintexts_show_a_trojan_that_the_data_hides() {
    let random = Chip { samples: 1200, traces: 40, leak: 6.0, ..USUAL };
    let [without, with] = [false, true].map(|keeps_plaintexts| {
        let chip = Chip { keeps_plaintexts, ..random };
        judge(&[chip, Chip { added: |_, sample| 1.5 * f64::from((600..612).contains(&sample)), ..chip }], &[chip; 8])
    });
    assert_eq!(verdicts(&with), [Verdict::Clear, Verdict::Suspect]);
    assert!(with.smallest_effects[0].size < 0.5 * without.smallest_effects[0].size);
}

#[test]
fn a_constant_trace_is_left_out() {
    let mut samples = set(&[USUAL], 0).to_matrix().unwrap();
    samples.row_mut(3).fill(0.0);
    let lot = Capture::new("0", None, None, InMemory::new(samples.into_raw_vec_and_offset().0, USUAL.samples)).traces;
    let result =
        screen(Inputs { lot, golden: Some(set(&[USUAL; 6], 100)), baseline: None }, &[], rate(), &|_, _| {}).unwrap();
    assert_eq!(verdicts(&result), [Verdict::Clear]);
    assert!(result.screening.warnings.worded()[0].contains("1 trace"));
}
