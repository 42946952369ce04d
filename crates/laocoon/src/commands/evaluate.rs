use std::path::PathBuf;

use itertools::Itertools;
use laocoon_learn::DEFAULT_MODEL;
use laocoon_learn::select::Method;
use laocoon_learn::validate::Scheme;
use laocoon_report::write_table;
use laocoon_tables::Table;
use laocoon_train::{Evaluation, EvaluationOptions};

use super::learning::{Keeping, LearningOptions, model_names};
use crate::choice::{Choice, written};
use crate::error::{Result, in_range, not_both};
use crate::input::Input;
use crate::options::options;
use crate::outcome::{Outcome, worded};
use crate::run::Run;
use crate::session::Session;

const EVERY_MODEL: &str = "all";

options! {
    /// For [`evaluate`].
    pub struct EvaluateOptions {
        /// Models to compare.
        model: Vec<String> = vec![DEFAULT_MODEL.into()] => model_names().into_iter().chain([EVERY_MODEL]),
        /// Folds of the cross-validation.
        folds: usize = 5,
        /// Hold out this share of the rows instead, such as 0.3.
        test_share: Option<f64> = None,
        /// Times to split afresh.
        repeats: usize = 1,
        /// Also train on fewer groups; a report does this too.
        learning_curve: bool = false,
        /// Write each held-out row's prediction and score to this CSV file.
        predictions: Option<PathBuf> = None,
        /// Leave the traces on disk, as happens anyway past 268 million samples.
        stream: bool = false,
        /// Select columns first, inside each training fold.
        #[serde(with = "written")]
        select: Option<Method> = None => Method::names(),
    }
    with { learning: LearningOptions }
}

impl Outcome for Evaluation {
    fn warnings(&self) -> Vec<String> {
        worded(&self.warnings)
    }

    fn details(&self, name: &str) -> Option<Table> {
        if name == "predictions" { Some(self.predictions.to_table()) } else { None }
    }
}

/// Measures how models do on chips that they were not trained on.
pub fn evaluate(inputs: &[Input], options: &EvaluateOptions, session: &Session) -> Result<Evaluation> {
    let run = Run::begin_on(inputs, session)?;
    let EvaluateOptions { folds, repeats, test_share, .. } = *options;
    in_range("model", !options.model.is_empty(), "at least one model")?;
    not_both(("test_share", test_share.is_some()), ("folds", folds != EvaluateOptions::default().folds))?;
    let names =
        options.model.iter().flat_map(|name| if name == EVERY_MODEL { model_names() } else { vec![name.as_str()] });
    let names = names.unique().collect_vec();
    let recipes: Vec<_> = names.iter().map(|name| options.learning.recipe_among(name, &names, &run)).try_collect()?;
    let scheme = match test_share {
        Some(test_share) => Scheme::HoldOut { test_share, repeats },
        None => Scheme::Folds { folds, repeats },
    };
    let learning_curves = options.learning_curve || session.shared.report.is_some();
    let predictions = run.claim(&options.predictions)?;
    let keeping = Keeping::new(options.stream, if options.select.is_none() { &recipes } else { &[] });
    let labelled = options.learning.labelled_where(inputs, options.select, keeping, &run)?;
    let evaluation = laocoon_train::evaluate(
        &labelled,
        &recipes,
        EvaluationOptions { scheme, seed: run.seed, learning_curves, progress: &run.progress("Evaluating") },
    )?;
    if let Some(predictions) = &predictions {
        run.write_and_say(predictions, |file| write_table(&evaluation.predictions.to_table(), file, &|_, _| {}))?;
    }
    run.finish(evaluation)
}
