//! `supervised-rings`: "Supervised Machine Learning Techniques for Trojan Detection with Ring
//! Oscillator Network". Classifiers are trained on 6, 12 and 24 labelled chips, and judge each reading.
//!
//! The published figures come out when rows are split at random, so that every chip is on both sides. That protocol is
//! run beside one that tests on other chips.

mod report;

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_core::Moments;
use laocoon_core::Warnings;
use laocoon_learn::validate::{Metric, Outcomes, Split, held_out_scores, members, renumber};
use laocoon_learn::{ClassWeight, Dataset, Knn, NaiveBayes, PcaHull, Pipeline, Recipe, Svm, Vote, Voting, derive_seed};
use laocoon_tables::{Table, is_clean_label};
use ndarray::{Array2, Axis, s};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::Serialize;

use crate::error::{Error, Fault};
use crate::warning::Warning;

const TRAINING_CHIPS: [usize; 3] = [6, 12, 24];
/// The paper's readings of a chip: the first and the last are clean.
const READINGS: usize = 25;
/// The sweeps of settings use at most the paper's number of trials.
const SWEEP_TRIALS: usize = 20;

pub struct Options<'a> {
    pub trials: usize,
    /// Names of the methods to run; if empty, all of them and the sweeps.
    pub methods: &'a [String],
    pub seed: u64,
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// A mean over the trials, and its standard error from the draw of the training chips alone.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Mean {
    pub mean: f64,
    pub standard_error: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rates {
    pub accuracy: Mean,
    pub balanced_accuracy: Mean,
    pub tpr: Mean,
    pub tnr: Mean,
    pub fpr: Mean,
    pub fnr: Mean,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Published {
    pub accuracy: f64,
    pub fpr: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub method: String,
    pub training_chips: usize,
    /// Tested on the other chips.
    pub unseen_chips: Rates,
    /// Tested on every chip, those trained on included.
    pub all_chips: Rates,
    /// The paper's protocol: trained on as many rows, drawn from all chips, and tested on the other rows.
    pub random_rows: Rates,
    pub published: Option<Published>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SupervisedRings {
    pub chips: usize,
    pub readings: usize,
    pub trials: usize,
    pub seed: u64,
    pub results: Vec<Row>,
    /// kNN from k = 1 up, on the most training chips.
    pub k_sweep: Vec<Row>,
    /// The paper's SVM over a grid of settings, on the most training chips.
    pub svm_grid: Vec<Row>,
    #[serde(flatten)]
    pub warnings: Warnings<Warning>,
}

struct Method {
    name: String,
    /// `None` always answers "infected".
    recipe: Option<Recipe>,
    /// Accuracy and FPR at each of [`TRAINING_CHIPS`], from the paper's Tables I to VII.
    published: Option<[(f64, f64); 3]>,
}

impl Method {
    fn new(name: &str, pipeline: Pipeline, published: Option<[(f64, f64); 3]>) -> Self {
        Self { name: name.to_owned(), recipe: Some(Recipe::single(name, pipeline)), published }
    }
}

fn knn(k: usize) -> Pipeline {
    Pipeline::bare(Knn { k, ..Knn::default() })
}

fn raw_svm(c: f64, gamma: f64) -> Pipeline {
    Pipeline { class_weight: ClassWeight::Balanced, ..Pipeline::bare(Svm { c, gamma: Some(gamma), ..Svm::default() }) }
}

fn methods() -> Result<Vec<Method>, Error> {
    let knn = &knn(2);
    let svm = &raw_svm(1.0, 0.1);
    let bayes = &Pipeline::bare(NaiveBayes::default());
    let vote = |members: &[&Pipeline]| {
        Pipeline::bare(Voting { members: members.iter().copied().cloned().collect(), vote: Vote::Hard })
    };
    Ok(vec![
        Method { name: "always-infected".to_owned(), recipe: None, published: None },
        Method::new("knn", knn.clone(), Some([(0.916, 0.187), (0.927, 0.185), (0.945, 0.094)])),
        Method::new("svm", svm.clone(), Some([(0.940, 0.555), (0.946, 0.355), (0.974, 0.071)])),
        Method::new("svm-standardised", svm.with_setting("scaling", "standard")?, None),
        Method::new("naive-bayes", bayes.clone(), Some([(0.883, 0.069), (0.882, 0.045), (0.873, 0.061)])),
        Method::new("svm+knn+bayes", vote(&[svm, knn, bayes]), Some([(0.922, 0.215), (0.927, 0.204), (0.943, 0.092)])),
        Method::new("svm+knn", vote(&[svm, knn]), Some([(0.921, 0.196), (0.930, 0.164), (0.940, 0.074)])),
        Method::new("svm+bayes", vote(&[svm, bayes]), Some([(0.880, 0.061), (0.879, 0.047), (0.881, 0.0)])),
        Method::new("knn+bayes", vote(&[knn, bayes]), Some([(0.886, 0.018), (0.883, 0.007), (0.873, 0.0)])),
        Method::new("pca-hull", Pipeline::bare(PcaHull::default()), None),
        Method::new("genetic-svm", Pipeline::named("genetic-svm")?, None),
        Method { name: laocoon_learn::DEFAULT_MODEL.to_owned(), recipe: Some(Recipe::default()), published: None },
    ])
}

/// Runs the experiments on a table with a `chip` for every row. Without labels, it must have the paper's layout.
pub fn run(table: &Table, options: &Options) -> Result<SupervisedRings, Error> {
    let mut warnings = Warning::of_input(table);
    let data = dataset(table, &mut warnings).map_err(|fault| fault.in_file(table.file()))?;
    let chips = members(data.groups());
    let sizes = TRAINING_CHIPS.into_iter().take_while(|&size| size < chips.len()).collect_vec();
    let Some(&largest) = sizes.last() else {
        return Err(Fault::TooFewChips { needed: TRAINING_CHIPS[0] + 1, found: chips.len() }.into());
    };
    let mut methods = methods()?;
    if let Some(unknown) = options.methods.iter().find(|&name| methods.iter().all(|method| method.name != *name)) {
        let known = methods.iter().map(|method| method.name.clone()).collect();
        return Err(Fault::UnknownMethod { name: unknown.clone(), known }.into());
    }
    let mut k_sweep = Vec::new();
    let mut svm_grid = Vec::new();
    if options.methods.is_empty() {
        k_sweep.extend(
            (1..=40.min(largest * data.rows() / chips.len() / 2)).map(|k| Method::new(&format!("k={k}"), knn(k), None)),
        );
        let settings = [0.1, 1.0, 10.0].into_iter().cartesian_product([0.001, 0.01, 0.1, 1.0]);
        svm_grid
            .extend(settings.map(|(c, gamma)| Method::new(&format!("c={c}, gamma={gamma}"), raw_svm(c, gamma), None)));
    } else {
        methods.retain(|method| options.methods.contains(&method.name));
    }
    let sweep_trials = options.trials.min(SWEEP_TRIALS);
    let fits = methods.len() * sizes.len() * options.trials + (k_sweep.len() + svm_grid.len()) * sweep_trials;
    let experiment = Experiment { data: &data, chips: &chips, options, done: AtomicUsize::new(0), fits };
    let rows = |methods: &[Method], sizes: &[usize], trials| {
        methods
            .iter()
            .cartesian_product(sizes)
            .map(|(method, &size)| experiment.row(method, size, trials))
            .collect::<Result<Vec<_>, _>>()
    };
    Ok(SupervisedRings {
        chips: chips.len(),
        readings: data.rows(),
        trials: options.trials,
        seed: options.seed,
        results: rows(&methods, &sizes, options.trials)?,
        k_sweep: rows(&k_sweep, &[largest], sweep_trials)?,
        svm_grid: rows(&svm_grid, &[largest], sweep_trials)?,
        warnings: warnings.into(),
    })
}

/// Clean against infected, grouped by chip, without the chips that repeat another.
fn dataset(table: &Table, warnings: &mut Vec<Warning>) -> Result<Dataset<'static>, Fault> {
    let names = table.chip().ok_or(Fault::NoChips)?;
    let mut rows = Vec::new();
    let mut labels = Vec::new();
    let mut groups = Vec::new();
    let mut seen = std::collections::HashMap::new();
    for chip in members(&renumber(names.codes())) {
        let name = names.get(chip[0]);
        let values = table.values().select(Axis(0), &chip).iter().map(|value| value.to_bits()).collect_vec();
        let first = *seen.entry(values).or_insert(name);
        if first != name {
            warnings.push(Warning::DuplicateChip { chip: name.to_owned(), original: first.to_owned() });
            continue;
        }
        match table.label() {
            Some(given) if chip.iter().any(|&row| given.get(row).is_empty()) => {
                return Err(Fault::UnlabelledReading { chip: name.to_owned() });
            }
            Some(given) => labels.extend(chip.iter().map(|&row| usize::from(!is_clean_label(given.get(row))))),
            None if chip.len() == READINGS => {
                labels.extend((1..=READINGS).map(|row| usize::from(row != 1 && row != READINGS)))
            }
            None => {
                return Err(Fault::UnlabelledChip { chip: name.to_owned(), readings: chip.len(), expected: READINGS });
            }
        }
        groups.extend(std::iter::repeat_n(seen.len() - 1, chip.len()));
        rows.extend(chip);
    }
    let features = laocoon_learn::Features::new(table.values())?.select_rows(&rows)?;
    Ok(Dataset::from_features(features, labels)?.with_groups(groups)?)
}

struct Experiment<'a> {
    data: &'a Dataset<'a>,
    chips: &'a [Vec<usize>],
    options: &'a Options<'a>,
    done: AtomicUsize,
    fits: usize,
}

impl Experiment<'_> {
    fn row(&self, method: &Method, training_chips: usize, trials: usize) -> Result<Row, Error> {
        let outcomes: Vec<_> = (0..trials)
            .into_par_iter()
            .map(|trial| self.trial(method, training_chips, trial))
            .collect::<Result<_, _>>()?;
        let [unseen_chips, all_chips, random_rows] = [0, 1, 2].map(|protocol| {
            let mean = |metric| {
                let mut moments = Moments::default();
                outcomes
                    .iter()
                    .filter_map(|outcomes| outcomes[protocol].value(metric))
                    .for_each(|value| moments.push(value));
                Mean { mean: moments.mean(), standard_error: (moments.variance() / moments.count() as f64).sqrt() }
            };
            Rates {
                accuracy: mean(Metric::Accuracy),
                balanced_accuracy: mean(Metric::BalancedAccuracy),
                tpr: mean(Metric::Recall),
                tnr: mean(Metric::Specificity),
                fpr: mean(Metric::Fpr),
                fnr: mean(Metric::Fnr),
            }
        });
        let published = method
            .published
            .and_then(|figures| TRAINING_CHIPS.into_iter().zip(figures).find(|&(size, _)| size == training_chips));
        let published = published.map(|(_, (accuracy, fpr))| Published { accuracy, fpr });
        Ok(Row { method: method.name.clone(), training_chips, unseen_chips, all_chips, random_rows, published })
    }

    /// The outcomes on unseen chips, on all, and on a split of rows. Every method gets the same splits in a given trial.
    fn trial(&self, method: &Method, training_chips: usize, trial: usize) -> Result<[Outcomes; 3], Error> {
        let seed = derive_seed(self.options.seed, trial);
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut chips = self.chips.to_vec();
        chips.shuffle(rng);
        let by_chip = Split { train: chips[..training_chips].concat(), test: chips.concat() };
        // Each class gives its share, or a small draw could hold too few clean rows to fit on.
        let mut by_row = Split { train: Vec::new(), test: Vec::new() };
        for mut rows in members(self.data.labels()) {
            rows.shuffle(rng);
            let (train, test) = rows.split_at((rows.len() * training_chips).div_ceil(chips.len()));
            by_row.train.extend(train);
            by_row.test.extend(test);
        }
        let scores = |split: &Split| match &method.recipe {
            Some(recipe) => held_out_scores(recipe, self.data, split, seed),
            None => Ok(Array2::from_shape_fn((split.test.len(), 2), |(_, class)| class as f64)),
        };
        let chip_scores = scores(&by_chip)?;
        let row_scores = scores(&by_row)?;
        (self.options.progress)(self.done.fetch_add(1, Ordering::Relaxed) + 1, self.fits);
        let unseen = by_chip.train.len();
        let tests = [
            (&by_chip.test[unseen..], chip_scores.slice(s![unseen.., ..])),
            (&by_chip.test[..], chip_scores.view()),
            (&by_row.test[..], row_scores.view()),
        ];
        Ok(tests.map(|(rows, scores)| {
            let mut outcomes = Outcomes::new(2);
            outcomes.add(self.data, rows, scores);
            outcomes
        }))
    }
}
