use std::path::PathBuf;

use laocoon_papers::golden_free_rings::{on_real_chips, reproduce};

use crate::output::Output;
use crate::shared::Shared;
use crate::{learning, neural, traces};

/// Run a paper's experiments, and print its figures beside ours
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  laocoon reproduce golden-free-rings --report rings.html")]
pub enum Paper {
    GoldenFreeRings(GoldenFreeRingsArgs),
    SupervisedRings(learning::SupervisedRingsArgs),
    WhaleSelection(traces::WhaleSelectionArgs),
    AttentionNetworks(neural::AttentionNetworksArgs),
    Gainesis(neural::GainesisArgs),
}

impl Paper {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        match self {
            Self::GoldenFreeRings(args) => args.run(shared),
            Self::SupervisedRings(args) => args.run(shared),
            Self::WhaleSelection(args) => args.run(shared),
            Self::AttentionNetworks(args) => args.run(shared),
            Self::Gainesis(args) => args.run(shared),
        }
    }
}

/// Clustering without golden chips, an attack on it, and adversarial training
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon reproduce golden-free-rings --lots 200 --report rings.html")]
pub struct GoldenFreeRingsArgs {
    /// Also run on real chips: a folder that holds the sets rings-trojan and rings-clean
    #[arg(value_name = "DATA")]
    data: Option<PathBuf>,
    /// Lots in each experiment
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    lots: u16,
}

impl GoldenFreeRingsArgs {
    fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let real = self.data.map(|folder| on_real_chips(&folder, self.lots.into(), shared.seed)).transpose()?;
        shared.outputs.check()?;
        let mut result = reproduce(self.lots.into(), shared.seed, &shared.progress("Screening"))?;
        result.experiments.extend(real.into_iter().flatten());
        Ok(Output::new(result))
    }
}
