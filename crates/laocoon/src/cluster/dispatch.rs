//! The side that hands work out.

use std::sync::Arc;

use laocoon_scan::Batch;
use laocoon_screen::traces::{Prepared, Summarised};
use laocoon_traces::{Order, Shard, Statistics, TraceSet, TraceSource};
use laocoon_train::{Delegate, TrialScores, Trials};
use serde::de::DeserializeOwned;

use super::job::{Description, damaged, shape_of};
use super::scans::{BaseFolder, ScanPart};
use crate::error::{Refusal, Result, require};
use crate::reading::traces::TraceInputs;
use crate::run::Run;
use crate::scanner::Scanner;
use crate::session::Workers;

/// Shards for each worker: enough to even out the work, and to lose little with a worker.
const SHARDS_EACH: usize = 8;

pub(crate) struct Cluster(Arc<dyn Workers>);

impl Cluster {
    pub fn of(run: &Run) -> Option<Self> {
        run.session.workers.clone().map(Self)
    }

    /// The cluster that is to read these traces, if any, and the inputs to send it.
    pub fn for_traces(inputs: &TraceInputs, run: &Run) -> Result<Option<(Self, TraceInputs)>> {
        let Some(cluster) = Self::of(run) else { return Ok(None) };
        Ok(inputs.for_workers()?.map(|sent| (cluster, sent)))
    }

    fn gather<T: DeserializeOwned>(&self, description: &Description, parts: usize) -> Result<Vec<T>> {
        let results =
            self.0.run(description.to_bytes()?, parts).map_err(|cause| Refusal::WorkersFailed(cause.to_string()))?;
        require(results.len() == parts, Refusal::PartsMissing { returned: results.len(), parts })?;
        results.into_iter().map(|part| rmp_serde::from_slice(&part).map_err(damaged)).collect()
    }

    /// `traces` are what `inputs` hold.
    pub fn statistics(&self, inputs: TraceInputs, traces: &TraceSet, order: Order) -> Result<Statistics> {
        let shards = Shard::ranges(traces.info().traces, SHARDS_EACH * self.0.count());
        let parts = shards.len();
        let description = Description::Statistics { inputs, shape: shape_of(traces), order: order as usize, shards };
        Ok(Statistics::of_shards(traces, self.gather(&description, parts)?))
    }

    /// `prepared` is from `inputs`.
    pub fn summaries(&self, inputs: TraceInputs, prepared: &Prepared) -> Result<Vec<Summarised>> {
        self.gather(&Description::Screening { inputs, shape: prepared.shape() }, prepared.captures())
    }

    pub fn scans(&self, scanner: &Scanner) -> Result<Batch> {
        let base = BaseFolder::current()?;
        let mut sent = scanner.inputs.clone();
        sent.paths_mut().for_each(|path| base.anchor(path));
        let mut batches = Vec::new();
        for (design, part) in
            self.gather::<ScanPart>(&Description::Scans(sent), scanner.design_count())?.into_iter().enumerate()
        {
            batches.push(match part.received(&base)? {
                Some(batch) => batch,
                None => scanner.scan(design..design + 1, |_, _| {})?,
            });
        }
        Ok(Batch::join(batches))
    }
}

impl Delegate for Cluster {
    fn run(&self, trials: Trials) -> Result<Vec<TrialScores>, String> {
        let parts = trials.count();
        self.gather(&Description::Trials(trials), parts).map_err(|error| error.to_string())
    }
}
