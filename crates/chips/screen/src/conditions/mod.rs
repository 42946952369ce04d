//! Temperature, supply, site and batch: which settings clean chips cover, and how a measurement follows them.

mod axis;
mod runs;

use itertools::Itertools;
use laocoon_tables::stats::{mean, median};
use laocoon_tables::{Condition, Purpose};
use ndarray::{Array1, Array2, ArrayView1, Axis as Along};

use self::axis::Axis;
pub(crate) use self::axis::Gap;
pub use self::axis::{Beyond, Uncovered};
pub(crate) use self::runs::{Run, runs_of};
use crate::algebra::{inverse_of, thinned};

/// A setting is known once this many clean chips were measured at it or around it.
const LEAST_CHIPS: usize = 3;
/// A fit leaves at least this many runs over, to show how clean chips differ.
const SPARE_RUNS: usize = 4;
const MOST_FITTED_RUNS: usize = 4000;
/// A mix of settings for which the fit errs by more than chips differ is not covered, though each of them is.
const MOST_LEVERAGE: f64 = 1.5;
/// Keeps conditions that always change together from making the fit singular.
const RIDGE: f64 = 1e-6;
const ROBUST_STEPS: usize = 8;
const OUTLIER_SCORE: f64 = 4.0;

/// A linear model of the conditions, as far as some clean runs can carry one.
pub(crate) struct Coverage {
    axes: Vec<Axis>,
    /// The mean of each term over the members.
    centre: Array1<f64>,
    /// The runs that are fitted, each as its chip's place and its own.
    pub members: Vec<(usize, usize)>,
    /// A row for each member: 1, and then its terms.
    design: Array2<f64>,
    /// Each chip weighs 1 in all.
    weights: Array1<f64>,
    inverse: Array2<f64>,
}

impl Coverage {
    /// Of several chips. Where they do not give a condition, they are taken to share the usual setting of `others`.
    pub fn of_chips(conditions: &[Condition], clean: &[&[Run]], others: &[&[Run]]) -> Self {
        let least_chips = LEAST_CHIPS.min(clean.len().div_ceil(2));
        let axis = |(place, condition)| Axis::new(place, condition, clean, others, least_chips);
        Self::new(conditions.iter().enumerate().map(axis).collect(), clean, SPARE_RUNS)
    }

    /// Of one chip's earlier runs. Its site and batch are bound to differ, which the allowance for drift is for.
    pub fn of_baseline(conditions: &[Condition], runs: &[Run], later: &[Run]) -> Self {
        let quantities = conditions.iter().enumerate().filter(|(_, condition)| condition.levels.is_none());
        let axes = quantities.map(|(place, condition)| Axis::new(place, condition, &[runs], &[later], 1));
        Self::new(axes.collect(), &[runs], 0)
    }

    fn new(mut axes: Vec<Axis>, clean: &[&[Run]], spare_runs: usize) -> Self {
        let all = clean.iter().enumerate().flat_map(|(chip, runs)| (0..runs.len()).map(move |run| (chip, run)));
        let is_covered = |&(chip, run): &(usize, usize)| axes.iter().all(|axis| axis.gap(&clean[chip][run]).is_none());
        let mut members = all.clone().filter(is_covered).collect_vec();
        if members.is_empty() {
            members = all.collect();
        }
        let members = thinned(members, MOST_FITTED_RUNS);
        // A condition that is not fitted stays in the spread of the clean chips, which errs on the safe side.
        while axes.iter().map(Axis::term_count).sum::<usize>() + 1 + spare_runs > members.len() {
            let Some(axis) = axes.iter_mut().filter(|axis| axis.term_count() > 0).max_by_key(|axis| axis.term_count())
            else {
                break;
            };
            axis.simplify();
        }
        let runs_each = members.iter().map(|&(chip, _)| chip).counts();
        let weights: Array1<f64> = members.iter().map(|(chip, _)| 1.0 / runs_each[chip] as f64).collect();
        let width = 1 + axes.iter().map(Axis::term_count).sum::<usize>();
        let terms = members.iter().flat_map(|&(chip, run)| terms(&axes, &clean[chip][run])).collect();
        let design = Array2::from_shape_vec((members.len(), width), terms).expect("every run has each term");
        let design = design.mapv(|term| if term.is_nan() { 0.0 } else { term });
        let mut centre = weights.dot(&design) / weights.sum();
        centre[0] = 0.0;
        let design = design - &centre;
        let inverse = normal_inverse(&design, &weights);
        Self { axes, centre, members, design, weights, inverse }
    }

    pub fn has_terms(&self) -> bool {
        self.centre.len() > 1
    }

    /// The names of the conditions that are corrected for.
    pub fn fitted(&self) -> Vec<String> {
        self.axes.iter().filter(|axis| axis.term_count() > 0).map(|axis| axis.condition.name.clone()).collect()
    }

    /// For each coefficient, whether it is the offset of a batch.
    pub fn batch_terms(&self) -> Vec<bool> {
        let of_axis = |axis: &Axis| std::iter::repeat_n(axis.condition.purpose == Purpose::Batch, axis.term_count());
        std::iter::once(false).chain(self.axes.iter().flat_map(of_axis)).collect()
    }

    /// 1, and then the terms at the nearest covered setting. They are 0 on the average over the members.
    pub fn row(&self, run: &Run) -> Array1<f64> {
        let row = self.unchecked_row(run);
        if self.leverage(row.view()) <= MOST_LEVERAGE { row } else { self.usual_row() }
    }

    pub fn usual_row(&self) -> Array1<f64> {
        (0..self.centre.len()).map(|term| f64::from(term == 0)).collect()
    }

    fn unchecked_row(&self, run: &Run) -> Array1<f64> {
        let centred = |(term, centre): (f64, &f64)| if term.is_nan() { 0.0 } else { term - centre };
        terms(&self.axes, run).zip(&self.centre).map(centred).collect()
    }

    /// What is not covered of a run's setting: the condition that could explain most, with what all of them could.
    pub fn gap(&self, run: &Run) -> Option<Gap> {
        let mut gaps = self.axes.iter().filter_map(|axis| axis.gap(run)).collect_vec();
        // One chip's own runs are interpolated, and have no spread to measure a leverage by.
        if self.weights.sum() > 1.5 && self.leverage(self.unchecked_row(run).view()) > MOST_LEVERAGE {
            gaps.push(Gap::of_mix(self.fitted()));
        }
        let explainable = gaps.iter().map(|gap| gap.explainable).sum();
        let weightiest = |gap: &Gap| (gap.is_quantity(), gap.explainable);
        let first =
            gaps.into_iter().max_by(|a, b| weightiest(a).partial_cmp(&weightiest(b)).expect("no bound is NaN"))?;
        Some(Gap { explainable, ..first })
    }

    /// The runs of a chip to judge it by, and the gap that is left. Runs at covered quantities go before any others.
    pub fn usable_runs<'a>(&self, runs: &'a [Run]) -> (Vec<&'a Run>, Option<Gap>) {
        let mut usable = runs.iter().map(|run| (run, self.gap(run))).collect_vec();
        let is_covered = |(_, gap): &(&Run, Option<Gap>)| !gap.as_ref().is_some_and(Gap::is_quantity);
        if usable.iter().any(is_covered) {
            usable.retain(is_covered);
        }
        let (runs, gaps): (Vec<_>, Vec<_>) = usable.into_iter().unzip();
        (runs, gaps.into_iter().flatten().max_by(|a, b| a.explainable.total_cmp(&b.explainable)))
    }

    pub fn mean_row(&self, runs: &[&Run]) -> Array1<f64> {
        runs.iter().fold(Array1::zeros(self.centre.len()), |sum, run| sum + self.row(run)) / runs.len() as f64
    }

    /// The variance of the fit at this row, over that of one chip.
    pub fn leverage(&self, row: ArrayView1<f64>) -> f64 {
        self.inverse.dot(&row).dot(&row)
    }

    /// A fit lies closer to its members than the truth does, and further from other chips. A chip's departure times
    /// this is as wide as if only a mean had been fitted.
    pub fn departure_factor(&self, row: ArrayView1<f64>, is_member: bool) -> f64 {
        let sign = if is_member { -1.0 } else { 1.0 };
        let variance = |leverage: f64| (1.0 + sign * leverage).max(0.25);
        (variance(1.0 / self.weights.sum()) / variance(self.leverage(row))).sqrt()
    }

    /// The weight of each member in the plain fit at a run's setting.
    pub fn interpolation(&self, run: &Run) -> Array1<f64> {
        self.design.dot(&self.inverse.dot(&self.unchecked_row(run))) * &self.weights
    }

    /// The coefficients for one value of each member, which may be missing. Outliers have no say.
    pub fn fit(&self, values: ArrayView1<f64>) -> Array1<f64> {
        let origin = median(values.iter().copied());
        let known = &self.weights * &values.mapv(|value| f64::from(!value.is_nan()));
        let values = values.mapv(|value| if value.is_nan() { 0.0 } else { value - origin });
        let solve =
            |weights: &Array1<f64>| normal_inverse(&self.design, weights).dot(&(weights * &values).dot(&self.design));
        let distances = |coefficients: &Array1<f64>| (&values - &self.design.dot(coefficients)).abs();
        let of_known = |distances: &Array1<f64>| {
            distances
                .iter()
                .zip(&known)
                .filter(|(_, weight)| **weight > 0.0)
                .map(|(distance, _)| *distance)
                .collect_vec()
        };
        let mut coefficients = solve(&known);
        // Least absolute distances find the outliers, and least squares without them are the more precise.
        for _ in 0..ROBUST_STEPS {
            let distances = distances(&coefficients);
            let floor = (0.1 * mean(of_known(&distances))).max(f64::MIN_POSITIVE);
            coefficients = solve(&(&known * &distances.mapv(|distance| floor / distance.max(floor))));
        }
        let distances = distances(&coefficients);
        let spread = (1.4826 * median(of_known(&distances))).max(0.75 * mean(of_known(&distances)));
        let mut coefficients =
            solve(&(&known * &distances.mapv(|distance| f64::from(distance <= OUTLIER_SCORE * spread))));
        coefficients[0] += origin;
        coefficients
    }
}

/// NaN for a term that the run's setting does not give.
fn terms<'a>(axes: &'a [Axis], run: &'a Run) -> impl Iterator<Item = f64> + 'a {
    std::iter::once(1.0).chain(axes.iter().flat_map(|axis| axis.terms(run)))
}

fn normal_inverse(design: &Array2<f64>, weights: &Array1<f64>) -> Array2<f64> {
    let size = design.ncols();
    let normal = design.t().dot(&(design * &weights.view().insert_axis(Along(1)))) + Array2::<f64>::eye(size) * RIDGE;
    inverse_of(&normal).unwrap_or_else(|| Array2::zeros((size, size)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(values: &[f64]) -> Vec<Vec<Run>> {
        values.iter().map(|&value| vec![Run { rows: vec![0], setting: vec![value] }]).collect()
    }

    fn coverage(temperatures: &[f64]) -> Coverage {
        let conditions = [Condition { name: "temp".into(), purpose: Purpose::Temperature, levels: None }];
        Coverage::of_chips(&conditions, &at(temperatures).iter().map(Vec::as_slice).collect_vec(), &[])
    }

    #[test]
    fn a_curve_is_fitted_whatever_one_outlier_says() {
        let temperatures = (0..18).map(|step| 5.0 * f64::from(step)).collect_vec();
        let curve = |degrees: f64| 7.0 - 0.01 * degrees + 1e-4 * degrees * degrees;
        let mut values: Array1<f64> = temperatures.iter().map(|&degrees| curve(degrees)).collect();
        values[4] += 3.0;
        let coverage = coverage(&temperatures);
        let fitted = coverage.fit(values.view()).dot(&coverage.row(&at(&[62.0])[0][0]));
        approx::assert_relative_eq!(fitted, curve(62.0), epsilon = 1e-5);
    }

    #[test]
    fn two_hot_chips_do_not_cover_their_temperature_and_three_do() {
        let is_covered = |hot: usize| {
            let temperatures = [vec![25.0; 20], vec![85.0; hot]].concat();
            coverage(&temperatures).gap(&at(&[85.0])[0][0]).is_none()
        };
        assert_eq!([2, 3].map(is_covered), [false, true]);
    }
}
