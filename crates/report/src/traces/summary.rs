//! What `inspect` understood of some traces.

use itertools::Itertools;
use laocoon_tables::{Notes, ReadError};
use laocoon_traces::{TraceInfo, TraceSet, TraceSource, for_each_trace};
use serde::Serialize;

use super::curves::{Axis, quantity, unit};
use crate::{Cell, Chart, DataTable, Document, Report, significant};

/// Traces, samples and captures shown before the rest is cut.
const PREVIEW: usize = 8;
const PLOTTED: usize = 3;

#[derive(Serialize)]
pub struct TraceSummary {
    kind: &'static str,
    #[serde(flatten)]
    info: TraceInfo,
    files: usize,
    /// The one that was read comes first.
    channels: Vec<String>,
    captures: Vec<CaptureSummary>,
    first_values: Vec<Vec<f64>>,
    #[serde(flatten)]
    notes: Notes,
    #[serde(skip)]
    title: String,
    #[serde(skip)]
    chart: Chart,
}

#[derive(Serialize)]
struct CaptureSummary {
    chip: String,
    label: Option<String>,
    batch: Option<String>,
    traces: usize,
}

impl TraceSummary {
    /// Reads the first few traces.
    pub fn new(traces: &TraceSet) -> Result<Self, ReadError> {
        let info = traces.info().clone();
        let mut first_values = Vec::new();
        let mut lines = Vec::new();
        let axis = Axis::time(&info, 1);
        for_each_trace(traces, 0..info.traces.min(PREVIEW), |number, trace| {
            first_values.push(trace[..trace.len().min(PREVIEW)].to_vec());
            if number < PLOTTED {
                lines.push(axis.line(format!("trace {}", number + 1), trace));
            }
        })?;
        let summarise = |capture: laocoon_traces::Capture| CaptureSummary {
            traces: capture.traces.info().traces,
            chip: capture.chip,
            label: capture.label,
            batch: capture.batch,
        };
        Ok(Self {
            kind: "traces",
            files: traces.files().count(),
            channels: traces.channels().to_vec(),
            captures: traces.captures().into_iter().map(summarise).collect(),
            notes: traces.notes.clone(),
            title: format!("Traces read from {}", traces.source().display()),
            chart: lines.into_iter().fold(axis.chart(unit(&info)), Chart::with),
            first_values,
            info,
        })
    }

    fn capture_table(&self, rows: usize) -> DataTable {
        let text = |text: &Option<String>| Cell::from(text.as_deref().unwrap_or_default());
        let row = |capture: &CaptureSummary| {
            [(&capture.chip).into(), text(&capture.label), text(&capture.batch), capture.traces.into()]
        };
        DataTable::new(["chip", "label", "batch", "traces"]).with_rows(self.captures.iter().take(rows).map(row))
    }
}

impl Report for TraceSummary {
    fn document(&self) -> Document {
        let TraceInfo { format, traces, samples, sample_type, scale, .. } = self.info;
        let scaled = if scale == Default::default() {
            String::new()
        } else {
            format!(", times {} plus {}", significant(scale.gain, 6), significant(scale.offset, 6))
        };
        let period = |period: f64| format!("{} ({})", quantity(period, "s"), quantity(period.recip(), "Hz"));
        let facts = [
            (
                "Format",
                Some(if self.files > 1 { format!("{format}, {} files", self.files) } else { format.to_owned() }),
            ),
            ("Traces", Some(format!("{traces}, of {samples} samples"))),
            ("Stored as", Some(format!("{}{scaled}", sample_type.name()))),
            ("Unit", self.info.unit.clone()),
            ("Sample period", self.info.sample_period_s.map(period)),
            ("First sample at", self.info.start_s.map(|start| quantity(start, "s"))),
            ("Channel", self.channels.first().cloned()),
            (
                "Captures",
                Some(format!(
                    "{}; chips: {}",
                    self.captures.len(),
                    self.captures.iter().map(|capture| &capture.chip).unique().count()
                )),
            ),
        ];
        let values = self
            .first_values
            .iter()
            .map(|trace| trace.iter().map(|&value| Cell::shown_as(value, significant(value, 6))));
        Document::new(&self.title)
            .facts(facts.into_iter().filter_map(|(name, value)| Some((name, value?))))
            .table(self.capture_table(PREVIEW))
            .table(DataTable::new((0..samples.min(PREVIEW)).map(|sample| format!("s{sample}"))).with_rows(values))
            .figure("The first traces.", self.chart.clone())
            .warnings(&self.notes)
    }

    fn csv(&self) -> DataTable {
        self.capture_table(usize::MAX)
    }
}
