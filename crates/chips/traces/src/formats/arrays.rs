//! Files that hold named arrays (NPZ, MAT, HDF5): which array is the traces, and what the others say of them.

use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::syntax::{OWNERS, key, role};
use laocoon_tables::{NoteKind, Problem, TextColumn};

use super::binary::product;
use super::contents::{Cause, Contents, Input, check_packing, choose, chosen_first, past_limit, period, unsupported};
use crate::{SampleType, TraceInfo, TraceSource, for_each_trace};

const TRACE_NAMES: [&str; 9] =
    ["traces", "trace", "tracearray", "waves", "wave", "waveforms", "samples", "power", "data"];
/// What labs keep beside their traces.
const SIDE_NAMES: [&str; 16] = [
    "t",
    "time",
    "times",
    "plaintext",
    "plaintexts",
    "ciphertext",
    "ciphertexts",
    "textin",
    "textout",
    "key",
    "keys",
    "mask",
    "masks",
    "pt",
    "ct",
    "metadata",
];
const PERIOD_NAMES: [&str; 7] =
    ["sampleperiod", "sampleperiods", "sampleinterval", "dt", "tinterval", "xincrement", "xinc"];
const RATE_NAMES: [&str; 5] = ["samplerate", "sampleratehz", "samplingrate", "samplingfrequency", "fs"];
const UNIT_NAMES: [&str; 4] = ["unit", "units", "verticalunits", "yunits"];

/// The most traces in one file.
const MAX_TRACES: u64 = 1 << 31;
/// The most traces that a file may name a chip, label or batch for.
const MAX_OWNED_TRACES: usize = 1 << 25;
/// The most that an array of text may take.
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// An array as its user sees it: `shape` is NumPy's or MATLAB's, whatever the order on disk.
pub(super) struct Array {
    /// With `/` between groups.
    pub name: String,
    pub shape: Vec<u64>,
    /// `None` for text, objects and the like.
    pub sample_type: Option<SampleType>,
}

/// How an array's axes stand to its traces.
pub(super) struct Shape {
    pub traces: usize,
    pub samples: usize,
    /// The first of its two long axes runs along time.
    pub time_first: bool,
}

pub(super) trait Archive {
    const FORMAT: &'static str;

    fn arrays(&self) -> &[Array];

    fn open(&self, array: usize, info: TraceInfo, time_first: bool) -> Result<Arc<dyn TraceSource>, Cause>;

    /// The elements of an array that is not numeric, if they are text.
    fn strings(&self, array: usize) -> Result<Option<Vec<String>>, Cause>;
}

impl Array {
    fn key(&self) -> String {
        key(self.name.rsplit('/').next().unwrap_or_default())
    }

    fn group(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(group, _)| group)
    }

    pub fn len(&self) -> u64 {
        self.shape.iter().fold(1, |product, &length| product.saturating_mul(length))
    }

    /// The bytes of an array of text whose elements take this many.
    pub fn text_bytes(&self, each: u64) -> Result<u64, Cause> {
        let bytes = self.len().saturating_mul(each);
        if bytes > MAX_TEXT_BYTES {
            return Err(past_limit(format!(
                "`{}` is past the limit of {} MiB of text",
                self.name,
                MAX_TEXT_BYTES >> 20
            )));
        }
        Ok(bytes)
    }

    pub fn shape(&self, transpose: bool) -> Result<Shape, Cause> {
        product(self.shape.iter().copied().chain([8]))?;
        let long = self.shape.iter().copied().filter(|&length| length != 1).collect_vec();
        let (traces, samples, time_first) = match long[..] {
            [] => (1, 1, false),
            [length] => (1, length, false),
            [rows, columns] if transpose => (columns, rows, true),
            [rows, columns] => (rows, columns, false),
            _ => {
                return Err(unsupported(format!(
                    "an array of shape {:?} is neither a trace nor a table of traces",
                    self.shape
                )));
            }
        };
        if traces > MAX_TRACES {
            return Err(past_limit(format!("{traces} traces are past the limit of {MAX_TRACES}")));
        }
        Ok(Shape { traces: traces as usize, samples: samples as usize, time_first })
    }
}

pub(super) fn read<A: Archive>(archive: &A, input: &Input) -> Result<Contents, Cause> {
    let arrays = archive.arrays();
    let offered = arrays.iter().positions(|array| array.sample_type.is_some() && array.len() > 1).collect_vec();
    let names = offered.iter().map(|&array| arrays[array].name.clone()).collect_vec();
    let place = choose(
        &names,
        &likely_traces(&offered.iter().map(|&array| &arrays[array]).collect_vec()),
        input.options,
        false,
    )?;
    let chosen = offered[place];
    let array = &arrays[offered[place]];
    let shape = array.shape(input.options.table.transpose)?;
    let sample_type = array.sample_type.expect("offered arrays are numeric");
    check_packing(input.path, array.len() * sample_type.bytes() as u64)?;
    // Side arrays stand beside the traces, or in a group below them, as ETS's `metadata`.
    let beside = |other: &Array| {
        other.group() == array.group() || other.group() == format!("{}/metadata", array.group()).trim_start_matches('/')
    };
    let side = |names: &[&str], length: usize| {
        let found = arrays
            .iter()
            .position(|other| beside(other) && other.len() == length as u64 && names.contains(&other.key().as_str()));
        found.map(|other| cells(archive, other)).transpose().map(Option::flatten)
    };
    let scalar = |names| side(names, 1).map(|cells| cells.and_then(|cells| cells.get(0).parse::<f64>().ok()));
    let mut info = TraceInfo::new(A::FORMAT, shape.traces, shape.samples, sample_type);
    info.unit = side(&UNIT_NAMES, 1)?.map(|cells| cells.get(0).to_owned());
    info.sample_period_s = scalar(&PERIOD_NAMES)?.or(scalar(&RATE_NAMES)?.map(f64::recip)).and_then(period);
    info.start_s = scalar(&["zeroindex"])?.zip(info.sample_period_s).map(|(index, period)| -index * period);
    let mut contents = Contents { sources: vec![archive.open(chosen, info, shape.time_first)?], ..Contents::default() };
    for owner in OWNERS {
        // `id` is more often a trace's own number than its chip's.
        let claims = |other: &Array| {
            beside(other) && other.key() != "id" && role(&other.key()).is_some_and(|(role, _)| role == owner)
        };
        let Some(other) = arrays.iter().position(claims).filter(|&other| other != chosen) else { continue };
        let name = &arrays[other].name;
        let length = arrays[other].len();
        if length != 1 && length != shape.traces as u64 {
            let detail = format!("`{name}` has {length} values for {} traces", shape.traces);
            if length == shape.samples as u64 {
                return Err(Problem::NeedsTranspose(detail).into());
            }
            return Err(detail.into());
        }
        if shape.traces > MAX_OWNED_TRACES {
            return Err(past_limit(format!(
                "`{name}` is for more than the limit of {MAX_OWNED_TRACES} traces; split the file"
            )));
        }
        match cells(archive, other)? {
            Some(cells) => contents
                .texts
                .push(TextColumn::new(owner, (0..shape.traces).map(|trace| cells.get(trace % length as usize)))),
            None => contents.notes.push(NoteKind::ArrayLeftOut { name: name.clone() }),
        }
    }
    Ok(Contents { channels: chosen_first(names, place), ..contents })
}

/// The arrays named like traces, else all that are not named like something else.
fn likely_traces(arrays: &[&Array]) -> Vec<usize> {
    let is_side = |array: &Array| {
        SIDE_NAMES.contains(&array.key().as_str())
            || role(&array.key()).is_some()
            || array.group().ends_with("metadata")
    };
    let largest = arrays.iter().filter(|array| !is_side(array)).map(|array| array.len()).max().unwrap_or(0);
    let named = |name: &&str| arrays.iter().positions(|array| array.key() == *name).collect_vec();
    let large = || arrays.iter().positions(|array| !is_side(array) && array.len() > largest / 16).collect();
    TRACE_NAMES
        .iter()
        .map(named)
        .find(|found| found.iter().any(|&array| arrays[array].len() > largest / 16))
        .unwrap_or_else(large)
}

/// The rows of a MATLAB character array, which is stored column by column and padded with spaces.
pub(super) fn rows_of_text(letters: &[u16], rows: usize) -> Vec<String> {
    let row = |row| {
        String::from_utf16_lossy(&letters.iter().copied().skip(row).step_by(rows).collect_vec()).trim_end().to_owned()
    };
    (0..rows.min(letters.len())).map(row).collect()
}

/// Every element of a small array, as text.
fn cells<A: Archive>(archive: &A, array: usize) -> Result<Option<TextColumn>, Cause> {
    let length = archive.arrays()[array].len();
    let sample_type = archive.arrays()[array].sample_type;
    let Some(sample_type) = sample_type else {
        return Ok(archive
            .strings(array)?
            .filter(|cells| cells.len() as u64 == length)
            .map(|cells| TextColumn::new("", cells)));
    };
    if archive.arrays()[array].shape(false)?.traces != 1 || length == 0 {
        return Ok(None);
    }
    let source = archive.open(array, TraceInfo::new(A::FORMAT, 1, length as usize, sample_type), false)?;
    let mut cells = TextColumn::empty("");
    for_each_trace(&*source, 0..1, |_, values| values.iter().for_each(|value| cells.push(&value.to_string())))?;
    Ok(Some(cells))
}
