//! A job as it travels, and as a worker holds it.

use std::fmt::Display;
use std::ops::Range;

use laocoon_screen::traces::Prepared;
use laocoon_traces::{Order, Shard, TraceSet, TraceSource};
use laocoon_train::Trials;
use serde::{Deserialize, Serialize};

use super::scans::ScanPart;
use crate::error::{Error, Refusal, Result, require};
use crate::reading::traces::TraceInputs;
use crate::run::Run;
use crate::scanner::{ScanInputs, Scanner};
use crate::session::Session;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Traces and designs go as the names of their files. `shape` is the traces and samples that a worker must find.
#[derive(Serialize, Deserialize)]
pub(super) enum Description<'a> {
    Statistics { inputs: TraceInputs, shape: [usize; 2], order: usize, shards: Vec<Range<usize>> },
    Screening { inputs: TraceInputs, shape: [usize; 2] },
    Scans(ScanInputs),
    Trials(Trials<'a>),
}

impl Description<'_> {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut job = rmp_serde::to_vec(VERSION).map_err(damaged)?;
        rmp_serde::encode::write_named(&mut job, self).map_err(damaged)?;
        Ok(job)
    }
}

pub(super) fn damaged(cause: impl Display) -> Error {
    Refusal::JobDamaged(cause.to_string()).into()
}

pub(super) fn shape_of(traces: &TraceSet) -> [usize; 2] {
    [traces.info().traces, traces.info().samples]
}

/// A job on a worker, with its files open.
pub struct Job(Opened);

enum Opened {
    Statistics { traces: Box<TraceSet>, order: Order, shards: Vec<Range<usize>> },
    Screening(Box<Prepared>),
    Scans(Box<Scanner>),
    Trials(Box<Trials<'static>>),
}

impl Job {
    /// From the bytes that [`Workers::run`](crate::Workers::run) was given.
    pub fn open(mut job: &[u8]) -> Result<Self> {
        let version: String = rmp_serde::from_read(&mut job).map_err(damaged)?;
        require(version == VERSION, Refusal::WorkerVersionDiffers { worker: VERSION, job: version })?;
        let session = Session::default();
        let run = Run::begin(&session)?;
        Ok(Self(match rmp_serde::from_slice(job).map_err(damaged)? {
            Description::Statistics { inputs, shape, order, shards } => {
                let (traces, _) = inputs.preprocessed(&run)?;
                require(shape_of(&traces) == shape, Refusal::WorkerFilesDiffer)?;
                Opened::Statistics { traces: traces.into(), order: Order::ALL[order - 1], shards }
            }
            Description::Screening { inputs, shape } => {
                let prepared = inputs.prepared(&run)?;
                require(prepared.shape() == shape, Refusal::WorkerFilesDiffer)?;
                Opened::Screening(prepared.into())
            }
            Description::Scans(inputs) => Opened::Scans(Scanner::open(inputs, None)?.into()),
            Description::Trials(trials) => Opened::Trials(trials.into()),
        }))
    }

    pub fn part(&self, part: usize) -> Result<Vec<u8>> {
        let packed = match &self.0 {
            Opened::Statistics { traces, order, shards } => {
                rmp_serde::to_vec_named(&Shard::read(traces, shards[part].clone(), *order)?)
            }
            Opened::Screening(prepared) => rmp_serde::to_vec_named(&prepared.summarise(part, &|_| {})?),
            Opened::Scans(scanner) => rmp_serde::to_vec_named(&ScanPart::of(scanner, part)?),
            Opened::Trials(trials) => rmp_serde::to_vec_named(&trials.run(part)),
        };
        packed.map_err(damaged)
    }
}
