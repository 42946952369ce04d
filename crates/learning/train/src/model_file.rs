//! The model file: a detector in the envelope of [`laocoon_core::stored`].

use std::io::{self, Write};
use std::path::Path;

use laocoon_core::stored::{self, Format};
use serde::{Deserialize, Serialize};

use crate::detector::Detector;
use crate::error::{Error, Result};

static FORMAT: Format = Format {
    name: "laocoon-model",
    version: 1,
    checksum_required_from: 1,
    noun: "model file",
    written_by: "laocoon train",
};

#[derive(Serialize, Deserialize)]
struct Contents<D> {
    detector: D,
}

impl Contents<Detector> {
    fn checked(self) -> Result<Detector, stored::Error> {
        self.detector.check().map_err(|cause| FORMAT.damaged(cause))?;
        Ok(self.detector)
    }
}

impl Detector {
    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        FORMAT.write(&Contents { detector: self }, output)
    }

    /// Whether a file starts as a model file does, whatever its name.
    pub fn is_stored_in(path: &Path) -> bool {
        path.is_file() && FORMAT.is_kind_of(path)
    }

    pub fn load(path: &Path) -> Result<Self> {
        FORMAT.load(path).and_then(Contents::checked).map_err(|cause| Error::ModelFile { file: path.to_owned(), cause })
    }

    /// Reads what [`Self::write`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, stored::Error> {
        FORMAT.read(bytes).and_then(Contents::checked)
    }
}
