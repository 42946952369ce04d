use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use laocoon::{Choice, SelectOptions, Status};

use crate::flags::{LearningFlags, TableFlags};
use crate::shared::Shared;
use crate::values::{described, models};

/// Find the columns or trace samples that tell the labels apart
#[derive(clap::Args)]
#[command(mut_arg("select", |select| select.long("method").alias("select").help("How to select")
    .default_value(SelectOptions::default().method.chosen_name())))]
#[command(after_help = "Examples:
  laocoon select traces.npz --report selection.html
  laocoon select chips.csv --method whale --evaluator svm --output chips.model")]
#[command(mut_args = described::<SelectOptions>())]
pub struct Args {
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, value_name = "NAME", default_value_t = SelectOptions::default().model, hide_possible_values = true, requires = "output",
        value_parser = PossibleValuesParser::new(models()))]
    model: String,
    #[arg(long, value_name = "N", default_value_t = SelectOptions::default().folds)]
    folds: usize,
    #[arg(long, conflicts_with = "folds")]
    no_validation: bool,
    #[arg(long)]
    stream: bool,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    tables: TableFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let inputs = self.learning.inputs();
        let options = SelectOptions {
            method: self.learning.select().unwrap_or_default(),
            output: self.output,
            model: self.model,
            folds: self.folds,
            no_validation: self.no_validation,
            stream: self.stream,
            learning: self.learning.options(self.tables),
        };
        shared.show(&laocoon::select(&inputs, &options, &shared.session())?)
    }
}
