//! A stronger attack that still sees only verdicts.

use ndarray::{Array1, Array2, ArrayView1, Axis};
use rand::Rng;

use super::{Attack, Evasion, Oracle, SignSteps, distance};
use crate::error::Result;
use crate::random::{Generator, generator};

const STARTS: usize = 4;
const BATCH: usize = 16;
const PROBES: usize = 64;

/// Starts where [`SignSteps`] ends, and walks along the boundary towards the original row.
///
/// Two moves take turns. One steps along the boundary's estimated normal, as in HopSkipJump (Chen,
/// Jordan and Wainwright, 2020), which suits smooth models. The other undoes the change in some
/// columns, which suits trees.
#[derive(Clone, Copy, Debug)]
pub struct BoundarySearch {
    pub rounds: usize,
}

impl Default for BoundarySearch {
    fn default() -> Self {
        Self { rounds: 24 }
    }
}

impl Attack for BoundarySearch {
    fn evade(
        &self,
        oracle: Oracle,
        source: ArrayView1<f64>,
        targets: &[ArrayView1<f64>],
        seed: u64,
    ) -> Result<Option<Evasion>> {
        let mut best: Option<Evasion> = None;
        for start in 0..targets.len().min(STARTS) {
            let Some(first) = SignSteps::default().evade(oracle, source, &targets[start..], seed)? else { continue };
            let mut walk = Walk { oracle, source: source.view(), best: first, rng: generator(seed, start) };
            walk.undo_columns()?;
            best = best.filter(|best| best.distance <= walk.best.distance).or(Some(walk.best));
        }
        let Some(best) = best else { return Ok(None) };
        let mut walk = Walk { oracle, source: source.view(), best, rng: generator(seed, STARTS) };
        for _ in 0..self.rounds {
            walk.follow_normal()?;
            walk.undo_columns()?;
        }
        Ok(Some(walk.best))
    }
}

struct Walk<'a> {
    oracle: Oracle<'a>,
    source: ArrayView1<'a, f64>,
    best: Evasion,
    rng: Generator,
}

impl Walk<'_> {
    /// The candidate nearest the source among those that pass.
    fn nearest_passing(&self, candidates: &Array2<f64>) -> Result<Option<Evasion>> {
        let passing =
            candidates.rows().into_iter().zip((self.oracle)(candidates.view())?).filter(|(_, flagged)| !flagged);
        let nearest = passing.map(|(row, _)| (distance(self.source, row), row)).min_by(|a, b| a.0.total_cmp(&b.0));
        Ok(nearest.map(|(distance, row)| Evasion { row: row.to_owned(), distance }))
    }

    /// Slides a passing row straight towards the source, and keeps it if it is the best so far.
    fn pull_in(&mut self, mut found: Evasion) -> Result<()> {
        let mut range = 1.0;
        for _ in 0..3 {
            range /= BATCH as f64;
            let change = &found.row - &self.source;
            let along =
                |(place, column): (usize, usize)| found.row[column] - range * (place + 1) as f64 * change[column];
            found = self.nearest_passing(&Array2::from_shape_fn((BATCH - 1, change.len()), along))?.unwrap_or(found);
        }
        if found.distance < self.best.distance {
            self.best = found;
        }
        Ok(())
    }

    fn undo_columns(&mut self) -> Result<()> {
        let mut candidates = Array2::zeros((2 * BATCH, self.source.len()));
        for (place, mut row) in candidates.rows_mut().into_iter().enumerate() {
            let share = [0.7, 0.5, 0.2, 0.05][place % 4];
            for (column, value) in row.iter_mut().enumerate() {
                *value = if self.rng.random_bool(share) { self.source[column] } else { self.best.row[column] };
            }
        }
        self.nearest_passing(&candidates)?.map_or(Ok(()), |found| self.pull_in(found))
    }

    fn follow_normal(&mut self) -> Result<()> {
        let columns = self.source.len();
        let nudge = 0.1 * self.best.distance / (columns as f64).sqrt();
        let probes = Array2::from_shape_simple_fn((PROBES, columns), || self.rng.random_range(-nudge..=nudge));
        let passes: Array1<f64> =
            (self.oracle)((&probes + &self.best.row).view())?.into_iter().map(|flagged| f64::from(!flagged)).collect();
        let normal = (&passes - passes.sum() / PROBES as f64).dot(&probes);
        let length = normal.dot(&normal).sqrt();
        if length == 0.0 {
            return Ok(());
        }
        let steps = ndarray::array![0.5, 0.15].insert_axis(Axis(1)) * (self.best.distance / length);
        let candidates = &steps * &normal + &self.best.row;
        for (row, flagged) in candidates.rows().into_iter().zip((self.oracle)(candidates.view())?) {
            if !flagged {
                self.pull_in(Evasion { distance: distance(self.source, row), row: row.to_owned() })?;
            }
        }
        Ok(())
    }
}
