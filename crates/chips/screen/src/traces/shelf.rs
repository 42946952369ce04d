//! The summaries of a capture's details. Those of very long traces wait in a temporary file.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tempfile::SpooledTempFile;

use super::summary::Summary;

const MEMORY_BYTES: usize = 8 << 20;

/// A summary without its curves, and where they lie.
#[derive(Clone)]
struct Entry {
    summary: Summary,
    offset: u64,
    lengths: [usize; 6],
}

#[derive(Clone)]
pub(super) struct Shelf {
    entries: Vec<Entry>,
    file: Arc<Mutex<SpooledTempFile>>,
}

impl Default for Shelf {
    fn default() -> Self {
        Self { entries: Vec::new(), file: Arc::new(Mutex::new(SpooledTempFile::new(MEMORY_BYTES))) }
    }
}

impl Shelf {
    /// The curves are kept in single precision, which is that of the traces behind them.
    pub fn push(&mut self, mut summary: Summary) -> io::Result<()> {
        let curves = summary.curves().map(std::mem::take);
        let mut file = self.file.lock().expect("no reader panics");
        let offset = file.seek(SeekFrom::End(0))?;
        for curve in &curves {
            let bytes: Vec<_> = curve.iter().map(|&value| (value as f32).to_le_bytes()).collect();
            file.write_all(bytes.as_flattened())?;
        }
        self.entries.push(Entry { summary, offset, lengths: curves.map(|curve| curve.len()) });
        Ok(())
    }

    pub fn get(&self, number: usize) -> io::Result<Summary> {
        let Entry { mut summary, offset, lengths } = self.entries[number].clone();
        let mut file = self.file.lock().expect("no reader panics");
        file.seek(SeekFrom::Start(offset))?;
        for (curve, length) in summary.curves().into_iter().zip(lengths) {
            let mut bytes = vec![[0; 4]; length];
            file.read_exact(bytes.as_flattened_mut())?;
            *curve = bytes.into_iter().map(|bytes| f64::from(f32::from_le_bytes(bytes))).collect();
        }
        Ok(summary)
    }
}

impl Serialize for Shelf {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut all = serializer.serialize_seq(Some(self.entries.len()))?;
        for number in 0..self.entries.len() {
            all.serialize_element(&self.get(number).map_err(serde::ser::Error::custom)?)?;
        }
        all.end()
    }
}

impl<'de> Deserialize<'de> for Shelf {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut shelf = Self::default();
        for summary in Vec::deserialize(deserializer)? {
            shelf.push(summary).map_err(serde::de::Error::custom)?;
        }
        Ok(shelf)
    }
}
