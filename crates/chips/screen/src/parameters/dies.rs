//! Chips as rows of standard scores, at the usual conditions of the clean ones.

use itertools::Itertools;
use laocoon_tables::stats::mean;
use laocoon_tables::{Chip, Lot};
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::scale::{Scale, Transform};
use crate::algebra::thinned;
use crate::conditions::{Coverage, Gap, Run, runs_of};
use crate::population::MIN_REFERENCE;

/// Clean chips that the model is fitted to. More would add little.
const MOST_FITTED: usize = 3000;
/// A score past this is as plain as any, and would only cost the sums their precision.
const MOST_SCORE: f64 = 1e6;

/// How results become scores.
pub(super) struct Standardiser {
    coverage: Coverage,
    transforms: Vec<Transform>,
    /// A row for each term of the conditions, and a column for each test.
    coefficients: Array2<f64>,
    /// The places of the usable tests, and the scale of each.
    pub tests: Vec<usize>,
    pub scales: Vec<Scale>,
    /// The clean chips that models are fitted to.
    pub sample: Vec<usize>,
    is_member: Vec<bool>,
}

pub(super) struct Dies {
    /// A row for each chip, and a column for each usable test. Single precision halves what a large lot takes.
    pub scores: Array2<f32>,
    pub gaps: Vec<Option<Gap>>,
}

fn runs_of_lot(lot: &Lot) -> Vec<Vec<Run>> {
    lot.chips.iter().map(|chip| runs_of(&lot.conditions, chip.conditions.view(), chip.readings.nrows())).collect()
}

impl Standardiser {
    /// `judged` may be the same lot as `clean`.
    pub fn fit(clean: &Lot, judged: &Lot) -> Self {
        let [runs, judged_runs] = [clean, judged].map(runs_of_lot);
        let [slices, judged_slices] = [&runs, &judged_runs].map(|runs| runs.iter().map(Vec::as_slice).collect_vec());
        let coverage = Coverage::of_chips(&clean.conditions, &slices, &judged_slices);
        let means = |&(chip, run): &(usize, usize)| runs[chip][run].means(clean.chips[chip].readings.view());
        let members = coverage.members.iter().map(means).collect_vec();
        let fit_test = |test: usize| {
            let transform = Transform::fit(members.iter().map(|member| member[test]));
            let values: Array1<f64> = members.iter().map(|member| transform.apply(member[test])).collect();
            (transform, if coverage.has_terms() { coverage.fit(values.view()) } else { Array1::zeros(1) })
        };
        let (transforms, by_test): (Vec<_>, Vec<_>) = (0..clean.rings.len()).into_par_iter().map(fit_test).unzip();
        let coefficients = Array2::from_shape_fn((by_test[0].len(), by_test.len()), |(term, test)| by_test[test][term]);
        let mut is_member = vec![false; clean.chips.len()];
        coverage.members.iter().for_each(|&(chip, _)| is_member[chip] = true);
        let sample = thinned(is_member.iter().positions(|&is_member| is_member).collect(), MOST_FITTED);
        let mut fitted =
            Self { coverage, transforms, coefficients, tests: Vec::new(), scales: Vec::new(), sample, is_member };
        let values = |&chip: &usize| fitted.corrected(&clean.chips[chip], &runs[chip], true).0;
        let rows: Vec<_> = fitted.sample.par_iter().map(values).collect();
        let scale = |(test, &transform): (usize, &Transform)| {
            let values = rows.iter().map(|row| row[test]).collect_vec();
            Some((test, Scale::fit(transform, &values, MIN_REFERENCE.min(rows.len()))?))
        };
        (fitted.tests, fitted.scales) = fitted.transforms.par_iter().enumerate().filter_map(scale).unzip();
        fitted
    }

    pub fn corrected_for(&self) -> Vec<String> {
        self.coverage.fitted()
    }

    /// Every test, transformed and averaged over the chip's runs.
    fn corrected(&self, chip: &Chip, runs: &[Run], is_member: bool) -> (Array1<f64>, Option<Gap>) {
        let (used, gap) = self.coverage.usable_runs(runs);
        let departures = |run: &&Run| {
            let mut values = run.means(chip.readings.view());
            values.iter_mut().zip(&self.transforms).for_each(|(value, transform)| *value = transform.apply(*value));
            values - self.coverage.row(run).dot(&self.coefficients)
        };
        let all = used.iter().map(departures).collect_vec();
        let factor = self.coverage.departure_factor(self.coverage.mean_row(&used).view(), is_member);
        ((0..self.transforms.len()).map(|test| factor * mean(all.iter().map(|run| run[test]))).collect(), gap)
    }

    /// `is_clean` if this is the lot that it was fitted to.
    pub fn dies(&self, lot: &Lot, is_clean: bool) -> Dies {
        let mut scores = Array2::zeros((lot.chips.len(), self.tests.len()));
        let fill = |(place, mut row): (usize, ndarray::ArrayViewMut1<f32>)| {
            laocoon_core::stop::check();
            let chip = &lot.chips[place];
            let runs = runs_of(&lot.conditions, chip.conditions.view(), chip.readings.nrows());
            let (values, gap) = self.corrected(chip, &runs, is_clean && self.is_member[place]);
            for (score, &test, scale) in itertools::izip!(&mut row, &self.tests, &self.scales) {
                *score = scale.score(values[test]).clamp(-MOST_SCORE, MOST_SCORE) as f32;
            }
            gap
        };
        let gaps = scores.axis_iter_mut(Axis(0)).into_par_iter().enumerate().map(fill).collect();
        Dies { scores, gaps }
    }
}

impl Dies {
    pub fn rows(&self, chips: &[usize]) -> Array2<f64> {
        Array2::from_shape_fn((chips.len(), self.scores.ncols()), |(row, test)| self.scores[[chips[row], test]].into())
    }
}
