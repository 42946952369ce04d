//! What a file of named arrays offers.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::syntax::key;

use crate::formats::binary::product;
use crate::formats::contents::{Cause, past_limit, unsupported};
use crate::{SampleType, TraceInfo, TraceSource};

/// The most traces in one file.
const MAX_TRACES: u64 = 1 << 31;
/// The most that an array of text may take.
const MAX_TEXT_BYTES: u64 = 256 << 20;

#[derive(Clone, PartialEq)]
pub enum Content {
    Numbers(SampleType),
    /// With the type of each part.
    Complex(SampleType),
    Text,
    /// What is not read, with its size if that is known.
    Other {
        what: String,
        bytes: Option<u64>,
    },
}

impl Content {
    pub fn other(what: &str, bytes: Option<u64>) -> Self {
        Self::Other { what: what.to_owned(), bytes }
    }
}

/// An array as its user sees it: `shape` is NumPy's or MATLAB's, whatever the order on disk.
pub struct Array {
    /// With `/` between groups.
    pub name: String,
    pub shape: Vec<u64>,
    pub content: Content,
}

/// How an array's axes stand to its traces.
pub struct Shape {
    pub traces: usize,
    pub samples: usize,
    /// The first of its two long axes runs along time.
    pub time_first: bool,
}

pub trait Archive {
    const FORMAT: &'static str;

    fn arrays(&self) -> &[Array];

    fn open(&self, array: usize, info: TraceInfo, time_first: bool) -> Result<Arc<dyn TraceSource>, Cause>;

    /// The elements of an array of text, if they can be read.
    fn strings(&self, array: usize) -> Result<Option<Vec<String>>, Cause>;

    /// The names and values that are attached to an array, then those of its groups, nearest first.
    fn attributes(&self, _array: usize) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The most that an array takes on disk.
    fn stored_bytes(&self, _array: usize, file: &Path) -> Result<u64, Cause> {
        Ok(std::fs::metadata(file)?.len())
    }
}

impl Array {
    pub fn key(&self) -> String {
        key(self.name.rsplit('/').next().unwrap_or_default())
    }

    pub fn group(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(group, _)| group)
    }

    /// Its group, that group's group, and so on to the root.
    pub fn groups(&self) -> impl Iterator<Item = &str> {
        self.name.rmatch_indices('/').map(|(end, _)| &self.name[..end]).chain([""])
    }

    pub fn is_complex(&self) -> bool {
        matches!(self.content, Content::Complex(_))
    }

    pub fn may_hold_traces(&self) -> bool {
        match self.content {
            Content::Numbers(_) | Content::Complex(_) => self.len() != 1,
            Content::Text => false,
            Content::Other { .. } => true,
        }
    }

    pub fn sample_type(&self) -> Result<SampleType, Cause> {
        let name = if self.name.is_empty() { "the array".to_owned() } else { format!("`{}`", self.name) };
        match &self.content {
            Content::Numbers(sample_type) | Content::Complex(sample_type) => Ok(*sample_type),
            Content::Text => Err(unsupported(format!("{name} holds text, and no numbers"))),
            Content::Other { what, .. } => Err(unsupported(format!(
                "{name} holds {what}, which cannot be read; save the traces as a plain array of numbers"
            ))),
        }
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
        product(self.shape.iter().copied().chain([16]))?;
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

/// The rows of a MATLAB character array, which is stored column by column and padded with spaces.
pub fn rows_of_text(letters: &[u16], rows: usize) -> Vec<String> {
    let row = |row| {
        String::from_utf16_lossy(&letters.iter().copied().skip(row).step_by(rows).collect_vec()).trim_end().to_owned()
    };
    (0..rows.min(letters.len())).map(row).collect()
}
