use std::path::PathBuf;
use std::sync::Arc;

use laocoon_learn::{DEFAULT_MODEL, Method, select};
use laocoon_report::learning::Training;
use laocoon_train::Detector;

use super::learning::{Keeping, LearningOptions, STREAMED_VALUES, model_names};
use crate::checkpoint::CheckpointOptions;
use crate::choice::{Choice, written};
use crate::error::{Refusal, Result, require};
use crate::input::Input;
use crate::options::options;
use crate::outcome::{Outcome, reported_as, worded};
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`train`].
    pub struct TrainOptions {
        /// The model file to write.
        output: Option<PathBuf> = None,
        /// The model to fit.
        model: String = DEFAULT_MODEL.into() => model_names(),
        /// Skip the held-out test, without which `screen` has no calibration for the model.
        no_validation: bool = false,
        /// Read a network's minibatches from the trace files, as happens anyway past 33 million samples; with a
        /// selection, leave the traces on disk.
        stream: bool = false,
        /// Also write a network's weights alone, as safetensors.
        weights: Option<PathBuf> = None,
        /// Select columns first, inside each training fold.
        #[serde(with = "written")]
        select: Option<select::Method> = None => select::Method::names(),
    }
    with { learning: LearningOptions, checkpoints: CheckpointOptions }
}

/// A model, with the report on its training.
pub struct TrainedModel {
    pub detector: Arc<Detector>,
    /// Where it is kept; empty if nowhere.
    pub file: PathBuf,
}

reported_as!(TrainedModel { this => Training::new(&this.detector, &this.file) });

impl Outcome for TrainedModel {
    fn warnings(&self) -> Vec<String> {
        worded(&self.detector.provenance().warnings)
    }

    fn model(&self) -> Option<&Arc<Detector>> {
        Some(&self.detector)
    }
}

/// Fits a model to labelled rows or traces, and tests it on chips that it has not seen.
pub fn train(inputs: &[Input], options: &TrainOptions, session: &Session) -> Result<TrainedModel> {
    let run = Run::begin_on(inputs, session)?;
    let output = run.claim(&options.output)?;
    let weights = run.claim(&options.weights)?;
    let learning = &options.learning;
    let recipe = learning.recipe_for(&options.model, options.output.as_deref(), &run)?;
    let is_network = matches!(recipe.candidates[0].pipeline.method, Method::Network(_));
    require(is_network || weights.is_none(), Refusal::WeightsNeedNetwork(options.model.clone()))?;
    let streamed = match options.select {
        Some(_) => None,
        None => learning.streamed(inputs, &recipe, if options.stream { 0 } else { STREAMED_VALUES }, &run)?,
    };
    require(streamed.is_some() || options.select.is_some() || !options.stream, Refusal::CannotStream)?;
    let detector = options.checkpoints.watch(options.output.as_deref(), &run, |monitor| {
        let progress = run.progress("Training");
        let fitting =
            laocoon_train::TrainOptions { seed: run.seed, validate: !options.no_validation, progress: &progress };
        let detector = match streamed {
            Some(streamed) => streamed.with_monitor(monitor).train(&recipe, fitting)?,
            None => {
                let keeping =
                    if options.select.is_some() { Keeping::new(options.stream, &[]) } else { Keeping::InMemory };
                let labelled = learning.labelled_where(inputs, options.select, keeping, &run)?;
                Detector::train(&labelled.with_monitor(monitor), &recipe, fitting)?
            }
        };
        if let Some(output) = &output {
            run.outputs.write(output, |file| detector.write(file))?;
        }
        Ok(detector)
    })?;
    if let Some(weights) = &weights
        && let Some(network) = detector.network()
    {
        run.outputs.write(weights, |file| file.write_all(&network.to_safetensors()))?;
    }
    run.finish(TrainedModel { detector: detector.into(), file: options.output.clone().unwrap_or_default() })
}
