use clap::builder::{PossibleValue, PossibleValuesParser};
use itertools::Itertools;
use laocoon_learn::validate::Scheme;
use laocoon_learn::{DEFAULT_MODEL, MODELS, Recipe};
use laocoon_train::{EvaluationOptions, evaluate};

use super::flags::{LearningFlags, model_names};
use crate::output::Output;
use crate::reading::ReadFlags;
use crate::shared::Shared;

/// Measure how models do on chips that they were not trained on
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon evaluate chips.csv --report evaluation.html
  laocoon evaluate chips.csv --model svm,random-forest --tune --repeats 10")]
pub struct Args {
    /// Models to compare
    #[arg(long, value_name = "NAME", value_delimiter = ',', default_value = DEFAULT_MODEL,
        value_parser = PossibleValuesParser::new(model_names().chain([PossibleValue::new("all").help("Every model")])))]
    model: Vec<String>,
    /// Folds of the cross-validation
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,
    /// Hold out this share of the rows instead, such as 0.3
    #[arg(long, value_name = "SHARE", conflicts_with = "folds")]
    test_share: Option<f64>,
    /// Times to split afresh
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: usize,
    /// Also train on fewer groups; --report does this too
    #[arg(long)]
    learning_curve: bool,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    read: ReadFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let names = self
            .model
            .iter()
            .flat_map(|name| MODELS.iter().map(|entry| entry.name).filter(move |known| name == "all" || known == name));
        let recipes: Vec<Recipe> = names.unique().map(|name| self.learning.recipe(name)).try_collect()?;
        let (folds, repeats) = (self.folds, self.repeats);
        let scheme = self
            .test_share
            .map_or(Scheme::Folds { folds, repeats }, |test_share| Scheme::HoldOut { test_share, repeats });
        let learning_curves = self.learning_curve || shared.report.is_some();
        let labelled = self.learning.labelled(&self.read, shared)?;
        let evaluation = evaluate(
            &labelled,
            &recipes,
            EvaluationOptions { scheme, seed: shared.seed, learning_curves, progress: &shared.progress("Evaluating") },
        )?;
        let warnings = evaluation.warnings.worded();
        Ok(Output::new(evaluation).with_warnings(warnings))
    }
}
