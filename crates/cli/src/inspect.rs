use std::path::PathBuf;
use std::sync::Arc;

use laocoon_report::TableSummary;
use laocoon_tables::Table;

use crate::output::Output;
use crate::reading::{Kind, ReadFlags};
use crate::shared::Shared;
use crate::{designs, traces};

/// Show what is read from a table, folder, manifest, netlist or cell library
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon inspect chips/ --transpose")]
pub struct Args {
    /// Files of one kind, or folders or manifests of them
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
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        if designs::recognises(&self.paths) {
            return designs::inspect(&self.paths, &self.design);
        }
        if Kind::of(self.kind, &self.paths, shared) == Kind::Traces {
            return traces::inspect(&self.paths, &self.traces, &self.read, shared);
        }
        let table = Arc::new(Table::read(&self.paths, &self.read.options(shared))?);
        let summarised = table.clone();
        Ok(Output::deferred(move |show| show(&TableSummary::new(&summarised))).with_table(table))
    }
}
