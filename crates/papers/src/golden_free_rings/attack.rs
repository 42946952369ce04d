//! The paper's Figures 6 and 8b and its Table 2, on single rings, and the fresh attack that it leaves out.

use itertools::Itertools;
use laocoon_learn::Classifier;
use laocoon_learn::attack::{Attack, Oracle, SignSteps, SuccessCurve};
use laocoon_learn::cluster::{Clusterer, KMeans};
use laocoon_screen::ScreenError;
use laocoon_screen::rings::features::RING_FEATURES;
use laocoon_screen::rings::paper::{Sample, Samples, verdicts_of};
use laocoon_tables::stats::{mean, median};
use ndarray::{ArrayView2, Axis};
use serde::Serialize;

use super::confusion::Confusion;
use super::experiment::Case;

/// The accuracy of k-means on single rings in the paper's Table 2.
pub const PUBLISHED_K_MEANS: f64 = 0.7239;
/// Each case, with the accuracy that the paper gives for it.
const CASES: [(&str, Option<f64>); 8] = [
    ("k-means", Some(PUBLISHED_K_MEANS)),
    ("k-means, attacked", Some(0.552)),
    ("k-means, attacked through a surrogate", None),
    ("pseudo-labels", None),
    ("pseudo-labels, on the examples made for k-means", None),
    ("adversarial", None),
    ("adversarial, on the examples made for k-means", Some(0.9905)),
    ("adversarial, attacked afresh", None),
];

#[derive(Clone, Debug, Serialize)]
pub struct AttackRow {
    pub case: &'static str,
    pub published_accuracy: Option<f64>,
    /// Against the truth.
    pub rings: Confusion,
    /// The share of the attacked rings that are still flagged.
    pub attacked_rings_flagged: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct AttackFigures {
    /// In standard deviations: the median over lots of what beats 99% of the Trojan cluster.
    pub budget: f64,
    pub rows: Vec<AttackRow>,
    /// From the nearest of the other four clusters into the cleanest.
    pub five_clusters: SuccessCurve,
    /// Gini importance in AdaBoost on the seeds.
    pub importance: Vec<(&'static str, f64)>,
}

/// Half of the Trojan cluster makes the examples to train on, and the other half those to test on.
pub(super) fn on_lot(case: &Case, seed: u64) -> Result<AttackFigures, ScreenError> {
    let samples = case.samples(Sample::Ring, true)?;
    let truth = case.ring_truth();
    let flags = samples.cluster(Clusterer::KMeans, seed)?;
    let (training, tested): (Vec<usize>, Vec<usize>) =
        flags.iter().positions(|&flag| flag).partition(|ring| ring / samples.per_chip % 2 == 0);
    let (examples, budget) = samples.adversarial(&flags, &training, seed)?;
    let seeds = samples.seeds(&flags, seed)?;
    let plain = samples.boost(&flags, &seeds, examples.slice(ndarray::s![..0, ..]), seed)?;
    let hardened = samples.boost(&flags, &seeds, examples.view(), seed)?;
    // The attacker clusters the other half of the chips, which stand for his own.
    let own = (0..flags.len()).filter(|ring| ring / samples.per_chip % 2 == 1).collect_vec();
    let centres = KMeans::default().fit(samples.rows.select(Axis(0), &own).view(), 2, seed)?;
    let in_second = centres.predict(samples.rows.view())?.into_iter().map(|cluster| cluster == 1).collect_vec();
    let trojan_cluster = usize::from(samples.looks_infected(&in_second));
    let surrogate = |rows: ArrayView2<f64>| {
        Ok(centres.predict(rows)?.into_iter().map(|cluster| cluster == trojan_cluster).collect())
    };

    let k_means = samples.nearest_centre(&flags);
    let plain_verdicts = verdicts_of(&plain);
    let hardened_verdicts = verdicts_of(&hardened);
    let sources = samples.rows.select(Axis(0), &tested);
    let clean = samples.side(&flags, false);
    let pairs: [(Oracle, Option<Oracle>); 8] = [
        (&k_means, None),
        (&k_means, Some(&k_means)),
        (&k_means, Some(&surrogate)),
        (&plain_verdicts, None),
        (&plain_verdicts, Some(&k_means)),
        (&hardened_verdicts, None),
        (&hardened_verdicts, Some(&k_means)),
        (&hardened_verdicts, Some(&hardened_verdicts)),
    ];
    let row = |((case, published_accuracy), (judge, attacked)): (_, (Oracle, Option<Oracle>))| {
        let mut rows = samples.rows.clone();
        if let Some(attacked) = attacked {
            let changed =
                SignSteps::default().run(attacked, sources.view(), clean.view(), seed)?.applied(sources.view(), budget);
            tested.iter().zip(changed.rows()).for_each(|(&ring, changed)| rows.row_mut(ring).assign(&changed));
        }
        let verdicts = judge(rows.view())?;
        let rings = Confusion::of(own.iter().map(|&ring| verdicts[ring]), own.iter().map(|&ring| truth[ring]));
        Ok(AttackRow {
            case,
            published_accuracy,
            rings,
            attacked_rings_flagged: mean(tested.iter().map(|&ring| f64::from(verdicts[ring]))),
        })
    };
    Ok(AttackFigures {
        budget,
        rows: CASES.into_iter().zip(pairs).map(row).collect::<laocoon_learn::Result<_>>()?,
        five_clusters: five_clusters(&samples, &flags, seed)?,
        importance: RING_FEATURES.into_iter().zip(plain.importance().unwrap_or_default()).collect(),
    })
}

/// The target is the cluster that holds most of the clean-looking rings.
fn five_clusters(samples: &Samples, flags: &[bool], seed: u64) -> laocoon_learn::Result<SuccessCurve> {
    let clusters = KMeans::default().fit(samples.rows.view(), 5, seed)?;
    let members = |cluster: usize| clusters.labels.iter().positions(|&own| own == cluster).collect_vec();
    let target = (0..5)
        .max_by_key(|&cluster| members(cluster).into_iter().filter(|&ring| !flags[ring]).count())
        .expect("five clusters");
    let gap = |cluster: usize| (&clusters.centres.row(cluster) - &clusters.centres.row(target)).pow2().sum();
    let source =
        (0..5).filter(|&cluster| cluster != target).min_by(|&a, &b| gap(a).total_cmp(&gap(b))).expect("five clusters");
    let elsewhere =
        |rows: ArrayView2<f64>| Ok(clusters.predict(rows)?.into_iter().map(|cluster| cluster != target).collect());
    let [sources, targets] = [source, target].map(|cluster| samples.rows.select(Axis(0), &members(cluster)));
    Ok(SignSteps::default().run(&elsewhere, sources.view(), targets.view(), seed)?.curve())
}

/// Takes at least one lot's figures.
pub(super) fn pooled(lots: Vec<AttackFigures>) -> AttackFigures {
    let row = |(place, first): (usize, &AttackRow)| AttackRow {
        rings: lots.iter().fold(Confusion::default(), |total, lot| total + lot.rows[place].rings),
        attacked_rings_flagged: mean(lots.iter().map(|lot| lot.rows[place].attacked_rings_flagged)),
        ..first.clone()
    };
    let curves = || lots.iter().map(|lot| &lot.five_clusters);
    let distances = curves().flat_map(|curve| curve.distances.iter().copied()).sorted_by(f64::total_cmp).collect();
    AttackFigures {
        budget: median(lots.iter().map(|lot| lot.budget)),
        rows: lots[0].rows.iter().enumerate().map(row).collect(),
        five_clusters: SuccessCurve { attacked: curves().map(|curve| curve.attacked).sum(), distances },
        importance: RING_FEATURES
            .into_iter()
            .enumerate()
            .map(|(place, name)| (name, mean(lots.iter().map(|lot| lot.importance[place].1))))
            .collect(),
    }
}
