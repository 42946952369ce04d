use rayon::prelude::*;

use super::{Cluster, require_pairs_fit};
use crate::error::Result;
use crate::features::Features;
use crate::numeric::Points;

/// How the distance between two clusters is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    /// By the variance that merging them adds.
    #[default]
    Ward,
    Average,
    Complete,
    Single,
}

/// Agglomerative nesting: merges the two nearest clusters until few enough are left.
#[derive(Clone, Copy, Debug, Default)]
pub struct Agnes {
    pub linkage: Linkage,
}

impl Cluster for Agnes {
    fn assign(&self, features: &Features, clusters: usize, _seed: u64) -> Result<Vec<usize>> {
        require_pairs_fit(features, "AGNES")?;
        let rows = features.rows();
        let method = match self.linkage {
            Linkage::Ward => kodama::Method::Ward,
            Linkage::Average => kodama::Method::Average,
            Linkage::Complete => kodama::Method::Complete,
            Linkage::Single => kodama::Method::Single,
        };
        let dendrogram = kodama::linkage(&mut pair_distances(features), rows, method);
        // Merge `step` makes node `rows + step`; undoing the merges hands each root's number down.
        let mut roots: Vec<usize> = (0..2 * rows).collect();
        for (step, merge) in dendrogram.steps()[..rows - clusters].iter().enumerate().rev() {
            roots[merge.cluster1] = roots[rows + step];
            roots[merge.cluster2] = roots[rows + step];
        }
        roots.truncate(rows);
        Ok(roots)
    }
}

/// The distance from each row to each later one.
fn pair_distances(features: &Features) -> Vec<f64> {
    const BLOCK: usize = 48;
    let (points, rows) = (Points::new(features), features.rows());
    let mut distances = vec![0.0; rows * (rows - 1) / 2];
    let mut rest = distances.as_mut_slice();
    let parts: Vec<_> = (0..rows)
        .step_by(BLOCK)
        .map(|start| {
            let block = start..rows.min(start + BLOCK);
            let pairs: usize = block.clone().map(|row| rows - row - 1).sum();
            (block, rest.split_off_mut(..pairs).expect("room for every pair"))
        })
        .collect();
    parts.into_par_iter().for_each_init(Vec::new, |full, (block, mut output)| {
        let width = rows - block.start;
        full.resize(block.len() * width, 0.0);
        points.distances(block.clone(), block.start..rows, full, f64::sqrt);
        for (offset, row) in full.chunks_exact(width).enumerate() {
            let later = &row[offset + 1..];
            output.split_off_mut(..later.len()).expect("room for every pair").copy_from_slice(later);
        }
    });
    distances
}
