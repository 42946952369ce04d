//! `augment`, `reproduce attention-networks` and `reproduce gainesis`, and watching a network train.

mod augment;
mod reproduce;
mod watch;

pub use reproduce::{AttentionNetworksArgs, GainesisArgs};
pub use watch::WatchFlags;

use crate::output::Output;
use crate::shared::Shared;

#[derive(clap::Subcommand)]
pub enum Command {
    Augment(augment::Args),
}

impl Command {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        match self {
            Self::Augment(args) => args.run(shared),
        }
    }
}
