//! The traces to screen, sorted into captures.

use itertools::Itertools;
use laocoon_tables::{Problem, ReadError, is_clean_label};
use laocoon_traces::{Capture, TraceSet, TraceSource};

use crate::Warning;

pub struct Inputs {
    pub lot: TraceSet,
    /// Other chips, known to be clean.
    pub golden: Option<TraceSet>,
    /// Earlier clean captures of the lot's own chips.
    pub baseline: Option<TraceSet>,
}

/// A capture for each chip and batch, whatever its labels.
pub(super) fn captures(all: Vec<Capture>) -> Result<Vec<Capture>, ReadError> {
    let order = all.iter().map(|capture| (capture.chip.clone(), capture.batch.clone())).unique().collect_vec();
    let mut groups = all.into_iter().into_group_map_by(|capture| (capture.chip.clone(), capture.batch.clone()));
    let join = |key| {
        let traces = TraceSet::join(groups.remove(&key).unwrap_or_default())?;
        Ok(Capture { chip: key.0, label: None, batch: key.1, traces })
    };
    order.into_iter().map(join).collect()
}

pub(super) fn trusted(traces: Option<&TraceSet>, warnings: &mut Vec<Warning>) -> Result<Vec<Capture>, ReadError> {
    let Some(traces) = traces else { return Ok(Vec::new()) };
    warnings.extend(Warning::of_reader(&traces.notes));
    let (clean, others): (Vec<_>, Vec<_>) =
        traces.captures().into_iter().partition(|capture| capture.label.as_deref().is_none_or(is_clean_label));
    if clean.is_empty() {
        return Err(Problem::NoCleanReference { item: "trace" }.in_file(traces.file()));
    }
    let left_out: usize = others.iter().map(|capture| capture.traces.info().traces).sum();
    if left_out > 0 {
        warnings.push(Warning::InfectedTracesLeftOut { traces: left_out });
    }
    captures(clean)
}
