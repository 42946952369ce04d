//! The envelope of a stored file: one JSON object, so that loading it runs no code.
//!
//! Its members are `format`, `version`, `crc32` and then the contents' own. The checksum covers the values of those, in
//! order of name and without white space, so that indenting a file or changing its line ends is no damage. Later
//! versions may change anything but `format` and `version`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::diagnostic::Coded;
use crate::inputs;

/// The format's name stands within this many bytes of the start.
const HEADER_BYTES: usize = 256;
/// A larger file of another kind, such as traces, is not read to find that out.
const LARGE_BYTES: u64 = 1 << 20;
const MOST_GIB: u64 = 4;

/// A kind of stored file.
#[derive(Debug, PartialEq, Eq)]
pub struct Format {
    pub name: &'static str,
    /// Raise it with any change that an earlier release would misread, and keep reading the old ones.
    pub version: u64,
    /// The first version that was never written without a checksum. One that is there is always checked.
    pub checksum_required_from: u64,
    /// What messages call such a file, after "a" or "the".
    pub noun: &'static str,
    /// The command that writes one.
    pub written_by: &'static str,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Error {
    #[error("{0}")]
    Unreadable(String),
    #[error("the file is larger than the limit of {MOST_GIB} GiB for a {}", .0.noun)]
    TooLarge(&'static Format),
    #[error("this is not a {}; `{}` writes those", .0.noun, .0.written_by)]
    OtherFormat(&'static Format),
    #[error(
        "the {} has format {version}, which is newer than the {} that this laocoon reads; upgrade laocoon",
        .format.noun, .format.version
    )]
    NewerVersion { format: &'static Format, version: u64 },
    #[error("the {} is damaged ({cause}); restore it or run `{}` again", .format.noun, .format.written_by)]
    Damaged { format: &'static Format, cause: String },
}

impl Coded for Error {
    fn code(&self) -> &'static str {
        self.into()
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

type Members<'a> = BTreeMap<String, &'a RawValue>;

fn checksum(contents: &Members) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for part in contents.values().flat_map(|value| value.get().split_ascii_whitespace()) {
        hasher.update(part.as_bytes());
    }
    hasher.finalize()
}

fn take<T: DeserializeOwned>(members: &mut Members, name: &str) -> Option<T> {
    serde_json::from_str(members.remove(name)?.get()).ok()
}

impl Format {
    /// `contents` is a struct with at least one field, and none named as the envelope's are.
    pub fn write(&self, contents: &impl Serialize, output: &mut dyn Write) -> io::Result<()> {
        let object = serde_json::to_string(contents)?;
        let crc32 = checksum(&serde_json::from_str(&object)?);
        write!(output, r#"{{"format":"{}","version":{},"crc32":{crc32},"#, self.name, self.version)?;
        writeln!(output, "{}", &object[1..])
    }

    /// Reads what [`Self::write`] wrote. `T` sees the envelope's members too, so it may ask for `version`.
    pub fn read<T: DeserializeOwned>(&'static self, bytes: &[u8]) -> Result<T, Error> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let mut members: Members = match serde_json::from_slice(bytes) {
            Ok(members) => members,
            Err(error) if self.is_named_in(bytes) => return Err(self.damaged(error)),
            Err(_) => return Err(Error::OtherFormat(self)),
        };
        if take::<String>(&mut members, "format").as_deref() != Some(self.name) {
            return Err(Error::OtherFormat(self));
        }
        let Some(version @ 1..) = take::<u64>(&mut members, "version") else {
            return Err(self.damaged("it has no version"));
        };
        if version > self.version {
            return Err(Error::NewerVersion { format: self, version });
        }
        let is_checked = version >= self.checksum_required_from || members.contains_key("crc32");
        if is_checked && take(&mut members, "crc32") != Some(checksum(&members)) {
            return Err(self.damaged("its checksum does not match"));
        }
        serde_json::from_slice(bytes).map_err(|error| self.damaged(error))
    }

    pub fn load<T: DeserializeOwned>(&'static self, path: &Path) -> Result<T, Error> {
        inputs::note(path);
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        if length > MOST_GIB << 30 {
            return Err(Error::TooLarge(self));
        }
        let mut bytes = Vec::new();
        Read::take(&mut file, HEADER_BYTES as u64).read_to_end(&mut bytes)?;
        if length > LARGE_BYTES && !self.is_named_in(&bytes) {
            return Err(Error::OtherFormat(self));
        }
        file.read_to_end(&mut bytes)?;
        self.read(&bytes)
    }

    /// Also for contents that were read, but fail their owner's checks.
    pub fn damaged(&'static self, cause: impl Display) -> Error {
        Error::Damaged { format: self, cause: cause.to_string() }
    }

    /// Whether a file starts as one of this kind does, whatever its name.
    pub fn is_kind_of(&self, path: &Path) -> bool {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(HEADER_BYTES as u64).read_to_end(&mut start));
        read.is_ok() && String::from_utf8_lossy(&start).contains(&format!("\"{}\"", self.name))
    }

    fn is_named_in(&self, bytes: &[u8]) -> bool {
        bytes.windows(self.name.len()).take(HEADER_BYTES).any(|window| window == self.name.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    static LIST: Format =
        Format { name: "list", version: 2, checksum_required_from: 2, noun: "list", written_by: "laocoon list" };

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct List {
        values: Vec<f64>,
        name: String,
    }

    fn list() -> List {
        List { values: vec![1.5, -2.25], name: "a".into() }
    }

    fn code_of(text: &str) -> &'static str {
        LIST.read::<List>(text.as_bytes()).unwrap_err().code()
    }

    #[test]
    fn contents_come_back_and_any_changed_bit_is_refused() {
        let mut bytes = Vec::new();
        LIST.write(&list(), &mut bytes).unwrap();
        assert_eq!(LIST.read(&bytes), Ok(list()));
        for place in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[place] ^= 1;
            assert!(LIST.read::<List>(&changed).is_err(), "byte {place}");
        }
    }

    #[test]
    fn only_an_early_version_may_lack_its_checksum() {
        let early = r#"{"format":"list","version":1,"values":[1.5,-2.25],"name":"a"}"#;
        assert_eq!(LIST.read(early.as_bytes()), Ok(list()));
        assert_eq!(code_of(&early.replace(":1,", ":2,")), "damaged");
        assert_eq!(code_of(&early.replace(":1,", r#":1,"crc32":7,"#)), "damaged");
    }

    #[test]
    fn other_formats_newer_versions_and_damage_are_told_apart() {
        assert_eq!(code_of("chip,ro1\n"), "other-format");
        assert_eq!(code_of(r#"{"format":"other","version":1}"#), "other-format");
        assert_eq!(code_of(r#"{"format":"list","version":3}"#), "newer-version");
        assert_eq!(code_of(r#"{"format":"list","vers"#), "damaged");
    }
}
