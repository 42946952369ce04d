use std::fmt::{self, Display, Formatter};

use laocoon_core::{Setting, first_few};

use super::LISTED;
use crate::population::MIN_REFERENCE;
use crate::warning::Warning;

impl Display for Warning {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::DataFault { fault, chips, left_out } => {
                write!(f, "{}: {fault}.", first_few(chips, LISTED))?;
                if *left_out {
                    f.write_str(" A reference chip with this fault is left out.")?;
                }
                Ok(())
            }
            Self::MoreDataFaults { count } => write!(f, "{count} more remarks on the data stand beside their chips."),
            &Self::CounterWrapped { bits, chips } => write!(
                f,
                "A {bits}-bit counter wrapped around on {chips} chips; {} was added to the counts that it cut short.",
                f64::from(bits).exp2()
            ),
            Self::RingsLeftOut { rings } => {
                write!(f, "Dead, stuck or empty on every chip, and left out: {}.", first_few(rings, LISTED))
            }
            Self::UnsteadyRepeats { fast_reading } => {
                write!(
                    f,
                    "Repeats disagree when a Trojan switches on, when the supply or the temperature changes, or when a file holds several chips ({} row).",
                    Setting("chip_per")
                )?;
                if let Some(row) = fast_reading {
                    write!(
                        f,
                        " If reading {row} of each chip was taken with no Trojan on, {} {row} judges the others against it.",
                        Setting("baseline_rows")
                    )?;
                }
                Ok(())
            }
            Self::GoldenChipsLeftOut { chips } => write!(
                f,
                "Left out of the golden set, as they look infected beside the others: {}.",
                first_few(chips, LISTED)
            ),
            Self::NoReference => write!(
                f,
                "With no reference, chips are compared only with each other: a lot that is infected throughout, or in a large share of its chips, cannot be seen. Pass {} or {} to rule that out.",
                Setting("golden"),
                Setting("baseline")
            ),
            Self::FewGoldenChips { chips } => write!(
                f,
                "{chips} golden chips are too few to judge by ({MIN_REFERENCE} are needed), so the chips are compared mainly with each other: a lot that is infected throughout may not be seen."
            ),
            Self::LotFasterThanGolden => f.write_str(
                "The lot is faster than the golden chips, so they cannot show a Trojan that all of it shares. Check that both were made and measured alike.",
            ),
            Self::LotSlowerThanGolden => f.write_str(
                "Most of the lot is slower than the golden chips. Another wafer run, temperature or supply would do that too: check that both were made and measured alike.",
            ),
            Self::AllSlowerThanBaseline { drift_percent } => write!(
                f,
                "Every chip is more than {drift_percent}% slower than its baseline. A much warmer room or a lower supply would do that too: measure a trusted chip again to rule it out."
            ),
            Self::TooFewReadingsForTiming { chips } => {
                write!(f, "{}: too few readings for the tests of jitter and correlation.", first_few(chips, LISTED))
            }
            Self::RingsNotPlaced => write!(
                f,
                "The rings' places are unknown, so a patch of them must be much deeper to be seen. Pass {} or {}.",
                Setting("grid"),
                Setting("positions")
            ),
            Self::TestsLeftOut { tests } => {
                write!(f, "Empty or zero on nearly every clean chip, and left out: {}.", first_few(tests, LISTED))
            }
            Self::TestsNotInReference { role, tests } => {
                write!(f, "Left out, as {role} does not have them: {}.", first_few(tests, LISTED))
            }
            Self::LotDiffersFromGolden { signature } => write!(
                f,
                "The lot as a whole differs a little from the golden chips, as another wafer or tester would: {signature}."
            ),
            Self::UncalibratedMethod { method } => write!(
                f,
                "The method `{method}` splits every lot in two, a clean one too, and holds no false-alarm rate. Use the default method to decide on real chips."
            ),
            Self::Model(warning) => warning.fmt(f),
            Self::InfectedTracesLeftOut { traces } => {
                write!(f, "{traces} traces of the reference are not labelled clean, and were left out")
            }
            Self::Traces(warning) => warning.fmt(f),
            Self::ReferenceCaptureLeftOut { chip } => {
                write!(f, "the reference capture of `{chip}` has another shape than the rest, and was left out")
            }
            Self::GoldenCaptureLeftOut { chip } => {
                write!(f, "the golden chip `{chip}` differs from the others, and was left out")
            }
            Self::NoTraceReference => {
                f.write_str("without a reference, a Trojan that most of the lot shares cannot be seen")
            }
            Self::VariationAssumed => write!(
                f,
                "the reference has fewer than {MIN_REFERENCE} chips or batches, too few to measure how clean ones differ, so the false-alarm rate rests on an allowance"
            ),
            Self::Reader(note) => note.fmt(f),
        }
    }
}
