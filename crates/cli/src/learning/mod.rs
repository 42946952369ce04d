//! `train`, `predict`, `evaluate` and `reproduce supervised-rings`.

mod evaluate;
mod flags;
mod predict;
mod supervised_rings;
mod train;

pub use flags::{LearningFlags, augmenter, model_names};
pub use supervised_rings::SupervisedRingsArgs;

use crate::output::Output;
use crate::shared::Shared;

#[derive(clap::Subcommand)]
pub enum Command {
    Train(train::Args),
    Predict(predict::Args),
    Evaluate(evaluate::Args),
}

impl Command {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        match self {
            Self::Train(args) => args.run(shared),
            Self::Predict(args) => args.run(shared),
            Self::Evaluate(args) => args.run(shared),
        }
    }
}
