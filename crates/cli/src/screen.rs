use std::path::PathBuf;

use laocoon_measure::{Floorplan, Grid, Lot, Placement};
use laocoon_screen::FalseAlarmRate;
use laocoon_screen::rings::{self, Drift, Inputs, Settings};

use crate::reading::{Kind, ReadFlags};
use crate::shared::{Outcome, Shared};
use crate::traces;

/// Say which chips of a lot are suspect, and where on the die to look
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon screen lot.csv --golden trusted.csv --report lot.html
  laocoon screen chips/ --transpose --grid 32x16")]
pub struct Args {
    /// Tables, folders with a file for each chip, or manifests
    #[arg(required = true, value_name = "LOT")]
    pub lot: Vec<PathBuf>,
    /// Other chips, known to be clean
    #[arg(long, num_args = 1.., value_name = "PATH")]
    pub golden: Vec<PathBuf>,
    /// Earlier clean readings of these same chips
    #[arg(long, num_args = 1.., value_name = "PATH")]
    pub baseline: Vec<PathBuf>,
    /// The chance that one clean chip is called suspect
    #[arg(long, default_value = "0.01", value_name = "CHANCE")]
    pub false_alarm: FalseAlarmRate,
    /// What a table holds, where its header does not say
    #[arg(long, value_enum)]
    pub kind: Option<Kind>,
    #[command(flatten)]
    rings: RingFlags,
    #[command(flatten)]
    pub traces: traces::ScreenFlags,
    #[command(flatten)]
    pub read: ReadFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rings")]
struct RingFlags {
    #[command(flatten)]
    placement: PlacementFlags,
    /// The most that temperature and supply may change a chip's speed between readings or runs
    #[arg(long, default_value = "2", value_name = "PERCENT")]
    drift: Drift,
}

#[derive(clap::Args)]
pub struct PlacementFlags {
    /// The rings lie row by row on this grid
    #[arg(long, value_name = "ROWSxCOLUMNS", conflicts_with = "positions")]
    grid: Option<Grid>,
    /// A table of each ring's place, with the columns ring, x and y
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
}

impl PlacementFlags {
    pub fn floorplan(&self, lot: &Lot) -> anyhow::Result<Option<Floorplan>> {
        let placement = self.grid.map(Placement::Grid).or(self.positions.clone().map(Placement::File));
        Ok(placement.map(|placement| Floorplan::place(&placement, &lot.rings)).transpose()?)
    }
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Outcome> {
        if Kind::of(self.kind, &self.lot) == Kind::Traces {
            return traces::screen(&self, shared);
        }
        let options = self.read.options();
        let lot = Lot::read(&self.lot, &options, &shared.progress("Reading the lot"))?;
        let reference = |paths: &[PathBuf], job| {
            (!paths.is_empty()).then(|| Lot::read_trusted(paths, &options, &shared.progress(job))).transpose()
        };
        let inputs = Inputs {
            golden: reference(&self.golden, "Reading golden chips")?,
            baseline: reference(&self.baseline, "Reading the baseline")?,
            floorplan: self.rings.placement.floorplan(&lot)?,
            lot,
        };
        let result = rings::screen(inputs, &Settings { false_alarm: self.false_alarm, drift: self.rings.drift })?;
        shared.emit(&result)?;
        Ok(result.screening.lot.verdict.into())
    }
}
