use rayon::prelude::*;

use super::{Cluster, require_pairs_fit, ward};
use crate::error::Result;
use crate::features::Features;
use crate::numeric::Points;
use crate::validate::Sets;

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
        // Each distance costs a pass over the columns, and the centres' way measures each pair several times.
        let tall = self.linkage == Linkage::Ward && features.rows() > 1000 && features.rows() > 20 * features.columns();
        let merges = tall.then(|| ward::merges(features)).flatten().unwrap_or_else(|| self.merges(features));
        let mut sets = Sets::new(features.rows());
        merges[..features.rows() - clusters].iter().for_each(|&(a, b)| sets.join(a, b));
        Ok(sets.numbered())
    }
}

impl Agnes {
    /// A row from each side of every merge, in order.
    fn merges(self, features: &Features) -> Vec<(usize, usize)> {
        let method = match self.linkage {
            Linkage::Ward => kodama::Method::Ward,
            Linkage::Average => kodama::Method::Average,
            Linkage::Complete => kodama::Method::Complete,
            Linkage::Single => kodama::Method::Single,
        };
        let dendrogram = kodama::linkage(&mut pair_distances(features), features.rows(), method);
        // Each merge makes the next node.
        let mut row_of_node: Vec<usize> = (0..features.rows()).collect();
        let rows_of = |step: &kodama::Step<f64>| {
            row_of_node.push(row_of_node[step.cluster1]);
            (row_of_node[step.cluster1], row_of_node[step.cluster2])
        };
        dendrogram.steps().iter().map(rows_of).collect()
    }
}

/// The distance from each row to each later one.
fn pair_distances(features: &Features) -> Vec<f64> {
    const BLOCK: usize = 48;
    let points = Points::new(features);
    let rows = features.rows();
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

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use ndarray::Array2;

    use super::*;
    use crate::conformance::blobs;

    #[test]
    fn ward_from_centres_makes_the_same_merges() {
        let (matrix, _) = blobs(1100, 3, 1.0, 0);
        let features = Features::new(matrix.view()).unwrap();
        let mut ours = Sets::new(1100);
        let mut theirs = Sets::new(1100);
        for (a, b) in ward::merges(&features).unwrap().into_iter().zip_eq(Agnes::default().merges(&features)) {
            ours.join(a.0, a.1);
            theirs.join(b.0, b.1);
            assert!(ours.root(b.0) == ours.root(b.1) && theirs.root(a.0) == theirs.root(a.1));
        }
    }

    #[test]
    fn rows_that_all_tie_fall_back_on_the_table_of_pairs() {
        let matrix = Array2::from_shape_fn((1100, 2), |(row, _)| (row % 2) as f64);
        assert_eq!(ward::merges(&Features::new(matrix.view()).unwrap()), None);
        assert!(Agnes::default().cluster(matrix.view(), 2, 0).unwrap().into_iter().eq((0..1100).map(|row| row % 2)));
    }
}
