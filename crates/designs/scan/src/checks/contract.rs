//! What a check is given, and what it returns.

use laocoon_core::Verdict;

use crate::candidate::Candidate;
use crate::design::Design;
use crate::diagnostics::{ScanReason, ScanWarning};
use crate::proof::Reference;
use crate::result::Differences;

/// The candidates that are shown although they are not suspect. A check that ranks returns at least this
/// many, if it has them.
pub(crate) const CLOSEST_CALLS: usize = 3;

pub(crate) trait Check {
    /// `None` if the check does not apply to this design.
    fn run<'a>(&'a self, context: Context<'a>) -> Option<Assessment<'a>>;
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub design: &'a Design<'a>,
    /// A candidate with a p-value this low is suspect.
    pub false_alarm: f64,
    pub seed: u64,
}

pub(crate) enum Assessment<'a> {
    /// `suspect` or `clear` ends the scan. `inconclusive` stands unless another check finds something suspect.
    Compared(Compared<'a>),
    /// Its candidates are merged with those of the other rankings, by p-value.
    Ranked(Ranking),
}

/// A verdict from a trusted version of the design.
pub(crate) struct Compared<'a> {
    pub decision: Decision,
    pub differences: Differences,
    pub reference: Box<dyn Reference + 'a>,
}

pub(crate) struct Decision {
    pub verdict: Verdict,
    pub reason: ScanReason,
    /// The findings of a suspect design, and the closest calls of any other.
    pub candidates: Vec<Candidate>,
}

#[derive(Default)]
pub(crate) struct Ranking {
    /// Each with a p-value.
    pub candidates: Vec<Candidate>,
    /// What keeps the design from being clear, even if no candidate is suspect.
    pub doubt: Option<ScanReason>,
    /// What the p-values were calibrated on; `None` if there was nothing to rank.
    pub provenance: Option<String>,
    pub warnings: Vec<ScanWarning>,
}
