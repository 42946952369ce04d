use std::path::PathBuf;

use crate::designs;
use crate::shared::{Outcome, Shared};

/// Make a feature table from netlists or synthesis reports
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<PathBuf>,
    /// Write the table to this CSV file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    design: designs::FeatureFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Outcome> {
        designs::features(&self.paths, &self.design, self.output.as_deref(), shared)
    }
}
