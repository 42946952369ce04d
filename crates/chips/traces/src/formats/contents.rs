//! What every reader is given, and gives back.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use laocoon_core::Setting;
use laocoon_tables::{NoteKind, Problem, ReadError, TextColumn};

use crate::storage::Spool;
use crate::{MAX_SAMPLES, TraceOptions, TraceSource};

/// Why a file is refused: a [`ReadError`], a [`Problem`], an error of the system, or else how it breaks its format.
pub(super) type Cause = Box<dyn std::error::Error + Send + Sync>;

pub(super) fn problem_of(cause: Cause) -> Problem {
    match cause.downcast::<Problem>() {
        Ok(problem) => *problem,
        Err(other) if other.is::<std::io::Error>() => Problem::Io(other.to_string()),
        Err(other) => Problem::Malformed(other.to_string()),
    }
}

/// Names the file, unless the cause does.
pub(super) fn in_file(cause: Cause, path: &Path) -> ReadError {
    match cause.downcast::<ReadError>() {
        Ok(error) => *error,
        Err(other) => problem_of(other).in_file(path),
    }
}

pub(super) fn past_limit(detail: impl Into<String>) -> Cause {
    Problem::Limit(detail.into()).into()
}

pub(super) fn unsupported(detail: impl Into<String>) -> Cause {
    Problem::Unsupported(detail.into()).into()
}

pub(crate) struct Input<'a> {
    pub path: &'a Path,
    pub options: &'a TraceOptions,
    pub spool: &'a Spool,
}

/// The traces that were chosen from a file.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    /// Runs of traces, in order.
    pub sources: Vec<Arc<dyn TraceSource>>,
    /// Any of `chip`, `label` and `batch`, for each trace.
    pub texts: Vec<TextColumn>,
    /// Every channel's name, the chosen one first. Empty where a format has no channels.
    pub channels: Vec<String>,
    pub notes: Vec<NoteKind>,
}

impl Contents {
    pub(super) fn of(source: impl TraceSource + 'static) -> Self {
        Self { sources: vec![Arc::new(source)], ..Self::default() }
    }

    pub fn traces(&self) -> usize {
        self.sources.iter().map(|source| source.info().traces).sum()
    }

    pub(super) fn check(&self, options: &TraceOptions) -> Result<(), Cause> {
        for info in self.sources.iter().map(|source| source.info()) {
            if info.samples > MAX_SAMPLES {
                return Err(past_limit(format!(
                    "traces of {} samples are past the limit of {MAX_SAMPLES}",
                    info.samples
                )));
            }
            if options.trace_length.is_some_and(|length| length != info.samples) {
                let detail = format!(
                    "its traces have {} samples; {} cuts only raw and TDMS files",
                    info.samples,
                    Setting("trace_length")
                );
                return Err(Problem::Unusable(detail).into());
            }
            if !(info.scale.gain.is_normal() && info.scale.offset.is_finite()) {
                return Err(
                    format!("the vertical scale is {}, at offset {}", info.scale.gain, info.scale.offset).into()
                );
            }
        }
        if self.traces() == 0 || self.sources.iter().any(|source| source.info().samples == 0) {
            return Err("the file holds no samples".into());
        }
        Ok(())
    }
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The place of the channel to read: the one asked for, else the only `likely` one. `may_be_traces` if the channels
/// could as well be a trace each.
pub(super) fn choose(
    names: &[String],
    likely: &[usize],
    options: &TraceOptions,
    may_be_traces: bool,
) -> Result<usize, Cause> {
    let Some(wanted) = &options.channel else {
        return match likely {
            [] => Err("the file holds no array of samples".into()),
            [only] => Ok(*only),
            [first, ..] if options.any_channel => Ok(*first),
            _ => Err(Problem::SeveralChannels { names: names.to_vec(), may_be_traces }.into()),
        };
    };
    let by_place = wanted.parse::<usize>().ok().filter(|place| (1..=names.len()).contains(place));
    (names.iter().position(|name| name == wanted))
        .or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(wanted.trim_start_matches('/'))))
        .or_else(|| names.iter().positions(|name| name.rsplit('/').next() == Some(wanted)).exactly_one().ok())
        .or(by_place.map(|place| place - 1))
        .ok_or_else(|| Problem::UnknownChannel { wanted: wanted.clone(), names: names.to_vec(), may_be_traces }.into())
}

pub(super) fn chosen_first(mut names: Vec<String>, chosen: usize) -> Vec<String> {
    names[..=chosen].rotate_right(1);
    names
}

/// Refuses an array that is far larger than its file: no capture is, and reading it could take hours.
pub(super) fn check_packing(path: &Path, unpacked: u64) -> Result<(), Cause> {
    check_unpacked(std::fs::metadata(path)?.len(), unpacked)
}

pub(super) fn check_unpacked(stored: u64, unpacked: u64) -> Result<(), Cause> {
    Ok(laocoon_tables::limits::check_packing(stored, unpacked, 1 << 30)?)
}

/// The traces and their length in a record of this many samples.
pub(super) fn whole_traces(record: u64, options: &TraceOptions) -> Result<(usize, usize), Cause> {
    let record = usize::try_from(record)?;
    match options.trace_length {
        None => Ok((1, record)),
        Some(length) if length > 0 && record.is_multiple_of(length) => Ok((record / length, length)),
        Some(length) => {
            let detail =
                format!("{record} samples do not divide into traces of {length}; check {}", Setting("trace_length"));
            Err(Problem::Unusable(detail).into())
        }
    }
}

/// A sample period, if it can be one.
pub(super) fn period(seconds: f64) -> Option<f64> {
    if seconds.is_normal() && seconds > 0.0 { Some(seconds) } else { None }
}
