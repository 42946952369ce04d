use std::path::PathBuf;

use laocoon_report::designs::DesignFeatures;
use laocoon_report::traces::{SampleStatistics, TraceSummary};
use laocoon_report::{TableSummary, write_table};
use laocoon_screen::rings::features::{FeaturePlan, FeatureSet, Normalisation};
use laocoon_tables::{Lot, Table};
use laocoon_traces::TraceSet;

use super::design_features::{DesignFeatureOptions, design_features};
use super::statistics::{saved_statistics, statistics};
use crate::choice::{Choice, written};
use crate::error::Result;
use crate::input::Input;
use crate::options::options;
use crate::outcome::{Outcome, reported_as};
use crate::outputs::Claim;
use crate::reading::designs::is_of_designs;
use crate::reading::tables::{Kind, TableOptions};
use crate::reading::traces::{TraceInputs, TraceOptions};
use crate::run::Run;
use crate::session::Session;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NormaliseBy {
    Reading,
    Chip,
}

impl Choice for NormaliseBy {
    fn choices() -> Vec<(Self, &'static str, &'static str)> {
        vec![
            (Self::Reading, "reading", "Divide each reading by its mean over the rings (Algorithm 1)"),
            (Self::Chip, "chip", "Standardise all of a chip's values (Algorithm 3)"),
        ]
    }
}

options! {
    /// For [`features`].
    pub struct FeatureOptions {
        /// Write the table to this CSV file.
        output: Option<PathBuf> = None,
        /// What a table holds, where its header does not say.
        #[serde(with = "written")]
        kind: Option<Kind> = None => Kind::names(),
        /// Instead of a row for each trace: each label's mean and variance, Welch's t up to this order, and SNR.
        /// An output named .json can be given as an input later, and is merged.
        statistics: Option<u8> = None,
    }
    with { rings: RingFeatureOptions, traces: TraceOptions, tables: TableOptions, figures: DesignFeatureOptions }
}

options! {
    /// The features of rings.
    pub struct RingFeatureOptions {
        /// Which features to make.
        #[serde(with = "written")]
        ring_features: FeatureSet = FeatureSet::default() => FeatureSet::names(),
        /// Normalise first, which also removes any slowing of a whole die.
        #[serde(with = "written")]
        normalise_by: Option<NormaliseBy> = None => NormaliseBy::names(),
        /// Take a moving average first.
        smooth: usize = 1,
    }
}

/// A feature table.
pub enum Features {
    Rings(Box<Table>),
    Traces { traces: Box<TraceSet>, summary: Box<TraceSummary> },
    Statistics(Box<SampleStatistics>),
    Designs(DesignFeatures),
}

reported_as!(Features {
    Self::Rings(table) => TableSummary::whole(table),
    Self::Traces { summary, .. } => summary,
    Self::Statistics(statistics) => statistics,
    Self::Designs(figures) => figures,
});

impl Outcome for Features {
    fn table(&self) -> Option<&Table> {
        if let Self::Rings(table) = self { Some(table) } else { None }
    }

    fn traces(&self) -> Option<&TraceSet> {
        if let Self::Traces { traces, .. } = self { Some(traces) } else { None }
    }
}

/// Makes a feature table from rings, traces, designs or synthesis reports.
pub fn features(inputs: &[Input], options: &FeatureOptions, session: &Session) -> Result<Features> {
    let run = options.figures.designs.begin_on(inputs, session)?;
    let output = run.claim(&options.output)?;
    let output = output.as_ref();
    let traces = TraceInputs::new(inputs, &options.traces, &options.tables);
    let result = if options.figures.designs.has_list() || inputs.iter().any(is_of_designs) {
        Features::Designs(design_features(&Input::design_paths(inputs)?, &options.figures, output, &run)?)
    } else if Kind::of(options.kind, inputs) != Kind::Traces {
        Features::Rings(ring_features(inputs, options, output, &run)?.into())
    } else if options.statistics.is_some() || inputs.iter().any(|input| saved_statistics(input).is_some()) {
        Features::Statistics(statistics(traces, options.statistics, output, &run)?.into())
    } else {
        trace_features(&traces, output, &run)?
    };
    run.finish(result)
}

fn ring_features(inputs: &[Input], options: &FeatureOptions, output: Option<&Claim>, run: &Run) -> Result<Table> {
    let normalisation = match options.rings.normalise_by {
        None => Normalisation::None,
        Some(NormaliseBy::Reading) => Normalisation::Reading,
        Some(NormaliseBy::Chip) => Normalisation::Chip,
    };
    let plan = FeaturePlan { set: options.rings.ring_features, normalisation, smoothing: options.rings.smooth };
    let lot = run.read(Lot::read_by_label(inputs, &options.tables.for_reader(), &run.progress("Reading")))?;
    run.pass_on(lot.notes.details());
    let table = plan.table(&lot)?;
    if let Some(output) = output {
        run.outputs.write(output, |file| write_table(&table, file, &run.progress("Writing")))?;
        let rows = table.row_count();
        let features = table.columns().len();
        run.announce(format!("Wrote {rows} rows of {features} features to {}", output.path().display()));
    }
    Ok(table)
}

fn trace_features(inputs: &TraceInputs, output: Option<&Claim>, run: &Run) -> Result<Features> {
    let (traces, _) = inputs.preprocessed(run)?;
    run.pass_on(traces.notes.details());
    if let Some(output) = output {
        let table = traces.to_table()?;
        run.outputs.write(output, |file| write_table(&table, file, &run.progress("Writing")))?;
    }
    Ok(Features::Traces { summary: TraceSummary::new(&traces)?.into(), traces: traces.into() })
}
