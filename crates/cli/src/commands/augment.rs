use std::path::PathBuf;

use laocoon::{AugmentOptions, Augmenter, Choice, Format, Status};

use crate::flags::{CheckpointFlags, TableFlags};
use crate::shared::Shared;
use crate::values::{choice, described, inputs};

/// Make synthetic rows like those of a labelled table, with a GAN or SMOTE
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon augment designs.csv --output synthetic.csv --report synthetic.html
  laocoon augment designs.csv --method cgan --rows 1296 --steps 50000 --output synthetic.csv

To learn whether such rows help a model, use `laocoon evaluate --augment METHOD`.")]
#[command(mut_args = described::<AugmentOptions>())]
pub struct Args {
    /// Labelled tables, folders or manifests
    #[arg(required = true, value_name = "TABLE")]
    paths: Vec<PathBuf>,
    /// The CSV file to write; --format csv prints the rows too
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, visible_alias = "model", value_name = "NAME", default_value = AugmentOptions::default().method.chosen_name(),
        value_parser = choice::<Augmenter>())]
    method: Augmenter,
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    #[arg(long, value_name = "N", default_value_t = AugmentOptions::default().steps)]
    steps: usize,
    #[arg(long, value_name = "N", default_value_t = AugmentOptions::default().batch_size)]
    batch_size: usize,
    #[arg(long, value_name = "RATE", default_value_t = AugmentOptions::default().learning_rate)]
    learning_rate: f64,
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    #[command(flatten)]
    checkpoints: CheckpointFlags,
    #[command(flatten)]
    tables: TableFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        anyhow::ensure!(
            self.output.is_some() || shared.format == Format::Csv,
            "name a file for the rows with --output, or print them with --format csv"
        );
        let options = AugmentOptions {
            output: self.output,
            method: self.method,
            rows: self.rows,
            steps: self.steps,
            batch_size: self.batch_size,
            learning_rate: self.learning_rate,
            label: self.label,
            checkpoints: self.checkpoints.into(),
            tables: self.tables.into(),
        };
        shared.show(&laocoon::augment(&inputs(self.paths), &options, &shared.session())?)
    }
}
