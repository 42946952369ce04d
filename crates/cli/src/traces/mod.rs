//! `select`, `simulate traces`, and the trace side of `screen`, `inspect` and `features`.

mod features;
mod flags;
mod inputs;
mod lot_files;
mod select;
mod simulate;
mod whale_selection;

use std::path::PathBuf;

pub use features::{FeatureFlags, features};
pub use flags::{TraceFlags, TraceFlags as InspectFlags, TraceFlags as ScreenFlags};
pub use inputs::TraceInputs;
use laocoon_report::traces::TraceSummary;
use laocoon_screen::traces::screen_with_model;
use laocoon_traces::{Preprocessing, TraceOptions, TraceSet};
pub use select::SelectionFlags;
pub use simulate::SimulateArgs;
pub use whale_selection::WhaleSelectionArgs;

use crate::output::Output;
use crate::reading::ReadFlags;
use crate::shared::{Format, Shared};

#[derive(clap::Subcommand)]
pub enum Command {
    Select(select::Args),
}

impl Command {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let Self::Select(args) = self;
        args.run(shared)
    }
}

pub fn screen(args: &crate::screen::Args, shared: &Shared) -> anyhow::Result<Output> {
    let (golden, baseline) = (args.golden.clone(), args.baseline.clone());
    let inputs = TraceInputs { golden, baseline, ..TraceInputs::new(&args.lot, &args.traces, &args.read) };
    let result = match &args.model {
        Some(_) if !args.traces.preprocess.is_empty() => {
            anyhow::bail!("a model brings its own preprocessing; leave out --preprocess")
        }
        Some(model) => screen_with_model(inputs.open(shared)?, &*shared.model(model)?, args.false_alarm)?,
        None => {
            let prepared = inputs.prepared(shared)?;
            let summaries = match inputs.cluster(shared) {
                Some(cluster) => cluster.summaries(&inputs, &prepared)?,
                None => prepared.summarise_all(&shared.progress("Screening"))?,
            };
            prepared.judge(summaries, args.false_alarm)?
        }
    };
    let (verdict, warnings) = (result.screening.lot.verdict, result.screening.warnings.clone());
    Ok(Output::new(result).with_verdict(verdict).with_warnings(warnings))
}

pub fn inspect(paths: &[PathBuf], flags: &InspectFlags, read: &ReadFlags, shared: &Shared) -> anyhow::Result<Output> {
    let options = TraceOptions { any_channel: true, ..flags.options(read, shared) };
    let mut traces = TraceSet::open(paths, &options, &shared.progress("Reading"))?;
    if !flags.preprocess.is_empty() {
        traces = Preprocessing::fit(&flags.preprocess, &traces)?.apply(&traces)?;
    }
    let prints_rows = shared.format == Format::Csv && shared.report.is_none();
    if prints_rows {
        traces.notes.iter().for_each(|note| shared.note(note));
    }
    Ok(Output::new(TraceSummary::new(&traces)?).with_traces(traces).printing_rows(prints_rows))
}
