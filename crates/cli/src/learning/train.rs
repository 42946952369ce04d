use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use laocoon_detector::{Detector, TrainOptions};
use laocoon_learn::{DEFAULT_MODEL, Method};
use laocoon_report::learning::Training;
use laocoon_report::write_atomically;

use super::flags::{LearningFlags, model_names};
use crate::neural::WatchFlags;
use crate::reading::ReadFlags;
use crate::shared::Shared;

/// Fit a model to a labelled table, and save it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon train chips.csv --output chips.model
  laocoon train chips.csv --model svm --grid c=0.1,1,10 --output chips.model")]
pub struct Args {
    /// The model file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[arg(long, value_name = "NAME", default_value = DEFAULT_MODEL, value_parser = PossibleValuesParser::new(model_names()))]
    model: String,
    /// Skip the held-out test, without which `screen --model` has no calibration
    #[arg(long)]
    no_validation: bool,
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

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<()> {
        [&self.output]
            .into_iter()
            .chain(&self.weights)
            .try_for_each(|output| crate::shared::refuse_overwriting(output, self.learning.paths()))?;
        let recipe = self.learning.recipe(&self.model)?;
        let is_network = matches!(recipe.candidates[0].pipeline.method, Method::Network(_));
        anyhow::ensure!(is_network || self.weights.is_none(), "--weights is for networks, and {} is none", self.model);
        anyhow::ensure!(self.weights.as_ref() != Some(&self.output), "--weights and --output must be different files");
        let labelled = self.learning.labelled(&self.read, shared)?;
        let detector = self.watch.watch(&self.output, shared, |monitor| {
            let detector = Detector::train(
                &labelled.with_monitor(monitor),
                &recipe,
                TrainOptions {
                    seed: shared.seed,
                    validate: !self.no_validation,
                    progress: &shared.progress("Training"),
                },
            )?;
            write_atomically(&self.output, |file| detector.write(file))?;
            Ok(detector)
        })?;
        if let Some((path, network)) = self.weights.zip(detector.network()) {
            write_atomically(&path, |file| file.write_all(&network.to_safetensors()))?;
        }
        shared.warn_beside_csv(&detector.provenance().warnings);
        shared.emit(&Training::new(&detector, &self.output))
    }
}
