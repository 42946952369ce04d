use serde::{Deserialize, Serialize};

use crate::dataset::Dataset;
use crate::error::{Result, consistent, require_count};
use crate::features::Features;
use crate::numeric::nearest;
use crate::scaling::{Scaler, Scaling};

/// Replaces each value by how it compares with the same column of the nearest training rows: from
/// -1, below them all, to 1, above them all.
///
/// It suits tables made of families that differ far more than the classes within a family do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Contrast {
    neighbours: usize,
    scaler: Scaler,
    reference: Features<'static>,
}

impl Contrast {
    /// Also returns the training rows' own contrasts. Each is compared with other groups only, as a
    /// new row will be.
    pub fn fit(data: &Dataset, neighbours: usize) -> Result<(Self, Features<'static>)> {
        require_count(neighbours, "contrast")?;
        let scaler = Scaler::of(Scaling::Standard, data.features());
        let contrast = Self { neighbours, reference: scaler.apply(data.features())?, scaler };
        let own = contrast.compare(&contrast.reference, |row, other| data.groups()[row] != data.groups()[other])?;
        Ok((contrast, own))
    }

    pub fn apply(&self, features: &Features) -> Result<Features<'static>> {
        self.compare(&self.scaler.apply(features)?, |_, _| true)
    }

    fn compare(&self, scaled: &Features, allowed: impl Fn(usize, usize) -> bool + Sync) -> Result<Features<'static>> {
        let differs = |row, other| allowed(row, other) && scaled.row(row) != self.reference.row(other);
        let found = nearest(&self.reference, scaled, self.neighbours.min(self.reference.rows()), differs);
        let mut contrasts = vec![0.0; scaled.values().len()];
        for ((contrasts, row), found) in contrasts.chunks_exact_mut(scaled.columns()).zip(scaled.iter()).zip(found) {
            for &(_, other) in &found {
                for ((contrast, own), other) in contrasts.iter_mut().zip(row).zip(self.reference.row(other)) {
                    *contrast += f64::from(own > other) - f64::from(own < other);
                }
            }
            contrasts.iter_mut().for_each(|contrast| *contrast /= found.len().max(1) as f64);
        }
        Features::from_rows(contrasts, scaled.columns())
    }

    pub fn columns(&self) -> usize {
        self.reference.columns()
    }

    pub fn check(&self) -> Result<()> {
        self.scaler.check()?;
        consistent(self.neighbours > 0 && self.scaler.columns() == self.columns(), "its reference rows are malformed")
    }
}
