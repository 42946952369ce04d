use std::path::PathBuf;

use laocoon_core::Provenance;
use laocoon_core::inputs::Ledger;
use laocoon_screen::ReferenceSummary;
use laocoon_screen::saved::{Golden, SavedReference};
use laocoon_tables::GivenRole;

use crate::choice::{Choice, written};
use crate::error::{Refusal, Result, require};
use crate::input::Input;
use crate::options::options;
use crate::outcome::outcome_with_warnings;
use crate::reading::golden::GoldenInputs;
use crate::reading::tables::{Kind, TableOptions};
use crate::reading::traces::TraceOptions;
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`reference()`].
    pub struct ReferenceOptions {
        /// The reference file to write.
        output: Option<PathBuf> = None,
        /// What a table holds, where its header does not say.
        #[serde(with = "written")]
        kind: Option<Kind> = None => Kind::names(),
        /// A column's role, as for `screen`. The reference passes it on to every lot.
        role: Vec<GivenRole> = Vec::new(),
    }
    with { traces: TraceOptions, tables: TableOptions }
}

outcome_with_warnings!(ReferenceSummary);

/// Reads golden chips once, into a file that [`screen`](crate::screen) takes in their place.
///
/// Earlier references among the inputs are extended with the other chips.
pub fn reference(golden: &[Input], options: &ReferenceOptions, session: &Session) -> Result<ReferenceSummary> {
    let ledger = Ledger::open();
    let run = Run::begin_on(golden, session)?;
    let output = run.claim(&options.output)?;
    let mut inputs = GoldenInputs::new(golden, &run)?;
    let mut history = std::mem::take(&mut inputs.history);
    let adds_chips = !inputs.raw.is_empty();
    let golden = if Kind::of(options.kind.or(inputs.saved_kind()), &inputs.raw) == Kind::Traces {
        Golden::Traces(inputs.into_traces(&options.traces, &options.tables, &run)?.into())
    } else {
        require(!options.traces.are_given(), Refusal::OptionIsForTraces)?;
        let mut reading = options.tables.for_lot(options.kind, &options.role);
        reading.roles.clone_from(&options.role);
        Golden::Readings(inputs.into_lot(&mut reading, &run)?.ok_or(Refusal::NoInput)?.into())
    };
    if adds_chips {
        history.push(Provenance::new(&ledger, options)?);
    }
    let saved = SavedReference { history, golden };
    let summary = ReferenceSummary::new(&saved)?;
    if let Some(output) = &output {
        run.write_and_say(output, |file| saved.write(file))?;
    }
    run.finish(summary)
}
