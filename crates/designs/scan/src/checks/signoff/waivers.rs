//! The list of reviewed items, which people edit and keep beside the design.

use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;
use laocoon_core::stored::{self, Format};
use serde::{Deserialize, Serialize};
use serde_json::json;

/// People edit the file, so it has no checksum.
static FORMAT: Format = Format {
    name: "laocoon-waivers",
    version: 1,
    checksum_required_from: u64::MAX,
    noun: "list of waivers",
    written_by: "laocoon scan",
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiver {
    pub fingerprint: String,
    /// An entry with no reason waives nothing.
    pub reason: String,
    /// These two only help a reader to find the item.
    #[serde(default)]
    pub item: String,
    #[serde(default)]
    pub lines: String,
}

/// Each entry waives one item, so a further copy of waived logic is reported.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Waivers {
    pub waivers: Vec<Waiver>,
}

impl Waiver {
    pub fn has_reason(&self) -> bool {
        !self.reason.trim().is_empty()
    }
}

impl Waivers {
    pub fn load(path: &Path) -> Result<Self, stored::Error> {
        FORMAT.load(path)
    }

    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        let file = json!({"format": FORMAT.name, "version": FORMAT.version, "waivers": self.waivers});
        writeln!(output, "{file:#}")
    }

    /// The entries with a reason that are left once each of these fingerprints has used one.
    pub fn unused<'a>(&self, used: impl IntoIterator<Item = &'a str>) -> Vec<Waiver> {
        let mut left = self.waivers.iter().filter(|waiver| waiver.has_reason()).cloned().collect_vec();
        for fingerprint in used {
            take(&mut left, fingerprint);
        }
        left
    }
}

pub(super) fn take(waivers: &mut Vec<Waiver>, fingerprint: &str) -> Option<Waiver> {
    let place = waivers.iter().position(|waiver| waiver.fingerprint == fingerprint)?;
    Some(waivers.remove(place))
}
