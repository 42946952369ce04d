//! `insert`, and the design side of `inspect` and `features`.

use std::path::{Path, PathBuf};

use crate::shared::{Outcome, Shared};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: &Shared) -> anyhow::Result<Outcome> {
        match self {}
    }
}

#[derive(clap::Args)]
pub struct InspectFlags {}

#[derive(clap::Args)]
pub struct FeatureFlags {}

/// Whether these inputs are netlists, libraries or synthesis reports.
pub fn recognises(_: &[PathBuf]) -> bool {
    false
}

pub fn inspect(_: &[PathBuf], _: &InspectFlags, _: &Shared) -> anyhow::Result<Outcome> {
    anyhow::bail!("not implemented")
}

pub fn features(_: &[PathBuf], _: &FeatureFlags, _output: Option<&Path>, _: &Shared) -> anyhow::Result<Outcome> {
    anyhow::bail!("not implemented")
}
