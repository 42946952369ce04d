use rayon::prelude::*;

use super::{Cluster, KMeans, require_pairs_fit};
use crate::error::{Result, require_positive};
use crate::features::Features;
use crate::numeric::{Points, exp, leading_eigen};
use crate::random::generator;

/// Normalised-cut spectral clustering (Shi and Malik, 2000) on affinities `exp(-gamma × distance²)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spectral {
    /// By default, 1 over the mean squared distance between rows, which suits any unit and width.
    pub gamma: Option<f64>,
}

impl Cluster for Spectral {
    fn assign(&self, features: &Features, clusters: usize, seed: u64) -> Result<Vec<usize>> {
        const BLOCK: usize = 48;
        require_pairs_fit(features, "spectral clustering")?;
        let points = Points::new(features);
        let rows = features.rows();
        if points.mean_squared_distance() < f64::MIN_POSITIVE {
            return Ok(vec![0; rows]);
        }
        let gamma = self.gamma.unwrap_or(points.mean_squared_distance().recip());
        require_positive(gamma, "gamma")?;
        let mut affinity = vec![0.0; rows * rows];
        let mut scales = vec![0.0; rows];
        affinity.par_chunks_mut(BLOCK * rows).zip(scales.par_chunks_mut(BLOCK)).enumerate().for_each(
            |(block, (affinity, scales))| {
                let first = block * BLOCK;
                points.distances(first..first + scales.len(), 0..rows, affinity, |squared| exp(-gamma * squared));
                for (offset, (row, scale)) in affinity.chunks_exact_mut(rows).zip(scales).enumerate() {
                    row[first + offset] = 0.0;
                    // The floor keeps a row with no neighbours from swamping the embedding.
                    *scale = ndarray::aview1(row).sum().max(1e-100).sqrt().recip();
                }
            },
        );
        affinity.par_chunks_mut(rows).zip(&scales).with_min_len(BLOCK).for_each(|(row, own)| {
            row.iter_mut().zip(&scales).for_each(|(value, other)| *value *= own * other);
        });
        let (_, vectors) = leading_eigen(&affinity, rows, clusters, 1.0, &mut generator(seed, usize::MAX))?;
        let embedding =
            (0..rows * clusters).map(|at| vectors[at % clusters * rows + at / clusters] * scales[at / clusters]);
        KMeans::default().assign(&Features::from_rows(embedding.collect(), clusters)?, clusters, seed)
    }
}
