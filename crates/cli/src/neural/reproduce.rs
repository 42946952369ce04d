use std::path::PathBuf;

use laocoon_lab::reproduce::gainesis;
use laocoon_measure::Table;

use crate::learning::warn_beside_csv;
use crate::reading::ReadFlags;
use crate::shared::{Outcome, Shared};

/// Seven tuned classifiers and four GANs on the area and power figures of designs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon reproduce gainesis area-power/ --report gainesis.html")]
pub struct GainesisArgs {
    /// Labelled tables with the paper's eleven features. Hosts are named by a column `host`, or
    /// by the part of `circuit` or `design` before a hyphen
    #[arg(required = true, value_name = "DATA")]
    paths: Vec<PathBuf>,
    /// The paper's setting, on one split: 50000 steps, and 10 folds 50 times over to tune
    #[arg(long)]
    full: bool,
    /// Random splits into 80% and 20% [default: 20, or 1 with --full]
    #[arg(long, value_name = "N")]
    splits: Option<usize>,
    /// Minibatches to train each GAN on; 0 leaves them out [default: 1000, or 50000 with --full]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    #[command(flatten)]
    read: ReadFlags,
}

impl GainesisArgs {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Outcome> {
        let usual = if self.full { gainesis::Setting::FULL } else { gainesis::Setting::QUICK };
        let setting = gainesis::Setting {
            splits: self.splits.unwrap_or(usual.splits),
            steps: self.steps.unwrap_or(usual.steps),
            ..usual
        };
        let result = gainesis::run(
            &Table::read(&self.paths, &self.read.options())?,
            setting,
            shared.seed,
            &shared.progress("Training"),
        )?;
        warn_beside_csv(shared, &result.warnings);
        shared.emit(&result).map(|()| Outcome::Done)
    }
}

#[derive(clap::Args)]
pub struct AttentionNetworksArgs {}

impl AttentionNetworksArgs {
    pub fn run(self, _: &Shared) -> anyhow::Result<Outcome> {
        anyhow::bail!("not implemented")
    }
}
