//! A classifier for families of rows in which class 0 is a base, and the rest are the base with something added.
//!
//! Families differ far more than a base differs from its variants, so no boundary in the columns separates
//! the classes. But a base lies below all its relatives, by about as much as was added to each, while even
//! the smallest variant lies close to the next.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use crate::contract::{Classifier, Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Error, Result, consistent, require, require_count, require_positive};
use crate::features::Features;
use crate::numeric::{median, nearest};
use crate::validate::renumber;

/// The headroom of a row that equals a training row of class 0, and minus that for any other class.
const KNOWN: f64 = 2.0;
/// The share of the radius by which a column may move against the others.
const SLACK: f64 = 0.1;
/// Log odds for each unit of headroom. It sets how sure the scores look, not which class wins.
const STEEPNESS: f64 = 4.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Relatives {
    /// The most training rows that a row is compared with.
    pub neighbours: usize,
    /// By what share a relative's columns may differ from a row's, on average.
    pub radius: f64,
    /// A row with more headroom than this is of class 0.
    pub threshold: f64,
}

impl Default for Relatives {
    fn default() -> Self {
        Self { neighbours: 20, radius: 0.1, threshold: 0.5 }
    }
}

/// A fitted [`Relatives`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Families {
    settings: Relatives,
    /// For each column, a size that is as good as 0.
    floors: Vec<f64>,
    /// The training rows, in logarithms.
    rows: Features<'static>,
    labels: Vec<usize>,
    classes: usize,
}

/// How one row compares with the training rows.
struct Comparison {
    /// The gap up to its lowest relative, as a share of the gap up to its typical one: near 1 for a base,
    /// and 0 or less for a variant. `None` without relatives.
    headroom: Option<f64>,
    /// The class of the nearest variant.
    variant: usize,
    is_sure: bool,
}

fn logarithms(features: &Features, floors: &[f64]) -> Result<Features<'static>> {
    let values = izip!(features.values(), floors.iter().cycle()).map(|(value, floor)| (value / floor).asinh());
    Features::from_rows(values.collect(), floors.len())
}

impl Families {
    fn are_near(&self, a: &[f64], b: &[f64], radii: f64) -> bool {
        // Columns that are 0 in both, as most of a synthesis report's are, must not dilute the mean.
        let used = izip!(a, b).filter(|&(&a, &b)| a != 0.0 || b != 0.0).count();
        izip!(a, b).map(|(a, b)| (a - b).abs()).sum::<f64>() <= radii * self.settings.radius * used as f64
    }

    /// A number for each training row, from 0, shared by rows that a chain of near rows links.
    pub fn families(&self) -> Vec<usize> {
        // Rows are compared with a few leaders, not with each other: each is within half the radius of one.
        let mut leaders = Vec::<(usize, usize)>::new();
        let mut families = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let related =
                leaders.iter().filter(|leader| self.are_near(row, self.rows.row(leader.0), 1.0)).copied().collect_vec();
            let family = related.first().map_or(index, |leader| leader.1);
            leaders
                .iter_mut()
                .filter(|leader| related.iter().any(|near| near.1 == leader.1))
                .for_each(|leader| leader.1 = family);
            let led =
                related.iter().find(|leader| self.are_near(row, self.rows.row(leader.0), 0.5)).map(|leader| leader.0);
            if led.is_none() {
                leaders.push((index, family));
            }
            families.push(led.unwrap_or(index));
        }
        renumber(families.into_iter().map(|leader| leaders[leaders.partition_point(|other| other.0 < leader)].1))
    }

    /// Something added moves a row one way. A row that is larger here and smaller there is of another family.
    fn differ_one_way(&self, a: &[f64], b: &[f64]) -> bool {
        let exceeds = |a: &[f64], b: &[f64]| izip!(a, b).any(|(a, b)| a - b > SLACK * self.settings.radius);
        !(exceeds(a, b) && exceeds(b, a))
    }

    fn comparisons(&self, features: &Features) -> Result<Vec<Comparison>> {
        features.require_columns(self.columns())?;
        let rows = logarithms(features, &self.floors)?;
        let comparison = |(row, found): (&[f64], Vec<(f64, usize)>)| {
            let found = found.into_iter().map(|(_, other)| (self.rows.row(other), self.labels[other])).collect_vec();
            let variant = found.iter().map(|&(_, label)| label).find(|&label| label > 0).unwrap_or(1);
            if let Some(label) = found.iter().filter(|&&(other, _)| other == row).map(|&(_, label)| label).max() {
                return Comparison { headroom: Some(if label == 0 { KNOWN } else { -KNOWN }), variant, is_sure: true };
            }
            let is_relative =
                |&(other, _): &(&[f64], usize)| self.are_near(row, other, 1.0) && self.differ_one_way(row, other);
            let (relatives, labels): (Vec<_>, Vec<_>) = found.into_iter().filter(is_relative).unzip();
            let headroom = headroom(row, &relatives);
            // Of any two variants one is the smaller, and a row well below a known base is not that base.
            let could_be_base = labels.len() > 1 && !labels.contains(&0);
            let is_sure = headroom.is_some_and(|headroom| headroom <= self.settings.threshold || could_be_base);
            Comparison { headroom, variant, is_sure }
        };
        let found = nearest(&self.rows, &rows, self.settings.neighbours.min(self.rows.rows()), |_, _| true);
        Ok(rows.iter().zip(found).map(comparison).collect())
    }
}

/// The median over the columns in which the relatives differ from `row`.
fn headroom(row: &[f64], relatives: &[&[f64]]) -> Option<f64> {
    let of_column = |(column, own): (usize, &f64)| {
        let mut gaps = relatives.iter().map(|relative| relative[column] - own).collect_vec();
        let lowest = gaps.iter().copied().reduce(f64::min)?;
        let typical = median(&mut gaps).abs();
        gaps.iter().any(|&gap| gap != 0.0).then(|| (lowest / typical.max(f64::MIN_POSITIVE)).max(-1.0))
    };
    let mut shares = row.iter().enumerate().filter_map(of_column).collect_vec();
    (!shares.is_empty()).then(|| median(&mut shares))
}

impl Learner for Relatives {
    type Model = Families;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<Families> {
        require_count(self.neighbours, "neighbours")?;
        require_positive(self.radius, "radius")?;
        require((0.0..1.0).contains(&self.threshold), "threshold", "from 0 to below 1")?;
        let column = |column: usize| data.features().iter().map(move |row| row[column]);
        if data.features().iter().all_equal() {
            return Err(Error::NoVariation);
        }
        let floor =
            |index| column(index).map(f64::abs).filter(|&size| size > 1e-100).reduce(f64::min).unwrap_or(1.0) / 10.0;
        let floors = (0..data.columns()).map(floor).collect_vec();
        let rows = logarithms(data.features(), &floors)?;
        let labels = data.labels().to_vec();
        Ok(Families { settings: self.clone(), floors, rows, labels, classes: data.classes() })
    }
}

impl Classifier for Families {
    fn columns(&self) -> usize {
        self.rows.columns()
    }

    fn classes(&self) -> usize {
        self.classes
    }

    fn scale(&self) -> ScoreScale {
        ScoreScale::Margin
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        let threshold = self.settings.threshold;
        let mut scores = vec![-10.0 * STEEPNESS; features.rows() * self.classes];
        for (scores, comparison) in scores.chunks_exact_mut(self.classes).zip(self.comparisons(features)?) {
            // Nothing shows that a row without relatives is a base, so it leans slightly the other way.
            let headroom = comparison.headroom.unwrap_or(threshold - 0.01);
            scores[0] = 0.0;
            scores[comparison.variant] = STEEPNESS * (threshold - headroom);
        }
        Ok(scores)
    }

    fn unfamiliar(&self, features: &Features) -> Result<Vec<usize>> {
        Ok(self.comparisons(features)?.iter().positions(|comparison| !comparison.is_sure).collect())
    }

    fn check(&self) -> Result<()> {
        let labelled = self.labels.len() == self.rows.rows() && self.labels.iter().all(|&label| label < self.classes);
        let sized = self.floors.len() == self.columns() && (2..=self.labels.len()).contains(&self.classes);
        consistent(labelled && sized && self.settings.neighbours > 0, "its families are malformed")
    }
}
