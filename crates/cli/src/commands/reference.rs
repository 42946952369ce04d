use std::path::PathBuf;

use laocoon::{GivenRole, Kind, ReferenceOptions, Status};

use crate::flags::{TableFlags, TraceFlags};
use crate::shared::Shared;
use crate::values::{choice, described, inputs};

/// Read golden chips once, into a file that `screen --golden` takes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon reference trusted.csv -o trusted.reference
  laocoon reference trusted.reference more.csv -o larger.reference")]
#[command(mut_args = described::<ReferenceOptions>())]
pub struct Args {
    /// Chips known to be clean, and any earlier references to extend with them
    #[arg(required = true, value_name = "GOLDEN")]
    golden: Vec<PathBuf>,
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, value_parser = choice::<Kind>())]
    kind: Option<Kind>,
    #[arg(long, value_name = "COLUMN=ROLE")]
    role: Vec<GivenRole>,
    #[command(flatten)]
    traces: TraceFlags,
    #[command(flatten)]
    tables: TableFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let Self { golden, output, kind, role, traces, tables } = self;
        let options = ReferenceOptions { output, kind, role, traces: traces.into(), tables: tables.into() };
        shared.show(&laocoon::reference(&inputs(golden), &options, &shared.session())?)
    }
}
