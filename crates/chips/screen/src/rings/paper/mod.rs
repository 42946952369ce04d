//! The methods of `golden-free-rings`. They split any lot, and hold no false-alarm rate.

mod samples;
mod symptoms;

use itertools::Itertools;
use laocoon_learn::cluster::Clusterer;
use laocoon_tables::stats::mean;
use ndarray::{Array2, ArrayView2, Axis};

pub use self::samples::{ATTACK_SUCCESS, SMOOTHING, Sample, Samples, Seeds, verdicts_of};
use super::checks::Checked;
use super::finding::{Finding, Findings, LOCATIONS};
use super::pattern::Pattern;
use super::result::{Basis, DieMap};
use crate::{ChipReason, ScreenError, Warning};

const MIN_CHIPS: usize = 4;
/// One clean and one infected, as in the paper's section 6.5. Its section 7.2 has four infected ones.
pub const USUAL_CLUSTERS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Clusters(Clusterer),
    /// K-means, then AdaBoost on the clusters' cores.
    PseudoLabels,
    /// The same, trained on adversarial examples too.
    Adversarial,
}

impl Stage {
    pub fn all() -> impl Iterator<Item = Self> {
        Clusterer::ALL.into_iter().map(Self::Clusters).chain([Self::PseudoLabels, Self::Adversarial])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Clusters(clusterer) => clusterer.name(),
            Self::PseudoLabels => "pseudo-labels",
            Self::Adversarial => "adversarial",
        }
    }

    /// Whether each sample is called infected. All of the `clusters` but one are.
    pub fn flags(self, samples: &Samples, clusters: usize, seed: u64) -> laocoon_learn::Result<Vec<bool>> {
        if let Self::Clusters(clusterer) = self {
            return samples.cluster(clusterer, clusters, seed);
        }
        let flags = samples.cluster(Clusterer::KMeans, clusters, seed)?;
        let sources = flags.iter().positions(|&flag| flag && self == Self::Adversarial).collect_vec();
        let model = samples.boost(
            &flags,
            &samples.seeds(&flags, seed)?.rows,
            samples.adversarial(&flags, &sources, seed)?.0.view(),
            seed,
        )?;
        let verdicts = verdicts_of(&model)(samples.rows.view())?;
        if verdicts.iter().all_equal() {
            return Ok(verdicts);
        }
        // A stump on a few seeds can split the lot in quite another way than the clusters did, so its sides are named anew.
        Ok(samples.outside_cleanest(&verdicts.into_iter().map(usize::from).collect_vec()))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PaperMethod {
    pub stage: Stage,
    pub sample: Sample,
    pub clusters: usize,
    /// The paper's normalisation, which also removes any slowing of a whole die.
    pub normalise: bool,
}

/// Each chip's share of flagged samples, from which its verdict follows by majority.
pub fn shares_by_chip(flags: &[bool], per_chip: usize) -> Vec<f64> {
    flags.chunks(per_chip).map(|chip| mean(chip.iter().map(|&flag| f64::from(flag)))).collect()
}

impl PaperMethod {
    pub(super) fn judge(self, checked: &Checked, seed: u64) -> Result<Findings, ScreenError> {
        if checked.lot.len() < MIN_CHIPS {
            let too_few =
                || Finding { caveat: Some(ChipReason::TooFewToCluster { needed: MIN_CHIPS }), ..Finding::untested() };
            return Ok(Findings { chips: checked.lot.iter().map(|_| too_few()).collect(), ..Findings::default() });
        }
        let chips = checked.lot.iter().map(|chip| chip.readings.view()).collect_vec();
        let samples = Samples::new(&chips, self.sample, self.normalise)?;
        let shares = shares_by_chip(&self.stage.flags(&samples, self.clusters, seed)?, samples.per_chip);
        let scores = ring_scores(&chips, &shares.iter().positions(|&share| share <= 0.5).collect_vec())?;
        let finding = |(&share, scores): (&f64, ndarray::ArrayView1<f64>)| Finding {
            // The chance that a chip picked at random is called as suspect: all that a split can say.
            p_value: mean(shares.iter().map(|&other| f64::from(other >= share))),
            flagged: share > 0.5,
            evidence: match self.sample {
                Sample::Chip => Some(ChipReason::InInfectedCluster),
                Sample::Ring => Some(ChipReason::RingsInInfectedCluster { share }),
            },
            rings: scores.iter().copied().enumerate().k_smallest_by(LOCATIONS, |a, b| b.1.total_cmp(&a.1)).collect(),
            is_local: true,
            map: Some(DieMap {
                meaning: "slower or more restless than on the other group",
                unit: " sd",
                values: scores.to_vec(),
            }),
            caveat: None,
        };
        Ok(Findings {
            chips: shares.iter().zip(scores.rows()).map(finding).collect(),
            compared_with: vec![Basis::Peers],
            warnings: vec![Warning::UncalibratedMethod { method: self.stage.name() }],
            uncalibrated: true,
            ..Findings::default()
        })
    }
}

/// For each ring of each chip, the most that any of its features exceeds the clean group's, in deviations.
pub fn ring_scores(chips: &[ArrayView2<f64>], clean: &[usize]) -> Result<Array2<f64>, ScreenError> {
    let all = (0..chips.len()).collect_vec();
    let clean = if clean.len() < 2 { &all } else { clean };
    let [slowness, _] = symptoms::slowness_and_deviation(chips);
    let slowness = Pattern::mean(slowness.select(Axis(0), clean).view()).residuals(slowness.view());
    let mut scores = Array2::from_elem(slowness.dim(), 0.0);
    for map in samples::ring_feature_maps(chips)?.into_iter().chain([slowness]) {
        let usual: laocoon_core::Moments =
            map.select(Axis(0), clean).into_iter().filter(|value| !value.is_nan()).collect();
        if usual.variance() > 0.0 {
            scores.zip_mut_with(&map, |score: &mut f64, value| {
                *score = score.max((value - usual.mean()) / usual.variance().sqrt())
            });
        }
    }
    Ok(scores)
}
