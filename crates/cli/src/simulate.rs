use std::path::PathBuf;

use laocoon_report::rings::SimulationSummary;
use laocoon_report::write_table;
use laocoon_simulate::rings::{Counter, Plan, TrojanPlan, simulate};
use laocoon_tables::Grid;

use crate::output::Output;
use crate::shared::Shared;
use crate::traces;

/// Make labelled measurements from a physical model
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:\n  laocoon simulate rings -o lot.csv\n  laocoon simulate traces -o traces/")]
pub enum Model {
    Rings(RingArgs),
    Traces(traces::SimulateArgs),
}

impl Model {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        match self {
            Self::Rings(args) => args.run(shared),
            Self::Traces(args) => args.run(shared),
        }
    }
}

/// Ring-oscillator readings, with the variation of real FPGAs
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  laocoon simulate rings --chips 40 --infected 4 --grid 8x8 --trojan-at 3,6 -o lot.csv"
)]
pub struct RingArgs {
    /// Write the readings to this CSV file and print what was put in [default: print the readings]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Chips in the lot
    #[arg(long, default_value_t = Plan::default().chips, value_name = "N")]
    chips: usize,
    /// Chips that get a Trojan [default: one in eight]
    #[arg(long, value_name = "N")]
    infected: Option<usize>,
    /// The rings of each chip
    #[arg(long, default_value = "4x8", value_name = "ROWSxCOLUMNS")]
    grid: Grid,
    /// Readings of each ring
    #[arg(long, default_value_t = Plan::default().readings, value_name = "N")]
    readings: usize,
    /// How much the nearest ring slows while the Trojan is active; chips take several sizes in turn
    #[arg(long, default_values_t = TrojanPlan::default().sizes_percent, value_delimiter = ',', value_name = "PERCENT")]
    trojan_size: Vec<f64>,
    /// Its place on the grid, from 1 [default: a random ring of each chip]
    #[arg(long, value_parser = parse_place, value_name = "ROW,COLUMN")]
    trojan_at: Option<[f64; 2]>,
    /// The standard deviation of its supply drop, in ring spacings; `inf` for the whole die
    #[arg(long, default_value_t = TrojanPlan::default().spread, value_name = "RINGS")]
    trojan_spread: f64,
    /// The share of readings in which it is active
    #[arg(long, default_value_t = TrojanPlan::default().activity, value_name = "SHARE")]
    trojan_activity: f64,
    /// The mean length of a spell of activity
    #[arg(long, default_value_t = TrojanPlan::default().burst, value_name = "READINGS")]
    trojan_burst: f64,
    /// The usual standard deviation of a chip's speed over a run
    #[arg(long, default_value_t = Plan::default().drift_percent, value_name = "PERCENT")]
    drift: f64,
    /// How long the counter counts, which sets its resolution
    #[arg(long, default_value_t = Plan::default().counter.gate_microseconds, value_name = "MICROSECONDS")]
    gate: f64,
    /// Give raw counts of this width, which may wrap around, instead of MHz
    #[arg(long, value_name = "BITS")]
    counter_bits: Option<u32>,
    /// Another number measures the same chips again, as for a baseline
    #[arg(long, default_value_t = 0, value_name = "N")]
    run: u64,
}

fn parse_place(text: &str) -> Result<[f64; 2], &'static str> {
    let place =
        text.split_once(',').and_then(|(row, column)| Some([column.trim().parse().ok()?, row.trim().parse().ok()?]));
    place.ok_or("expected ROW,COLUMN, such as 3,6")
}

impl RingArgs {
    fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let output = shared.outputs.claim_if_named(self.output.as_deref())?;
        shared.outputs.check()?;
        let plan = Plan {
            chips: self.chips,
            infected: self.infected.unwrap_or(self.chips / 8),
            grid: self.grid,
            readings: self.readings,
            trojan: TrojanPlan {
                sizes_percent: self.trojan_size,
                position: self.trojan_at,
                spread: self.trojan_spread,
                activity: self.trojan_activity,
                burst: self.trojan_burst,
            },
            counter: Counter { gate_microseconds: self.gate, bits: self.counter_bits },
            drift_percent: self.drift,
            seed: shared.seed,
            run: self.run,
        };
        let simulated = simulate(&plan, &shared.progress("Simulating"))?;
        let table = simulated.lot.to_table();
        if let Some(path) = &output {
            shared.outputs.write(path, |file| write_table(&table, file, &shared.progress("Writing")))?;
        }
        Ok(Output::new(SimulationSummary::new(&simulated)).with_table(table).printing_rows(self.output.is_none()))
    }
}
