//! What a scan returns. It is also the JSON form.

use std::path::PathBuf;

use laocoon_core::{Reason, Verdict, Warnings};
use laocoon_netlist::{Choice, Location};
use laocoon_prove::Bound;
use serde::{Deserialize, Serialize};

pub use crate::checks::coverage::result::*;
pub use crate::checks::known::result::*;
pub use crate::checks::secret::result::*;
pub use crate::checks::signoff::result::*;
use crate::diagnostics::{CounterJump, ScanReason, ScanWarning, Summary};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scan {
    /// The top module.
    pub design: String,
    /// The first of its files.
    pub file: Option<PathBuf>,
    pub cells: usize,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub reason: Reason<ScanReason>,
    /// Present if a check ranked its candidates.
    #[serde(flatten)]
    pub calibration: Option<Calibration>,
    /// The most suspect first. Only a suspect design has any.
    pub findings: Vec<Finding>,
    /// Logic that stood out, but not enough for a verdict.
    pub closest_calls: Vec<Finding>,
    pub golden: Option<Differences>,
    #[serde(flatten)]
    pub review: Review,
    /// What the same text gives with other macros, or in other tools.
    #[serde(default)]
    pub builds: Vec<BuildVerdict>,
    pub seed: u64,
    #[serde(flatten)]
    pub warnings: Warnings<ScanWarning>,
}

impl Scan {
    /// The first closest calls, each of which would keep it from being clear.
    pub fn calls_to_review(&self) -> &[Finding] {
        let count = self.closest_calls.iter().take_while(|call| call.marks.needs_review).count();
        &self.closest_calls[..count]
    }

    /// Its findings, calls to review and waived items.
    pub fn detailed_items_mut(&mut self) -> impl Iterator<Item = &mut Finding> {
        let to_review = self.closest_calls.iter_mut().take_while(|call| call.marks.needs_review);
        self.findings.iter_mut().chain(to_review).chain(&mut self.review.waived)
    }

    /// The instances to report as the Trojan. A host gate that only gained or moved an input is not among them, unless
    /// that is all there is to its finding.
    pub fn trojan_gates(&self) -> impl Iterator<Item = &str> {
        self.findings.iter().flat_map(|finding| {
            let is_new = |gate: &&Gate| gate.change.is_none_or(|change| change == Change::Added);
            let any_new = finding.gates.iter().any(|gate| is_new(&gate));
            finding.gates.iter().filter(move |gate| !any_new || is_new(gate)).map(|gate| gate.name.as_str())
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildVerdict {
    pub choices: Vec<Choice>,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub reason: Reason<ScanReason>,
    /// The cells that it uses and that were not delivered.
    pub boxes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    /// The share of clean designs whose best candidate scores as high as this one's.
    pub p_value: f64,
    pub false_alarm: f64,
    /// What the model was trained on.
    pub model: String,
}

/// A set of gates that act together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub marks: Marks,
    /// These two come from a check that ranks its candidates.
    pub score: Option<f64>,
    pub p_value: Option<f64>,
    pub evidence: Vec<String>,
    /// Empty for logic that is always on.
    pub triggers: Vec<Trigger>,
    pub payloads: Vec<Payload>,
    /// The output bits that the payloads can reach with scan off, judged by wiring alone.
    pub outputs: Vec<String>,
    pub proof: Option<Proof>,
    pub gates: Vec<Gate>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gate {
    /// `outer/inner` in a hierarchy.
    pub name: String,
    pub cell: String,
    pub role: Role,
    /// Against a golden netlist.
    pub change: Option<Change>,
    pub location: Option<Location>,
    /// The nets that it reads, but for clocks and constants, and those that it drives.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Trigger,
    State,
    Payload,
}

impl Role {
    pub fn name(self) -> &'static str {
        ["trigger", "state", "payload"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    /// It stands where the golden netlist has a gate of another function.
    Changed,
    /// One of its inputs comes from elsewhere.
    Rewired,
    Removed,
}

impl Change {
    pub fn name(self) -> &'static str {
        ["added", "changed", "rewired", "removed"][self as usize]
    }
}

/// A net that is rarely on, and that the payload waits for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trigger {
    pub net: String,
    pub active_high: bool,
    /// A Verilog expression in the host's nets, cut short with `...` if long; or, with stored bits, a sentence.
    pub condition: String,
    /// The finding's own stored bits that it depends on.
    #[serde(rename = "stored_bits")]
    pub state_bits: usize,
    /// The conditions on the host's nets that move those bits, the rarest first.
    pub events: Vec<Event>,
    /// The fewest cycles in which those bits can turn it on.
    pub steps: Option<usize>,
    /// For one cycle of random inputs, with resets and scan off.
    pub probability: f64,
    /// Whether that was counted in simulation. Otherwise it takes the nets read to be independent.
    pub seen_in_simulation: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub condition: String,
    pub probability: f64,
}

/// What happens to one net while a trigger is on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Payload {
    pub net: String,
    #[serde(flatten)]
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "effect", rename_all = "lowercase")]
pub enum Effect {
    Flip,
    Force {
        value: bool,
    },
    /// An output shows another net.
    Leak {
        source: String,
    },
    /// An inner net takes another's value.
    Replace {
        source: String,
    },
    /// Any other change to a net that the host reads.
    Alter,
    Oscillate,
    /// A net that nothing reads: it can only draw power.
    Switch,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proof {
    pub outcome: Outcome,
    #[serde(flatten)]
    pub summary: Summary,
    /// The net that was aimed at.
    pub trigger: Option<String>,
    /// Whether the sequence needs the scan chain.
    pub through_scan: bool,
    /// The counters that the sequence sets instead of waiting for them, in order.
    #[serde(default)]
    pub jumps: Vec<CounterJump>,
    /// Cycles count from 0, at power-up.
    pub fired_at_cycle: Option<usize>,
    pub changed_output: Option<ChangedOutput>,
    pub bound: Bound,
    /// Where the caller has written the replay, if it has.
    pub testbench: Option<PathBuf>,
    pub waveform: Option<PathBuf>,
    #[serde(skip)]
    pub replay: Option<Replay>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Fired,
    NotWithinBound,
    CannotFire,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        ["fired", "not within the bound", "cannot fire"][self as usize]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangedOutput {
    pub output: String,
    pub cycle: usize,
    pub value: bool,
}

/// The texts of the files that show a firing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    pub testbench: String,
    /// Whether the testbench holds the design, flattened. Otherwise it is compiled with the design's own file.
    pub holds_design: bool,
    pub vcd: String,
}

/// How a design differs from its golden netlist.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Differences {
    pub function: Function,
    /// The share of the golden netlist's gates, buffers and inverters apart, that the design has unchanged.
    pub matched_share: f64,
    /// Empty where the design is too far restructured to compare gate by gate.
    pub gates: Vec<Difference>,
    /// Port bits.
    pub added_ports: Vec<String>,
    pub removed_ports: Vec<String>,
    pub rewired_outputs: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Function {
    Same,
    Different,
    Unknown,
    /// Added logic is suspect whatever it computes.
    NotCompared,
}

/// A removed gate has the golden netlist's name and line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Difference {
    pub change: Change,
    pub name: String,
    pub cell: String,
    pub location: Option<Location>,
}
