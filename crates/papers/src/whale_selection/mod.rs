//! Mohanraj and Paramasivam, "A Multiobjective Approach for Side-Channel Based Hardware Trojan Detection Using
//! Power Traces" (IEICE Trans. Fundamentals, 2024): kNN on the samples that a whale search selects.
//!
//! The paper's traces are not public, so methods are compared with each other on other traces.

mod report;
mod sets;

use itertools::Itertools;
use laocoon_learn::select::{Method, Selection, Selector};
use laocoon_learn::validate::{Metric, Outcomes, Scheme, Split, held_out_scores, members};
use laocoon_learn::{Dataset, Features, Knn, Pipeline, derive_seed};
use laocoon_netlist::Netlist;
use laocoon_simulate::traces::AesTrojan;
use laocoon_tables::{Progress, Table};
use ndarray::Axis;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde::Serialize;

use self::sets::{Set, SetBuilder, TEST_SHARE};
use crate::error::{Fault, Result};

/// The built-in sets.
pub const SET_NAMES: [&str; 7] = ["T100", "T1000", "T1100", "T1200", "planted-5", "planted-50", "planted-500"];

const PLANTED: [usize; 3] = [5, 50, 500];
/// The paper compares the swarms, and sweeps k, on this set alone.
const COMPARED_ON: &str = "T1000";
const AVERAGED: usize = 5;
const ISCAS_ITERATIONS: usize = 50;

pub struct Options<'a> {
    pub netlists: &'a [Netlist],
    /// Measured traces, with a `label`, or a `chip` that serves as one.
    pub measured: Option<&'a Table>,
    /// The built-in sets to run, by name; `None` for all.
    pub only: Option<&'a [String]>,
    /// The share of the paper's traces and samples to simulate.
    pub scale: f64,
    /// Cross-validate, instead of splitting 70/30.
    pub folds: Option<usize>,
    pub repeats: usize,
    pub seed: u64,
    pub progress: Progress<'a>,
}

/// One method on one set, pooled over the splits.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub method: String,
    pub accuracy: f64,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub auc: f64,
    /// The mean number of samples kept, and of informative ones among them where those are known.
    pub samples: f64,
    pub informative: Option<f64>,
    /// (FPR, recall)
    pub roc: Vec<(f64, f64)>,
    /// In the first split.
    pub convergence: Vec<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SetResult {
    pub name: String,
    pub about: String,
    pub traces: usize,
    pub samples: usize,
    /// `None` for measured traces.
    pub noise_mv: Option<f64>,
    pub informative: Option<usize>,
    /// Plain kNN comes first.
    pub rows: Vec<Row>,
    /// Plain kNN's accuracy at each k.
    pub k_sweep: Vec<(usize, f64)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct WhaleSelection {
    pub published_accuracy_gain: f64,
    pub published_recall_gain: f64,
    pub scheme: Scheme,
    pub seed: u64,
    pub sets: Vec<SetResult>,
}

#[derive(Clone, Copy)]
enum Protocol {
    Plain {
        k: usize,
    },
    /// The search sees only the training side.
    Nested(Method),
    /// The paper's: the search is guided by the rows that it is then scored on.
    Guided(Method),
}

pub fn run(options: &Options) -> Result<WhaleSelection> {
    if !(0.05..=2.0).contains(&options.scale) {
        return Err(Fault::Setting("the scale must be from 0.05 to 2").into());
    }
    let builder = SetBuilder { scale: options.scale, seed: options.seed };
    let repeats = options.repeats;
    let scheme = options
        .folds
        .map_or(Scheme::HoldOut { test_share: TEST_SHARE, repeats }, |folds| Scheme::Folds { folds, repeats });
    let wanted = SET_NAMES
        .into_iter()
        .positions(|name| options.only.is_none_or(|only| only.iter().any(|one| one == name)))
        .collect_vec();
    let measured = options.measured.map(sets::measured).transpose()?.unwrap_or_default();
    let total = wanted.len() + options.netlists.len() + measured.len();
    let usual = Selector::default().iterations;
    // Made one at a time, as each takes 120 MB.
    let built_in = |place: usize| {
        AesTrojan::ALL
            .get(place)
            .map_or_else(|| builder.planted(PLANTED[place - AesTrojan::ALL.len()]), |&trojan| builder.aes(trojan))
    };
    let all = (wanted.into_iter().map(|place| (built_in(place), usual)))
        .chain(options.netlists.iter().map(|netlist| (builder.netlist(netlist), ISCAS_ITERATIONS)))
        .chain(measured.into_iter().map(|set| (Ok(set), usual)));
    let study = |(done, (set, iterations)): (usize, (Result<Set>, usize))| {
        (options.progress)(done, total);
        Study { set: &set?, scheme, iterations, seed: options.seed }.run()
    };
    let sets = all.enumerate().map(study).try_collect()?;
    Ok(WhaleSelection {
        published_accuracy_gain: 0.103,
        published_recall_gain: 0.189,
        scheme,
        seed: options.seed,
        sets,
    })
}

struct Study<'a> {
    set: &'a Set,
    scheme: Scheme,
    iterations: usize,
    seed: u64,
}

impl Study<'_> {
    fn run(&self) -> Result<SetResult> {
        let data = &self.set.data;
        let plain = Protocol::Plain { k: Knn::default().k };
        let mut rows = vec![self.row("plain kNN", data, plain)?];
        let compared = self.set.name == COMPARED_ON;
        let swarms: &[Method] = if compared { &Method::SWARMS } else { &[Method::Whale] };
        for &method in swarms {
            rows.push(self.row(&format!("{method}, paper's protocol"), data, Protocol::Guided(method))?);
        }
        for &method in swarms.iter().chain(&[Method::TopT, Method::Mrmr, Method::Auto]) {
            rows.push(self.row(&method.to_string(), data, Protocol::Nested(method))?);
        }
        let mut k_sweep = Vec::new();
        if compared {
            rows.push(self.row(&format!("plain kNN, means of {AVERAGED} traces"), &averaged(data)?, plain)?);
            let mut labels = data.labels().to_vec();
            labels.shuffle(&mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(self.seed));
            let shuffled = Dataset::from_features(data.features().borrowed(), labels)?;
            rows.push(self.row(
                "shuffled labels: whale, paper's protocol",
                &shuffled,
                Protocol::Guided(Method::Whale),
            )?);
            for method in [Method::Whale, Method::Auto] {
                rows.push(self.row(&format!("shuffled labels: {method}"), &shuffled, Protocol::Nested(method))?);
            }
            k_sweep = (2..=15)
                .map(|k| self.row("", data, Protocol::Plain { k }).map(|row| (k, row.accuracy)))
                .try_collect()?;
        }
        let Set { name, about, noise_mv, informative, .. } = self.set;
        let traces = data.rows();
        let samples = data.columns();
        let informative = informative.as_ref().map(Vec::len);
        Ok(SetResult {
            name: name.clone(),
            about: about.clone(),
            traces,
            samples,
            noise_mv: *noise_mv,
            informative,
            rows,
            k_sweep,
        })
    }

    fn select(&self, data: &Dataset, split: &Split, protocol: Protocol, seed: u64) -> Result<Option<Selection>> {
        let selector = |method| Selector {
            evaluator: Pipeline::bare(Knn::default()),
            iterations: self.iterations,
            ..Selector::of(method)
        };
        Ok(match protocol {
            Protocol::Plain { .. } => None,
            Protocol::Nested(method) => {
                Some(selector(method).select(&data.select_rows(&split.train)?.0, seed, &|_, _| {})?)
            }
            Protocol::Guided(method) => Some(selector(method).search(data, split, seed, &|_, _| {})?),
        })
    }

    fn row(&self, method: &str, data: &Dataset, protocol: Protocol) -> Result<Row> {
        let knn = Pipeline::bare(if let Protocol::Plain { k } = protocol {
            Knn { k, ..Knn::default() }
        } else {
            Knn::default()
        });
        let splits = self.scheme.splits(data, self.seed)?;
        let mut outcomes = Outcomes::new(2);
        let mut selections = Vec::new();
        for (place, split) in splits.iter().enumerate() {
            let selection = self.select(data, split, protocol, derive_seed(self.seed, place))?;
            let kept = selection.as_ref().map_or(Ok(data.features().borrowed()), |selection| {
                data.features().select_columns(&selection.columns)
            })?;
            outcomes.add(data, &split.test, held_out_scores(&knn, &data.with_features(kept)?, split, 0)?.view());
            selections.extend(selection);
        }
        let mean = |count: &dyn Fn(&Selection) -> usize| {
            selections.iter().map(count).sum::<usize>() as f64 / splits.len() as f64
        };
        let found = |informative: &Vec<usize>| {
            mean(&|selection| {
                selection.columns.iter().filter(|column| informative.binary_search(column).is_ok()).count()
            })
        };
        let [accuracy, precision, recall, f1, auc] =
            [Metric::Accuracy, Metric::Precision, Metric::Recall, Metric::F1, Metric::Auc]
                .map(|metric| outcomes.value(metric).unwrap_or(f64::NAN));

        Ok(Row {
            method: method.to_owned(),
            samples: if selections.is_empty() {
                data.columns() as f64
            } else {
                mean(&|selection| selection.columns.len())
            },
            informative: if selections.is_empty() { None } else { self.set.informative.as_ref().map(found) },
            roc: laocoon_train::curves(&outcomes.thresholds()).0,
            convergence: selections.first().map(|selection| selection.convergence.clone()).unwrap_or_default(),
            accuracy,
            precision,
            recall,
            f1,
            auc,
        })
    }
}

/// The means of runs of traces of one class.
fn averaged(data: &Dataset) -> Result<Dataset<'static>> {
    let classes = members(data.labels());
    let runs = classes.iter().flat_map(|rows| rows.chunks_exact(AVERAGED)).collect_vec();
    let mean = |run: &&[usize]| data.features().view().select(Axis(0), run).sum_axis(Axis(0)) / AVERAGED as f64;
    let features = Features::from_rows(runs.iter().flat_map(mean).collect(), data.columns())?;
    Ok(Dataset::from_features(features, runs.iter().map(|run| data.labels()[run[0]]).collect())?)
}
