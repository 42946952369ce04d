//! `augment`, `reproduce attention-networks` and `reproduce gainesis`.

use crate::shared::{Outcome, Shared};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: &Shared) -> anyhow::Result<Outcome> {
        match self {}
    }
}

#[derive(clap::Args)]
pub struct AttentionNetworksArgs {}

impl AttentionNetworksArgs {
    pub fn run(self, _: &Shared) -> anyhow::Result<Outcome> {
        anyhow::bail!("not implemented")
    }
}

#[derive(clap::Args)]
pub struct GainesisArgs {}

impl GainesisArgs {
    pub fn run(self, _: &Shared) -> anyhow::Result<Outcome> {
        anyhow::bail!("not implemented")
    }
}
