use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use laocoon::{
    AttentionNetworksOptions, GainesisOptions, GoldenFreeRingsOptions, Status, SupervisedRingsOptions,
    WhaleSelectionOptions,
};

use crate::flags::{DesignFlags, TableFlags, TraceFlags};
use crate::shared::Shared;
use crate::values::{described, inputs};

/// Run a paper's experiments, and print its figures beside ours
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  laocoon reproduce golden-free-rings --report rings.html")]
pub enum Paper {
    GoldenFreeRings(GoldenFreeRingsArgs),
    SupervisedRings(SupervisedRingsArgs),
    WhaleSelection(WhaleSelectionArgs),
    AttentionNetworks(AttentionNetworksArgs),
    Gainesis(GainesisArgs),
}

/// Clustering without golden chips, an attack on it, and adversarial training
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon reproduce golden-free-rings --lots 200 --report rings.html")]
#[command(mut_args = described::<GoldenFreeRingsOptions>())]
pub struct GoldenFreeRingsArgs {
    /// Also run on real chips: a folder that holds the sets rings-trojan and rings-clean, from
    /// GiovanniCornejo/ROBased-TrojanDetection and patrickschaumont/ropuf_host2010 on GitHub
    #[arg(value_name = "DATA")]
    data: Option<PathBuf>,
    #[arg(long, value_name = "N", default_value_t = GoldenFreeRingsOptions::default().lots, value_parser = clap::value_parser!(u16).range(1..))]
    lots: u16,
    #[arg(long, value_name = "PERCENT", default_value_t = GoldenFreeRingsOptions::default().strength)]
    strength: f64,
}

/// kNN, SVM, naive Bayes and their ensembles, trained on 6, 12 and 24 labelled chips
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon reproduce supervised-rings rings-trojan/ --report rings.html")]
#[command(mut_args = described::<SupervisedRingsOptions>())]
pub struct SupervisedRingsArgs {
    /// Labelled readings with a `chip` column, or a folder with a file of 25 readings for each chip,
    /// of which the first and the last are clean, as in GiovanniCornejo/ROBased-TrojanDetection on GitHub
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    #[arg(long, value_name = "N", default_value_t = SupervisedRingsOptions::default().trials, value_parser = clap::value_parser!(u16).range(2..))]
    trials: u16,
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    method: Vec<String>,
    #[command(flatten)]
    tables: TableFlags,
}

/// kNN on the trace samples that a whale search selects, beside other selections
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon reproduce whale-selection --report whale.html
  laocoon reproduce whale-selection s420.v s641.v power-fpga/ --sets none")]
#[command(mut_args = described::<WhaleSelectionOptions>())]
pub struct WhaleSelectionArgs {
    /// Clean netlists to simulate too; and measured traces, in a manifest or in folders named for their labels
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = PossibleValuesParser::new(WhaleSelectionOptions::set_names()))]
    sets: Option<Vec<String>>,
    #[arg(long, value_name = "SHARE", default_value_t = WhaleSelectionOptions::default().scale)]
    scale: f64,
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    #[arg(long, value_name = "N", default_value_t = WhaleSelectionOptions::default().repeats)]
    repeats: usize,
    #[command(flatten)]
    traces: TraceFlags,
    #[command(flatten)]
    tables: TableFlags,
    #[command(flatten)]
    designs: Box<DesignFlags>,
}

/// Two networks with and without attention, and five classical models, on power traces
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon reproduce attention-networks power-fpga/ --report attention.html")]
#[command(mut_args = described::<AttentionNetworksOptions>())]
pub struct AttentionNetworksArgs {
    /// Real labelled traces to test as well, split by day: a `batch` for each day, or files named by their time in ms
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    #[arg(long)]
    full: bool,
    /// Times to simulate, split and train afresh [default: 5, or 1 with --full]
    #[arg(long, value_name = "N")]
    seeds: Option<usize>,
    #[arg(long, value_name = "MV", default_value_t = AttentionNetworksOptions::default().noise)]
    noise: f64,
    #[arg(long)]
    no_extras: bool,
    #[command(flatten)]
    tables: TableFlags,
}

/// Seven tuned classifiers and four GANs on the area and power figures of designs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon reproduce gainesis area-power/ --report gainesis.html")]
#[command(mut_args = described::<GainesisOptions>())]
pub struct GainesisArgs {
    /// Labelled tables with the paper's eleven features. Hosts are named by a column `host`, or
    /// by the part of `circuit` or `design` before a hyphen, as in Kkalais/Hardware-Trojan-Detection on GitHub
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    #[arg(long)]
    full: bool,
    /// Random splits into 80% and 20% [default: 20, or 1 with --full]
    #[arg(long, value_name = "N")]
    splits: Option<usize>,
    /// Minibatches to train each GAN on; 0 leaves them out [default: 1000, or 50000 with --full]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    #[command(flatten)]
    tables: TableFlags,
}

impl Paper {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let session = shared.session();
        match self {
            Self::GoldenFreeRings(args) => {
                let options = GoldenFreeRingsOptions { lots: args.lots, strength: args.strength };
                shared.show(&laocoon::reproduce_golden_free_rings(args.data.as_deref(), &options, &session)?)
            }
            Self::SupervisedRings(args) => {
                let options =
                    SupervisedRingsOptions { trials: args.trials, method: args.method, tables: args.tables.into() };
                shared.show(&laocoon::reproduce_supervised_rings(&inputs(args.paths), &options, &session)?)
            }
            Self::WhaleSelection(args) => {
                let options = WhaleSelectionOptions {
                    sets: args.sets,
                    scale: args.scale,
                    folds: args.folds,
                    repeats: args.repeats,
                    traces: args.traces.into(),
                    tables: args.tables.into(),
                    designs: args.designs.into(),
                };
                shared.show(&laocoon::reproduce_whale_selection(&inputs(args.paths), &options, &session)?)
            }
            Self::AttentionNetworks(args) => {
                let options = AttentionNetworksOptions {
                    full: args.full,
                    seeds: args.seeds,
                    noise: args.noise,
                    no_extras: args.no_extras,
                    tables: args.tables.into(),
                };
                shared.show(&laocoon::reproduce_attention_networks(&inputs(args.paths), &options, &session)?)
            }
            Self::Gainesis(args) => {
                let options = GainesisOptions {
                    full: args.full,
                    splits: args.splits,
                    steps: args.steps,
                    tables: args.tables.into(),
                };
                shared.show(&laocoon::reproduce_gainesis(&inputs(args.paths), &options, &session)?)
            }
        }
    }
}
