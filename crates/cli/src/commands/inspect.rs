use std::path::PathBuf;

use laocoon::{Caller, Format, InspectOptions, Inspection, Kind, Status};

use crate::flags::{DesignFlags, TableFlags, TraceFlags};
use crate::shared::Shared;
use crate::values::{choice, described, inputs};

/// Show what is read from a table, folder, manifest, netlist or cell library
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon inspect chips/ --transpose")]
#[command(mut_args = described::<InspectOptions>())]
pub struct Args {
    /// Files of one kind, or folders or manifests of them
    #[arg(required_unless_present = "file_list", value_name = "FILE")]
    paths: Vec<PathBuf>,
    #[arg(long, value_parser = choice::<Kind>())]
    kind: Option<Kind>,
    #[command(flatten)]
    traces: TraceFlags,
    #[command(flatten)]
    tables: TableFlags,
    #[command(flatten)]
    designs: Box<DesignFlags>,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let options = InspectOptions {
            kind: self.kind,
            traces: self.traces.into(),
            tables: self.tables.into(),
            designs: self.designs.into(),
        };
        let result = laocoon::inspect(&inputs(self.paths), &options, &shared.session())?;
        match &result {
            Inspection::Traces { traces, .. } if shared.format == Format::Csv && shared.report.is_none() => {
                traces.notes.iter().for_each(|note| shared.terminal().note(note));
                shared.show_rows(&result)
            }
            _ => shared.show(&result),
        }
    }
}
