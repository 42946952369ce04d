use std::path::PathBuf;
use std::sync::Arc;

use laocoon_learn::DEFAULT_MODEL;
use laocoon_learn::select::Method;
use laocoon_learn::validate::Scheme;
use laocoon_train::{Detector, SelectionResult, TrainOptions};

use super::learning::{Keeping, LearningOptions, model_names};
use crate::choice::{Choice, written};
use crate::error::{Result, not_both, only_with};
use crate::input::Input;
use crate::options::options;
use crate::outcome::{Outcome, reported_as, worded};
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`select`].
    pub struct SelectOptions {
        /// How to select.
        #[serde(with = "written")]
        method: Method = Method::default() => Method::names(),
        /// Also train a model on the selection, and write it here.
        output: Option<PathBuf> = None,
        /// That model.
        model: String = DEFAULT_MODEL.into() => model_names(),
        /// Folds of the nested validation.
        folds: usize = 5,
        /// Skip it, which takes a sixth of the time.
        no_validation: bool = false,
        /// Leave the traces on disk, as happens anyway past 268 million samples.
        stream: bool = false,
    }
    with { learning: LearningOptions }
}

pub struct Selected {
    pub selection: SelectionResult,
    /// The model that was written to the output, or the caller's own classifier on the selection.
    pub detector: Option<Arc<Detector>>,
}

reported_as!(Selected { this => this.selection });

impl Outcome for Selected {
    fn warnings(&self) -> Vec<String> {
        worded(&self.selection.warnings)
    }

    fn model(&self) -> Option<&Arc<Detector>> {
        self.detector.as_ref()
    }
}

/// Finds the columns or trace samples that tell the labels apart.
pub fn select(inputs: &[Input], options: &SelectOptions, session: &Session) -> Result<Selected> {
    let run = Run::begin_on(inputs, session)?;
    let usual = SelectOptions::default();
    let wants_model = options.output.is_some() || session.caller.classifier(&options.model).is_some();
    only_with(("output", wants_model), &[("model", options.model != usual.model)])?;
    not_both(("no_validation", options.no_validation), ("folds", options.folds != usual.folds))?;
    let output = run.claim(&options.output)?;
    let recipe = options.learning.recipe_for(&options.model, options.output.as_deref(), &run)?;
    let selector = options.learning.selector(options.method, &run)?;
    let labelled =
        options.learning.labelled_where(inputs, Some(options.method), Keeping::new(options.stream, &[]), &run)?;
    let scheme = if options.no_validation { None } else { Some(Scheme::folds(options.folds)) };
    let selection = laocoon_train::select(&labelled, &selector, scheme, run.seed, &run.progress("Selecting"))?;
    let mut detector = None;
    if wants_model {
        let fitting =
            TrainOptions { seed: run.seed, validate: !options.no_validation, progress: &run.progress("Training") };
        let trained = Detector::train(&labelled, &recipe, fitting)?;
        if let Some(output) = &output {
            run.write_and_say(output, |file| trained.write(file))?;
        }
        detector = Some(trained.into());
    }
    run.finish(Selected { selection, detector })
}
