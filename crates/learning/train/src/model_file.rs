//! The model file: JSON, so that loading it runs no code, with a format version and a checksum.

use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::detector::Detector;
use crate::error::{Result, in_file};

const FORMAT: &str = "laocoon-model";
/// Raise it with any change that an earlier release would misread, and keep reading the old ones.
pub const FORMAT_VERSION: u64 = 1;
const NO_MODEL: &str = "this is not a model file; `laocoon train` writes those";
/// [`FORMAT`] stands within this many bytes of the start.
const STAMP_BYTES: usize = 256;
const LARGE_BYTES: u64 = 1 << 20;

/// Later versions may change anything but `format` and `version`.
#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: &'a str,
    version: u64,
    #[serde(borrow)]
    crc32: Option<&'a RawValue>,
    #[serde(borrow)]
    detector: Option<&'a RawValue>,
}

/// Leaves out white space, so that indenting a file or changing its line ends is no damage.
fn checksum(detector: &RawValue) -> String {
    let mut hasher = crc32fast::Hasher::new();
    detector.get().split_ascii_whitespace().for_each(|part| hasher.update(part.as_bytes()));
    hasher.finalize().to_string()
}

fn is_stamped(bytes: &[u8]) -> bool {
    bytes.windows(FORMAT.len()).take(STAMP_BYTES).any(|window| window == FORMAT.as_bytes())
}

impl Detector {
    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        let detector = serde_json::value::to_raw_value(self)?;
        let crc32 = RawValue::from_string(checksum(&detector))?;
        serde_json::to_writer(
            &mut *output,
            &Envelope { format: FORMAT, version: FORMAT_VERSION, crc32: Some(&crc32), detector: Some(&detector) },
        )?;
        writeln!(output)
    }

    pub fn load(path: &Path) -> Result<Self> {
        if std::fs::metadata(path).is_ok_and(|metadata| metadata.len() > LARGE_BYTES) {
            // A large file of another kind, such as the traces, must not be read to find that out.
            let mut start = Vec::new();
            let read = std::fs::File::open(path).and_then(|file| file.take(STAMP_BYTES as u64).read_to_end(&mut start));
            if read.is_ok() && !is_stamped(&start) {
                return Err(in_file(path, NO_MODEL));
            }
        }
        laocoon_core::inputs::note(path);
        let bytes = std::fs::read(path).map_err(|error| in_file(path, error))?;
        Self::from_bytes(&bytes).map_err(|cause| in_file(path, cause))
    }

    /// Reads what [`Self::write`] wrote. The error is the cause, without a file name.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let damaged =
            |cause: &dyn std::fmt::Display| format!("the model file is damaged ({cause}); restore it or train again");
        let envelope = match serde_json::from_slice::<Envelope>(bytes) {
            Ok(envelope) if envelope.format == FORMAT => envelope,
            Err(error) if is_stamped(bytes) => {
                return Err(damaged(&error));
            }
            _ => return Err(NO_MODEL.to_owned()),
        };
        if envelope.version > FORMAT_VERSION {
            return Err(format!(
                "the model file has format {}, which is newer than the {FORMAT_VERSION} that this laocoon reads; upgrade laocoon",
                envelope.version
            ));
        }
        let sound = envelope
            .detector
            .zip(envelope.crc32)
            .filter(|(detector, crc32)| envelope.version > 0 && checksum(detector) == crc32.get());
        let (detector, _) = sound.ok_or_else(|| damaged(&"its checksum does not match"))?;
        let detector: Self = serde_json::from_str(detector.get()).map_err(|error| damaged(&error))?;
        detector.check().map_err(|error| damaged(&error))?;
        Ok(detector)
    }
}
