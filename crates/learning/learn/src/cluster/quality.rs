use std::cmp::Reverse;

use itertools::Itertools;
use ndarray::ArrayView2;
use rand::Rng;
use rayon::prelude::*;

use super::Cluster;
use crate::error::{Result, at_least, require_count, same_length};
use crate::features::Features;
use crate::numeric::{Points, blocks, median};
use crate::random::generator;
use crate::validate::{members, renumber};

/// Each row's silhouette, from -1 to 1: how much nearer its own cluster is than the next, by mean
/// distance. A row alone in its cluster has 0.
pub fn silhouettes(matrix: ArrayView2<f64>, labels: &[usize]) -> Result<Vec<f64>> {
    const TILE: usize = 1024;
    let features = Features::new(matrix)?;
    same_length(features.rows(), labels.len(), "labels")?;
    let labels = renumber(labels);
    let clusters = members(&labels);
    at_least(clusters.len(), 2, "a silhouette", "clusters")?;
    // With each cluster's rows together, its distances are one run to add up.
    let order = clusters.concat();
    let points = Points::in_order(&features, order.iter().copied());
    let ordered: Vec<f64> = blocks(order.len(), 48)
        .flat_map_iter(|block| {
            let mut sums = vec![0.0; block.len() * clusters.len()];
            let mut tile = vec![0.0; block.len() * TILE.min(order.len())];
            let mut first = 0;
            for (cluster, rows) in clusters.iter().enumerate() {
                for width in rows.chunks(TILE).map(<[usize]>::len) {
                    let tile = &mut tile[..block.len() * width];
                    points.distances(block.clone(), first..first + width, tile, f64::sqrt);
                    for (sums, distances) in sums.chunks_exact_mut(clusters.len()).zip(tile.chunks_exact(width)) {
                        sums[cluster] += ndarray::aview1(distances).sum();
                    }
                    first += width;
                }
            }
            sums.chunks_exact(clusters.len())
                .zip(block)
                .map(|(sums, at)| silhouette(sums, labels[order[at]], &clusters))
                .collect_vec()
        })
        .collect();
    let mut values = vec![0.0; order.len()];
    order.iter().zip(ordered).for_each(|(&row, value)| values[row] = value);
    Ok(values)
}

fn silhouette(distance_sums: &[f64], own: usize, clusters: &[Vec<usize>]) -> f64 {
    let others = (0..clusters.len()).filter(|&cluster| cluster != own);
    let outside =
        others.map(|cluster| distance_sums[cluster] / clusters[cluster].len() as f64).fold(f64::MAX, f64::min);
    let inside = distance_sums[own] / (clusters[own].len() - 1) as f64;
    if clusters[own].len() == 1 || inside == outside { 0.0 } else { (outside - inside) / outside.max(inside) }
}

/// For each row, the share of `runs` in which it stays in its cluster of `labels` when the columns
/// are drawn again with replacement. Clusters are paired off by overlap, the largest first.
pub fn bootstrap_stability(
    method: &impl Cluster,
    matrix: ArrayView2<f64>,
    labels: &[usize],
    runs: usize,
    seed: u64,
) -> Result<Vec<f64>> {
    let features = Features::new(matrix)?;
    same_length(features.rows(), labels.len(), "labels")?;
    require_count(runs, "runs")?;
    let labels = renumber(labels);
    let clusters = members(&labels).len();
    let rerun = |run| {
        let mut random = generator(seed, run);
        let columns = (0..features.columns()).map(|_| random.random_range(0..features.columns())).collect_vec();
        let found = method.cluster(features.select_columns(&columns)?.view(), clusters, random.random())?;
        let mut partners = vec![None; clusters];
        for ((old, new), _) in
            labels.iter().zip(&found).counts().into_iter().sorted_by_key(|&(pair, count)| (Reverse(count), pair))
        {
            if partners[*old].is_none() && !partners.contains(&Some(*new)) {
                partners[*old] = Some(*new);
            }
        }
        Ok(labels.iter().zip(found).map(|(&old, new)| partners[old] == Some(new)).collect_vec())
    };
    let stayed: Vec<Vec<bool>> = (0..runs).into_par_iter().map(rerun).collect::<Result<_>>()?;
    Ok((0..labels.len()).map(|row| stayed.iter().filter(|run| run[row]).count() as f64 / runs as f64).collect())
}

/// Whether each row reaches its own cluster's median of every one of `measures`.
pub fn cores(labels: &[usize], measures: &[&[f64]]) -> Result<Vec<bool>> {
    let clusters = members(&renumber(labels));
    let mut kept = vec![true; labels.len()];
    for measure in measures {
        same_length(labels.len(), measure.len(), "measures")?;
        for rows in &clusters {
            let middle = median(&mut rows.iter().map(|&row| measure[row]).collect_vec());
            rows.iter().for_each(|&row| kept[row] &= measure[row] >= middle);
        }
    }
    Ok(kept)
}
