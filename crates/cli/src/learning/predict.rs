use std::path::PathBuf;

use laocoon_tables::Table;

use crate::output::Output;
use crate::reading::ReadFlags;
use crate::shared::Shared;
use crate::traces::TraceFlags;

/// Label each row of a table with a trained model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon predict chips.model new-lot.csv --format csv")]
pub struct Args {
    /// A model file from `train`
    #[arg(value_name = "FILE")]
    model: PathBuf,
    /// Tables, folders or manifests with the model's columns, in any order
    #[arg(required = true, value_name = "TABLE")]
    paths: Vec<PathBuf>,
    /// For traces: the channel, array or dataset to read in files that hold several
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    #[command(flatten)]
    read: ReadFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let (detector, flags) =
            (shared.model(&self.model)?, TraceFlags { channel: self.channel, ..TraceFlags::default() });
        let takes_traces = detector.provenance().preprocessing.is_some();
        let predictions = if takes_traces || flags.applies(&self.paths, None, &self.read, shared) {
            detector.predict_traces(&flags.open(&self.paths, &self.read, shared)?)?
        } else {
            detector.predict(&Table::read(&self.paths, &self.read.options(shared))?)?
        };
        let warnings = predictions.warnings.worded();
        Ok(Output::new(predictions).with_warnings(warnings))
    }
}
