//! What a check points at.

use laocoon_netlist::GateId;

use crate::result::{Change, Payload, Trigger};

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
    /// What the check itself knows of these two. Where it gives none, they are worked out from the gates.
    pub triggers: Option<Vec<Trigger>>,
    pub payloads: Option<Vec<Payload>>,
}
