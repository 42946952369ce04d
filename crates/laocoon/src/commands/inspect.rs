use std::path::PathBuf;

use itertools::Itertools;
use laocoon_netlist::{DesignMetrics, FileKind, Library};
use laocoon_report::TableSummary;
use laocoon_report::designs::{DesignFeatures, DesignSummary, LibrarySummary};
use laocoon_report::traces::TraceSummary;
use laocoon_tables::Table;
use laocoon_traces::TraceSet;
use laocoon_train::Detector;

use super::train::TrainedModel;
use crate::choice::{Choice, written};
use crate::error::Result;
use crate::input::Input;
use crate::options::options;
use crate::outcome::{Outcome, reported_as};
use crate::reading::designs::{DesignOptions, is_of_designs};
use crate::reading::tables::{Kind, TableOptions};
use crate::reading::traces::{TraceInputs, TraceOptions};
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`inspect`].
    pub struct InspectOptions {
        /// What a table holds, where its header does not say.
        #[serde(with = "written")]
        kind: Option<Kind> = None => Kind::names(),
    }
    with { traces: TraceOptions, tables: TableOptions, designs: DesignOptions }
}

/// What was read.
pub enum Inspection {
    Table(Box<Table>),
    Traces { traces: Box<TraceSet>, summary: Box<TraceSummary> },
    Design(Box<DesignSummary>),
    Libraries(LibrarySummary),
    SynthesisReports(DesignFeatures),
    Model(TrainedModel),
}

reported_as!(Inspection {
    Self::Table(table) => TableSummary::new(table),
    Self::Traces { summary, .. } => summary,
    Self::Design(summary) => summary,
    Self::Libraries(summary) => summary,
    Self::SynthesisReports(figures) => figures,
    Self::Model(model) => model,
});

impl Outcome for Inspection {
    fn table(&self) -> Option<&Table> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    fn traces(&self) -> Option<&TraceSet> {
        if let Self::Traces { traces, .. } = self { Some(traces) } else { None }
    }
}

/// Shows what is read from tables, traces, a netlist, cell libraries, synthesis reports or a model file.
pub fn inspect(inputs: &[Input], options: &InspectOptions, session: &Session) -> Result<Inspection> {
    let run = options.designs.begin_on(inputs, session)?;
    let result = if let [Input::Path(file)] = inputs
        && Detector::is_stored_in(file)
    {
        Inspection::Model(TrainedModel { detector: Detector::load(file)?.into(), file: PathBuf::new() })
    } else if options.designs.has_list() || inputs.iter().any(is_of_designs) {
        inspect_designs(&Input::design_paths(inputs)?, &options.designs, &run)?
    } else if Kind::of(options.kind, inputs) == Kind::Traces || options.traces.raw.is_some() {
        let traces = TraceInputs::new(inputs, &options.traces, &options.tables).previewed(&run)?;
        Inspection::Traces { summary: TraceSummary::new(&traces)?.into(), traces: traces.into() }
    } else {
        Inspection::Table(options.tables.read(inputs, &run)?.into())
    };
    run.finish(result)
}

fn inspect_designs(paths: &[PathBuf], options: &DesignOptions, run: &Run) -> Result<Inspection> {
    let all_are = |kind| !paths.is_empty() && paths.iter().all(|path| FileKind::of(path) == Some(kind));
    Ok(if all_are(FileKind::Library) {
        let libraries: Vec<_> = paths.iter().map(|path| Library::read(path)).try_collect()?;
        Inspection::Libraries(LibrarySummary::new(&libraries))
    } else if all_are(FileKind::SynthesisReport) {
        Inspection::SynthesisReports(DesignFeatures::reported(DesignMetrics::from_reports(paths)?))
    } else {
        Inspection::Design(DesignSummary::new(&options.read(paths, run)?).into())
    })
}
