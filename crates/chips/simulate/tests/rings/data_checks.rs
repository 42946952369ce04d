use laocoon_screen::Verdict::{self, Clear, Inconclusive, Suspect};
use laocoon_screen::rings::{Inputs, RingScreening, Settings, screen};
use laocoon_simulate::rings::{Counter, Plan};
use laocoon_tables::Lot;
use ndarray::{Axis, s};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{clean, inputs, screened, simulated, trojan, with_verdict};

/// A clean lot in which no chip is flagged by chance, after one change.
fn changed(change: impl FnOnce(&mut Inputs)) -> RingScreening {
    let mut inputs = inputs(&clean(1));
    change(&mut inputs);
    screened(inputs)
}

fn other_lot(plan: Plan, change: impl Fn(&mut laocoon_tables::Chip)) -> Option<Lot> {
    let mut lot = simulated(&plan).lot;
    lot.chips.iter_mut().for_each(change);
    Some(lot)
}

#[track_caller]
fn expect(result: &RingScreening, verdict: Verdict, inconclusive: impl IntoIterator<Item = usize>, warning: &str) {
    let screening = &result.screening;
    assert_eq!(
        (screening.lot.verdict, with_verdict(result, Inconclusive)),
        (verdict, inconclusive.into_iter().collect()),
        "{screening:#?}"
    );
    assert!(verdict == Suspect || screening.lot.suspect == 0, "{screening:#?}");
    assert!(
        screening.warnings.worded().iter().any(|text| text.contains(warning)),
        "no `{warning}` in {:?}",
        screening.warnings
    );
}

#[test]
fn neither_of_two_duplicates_is_cleared() {
    let result = changed(|inputs| inputs.lot.chips[9].readings = inputs.lot.chips[2].readings.clone());
    expect(&result, Inconclusive, [2, 9], "sim1-10: its readings are a duplicate of sim1-3's");
}

#[test]
fn a_chip_is_not_its_own_golden_chip_or_baseline() {
    expect(&changed(|inputs| inputs.golden = Some(inputs.lot.clone())), Clear, [], "infected throughout");
    expect(&changed(|inputs| inputs.baseline = Some(inputs.lot.clone())), Inconclusive, 0..24, "not a new measurement");
}

#[test]
fn a_dead_or_stuck_ring_is_a_blind_spot_and_not_a_trojan() {
    for (value, words) in [(0.0, "ro6 dead"), (150.0, "ro6 stuck"), (65535.0, "ro6 stuck")] {
        expect(&changed(|inputs| inputs.lot.chips[4].readings.column_mut(5).fill(value)), Inconclusive, [4], words);
    }
    let everywhere =
        changed(|inputs| inputs.lot.chips.iter_mut().for_each(|chip| chip.readings.column_mut(5).fill(0.0)));
    expect(&everywhere, Clear, [], "on every chip, and left out: ro6");
}

#[test]
fn missing_values_are_worked_around_until_too_much_is_gone() {
    let without =
        |rings: usize| changed(|inputs| inputs.lot.chips[4].readings.slice_mut(s![.., ..rings]).fill(f64::NAN));
    expect(&without(2), Clear, [], "missing for ro1, ro2");
    expect(&without(10), Inconclusive, [4], "missing for ro1");
    expect(&without(32), Inconclusive, [4], "32 of its 32 rings");
    expect(&changed(|inputs| inputs.lot.chips[4].readings[[7, 3]] = f64::NAN), Clear, [], "some values are missing");
    expect(&changed(|inputs| inputs.lot.chips[4].readings[[7, 3]] = 0.0), Clear, [], "were left out");
}

#[test]
fn wrapped_counts_give_the_verdicts_of_a_wider_counter() {
    let counted = |bits, gate_microseconds| {
        screened(inputs(&Plan {
            counter: Counter { gate_microseconds, bits: Some(bits) },
            trojan: trojan(6.0, 1.5, 1.0),
            ..Plan::default()
        }))
    };
    let p_values = |result: &RingScreening| result.screening.chips.iter().map(|chip| chip.p_value).collect::<Vec<_>>();
    let wrapped = counted(16, 310.0);
    expect(&wrapped, Suspect, [], "16-bit counter wrapped around");
    assert_eq!(p_values(&wrapped), p_values(&counted(20, 310.0)));
    expect(&counted(8, 310.0), Inconclusive, 0..24, "whole range of a 8-bit counter");
}

#[test]
fn units_are_converted_and_other_scales_refused() {
    let scaled = |factor: f64| changed(|inputs| inputs.golden = other_lot(clean(2), |chip| chip.readings *= factor));
    expect(&scaled(1e6), Clear, [], "different units");
    expect(&scaled(4.0), Inconclusive, 0..24, "about 4 times smaller");
}

#[test]
fn another_ring_order_is_not_a_trojan() {
    let reversed = |chip: &mut laocoon_tables::Chip| chip.readings.invert_axis(Axis(1));
    expect(&changed(|inputs| inputs.golden = other_lot(clean(2), reversed)), Inconclusive, 0..24, "ring order");
    expect(
        &changed(|inputs| inputs.baseline = other_lot(Plan { run: 1, ..clean(1) }, reversed)),
        Inconclusive,
        0..24,
        "ring order",
    );
    let named = changed(|inputs| {
        let mut golden = other_lot(clean(2), reversed).unwrap();
        golden.rings.reverse();
        inputs.lot.named = true;
        golden.named = true;
        inputs.golden = Some(golden);
    });
    assert_eq!(named.screening.lot.verdict, Clear);
}

#[test]
fn a_baseline_must_be_of_the_same_chip() {
    let result = changed(|inputs| {
        let mut baseline = simulated(&Plan { run: 1, ..clean(1) }).lot;
        baseline.chips[0].id = "sim1-2".into();
        baseline.chips[1].id = "sim1-1".into();
        baseline.chips.pop();
        inputs.baseline = Some(baseline);
    });
    expect(&result, Inconclusive, [0, 1, 23], "ids may be mixed up");
}

#[test]
fn a_baseline_under_other_names_is_paired_by_its_rings() {
    let renamed = |plan| other_lot(plan, |chip| chip.id = format!("before {}", chip.id));
    expect(&changed(|inputs| inputs.baseline = renamed(Plan { run: 1, ..clean(1) })), Clear, [], "rings match");
    for (seed, verdict) in [(1, Clear), (2, Inconclusive)] {
        let result = changed(|inputs| {
            inputs.baseline = renamed(Plan { run: 1, ..clean(seed) });
            [&mut inputs.lot].into_iter().chain(&mut inputs.baseline).for_each(|lot| lot.chips.truncate(1));
        });
        assert_eq!(result.screening.lot.verdict, verdict);
    }
}

#[test]
fn a_lot_that_is_slower_as_a_whole_is_not_cleared_and_a_faster_one_hides_nothing() {
    let with_golden = |factor: f64, first: f64| {
        changed(|inputs| {
            inputs.golden = other_lot(clean(2), |_| {});
            let golden = inputs.golden.iter_mut().flat_map(|lot| &mut lot.chips).map(|chip| (chip, 1.0));
            for (place, (chip, factor)) in
                inputs.lot.chips.iter_mut().map(|chip| (chip, factor)).chain(golden).enumerate()
            {
                let speed = chip.readings.mean().unwrap();
                chip.readings *= factor * (200.0 + 0.25 * (place % 24) as f64) / speed;
            }
            inputs.lot.chips[0].readings *= first;
        })
    };
    assert_eq!(with_golden(1.0, 1.0).screening.lot.verdict, Clear);
    assert_eq!(with_golden(0.988, 1.0).screening.lot.verdict, Inconclusive);
    assert_eq!(with_golden(1.1, 1.0).screening.lot.verdict, Clear);
    assert_eq!(with_verdict(&with_golden(1.1, 0.93), Suspect), [0]);
}

#[test]
fn chips_that_all_change_state_are_judged_against_their_own_clean_rows() {
    let mut mixed = inputs(&Plan { chips: 8, readings: 30, ..clean(1) });
    mixed
        .lot
        .chips
        .iter_mut()
        .for_each(|chip| chip.readings.slice_mut(s![10..20, ..]).mapv_inplace(|value| 0.9 * value));
    let result = screened(mixed.clone());
    expect(&result, Inconclusive, 0..8, "--baseline-rows 1");
    assert!(
        result.screening.chips[0].reason.to_string().contains("readings 11-20 are 10."),
        "{:?}",
        result.screening.chips[0]
    );
    let result = screened(mixed.with_baseline_rows("1-10", Settings::default().drift).unwrap());
    assert_eq!(with_verdict(&result, Suspect), [0, 2, 4, 6, 8, 10, 12, 14]);
    assert_eq!([&result.screening.chips[0].id, &result.screening.chips[1].id], ["sim1-1:11-20", "sim1-1:21-30"]);
}

#[test]
fn a_warmer_day_is_never_suspect() {
    let cooler = |factor: f64| {
        changed(|inputs| inputs.baseline = other_lot(Plan { run: 1, ..clean(1) }, |chip| chip.readings *= factor))
    };
    assert_eq!([1.003, 1.015].map(|factor| cooler(factor).screening.lot.verdict), [Clear, Inconclusive]);
}

#[test]
fn two_wafer_runs_are_not_a_verdict() {
    let result = changed(|inputs| {
        for (place, chip) in inputs.lot.chips.iter_mut().enumerate() {
            let speed = chip.readings.mean().unwrap();
            chip.readings *= (200.0 + 0.2 * place as f64 - if place < 12 { 30.0 } else { 0.0 }) / speed;
        }
    });
    assert_eq!((result.screening.lot.verdict, with_verdict(&result, Inconclusive)), (Inconclusive, (0..12).collect()));
}

#[test]
fn an_infected_golden_chip_is_left_out() {
    let golden = Some(simulated(&Plan { infected: 1, trojan: trojan(10.0, 1.5, 1.0), ..clean(2) }).lot);
    let result = changed(|inputs| inputs.golden = golden);
    expect(&result, Clear, [], "look infected");
    assert_eq!(result.golden_chips, 23);
}

#[test]
fn repeats_that_disagree_are_reported() {
    let result = changed(|inputs| {
        inputs.lot.chips.iter_mut().for_each(|chip| chip.readings.slice_collapse(s![..2, ..]));
        inputs.lot.chips[4].readings.row_mut(1).mapv_inplace(|value| value * 0.95);
    });
    expect(&result, Inconclusive, [4], "repeats disagree");
}

#[test]
fn too_few_chips_are_never_cleared() {
    for chips in [1, 5] {
        let result = screened(inputs(&Plan { chips, ..clean(1) }));
        assert_eq!(with_verdict(&result, Inconclusive).len(), chips);
        assert!(result.screening.chips[0].reason.to_string().starts_with("too few chips"));
    }
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_lots_give_sound_p_values_or_an_error(
        chips in 1..12_usize, golden in 0..8_usize, baseline: bool, columns in 1..10_usize, readings in prop::sample::select(vec![1, 2, 12]),
        damage in prop::collection::vec((0..3_usize, any::<prop::sample::Index>(), 0..4_usize, prop::sample::select(vec![0.0, -1.0, f64::NAN, 200.0, 1e300, 1e-300])), 0..12),
    ) {
        let plan = Plan { chips, readings, grid: laocoon_tables::Grid { rows: 1, columns }, ..clean(0) };
        let mut lots = [plan.clone(), Plan { chips: golden.max(1), seed: 1, ..plan.clone() }, Plan { run: 1, ..plan }].map(|plan| simulated(&plan).lot);
        for (lot, place, extent, value) in damage {
            let chip = place.index(lots[lot].chips.len());
            let row = place.index(readings);
            let ring = place.index(columns);
            match extent {
                0 => lots[lot].chips[chip].readings[[row, ring]] = value,
                1 => lots[lot].chips[chip].readings.column_mut(ring).fill(value),
                2 => lots[lot].chips[chip].readings.fill(value),
                _ => lots[lot].chips.iter_mut().for_each(|chip| chip.readings.column_mut(ring).fill(value)),
            }
        }
        let [lot, golden_lot, baseline_lot] = lots;
        let inputs = Inputs { golden: (golden > 0).then_some(golden_lot), baseline: baseline.then_some(baseline_lot), ..Inputs::new(lot) };
        if let Ok(result) = screen(inputs, &Settings::default()) {
            prop_assert_eq!(result.screening.chips.len(), chips);
            prop_assert!(result.screening.chips.iter().all(|chip| chip.p_value > 0.0 && chip.p_value <= 1.0));
        }
    }
}
