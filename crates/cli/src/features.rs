use std::path::PathBuf;

use crate::output::Output;
use crate::reading::{Kind, ReadFlags};
use crate::ring_features::RingFeatureFlags;
use crate::shared::Shared;
use crate::{designs, traces};

/// Make a feature table from rings, traces, netlists or synthesis reports
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon features lot.csv --output features.csv")]
pub struct Args {
    /// Tables, trace files, netlists or synthesis reports, or folders or manifests of them
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<PathBuf>,
    /// Write the table to this CSV file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What a table holds, where its header does not say
    #[arg(long, value_enum)]
    kind: Option<Kind>,
    #[command(flatten)]
    rings: RingFeatureFlags,
    #[command(flatten)]
    traces: traces::FeatureFlags,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    design: designs::FeatureFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let output = shared.outputs.claim_if_named(self.output.as_deref())?;
        let output = output.as_ref();
        if designs::recognises(&self.paths) {
            return designs::features(&self.paths, &self.design, output, shared);
        }
        match Kind::of(self.kind, &self.paths, shared) {
            Kind::Traces => traces::features(&self.paths, &self.traces, &self.read, output, shared),
            Kind::Rings => self.rings.run(&self.paths, &self.read, output, shared),
        }
    }
}
