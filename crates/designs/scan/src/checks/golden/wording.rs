//! The words for each reason of the comparison.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use laocoon_core::{counted, first_few};

use super::reasons::{GoldenReason, Signals};

const NAMES_SHOWN: usize = 6;

impl Display for GoldenReason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::EquivalentWithAllowances { scan_enables, lost_initial_values } => {
                f.write_str("it is proved to compute what the golden design does")?;
                if !scan_enables.is_empty() {
                    write!(
                        f,
                        ", while the scan chains that it adds are off ({})",
                        first_few(scan_enables, NAMES_SHOWN)
                    )?;
                }
                if !lost_initial_values.is_empty() {
                    let registers = first_few(lost_initial_values, NAMES_SHOWN);
                    write!(f, "; but its cells hold no initial value, and no reset gives one, for {registers}")?;
                }
                Ok(())
            }
            Self::DifferenceUnconfirmed(left) => {
                f.write_str("it is restructured, and could be neither proved equal to the golden netlist nor made to differ from it")?;
                write_left(f, left)
            }
            Self::EquivalenceTooHard(left) => {
                f.write_str("it is restructured, and too hard to prove equal to the golden netlist")?;
                write_left(f, left)
            }
            Self::InitialValuesDiffer { registers } => {
                write!(f, "it powers up otherwise than the golden design, in {}", first_few(registers, NAMES_SHOWN))
            }
            Self::FillsUnknowns(signals) => write!(
                f,
                "where the golden design leaves values open with `x`, it puts signals that the golden one does not read \
                 there, on {signals}"
            ),
            Self::SupplyDiffers { gate, pin, net } => {
                write!(f, "the supply pin {pin} of {gate} is on {net}, which the golden design does not vouch for")
            }
            Self::AddedLoad { gates } => write!(
                f,
                "it computes what the golden design does, but has {} more that switch to no purpose, as a leak through the \
                 supply needs",
                counted(*gates, "gate")
            ),
            Self::SuspectAddedLogic { findings } => write!(
                f,
                "it computes what the golden design does, but logic that the golden one lacks looks like a Trojan, in {}",
                counted(*findings, "place")
            ),
        }
    }
}

fn write_left(f: &mut Formatter<'_>, left: &Signals) -> fmt::Result {
    if *left == Signals::default() { Ok(()) } else { write!(f, "; what remains is {left}") }
}

impl Display for Signals {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lists = [(&self.registers, "register"), (&self.outputs, "output")]
            .into_iter()
            .filter(|(names, _)| !names.is_empty());
        let mut lists =
            lists.map(|(names, noun)| format!("{} ({})", counted(names.len(), noun), first_few(names, NAMES_SHOWN)));
        f.write_str(&lists.join(" and "))
    }
}
