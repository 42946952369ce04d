//! `select`, `simulate traces`, and the trace side of `screen`, `inspect` and `features`.

mod features;
mod flags;
mod select;
mod simulate;
mod whale_selection;

use std::path::PathBuf;

pub use features::{FeatureFlags, features};
pub use flags::{TraceFlags, TraceFlags as InspectFlags, TraceFlags as ScreenFlags};
use laocoon_detector::Detector;
use laocoon_report::traces::TraceSummary;
use laocoon_report::write_table;
use laocoon_screen::traces::{Inputs, screen_with_model};
use laocoon_traces::{Preprocessing, TraceOptions, TraceSet, looks_like_traces};
pub use select::SelectionFlags;
pub use simulate::SimulateArgs;
pub use whale_selection::WhaleSelectionArgs;

use crate::reading::ReadFlags;
use crate::shared::{self, Format, Outcome, Shared};

#[derive(clap::Subcommand)]
pub enum Command {
    Select(select::Args),
}

impl Command {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Outcome> {
        let Self::Select(args) = self;
        args.run(shared)
    }
}

/// Whether these inputs hold traces, where `--kind` does not say.
pub fn recognises(paths: &[PathBuf]) -> bool {
    looks_like_traces(paths, &Default::default())
}

pub fn screen(args: &crate::screen::Args, shared: &Shared) -> anyhow::Result<Outcome> {
    let open = |paths: &[PathBuf]| args.traces.open(paths, &args.read, shared);
    let reference = |paths: &[PathBuf]| (!paths.is_empty()).then(|| open(paths)).transpose();
    let inputs =
        Inputs { lot: open(&args.lot)?, golden: reference(&args.golden)?, baseline: reference(&args.baseline)? };
    let result = match &args.model {
        Some(_) if !args.traces.preprocess.is_empty() => {
            anyhow::bail!("a model brings its own preprocessing; leave out --preprocess")
        }
        Some(model) => screen_with_model(inputs, &Detector::load(model)?, args.false_alarm)?,
        None => laocoon_screen::traces::screen(
            inputs,
            &args.traces.preprocess,
            args.false_alarm,
            &shared.progress("Screening"),
        )?,
    };
    shared.emit(&result)?;
    Ok(result.screening.lot.verdict.into())
}

pub fn inspect(paths: &[PathBuf], flags: &InspectFlags, read: &ReadFlags, shared: &Shared) -> anyhow::Result<Outcome> {
    let options = TraceOptions { any_channel: true, ..flags.options(read) };
    let mut traces = TraceSet::open(paths, &options, &shared.progress("Reading"))?;
    if !flags.preprocess.is_empty() {
        traces = Preprocessing::fit(&flags.preprocess, &traces)?.apply(&traces)?;
    }
    let summary = TraceSummary::new(&traces)?;
    if shared.format == Format::Csv && shared.report.is_none() {
        traces.notes.iter().for_each(|note| shared.note(note));
        let table = traces.to_table()?;
        shared::print(|stdout| write_table(&table, stdout, &|_, _| {}))?;
    } else {
        shared.emit(&summary)?;
    }
    Ok(Outcome::Done)
}
