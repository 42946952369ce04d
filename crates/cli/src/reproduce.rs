use crate::learning;
use crate::shared::{Outcome, Shared};

/// Run a paper's experiments, and print its figures beside ours
#[derive(clap::Subcommand)]
pub enum Paper {
    SupervisedRings(learning::SupervisedRingsArgs),
}

impl Paper {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Outcome> {
        match self {
            Self::SupervisedRings(args) => args.run(shared),
        }
    }
}
