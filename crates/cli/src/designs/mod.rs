//! `scan`, `insert`, and the design side of `inspect` and `features`.

mod features;
mod insert;
mod proofs;
mod reading;
mod scan;
pub mod scanner;
mod train;

use std::path::PathBuf;

pub use features::{FeatureFlags, features};
pub use insert::named;
use laocoon_netlist::{FileKind, Library};
use laocoon_report::designs::{DesignSummary, LibrarySummary};
pub use reading::{DesignFlags, DesignFlags as InspectFlags, recognises};
pub use scan::Args as Scan;
pub use train::Args as TrainArgs;

use crate::output::Output;
use crate::shared::Shared;

#[derive(clap::Subcommand)]
pub enum Command {
    Insert(insert::Args),
}

impl Command {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        match self {
            Self::Insert(args) => args.run(shared),
        }
    }
}

pub fn inspect(paths: &[PathBuf], flags: &DesignFlags) -> anyhow::Result<Output> {
    let all_are = |kind| paths.iter().all(|path| FileKind::of(path) == Some(kind));
    Ok(if all_are(FileKind::Library) {
        let libraries = paths.iter().map(|path| Library::read(path)).collect::<Result<Vec<_>, _>>()?;
        Output::new(LibrarySummary::new(&libraries))
    } else if all_are(FileKind::SynthesisReport) {
        Output::new(features::of_reports(paths)?)
    } else {
        Output::new(DesignSummary::new(&flags.read(paths)?))
    })
}
