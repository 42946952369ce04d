//! One file to its traces. Each reader finds the file's channels; choosing and checking them is shared.

mod arrays;
mod binary;
mod chipwhisperer;
mod hdf5;
mod isf;
mod keysight;
mod lecroy;
mod lzf;
mod matlab;
mod memory;
mod numpy;
mod riscure;
mod text;
mod wfm;

use std::path::Path;
use std::sync::Arc;

use laocoon_tables::{ReadError, TextColumn};

pub(crate) use memory::Held;
pub use memory::TraceInput;
pub use numpy::write_npy_header;
pub(crate) use text::{Text, classify_text};

use crate::storage::Spool;
use crate::{MAX_SAMPLES, TraceOptions, TraceSource};

/// Why a file is refused. The file's name is added in one place.
type Cause = Box<dyn std::error::Error + Send + Sync>;
type Reader = fn(&Input) -> Result<Contents, Cause>;

const READERS: [(&str, Reader); 13] = [
    ("npy", numpy::read_npy),
    ("npz", numpy::read_npz),
    ("h5", hdf5::read),
    ("hdf5", hdf5::read),
    ("hdf", hdf5::read),
    ("he5", hdf5::read),
    ("ets", hdf5::read),
    ("mat", matlab::read),
    ("trs", riscure::read),
    ("cwp", chipwhisperer::read),
    ("trc", lecroy::read),
    ("wfm", wfm::read),
    ("isf", isf::read),
];

const ENVELOPE_NOTE: &str = "it was taken in peak-detect or envelope mode: its samples are maxima and minima in turn";

pub(crate) struct Input<'a> {
    pub path: &'a Path,
    pub held: Option<&'a Held>,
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
    pub notes: Vec<String>,
}

impl Contents {
    fn of(source: impl TraceSource + 'static) -> Self {
        Self { sources: vec![Arc::new(source)], ..Self::default() }
    }

    pub fn traces(&self) -> usize {
        self.sources.iter().map(|source| source.info().traces).sum()
    }

    fn check(&self) -> Result<(), Cause> {
        for info in self.sources.iter().map(|source| source.info()) {
            if info.samples > MAX_SAMPLES {
                return Err(format!("traces of {} samples are past the limit of {MAX_SAMPLES}", info.samples).into());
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

fn binary_reader(path: &Path) -> Option<Reader> {
    match extension(path).as_str() {
        "bin" => Some(keysight::read),
        extension => READERS.iter().find(|(known, _)| *known == extension).map(|(_, reader)| *reader),
    }
}

pub(crate) fn is_binary(path: &Path) -> bool {
    binary_reader(path).is_some()
}

pub(crate) fn read(input: &Input) -> Result<Contents, ReadError> {
    let contents = match input.held {
        Some(held) => held.read(input),
        None => {
            laocoon_core::inputs::note(input.path);
            binary_reader(input.path).unwrap_or(text::read)(input)
        }
    };
    let contents = contents.and_then(|contents| contents.check().map(|()| contents));
    let mut contents = contents
        .map_err(|cause| cause.downcast().map_or_else(|cause| ReadError::new(input.path, cause), |error| *error))?;
    if contents.channels.len() > 1 && input.options.channel.is_none() {
        let (chosen, others) = (&contents.channels[0], quoted(&contents.channels[1..]));
        contents.notes.push(format!("read `{chosen}`; --channel chooses another: {others}"));
    }
    Ok(contents)
}

fn quoted(names: &[String]) -> String {
    laocoon_core::first_few(names.iter().map(|name| format!("`{name}`")), 12)
}

/// The place of the channel to read: the one asked for, else the only `likely` one.
fn choose(names: &[String], likely: &[usize], options: &TraceOptions) -> Result<usize, Cause> {
    let Some(wanted) = &options.channel else {
        return match likely {
            [] => Err("the file holds no array of samples".into()),
            [only] => Ok(*only),
            [first, ..] if options.any_channel => Ok(*first),
            _ => Err(format!("the file holds several channels; choose with --channel: {}", quoted(names)).into()),
        };
    };
    let by_place = wanted.parse::<usize>().ok().filter(|place| (1..=names.len()).contains(place));
    (names.iter().position(|name| name == wanted))
        .or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(wanted.trim_start_matches('/'))))
        .or(by_place.map(|place| place - 1))
        .ok_or_else(|| format!("there is no channel `{wanted}`; the file has {}", quoted(names)).into())
}

fn chosen_first(mut names: Vec<String>, chosen: usize) -> Vec<String> {
    names[..=chosen].rotate_right(1);
    names
}

/// Refuses an array that is far larger than its file: no capture is, and reading it could take hours.
fn check_packing(path: &Path, unpacked: u64) -> Result<(), Cause> {
    Ok(laocoon_tables::limits::check_packing(std::fs::metadata(path)?.len(), unpacked, 1 << 30)?)
}

/// A sample period, if it can be one.
fn period(seconds: f64) -> Option<f64> {
    (seconds.is_normal() && seconds > 0.0).then_some(seconds)
}
