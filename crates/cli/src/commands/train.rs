use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use laocoon::{Status, TrainOptions, TrainScanOptions};

use crate::flags::{CheckpointFlags, DesignFlags, LearningFlags, TableFlags};
use crate::shared::Shared;
use crate::values::{described, models};

/// Fit a model to a labelled table, and save it
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    after_help = "Examples:
  laocoon train chips.csv --output chips.model
  laocoon train chips.csv --model svm --grid c=0.1,1,10 --output chips.model
  laocoon train scan designs/ --output ours.model"
)]
#[command(mut_args = described::<TrainOptions>())]
pub struct Args {
    #[command(subcommand)]
    scan: Option<Scan>,
    #[arg(long, short, value_name = "FILE", required = true)]
    output: Option<PathBuf>,
    #[arg(long, value_name = "NAME", default_value_t = TrainOptions::default().model, value_parser = PossibleValuesParser::new(models()))]
    model: String,
    /// Skip the held-out test, without which `screen --model` has no calibration
    #[arg(long)]
    no_validation: bool,
    #[arg(long)]
    stream: bool,
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    checkpoints: CheckpointFlags,
    #[command(flatten)]
    tables: TableFlags,
}

#[derive(clap::Subcommand)]
enum Scan {
    /// Fit a model for `scan --model` to labelled netlists
    Scan(ScanArgs),
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon train scan designs/ --output ours.model")]
#[command(mut_args = described::<TrainScanOptions>())]
struct ScanArgs {
    /// Folders of netlists, searched through. Each NAME.v has a NAME.labels; those in folders of one name share a host
    #[arg(value_name = "FOLDER", required = true)]
    folders: Vec<PathBuf>,
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[arg(long)]
    by_kind: bool,
    #[command(flatten)]
    designs: Box<DesignFlags>,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        if let Some(Scan::Scan(args)) = self.scan {
            return args.run(shared);
        }
        let inputs = self.learning.inputs();
        let options = TrainOptions {
            output: self.output,
            model: self.model,
            no_validation: self.no_validation,
            stream: self.stream,
            weights: self.weights,
            select: self.learning.select(),
            learning: self.learning.options(self.tables),
            checkpoints: self.checkpoints.into(),
        };
        shared.show(&laocoon::train(&inputs, &options, &shared.session())?)
    }
}

impl ScanArgs {
    fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let options =
            TrainScanOptions { output: Some(self.output), by_kind: self.by_kind, designs: self.designs.into() };
        shared.show(&laocoon::train_scan(&self.folders, &options, &shared.session())?)
    }
}
