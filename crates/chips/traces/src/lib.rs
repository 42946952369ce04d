//! Power and EM traces: every lab's files, preprocessing, and statistics that stream and merge.
//!
//! [`TraceSet`] opens files, folders and manifests, and says whose trace each is. Like every reader it is a
//! [`TraceSource`], which hands out blocks of samples in their stored type, so memory does not grow with the
//! number of traces. Nothing here judges or learns.
//!
//! ```
//! use laocoon_traces::{Order, Statistics, TraceOptions, TraceSet};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("traces.csv");
//! std::fs::write(&path, "label,s0,s1\nclean,1,5\nclean,2,5\nclean,3,5\nbad,2,5\nbad,4,5\nbad,6,5\nbad,8,5\n")?;
//! let traces = TraceSet::open(&[path], &TraceOptions::default(), &|_, _| {})?;
//! let statistics = Statistics::by_label(&traces, Order::First, &|_, _| {})?;
//! let t = statistics.groups()["clean"].welch_t(&statistics.groups()["bad"], Order::First)?;
//! assert!((t[0] + 2.1213203436).abs() < 1e-9 && t[1] == 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aes;
mod error;
mod formats;
mod kind;
mod listing;
mod options;
mod preprocess;
mod sample;
mod sample_statistics;
mod set;
mod source;
mod stats;
mod stimuli;
mod storage;
mod units;

pub use aes::AesRound;
pub use error::TraceError;
pub use formats::{TraceInput, write_npy_header};
pub use kind::{looks_like_traces, needs_trace_reader};
pub use options::TraceOptions;
pub use preprocess::{Aligner, Fourier, Preprocessing, Step};
pub use sample::{Sample, SampleType, Scale};
pub use sample_statistics::{GroupStatistics, SampleStatistics, StatisticsWarning};
pub use set::{Capture, TraceSet};
pub use source::{Block, Buffer, InMemory, MAX_SAMPLES, TraceInfo, TraceSource, for_each_trace, usual_block};
pub use stats::{Order, Shard, Statistics, TraceMoments};
pub use stimuli::Stimuli;
