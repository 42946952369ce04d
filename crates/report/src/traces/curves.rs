//! Curves along a trace, at the width of a page.

use itertools::Itertools;
use laocoon_traces::TraceInfo;

use crate::{Chart, Series, significant};

/// A curve keeps the lowest and the highest value of this many stretches, so no peak is lost.
const STRETCHES: usize = 900;
const PREFIXES: [(&str, f64); 8] =
    [("G", 1e9), ("M", 1e6), ("k", 1e3), ("", 1.0), ("m", 1e-3), ("µ", 1e-6), ("n", 1e-9), ("p", 1e-12)];

fn prefix(value: f64) -> (&'static str, f64) {
    PREFIXES.into_iter().find(|(_, size)| value.abs() >= *size * 0.9999).unwrap_or(("", 1.0))
}

/// `2.5 ns`.
pub(super) fn quantity(value: f64, unit: &str) -> String {
    let (name, size) = prefix(value);
    format!("{} {name}{unit}", significant((value / size * 1e6).round() / 1e6, 4))
}

/// Evenly spaced places.
pub(super) struct Axis {
    title: String,
    start: f64,
    step: f64,
}

impl Axis {
    /// Time where the sample period is known, else samples. Each value stands for `bin` samples.
    pub fn time(info: &TraceInfo, bin: usize) -> Self {
        let Some(period) = info.sample_period_s else {
            return Self { title: "Sample".into(), start: 0.0, step: bin as f64 };
        };
        let (name, size) = prefix((period * info.samples as f64).min(1.0));
        Self {
            title: format!("Time ({name}s)"),
            start: info.start_s.unwrap_or(0.0) / size,
            step: period * bin as f64 / size,
        }
    }

    /// The bins of a spectrum of so many cells, each of `bin` samples.
    pub fn frequency(info: &TraceInfo, cells: usize, bin: usize) -> Self {
        let step = 1.0 / (cells * bin) as f64;
        let Some(period) = info.sample_period_s else {
            return Self { title: "Frequency (cycles a sample)".into(), start: 0.0, step };
        };
        let (name, size) = prefix(0.5 / period / bin as f64);
        Self { title: format!("Frequency ({name}Hz)"), start: 0.0, step: step / (period * size) }
    }

    /// The same axis, beginning at this place.
    pub fn starting_at(&self, place: f64) -> Self {
        Self { title: self.title.clone(), start: self.at(place), step: self.step }
    }

    pub fn at(&self, place: f64) -> f64 {
        self.start + place * self.step
    }

    pub fn chart(&self, y_title: impl Into<String>) -> Chart {
        Chart::new(&self.title, y_title).wide()
    }

    pub fn line(&self, name: impl Into<String>, values: &[f64]) -> Series {
        let stretch = values.len().div_ceil(STRETCHES).max(1);
        let extremes = |(number, values): (usize, &[f64])| {
            let (low, high) = values.iter().position_minmax_by(|a, b| a.total_cmp(b)).into_option().unwrap_or_default();
            [low.min(high), low.max(high)].map(|place| (self.at((number * stretch + place) as f64), values[place]))
        };
        Series::line(name, values.chunks(stretch).enumerate().flat_map(extremes).dedup())
    }
}

pub(super) fn unit(info: &TraceInfo) -> &str {
    info.unit.as_deref().unwrap_or("units")
}
