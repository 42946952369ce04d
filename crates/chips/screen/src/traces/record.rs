//! Reads a capture into all that a verdict needs of it.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_core::Moments;
use laocoon_tables::{Progress, ReadError};
use laocoon_traces::{Capture, TraceSource};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::aligned::AlignedTraces;
use super::leakage::Leakage;
use super::loader::Loader;
use super::pass::Pass;
use super::shelf::Shelf;
use super::stimuli::Workload;
use super::summary::{Facts, Summary};
use super::template::{Alignment, Template};
use super::timing::Warp;
use super::vectors::{add_scaled, binned, centre, product};
use super::view::{View, Views};

/// The details that are summed in one sweep over the traces: about 250 MB.
const DETAILS_AT_ONCE: usize = 40;
/// Captures of more details than this are read one at a time, and their details side by side.
const DETAILS_SIDE_BY_SIDE: usize = 8;
/// A sample counts where three traces in four have it: this many standard deviations of their ends inwards.
const REAL_SPREADS: f64 = 0.7;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Record {
    pub overview: Summary,
    /// The same without what each trace's plaintext explains, where that is known.
    pub without_data: Option<Summary>,
    /// Empty if the overview is the only view, or the traces do not have the template's shape.
    details: Shelf,
}

pub(super) struct Recorder<'a> {
    pub template: &'a Template,
    pub leakage: Option<&'a Leakage>,
    pub views: &'a Views,
    pub overview: View<'a>,
}

/// Sums over whole traces at full resolution.
struct Whole {
    sum: Vec<f32>,
    energy: f64,
    levels: Moments,
    starts: Moments,
    ends: Moments,
}

impl Whole {
    fn real(&self) -> Range<usize> {
        let reach = |ends: &Moments| REAL_SPREADS * ends.variance().max(0.0).sqrt();
        (self.starts.mean() + reach(&self.starts)).ceil() as usize..(self.ends.mean() - reach(&self.ends)) as usize
    }
}

fn in_temporary_file(error: io::Error) -> ReadError {
    ReadError::io(&std::env::temp_dir(), error)
}

impl Record {
    pub fn named(mut self, chip: String) -> Self {
        self.without_data.iter_mut().for_each(|summary| summary.facts.chip.clone_from(&chip));
        self.overview.facts.chip = chip;
        self
    }

    pub fn detail(&self, number: usize) -> Result<Summary, ReadError> {
        let mut detail = self.details.get(number).map_err(in_temporary_file)?;
        detail.facts.chip.clone_from(&self.overview.facts.chip);
        Ok(detail)
    }
}

impl Recorder<'_> {
    pub fn read_all(&self, captures: &[Capture], progress: Progress) -> Result<Vec<Record>, ReadError> {
        let total = captures.iter().map(|capture| capture.traces.info().traces).sum();
        let done = AtomicUsize::new(0);
        let advance = |traces| progress(done.fetch_add(traces, Ordering::Relaxed) + traces, total);
        let read = |capture| self.read(capture, &advance);
        if self.views.details() > DETAILS_SIDE_BY_SIDE {
            return captures.iter().map(read).collect();
        }
        // Collected first, so that the error reported is the first capture's at any thread count.
        let records: Vec<_> = captures.par_iter().with_max_len(1).map(read).collect();
        records.into_iter().collect()
    }

    /// `advance` is told how many more traces are done.
    pub fn read(&self, capture: &Capture, advance: &dyn Fn(usize)) -> Result<Record, ReadError> {
        let count = capture.traces.info().traces;
        let stimuli = capture.traces.stimuli()?;
        let view = &self.overview;
        let mut traces = AlignedTraces::new(Loader::new(&capture.traces), self.template)?;
        let mut pass = Pass::new(view, count);
        let mut whole = Whole {
            sum: vec![0.0; self.template.shape.len()],
            energy: 0.0,
            levels: Moments::default(),
            starts: Moments::default(),
            ends: Moments::default(),
        };
        let mut warps = Vec::new();
        let leakage = self.leakage.filter(|leakage| leakage.applies_to(&stimuli));
        let mut without_data = leakage.map(|leakage| (leakage, Pass::new(view, count)));
        traces.for_each(count, |trace| {
            add_scaled(&mut whole.sum, 1.0, trace.samples);
            whole.energy += f64::from(product(trace.samples, trace.samples));
            whole.levels.push(trace.level);
            whole.starts.push(trace.real.start as f64);
            whole.ends.push(trace.real.end as f64);
            let cells = if view.bin > 1 { &mut binned(trace.samples, view.bin) } else { trace.samples };
            if let Some((leakage, pass)) = &mut without_data {
                let mut cells = cells.to_vec();
                leakage.remove(&stimuli, trace.number, view, &mut cells);
                pass.push(trace.number, &mut cells);
            }
            pass.push(trace.number, cells);
            if self.views.details() > 0 {
                warps.push(trace.warp);
            }
            advance(1);
        })?;
        let used = whole.levels.count() as usize;
        advance(count - used);
        whole.energy /= used.max(1) as f64;
        whole.sum.iter_mut().for_each(|sum| *sum /= used.max(1) as f32);
        let real = whole.real();
        let unit = traces.loader.unit();
        // Flat traces show no gain, so they are compared as they were recorded.
        let as_recorded = unit.map_or(1.0, |unit| self.template.unit / unit);
        centre(&mut whole.sum);
        let found_gain = match self.template.alignment {
            Alignment::None => Some(as_recorded),
            _ => self.template.gain(&whole.sum, whole.energy, used),
        };
        let gain = found_gain.unwrap_or(as_recorded);
        let facts = Facts {
            chip: capture.chip.clone(),
            batch: capture.batch.clone(),
            traces: used.max(1),
            constant_traces: count - used,
            // A flat line is a dead channel, which matches anything flat and shows nothing.
            matches: found_gain.is_some() && used > 0 && whole.energy.is_finite(),
            scale: gain * unit.unwrap_or(self.template.unit),
            level: if used > 0 { whole.levels.mean() } else { 0.0 },
            swing: unit.unwrap_or(0.0) * (whole.energy / whole.sum.len() as f64).sqrt(),
            stretch: traces.stretch,
            workload: Workload::of(&stimuli),
        };
        drop(whole);
        let mut details = Shelf::default();
        let wanted = if facts.matches { self.views.details() } else { 0 };
        for first in (0..wanted).step_by(DETAILS_AT_ONCE) {
            let numbers = first..wanted.min(first + DETAILS_AT_ONCE);
            self.sweep(&mut traces.loader, &warps, numbers, |pass| {
                details.push(pass.finish(facts.clone(), gain, &real))
            })?;
        }
        let without_data = without_data.map(|(_, pass)| pass.finish(facts.clone(), gain, &real));
        Ok(Record { overview: pass.finish(facts, gain, &real), without_data, details })
    }

    /// Reads the traces again for some details, and hands over each one's finished pass.
    fn sweep(
        &self,
        loader: &mut Loader,
        warps: &[Warp],
        numbers: Range<usize>,
        keep: impl FnMut(Pass) -> io::Result<()>,
    ) -> Result<(), ReadError> {
        let views: Vec<_> = numbers.into_par_iter().map(|number| self.views.detail(number, self.template)).collect();
        let mut passes = views.iter().map(|view| Pass::new(view, loader.count())).collect_vec();
        let shape = &self.template.shape;
        let needs_residual = views.iter().any(|view| view.is_by_trigger);
        let mut warps = warps.iter();
        loader.for_each(0..loader.count(), |number, trace, _| {
            let Some(warp) = warps.next() else { return };
            let residual = if needs_residual { warp.residual(trace, shape) } else { Vec::new() };
            passes.par_iter_mut().for_each(|pass| {
                let mut cells = vec![0.0; pass.view.features.cells];
                if pass.view.is_by_trigger {
                    cells.copy_from_slice(&residual[pass.view.samples()]);
                } else {
                    warp.apply(trace, shape, pass.view.start, &mut cells);
                }
                pass.push(number, &mut cells);
            });
        })?;
        passes.into_iter().try_for_each(keep).map_err(in_temporary_file)
    }
}
