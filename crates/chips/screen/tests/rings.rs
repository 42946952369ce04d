//! The two steps of ring screening, and the codes of what they say.

use laocoon_core::{Coded, spelled};
use laocoon_screen::rings::{Drift, Inputs, Prepared, Settings, screen};
use laocoon_screen::{FalseAlarmRate, Verdict};
use laocoon_tables::{Chip, Lot};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{json, to_value};

/// One reading of each ring, on chips that are slower by these shares.
fn lot(seed: u64, rings: usize, slowings: &[f64]) -> Lot {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let chip = |(id, slowing): (usize, &f64)| {
        let speed = 200.0 * (1.0 - slowing) + normal();
        Chip::new(id.to_string(), ndarray::Array2::from_shape_fn((1, rings), |_| speed + 0.3 * normal()))
    };
    Lot::new(slowings.iter().enumerate().map(chip).collect())
}

fn against_golden(chips: Lot) -> Inputs {
    Inputs { golden: Some(lot(1, 8, &[0.0; 20])), ..Inputs::new(chips) }
}

#[test]
fn a_fitted_reference_judges_another_lot_without_the_golden_readings() {
    let reference = Prepared::new(against_golden(lot(2, 8, &[0.0; 3])), Drift::default()).unwrap().fit_reference();
    let judge =
        |chips| Prepared::new(Inputs::new(chips), Drift::default())?.judge(&reference, FalseAlarmRate::default());
    let later = lot(3, 8, &[0.0, 0.15]);
    let result = judge(later.clone()).unwrap();
    let verdicts: Vec<_> = result.screening.chips.iter().map(|chip| chip.verdict).collect();
    assert_eq!(verdicts, [Verdict::Clear, Verdict::Suspect]);
    let at_once = screen(against_golden(later), &Settings::default()).unwrap();
    assert_eq!(to_value(result).unwrap(), to_value(at_once).unwrap());
    assert_eq!(judge(lot(3, 9, &[0.0])).unwrap_err().code(), "reference-mismatch");
}

#[test]
fn reasons_and_warnings_carry_their_codes_and_facts() {
    let mut chips = lot(4, 8, &[[0.15].as_slice(), &[0.0; 19]].concat());
    chips.chips[1].readings[[0, 2]] = 0.0;
    let result = screen(Inputs::new(chips), &Settings::default()).unwrap();
    let stored = to_value(&result).unwrap();
    assert_eq!(stored["lot"]["reason_details"]["code"], "flagged");
    let evidence = &stored["chips"][0]["reason_details"][0];
    assert_eq!([&evidence["code"], &evidence["test"], &evidence["signal"]], ["ring-signature", "level", "slowing"]);
    assert_eq!(stored["chips"][1]["reason_details"][0], json!({"code": "rings-dead", "rings": ["ro3"]}));
    assert_eq!(stored["warning_details"][0]["chips"], json!([{"role": "lot", "id": "1"}]));
    assert_eq!(stored["warning_details"][1], json!({"code": "no-reference"}));
    let worded = spelled(|name| format!("`{name}`"), || result.screening.warnings.worded());
    assert!(worded[1].contains("Pass `golden` or `baseline`"));
}
