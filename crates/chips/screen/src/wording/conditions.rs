use std::fmt::{self, Formatter};

use crate::conditions::{Beyond, Uncovered};

/// Without the last digits of a mean.
fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

/// What is not covered, and what to measure next.
pub(super) fn describe_gap(f: &mut Formatter, uncovered: &Uncovered, against_baseline: bool) -> fmt::Result {
    let name = &uncovered.condition;
    let others = if against_baseline { "its baseline" } else { "the clean chips" };
    match &uncovered.beyond {
        &Beyond::Range { value, least, most } => {
            let range = match [least, most].map(rounded) {
                [least, most] if least == most => least.to_string(),
                [least, most] => format!("{least} to {most}"),
            };
            let Some(value) = value.map(rounded) else {
                return write!(f, "its `{name}` is not given, and is {range} for {others}; give it");
            };
            write!(f, "it was measured at `{name}` {value} and {others} at {range}, ")?;
            write!(f, "which could mimic or hide a Trojan; measure it at {range}")?;
            if against_baseline { Ok(()) } else { write!(f, ", or golden chips at {value}") }
        }
        Beyond::Levels { level } => write!(
            f,
            "it differs from {others}, but so may anything of `{name}` {level}, of which too few are; measure golden chips of that `{name}`"
        ),
        Beyond::Mixes {} => {
            write!(f, "{others} were never measured at its mix of {name}; measure golden chips at the same settings")
        }
    }
}
