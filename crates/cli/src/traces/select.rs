use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use laocoon_learn::select::{Method, Selector};
use laocoon_learn::validate::Scheme;
use laocoon_learn::{DEFAULT_MODEL, Pipeline};
use laocoon_train::{Detector, TrainOptions, select};

use crate::learning::{LearningFlags, model_names};
use crate::output::Output;
use crate::reading::ReadFlags;
use crate::shared::Shared;

fn method() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(Method::ALL.map(|(_, name, about)| PossibleValue::new(name).help(about)))
        .try_map(|name| name.parse::<Method>())
}

#[derive(clap::Args)]
#[command(next_help_heading = "Selecting columns")]
pub struct SelectionFlags {
    /// Select columns first, inside each training fold
    #[arg(long, value_name = "METHOD", value_parser = method())]
    select: Option<Method>,
    /// The model that scores a subset of the columns
    #[arg(long, value_name = "MODEL", default_value = "knn", hide_possible_values = true,
        value_parser = PossibleValuesParser::new(model_names().filter(|model| model.get_name() != DEFAULT_MODEL)))]
    evaluator: String,
    /// The size of a swarm
    #[arg(long, value_name = "N", default_value_t = Selector::default().agents)]
    agents: usize,
    /// The length of its search
    #[arg(long, value_name = "N", default_value_t = Selector::default().iterations)]
    iterations: usize,
    /// Columns that top-t and mrmr keep [default: the square root of their number]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
}

impl SelectionFlags {
    fn of(&self, method: Method) -> anyhow::Result<Selector> {
        let Self { agents, iterations, count, .. } = *self;
        anyhow::ensure!(
            count.is_none() || [Method::TopT, Method::Mrmr].contains(&method),
            "--count is for top-t and mrmr; {method} finds its own"
        );
        Ok(Selector { method, evaluator: Pipeline::named(&self.evaluator)?, agents, iterations, count })
    }

    pub fn selector(&self) -> anyhow::Result<Option<Selector>> {
        self.select.map(|method| self.of(method)).transpose()
    }
}

/// Find the columns or trace samples that tell the labels apart
#[derive(clap::Args)]
#[command(mut_arg("select", |select| select.long("method").alias("select").default_value("auto").help("How to select")))]
#[command(after_help = "Examples:
  laocoon select traces.npz --report selection.html
  laocoon select chips.csv --method whale --evaluator svm --output chips.model")]
pub struct Args {
    /// Also train a model on the selection, and write it here
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// That model
    #[arg(long, value_name = "NAME", default_value = DEFAULT_MODEL, hide_possible_values = true, requires = "output",
        value_parser = PossibleValuesParser::new(model_names()))]
    model: String,
    /// Folds of the nested validation
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,
    /// Skip it, which takes a sixth of the time
    #[arg(long, conflicts_with = "folds")]
    no_validation: bool,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    read: ReadFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let output = shared.outputs.claim_if_named(self.output.as_deref())?;
        let (recipe, selector) =
            (self.learning.recipe(&self.model)?, self.learning.selection.selector()?.unwrap_or_default());
        let (labelled, scheme) =
            (self.learning.labelled(&self.read, shared)?, (!self.no_validation).then(|| Scheme::folds(self.folds)));
        let result = select(&labelled, &selector, scheme, shared.seed, &shared.progress("Selecting"))?;
        let mut model = None;
        if let Some(path) = &output {
            let options = TrainOptions {
                seed: shared.seed,
                validate: !self.no_validation,
                progress: &shared.progress("Training"),
            };
            let detector = Detector::train(&labelled, &recipe, options)?;
            shared.outputs.write(path, |file| detector.write(file))?;
            shared.announce(format!("Wrote {}", path.path().display()));
            model = Some(detector.into());
        }
        let warnings = result.warnings.worded();
        Ok(Output::new(result).with_warnings(warnings).with_model(model))
    }
}
