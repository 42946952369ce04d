use rand::Rng;

use super::Cluster;
use super::kmeans::{nearest_centre, nearest_centres};
use crate::error::{Result, require, require_count};
use crate::features::Features;
use crate::numeric::{exp, vectorised};
use crate::random::generator;

/// Kohonen's self-organising map: a chain of units, one for each cluster. Each step draws a row and
/// pulls its nearest unit towards it, and that unit's neighbours less; both pulls fade linearly.
#[derive(Clone, Copy, Debug)]
pub struct SelfOrganisingMap {
    pub steps_per_unit: usize,
    pub learning_rate: f64,
}

impl Default for SelfOrganisingMap {
    fn default() -> Self {
        Self { steps_per_unit: 500, learning_rate: 0.5 }
    }
}

impl Cluster for SelfOrganisingMap {
    fn assign(&self, features: &Features, clusters: usize, seed: u64) -> Result<Vec<usize>> {
        require_count(self.steps_per_unit, "steps_per_unit")?;
        require(self.learning_rate > 0.0 && self.learning_rate <= 1.0, "learning_rate", "above 0 and up to 1")?;
        let random = &mut generator(seed, 0);
        let start = rand::seq::index::sample(random, features.rows(), clusters);
        let mut units: Vec<f64> = start.iter().flat_map(|row| features.row(row)).copied().collect();
        let steps = self.steps_per_unit * clusters;
        vectorised!(for step in 0..steps {
            let left = 1.0 - step as f64 / steps as f64;
            let radius = left * clusters as f64 / 2.0;
            let row = features.row(random.random_range(0..features.rows()));
            let winner = nearest_centre(row, &units).centre;
            for (place, unit) in units.chunks_exact_mut(row.len()).enumerate() {
                let pull = self.learning_rate * left * exp(-0.5 * (place.abs_diff(winner) as f64 / radius).powi(2));
                unit.iter_mut().zip(row).for_each(|(weight, value)| *weight += pull * (value - *weight));
            }
        });
        Ok(nearest_centres(features, &units))
    }
}
