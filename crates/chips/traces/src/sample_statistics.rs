//! The curves that [`Statistics`] give: each group's mean and variance, and how the groups differ.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use laocoon_core::Warnings;
use laocoon_tables::{Note, is_clean_label};
use serde::Serialize;

use crate::{Order, Statistics, TraceError};

#[derive(Serialize)]
pub struct SampleStatistics {
    pub groups: BTreeMap<String, GroupStatistics>,
    /// With two groups: which is taken from which, and Welch's t of each order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compared: Option<[String; 2]>,
    pub t: Vec<Vec<f64>>,
    pub snr: Vec<f64>,
    #[serde(flatten)]
    pub warnings: Warnings<StatisticsWarning>,
}

#[derive(Serialize)]
pub struct GroupStatistics {
    pub traces: u64,
    pub mean: Vec<f64>,
    pub variance: Vec<f64>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum StatisticsWarning {
    TracesCountAsIndependent,
    #[serde(untagged)]
    Reader(Note),
}

impl fmt::Display for StatisticsWarning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TracesCountAsIndependent => f.write_str(
                "t counts every trace as evidence, so it also flags drift and chip-to-chip differences; `screen` does not",
            ),
            Self::Reader(note) => note.fmt(f),
        }
    }
}

impl SampleStatistics {
    /// `notes` are those of the traces' reader.
    pub fn new(statistics: &Statistics, notes: impl IntoIterator<Item: Into<Note>>) -> Result<Self, TraceError> {
        let mut warnings: Warnings<_> = notes.into_iter().map(|note| StatisticsWarning::Reader(note.into())).collect();
        let groups = statistics.groups();
        let pair = groups.iter().sorted_by_key(|(name, _)| is_clean_label(name)).collect_tuple();
        let mut t: Vec<Vec<f64>> = Vec::new();
        if let Some(((_, a), (_, b))) = pair {
            let orders = Order::ALL.into_iter().filter(|&order| order <= a.order().min(b.order()));
            t = orders.map(|order| a.welch_t(b, order)).try_collect()?;
            warnings.push(StatisticsWarning::TracesCountAsIndependent);
        }
        let mut snr = if groups.len() > 1 { statistics.signal_to_noise() } else { Vec::new() };
        // JSON has no infinity, and its null would read as no difference.
        t.iter_mut().flatten().chain(&mut snr).for_each(|value| *value = value.clamp(f64::MIN, f64::MAX));
        let summaries = groups.iter().map(|(name, moments)| {
            let mean = moments.mean().to_vec();
            (name.clone(), GroupStatistics { traces: moments.count(), mean, variance: moments.variance() })
        });
        let compared = pair.map(|(a, b)| [a.0.clone(), b.0.clone()]);
        Ok(Self { groups: summaries.collect(), compared, t, snr, warnings })
    }

    /// The curves that compare groups, by name.
    pub fn comparisons(&self) -> impl Iterator<Item = (String, &Vec<f64>)> {
        let t = self.t.iter().zip(1..).map(|(t, order)| (format!("t{order}"), t));
        t.chain([("snr".to_owned(), &self.snr)]).filter(|(_, curve)| !curve.is_empty())
    }

    /// Each comparison's name, the sample where it is largest in size, and its value there.
    pub fn peaks(&self) -> impl Iterator<Item = (String, usize, f64)> {
        self.comparisons().map(|(name, curve)| {
            let sample = curve.iter().position_max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0);
            (name, sample, curve[sample])
        })
    }

    pub fn samples(&self) -> usize {
        self.groups.values().next().map_or(0, |group| group.mean.len())
    }
}
