//! The words for each reason and warning.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use laocoon_core::{counted, first_few};
use laocoon_netlist::Choice;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::diagnostics::{
    CounterJump, EditCounts, ProblemCount, ProofReason, ScanReason, ScanWarning, Summary, Unchanged,
};

impl Display for ScanReason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::SuspectLogic { findings, gates, golden } => {
                let findings = counted(*findings, "finding");
                write!(f, "{findings}, with {}, more like a Trojan than clean logic", counted(*gates, "gate"))?;
                match golden {
                    Some(reason) => write!(f, "; the golden netlist settles nothing, as {reason}"),
                    None => Ok(()),
                }
            }
            Self::NeedsReview { items: 1 } => {
                f.write_str("nothing is suspect, but the closest call needs a person's eye")
            }
            Self::NeedsReview { items } => {
                write!(f, "nothing is suspect, but the first {items} closest calls need a person's eye")
            }
            Self::NothingSuspect => {
                f.write_str("nothing in it looks more like a Trojan than the logic of clean designs does")
            }
            Self::NothingButWaived { items } => {
                write!(f, "nothing in it needs a person's eye, with {} waived", counted(*items, "item"))
            }
            Self::SecretLeaks { outlets } => write!(f, "a secret gets out at {}", first_few(outlets, 4)),
            Self::TestsDisagree { output, time } => {
                write!(f, "on a test's inputs, its output {output} differs from the recorded one at time {time}")
            }
            Self::NoGates => f.write_str("it has no gates to examine"),
            Self::MostlyOpaque { share_of_pins } => {
                let percent = 100.0 * share_of_pins;
                write!(f, "opaque cells have {percent:.0}% of its pins; give their library or their source")
            }
            Self::SuspectIfSmaller => f.write_str(
                "its closest call would be suspect in a smaller design, but one this large may hold such logic by \
                 chance; look at that call",
            ),
            Self::InOtherBuild { choices, reason } => write!(f, "with {}, {reason}", Choice::list(choices)),
            Self::UnexaminedText { lines } => {
                write!(f, "text that can change its signals was not examined, at {}", first_few(lines, 4))
            }
            Self::MatchesGolden => {
                f.write_str("it matches the golden netlist gate for gate, buffers and pairs of inverters apart")
            }
            Self::EquivalentToGolden => {
                f.write_str("it is restructured, but proved to compute what the golden netlist does")
            }
            Self::DiffersFromGolden(edits) => write!(f, "against the golden netlist, {edits}"),
            Self::EditsChangeNoOutput(edits) => {
                write!(f, "against the golden netlist, {edits}, though no output changes")
            }
            Self::OutputDiffersFromGolden { cycle, through_scan } => {
                let start = if *through_scan { "that uses the scan chain" } else { "from reset" };
                write!(
                    f,
                    "it is restructured, and an output differs from the golden netlist's in cycle {cycle} of a \
                     sequence {start}"
                )
            }
            Self::GoldenUnrelated => {
                f.write_str("it shares too few ports with the golden netlist to be the same design")
            }
            Self::OpaqueCellsUnpaired => f.write_str("its opaque cells do not pair up with the golden netlist's"),
            Self::ExtraLogic => {
                f.write_str("it computes what the golden netlist does, but has logic, stored bits or ports besides")
            }
            Self::TristateDriversDiffer => {
                f.write_str("its tristate drivers differ from the golden netlist's, and floating is not compared")
            }
            Self::GoldenHasUnknowns => {
                f.write_str("its logic differs, but perhaps only where the golden netlist leaves values open with `x`")
            }
            Self::Golden(reason) => reason.fmt(f),
        }
    }
}

impl Display for EditCounts {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.added, "gate", "added"),
            (self.changed, "gate", "changed"),
            (self.rewired, "gate", "rewired"),
            (self.removed, "gate", "removed"),
            (self.rewired_outputs, "output", "rewired"),
            (self.added_port_bits, "port bit", "added"),
            (self.removed_port_bits, "port bit", "removed"),
        ];
        let present = parts.into_iter().filter(|(count, ..)| *count > 0);
        f.write_str(&present.map(|(count, noun, verb)| format!("{} {verb}", counted(count, noun))).join(", "))
    }
}

impl Display for ScanWarning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reader(note) => note.fmt(f),
            Self::Unexamined { text } => text.fmt(f),
            Self::FoundInOtherBuild { finding, choices } => {
                write!(f, "finding {finding} is in the build with {}", Choice::list(choices))
            }
            Self::WiringProblems { problems } => {
                let worded = |ProblemCount { kind, count }: &ProblemCount| format!("{} ({count})", kind.description());
                write!(f, "wiring problems, which `inspect` lists: {}", problems.iter().map(worded).join(", "))
            }
            Self::OpaqueCells { cells } => write!(f, "nothing inside {} was examined", counted(*cells, "opaque cell")),
            Self::NoTriggerToFire { finding } => write!(f, "finding {finding} has no trigger to fire"),
            Self::TooManyToProve { tried } => write!(f, "only the first {tried} findings were tried"),
        }
    }
}

impl Display for ProofReason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let always_off =
            |states| format!("it is off in the {} that its stored bits can reach", counted(states, "state"));
        match *self {
            Self::OutputChanged { through_scan, ref jumps, fired_at_cycle, ref output, cycle, value } => {
                write_firing(f, through_scan, jumps, fired_at_cycle)?;
                let usual =
                    if fired_at_cycle.is_some() { "with the trigger held off" } else { "in the golden netlist" };
                write!(f, "output {output} is {} in cycle {cycle}, and {} {usual}", u8::from(value), u8::from(!value))
            }
            Self::OutputUnchanged { through_scan, ref jumps, fired_at_cycle, cause } => {
                write_firing(f, through_scan, jumps, fired_at_cycle)?;
                f.write_str(match cause {
                    Unchanged::ProvedMasked => "it is proved never to change an output",
                    Unchanged::NoChangeFound => "no change to an output was found",
                    Unchanged::DrivesNoOutput => "its payload drives no output",
                })
            }
            Self::Contradictory => f.write_str("its condition is false for every input and state"),
            Self::UnreachableFromReset { states } => write!(f, "{} from reset", always_off(states)),
            Self::UnreachableFromZero { states } => {
                write!(f, "{} from 0, but no reset puts them at 0", always_off(states))
            }
            Self::NoSequenceFound => f.write_str("the search found no sequence; one may still exist"),
            Self::NeedsOpaqueCells => f.write_str("it fires only if the opaque cells give the values that it needs"),
        }
    }
}

impl Display for CounterJump {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { register, cycle, from, to } = self;
        write!(f, "{register} jumped from {from} to {to} in cycle {cycle}")
    }
}

fn write_firing(
    f: &mut Formatter<'_>,
    through_scan: bool,
    jumps: &[CounterJump],
    fired_at_cycle: Option<usize>,
) -> fmt::Result {
    if through_scan {
        f.write_str("with the help of the scan chain, ")?;
    } else if jumps.is_empty() {
        f.write_str("from reset, with no use of scan, ")?;
    } else {
        write!(f, "with {}, ", jumps.iter().join(" and "))?;
    }
    match fired_at_cycle {
        Some(cycle) => write!(f, "the trigger comes on in cycle {cycle}; "),
        None => Ok(()),
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.details.fmt(f)
    }
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Summary", 2)?;
        fields.serialize_field("summary", &self.to_string())?;
        fields.serialize_field("summary_details", &self.details)?;
        fields.end()
    }
}
