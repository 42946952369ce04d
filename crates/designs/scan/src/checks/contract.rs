//! What a check is given, and what it returns.

use std::sync::OnceLock;

use laocoon_core::Verdict;

use super::golden::AddedLogic;
use super::words::WordView;
use crate::candidate::Candidate;
use crate::diagnostics::ScanReason;
use crate::proof::Reference;
use crate::result::Differences;
use crate::subject::Subject;

/// The candidates that are shown although they are not suspect. A check that ranks returns at least this
/// many, if it has them.
pub(crate) const CLOSEST_CALLS: usize = 3;

/// Of every check's random simulation, so that no verdict depends on the user's seed.
pub(crate) const SEED: u64 = 0;

pub(crate) trait Check {
    /// `None` if the check does not apply to this design.
    fn run<'a>(&'a self, context: Context<'a>) -> Option<Assessment<'a>>;
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub subject: &'a Subject<'a>,
    /// A candidate with a p-value this low is suspect.
    pub false_alarm: f64,
    words: &'a OnceLock<WordView<'a>>,
}

impl<'a> Context<'a> {
    /// `words` keeps the word-level analysis, once something has asked for it.
    pub fn new(subject: &'a Subject<'a>, words: &'a OnceLock<WordView<'a>>, false_alarm: f64) -> Self {
        Self { subject, false_alarm, words }
    }

    pub fn words(&self) -> &'a WordView<'a> {
        self.words.get_or_init(|| WordView::new(self.subject))
    }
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
    /// Every gate is the trusted design's too, so any verdict ends the scan: no other check may accuse one.
    pub is_gate_for_gate: bool,
    /// If there is any, `clear` does not end the scan, and stands only if no other check finds it suspect.
    pub added: Box<AddedLogic>,
    pub reference: Box<dyn Reference + 'a>,
}

pub(crate) struct Decision {
    pub verdict: Verdict,
    pub reason: ScanReason,
    /// The findings of a suspect design, and the closest calls of any other.
    pub candidates: Vec<Candidate>,
}

pub(crate) struct Ranking {
    /// Each with a p-value.
    pub candidates: Vec<Candidate>,
    /// What keeps the design from being clear, even if no candidate is suspect.
    pub doubt: Option<ScanReason>,
    /// What the p-values were calibrated on.
    pub provenance: String,
    /// With none, its false alarms come on top of the other checks'.
    pub share: Option<Share>,
}

/// A check's own p-values at which it reports an item, where another check ranks the same netlist. They are set so that
/// together the checks keep the stated rates on real clean netlists: see docs/scan-method.md.
#[derive(Clone, Copy)]
pub(crate) struct Share {
    pub to_accuse: f64,
    pub to_review: f64,
}
