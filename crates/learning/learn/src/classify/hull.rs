use std::collections::BinaryHeap;

use faer::linalg::solvers::Solve;
use faer::{Col, Mat};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::contract::{Classifier, Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Result, consistent, require};
use crate::features::Features;
use crate::numeric::{ColumnMoments, add_scaled, arg_max, dot, vectorised};
use crate::pca::{Components, Pca};
use crate::validate::members;

/// A point this little beyond a facet is on it.
const SLACK: f64 = 1e-7;
/// The least half-width of a hull, in standard deviations, so that flat classes have an inside.
const THICKNESS: f64 = 1e-3;

/// PCA, then a convex hull around each class. A row inside class 0's hull is of class 0; any other
/// row goes to the class whose hull must grow least to reach it. Weights play no part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PcaHull {
    pub components: usize,
}

impl Default for PcaHull {
    fn default() -> Self {
        Self { components: 3 }
    }
}

/// The points `x` with `normal · (x - centre) <= 1` for every facet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Hull {
    centre: Vec<f64>,
    /// For each axis, its part of every facet's normal.
    normals: Vec<Vec<f64>>,
}

/// A fitted [`PcaHull`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hulls {
    pca: Pca,
    /// Of two classes, only the first needs one.
    hulls: Vec<Hull>,
}

impl Learner for PcaHull {
    type Model = Hulls;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<Hulls> {
        require((1..=4).contains(&self.components), "components", "from 1 to 4")?;
        let pca = Pca::of(data.features(), Components::Count(self.components))?;
        let points = pca.apply(data.features())?;
        let overall = ColumnMoments::of(&points).variances;
        let mut classes = members(data.labels());
        classes.truncate(if data.classes() == 2 { 1 } else { data.classes() });
        let hulls = classes.par_iter().map(|rows| Ok(Hull::around(&points.select_rows(rows)?, &overall)));
        Ok(Hulls { hulls: hulls.collect::<Result<_>>()?, pca })
    }
}

struct Facet {
    /// In ascending order.
    corners: Vec<usize>,
    normal: Vec<f64>,
}

impl Hull {
    /// Grows a tiny cross-polytope at the mean by one point at a time, the farthest first.
    fn around(rows: &Features, overall_variances: &[f64]) -> Self {
        let ColumnMoments { means, variances, .. } = ColumnMoments::of(rows);
        let axes = rows.columns();
        let units =
            variances.iter().zip(overall_variances).map(|(own, overall)| own.max(1e-6 * overall).sqrt()).collect_vec();
        let mut values = vec![0.0; 2 * axes * axes];
        (0..2 * axes).for_each(|corner| {
            values[corner * axes + corner / 2] = if corner % 2 == 0 { THICKNESS } else { -THICKNESS }
        });
        rows.iter().for_each(|row| values.extend((0..axes).map(|axis| (row[axis] - means[axis]) / units[axis])));
        let point = |index: usize| &values[index * axes..][..axes];
        let facet = |corners: Vec<usize>| {
            let normal = Mat::from_fn(axes, axes, |corner, axis| point(corners[corner])[axis])
                .partial_piv_lu()
                .solve(Col::<f64>::ones(axes));
            Facet { corners, normal: normal.iter().copied().collect() }
        };
        let mut facets =
            (0..axes).map(|axis| [2 * axis, 2 * axis + 1]).multi_cartesian_product().map(facet).collect_vec();
        let norms = (2 * axes..2 * axes + rows.rows()).map(|index| (dot(point(index), point(index)).to_bits(), index));
        let mut by_norm = BinaryHeap::from_iter(norms);
        let mut steepest = f64::INFINITY;
        // Once points are nearer than every facet, the rest are all inside.
        while let Some((_, index)) = by_norm.pop().filter(|&(norm, _)| f64::from_bits(norm) * steepest > 1.0) {
            let seen = facets.extract_if(.., |facet| dot(&facet.normal, point(index)) > 1.0 + SLACK).collect_vec();
            if seen.is_empty() {
                continue;
            }
            let ridges = seen
                .iter()
                .flat_map(|facet| facet.corners.iter().copied().combinations(axes - 1))
                .sorted()
                .dedup_with_count();
            let horizon = ridges.filter(|(count, _)| count % 2 == 1);
            facets.extend(
                horizon
                    .map(|(_, ridge)| facet(ridge.into_iter().merge([index]).collect()))
                    .filter(|facet| dot(&facet.normal, &facet.normal).is_finite()),
            );
            steepest = facets.iter().map(|facet| dot(&facet.normal, &facet.normal)).fold(0.0, f64::max);
        }
        Self {
            centre: means,
            normals: (0..axes)
                .map(|axis| facets.iter().map(|facet| facet.normal[axis] / units[axis]).collect())
                .collect(),
        }
    }

    /// The factor by which the hull must grow about its centre to reach `point`: up to 1 inside it.
    #[inline(always)]
    fn reach(&self, point: &[f64], heights: &mut Vec<f64>) -> f64 {
        heights.clear();
        heights.resize(self.normals[0].len(), 0.0);
        for ((value, centre), normals) in point.iter().zip(&self.centre).zip(&self.normals) {
            add_scaled(heights, value - centre, normals);
        }
        arg_max(heights).1
    }
}

impl Classifier for Hulls {
    fn columns(&self) -> usize {
        self.pca.columns()
    }

    fn classes(&self) -> usize {
        self.hulls.len().max(2)
    }

    fn scale(&self) -> ScoreScale {
        ScoreScale::Margin
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        let points = self.pca.apply(features)?;
        Ok(points.map_blocks(1024, self.classes(), |block, scores| {
            let mut heights = Vec::new();
            for (point, scores) in block.chunks_exact(points.columns()).zip(scores.chunks_exact_mut(self.classes())) {
                scores
                    .iter_mut()
                    .zip(&self.hulls)
                    .for_each(|(score, hull)| *score = -vectorised!(hull.reach(point, &mut heights)));
                scores[0] += 1.0 + 10.0 * SLACK;
                let best = arg_max(&scores[1..]).1;
                scores[1..].iter_mut().for_each(|score| *score -= best);
            }
        }))
    }

    fn check(&self) -> Result<()> {
        self.pca.check()?;
        let fits = |hull: &Hull| {
            [hull.centre.len(), hull.normals.len()] == [self.pca.components(); 2]
                && hull.normals.iter().map(Vec::len).all_equal()
        };
        consistent(!self.hulls.is_empty() && self.hulls.iter().all(fits), "a hull is malformed")
    }
}
