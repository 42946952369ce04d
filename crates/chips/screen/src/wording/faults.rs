use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use laocoon_core::first_few;
use laocoon_tables::syntax::spell_rows;

use super::LISTED;
use crate::fault::{ChipName, DataFault, Role};

impl Display for Role {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Lot => "the lot",
            Self::Golden => "the golden set",
            Self::Baseline => "the baseline",
        })
    }
}

impl Display for ChipName {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.role {
            Role::Lot => f.write_str(&self.id),
            Role::Golden => write!(f, "golden {}", self.id),
            Role::Baseline => write!(f, "baseline {}", self.id),
        }
    }
}

fn others(against_reference: bool) -> &'static str {
    if against_reference { "the reference's" } else { "the other chips'" }
}

impl Display for DataFault {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::CounterRangeFilled { bits } => write!(
                f,
                "the counts cover the whole range of a {bits}-bit counter, which must have wrapped around; count for a shorter time"
            ),
            &Self::ScaleMismatch { ratio, against_reference } => {
                let times = ratio.max(ratio.recip());
                let direction = if ratio > 1.0 { "larger" } else { "smaller" };
                let others = others(against_reference);
                write!(
                    f,
                    "readings are about {times:.0} times {direction} than {others}: different units, gate time or design"
                )
            }
            &Self::UnitsConverted { power_of_ten, against_reference } => {
                let others = others(against_reference);
                write!(f, "readings are in different units from {others}, and were multiplied by 1e{power_of_ten}")
            }
            Self::WildReadingsLeftOut => f.write_str(
                "readings that are zero or far out of range (a lost count, or counter wrap-around) were left out",
            ),
            Self::ManyWildReadings => f.write_str("many readings are zero or far out of range"),
            Self::SomeValuesMissing => f.write_str("some values are missing, and the rest were used"),
            Self::RingsMissing { rings } => write!(f, "values are missing for {}", first_few(rings, LISTED)),
            Self::RingsDead { rings } => write!(f, "{} dead (reading zero)", first_few(rings, LISTED)),
            Self::RingsStuck { rings } => write!(f, "{} stuck at one value", first_few(rings, LISTED)),
            Self::RingsOutOfRange { rings } => {
                write!(f, "{} far out of range (broken, or counter wrap-around)", first_few(rings, LISTED))
            }
            Self::MostRingsFaulty { faulty, rings } => {
                write!(f, "{faulty} of its {rings} rings are missing, dead or stuck")
            }
            Self::RepeatsDisagree { drift_percent } => {
                write!(f, "its repeats disagree far beyond noise, by more than {drift_percent}%")
            }
            Self::SlowReadings { readings, least_percent, most_percent } => {
                let rows = first_few(spell_rows(readings.iter().map(|reading| reading - 1)), 4);
                let sizes = [least_percent, most_percent].map(|percent| format!("{percent:.1}"));
                let sizes = sizes.into_iter().dedup().join(" to ");
                if readings.len() == 1 {
                    write!(f, "reading {rows} is {sizes}% slower than its fastest")
                } else {
                    write!(f, "readings {rows} are {sizes}% slower than its fastest")
                }
            }
            Self::PairedByRings { with } => write!(f, "its rings match those of {with}"),
            Self::DuplicateOfBaseline => {
                f.write_str("its readings are a duplicate of its baseline, not a new measurement")
            }
            Self::DuplicateOfLotChip => f.write_str("its readings are a duplicate of a chip in the lot"),
            Self::DuplicateOf { original } => write!(f, "its readings are a duplicate of {original}'s"),
            Self::HasDuplicate { copy } => write!(f, "its readings have a duplicate in {copy}"),
            Self::SomeSettingsUncovered => {
                f.write_str("its readings at settings that the clean chips do not cover were left out")
            }
            Self::AtRareSetting => f.write_str("too few chips were measured under its conditions to correct for them"),
            Self::PatternMismatch => {
                f.write_str("its rings do not follow the reference's pattern: a different ring order or design")
            }
            Self::GoldenChipsTooAlike => f.write_str(
                "the golden chips differ far less among themselves than the lot's do; they may be repeats of one chip",
            ),
            Self::IdsMixedUp { baseline } => {
                write!(f, "its rings match the baseline of {baseline}, not its own: the ids may be mixed up")
            }
        }
    }
}
