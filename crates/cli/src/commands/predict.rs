use std::path::PathBuf;

use laocoon::{ModelInput, PredictOptions, Status};

use crate::flags::TableFlags;
use crate::shared::Shared;
use crate::values::{described, inputs};

/// Label each row of a table with a trained model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon predict chips.model new-lot.csv --format csv")]
#[command(mut_args = described::<PredictOptions>())]
pub struct Args {
    /// A model file from `train`
    #[arg(value_name = "FILE")]
    model: PathBuf,
    /// Tables, folders or manifests with the model's columns, in any order
    #[arg(required = true, value_name = "TABLE")]
    paths: Vec<PathBuf>,
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    #[arg(long, value_name = "TYPE")]
    raw: Option<String>,
    #[arg(long, value_name = "N")]
    trace_length: Option<usize>,
    #[command(flatten)]
    tables: TableFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let options = PredictOptions {
            channel: self.channel,
            raw: self.raw,
            trace_length: self.trace_length,
            tables: self.tables.into(),
        };
        shared.show(&laocoon::predict(&ModelInput::Path(self.model), &inputs(self.paths), &options, &shared.session())?)
    }
}
