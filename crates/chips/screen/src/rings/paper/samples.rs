//! The paper's samples, and its steps from clusters to a classifier.

use itertools::Itertools;
use laocoon_core::Moments;
use laocoon_learn::attack::{Attack, SignSteps};
use laocoon_learn::cluster::{Cluster, Clusterer, bootstrap_stability, cores, silhouettes};
use laocoon_learn::{AdaBoost, Classifier, Components, Dataset, Learner, Pca, Result, Trees, standardise};
use laocoon_tables::stats::{Welch, mean, median};
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};

use crate::ScreenError;
use crate::rings::features::{FeaturePlan, FeatureSet, Normalisation};
use crate::rings::pattern::{Pattern, stack};

/// The paper leaves the width of its moving average open.
const SMOOTHING: usize = 5;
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
    /// How slow and how restless each sample is, before any normalisation.
    symptoms: [Array1<f64>; 2],
}

/// Each column at mean 0 and deviation 1, with gaps at its median.
pub(super) fn standardised(mut features: Array2<f64>) -> Result<Array2<f64>> {
    for mut column in features.columns_mut().into_iter().filter(|column| column.sum().is_nan()) {
        let usual = Some(median(column.iter().copied())).filter(|usual| !usual.is_nan()).unwrap_or(0.0);
        column.mapv_inplace(|value| if value.is_nan() { usual } else { value });
    }
    standardise(features.view())
}

/// Each ring's mean slowness and its deviation, as logarithms, a row for each chip.
pub(super) fn symptoms(chips: &[ArrayView2<f64>]) -> [Array2<f64>; 2] {
    let moments = |chip: &ArrayView2<f64>| {
        chip.map_axis(Axis(0), |ring| ring.iter().copied().filter(|value| !value.is_nan()).collect::<Moments>())
    };
    let moments = chips.iter().map(moments).collect_vec();
    let measures: [fn(Moments) -> f64; 2] =
        [|ring| -ring.mean().ln(), |ring| (ring.variance().sqrt() / ring.mean() + 1e-9).ln()];
    measures.map(|measure| {
        stack(
            moments.iter().map(|chip| chip.mapv(measure)).collect_vec().iter().map(|row| row.view()),
            chips[0].ncols(),
        )
    })
}

impl Samples {
    pub fn new(chips: &[ArrayView2<f64>], sample: Sample, normalise: bool) -> Result<Self, ScreenError> {
        if sample == Sample::Ring && chips.iter().any(|chip| chip.nrows() < 3) {
            return Err(ScreenError::TooFewRingReadings);
        }
        let rows = standardised(sample.plan(normalise).matrix(chips)?)?;
        let maps = symptoms(chips);
        Ok(match sample {
            Sample::Ring => {
                Self { rows, per_chip: chips[0].ncols(), symptoms: maps.map(|map| map.into_iter().collect()) }
            }
            Sample::Chip => {
                let rows = Pca::fit(rows.view(), Components::Share(VARIANCE_KEPT))?.transform(rows.view())?;
                Self { rows, per_chip: 1, symptoms: maps.map(|map| Pattern::median(map.view()).levels(map.view())) }
            }
        })
    }

    /// Whether each sample is in the Trojan one of two clusters.
    pub fn cluster(&self, clusterer: Clusterer, seed: u64) -> Result<Vec<bool>> {
        let second =
            clusterer.cluster(self.rows.view(), 2, seed)?.into_iter().map(|cluster| cluster == 1).collect_vec();
        let second_is_trojan = self.looks_infected(&second);
        Ok(second.into_iter().map(|second| second == second_is_trojan).collect())
    }

    /// Whether a group looks more infected than the rest. The paper looks at the labels; here a Trojan
    /// slows rings and unsettles them, and whichever tells the two apart more clearly decides.
    pub fn looks_infected(&self, members: &[bool]) -> bool {
        let contrast = |symptom: &Array1<f64>| {
            let side = |wanted: bool| {
                symptom
                    .iter()
                    .zip(members)
                    .filter(move |(value, member)| **member == wanted && !value.is_nan())
                    .map(|(&value, _)| value)
            };
            match Welch::new(&side(true).collect(), &side(false).collect()) {
                Some(Welch::Test { t, .. }) => t,
                _ => (mean(side(true)) - mean(side(false))) / symptom.std(0.0),
            }
        };
        let clearest =
            self.symptoms.iter().map(contrast).filter(|t| !t.is_nan()).max_by(|a, b| a.abs().total_cmp(&b.abs()));
        clearest.is_some_and(|t| t > 0.0)
    }

    /// The samples at or above their cluster's median silhouette and median stability (Equation 13).
    pub fn seeds(&self, flags: &[bool], seed: u64) -> Result<Vec<usize>> {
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
        Ok(kept.into_iter().positions(|kept| kept).collect())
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
