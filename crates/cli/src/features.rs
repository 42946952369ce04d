use std::path::PathBuf;

use crate::reading::{Kind, ReadFlags};
use crate::shared::{Outcome, Shared};
use crate::{designs, traces};

/// Make a feature table from netlists or synthesis reports
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<PathBuf>,
    /// Write the table to this CSV file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What a table holds, where its header does not say
    #[arg(long, value_enum)]
    kind: Option<Kind>,
    #[command(flatten)]
    traces: traces::FeatureFlags,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    design: designs::FeatureFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Outcome> {
        if !designs::recognises(&self.paths) && Kind::of(self.kind, &self.paths) == Kind::Traces {
            return traces::features(&self.paths, &self.traces, &self.read, self.output.as_deref(), shared);
        }
        designs::features(&self.paths, &self.design, self.output.as_deref(), shared)
    }
}
