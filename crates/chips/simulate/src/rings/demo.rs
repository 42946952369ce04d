//! The lot that `demo` screens.

use laocoon_tables::Grid;

use super::{Plan, Simulated, TrojanPlan, simulate};

/// Forty chips, four of them infected: each signature of a Trojan once, and a second patch.
pub fn demo_lot(seed: u64) -> Simulated {
    let clean = Plan { chips: 40, infected: 0, grid: Grid { rows: 10, columns: 16 }, seed, ..Plan::default() };
    let run = |plan: &Plan| simulate(plan, &|_, _| {}).expect("the plan is valid");
    let trojan = |size: f64, spread, activity| TrojanPlan {
        sizes_percent: vec![size],
        spread,
        activity,
        ..TrojanPlan::default()
    };
    let mut lot = run(&clean);
    for (chip, trojan) in [
        (6, trojan(2.5, 1.5, 1.0)),
        (17, trojan(0.1, 1.5, 0.3)),
        (22, trojan(35.0, f64::INFINITY, 1.0)),
        (30, trojan(4.0, 1.0, 1.0)),
    ] {
        let mut infected = run(&Plan { infected: clean.chips, trojan, ..clean.clone() });
        lot.lot.chips[chip] = infected.lot.chips.swap_remove(chip);
        lot.trojans[chip] = infected.trojans[chip];
    }
    lot
}
