use itertools::Itertools;
use laocoon_screen::Verdict;
use laocoon_screen::rings::{Inputs, RingScreening};
use laocoon_simulate::rings::{Counter, Plan, TrojanPlan};
use laocoon_tables::Grid;

use crate::{clean, inputs, screened, simulated, trojan, with_verdict};

/// A plan's lot with no reference, with golden chips and with its baseline.
fn settings(plan: &Plan) -> [Inputs; 3] {
    let reference = |plan: Plan| Some(simulated(&Plan { infected: 0, ..plan }).lot);
    let golden = reference(Plan { seed: plan.seed + 1000, ..plan.clone() });
    [
        inputs(plan),
        Inputs { golden, ..inputs(plan) },
        Inputs { baseline: reference(Plan { run: 1, ..plan.clone() }), ..inputs(plan) },
    ]
}

#[track_caller]
fn assert_finds_the_trojans(plan: &Plan, result: &RingScreening) {
    let infected = simulated(plan).trojans.iter().positions(Option::is_some).collect_vec();
    let suspects = with_verdict(result, Verdict::Suspect);
    assert!(
        infected.iter().all(|chip| suspects.contains(chip)) && suspects.len() <= infected.len() + 1,
        "{infected:?} {suspects:?} {:?}",
        result.screening.chips[infected[0]]
    );
    assert_eq!(
        result.screening.lot.verdict,
        Verdict::Suspect,
        "{:?} {:?}",
        plan.trojan,
        result.screening.chips[infected[0]]
    );
}

#[test]
fn each_signature_is_found_in_each_setting() {
    let whole_die = f64::INFINITY;
    for trojan in [trojan(6.0, 1.5, 1.0), trojan(6.0, 0.0, 1.0), trojan(0.3, 1.5, 0.3), trojan(1.5, whole_die, 0.3)] {
        let plan = Plan { trojan, readings: 300, seed: 3, ..Plan::default() };
        for inputs in settings(&plan) {
            let result = screened(inputs);
            assert_finds_the_trojans(&plan, &result);
            for (chip, trojan) in result.screening.chips.iter().zip(simulated(&plan).trojans) {
                if let (Some(trojan), Some([x, y])) =
                    (trojan.filter(|trojan| trojan.spread.is_finite()), chip.locations[0].position)
                {
                    assert!((x - trojan.position[0]).hypot(y - trojan.position[1]) <= 2.0, "{chip:?} {trojan:?}");
                }
            }
        }
    }
}

#[test]
fn a_slow_die_is_found_in_each_setting() {
    // Chips differ by 6.7%, so this takes a large Trojan and a large lot.
    let plan =
        |seed| Plan { chips: 60, readings: 1, seed, trojan: trojan(28.0, f64::INFINITY, 1.0), ..Plan::default() };
    let mut found = [0; 3];
    for plan in (0..10).map(plan) {
        let infected = simulated(&plan).trojans.iter().positions(Option::is_some).collect_vec();
        for (found, result) in found.iter_mut().zip(settings(&plan).map(screened)) {
            *found += with_verdict(&result, Verdict::Suspect).iter().filter(|chip| infected.contains(chip)).count();
        }
    }
    assert!(found[0] >= 22 && found[1] >= 22 && found[2] >= 27, "{found:?} of 30");
}

#[test]
fn a_strong_patch_is_found_without_positions() {
    let plan = Plan { trojan: trojan(6.0, 1.5, 1.0), ..Plan::default() };
    for inputs in settings(&plan) {
        assert_finds_the_trojans(&plan, &screened(Inputs { floorplan: None, ..inputs }));
    }
}

#[test]
fn clean_lots_keep_the_false_alarm_rate() {
    let coarse = Counter { gate_microseconds: 1.0, bits: None };
    let shapes = [
        ("1x8", 1, Plan::default().counter),
        ("4x8", 40, Plan::default().counter),
        ("4x8", 40, coarse),
        ("1x2", 3, Plan::default().counter),
    ];
    for (grid, readings, counter) in shapes {
        let lots = (0..40)
            .flat_map(|seed| settings(&Plan { grid: grid.parse().unwrap(), readings, counter, ..clean(seed) }))
            .map(screened)
            .collect_vec();
        let share = |verdict| {
            lots.iter().map(|lot| with_verdict(lot, verdict).len()).sum::<usize>() as f64 / (lots.len() * 24) as f64
        };
        // 2,880 chips in 120 lots: three standard errors above 0.01 are 0.016 and 4 lots.
        assert!(
            share(Verdict::Suspect) + share(Verdict::Inconclusive) < 0.016,
            "{grid} {counter:?}: {} {:?}",
            share(Verdict::Suspect),
            lots.iter()
                .flat_map(|lot| &lot.screening.chips)
                .filter(|chip| chip.verdict == Verdict::Inconclusive)
                .map(|chip| chip.reason.to_string()[..40].to_owned())
                .counts()
        );
        assert!(
            lots.iter().filter(|lot| lot.screening.lot.verdict == Verdict::Suspect).count() <= 4,
            "{grid} {counter:?}"
        );
    }
}

#[test]
fn half_a_lot_with_one_trojan_does_not_mask_itself() {
    for seed in 0..10 {
        let plan = Plan {
            seed,
            infected: 12,
            trojan: TrojanPlan { position: Some([3.0, 2.0]), ..trojan(6.0, 1.5, 1.0) },
            ..Plan::default()
        };
        assert_finds_the_trojans(&plan, &screened(inputs(&plan)));
    }
}

#[test]
fn a_lot_infected_throughout_needs_a_reference_and_says_so() {
    let plan = Plan {
        infected: 24,
        trojan: TrojanPlan { position: Some([3.0, 2.0]), ..trojan(6.0, 1.5, 1.0) },
        ..Plan::default()
    };
    let [alone, golden, baseline] = settings(&plan).map(screened);
    assert!(alone.screening.warnings.worded().iter().any(|warning| warning.contains("infected throughout")));
    assert_finds_the_trojans(&plan, &golden);
    assert_finds_the_trojans(&plan, &baseline);
}

#[test]
fn the_smallest_visible_patch_is_seen_about_nine_times_in_ten() {
    let plan = Plan { chips: 200, readings: 1, grid: Grid { rows: 8, columns: 8 }, ..clean(1) };
    let golden = Some(simulated(&Plan { chips: 60, seed: 2, ..plan.clone() }).lot);
    let visible = screened(Inputs { golden: golden.clone(), ..inputs(&plan) })
        .smallest_visible
        .unwrap()
        .patch_slowing_percent
        .unwrap();
    let found = |size| {
        let lot = inputs(&Plan { infected: 200, trojan: trojan(size, 1.5, 1.0), ..plan.clone() });
        screened(Inputs { golden: golden.clone(), ..lot }).screening.lot.suspect
    };
    assert!(
        found(visible) >= 160 && found(visible / 2.0) < 100,
        "{visible}: {} {}",
        found(visible),
        found(visible / 2.0)
    );
}

#[test]
fn a_large_die_is_searched_in_blocks() {
    let plan = Plan { chips: 12, infected: 2, readings: 1, grid: Grid { rows: 24, columns: 30 }, ..Plan::default() };
    assert_finds_the_trojans(&plan, &screened(inputs(&plan)));
}
