use crate::shared::{Outcome, Shared};
use crate::{learning, neural, traces};

/// Run a paper's experiments, and print its figures beside ours
#[derive(clap::Subcommand)]
pub enum Paper {
    SupervisedRings(learning::SupervisedRingsArgs),
    WhaleSelection(traces::WhaleSelectionArgs),
    AttentionNetworks(neural::AttentionNetworksArgs),
    Gainesis(neural::GainesisArgs),
}

impl Paper {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Outcome> {
        match self {
            Self::SupervisedRings(args) => args.run(shared),
            Self::WhaleSelection(args) => args.run(shared),
            Self::AttentionNetworks(args) => args.run(shared),
            Self::Gainesis(args) => args.run(shared),
        }
    }
}
