use std::path::PathBuf;

use laocoon::{Grid, SimulateRingsOptions, Status};

use crate::shared::Shared;
use crate::values::{described, shown};

/// Ring-oscillator readings, with the variation of real FPGAs
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  laocoon simulate rings --chips 40 --infected 4 --grid 8x8 --trojan-at 3,6 -o lot.csv"
)]
#[command(mut_args = described::<SimulateRingsOptions>())]
pub struct Args {
    /// Write the readings to this CSV file and print what was put in [default: print the readings]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, default_value_t = SimulateRingsOptions::default().chips, value_name = "N")]
    chips: usize,
    #[arg(long, value_name = "N")]
    infected: Option<usize>,
    #[arg(long, default_value = usual_grid(), value_name = "ROWSxCOLUMNS")]
    grid: Grid,
    #[arg(long, default_value_t = SimulateRingsOptions::default().readings, value_name = "N")]
    readings: usize,
    #[arg(long, default_values_t = SimulateRingsOptions::default().trojan_size, value_delimiter = ',', value_name = "PERCENT")]
    trojan_size: Vec<f64>,
    #[arg(long, value_parser = parse_place, value_name = "ROW,COLUMN")]
    trojan_at: Option<(f64, f64)>,
    #[arg(long, default_value_t = SimulateRingsOptions::default().trojan_spread, value_name = "RINGS")]
    trojan_spread: f64,
    #[arg(long, default_value_t = SimulateRingsOptions::default().trojan_activity, value_name = "SHARE")]
    trojan_activity: f64,
    #[arg(long, default_value_t = SimulateRingsOptions::default().trojan_burst, value_name = "READINGS")]
    trojan_burst: f64,
    #[arg(long, default_value_t = SimulateRingsOptions::default().drift, value_name = "PERCENT")]
    drift: f64,
    #[arg(long, default_value_t = SimulateRingsOptions::default().gate, value_name = "MICROSECONDS")]
    gate: f64,
    #[arg(long, value_name = "BITS")]
    counter_bits: Option<u32>,
    #[arg(long, default_value_t = SimulateRingsOptions::default().run, value_name = "N")]
    run: u64,
}

fn usual_grid() -> &'static str {
    let Grid { rows, columns } = SimulateRingsOptions::default().grid;
    shown(format_args!("{rows}x{columns}"))
}

fn parse_place(text: &str) -> Result<(f64, f64), &'static str> {
    let place =
        text.split_once(',').and_then(|(row, column)| Some((row.trim().parse().ok()?, column.trim().parse().ok()?)));
    place.ok_or("expected ROW,COLUMN, such as 3,6")
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let options = SimulateRingsOptions {
            output: self.output,
            chips: self.chips,
            infected: self.infected,
            grid: self.grid,
            readings: self.readings,
            trojan_size: self.trojan_size,
            trojan_at: self.trojan_at,
            trojan_spread: self.trojan_spread,
            trojan_activity: self.trojan_activity,
            trojan_burst: self.trojan_burst,
            drift: self.drift,
            gate: self.gate,
            counter_bits: self.counter_bits,
            run: self.run,
        };
        let result = laocoon::simulate_rings(&options, &shared.session())?;
        if options.output.is_some() { shared.show(&result) } else { shared.show_rows(&result) }
    }
}
