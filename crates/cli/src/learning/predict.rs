use std::path::PathBuf;

use laocoon_detector::Detector;
use laocoon_measure::Table;

use crate::reading::ReadFlags;
use crate::shared::Shared;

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
    #[command(flatten)]
    read: ReadFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<()> {
        let predictions = Detector::load(&self.model)?.predict(&Table::read(&self.paths, &self.read.options())?)?;
        super::warn_beside_csv(shared, &predictions.warnings);
        shared.emit(&predictions)
    }
}
