//! Evasion attacks: the smallest change that makes a flagged row pass.
//!
//! An attack sees only verdicts, never scores or gradients, so it fits any classifier or clustering.
//! Distances are Euclidean: bring the columns to one scale first.

mod boundary;
mod sign_steps;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;
use serde::Serialize;

pub use boundary::BoundarySearch;
pub use sign_steps::SignSteps;

use crate::error::Result;
use crate::random::derive_seed;

/// Says of each row whether it is flagged.
pub type Oracle<'a> = &'a (dyn Fn(ArrayView2<f64>) -> Result<Vec<bool>> + Sync);

/// A changed row that passes.
#[derive(Clone, Debug)]
pub struct Evasion {
    pub row: Array1<f64>,
    /// From the original.
    pub distance: f64,
}

pub trait Attack: Sync {
    /// `targets` are rows that pass, the nearest to `source` first; there is at least one.
    fn evade(
        &self,
        oracle: Oracle,
        source: ArrayView1<f64>,
        targets: &[ArrayView1<f64>],
        seed: u64,
    ) -> Result<Option<Evasion>>;

    /// Attacks each of `sources`, steering by those of `clean` that pass.
    fn run(&self, oracle: Oracle, sources: ArrayView2<f64>, clean: ArrayView2<f64>, seed: u64) -> Result<Evasions> {
        if sources.nrows() == 0 || clean.nrows() == 0 {
            return Ok(Evasions(vec![None; sources.nrows()]));
        }
        let passing: Vec<_> =
            clean.rows().into_iter().zip(oracle(clean)?).filter(|(_, flagged)| !flagged).map(|(row, _)| row).collect();
        let attack = |(place, flagged): (usize, bool)| {
            let source = sources.row(place);
            if !flagged {
                return Ok(Some(Evasion { row: source.to_owned(), distance: 0.0 }));
            }
            let mut targets: Vec<_> = passing.iter().map(|&target| (distance(source, target), target)).collect();
            targets.sort_by(|a, b| a.0.total_cmp(&b.0));
            let targets: Vec<_> = targets.into_iter().map(|(_, target)| target).collect();
            if targets.is_empty() { Ok(None) } else { self.evade(oracle, source, &targets, derive_seed(seed, place)) }
        };
        oracle(sources)?.into_par_iter().enumerate().map(attack).collect::<Result<_>>().map(Evasions)
    }
}

fn distance(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

/// An attack's outcome for each source row; `None` where it failed at any budget.
#[derive(Clone, Debug)]
pub struct Evasions(pub Vec<Option<Evasion>>);

impl Evasions {
    /// `sources` with each row replaced by its evasion, where that is within the budget.
    pub fn applied(&self, sources: ArrayView2<f64>, budget: f64) -> Array2<f64> {
        let mut rows = sources.to_owned();
        for (mut row, evasion) in rows.axis_iter_mut(Axis(0)).zip(&self.0) {
            evasion.iter().filter(|evasion| evasion.distance <= budget).for_each(|evasion| row.assign(&evasion.row));
        }
        rows
    }

    /// The places of the rows that had to be changed, and could be within the budget.
    pub fn changed(&self, budget: f64) -> Vec<usize> {
        let within = |evasion: &Evasion| evasion.distance > 0.0 && evasion.distance <= budget;
        (0..self.0.len()).filter(|&place| self.0[place].as_ref().is_some_and(within)).collect()
    }

    /// Keeps the evasions that also pass another oracle.
    pub fn replayed(&self, oracle: Oracle, sources: ArrayView2<f64>) -> Result<Self> {
        let before = oracle(sources)?;
        let after = oracle(self.applied(sources, f64::INFINITY).view())?;
        let outcome = |(place, evasion): (usize, &Option<Evasion>)| {
            if !before[place] {
                Some(Evasion { row: sources.row(place).to_owned(), distance: 0.0 })
            } else if after[place] {
                None
            } else {
                evasion.clone()
            }
        };
        Ok(Self(self.0.iter().enumerate().map(outcome).collect()))
    }

    pub fn curve(&self) -> SuccessCurve {
        let mut distances: Vec<f64> = self.0.iter().flatten().map(|evasion| evasion.distance).collect();
        distances.sort_by(f64::total_cmp);
        SuccessCurve { attacked: self.0.len(), distances }
    }
}

/// An attack's success against its budget. A row that passed unchanged counts, at distance 0.
#[derive(Clone, Debug, Serialize)]
pub struct SuccessCurve {
    pub attacked: usize,
    /// Of the successes, rising.
    pub distances: Vec<f64>,
}

impl SuccessCurve {
    pub fn success(&self, budget: f64) -> f64 {
        self.distances.partition_point(|&distance| distance <= budget) as f64 / self.attacked as f64
    }

    /// The budget at which this share of the rows pass.
    pub fn budget_for(&self, share: f64) -> Option<f64> {
        self.distances.get(((share * self.attacked as f64).ceil() as usize).max(1) - 1).copied()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn attack(attack: impl Attack, flagged: fn(ArrayView1<f64>) -> bool) -> f64 {
        let oracle = |rows: ArrayView2<f64>| Ok(rows.rows().into_iter().map(flagged).collect());
        let source = array![[2.0, 1.0, 0.0, 0.0]];
        let clean = array![[-3.0, -3.0, 4.0, -4.0], [9.0, 9.0, 0.0, 0.0]];
        let evasion = attack.run(&oracle, source.view(), clean.view(), 0).unwrap().0.remove(0).unwrap();
        assert!(
            !flagged(evasion.row.view())
                && (distance(source.row(0), evasion.row.view()) - evasion.distance).abs() < 1e-12
        );
        evasion.distance
    }

    #[test]
    fn sign_steps_move_every_column_alike() {
        // 3x + 4y falls by 7 a unit of step, from 10 to 0; all four columns move.
        let found = attack(SignSteps { step: 0.001 }, |row| 3.0 * row[0] + 4.0 * row[1] > 0.0);
        assert!((found - 2.0 * 10.0 / 7.0).abs() < 0.01, "{found}");
    }

    #[test]
    fn the_boundary_search_nears_the_true_distance() {
        let plane = attack(BoundarySearch::default(), |row| 3.0 * row[0] + 4.0 * row[1] > 0.0);
        let corner = attack(BoundarySearch::default(), |row| row[0] > 1.0 && row[1] > -2.5);
        assert!((2.0..2.1).contains(&plane) && (1.0..1.05).contains(&corner), "{plane} {corner}");
    }

    #[test]
    fn a_curve_counts_failures() {
        let curve = SuccessCurve { attacked: 4, distances: vec![0.0, 1.0, 3.0] };
        assert_eq!((curve.success(1.0), curve.budget_for(0.75), curve.budget_for(0.99)), (0.5, Some(3.0), None));
    }
}
