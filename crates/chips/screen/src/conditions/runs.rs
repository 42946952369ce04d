//! A chip's readings, grouped by the setting that they were taken at.

use itertools::Itertools;
use laocoon_tables::stats::mean;
use laocoon_tables::{Condition, Purpose};
use ndarray::{Array1, ArrayView1, ArrayView2};

use crate::assumptions::{SAME_QUANTITY, SAME_TEMPERATURE};

/// Readings at one setting.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub rows: Vec<usize>,
    /// A value for each condition, or NaN.
    pub setting: Vec<f64>,
}

impl Run {
    /// Of each column of a chip's readings, over this run.
    pub fn means(&self, readings: ArrayView2<f64>) -> Array1<f64> {
        match self.rows[..] {
            [row] => readings.row(row).to_owned(),
            _ => readings.columns().into_iter().map(|column| mean(self.rows.iter().map(|&row| column[row]))).collect(),
        }
    }
}

/// How far a condition may waver around this value, and still be one setting.
pub(super) fn tolerance(condition: &Condition, value: f64) -> f64 {
    match condition.purpose {
        _ if condition.levels.is_some() => 0.0,
        Purpose::Temperature => SAME_TEMPERATURE,
        _ => SAME_QUANTITY * value.abs(),
    }
}

/// `settings` has a row for each of the readings, unless there are no conditions.
pub(crate) fn runs_of(conditions: &[Condition], settings: ArrayView2<f64>, readings: usize) -> Vec<Run> {
    if conditions.is_empty() {
        return vec![Run { rows: (0..readings).collect(), setting: Vec::new() }];
    }
    let are_one = |first: ArrayView1<f64>, second: ArrayView1<f64>| {
        itertools::izip!(conditions, first, second)
            .all(|(condition, &a, &b)| a.is_nan() || b.is_nan() || (a - b).abs() <= 2.0 * tolerance(condition, a))
    };
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for row in 0..readings {
        match groups.iter_mut().rev().find(|rows| are_one(settings.row(rows[0]), settings.row(row))) {
            Some(rows) => rows.push(row),
            None => groups.push(vec![row]),
        }
    }
    let run = |rows: Vec<usize>| {
        let value = |(condition, values): (&Condition, ArrayView1<f64>)| {
            let mut known = rows.iter().map(|&row| values[row]).filter(|value| !value.is_nan());
            if condition.levels.is_some() { known.next().unwrap_or(f64::NAN) } else { mean(known) }
        };
        Run { setting: conditions.iter().zip(settings.columns()).map(value).collect_vec(), rows }
    };
    groups.into_iter().map(run).collect()
}
