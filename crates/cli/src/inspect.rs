use std::path::PathBuf;

use laocoon_measure::Table;
use laocoon_report::TableSummary;

use crate::reading::{Kind, ReadFlags};
use crate::shared::{Outcome, Shared};
use crate::{designs, traces};

/// Show what is read from a table, folder, manifest, netlist or cell library
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon inspect chips/ --transpose")]
pub struct Args {
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// What a table holds, where its header does not say
    #[arg(long, value_enum)]
    kind: Option<Kind>,
    #[command(flatten)]
    traces: traces::InspectFlags,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    design: designs::InspectFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Outcome> {
        if designs::recognises(&self.paths) {
            return designs::inspect(&self.paths, &self.design, shared);
        }
        if Kind::of(self.kind, &self.paths) == Kind::Traces {
            return traces::inspect(&self.paths, &self.traces, &self.read, shared);
        }
        shared.emit(&TableSummary::new(&Table::read(&self.paths, &self.read.options())?))?;
        Ok(Outcome::Done)
    }
}
