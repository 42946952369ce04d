//! Algorithm 2 of `golden-free-rings`.

use ndarray::{Array1, Array2, ArrayView1};

use super::{Attack, Evasion, Oracle, distance};
use crate::error::{Result, require};

/// Sweeps are tried this many at a time.
const BATCH: usize = 32;

/// Sweeps over the columns, moving each one step towards the nearest row that passes.
///
/// The path does not depend on the budget, so one run gives the whole success curve. Unlike the
/// paper, a column stops at its target instead of stepping back and forth over it.
#[derive(Clone, Copy, Debug)]
pub struct SignSteps {
    pub step: f64,
}

impl Default for SignSteps {
    fn default() -> Self {
        Self { step: 0.02 }
    }
}

impl Attack for SignSteps {
    fn evade(
        &self,
        oracle: Oracle,
        source: ArrayView1<f64>,
        targets: &[ArrayView1<f64>],
        _: u64,
    ) -> Result<Option<Evasion>> {
        require(self.step > 0.0, "step", "above 0")?;
        let target = targets[0];
        let columns = source.len();
        let after = |moves: usize| {
            Array1::from_shape_fn(columns, |column| {
                let reach = self.step * (moves / columns + usize::from(column < moves % columns)) as f64;
                if (target[column] - source[column]).abs() <= reach {
                    target[column]
                } else {
                    source[column] + reach.copysign(target[column] - source[column])
                }
            })
        };
        let widest = source.iter().zip(target).map(|(from, to)| (to - from).abs()).fold(0.0, f64::max);
        // The first passing point of an even sample of the path, then of the stretch before it, down to one move.
        let mut flagged = 0;
        let mut passing = ((widest / self.step).min(1e9) as usize + 1) * columns;
        while passing - flagged > 1 {
            let stride = (passing - flagged).div_ceil(BATCH);
            let tried: Vec<usize> = (flagged + stride..passing).step_by(stride).collect();
            let mut rows = Array2::zeros((tried.len(), columns));
            rows.rows_mut().into_iter().zip(&tried).for_each(|(mut row, &moves)| row.assign(&after(moves)));
            let first = oracle(rows.view())?.iter().take_while(|&&flagged| flagged).count();
            flagged = first.checked_sub(1).map_or(flagged, |last| tried[last]);
            passing = tried.get(first).copied().unwrap_or(passing);
        }
        let row = after(passing);
        Ok(Some(Evasion { distance: distance(source, row.view()), row }))
    }
}
