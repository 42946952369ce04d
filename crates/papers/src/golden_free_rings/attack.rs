//! The paper's Figures 6 and 8b and its Table 2, on single rings, and the fresh attack that it leaves out.

use itertools::Itertools;
use laocoon_learn::attack::{Attack, Evasions, Oracle, SignSteps, SuccessCurve};
use laocoon_learn::cluster::{Clusterer, KMeans};
use laocoon_learn::validate::{Scheme, Split, members};
use laocoon_learn::{AdaBoost, Classifier, Dataset, Learner};
use laocoon_screen::ScreenError;
use laocoon_screen::rings::features::RING_FEATURES;
use laocoon_screen::rings::paper::{Samples, USUAL_CLUSTERS, verdicts_of};
use laocoon_tables::stats::{mean, median};
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use serde::Serialize;

use super::confusion::Confusion;
use super::experiment::{Case, FIVE_CLUSTERS};

/// The accuracy of k-means on single rings in the paper's Table 2.
pub const PUBLISHED_K_MEANS: f64 = 0.7239;
/// The accuracy of the defence there.
pub const PUBLISHED_DEFENCE: f64 = 0.9905;
/// The rates of success that its Figure 9 shows.
pub(super) const PUBLISHED_SUCCESSES: [f64; 3] = [0.88, 0.99, 1.0];
/// About the 106 samples that Table 2's figures work out to.
const VALIDATION: Scheme = Scheme::HoldOut { test_share: 0.2, repeats: 1 };
/// Each case, with the accuracy that the paper gives for it.
const CASES: [(&str, Option<f64>); 8] = [
    ("k-means", Some(PUBLISHED_K_MEANS)),
    ("k-means, attacked", Some(0.552)),
    ("k-means, attacked through a surrogate", None),
    ("pseudo-labels", None),
    ("pseudo-labels, on the examples made for k-means", None),
    ("adversarial", None),
    ("adversarial, on the examples made for k-means", None),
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

/// The defence as the paper appears to validate it: on a held-out part of its own seeds and adversarial examples.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Validation {
    pub published_accuracy: f64,
    /// Against the clusters' names, as it was trained.
    pub against_pseudo_labels: Confusion,
    /// The same verdicts against the truth.
    pub against_truth: Confusion,
}

#[derive(Clone, Debug, Serialize)]
pub struct AttackFigures {
    /// In standard deviations: the median over lots of what beats 99% of the Trojan cluster.
    pub budget: f64,
    pub rows: Vec<AttackRow>,
    pub validation: Validation,
    /// From the nearest of the other four clusters into the cleanest.
    pub five_clusters: SuccessCurve,
    /// Gini importance in AdaBoost on every ring under its cluster's name. One stump would part the seeds alone.
    pub importance: Vec<(&'static str, f64)>,
}

/// Half of the Trojan cluster makes the examples to train on, and the other half those to test on.
pub(super) fn on_lot(case: &Case, samples: &Samples, seed: u64) -> Result<AttackFigures, ScreenError> {
    let truth = case.ring_truth();
    let flags = samples.cluster(Clusterer::KMeans, USUAL_CLUSTERS, seed)?;
    let (training, tested): (Vec<usize>, Vec<usize>) =
        flags.iter().positions(|&flag| flag).partition(|ring| (ring / samples.per_chip).is_multiple_of(2));
    let (examples, budget) = samples.adversarial(&flags, &training, seed)?;
    let seeds = samples.seeds(&flags, seed)?.rows;
    let no_examples = examples.slice(ndarray::s![..0, ..]);
    let plain = samples.boost(&flags, &seeds, no_examples, seed)?;
    let on_every_ring = samples.boost(&flags, &(0..flags.len()).collect_vec(), no_examples, seed)?;
    let hardened = samples.boost(&flags, &seeds, examples.view(), seed)?;
    // The attacker clusters the other half of the chips, which stand for his own.
    let own = (0..flags.len()).filter(|ring| ring / samples.per_chip % 2 == 1).collect_vec();
    let centres = KMeans::default().fit(samples.rows.select(Axis(0), &own).view(), 2, seed)?;
    let clean_cluster = samples.cleanest(&centres.predict(samples.rows.view())?);
    let surrogate = |rows: ArrayView2<f64>| {
        Ok(centres.predict(rows)?.into_iter().map(|cluster| cluster != clean_cluster).collect())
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
        validation: validate(samples, &flags, &seeds, &truth, seed)?,
        five_clusters: FiveClusters::attack(samples, seed)?.evasions.curve(),
        importance: RING_FEATURES.into_iter().zip(on_every_ring.importance().unwrap_or_default()).collect(),
    })
}

fn validate(
    samples: &Samples,
    flags: &[bool],
    seeds: &[usize],
    truth: &[bool],
    seed: u64,
) -> laocoon_learn::Result<Validation> {
    let sources = flags.iter().positions(|&flag| flag).collect_vec();
    let (examples, _) = samples.adversarial(flags, &sources, seed)?;
    let rows = concatenate![Axis(0), samples.rows.select(Axis(0), seeds), examples];
    let rings = [seeds, &sources].concat();
    let labels = rings.iter().map(|&ring| usize::from(flags[ring])).collect_vec();
    let data = Dataset::new(rows.view(), &labels)?;
    let Split { train, test } = VALIDATION.splits(&data, seed)?.remove(0);
    let model = AdaBoost::default().fit(&data.select_rows(&train)?.0, seed)?;
    let verdicts = verdicts_of(&model)(rows.select(Axis(0), &test).view())?;
    let against = |labels: &[bool]| Confusion::of(verdicts.iter().copied(), test.iter().map(|&row| labels[rings[row]]));
    Ok(Validation {
        published_accuracy: PUBLISHED_DEFENCE,
        against_pseudo_labels: against(flags),
        against_truth: against(truth),
    })
}

/// Algorithm 2 from the nearest of four infected clusters into the clean one.
pub(super) struct FiveClusters {
    pub members: Vec<Vec<usize>>,
    pub clean: usize,
    pub sources: Array2<f64>,
    pub evasions: Evasions,
}

impl FiveClusters {
    pub fn attack(samples: &Samples, seed: u64) -> laocoon_learn::Result<Self> {
        let clusters = KMeans::default().fit(samples.rows.view(), FIVE_CLUSTERS, seed)?;
        let members = members(&clusters.labels);
        let clean = samples.cleanest(&clusters.labels);
        let gap = |cluster: usize| (&clusters.centres.row(cluster) - &clusters.centres.row(clean)).pow2().sum();
        let infected = (0..members.len()).filter(|&cluster| cluster != clean);
        let source = infected.min_by(|&a, &b| gap(a).total_cmp(&gap(b))).expect("five clusters");
        let elsewhere =
            |rows: ArrayView2<f64>| Ok(clusters.predict(rows)?.into_iter().map(|cluster| cluster != clean).collect());
        let [sources, targets] = [source, clean].map(|cluster| samples.rows.select(Axis(0), &members[cluster]));
        let evasions = SignSteps::default().run(&elsewhere, sources.view(), targets.view(), seed)?;
        Ok(Self { members, clean, sources, evasions })
    }
}

/// Takes at least one lot's figures.
pub(super) fn pooled(lots: Vec<AttackFigures>) -> AttackFigures {
    let total = |of: &dyn Fn(&AttackFigures) -> Confusion| lots.iter().map(of).fold(Confusion::default(), |a, b| a + b);
    let row = |(place, first): (usize, &AttackRow)| AttackRow {
        rings: total(&|lot| lot.rows[place].rings),
        attacked_rings_flagged: mean(lots.iter().map(|lot| lot.rows[place].attacked_rings_flagged)),
        ..first.clone()
    };
    let curves = || lots.iter().map(|lot| &lot.five_clusters);
    let distances = curves().flat_map(|curve| curve.distances.iter().copied()).sorted_by(f64::total_cmp).collect();
    AttackFigures {
        budget: median(lots.iter().map(|lot| lot.budget)),
        rows: lots[0].rows.iter().enumerate().map(row).collect(),
        validation: Validation {
            published_accuracy: PUBLISHED_DEFENCE,
            against_pseudo_labels: total(&|lot| lot.validation.against_pseudo_labels),
            against_truth: total(&|lot| lot.validation.against_truth),
        },
        five_clusters: SuccessCurve { attacked: curves().map(|curve| curve.attacked).sum(), distances },
        importance: RING_FEATURES
            .into_iter()
            .enumerate()
            .map(|(place, name)| (name, mean(lots.iter().map(|lot| lot.importance[place].1))))
            .collect(),
    }
}
