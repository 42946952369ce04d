use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use laocoon_detector::{Detector, TrainOptions};
use laocoon_learn::DEFAULT_MODEL;
use laocoon_report::learning::Training;
use laocoon_report::write_atomically;

use super::flags::{LearningFlags, model_names};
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
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    read: ReadFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<()> {
        let overwritten = |input: &PathBuf| {
            input.canonicalize().is_ok_and(|input| self.output.canonicalize().is_ok_and(|output| output == input))
        };
        anyhow::ensure!(
            !self.learning.paths().iter().any(overwritten),
            "{} is an input; name another --output",
            self.output.display()
        );
        let recipe = self.learning.recipe(&self.model)?;
        let labelled = self.learning.labelled(&self.read)?;
        let detector = Detector::train(
            &labelled,
            &recipe,
            TrainOptions { seed: shared.seed, validate: !self.no_validation, progress: &shared.progress("Training") },
        )?;
        write_atomically(&self.output, |file| detector.write(file))?;
        super::warn_beside_csv(shared, &detector.provenance().warnings);
        shared.emit(&Training::new(&detector, &self.output))
    }
}
