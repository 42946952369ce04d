use std::path::PathBuf;

use laocoon_report::rings::SimulationSummary;
use laocoon_report::write_table;
use laocoon_simulate::rings::{Counter, Plan, TrojanPlan, simulate};
use laocoon_tables::{Grid, Table};

use crate::choice::written;
use crate::error::Result;
use crate::options::options;
use crate::outcome::{Outcome, reported_as};
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`simulate_rings`].
    pub struct SimulateRingsOptions {
        /// Write the readings to this CSV file.
        output: Option<PathBuf> = None,
        /// Chips in the lot.
        chips: usize = Plan::default().chips,
        /// Chips that get a Trojan [default: one in eight].
        infected: Option<usize> = None,
        /// The rings of each chip.
        #[serde(with = "written")]
        grid: Grid = Plan::default().grid,
        /// Readings of each ring.
        readings: usize = Plan::default().readings,
        /// How much the nearest ring slows while the Trojan is active; chips take several sizes in turn.
        trojan_size: Vec<f64> = TrojanPlan::default().sizes_percent,
        /// Its place on the grid, from 1 [default: a random ring of each chip].
        trojan_at: Option<(f64, f64)> = None,
        /// The standard deviation of its supply drop, in ring spacings; `inf` for the whole die.
        trojan_spread: f64 = TrojanPlan::default().spread,
        /// The share of readings in which it is active.
        trojan_activity: f64 = TrojanPlan::default().activity,
        /// The mean length of a spell of activity.
        trojan_burst: f64 = TrojanPlan::default().burst,
        /// The usual standard deviation of a chip's speed over a run.
        drift: f64 = Plan::default().drift_percent,
        /// How long the counter counts, which sets its resolution.
        gate: f64 = Plan::default().counter.gate_microseconds,
        /// Give raw counts of this width, which may wrap around, instead of MHz.
        counter_bits: Option<u32> = None,
        /// Another number measures the same chips again, as for a baseline.
        run: u64 = 0,
    }
}

pub struct SimulatedRings {
    pub readings: Table,
    /// What was put in.
    pub summary: SimulationSummary,
}

reported_as!(SimulatedRings { this => this.summary });

impl Outcome for SimulatedRings {
    fn table(&self) -> Option<&Table> {
        Some(&self.readings)
    }
}

/// Simulates ring-oscillator readings, with the variation of real FPGAs.
pub fn simulate_rings(options: &SimulateRingsOptions, session: &Session) -> Result<SimulatedRings> {
    let run = Run::begin(session)?;
    let output = run.claim(&options.output)?;
    run.outputs.check()?;
    let plan = Plan {
        chips: options.chips,
        infected: options.infected.unwrap_or(options.chips / 8),
        grid: options.grid,
        readings: options.readings,
        trojan: TrojanPlan {
            sizes_percent: options.trojan_size.clone(),
            position: options.trojan_at.map(|(row, column)| [column, row]),
            spread: options.trojan_spread,
            activity: options.trojan_activity,
            burst: options.trojan_burst,
        },
        counter: Counter { gate_microseconds: options.gate, bits: options.counter_bits },
        drift_percent: options.drift,
        seed: run.seed,
        run: options.run,
    };
    let simulated = simulate(&plan, &run.progress("Simulating"))?;
    let readings = simulated.lot.to_table();
    if let Some(output) = &output {
        run.outputs.write(output, |file| write_table(&readings, file, &run.progress("Writing")))?;
    }
    run.finish(SimulatedRings { readings, summary: SimulationSummary::new(&simulated) })
}
