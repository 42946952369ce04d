//! A trained model's scores become p-values by their rank among those of clean chips.

use itertools::Itertools;
use laocoon_tables::stats::mean;
use laocoon_train::Detector;
use ndarray::ArrayView2;

use crate::{ChipReason, ScreenError};

/// A model does not clear a chip if a larger share of its values are far outside the range of training.
const MOST_OUT_OF_RANGE: f64 = 0.1;

/// A row's score and its share of such values, or the means of those over a chip's rows.
#[derive(Clone, Copy)]
pub(crate) struct Scored {
    pub score: f64,
    out_of_range_share: f64,
}

impl Scored {
    pub fn rows(detector: &Detector, rows: ArrayView2<f64>) -> laocoon_train::Result<Vec<Self>> {
        let scores = detector.score_rows(rows)?.scores.into_iter().zip(rows.rows());
        Ok(scores.map(|(score, row)| Self { score, out_of_range_share: detector.out_of_range_share(row) }).collect())
    }

    pub fn mean(rows: &[Self]) -> Self {
        Self {
            score: mean(rows.iter().map(|row| row.score)),
            out_of_range_share: mean(rows.iter().map(|row| row.out_of_range_share)),
        }
    }
}

pub(crate) struct CleanScores(Vec<f64>);

pub(crate) struct Rank {
    pub p_value: f64,
    pub evidence: ChipReason,
    /// Why the chip is not clear either, if the model calls it infected.
    pub caveat: Option<ChipReason>,
}

impl CleanScores {
    /// The model's held-out scores, and those of any golden chips.
    pub fn new(detector: &Detector, golden: impl IntoIterator<Item = Scored>) -> Result<Self, ScreenError> {
        if !detector.classes().has_clean {
            return Err(ScreenError::NoCleanClass);
        }
        // Rows of one chip are one piece of evidence, and so are chips of one batch.
        let by_group = detector.calibration().iter().map(|held_out| (held_out.group, held_out.score)).into_group_map();
        Ok(Self(
            by_group
                .into_values()
                .map(mean)
                .chain(golden.into_iter().map(|chip| chip.score))
                .sorted_by(f64::total_cmp)
                .collect(),
        ))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The smallest p-value that so many clean chips can give.
    pub fn floor(&self) -> f64 {
        1.0 / (self.count() + 1) as f64
    }

    pub fn rank(&self, Scored { score, out_of_range_share }: Scored) -> Rank {
        let as_high = self.count() - self.0.partition_point(|&other| other < score);
        let clean_chips = self.count();
        let caveat = if score > 0.0 {
            Some(ChipReason::WeakModelScore { score, as_high, clean_chips })
        } else if out_of_range_share > MOST_OUT_OF_RANGE {
            Some(ChipReason::OutsideTrainingRange)
        } else {
            None
        };
        let evidence = ChipReason::ModelScore { score, as_high, clean_chips };
        Rank { p_value: self.floor() * (1 + as_high) as f64, evidence, caveat }
    }
}
