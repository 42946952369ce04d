//! One condition: what the clean chips cover of it, and its terms in the fit.

use itertools::Itertools;
use laocoon_tables::stats::median;
use laocoon_tables::{Condition, Purpose};
use serde::Serialize;

use super::runs::{Run, tolerance};
use crate::assumptions::{SPEED_BY_ANY_CONDITION, SPEED_BY_BATCH, SPEED_BY_SITE, SPEED_PER_DEGREE, SPEED_PER_SUPPLY};
use crate::population::MIN_REFERENCE;

/// A fit is trusted this share of its range beyond either end, and a range grows across holes of this share.
const REACH: f64 = 0.25;
/// More levels of a category than this are not fitted one by one.
const MOST_LEVELS: usize = 64;

/// A setting that the clean chips do not cover.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Uncovered {
    pub condition: String,
    #[serde(flatten)]
    pub beyond: Beyond,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Beyond {
    /// In degrees Celsius or volts. `value` is `None` where the chip does not give one.
    Range {
        value: Option<f64>,
        least: f64,
        most: f64,
    },
    Levels {
        level: String,
    },
    /// Each condition is covered, but not together with the others.
    Mixes {},
}

#[derive(Clone, Debug)]
pub(crate) struct Gap {
    pub uncovered: Uncovered,
    /// The most that it could change a chip's speed, in log frequency.
    pub explainable: f64,
    /// The same for chips that were measured alike.
    pub key: (usize, i64),
}

impl Gap {
    pub(super) fn of_mix(conditions: Vec<String>) -> Self {
        let uncovered = Uncovered { condition: conditions.join(" and "), beyond: Beyond::Mixes {} };
        Self { uncovered, explainable: SPEED_BY_ANY_CONDITION, key: (usize::MAX, 0) }
    }

    /// Whether it is sure to change the measurements, as a temperature is and another batch is not.
    pub fn is_quantity(&self) -> bool {
        !matches!(self.uncovered.beyond, Beyond::Levels { .. })
    }
}

pub(super) struct Axis {
    place: usize,
    pub condition: Condition,
    shape: Shape,
}

enum Shape {
    /// A polynomial of this degree, over the range that is covered.
    Quantity { least: f64, most: f64, degree: usize },
    /// `covered` is `None` where every level is. Each of `fitted` but the first has a term.
    Category { covered: Option<Vec<usize>>, fitted: Vec<usize> },
}

impl Axis {
    pub fn new(place: usize, condition: &Condition, clean: &[&[Run]], others: &[&[Run]], least_chips: usize) -> Self {
        let values = |chips: &[&[Run]]| {
            let all = chips.iter().flat_map(|runs| runs.iter().map(|run| run.setting[place]));
            all.filter(|value| !value.is_nan()).sorted_by(f64::total_cmp).collect_vec()
        };
        let known = values(clean);
        let shape = if condition.levels.is_some() {
            category(&known, least_chips)
        } else if known.is_empty() {
            let usual = median(values(others));
            Shape::Quantity { least: usual, most: usual, degree: 0 }
        } else {
            quantity(condition, &known, least_chips.min(known.len().div_ceil(2)))
        };
        Self { place, condition: condition.clone(), shape }
    }

    pub fn term_count(&self) -> usize {
        match &self.shape {
            Shape::Quantity { degree, .. } => *degree,
            Shape::Category { fitted, .. } => fitted.len().saturating_sub(1),
        }
    }

    /// Gives up some of its terms.
    pub fn simplify(&mut self) {
        match &mut self.shape {
            Shape::Quantity { degree, .. } => *degree -= 1,
            Shape::Category { fitted, .. } => fitted.clear(),
        }
    }

    /// NaN for those that the run's setting does not give.
    pub fn terms(&self, run: &Run) -> Vec<f64> {
        let value = run.setting[self.place];
        match &self.shape {
            &Shape::Quantity { least, most, degree } => {
                let along = ((value - least) / (most - least)).clamp(-REACH, 1.0 + REACH) - 0.5;
                (1..=degree).map(|power| along.powi(power as i32)).collect()
            }
            Shape::Category { fitted, .. } => {
                let is_fitted = fitted.iter().any(|&level| level as f64 == value);
                let term = |&level: &usize| if is_fitted { f64::from(level as f64 == value) } else { f64::NAN };
                fitted.iter().skip(1).map(term).collect()
            }
        }
    }

    pub fn gap(&self, run: &Run) -> Option<Gap> {
        let value = run.setting[self.place];
        let gap = |beyond, explainable, step| {
            let uncovered = Uncovered { condition: self.condition.name.clone(), beyond };
            Some(Gap { uncovered, explainable, key: (self.place, step) })
        };
        match &self.shape {
            &Shape::Quantity { least, most, degree } => {
                let middle = least.midpoint(most);
                let tolerance = tolerance(&self.condition, middle);
                let reach = if degree > 0 { REACH * (most - least) } else { 0.0 };
                let distance =
                    if value.is_nan() { (most - least) / 2.0 } else { (least - value).max(value - most) - reach };
                if distance.is_nan() || distance <= tolerance {
                    return None;
                }
                let explainable = match self.condition.purpose {
                    Purpose::Temperature => SPEED_PER_DEGREE * distance,
                    Purpose::Supply => SPEED_PER_SUPPLY * distance / middle.abs(),
                    _ => SPEED_BY_ANY_CONDITION,
                };
                let beyond = Beyond::Range { value: if value.is_nan() { None } else { Some(value) }, least, most };
                gap(beyond, explainable.min(SPEED_BY_ANY_CONDITION), (value / (4.0 * tolerance)).round() as i64)
            }
            Shape::Category { covered, .. } => {
                if value.is_nan() || covered.as_ref()?.contains(&(value as usize)) {
                    return None;
                }
                let level = self.condition.levels.as_ref()?[value as usize].clone();
                let explainable = match self.condition.purpose {
                    Purpose::Site => SPEED_BY_SITE,
                    Purpose::Batch => SPEED_BY_BATCH,
                    _ => SPEED_BY_ANY_CONDITION,
                };
                gap(Beyond::Levels { level }, explainable, value as i64)
            }
        }
    }
}

/// `values` rise. A few that lie far from the rest are no part of the range.
fn quantity(condition: &Condition, values: &[f64], least_chips: usize) -> Shape {
    let mut least = values[least_chips - 1];
    let mut most = values[values.len() - least_chips];
    let tolerance = tolerance(condition, least.midpoint(most));
    let hole = (REACH * (most - least)).max(tolerance);
    for &value in values[..least_chips].iter().rev().chain(&values[values.len() - least_chips..]) {
        if least - hole <= value && value <= most + hole {
            least = least.min(value);
            most = most.max(value);
        }
    }
    let middle = least + 0.2 * (most - least)..most - 0.2 * (most - least);
    let degree = if most - least <= 2.0 * tolerance {
        0
    } else if most - least > 8.0 * tolerance
        && values.iter().filter(|value| middle.contains(value)).count() >= least_chips
    {
        2
    } else {
        1
    };
    Shape::Quantity { least, most, degree }
}

fn category(values: &[f64], least_chips: usize) -> Shape {
    let counts = values.iter().map(|&level| level as usize).dedup_with_count().collect_vec();
    let common = counts.iter().filter(|&&(count, _)| count >= least_chips);
    let fitted = common.clone().map(|&(_, level)| level).collect_vec();
    if fitted.len() <= MOST_LEVELS && 2 * common.map(|(count, _)| count).sum::<usize>() > values.len() {
        return Shape::Category { covered: Some(fitted.clone()), fitted };
    }
    // The levels stay in the spread of the clean chips. Enough of them speak for any other.
    let speaks_for_all = counts.is_empty() || counts.len() >= MIN_REFERENCE;
    let covered = if speaks_for_all { None } else { Some(counts.iter().map(|&(_, level)| level).collect()) };
    Shape::Category { covered, fitted: Vec::new() }
}
