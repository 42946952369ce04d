//! Ring screening on simulated lots, whose truth is known.

mod data_checks;
mod signatures;

use laocoon_screen::Verdict;
use laocoon_screen::rings::{Inputs, RingScreening, Settings, screen};
use laocoon_simulate::rings::{Plan, Simulated, TrojanPlan, simulate};

fn simulated(plan: &Plan) -> Simulated {
    simulate(plan, &|_, _| {}).unwrap()
}

fn inputs(plan: &Plan) -> Inputs {
    let Simulated { lot, floorplan, .. } = simulated(plan);
    Inputs { floorplan: Some(floorplan), ..Inputs::new(lot) }
}

fn clean(seed: u64) -> Plan {
    Plan { infected: 0, seed, ..Plan::default() }
}

fn trojan(size_percent: f64, spread: f64, activity: f64) -> TrojanPlan {
    TrojanPlan { sizes_percent: vec![size_percent], spread, activity, ..TrojanPlan::default() }
}

fn screened(inputs: Inputs) -> RingScreening {
    screen(inputs, &Settings::default()).unwrap()
}

fn with_verdict(result: &RingScreening, verdict: Verdict) -> Vec<usize> {
    (0..result.screening.chips.len()).filter(|&chip| result.screening.chips[chip].verdict == verdict).collect()
}
