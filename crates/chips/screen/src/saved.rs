//! Golden chips as one stored file, which stands in for the files that they were read from.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use laocoon_core::Provenance;
use laocoon_core::stored::Format;
use laocoon_tables::Lot;
use serde::{Deserialize, Serialize};

use crate::{ScreenError, traces};

static FORMAT: Format = Format {
    name: "laocoon-reference",
    version: 1,
    checksum_required_from: 1,
    noun: "reference",
    written_by: "laocoon reference",
};
const HEAD_BYTES: u64 = 128;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Golden {
    /// Rings or parametric tests, with their roles and conditions. The readings are kept, as what is fitted to them
    /// depends on the lot: on its number of readings, its rings' places, and the faults that the two share.
    Readings(Box<Lot>),
    Traces(Box<traces::Reference>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedReference {
    /// Of each run that added chips, the earliest first.
    pub history: Vec<Provenance>,
    pub golden: Golden,
}

impl SavedReference {
    /// By its first bytes, whatever its name.
    pub fn is_at(path: &Path) -> bool {
        let mut head = Vec::new();
        path.is_file()
            && File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_ok()
            && String::from_utf8_lossy(&head).contains(&format!("\"{}\"", FORMAT.name))
    }

    pub fn load(path: &Path) -> Result<Self, ScreenError> {
        let unusable = |cause| ScreenError::Saved { file: path.to_owned(), cause };
        let saved: Self = FORMAT.load(path).map_err(unusable)?;
        match &saved.golden {
            Golden::Readings(lot) if !lot.is_well_formed() => {
                Err(unusable(FORMAT.damaged("its chips do not fit its columns")))
            }
            _ => Ok(saved),
        }
    }

    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        FORMAT.write(self, output)
    }
}
