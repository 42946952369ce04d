use std::num::NonZeroUsize;
use std::path::PathBuf;

use laocoon::{InsertOptions, PayloadKind, Status, TriggerKind};

use crate::flags::DesignFlags;
use crate::shared::Shared;
use crate::values::{choice, described, shown};

/// Add a labelled benchmark Trojan to a clean netlist or RTL design
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  laocoon insert --example\n  laocoon insert uart.v --trigger counter --payload leak --count 10 -o infected/"
)]
#[command(mut_args = described::<InsertOptions>())]
pub struct Args {
    /// The files of the clean design
    #[arg(value_name = "DESIGN.v", required_unless_present = "example")]
    paths: Vec<PathBuf>,
    #[arg(long, conflicts_with = "paths")]
    example: bool,
    #[arg(long)]
    gates: bool,
    #[arg(long, short, value_name = "PATH", default_value_os_t = InsertOptions::default().output)]
    output: PathBuf,
    #[arg(long, value_parser = choice::<TriggerKind>())]
    trigger: Option<TriggerKind>,
    #[arg(long, value_parser = choice::<PayloadKind>())]
    payload: Option<PayloadKind>,
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    #[arg(long, value_name = "P")]
    rarity: Option<f64>,
    #[arg(long, value_name = "N")]
    payload_size: Option<usize>,
    #[arg(long, value_name = "N", default_value = shown(InsertOptions::default().count))]
    count: NonZeroUsize,
    #[command(flatten)]
    designs: Box<DesignFlags>,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let options = InsertOptions {
            example: self.example,
            gates: self.gates,
            output: self.output,
            trigger: self.trigger,
            payload: self.payload,
            size: self.size,
            rarity: self.rarity,
            payload_size: self.payload_size,
            count: self.count.get(),
            designs: self.designs.into(),
        };
        shared.show(&laocoon::insert(&self.paths, &options, &shared.session())?)
    }
}
