//! What the owner's knowledge adds to a scan's result. It is also the JSON form.

use laocoon_core::Provenance;
use laocoon_netlist::Location;
use serde::{Deserialize, Serialize};

use super::waivers::Waiver;
use crate::checks::coverage::result::{Exercise, Tests};
use crate::checks::secret::result::{Outlet, Secrets};
use crate::result::Finding;

/// Of a whole design.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    pub secrets: Option<Secrets>,
    pub tests: Option<Tests>,
    /// Items that play no part in the verdict.
    pub waived: Vec<Finding>,
    #[serde(flatten)]
    pub audit: Audit,
}

impl Review {
    /// Those of another build of the design, which shares most of its items.
    pub(crate) fn add_waived(&mut self, mut waived: Vec<Finding>) {
        waived.retain(|item| self.waived.iter().all(|known| known.marks.fingerprint != item.marks.fingerprint));
        self.waived.append(&mut waived);
    }
}

/// Of one call, with one design or many. The caller fills it in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Audit {
    /// Waivers that match no item.
    pub stale_waivers: Vec<Waiver>,
    /// These waive nothing.
    pub waivers_without_reason: Vec<Waiver>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Box<Provenance>>,
}

/// Of one item.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    /// It depends on the item's own logic alone.
    pub fingerprint: String,
    /// Whether it is a closest call that needs a person's eye.
    pub needs_review: bool,
    /// The reason for which it is waived.
    pub waiver: Option<String>,
    /// How a secret gets out through it.
    pub leak: Option<Outlet>,
    /// The known Trojan that it matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<crate::result::KnownMatch>,
    /// Made on request. The caller that saves it leaves its file in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<laocoon_known::Pattern>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern_file: Option<std::path::PathBuf>,
    pub in_tests: Option<Exercise>,
    /// Its lines with those around them, if the caller has read them for a report.
    #[serde(skip)]
    pub source: Vec<SourceLine>,
}

#[derive(Clone, Debug)]
pub struct SourceLine {
    pub location: Location,
    pub text: String,
}
