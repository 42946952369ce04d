use std::path::PathBuf;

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
        let table = match &detector.provenance().preprocessing {
            Some(preprocessing) => preprocessing.apply(&flags.open(&self.paths, &self.read, shared)?)?.to_table()?,
            None => flags.table(&self.paths, None, &self.read, shared)?.0,
        };
        let predictions = detector.predict(&table)?;
        let warnings = predictions.warnings.clone();
        Ok(Output::new(predictions).with_warnings(warnings))
    }
}
