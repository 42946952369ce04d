//! `train`, `predict`, `evaluate` and `reproduce supervised-rings`.

use crate::shared::{Outcome, Shared};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: &Shared) -> anyhow::Result<Outcome> {
        match self {}
    }
}

#[derive(clap::Args)]
pub struct SupervisedRingsArgs {}

impl SupervisedRingsArgs {
    pub fn run(self, _: &Shared) -> anyhow::Result<Outcome> {
        anyhow::bail!("not implemented")
    }
}
