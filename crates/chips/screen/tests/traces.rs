//! Screening on traces that are made here, apart from the simulator.

use std::f64::consts::TAU;

use laocoon_screen::traces::{Inputs, Reference, TraceScreening, screen, screen_channels};
use laocoon_screen::{FalseAlarmRate, TraceSignature, Verdict};
use laocoon_traces::{Capture, InMemory, TraceSet};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

const SAMPLES: usize = 240;

#[derive(Clone, Copy)]
struct Bench {
    traces: usize,
    /// The pulses' height, and the share by which each differs from chip to chip.
    height: f64,
    process: f64,
    gain: f64,
    offset: f64,
    delay: f64,
    batch: Option<&'static str>,
    /// Added to a trace's sample, given the numbers of both.
    added: fn(usize, usize) -> f64,
}

const USUAL: Bench = Bench {
    traces: 200,
    height: 20.0,
    process: 0.0,
    gain: 1.0,
    offset: 0.0,
    delay: 0.0,
    batch: None,
    added: |_, _| 0.0,
};
const FLAT: Bench = Bench { height: 0.0, ..USUAL };

fn capture(chip: u64, bench: Bench) -> Capture {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(chip);
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let pulses =
        [30.0, 55.0, 95.0, 120.0, 170.0, 205.0].map(|at| (at, bench.height * (1.0 + bench.process * normal())));
    let mut samples = Vec::new();
    for trace in 0..bench.traces {
        let delay = bench.delay + normal();
        for sample in 0..SAMPLES {
            let signal: f64 =
                pulses.iter().map(|(at, height)| height * (-(sample as f64 - at - delay).powi(2) / 18.0).exp()).sum();
            samples.push(bench.offset + bench.gain * (signal + normal() + (bench.added)(trace, sample)));
        }
    }
    Capture::new(&chip.to_string(), None, bench.batch, InMemory::new(samples, SAMPLES))
}

/// One chip against golden ones.
fn judge(suspect: Bench, golden: impl IntoIterator<Item = Bench>) -> TraceScreening {
    judge_at(FalseAlarmRate::default(), suspect, golden)
}

fn judge_at(rate: FalseAlarmRate, suspect: Bench, golden: impl IntoIterator<Item = Bench>) -> TraceScreening {
    let golden = TraceSet::join(golden.into_iter().zip(1..).map(|(bench, chip)| capture(chip, bench))).unwrap();
    let inputs = Inputs { lot: capture(0, suspect).traces, golden: Some(golden), baseline: None };
    screen(inputs, &[], rate, &|_, _| {}).unwrap()
}

fn verdict(suspect: Bench, golden: impl IntoIterator<Item = Bench>) -> Verdict {
    judge(suspect, golden).screening.chips[0].verdict
}

fn bump(sample: usize) -> f64 {
    f64::from((140..148).contains(&sample))
}

#[test]
fn gain_offset_delay_and_units_are_no_trojan() {
    // Several clean chips, at a rate that makes it unlikely that chance flags any.
    let verdict =
        |suspect, golden| judge_at(FalseAlarmRate::new(0.001).unwrap(), suspect, golden).screening.chips[0].verdict;
    for (gain, offset, delay) in [(1.3, 50.0, 7.4), (1e-3, -1e3, -11.0), (1e9, 0.0, 0.5)] {
        for usual in [USUAL, FLAT] {
            let bench = Bench { gain, offset, ..usual };
            assert_eq!(verdict(Bench { delay, gain: 1.1 * gain, ..bench }, [bench]), Verdict::Clear, "{gain}");
            assert_ne!(verdict(Bench { delay, ..bench }, [usual]), Verdict::Suspect, "{gain}");
        }
    }
    let faint = Bench { height: 1.0, ..USUAL };
    assert_eq!(verdict(Bench { delay: 9.0, ..faint }, [faint]), Verdict::Clear);
}

#[test]
fn gain_and_offset_are_weighed_against_the_reference() {
    let golden = |batch, spread: f64| {
        (0..12).map(move |chip| Bench { gain: (spread * f64::from(chip - 6)).exp(), batch, ..USUAL })
    };
    let larger = Bench { gain: 1.5, ..USUAL };
    let result = judge(larger, golden(None, 0.01));
    let chip = &result.screening.chips[0];
    assert!(chip.verdict == Verdict::Inconclusive && (chip.locations[0].size - 1.5).abs() < 0.03, "{chip:?}");
    assert_eq!(verdict(larger, golden(None, 0.1)), Verdict::Clear);
    assert_eq!(verdict(Bench { batch: Some("Monday"), ..larger }, golden(Some("Monday"), 0.01)), Verdict::Suspect);
    assert_eq!(verdict(Bench { offset: 10.0, ..USUAL }, golden(None, 0.01)), Verdict::Inconclusive);
    assert_eq!(verdict(Bench { gain: 3.0, ..USUAL }, [USUAL]), Verdict::Inconclusive);
}

#[test]
fn a_small_group_is_suspect_and_a_large_one_clears_nobody() {
    let usual = Bench { traces: 40, process: 0.01, ..USUAL };
    let with = |added, infected| {
        let bench = |chip| if chip < infected { Bench { added, ..usual } } else { usual };
        verdicts((0..20).map(|chip| capture(chip, bench(chip))), vec![], vec![])
    };
    let pulse: fn(usize, usize) -> f64 = |_, sample| 3.0 * bump(sample);
    assert_eq!(with(pulse, 0), [Verdict::Clear; 20]);
    assert_eq!(with(pulse, 4), [&[Verdict::Suspect; 4][..], &[Verdict::Clear; 16]].concat());
    for infected in [6, 9, 12] {
        assert_eq!(with(pulse, infected), [Verdict::Inconclusive; 20], "{infected}");
    }
    assert!(!with(pulse, 18)[..18].contains(&Verdict::Clear));
}

#[test]
#[ignore = "not met: the two chips that lack the tone are not told from the others"]
fn a_tone_in_most_of_a_lot_clears_nobody() {
    let usual = Bench { traces: 40, process: 0.01, ..USUAL };
    let added = |trace, sample| 3.0 * (TAU * 0.3 * sample as f64 + 2.4 * trace as f64).sin();
    let lot = (0..20).map(|chip| capture(chip, if chip < 18 { Bench { added, ..usual } } else { usual }));
    assert!(!verdicts(lot, vec![], vec![])[..18].contains(&Verdict::Clear));
}

#[test]
fn channels_are_joined_and_the_strongest_is_named() {
    let steps: [fn(usize, usize) -> f64; 3] =
        [|_, _| 0.0, |_, sample| 4.0 * bump(sample), |_, sample| 2.0 * bump(sample)];
    let screen = |channel: &str, rate| {
        Ok::<_, ()>(judge_at(rate, Bench { added: steps[channel.parse::<usize>().unwrap()], ..USUAL }, [USUAL; 6]))
    };
    let result = screen_channels(&["0", "2", "1"], FalseAlarmRate::default(), screen).unwrap();
    let channels: Vec<_> = result.screening.chips[0].locations.iter().map(|window| window.channel.as_deref()).collect();
    assert_eq!((result.screening.lot.verdict, &channels[..2]), (Verdict::Suspect, &[Some("1"), Some("2")][..]));
    assert!(!channels.contains(&Some("0")));
}

#[test]
fn a_fitted_reference_judges_later_lots_as_the_golden_traces_do() {
    let golden = TraceSet::join((1..=6).map(|chip| capture(chip, USUAL))).unwrap();
    let stored = serde_json::to_string(&Reference::fit(&golden, &[], &|_, _| {}).unwrap()).unwrap();
    let reference: Reference = serde_json::from_str(&stored).unwrap();
    let infected = Bench { added: |_, sample| 3.0 * bump(sample), ..USUAL };
    for (bench, expected) in [(infected, Verdict::Suspect), (USUAL, Verdict::Clear)] {
        let later = reference.judge(&capture(0, bench).traces, FalseAlarmRate::default(), &|_, _| {}).unwrap();
        assert_eq!(later.screening.chips[0].verdict, expected);
        assert_eq!(serde_json::to_value(later).unwrap(), serde_json::to_value(judge(bench, [USUAL; 6])).unwrap());
    }
}

#[test]
fn a_reference_takes_more_chips_and_none_twice() {
    let chips = |numbers: std::ops::Range<u64>| TraceSet::join(numbers.map(|chip| capture(chip, USUAL))).unwrap();
    let mut reference = Reference::fit(&chips(1..4), &[], &|_, _| {}).unwrap();
    reference.extend(&chips(3..7), &|_, _| {}).unwrap();
    assert_eq!(reference.chips(), ["1", "2", "3", "4", "5", "6"]);
    let result = reference.judge(&chips(0..1), FalseAlarmRate::default(), &|_, _| {}).unwrap();
    assert_eq!(result.screening.lot.verdict, Verdict::Clear);
    assert!(result.screening.warnings.is_empty(), "six chips need no allowance");
}

#[test]
fn a_step_is_found_with_its_place_and_size_and_a_clear_chip_says_what_would_show() {
    let varied = Bench { process: 0.02, ..USUAL };
    let result = judge(Bench { added: |_, sample| 0.6 * bump(sample), ..varied }, [varied; 12]);
    let window = &result.screening.chips[0].locations[0];
    assert!(
        window.signature == TraceSignature::Mean
            && window.start < 144
            && 144 < window.end
            && (window.size - 0.55).abs() < 0.15,
        "{window:?}"
    );
    assert!((0.1..0.6).contains(&judge(USUAL, [USUAL; 12]).smallest_effects[0].size));
}

#[test]
fn a_sloping_baseline_or_another_chips_pattern_is_inconclusive_against_one_chip() {
    assert_eq!(verdict(Bench { added: |_, sample| sample as f64 / 400.0, ..FLAT }, [FLAT]), Verdict::Inconclusive);
    assert_eq!(
        verdict(Bench { added: |_, sample| (sample * sample % 23) as f64 / 23.0, ..FLAT }, [FLAT]),
        Verdict::Inconclusive
    );
    assert_eq!(verdict(Bench { process: 0.05, ..USUAL }, [USUAL]), Verdict::Inconclusive);
    assert_eq!(verdict(Bench { added: |_, sample| bump(sample), ..FLAT }, [FLAT]), Verdict::Suspect);
}

#[test]
fn golden_chips_of_one_day_cannot_convict_on_a_small_difference_from_another() {
    let (monday, small) = (Bench { batch: Some("Monday"), ..USUAL }, |_, sample| 0.35 * bump(sample));
    assert_eq!(verdict(Bench { added: small, ..monday }, [monday; 12]), Verdict::Suspect);
    assert_eq!(verdict(Bench { added: small, batch: Some("Tuesday"), ..USUAL }, [monday; 12]), Verdict::Inconclusive);
}

#[test]
fn a_few_active_traces_are_found_but_one_glitch_is_not_a_trojan() {
    let rare = Bench { added: |trace, sample| if trace % 50 == 7 { 4.0 * bump(sample) } else { 0.0 }, ..USUAL };
    let result = judge(rare, [USUAL]);
    assert_eq!(result.screening.chips[0].locations[0].traces, [8, 58, 108, 158]);
    let glitch = Bench { added: |trace, sample| if trace == 7 { 30.0 * bump(sample) } else { 0.0 }, ..USUAL };
    assert_eq!(verdict(glitch, [USUAL; 6]), Verdict::Clear);
}

#[test]
fn a_tone_that_is_not_locked_to_the_trigger_is_found() {
    let tone = Bench { added: |trace, sample| 3.0 * (TAU * 0.3 * sample as f64 + 2.4 * trace as f64).sin(), ..USUAL };
    let result = judge(tone, [USUAL; 8]);
    let window = &result.screening.chips[0].locations[0];
    assert!(
        window.signature == TraceSignature::Tone && (window.cycles_per_sample.unwrap() - 0.3).abs() < 0.01,
        "{window:?}"
    );
}

#[test]
fn an_infected_golden_chip_is_set_aside() {
    let infected = Bench { added: |_, sample| 2.0 * bump(sample), ..USUAL };
    let result = judge(infected, [USUAL; 11].into_iter().chain([infected]));
    assert_eq!(result.screening.chips[0].verdict, Verdict::Suspect);
    assert!(result.screening.warnings.worded()[0].contains("`12` differs"));
}

#[test]
fn captures_that_cannot_be_compared_are_inconclusive() {
    let (single, dead) = (Bench { traces: 1, ..USUAL }, Bench { gain: 0.0, ..USUAL });
    for (suspect, golden) in [
        (FLAT, USUAL),
        (Bench { gain: -1.0, ..USUAL }, USUAL),
        (dead, USUAL),
        (single, single),
        (dead, FLAT),
        (dead, dead),
        (USUAL, dead),
    ] {
        assert_eq!(verdict(suspect, [golden]), Verdict::Inconclusive);
    }
    assert_eq!(verdict(single, [single; 12]), Verdict::Clear);
}

fn verdicts(lot: impl IntoIterator<Item = Capture>, golden: Vec<Capture>, baseline: Vec<Capture>) -> Vec<Verdict> {
    let [golden, baseline] = [golden, baseline].map(|captures| TraceSet::join(captures).ok());
    let inputs = Inputs { lot: TraceSet::join(lot).unwrap(), golden, baseline };
    let result = screen(inputs, &[], FalseAlarmRate::new(0.001).unwrap(), &|_, _| {}).unwrap();
    result.screening.chips.iter().map(|chip| chip.verdict).collect()
}

#[test]
fn a_capture_cannot_vouch_for_itself() {
    let one = || vec![capture(1, USUAL)];
    assert_eq!(verdicts(one(), one(), vec![]), [Verdict::Inconclusive]);
    assert_eq!(verdicts(one(), vec![], one()), [Verdict::Inconclusive]);
    assert_eq!(verdicts(one(), (1..9).map(|chip| capture(chip, USUAL)).collect(), vec![]), [Verdict::Clear]);
}

#[test]
fn a_chip_that_draws_twice_what_its_batch_does_is_not_cleared() {
    let lot = (0..12).map(|chip| capture(chip, Bench { gain: if chip == 0 { 2.0 } else { 1.0 }, ..USUAL }));
    let found = verdicts(lot, vec![], vec![]);
    assert_eq!((found[0], &found[1..]), (Verdict::Inconclusive, &[Verdict::Clear; 11][..]));
}

#[test]
fn a_growing_step_against_one_capture_is_inconclusive_before_it_is_suspect() {
    let steps: [fn(usize, usize) -> f64; 7] = [
        |_, _| 0.0,
        |_, sample| 0.02 * f64::from(sample < 120),
        |_, sample| 0.03 * f64::from(sample < 120),
        |_, sample| 0.04 * f64::from(sample < 120),
        |_, sample| 0.05 * f64::from(sample < 120),
        |_, sample| 0.06 * f64::from(sample < 120),
        |_, sample| 0.2 * f64::from(sample < 120),
    ];
    let chips = steps.map(|added| judge(Bench { added, ..FLAT }, [FLAT]).screening.chips.remove(0));
    assert_eq!((chips[0].verdict, chips[6].verdict), (Verdict::Clear, Verdict::Suspect));
    assert!(
        chips
            .iter()
            .any(|chip| chip.verdict == Verdict::Inconclusive && chip.reason.to_string().contains("four times"))
    );
    assert_eq!((chips[6].locations[0].start, chips[6].locations[0].end), (0, 120));
}
