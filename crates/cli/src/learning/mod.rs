//! `train`, `predict`, `evaluate` and `reproduce supervised-rings`.

mod evaluate;
mod flags;
mod predict;
mod supervised_rings;
mod train;

pub use flags::{LearningFlags, augmenter, model_names};
pub use supervised_rings::SupervisedRingsArgs;
pub use train::refuse_to_overwrite;

use crate::shared::{Outcome, Shared};

#[derive(clap::Subcommand)]
pub enum Command {
    Train(train::Args),
    Predict(predict::Args),
    Evaluate(evaluate::Args),
}

impl Command {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Outcome> {
        match self {
            Self::Train(args) => args.run(shared),
            Self::Predict(args) => args.run(shared),
            Self::Evaluate(args) => args.run(shared),
        }
        .map(|()| Outcome::Done)
    }
}

/// CSV has no place for warnings, so they go to stderr.
pub fn warn_beside_csv(shared: &Shared, warnings: &[String]) {
    if shared.format == crate::shared::Format::Csv {
        warnings.iter().for_each(|warning| shared.note(format!("warning: {warning}")));
    }
}
