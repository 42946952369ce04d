use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use laocoon::{EvaluateOptions, Status};

use crate::flags::{LearningFlags, TableFlags};
use crate::shared::Shared;
use crate::values::{described, models};

/// Measure how models do on chips that they were not trained on
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon evaluate chips.csv --report evaluation.html
  laocoon evaluate chips.csv --model svm,random-forest --tune --repeats 10")]
#[command(mut_args = described::<EvaluateOptions>())]
pub struct Args {
    #[arg(long, value_name = "NAME", value_delimiter = ',', default_values_t = EvaluateOptions::default().model,
        value_parser = PossibleValuesParser::new(models().chain([PossibleValue::new("all").help("Every model")])))]
    model: Vec<String>,
    #[arg(long, value_name = "N", default_value_t = EvaluateOptions::default().folds)]
    folds: usize,
    #[arg(long, value_name = "SHARE", conflicts_with = "folds")]
    test_share: Option<f64>,
    #[arg(long, value_name = "N", default_value_t = EvaluateOptions::default().repeats)]
    repeats: usize,
    /// Also train on fewer groups; --report does this too
    #[arg(long)]
    learning_curve: bool,
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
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
        let options = EvaluateOptions {
            model: self.model,
            folds: self.folds,
            test_share: self.test_share,
            repeats: self.repeats,
            learning_curve: self.learning_curve,
            predictions: self.predictions,
            stream: self.stream,
            select: self.learning.select(),
            learning: self.learning.options(self.tables),
        };
        shared.show(&laocoon::evaluate(&inputs, &options, &shared.session())?)
    }
}
