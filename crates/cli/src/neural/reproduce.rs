use std::path::PathBuf;

use laocoon_papers::{attention_networks, gainesis};
use laocoon_tables::Table;
use laocoon_traces::{TraceOptions, TraceSet};

use crate::output::Output;
use crate::reading::ReadFlags;
use crate::shared::Shared;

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
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let usual = if self.full { gainesis::Setting::FULL } else { gainesis::Setting::QUICK };
        let setting = gainesis::Setting {
            splits: self.splits.unwrap_or(usual.splits),
            steps: self.steps.unwrap_or(usual.steps),
            ..usual
        };
        let table = Table::read(&self.paths, &self.read.options(shared))?;
        shared.outputs.check()?;
        let result = gainesis::run(&table, setting, shared.seed, &shared.progress("Training"))?;
        let warnings = result.warnings.worded();
        Ok(Output::new(result).with_warnings(warnings))
    }
}

/// Two networks with and without attention, and five classical models, on power traces
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon reproduce attention-networks power-fpga/ --report attention.html")]
pub struct AttentionNetworksArgs {
    /// Real labelled traces to test as well, split by day: a `batch` for each day, or files named by their time in ms
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    /// The paper's setting, on one split: 50 and 80 epochs, with no early stopping
    #[arg(long)]
    full: bool,
    /// Times to simulate, split and train afresh [default: 5, or 1 with --full]
    #[arg(long, value_name = "N")]
    seeds: Option<usize>,
    /// The simulator's noise
    #[arg(long, value_name = "MV", default_value_t = attention_networks::NOISE_MV)]
    noise: f64,
    /// Leave out the mixes of Trojans, the sizes of training set and the attention
    #[arg(long)]
    no_extras: bool,
    #[command(flatten)]
    read: ReadFlags,
}

impl AttentionNetworksArgs {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        use attention_networks::Setting;
        let usual = if self.full { Setting::FULL } else { Setting::QUICK };
        let setting = Setting {
            seeds: self.seeds.unwrap_or(usual.seeds),
            noise_mv: self.noise,
            extras: !self.no_extras,
            ..usual
        };
        let options = TraceOptions { table: self.read.options(shared), ..TraceOptions::default() };
        let real = (!self.paths.is_empty())
            .then(|| TraceSet::open(&self.paths, &options, &shared.progress("Reading")))
            .transpose()?;
        shared.outputs.check()?;
        real.iter().flat_map(|traces| &traces.notes).for_each(|note| shared.note(note));
        let result = attention_networks::run(real.as_ref(), setting, shared.seed, &shared.progress("Training"))?;
        Ok(Output::new(result))
    }
}
