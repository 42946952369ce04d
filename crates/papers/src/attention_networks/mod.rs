//! `attention-networks`: "A Deep Learning Method Based on the Attention Mechanism for Hardware Trojan
//! Detection". Nine classifiers judge single power or EM traces.
//!
//! The paper's traces are not public. Ours are simulated, with the noise set so that the plain CNN
//! scores about what it did there, and only the paper's own split has a chip on both sides.

mod measured;
mod report;
mod simulated;

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_learn::neural::{Architecture, Network};
use laocoon_learn::validate::{Metric, Outcomes, Scheme, Split, cross_validate, learning_curve};
use laocoon_learn::{Dataset, Learner, Pipeline, derive_seed};
use laocoon_simulate::traces::{DiePlace, Probe};
use laocoon_traces::TraceSet;
use rayon::prelude::*;
use serde::Serialize;

use self::simulated::{ChipSimulator, SAMPLES, TRACES_PER_CHIP};
use crate::error::{Error, Fault};

pub const OURS: &str = "spectral-mixture";
pub const LIKELIHOOD_RATIO: &str = "likelihood-ratio";
/// At this noise the plain CNN scores about 80% in the quick setting.
pub const NOISE_MV: f64 = 4.2;
const SPLIT: Scheme = Scheme::HoldOut { test_share: 0.3, repeats: 1 };
const CHIPS: usize = 400;
/// Half the chips are clean, and the rest have one of the four Trojans.
const TWO_CLASSES: [(usize, usize); 8] = [(0, 0), (1, 1), (0, 0), (2, 1), (0, 0), (3, 1), (0, 0), (4, 1)];
const MIX_CHIPS_PER_CLASS: usize = 80;
const CURVE_SHARES: [f64; 4] = [0.125, 0.25, 0.5, 1.0];
/// Where the EM probe is held. The Trojan lies at the simulator's usual place.
const PROBES: [(&str, Option<&str>); 2] = [("over the Trojan", None), ("over the middle of the die", Some("0.5:0.5"))];

/// A method, its settings where the paper gives them, and its accuracy, precision, recall and F1 in the paper's Table 4.
type Method = (&'static str, &'static [(&'static str, &'static str)], Option<[f64; 4]>);

const METHODS: [Method; 10] = [
    ("cnn-attention", &[], Some([0.8517, 0.8550, 0.8536, 0.8422])),
    ("mlp-attention", &[], Some([0.8487, 0.8513, 0.8487, 0.8489])),
    (OURS, &[], None),
    ("cnn", &[], Some([0.8031, 0.8120, 0.8077, 0.8093])),
    ("mlp", &[], Some([0.7608, 0.7590, 0.6986, 0.7263])),
    ("random-forest", &[("trees", "10"), ("max_depth", "10")], Some([0.6821, 0.6680, 0.6380, 0.6401])),
    ("gradient-boosting", &[("rounds", "6"), ("learning_rate", "0.1")], Some([0.6809, 0.6694, 0.6322, 0.6328])),
    ("knn", &[("k", "8")], Some([0.6655, 0.6607, 0.6248, 0.6243])),
    ("logistic", &[], Some([0.6379, 0.6288, 0.5736, 0.5521])),
    ("svm", &[], Some([0.6246, 0.6000, 0.5469, 0.5144])),
];
/// The first so many methods are run on the mixes.
const MIX_METHODS: usize = 3;
/// The accuracy of CNN-Attention and of MLP-Attention on each mix, from Tables 6 and 5.
const PUBLISHED_MIXES: [[f64; 11]; 2] = [
    [0.8450, 0.8520, 0.8215, 0.8231, 0.8202, 0.8395, 0.8457, 0.8568, 0.8752, 0.8627, 0.8373],
    [0.8432, 0.8532, 0.8211, 0.8420, 0.8416, 0.8436, 0.8453, 0.8417, 0.8436, 0.8125, 0.8268],
];

/// The methods, for data that Table 4 is not about.
fn unpublished() -> [Method; 10] {
    METHODS.map(|(name, settings, _)| (name, settings, None))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Setting {
    pub name: &'static str,
    /// Each seed has chips, a split and starting weights of its own.
    pub seeds: usize,
    /// Without it the networks train for the paper's 50 and 80 epochs.
    pub early_stopping: bool,
    pub noise_mv: f64,
    /// Whether to run the paper's split, the EM traces, the mixes of Trojans, the sizes of training set and the attention too, on the first seed.
    pub extras: bool,
}

impl Setting {
    pub const QUICK: Self = Self { name: "quick", seeds: 5, early_stopping: true, noise_mv: NOISE_MV, extras: true };
    pub const FULL: Self = Self { name: "full", seeds: 1, early_stopping: false, ..Self::QUICK };

    fn pipeline(&self, (name, settings, _): &Method) -> laocoon_learn::Result<Pipeline> {
        if let Some(architecture) = Architecture::ALL.into_iter().find(|architecture| architecture.name() == *name) {
            let usual = Network::new(architecture);
            return Ok(Pipeline::bare(Network {
                patience: if self.early_stopping { usual.patience } else { 0 },
                ..usual
            }));
        }
        settings.iter().try_fold(Pipeline::named(name)?, |pipeline, (name, value)| pipeline.with_setting(name, value))
    }
}

/// Precision, recall and F1 are means over the classes, as the paper's appear to be.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub method: &'static str,
    pub accuracy: f64,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// On each seed, or each day.
    pub accuracies: Vec<f64>,
    pub published_accuracy: Option<f64>,
    pub published_precision: Option<f64>,
    pub published_recall: Option<f64>,
    pub published_f1: Option<f64>,
}

impl Row {
    fn new(method: &'static str, published: Option<[f64; 4]>, runs: &[Outcomes]) -> Self {
        let value = |run: &Outcomes, metric| run.value(metric).unwrap_or(f64::NAN);
        let mean = |figure: &dyn Fn(&Outcomes) -> f64| runs.iter().map(figure).sum::<f64>() / runs.len() as f64;
        let precision = |run: &Outcomes| {
            let confusion = run.confusion();
            let shares = confusion
                .columns()
                .into_iter()
                .enumerate()
                .map(|(class, called)| called[class] / called.sum().max(1.0));
            shares.sum::<f64>() / confusion.nrows() as f64
        };
        Self {
            method,
            accuracy: mean(&|run| value(run, Metric::Accuracy)),
            precision: mean(&precision),
            recall: mean(&|run| value(run, Metric::BalancedAccuracy)),
            f1: mean(&|run| value(run, Metric::MacroF1)),
            accuracies: runs.iter().map(|run| value(run, Metric::Accuracy)).collect(),
            published_accuracy: published.map(|figures| figures[0]),
            published_precision: published.map(|figures| figures[1]),
            published_recall: published.map(|figures| figures[2]),
            published_f1: published.map(|figures| figures[3]),
        }
    }
}

/// Clean chips and each of some Trojans, as classes of their own.
#[derive(Clone, Debug, Serialize)]
pub struct Mix {
    pub trojans: String,
    pub results: Vec<Row>,
}

/// Clean or not, from the traces of an EM probe.
#[derive(Clone, Debug, Serialize)]
pub struct Electromagnetic {
    pub probe: &'static str,
    pub results: Vec<Row>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Attention {
    pub method: Architecture,
    pub weights: Vec<f64>,
    pub mean_trace: Vec<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Measured {
    pub traces: usize,
    pub days: usize,
    /// Each day tested in turn, after training on the others.
    pub by_day: Vec<Row>,
    /// The paper's 70/30 split of traces, which has every capture on both sides.
    pub random_split: Vec<Row>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Extras {
    /// The paper's 70/30 split of traces, which has every chip on both sides.
    pub split_by_trace: Vec<Row>,
    pub electromagnetic: Vec<Electromagnetic>,
    pub mixes: Vec<Mix>,
    /// For each method, its accuracy at each number of training traces.
    pub training_size: Vec<(&'static str, Vec<(f64, f64)>)>,
    pub attention: Vec<Attention>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AttentionNetworks {
    pub setting: Setting,
    pub seed: u64,
    pub chips: usize,
    pub traces_per_chip: usize,
    pub samples: usize,
    /// Clean or not, on simulated chips that no method has seen.
    pub simulated: Vec<Row>,
    #[serde(flatten)]
    pub extras: Extras,
    pub measured: Option<Measured>,
}

struct Runner<'a> {
    setting: Setting,
    seed: u64,
    on_job: &'a (dyn Fn() + Sync),
}

/// One dataset's splits, with the seed to fit them with.
type Trial<'a> = (&'a Dataset<'static>, &'a [Split], u64);

impl Runner<'_> {
    fn rows(&self, methods: &[Method], trials: &[Trial]) -> Result<Vec<Row>, Error> {
        let row = |method: &Method| {
            let pipeline = self.setting.pipeline(method)?;
            let runs = trials.par_iter().map(|&(data, splits, seed)| {
                cross_validate(&pipeline, data, splits, seed).inspect(|_| (self.on_job)())
            });
            Ok(Row::new(method.0, method.2, &runs.collect::<Result<Vec<_>, _>>()?))
        };
        methods.par_iter().map(row).collect()
    }

    fn electromagnetic(&self, (probe, at): (&'static str, Option<&str>)) -> Result<Electromagnetic, Error> {
        let trojan_at = DiePlace::default();
        let at = at.map_or(trojan_at, |at| at.parse().expect("a place on the die"));
        let seed = derive_seed(self.seed, 0);
        let simulator = ChipSimulator::new(self.setting.noise_mv, Some(Probe { at, trojan_at }), seed)?;
        let data = simulator.dataset(CHIPS, &TWO_CLASSES)?;
        Ok(Electromagnetic {
            probe,
            results: self.rows(&unpublished(), &[(&data, &SPLIT.splits(&data, seed)?, seed)])?,
        })
    }

    fn extras(&self, simulator: &ChipSimulator, data: &Dataset<'static>, splits: &[Split]) -> Result<Extras, Error> {
        let mix = |(place, trojans): (usize, Vec<usize>)| {
            let cycle = [0].iter().chain(&trojans).copied().zip(0..).collect_vec();
            let data = simulator.dataset(MIX_CHIPS_PER_CLASS * cycle.len(), &cycle)?;
            let mut results =
                self.rows(&unpublished()[..MIX_METHODS], &[(&data, &SPLIT.splits(&data, self.seed)?, self.seed)])?;
            results
                .iter_mut()
                .zip(PUBLISHED_MIXES)
                .for_each(|(row, published)| row.published_accuracy = Some(published[place]));
            Ok(Mix { trojans: trojans.iter().join("-"), results })
        };
        let curve = |method: &Method| {
            let points = learning_curve(
                &self.setting.pipeline(method)?,
                data,
                splits,
                &CURVE_SHARES,
                Metric::Accuracy,
                self.seed,
            )?;
            (self.on_job)();
            Ok((method.0, points.iter().filter_map(|point| Some((point.rows, point.held_out?))).collect()))
        };
        let attention = |method: &Method| {
            let model = self.setting.pipeline(method)?.fit(&data.select_rows(&splits[0].train)?.0, self.seed)?;
            Ok(model.network().and_then(|network| {
                let weights = network.attention()?.to_vec();
                Some(Attention { method: network.architecture(), weights, mean_trace: network.mean_row().to_vec() })
            }))
        };
        let mixes = (2..=4).flat_map(|size| (1..=4).combinations(size)).collect_vec();
        let traces = Dataset::from_features(data.features().clone(), data.labels().to_vec())?;
        Ok(Extras {
            split_by_trace: self.rows(&METHODS, &[(&traces, &SPLIT.splits(&traces, self.seed)?, self.seed)])?,
            electromagnetic: PROBES.into_iter().map(|probe| self.electromagnetic(probe)).try_collect()?,
            mixes: mixes.into_par_iter().enumerate().map(mix).collect::<Result<_, Error>>()?,
            training_size: METHODS.par_iter().map(curve).collect::<Result<_, Error>>()?,
            attention: METHODS[..PUBLISHED_MIXES.len()]
                .par_iter()
                .map(attention)
                .filter_map(Result::transpose)
                .collect::<Result<_, Error>>()?,
        })
    }

    fn measured(&self, (data, days): (Dataset<'static>, Vec<Split>)) -> Result<Measured, Error> {
        let methods = unpublished();
        Ok(Measured {
            traces: data.rows(),
            days: days.len(),
            by_day: self.rows(&methods, &days.chunks(1).map(|day| (&data, day, self.seed)).collect_vec())?,
            random_split: self.rows(&methods, &[(&data, &SPLIT.splits(&data, self.seed)?, self.seed)])?,
        })
    }
}

/// Runs the simulated experiments, and the nine methods on `real` traces if there are any.
pub fn run(
    real: Option<&TraceSet>,
    setting: Setting,
    seed: u64,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<AttentionNetworks, Error> {
    if !(1..=100).contains(&setting.seeds) || setting.noise_mv < 0.01 {
        return Err(Fault::Setting("there must be 1 to 100 seeds, and at least 0.01 mV of noise").into());
    }
    let real = real.map(measured::by_day).transpose()?;
    let rounds = setting.seeds
        + real.as_ref().map_or(0, |(_, days)| days.len() + 1)
        + usize::from(setting.extras) * (2 + PROBES.len());
    let done = AtomicUsize::new(0);
    let jobs = rounds * METHODS.len() + usize::from(setting.extras) * MIX_METHODS * PUBLISHED_MIXES[0].len();
    let runner = Runner { setting, seed, on_job: &|| progress(done.fetch_add(1, Ordering::Relaxed) + 1, jobs) };
    let measured = real.map(|real| runner.measured(real)).transpose()?;

    let simulate = |index: usize| {
        let seed = derive_seed(seed, index);
        let mut bound = Outcomes::new(2);
        let simulator = ChipSimulator::new(setting.noise_mv, None, seed)?;
        let data = simulator.dataset(CHIPS, &TWO_CLASSES)?;
        let splits = SPLIT.splits(&data, seed)?;
        bound.add(
            &data,
            &splits[0].test,
            simulator.likelihoods(data.features().select_rows(&splits[0].test)?.view())?.view(),
        );
        Ok((simulator, data, splits, seed, bound))
    };
    let runs = (0..setting.seeds).into_par_iter().map(simulate).collect::<Result<Vec<_>, Error>>()?;
    let mut simulated = runner
        .rows(&METHODS, &runs.iter().map(|(_, data, splits, seed, _)| (data, &splits[..], *seed)).collect_vec())?;
    simulated.push(Row::new(LIKELIHOOD_RATIO, None, &runs.iter().map(|(.., bound)| bound.clone()).collect_vec()));
    simulated.sort_by_key(|row| row.published_accuracy.is_none());
    let (simulator, data, splits, ..) = &runs[0];
    let extras = if setting.extras { runner.extras(simulator, data, splits)? } else { Extras::default() };
    Ok(AttentionNetworks {
        setting,
        seed,
        chips: CHIPS,
        traces_per_chip: TRACES_PER_CHIP,
        samples: SAMPLES,
        simulated,
        extras,
        measured,
    })
}
