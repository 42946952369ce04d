use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::PossibleValuesParser;
use laocoon_learn::{DEFAULT_MODEL, Method};
use laocoon_report::learning::Training;
use laocoon_train::{Detector, TrainOptions};

use super::flags::{LearningFlags, model_names};
use crate::neural::WatchFlags;
use crate::output::Output;
use crate::reading::ReadFlags;
use crate::shared::Shared;

/// Traces with more values than this, 256 MiB of doubles, stay on disk while a network trains.
const STREAMED_VALUES: usize = 1 << 25;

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
pub struct Args {
    #[command(subcommand)]
    scan: Option<Scan>,
    /// The model file to write
    #[arg(long, short, value_name = "FILE", required = true)]
    output: Option<PathBuf>,
    /// The model to fit
    #[arg(long, value_name = "NAME", default_value = DEFAULT_MODEL, value_parser = PossibleValuesParser::new(model_names()))]
    model: String,
    /// Skip the held-out test, without which `screen --model` has no calibration
    #[arg(long)]
    no_validation: bool,
    /// Read a network's minibatches from the trace files, as happens anyway past 33 million samples
    #[arg(long)]
    stream: bool,
    /// Also write a network's weights alone, as safetensors
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    watch: WatchFlags,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(clap::Subcommand)]
enum Scan {
    /// Fit a model for `scan --model` to labelled netlists
    Scan(crate::designs::TrainArgs),
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        if let Some(Scan::Scan(args)) = self.scan {
            return args.run(shared);
        }
        let output = shared.outputs.claim_if_named(self.output.as_deref())?;
        let weights = shared.outputs.claim_if_named(self.weights.as_deref())?;
        let recipe = self.learning.recipe(&self.model)?;
        let is_network = matches!(recipe.candidates[0].pipeline.method, Method::Network(_));
        anyhow::ensure!(is_network || self.weights.is_none(), "--weights is for networks, and {} is none", self.model);
        let streamed =
            self.learning.streamed(&recipe, if self.stream { 0 } else { STREAMED_VALUES }, &self.read, shared)?;
        anyhow::ensure!(
            streamed.is_some() || !self.stream,
            "--stream is for one network on trace files, with no search, selection or other step"
        );
        let detector = self.watch.watch(self.output.as_deref(), shared, |monitor| {
            let options = TrainOptions {
                seed: shared.seed,
                validate: !self.no_validation,
                progress: &shared.progress("Training"),
            };
            let detector = match streamed {
                Some(streamed) => streamed.with_monitor(monitor).train(&recipe, options)?,
                None => Detector::train(
                    &self.learning.labelled(&self.read, shared)?.with_monitor(monitor),
                    &recipe,
                    options,
                )?,
            };
            output.iter().try_for_each(|path| shared.outputs.write(path, |file| detector.write(file)))?;
            Ok(Arc::new(detector))
        })?;
        if let Some((path, network)) = weights.zip(detector.network()) {
            shared.outputs.write(&path, |file| file.write_all(&network.to_safetensors()))?;
        }
        Ok(Output::of_model(detector, self.output.unwrap_or_default()))
    }
}

impl Output {
    /// What `train` says of a model that is kept in this file.
    pub fn of_model(detector: Arc<Detector>, file: PathBuf) -> Self {
        let (warnings, model) = (detector.provenance().warnings.worded(), Some(detector.clone()));
        Self::deferred(move |show| show(&Training::new(&detector, &file))).with_warnings(warnings).with_model(model)
    }
}
