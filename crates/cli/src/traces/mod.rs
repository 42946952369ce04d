//! `select`, `simulate traces`, and the trace side of `screen`, `inspect` and `features`.

use std::path::{Path, PathBuf};

use crate::reading::ReadFlags;
use crate::shared::{Outcome, Shared};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: &Shared) -> anyhow::Result<Outcome> {
        match self {}
    }
}

#[derive(clap::Args)]
pub struct ScreenFlags {}

#[derive(clap::Args)]
pub struct InspectFlags {}

#[derive(clap::Args)]
pub struct FeatureFlags {}

#[derive(clap::Args)]
pub struct SimulateArgs {}

impl SimulateArgs {
    pub fn run(self, _: &Shared) -> anyhow::Result<Outcome> {
        anyhow::bail!("not implemented")
    }
}

#[derive(clap::Args)]
pub struct WhaleSelectionArgs {}

impl WhaleSelectionArgs {
    pub fn run(self, _: &Shared) -> anyhow::Result<Outcome> {
        anyhow::bail!("not implemented")
    }
}

/// Whether these inputs hold traces, where `--kind` does not say.
pub fn recognises(_: &[PathBuf]) -> bool {
    false
}

pub fn screen(_: &crate::screen::Args, _: &Shared) -> anyhow::Result<Outcome> {
    anyhow::bail!("not implemented")
}

pub fn inspect(_: &[PathBuf], _: &InspectFlags, _: &ReadFlags, _: &Shared) -> anyhow::Result<Outcome> {
    anyhow::bail!("not implemented")
}

pub fn features(
    _: &[PathBuf],
    _: &FeatureFlags,
    _: &ReadFlags,
    _output: Option<&Path>,
    _: &Shared,
) -> anyhow::Result<Outcome> {
    anyhow::bail!("not implemented")
}
