//! What a check points at.

use laocoon_netlist::GateId;
use laocoon_netlist::words::Bit;

use crate::result::{Change, Finding, Marks};

/// A set of gates that may be a Trojan.
#[derive(Default)]
pub(crate) struct Candidate {
    /// Each with how it differs from a golden netlist, where that is known.
    pub gates: Vec<(GateId, Option<Change>)>,
    pub score: Option<f64>,
    /// The share of clean designs in which the check finds a candidate as suspect.
    pub p_value: Option<f64>,
    /// What speaks against it, in short sentences.
    pub evidence: Vec<String>,
    /// In RTL, what stands in place of its gates and its evidence.
    pub in_words: Option<InWords>,
    /// Its finding is given these as they are.
    pub marks: Marks,
}

/// A candidate among the cells of the flattened RTL.
pub(crate) struct InWords {
    pub finding: Finding,
    pub cells: Vec<usize>,
    /// For each of the finding's triggers, the bits that carry it, each with its level while the trigger is on.
    pub triggers: Vec<Vec<(Bit, bool)>>,
    pub drives_host: bool,
}

impl Candidate {
    /// In gates, or in word-level cells.
    pub fn size(&self) -> usize {
        self.in_words.as_ref().map_or(self.gates.len(), |words| words.finding.gates.len())
    }
}
