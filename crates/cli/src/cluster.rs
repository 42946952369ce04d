//! Work that a cluster shares out. A job is described once, and each worker returns the partial results of some of
//! its parts, which merge into exactly what one process gives.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, ensure};
use itertools::Itertools;
use laocoon_scan::Batch;
use laocoon_screen::traces::{Prepared, Summarised};
use laocoon_traces::{Order, Shard, Statistics, TraceSet, TraceSource};
use laocoon_train::{Delegate, TrialScores, Trials};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::designs::scanner::{ScanInputs, Scanner, packed, unpacked};
use crate::request::Caller;
use crate::shared::Shared;
use crate::traces::TraceInputs;

/// Shards for each worker: enough to even out the work, and to lose little with a worker.
const SHARDS_EACH: usize = 8;
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Processes that can each open a [`Job`].
pub trait Workers: Send + Sync {
    /// How many parts they work on at once.
    fn count(&self) -> usize;

    /// What [`Job::part`] gives for each of the parts of this job, in order.
    fn run(&self, job: Vec<u8>, parts: usize) -> anyhow::Result<Vec<Vec<u8>>>;
}

/// Traces and designs go as the names of their files. `shape` is the traces and samples that a worker must find.
#[derive(Serialize, Deserialize)]
enum Description<'a> {
    Statistics { inputs: TraceInputs, shape: [usize; 2], order: usize, shards: Vec<Range<usize>> },
    Screening { inputs: TraceInputs, shape: [usize; 2] },
    Scans(ScanInputs),
    Trials(Trials<'a>),
}

/// The side that hands work out.
#[derive(Clone)]
pub(crate) struct Cluster(pub Arc<dyn Workers>);

fn shape_of(traces: &TraceSet) -> [usize; 2] {
    [traces.info().traces, traces.info().samples]
}

impl Cluster {
    fn gather<T: DeserializeOwned>(&self, description: &Description, parts: usize) -> anyhow::Result<Vec<T>> {
        let mut job = rmp_serde::to_vec(VERSION)?;
        rmp_serde::encode::write_named(&mut job, description)?;
        let results = self.0.run(job, parts)?;
        ensure!(results.len() == parts, "the workers returned {} of {parts} parts", results.len());
        results
            .into_iter()
            .map(|part| rmp_serde::from_slice(&part))
            .try_collect()
            .context("a worker's result is damaged")
    }

    /// `traces` are what `inputs` hold.
    pub fn statistics(&self, inputs: &TraceInputs, traces: &TraceSet, order: Order) -> anyhow::Result<Statistics> {
        let shards = Shard::ranges(traces.info().traces, SHARDS_EACH * self.0.count());
        let (inputs, shape, parts) = (inputs.for_workers()?, shape_of(traces), shards.len());
        let description = Description::Statistics { inputs, shape, order: order as usize, shards };
        Ok(Statistics::of_shards(traces, self.gather(&description, parts)?))
    }

    /// `prepared` is from `inputs`.
    pub fn summaries(&self, inputs: &TraceInputs, prepared: &Prepared) -> anyhow::Result<Vec<Summarised>> {
        let description = Description::Screening { inputs: inputs.for_workers()?, shape: prepared.shape() };
        self.gather(&description, prepared.captures())
    }

    pub fn scans(&self, scanner: Scanner) -> anyhow::Result<Batch> {
        let (parts, (inputs, prefix)) = (scanner.designs(), scanner.for_workers()?);
        let results: Vec<String> = self.gather(&Description::Scans(inputs), parts)?;
        Ok(results.iter().map(|result| unpacked(result, &prefix)).process_results(|batches| Batch::join(batches))?)
    }
}

impl Delegate for Cluster {
    fn run(&self, trials: Trials) -> Result<Vec<TrialScores>, String> {
        let parts = trials.count();
        self.gather(&Description::Trials(trials), parts).map_err(|error| format!("{error:#}"))
    }
}

/// A job as a worker holds it, with its files open.
pub struct Job(Opened);

enum Opened {
    Statistics { traces: Box<TraceSet>, order: Order, shards: Vec<Range<usize>> },
    Screening(Box<Prepared>),
    Scans(Box<Scanner>),
    Trials(Box<Trials<'static>>),
}

impl Job {
    pub fn open(mut job: &[u8]) -> anyhow::Result<Self> {
        let version: String = rmp_serde::from_read(&mut job).context("this is not a job")?;
        ensure!(version == VERSION, "a worker has laocoon {VERSION}, and the job is from {version}; install the same");
        let shared = Shared::of(Caller::default());
        let same = |found: [usize; 2], sent: [usize; 2]| {
            let cause = "a worker finds other traces at these paths; every machine must see the same files";
            (found == sent).then_some(()).context(cause)
        };
        Ok(Self(match rmp_serde::from_slice(job).context("the job is damaged")? {
            Description::Statistics { inputs, shape, order, shards } => {
                let traces = inputs.preprocessed(&shared)?;
                same(shape_of(&traces), shape)?;
                Opened::Statistics { traces: traces.into(), order: Order::ALL[order - 1], shards }
            }
            Description::Screening { inputs, shape } => {
                let prepared = inputs.prepared(&shared)?;
                same(prepared.shape(), shape)?;
                Opened::Screening(prepared.into())
            }
            Description::Scans(inputs) => Opened::Scans(Scanner::open(inputs)?.into()),
            Description::Trials(trials) => Opened::Trials(trials.into()),
        }))
    }

    pub fn part(&self, part: usize) -> anyhow::Result<Vec<u8>> {
        Ok(match &self.0 {
            Opened::Statistics { traces, order, shards } => {
                rmp_serde::to_vec_named(&Shard::read(traces, shards[part].clone(), *order)?)
            }
            Opened::Screening(prepared) => rmp_serde::to_vec_named(&prepared.summarise(part, &|_| {})?),
            Opened::Scans(scanner) => rmp_serde::to_vec_named(&packed(scanner.scan(part..part + 1, |_, _| {})?)?),
            Opened::Trials(trials) => rmp_serde::to_vec_named(&trials.run(part)),
        }?)
    }
}
