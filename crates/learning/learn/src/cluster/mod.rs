//! Clustering, and measures of how firmly each row belongs to its cluster.

mod agnes;
mod kmeans;
mod quality;
mod som;
mod spectral;
mod ward;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

pub use agnes::{Agnes, Linkage};
pub use kmeans::{Centres, KMeans, Start};
pub use quality::{bootstrap_stability, cores, silhouettes};
pub use som::SelfOrganisingMap;
pub use spectral::Spectral;

use crate::error::{Result, at_least, at_most, require};
use crate::features::Features;

/// The most rows for the methods that keep a number for every pair: 7 GB at this size.
const MOST_PAIRED_ROWS: usize = 30_000;

/// Settings that split rows into clusters.
pub trait Cluster: Sync {
    /// Each row's cluster, for a checked matrix with at least `clusters` rows.
    /// Methods implement this; callers use [`Self::cluster`].
    fn assign(&self, features: &Features, clusters: usize, seed: u64) -> Result<Vec<usize>>;

    /// Each row's cluster, numbered in order of first appearance.
    /// Rows that are all alike may fill fewer than `clusters`.
    fn cluster(&self, matrix: ArrayView2<f64>, clusters: usize, seed: u64) -> Result<Vec<usize>> {
        let labels = self.assign(&checked(matrix, clusters)?, clusters, seed)?;
        Ok(crate::validate::renumber(labels))
    }
}

fn checked(matrix: ArrayView2<f64>, clusters: usize) -> Result<Features> {
    let features = Features::new(matrix)?;
    require(clusters > 0, "clusters", "at least 1")?;
    at_least(features.rows(), clusters, "clustering", "rows")?;
    Ok(features)
}

fn require_pairs_fit(features: &Features, method: &'static str) -> Result<()> {
    at_most(features.rows(), MOST_PAIRED_ROWS, method, "rows")
}

/// The five clusterers by name, each at its default settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Clusterer {
    Agnes,
    KMeans,
    KMeansPlusPlus,
    Spectral,
    Som,
}

impl Clusterer {
    pub const ALL: [Self; 5] = [Self::Agnes, Self::KMeans, Self::KMeansPlusPlus, Self::Spectral, Self::Som];

    pub fn name(self) -> &'static str {
        match self {
            Self::Agnes => "agnes",
            Self::KMeans => "k-means",
            Self::KMeansPlusPlus => "k-means-plus-plus",
            Self::Spectral => "spectral",
            Self::Som => "som",
        }
    }
}

impl Cluster for Clusterer {
    fn assign(&self, features: &Features, clusters: usize, seed: u64) -> Result<Vec<usize>> {
        let method: &dyn Cluster = match self {
            Self::Agnes => &Agnes::default(),
            Self::KMeans => &KMeans { start: Start::Random, ..KMeans::default() },
            Self::KMeansPlusPlus => &KMeans::default(),
            Self::Spectral => &Spectral::default(),
            Self::Som => &SelfOrganisingMap::default(),
        };
        method.assign(features, clusters, seed)
    }
}
