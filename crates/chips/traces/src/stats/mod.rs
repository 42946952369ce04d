//! One-pass statistics for each sample, which merge across threads, files and machines.

mod moments;
mod pairwise;
mod shards;
mod sums;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use itertools::Itertools;
use laocoon_core::stored::{self, Format};
use laocoon_tables::{Progress, ReadError};
use serde::{Deserialize, Serialize};

pub use moments::{Order, TraceMoments};
pub use pairwise::Shard;

use crate::units::conversion;
use crate::{TraceError, TraceSet, TraceSource};

static FORMAT: Format = Format {
    name: "laocoon-trace-statistics",
    version: 1,
    checksum_required_from: 2,
    noun: "file of trace statistics",
    written_by: "laocoon features",
};

/// The moments of named groups of traces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    groups: BTreeMap<String, TraceMoments>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
}

/// A group for each label. Traces without one are grouped by chip.
struct Labels<'a> {
    traces: &'a TraceSet,
    names: Vec<String>,
    of_runs: Vec<usize>,
}

impl<'a> Labels<'a> {
    fn of(traces: &'a TraceSet) -> Self {
        let mut names = indexmap::IndexSet::new();
        let owners = traces.runs().iter().map(|run| &run.owners);
        let of_runs = owners.map(|owners| names.insert_full(owners.label.as_ref().unwrap_or(&owners.chip)).0).collect();
        Self { traces, names: names.into_iter().cloned().collect_vec(), of_runs }
    }

    fn group_of(&self, trace: usize) -> usize {
        self.of_runs[self.traces.runs().partition_point(|run| run.first <= trace) - 1]
    }
}

impl Statistics {
    /// Reads every trace once. `group_of` gives each trace's place in `names`.
    pub fn new(
        source: &dyn TraceSource,
        names: &[String],
        group_of: &(dyn Fn(usize) -> usize + Sync),
        order: Order,
        progress: Progress,
    ) -> Result<Self, ReadError> {
        let all = 0..source.info().traces;
        Ok(Self::named(names, sums::by_group(source, all, names.len(), group_of, order, progress)?, source))
    }

    fn named(names: &[String], Shard(moments): Shard, source: &dyn TraceSource) -> Self {
        let groups = names.iter().cloned().zip(moments).filter_map(|(name, moments)| Some((name, moments?))).collect();
        Self { groups, unit: source.info().unit.clone() }
    }

    /// A group for each label. Traces without one are grouped by chip.
    pub fn by_label(traces: &TraceSet, order: Order, progress: Progress) -> Result<Self, ReadError> {
        let labels = Labels::of(traces);
        Self::new(traces, &labels.names, &|trace| labels.group_of(trace), order, progress)
    }

    pub fn groups(&self) -> &BTreeMap<String, TraceMoments> {
        &self.groups
    }

    /// Adds other traces' statistics, as if all had been read together. The lower order is kept.
    pub fn merge(&mut self, other: Self) -> Result<(), TraceError> {
        let lengths = self.groups.values().chain(other.groups.values()).map(|group| group.mean().len());
        if let Err(Some((a, b))) = lengths.into_iter().all_equal_value() {
            return Err(TraceError::Unfit(format!("statistics of {a} samples cannot be merged with those of {b}")));
        }
        if conversion(other.unit.as_deref(), self.unit.as_deref()) != Ok(1.0) {
            let [ours, theirs] = [&self.unit, &other.unit].map(|unit| unit.as_deref().unwrap_or_default());
            let detail =
                format!("statistics in {ours} cannot be merged with those in {theirs}; read the traces together");
            return Err(TraceError::Unfit(detail));
        }
        self.unit = self.unit.take().or(other.unit);
        for (name, moments) in other.groups {
            match self.groups.get_mut(&name) {
                Some(own) => own.merge(&moments),
                None => drop(self.groups.insert(name, moments)),
            }
        }
        Ok(())
    }

    /// For each sample, the variance of the groups' means over the mean variance within groups, both weighted
    /// by the groups' sizes. Zero where nothing varies.
    pub fn signal_to_noise(&self) -> Vec<f64> {
        let Some(all) = self.groups.values().cloned().reduce(TraceMoments::merged) else { return Vec::new() };
        let ratio = |(sample, mean): (usize, &f64)| {
            let signal: f64 =
                self.groups.values().map(|group| group.count() as f64 * (group.mean()[sample] - mean).powi(2)).sum();
            let noise: f64 = self.groups.values().map(|group| group.count() as f64 * group.central(2, sample)).sum();
            if signal == 0.0 { 0.0 } else { signal / noise }
        };
        all.mean().iter().enumerate().map(ratio).collect()
    }

    /// Whether a file is named as saved statistics are.
    pub fn is_saved(path: &Path) -> bool {
        crate::formats::extension(path) == "json"
    }

    pub fn save(&self, output: &mut dyn Write) -> std::io::Result<()> {
        FORMAT.write(self, output)
    }

    pub fn load(path: &Path) -> Result<Self, ReadError> {
        FORMAT.load(path).and_then(Self::checked).map_err(|error| ReadError::new(path, error))
    }

    fn checked(self) -> Result<Self, stored::Error> {
        let is_sound = !self.groups.is_empty()
            && self.groups.values().all(TraceMoments::is_sound)
            && self.groups.values().map(|group| group.mean().len()).all_equal();
        if is_sound { Ok(self) } else { Err(FORMAT.damaged("its sums do not fit together")) }
    }
}
