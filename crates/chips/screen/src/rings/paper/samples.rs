//! The paper's samples, and its steps from clusters to a classifier.

use itertools::Itertools;
use laocoon_learn::attack::{Attack, SignSteps};
use laocoon_learn::cluster::{Cluster, Clusterer, bootstrap_stability, cores, silhouettes};
use laocoon_learn::{AdaBoost, Classifier, Components, Dataset, Learner, Pca, Result, Trees, standardise};
use laocoon_tables::stats::median;
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};

use super::symptoms;
use crate::ScreenError;
use crate::rings::features::{FeaturePlan, FeatureSet, Normalisation};

/// The paper leaves the width of its moving average open.
pub const SMOOTHING: usize = 5;
const VARIANCE_KEPT: f64 = 0.95;
const BOOTSTRAP_RUNS: usize = 50;
/// The share of rows that Algorithm 2 must beat at the budget that adversarial training uses.
pub const ATTACK_SUCCESS: f64 = 0.99;

/// The paper clusters whole chips in its section 6, and single rings in its sections 4 and 5.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sample {
    #[default]
    Chip,
    Ring,
}

impl Sample {
    pub fn plan(self, normalise: bool) -> FeaturePlan {
        let (set, normalisation) = match self {
            Self::Chip => (FeatureSet::Correlations, Normalisation::Chip),
            Self::Ring => (FeatureSet::Rings, Normalisation::Reading),
        };
        FeaturePlan {
            set,
            normalisation: if normalise { normalisation } else { Normalisation::None },
            smoothing: SMOOTHING,
        }
    }
}

pub struct Samples {
    /// Standardised features; for chips, their principal components.
    pub rows: Array2<f64>,
    /// Rows of one chip follow each other.
    pub per_chip: usize,
    /// Standardised measures that a Trojan raises, a row for each sample.
    symptoms: Array2<f64>,
}

/// How firmly each sample belongs to its cluster, and the samples that pass Equation 13.
pub struct Seeds {
    pub silhouettes: Vec<f64>,
    pub stability: Vec<f64>,
    pub rows: Vec<usize>,
}

/// Each column at mean 0 and deviation 1, with gaps at its median.
pub(super) fn standardised(mut features: Array2<f64>) -> Result<Array2<f64>> {
    for mut column in features.columns_mut().into_iter().filter(|column| column.sum().is_nan()) {
        let usual = Some(median(column.iter().copied())).filter(|usual| !usual.is_nan()).unwrap_or(0.0);
        column.mapv_inplace(|value| if value.is_nan() { usual } else { value });
    }
    standardise(features.view())
}

/// Each of a ring's features after Algorithm 1, the deviation first, as a map with a row for each chip.
pub(super) fn ring_feature_maps(chips: &[ArrayView2<f64>]) -> Result<Vec<Array2<f64>>, ScreenError> {
    let features = Sample::Ring.plan(true).matrix(chips)?;
    let shape = (chips.len(), chips[0].ncols());
    let maps = features
        .columns()
        .into_iter()
        .map(|feature| feature.to_shape(shape).expect("a row for each ring").into_owned());
    Ok(maps.collect())
}

impl Samples {
    pub fn new(chips: &[ArrayView2<f64>], sample: Sample, normalise: bool) -> Result<Self, ScreenError> {
        if sample == Sample::Ring && chips.iter().any(|chip| chip.nrows() < 3) {
            return Err(ScreenError::TooFewRingReadings);
        }
        let rows = standardised(sample.plan(normalise).matrix(chips)?)?;
        Ok(match sample {
            Sample::Ring => {
                // A ring's features hold nothing of its speed, so its cluster says nothing of it. Besides, speed is
                // mostly its chip's, and a few chips differ by chance. Only the deviation names these clusters.
                let symptoms = rows.slice(s![.., ..1]).to_owned();
                Self { rows, per_chip: chips[0].ncols(), symptoms }
            }
            Sample::Chip => {
                let rows = Pca::fit(rows.view(), Components::Share(VARIANCE_KEPT))?.transform(rows.view())?;
                let symptoms = standardised(symptoms::of_chips(chips, ring_feature_maps(chips)?[0].view()))?;
                Self { rows, per_chip: 1, symptoms: symptoms::in_clean_spreads(symptoms) }
            }
        })
    }

    /// Whether each sample is outside the cleanest of so many clusters.
    pub fn cluster(&self, clusterer: Clusterer, clusters: usize, seed: u64) -> Result<Vec<bool>> {
        Ok(self.outside_cleanest(&clusterer.cluster(self.rows.view(), clusters, seed)?))
    }

    pub(super) fn outside_cleanest(&self, clusters: &[usize]) -> Vec<bool> {
        let clean = self.cleanest(clusters);
        clusters.iter().map(|&cluster| cluster != clean).collect()
    }

    /// Which of the samples' clusters looks least like a Trojan's.
    pub fn cleanest(&self, clusters: &[usize]) -> usize {
        symptoms::cleanest(self.symptoms.view(), clusters)
    }

    /// The samples at or above their cluster's median silhouette and median stability (Equation 13).
    pub fn seeds(&self, flags: &[bool], seed: u64) -> Result<Seeds> {
        let clusters = flags.iter().map(|&flag| usize::from(flag)).collect_vec();
        let silhouettes = silhouettes(self.rows.view(), &clusters)?;
        let stability = bootstrap_stability(&Clusterer::KMeans, self.rows.view(), &clusters, BOOTSTRAP_RUNS, seed)?;
        let mut kept = cores(&clusters, &[&silhouettes, &stability])?;
        let by_silhouette = cores(&clusters, &[&silhouettes])?;
        // In a small cluster no sample may reach both medians.
        for cluster in 0..2 {
            if !kept.iter().zip(&clusters).any(|(&kept, &own)| kept && own == cluster) {
                (0..kept.len()).filter(|&row| clusters[row] == cluster).for_each(|row| kept[row] = by_silhouette[row]);
            }
        }
        Ok(Seeds { silhouettes, stability, rows: kept.into_iter().positions(|kept| kept).collect() })
    }

    /// AdaBoost on the seeds under their clusters' names, and on `adversarial` rows as Trojans.
    pub fn boost(&self, flags: &[bool], seeds: &[usize], adversarial: ArrayView2<f64>, seed: u64) -> Result<Trees> {
        let rows = concatenate![Axis(0), self.rows.select(Axis(0), seeds), adversarial];
        let labels = seeds
            .iter()
            .map(|&row| usize::from(flags[row]))
            .chain(std::iter::repeat_n(1, adversarial.nrows()))
            .collect_vec();
        AdaBoost::default().fit(&Dataset::new(rows.view(), &labels)?, seed)
    }

    /// Algorithm 2's examples from `sources` against the two clusters' centres, and the budget that they took.
    pub fn adversarial(&self, flags: &[bool], sources: &[usize], seed: u64) -> Result<(Array2<f64>, f64)> {
        let sources = self.rows.select(Axis(0), sources);
        let evasions = SignSteps::default().run(
            &self.nearest_centre(flags),
            sources.view(),
            self.side(flags, false).view(),
            seed,
        )?;
        let budget = evasions.curve().budget_for(ATTACK_SUCCESS).unwrap_or_default();
        Ok((evasions.applied(sources.view(), budget), budget))
    }

    pub fn side(&self, flags: &[bool], flagged: bool) -> Array2<f64> {
        self.rows.select(Axis(0), &flags.iter().positions(|&flag| flag == flagged).collect_vec())
    }

    /// How k-means would judge new rows.
    pub fn nearest_centre(&self, flags: &[bool]) -> impl Fn(ArrayView2<f64>) -> Result<Vec<bool>> + Sync + use<> {
        let [clean, trojan] = [false, true].map(|flagged| {
            self.side(flags, flagged).mean_axis(Axis(0)).unwrap_or_else(|| Array1::zeros(self.rows.ncols()))
        });
        let direction = &trojan - &clean;
        let middle = (trojan + clean) / 2.0;
        move |rows: ArrayView2<f64>| Ok((&rows - &middle).dot(&direction).iter().map(|&side| side > 0.0).collect())
    }
}

/// A classifier as an oracle.
pub fn verdicts_of(model: &impl Classifier) -> impl Fn(ArrayView2<f64>) -> Result<Vec<bool>> + Sync {
    |rows: ArrayView2<f64>| Ok(model.predict(rows)?.into_iter().map(|class| class > 0).collect())
}
