//! Captures that the tests pass, and that still cannot be cleared.

use itertools::Itertools;
use laocoon_tables::stats::{mean, median};

use super::finding::Judgement;
use super::summary::Summary;
use super::template::{centred, dot};
use crate::ChipReason;
use crate::population::robust_estimate;

/// A capture draws far more than its batch at this many spreads above the median, if the batch is at least this large.
const OUTLIER_SPREADS: f64 = 10.0;
const LEAST_BATCH: usize = 8;
/// What a probe's contact may always change: a share of the gain or of the shape, and a share of the level.
const GAIN_ALLOWANCE: f64 = 0.05;
const LEVEL_ALLOWANCE: f64 = 0.01;

pub(super) fn raise(lot: &[Summary], golden: &[Summary], baseline: &[Summary], judgements: &mut [Judgement]) {
    for (capture, judgement) in lot.iter().zip(&mut *judgements) {
        if baseline.iter().any(|earlier| earlier.mean == capture.mean) {
            judgement.withhold_clear(ChipReason::TracesDuplicateBaseline);
        }
        if let Some(twin) = lot.iter().find(|other| other.chip != capture.chip && other.mean == capture.mean) {
            // Either may be the one that was never measured.
            judgement.withhold_clear(ChipReason::TracesDuplicate { of: twin.chip.clone() });
        }
    }
    let batches = (0..lot.len()).filter(|&place| lot[place].matches).into_group_map_by(|&place| &lot[place].batch);
    for (batch, places) in batches {
        // With no name to say so, the golden chips may be of another day.
        let alongside = golden.iter().filter(|capture| capture.matches && batch.is_some() && capture.batch == *batch);
        let mates = places.iter().map(|&place| &lot[place]).chain(alongside).collect_vec();
        for place in gain_and_level_outliers(&mates).filter_map(|mate| places.get(mate)) {
            judgements[*place].withhold_clear(ChipReason::GainOrLevelOutlier);
        }
    }
}

/// The places of those that stand far out in gain or level, which the tests take for the bench's doing.
fn gain_and_level_outliers(mates: &[&Summary]) -> impl Iterator<Item = usize> {
    let gains = mates.iter().map(|capture| capture.gain.ln()).collect_vec();
    let levels = mates.iter().map(|capture| mean(capture.mean.iter().copied())).collect_vec();
    let swing = median(mates.iter().map(|capture| {
        let shape = centred(&capture.mean);
        (dot(&shape, &shape) / shape.len() as f64).sqrt()
    }));
    let least_level = (2.0 * GAIN_ALLOWANCE * swing).max(LEVEL_ALLOWANCE * median(levels.iter().copied()).abs());
    [(gains, GAIN_ALLOWANCE), (levels, least_level)].into_iter().flat_map(|(values, min_spread)| {
        let (centre, spread) = robust_estimate(ndarray::aview1(&values));
        let limit =
            if values.len() < LEAST_BATCH { f64::INFINITY } else { centre + OUTLIER_SPREADS * spread.max(min_spread) };
        values.into_iter().positions(move |value| value > limit)
    })
}
