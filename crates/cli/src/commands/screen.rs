use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use laocoon::{Drift, FalseAlarmRate, GivenRole, Grid, Kind, ModelInput, RingOptions, ScreenOptions, Status};

use crate::flags::{TableFlags, TraceFlags};
use crate::shared::Shared;
use crate::values::{choice, described, inputs, shown};

/// Say which chips of a lot are suspect, and where on the die to look
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon screen lot.csv --golden trusted.csv --report lot.html
  laocoon screen chips/ --transpose --grid 32x16
  laocoon screen wafer.stdf.gz --report wafer.html")]
#[command(mut_args = described::<ScreenOptions>())]
pub struct Args {
    /// Tables, STDF logs, folders with a file for each chip, or manifests
    #[arg(required = true, value_name = "LOT")]
    lot: Vec<PathBuf>,
    #[arg(long, num_args = 1.., value_name = "PATH")]
    golden: Vec<PathBuf>,
    #[arg(long, num_args = 1.., value_name = "PATH")]
    baseline: Vec<PathBuf>,
    #[arg(long, default_value = shown(ScreenOptions::default().false_alarm.get()), value_name = "CHANCE")]
    false_alarm: FalseAlarmRate,
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[arg(long, value_parser = choice::<Kind>())]
    kind: Option<Kind>,
    #[arg(long, value_name = "COLUMN=ROLE")]
    role: Vec<GivenRole>,
    #[command(flatten)]
    rings: RingFlags,
    #[command(flatten)]
    traces: TraceFlags,
    #[command(flatten)]
    tables: TableFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rings")]
struct RingFlags {
    #[arg(long, value_name = "ROWSxCOLUMNS", conflicts_with = "positions")]
    grid: Option<Grid>,
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    #[arg(long, value_name = "ROWS", conflicts_with = "baseline")]
    baseline_rows: Option<String>,
    #[arg(long, default_value = shown(RingOptions::default().drift.percent()), value_name = "PERCENT")]
    drift: Drift,
    #[arg(long, default_value_t = RingOptions::default().method, conflicts_with = "model",
        value_parser = PossibleValuesParser::new(RingOptions::methods()))]
    method: String,
    #[arg(long, requires = "method")]
    by_ring: bool,
    #[arg(long, value_name = "N", default_value_t = RingOptions::default().clusters)]
    clusters: usize,
    #[arg(long, requires = "method")]
    no_normalise: bool,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let RingFlags { grid, positions, baseline_rows, drift, method, by_ring, clusters, no_normalise } = self.rings;
        let options = ScreenOptions {
            golden: inputs(self.golden),
            baseline: inputs(self.baseline),
            model: self.model.map(ModelInput::Path),
            false_alarm: self.false_alarm,
            kind: self.kind,
            role: self.role,
            rings: RingOptions { grid, positions, baseline_rows, drift, method, by_ring, clusters, no_normalise },
            traces: self.traces.into(),
            tables: self.tables.into(),
        };
        shared.show(&laocoon::screen(&inputs(self.lot), &options, &shared.session())?)
    }
}
