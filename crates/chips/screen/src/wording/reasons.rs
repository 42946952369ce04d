use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use laocoon_core::{Setting, counted};

use super::conditions::describe_gap;
use crate::population::MIN_REFERENCE;
use crate::reason::{ChipReason, ChipReasons, LotReason};
use crate::signature::TraceSignature;

const GOLDEN: Setting = Setting("golden");
const BASELINE: Setting = Setting("baseline");
const MIN_LOT: usize = MIN_REFERENCE + 1;

impl Display for ChipReasons {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", self.0.iter().format("; "))
    }
}

impl Display for ChipReason {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::RingSignature(signature) => f.write_str(&(signature.describe)(signature)),
            Self::TooFewChips => write!(
                f,
                "too few chips to show how much clean ones differ: it takes {MIN_REFERENCE} golden chips, a lot of {MIN_LOT}, or {BASELINE}"
            ),
            Self::NotInBaseline => f.write_str("no usable chip of the baseline has its id or its pattern of rings"),
            Self::InSlowHalf => f.write_str(
                "the lot falls into a fast and a slow group of similar size, and this chip is slow: a Trojan or a second wafer run could cause that",
            ),
            Self::InSlowTail => write!(
                f,
                "it is one of many that trail off on the slow side of the lot, further than one process spreads chips: Trojans of several sizes or mixed wafer runs do that; pass {GOLDEN} or {BASELINE}"
            ),
            Self::LotSlowerThanGolden { percent } => write!(
                f,
                "the lot as a whole is {percent:.1}% slower than the golden chips: small Trojans in many chips, or another wafer run, temperature or supply"
            ),
            Self::LotFasterThanGolden { percent } => write!(
                f,
                "the lot as a whole is {percent:.1}% faster than the golden chips, which could hide a Trojan, and too small to compare with itself"
            ),
            Self::SlowerThanBaseline { percent, drift_percent } => write!(
                f,
                "{percent:.2}% slower than its baseline, which a Trojan or test conditions could cause ({} {drift_percent})",
                Setting("drift")
            ),
            Self::FasterThanBaseline { percent } => write!(
                f,
                "{percent:.2}% faster than its baseline: the test conditions differ, or the baseline was not clean"
            ),
            &Self::ConditionNotCovered { ref uncovered, against_baseline } => describe_gap(f, uncovered, against_baseline),
            Self::InSlowBatch { percent } => write!(
                f,
                "its whole batch is {percent:.1}% slower than another: a Trojan in all of it or another wafer run could cause that; pass {GOLDEN} chips of that batch"
            ),
            Self::SharesLotDifference => f.write_str("it shares the lot's difference from the clean chips"),
            Self::TestSignature(signature) => signature.fmt(f),
            Self::InOutlyingGroup { signature } => write!(
                f,
                "{signature}, as on a number of other chips: a Trojan in all of them, a probe's contact or the process could cause that; test it again"
            ),
            Self::DiffersWithItsLot { signature } => write!(
                f,
                "{signature}, but much of its own lot is so too; measure golden chips of this batch on the same tester"
            ),
            Self::TestsMissing { missing, tests } => write!(f, "it has no result for {missing} of {tests} tests"),
            Self::InInfectedCluster => f.write_str("in the group that looks infected"),
            Self::RingsInInfectedCluster { share } => {
                write!(f, "{:.0}% of its rings are in the group that looks infected", 100.0 * share)
            }
            Self::TooFewToCluster { needed } => write!(f, "too few chips to cluster: it takes {needed}"),
            Self::ModelScore { score, as_high, clean_chips } => {
                write!(f, "the model scores it {score:.2}, and {as_high} of {clean_chips} clean chips as high")
            }
            &Self::WeakModelScore { score, as_high, clean_chips } => {
                let rank = Self::ModelScore { score, as_high, clean_chips };
                write!(f, "{rank}, which is not enough at this false-alarm rate")?;
                if as_high == 0 {
                    let smallest_p_value = 1.0 / (clean_chips + 1) as f64;
                    let enough = (smallest_p_value * 1000.0).ceil() / 1000.0;
                    write!(f, "; add clean chips with {GOLDEN}, or pass {} {enough}", Setting("false_alarm"))?;
                }
                Ok(())
            }
            Self::OutsideTrainingRange => {
                f.write_str("its values lie far outside those that the model was trained on, where it can only guess")
            }
            Self::TraceSignature { signature } => f.write_str(match signature {
                Some(TraceSignature::Mean) => "its mean trace differs in a window of time",
                Some(TraceSignature::Line) => "its mean trace differs at one frequency",
                Some(TraceSignature::Spread) => "its traces vary more in a window of time",
                Some(TraceSignature::Tone) => "its traces carry a tone of their own",
                Some(TraceSignature::Burst) => "a few of its traces stand out from the rest",
                Some(TraceSignature::Gain) => "its traces are larger throughout",
                Some(TraceSignature::Level) => "its traces are higher throughout",
                None => "it differs from the reference",
            }),
            Self::WithinChipVariation => write!(
                f,
                "it differs from the reference, but as another clean chip or day might; capture at least {MIN_REFERENCE} golden chips, in the same batch as this one or in {MIN_REFERENCE} batches"
            ),
            Self::WideDifference => f.write_str(
                "half of its trace differs from the reference's, by too little to convict and too much to clear; capture four times as many traces of both, in one batch",
            ),
            Self::OutlierTraces { traces } => write!(
                f,
                "{traces} of its traces are unlike its others throughout; check the trigger, and capture it again"
            ),
            Self::Traces(reason) => reason.fmt(f),
            Self::TraceShapeMismatch => f.write_str(
                "its traces do not have the reference's shape; check the operation, the channel, the trigger and the probe's polarity",
            ),
            Self::SingleTraces => f.write_str(
                "single traces of so few chips show neither noise nor variation; capture more traces of each",
            ),
            Self::GoldenTracesUnusable => f.write_str("the golden traces are constant, or have no shape in common"),
            Self::IsGoldenCapture => f.write_str("its traces are the golden traces themselves"),
            Self::TooFewPeers => {
                write!(f, "comparing chips with each other takes {MIN_LOT}; capture more, or add {GOLDEN} or {BASELINE}")
            }
            Self::NoBaselineCapture => f.write_str("the baseline has no capture of this chip"),
            Self::TracesDuplicateBaseline => {
                f.write_str("its traces are a duplicate of its baseline, not a new measurement")
            }
            Self::TracesDuplicate { of } => write!(f, "its traces are a duplicate of {of}'s"),
            Self::Data(fault) => fault.fmt(f),
        }
    }
}

impl Display for LotReason {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let all = |chips| counted(chips, "chip");
        match *self {
            Self::Flagged { suspect, chips } => write!(f, "{suspect} of {} flagged", all(chips)),
            Self::NoneFlagged { chips: 1 } => f.write_str("its one chip is not flagged"),
            Self::NoneFlagged { chips } => write!(f, "none of {} flagged", all(chips)),
            Self::FlaggedByChance { suspect, chips } => {
                write!(f, "{suspect} of {} flagged, too weakly to count against a lot of this size", all(chips))
            }
            Self::ManyWeakFlags { suspect, chips } => {
                write!(f, "{suspect} of {} flagged: more than chance explains, but none strongly", all(chips))
            }
            Self::Unjudged { inconclusive, suspect: 0, chips } => {
                write!(f, "{inconclusive} of {} could not be judged", all(chips))
            }
            Self::Unjudged { inconclusive, suspect, chips } => {
                write!(f, "{inconclusive} could not be judged, and {}", Self::FlaggedByChance { suspect, chips })
            }
            Self::FlaggedUncalibrated { suspect, chips } => {
                write!(f, "{suspect} of {chips} chips flagged, by a method that flags chips in a clean lot too")
            }
            Self::SharedDifference { ref evidence } => {
                write!(f, "its chips share a difference from the clean ones: {evidence}")
            }
            Self::FewCleanScores { suspect, chips } => {
                write!(f, "{suspect} of {chips} chips flagged, on too few clean chips to judge a lot of this size")
            }
        }
    }
}
