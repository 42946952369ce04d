use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use itertools::Itertools;
use laocoon_papers::whale_selection::{Options, SET_NAMES, run};

use super::TraceFlags;
use crate::designs::{self, DesignFlags};
use crate::output::Output;
use crate::reading::ReadFlags;
use crate::shared::Shared;

/// kNN on the trace samples that a whale search selects, beside other selections
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon reproduce whale-selection --report whale.html
  laocoon reproduce whale-selection s420.v s641.v power-fpga/ --sets none")]
pub struct WhaleSelectionArgs {
    /// Clean netlists to simulate too; and measured traces, in a manifest or in folders named for their labels
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    /// The built-in simulated sets to run [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = PossibleValuesParser::new(SET_NAMES.into_iter().chain(["none"])))]
    sets: Option<Vec<String>>,
    /// Simulate this share of the paper's traces and samples
    #[arg(long, value_name = "SHARE", default_value_t = 1.0)]
    scale: f64,
    /// Cross-validate, as the paper also does with 10, instead of splitting 70/30
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// Times to split afresh
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: usize,
    #[command(flatten)]
    traces: TraceFlags,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    design: DesignFlags,
}

impl WhaleSelectionArgs {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let (designs, traces): (Vec<_>, Vec<_>) =
            self.paths.iter().cloned().partition(|path| designs::recognises(std::slice::from_ref(path)));
        let netlists: Vec<_> = designs.chunks(1).map(|path| self.design.read(path)).try_collect()?;
        let measured = (!traces.is_empty())
            .then(|| anyhow::Ok(self.traces.prepare(&traces, &self.read, shared)?.0.to_table()?))
            .transpose()?;
        shared.outputs.check()?;
        let result = run(&Options {
            netlists: &netlists,
            measured: measured.as_ref(),
            only: self.sets.as_deref(),
            scale: self.scale,
            folds: self.folds,
            repeats: self.repeats,
            seed: shared.seed,
            progress: &shared.progress("Selecting"),
        })?;
        Ok(Output::new(result))
    }
}
