use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use laocoon_screen::FalseAlarmRate;
use laocoon_screen::rings::paper::{PaperMethod, Sample, Stage};
use laocoon_screen::rings::{self, Drift, Inputs, Method, Settings};
use laocoon_tables::{Floorplan, Grid, Lot, Placement};

use crate::output::Output;
use crate::reading::{Kind, ReadFlags};
use crate::shared::Shared;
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
    /// Judge with a model from `train`
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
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
    /// The rings lie row by row on this grid
    #[arg(long, value_name = "ROWSxCOLUMNS", conflicts_with = "positions")]
    grid: Option<Grid>,
    /// A table of each ring's place, with the columns ring, x and y
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// These readings of each chip, such as 1 or 1-10, are known to be clean, and are its baseline
    #[arg(long, value_name = "ROWS", conflicts_with = "baseline")]
    baseline_rows: Option<String>,
    /// The most that temperature and supply may change a chip's speed between readings or runs
    #[arg(long, default_value = "2", value_name = "PERCENT")]
    drift: Drift,
    /// The others come from the paper golden-free-rings, and hold no false-alarm rate
    #[arg(long, default_value = "default", conflicts_with = "model",
        value_parser = PossibleValuesParser::new(std::iter::once("default").chain(Stage::all().map(Stage::name))))]
    method: String,
    /// With a paper's method: cluster single rings, not chips
    #[arg(long, requires = "method")]
    by_ring: bool,
    /// With a paper's method: skip its normalisation, which removes any slowing of a whole die
    #[arg(long, requires = "method")]
    no_normalise: bool,
}

impl RingFlags {
    /// The first flag given that only rings can use.
    fn given(&self) -> Option<&'static str> {
        let flags = [
            ("--grid", self.grid.is_some()),
            ("--positions", self.positions.is_some()),
            ("--baseline-rows", self.baseline_rows.is_some()),
            ("--drift", self.drift != Drift::default()),
            ("--method", self.method != "default"),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    fn floorplan(&self, lot: &Lot) -> anyhow::Result<Option<Floorplan>> {
        let placement = self.grid.map(Placement::Grid).or(self.positions.clone().map(Placement::File));
        Ok(placement.map(|placement| Floorplan::place(&placement, &lot.rings)).transpose()?)
    }

    fn method(&self) -> Method {
        let sample = if self.by_ring { Sample::Ring } else { Sample::Chip };
        let stage = Stage::all().find(|stage| stage.name() == self.method);
        stage.map_or(Method::Default, |stage| {
            Method::Paper(PaperMethod { stage, sample, normalise: !self.no_normalise })
        })
    }
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        if Kind::of(self.kind, &self.lot, shared) == Kind::Traces {
            if let Some(flag) = self.rings.given() {
                anyhow::bail!("{flag} is for rings, and these are traces; if they are not, add --kind rings");
            }
            return traces::screen(&self, shared);
        }
        anyhow::ensure!(
            self.traces.preprocess.is_empty() && self.traces.channel.is_none(),
            "--preprocess and --channel are for traces; if these are traces, add --kind traces"
        );
        let model = self.model.as_deref().map(|path| shared.model(path)).transpose()?;
        let method = model.map_or_else(|| self.rings.method(), Method::Trained);
        let options = self.read.options(shared);
        let lot = Lot::read(&self.lot, &options, &shared.progress("Reading the lot"))?;
        let reference = |paths: &[PathBuf], job| {
            (!paths.is_empty()).then(|| Lot::read_trusted(paths, &options, &shared.progress(job))).transpose()
        };
        let inputs = Inputs {
            golden: reference(&self.golden, "Reading golden chips")?,
            baseline: reference(&self.baseline, "Reading the baseline")?,
            floorplan: self.rings.floorplan(&lot)?,
            lot,
        };
        shared.outputs.check()?;
        let inputs = match &self.rings.baseline_rows {
            Some(rows) => inputs.with_baseline_rows(rows, self.rings.drift)?,
            None => inputs,
        };
        let result = rings::screen(
            inputs,
            &Settings { method, seed: shared.seed, false_alarm: self.false_alarm, drift: self.rings.drift },
        )?;
        let (verdict, warnings) = (result.screening.lot.verdict, result.screening.warnings.clone());
        Ok(Output::new(result).with_verdict(verdict).with_warnings(warnings))
    }
}
