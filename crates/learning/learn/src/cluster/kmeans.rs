//! Lloyd's algorithm, with Hamerly's (2010) bounds to skip the rows that cannot change cluster.

use itertools::Itertools;
use ndarray::{Array2, ArrayView2};
use rand::Rng;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;

use super::{Cluster, checked};
use crate::error::{Result, require_count};
use crate::features::Features;
use crate::numeric::{ColumnMoments, add_scaled, squared_distance, vectorised};
use crate::random::{Generator, generator};

const BLOCK: usize = 4096;
const MOST_STEPS: usize = 300;
/// Steps end when the centres' squared movement is this share of a column's mean variance.
const TOLERANCE: f64 = 1e-4;

/// Where the centres start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// At rows drawn at random: plain k-means.
    Random,
    /// At rows drawn far from each other: greedy k-means++.
    PlusPlus,
}

#[derive(Clone, Copy, Debug)]
pub struct KMeans {
    pub start: Start,
    /// The tightest of this many runs is kept.
    pub restarts: usize,
}

impl Default for KMeans {
    fn default() -> Self {
        Self { start: Start::PlusPlus, restarts: 10 }
    }
}

/// The outcome of k-means.
#[derive(Clone, Debug)]
pub struct Centres {
    /// Clusters by columns.
    pub centres: Array2<f64>,
    /// Each row's nearest centre.
    pub labels: Vec<usize>,
    /// The sum of the squared distances to those centres.
    pub inertia: f64,
}

impl Centres {
    /// The nearest centre of each of other rows.
    pub fn predict(&self, matrix: ArrayView2<f64>) -> Result<Vec<usize>> {
        let features = Features::new(matrix)?;
        let centres = Features::new(self.centres.view())?;
        features.require_columns(centres.columns())?;
        Ok(nearest_centres(&features, centres.values()))
    }
}

impl KMeans {
    pub fn fit(&self, matrix: ArrayView2<f64>, clusters: usize, seed: u64) -> Result<Centres> {
        self.best_run(&checked(matrix, clusters)?, clusters, seed)
    }

    fn best_run(&self, features: &Features, clusters: usize, seed: u64) -> Result<Centres> {
        require_count(self.restarts, "restarts")?;
        let moments = ColumnMoments::of(features);
        let run = |restart| {
            let random = &mut generator(seed, restart);
            let rows = match self.start {
                Start::Random => rand::seq::index::sample(random, features.rows(), clusters).into_vec(),
                Start::PlusPlus => spread_rows(features, clusters, random),
            };
            lloyd(features, rows.iter().flat_map(|&row| features.row(row)).copied().collect(), &moments)
        };
        let best = (0..self.restarts).into_par_iter().map(run).min_by(|a, b| a.inertia.total_cmp(&b.inertia));
        let mut best = best.expect("at least one restart");
        // The runs' own figures save a pass each, but lose digits where clusters are tight.
        let distance =
            |(row, &label): (&[f64], &usize)| squared_distance(row, best.centres.row(label).as_slice().expect("a row"));
        best.inertia = features.iter().zip(&best.labels).map(distance).sum();
        Ok(best)
    }
}

impl Cluster for KMeans {
    fn assign(&self, features: &Features, clusters: usize, seed: u64) -> Result<Vec<usize>> {
        Ok(self.best_run(features, clusters, seed)?.labels)
    }
}

fn spread_rows(features: &Features, clusters: usize, random: &mut Generator) -> Vec<usize> {
    let distances_to =
        |row| features.map_rows(1, |other, output| output[0] = squared_distance(other, features.row(row)));
    let mut chosen = vec![random.random_range(0..features.rows())];
    let mut nearest = distances_to(chosen[0]);
    while chosen.len() < clusters {
        let Ok(odds) = WeightedIndex::new(&nearest) else {
            chosen.resize(clusters, chosen[0]);
            break;
        };
        let trials = (0..2 + (clusters as f64).ln() as usize).map(|_| {
            let row = random.sample(&odds);
            let mut distances = distances_to(row);
            distances.iter_mut().zip(&nearest).for_each(|(distance, known)| *distance = known.min(*distance));
            (distances.iter().sum::<f64>(), row, distances)
        });
        let (_, row, distances) = trials.min_by(|a, b| a.0.total_cmp(&b.0)).expect("two trials or more");
        chosen.push(row);
        nearest = distances;
    }
    chosen
}

/// A row's centre, and at least how much farther every other centre is.
#[derive(Clone, Copy)]
pub(super) struct Membership {
    pub centre: usize,
    lead: f64,
}

#[inline(always)]
pub(super) fn nearest_centre(row: &[f64], centres: &[f64]) -> Membership {
    let mut centre = 0;
    let mut best = f64::INFINITY;
    let mut second = f64::INFINITY;
    for (index, candidate) in centres.chunks_exact(row.len()).enumerate() {
        let distance = squared_distance(row, candidate);
        centre = if distance < best { index } else { centre };
        (best, second) = (best.min(distance), second.min(best.max(distance)));
    }
    Membership { centre, lead: second.sqrt() - best.sqrt() }
}

pub(super) fn nearest_centres(features: &Features, centres: &[f64]) -> Vec<usize> {
    let rows = features.values().par_chunks(features.columns()).with_min_len(BLOCK);
    rows.map(|row| vectorised!(nearest_centre(row, centres).centre)).collect()
}

fn lloyd(features: &Features, mut centres: Vec<f64>, moments: &ColumnMoments) -> Centres {
    let columns = features.columns();
    let variance = moments.variances.iter().sum::<f64>();
    let tolerance = TOLERANCE * variance / columns as f64;
    let clusters = centres.len() / columns;
    let mut members = vec![Membership { centre: clusters, lead: 0.0 }; features.rows()];
    // Each cluster's column sums and count; rows start in an extra cluster.
    let mut totals = vec![0.0; (clusters + 1) * (columns + 1)];
    let mut lost_lead = vec![0.0; clusters + 1];
    let mut settled = false;
    for step in 1.. {
        let changes: Vec<Vec<f64>> = members
            .par_chunks_mut(BLOCK)
            .zip(features.values().par_chunks(BLOCK * columns))
            .map(|(members, rows)| vectorised!(reassign(members, rows, &centres, &lost_lead)))
            .collect();
        changes.iter().for_each(|change| add_scaled(&mut totals, 1.0, change));
        if settled {
            break;
        }
        let mut moved = centres.clone();
        for (centre, totals) in moved.chunks_exact_mut(columns).zip(totals.chunks_exact(columns + 1)) {
            if totals[columns] > 0.0 {
                centre.iter_mut().zip(totals).for_each(|(value, sum)| *value = sum / totals[columns]);
            } else {
                let distance = |row: usize| {
                    squared_distance(features.row(row), &centres[members[row].centre * columns..][..columns])
                };
                let farthest = (0..features.rows()).map(distance).position_max_by(f64::total_cmp);
                centre.copy_from_slice(features.row(farthest.expect("a row")));
            }
        }
        let shifts = moved
            .chunks_exact(columns)
            .zip(centres.chunks_exact(columns))
            .map(|(a, b)| squared_distance(a, b).sqrt())
            .collect_vec();
        for (cluster, lost) in lost_lead.iter_mut().enumerate().take(clusters) {
            *lost = shifts[cluster]
                + (0..clusters).filter(|&other| other != cluster).fold(0.0, |top, other| shifts[other].max(top));
        }
        settled = step == MOST_STEPS || squared_distance(&moved, &centres) <= tolerance;
        centres = moved;
    }
    let labels = members.iter().map(|member| member.centre).collect_vec();
    let mut inertia = variance * moments.weight;
    for (centre, totals) in centres.chunks_exact(columns).zip(totals.chunks_exact(columns + 1)) {
        let mean = totals[..columns].iter().map(|sum| sum / totals[columns].max(1.0)).collect_vec();
        inertia += totals[columns] * (squared_distance(&mean, centre) - squared_distance(&mean, &moments.means));
    }
    Centres { centres: Array2::from_shape_vec((clusters, columns), centres).expect("whole centres"), labels, inertia }
}

/// Moves rows to their nearest centres, and returns the change in each cluster's totals.
#[inline(always)]
fn reassign(members: &mut [Membership], rows: &[f64], centres: &[f64], lost_lead: &[f64]) -> Vec<f64> {
    let columns = rows.len() / members.len();
    let mut change = vec![0.0; lost_lead.len() * (columns + 1)];
    for (member, row) in members.iter_mut().zip(rows.chunks_exact(columns)) {
        member.lead -= lost_lead[member.centre];
        if member.lead > 0.0 {
            continue;
        }
        let former = member.centre;
        *member = nearest_centre(row, centres);
        if member.centre != former {
            for (cluster, sign) in [(former, -1.0), (member.centre, 1.0)] {
                let totals = &mut change[cluster * (columns + 1)..][..columns + 1];
                add_scaled(totals, sign, row);
                totals[columns] += sign;
            }
        }
    }
    change
}
