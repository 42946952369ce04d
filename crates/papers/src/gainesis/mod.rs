//! `gainesis`: "GAINESIS: Generative Artificial Intelligence NEtlists SynthesIS". Classifiers judge a
//! design by eleven area and power figures, and GANs make up for the scarcity of clean designs.
//!
//! The paper splits designs at random, so a tested design's host is seen in training. That protocol
//! is run as it stands, and beside it one that holds out each host in turn.

mod designs;
mod experiment;
mod generators;
mod grids;
mod report;

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_core::Warnings;
use laocoon_learn::neural::{Gan, History};
use laocoon_learn::validate::{Estimate, Metric, Outcome, Outcomes, Scheme, Split};
use laocoon_learn::{Dataset, derive_seed};
use laocoon_tables::Table;
use laocoon_tables::stats::mean;
use laocoon_train::{Curve, curves};
use rayon::prelude::*;
use serde::Serialize;

use self::designs::Designs;
use self::experiment::{Experiment, Generated, MethodResult, OURS, SplitResults};
pub use self::experiment::{Group, Setting};
pub use self::generators::Source;
use crate::error::Error;
use crate::warning::Warning;

/// One method on real designs that it was not trained on.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub method: String,
    pub group: Group,
    /// Of all splits' designs together, with an interval from resampling designs, or hosts where they are held out.
    pub macro_f1: Estimate,
    /// The mean of each split's own.
    pub mean_macro_f1: f64,
    pub balanced_accuracy: Estimate,
    pub accuracy: f64,
    pub clean_found: f64,
    pub infected_found: f64,
    pub auc: f64,
    /// The share of designs that `predict` would call inconclusive. The other figures count the model's guess for them.
    pub inconclusive: f64,
    /// The mean macro F1 on a fifth of the synthetic or mixed set itself.
    pub own_test_macro_f1: Option<f64>,
    pub published_macro_f1: Option<f64>,
    /// What tuning chose on the first split.
    pub chosen: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct GeneratorRow {
    #[serde(flatten)]
    pub source: Source,
    /// On the first split: the search's winner, or the paper's.
    pub settings: Gan,
    /// Of each layer of the generator, and of the discriminator.
    pub parameters: [Vec<usize>; 2],
    /// The mean over splits of the best round's distance from what it was taught.
    pub energy_distance: f64,
    /// The median distance from a generated design to the nearest real one of its class, in standard deviations.
    pub gap_to_real: f64,
    /// On the first split.
    pub history: History,
}

/// A classifier trained on one set and tested on another, with clean designs as the positive class.
#[derive(Clone, Debug, Serialize)]
pub struct CrossTest {
    pub trained_on: String,
    pub tested_on: String,
    pub auc: f64,
    pub average_precision: f64,
    pub roc: Curve,
    pub precision_recall: Curve,
}

/// The best of the GAN sets against the better of class weights and SMOTE, in macro F1.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub gan: String,
    pub baseline: String,
    pub lead: f64,
    pub standard_error: f64,
    /// Whether the lead is more than two standard errors.
    pub gan_wins: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Gainesis {
    pub setting: Setting,
    pub seed: u64,
    pub designs: usize,
    pub clean_designs: usize,
    pub hosts: usize,
    pub duplicates_dropped: usize,
    /// Whether any method's balanced accuracy lies clearly above a half there.
    pub beats_chance_on_new_hosts: bool,
    pub host_held_out: Vec<Row>,
    pub host_seen_in_training: Vec<Row>,
    /// The paper's four, the best first; then the one that generates differences.
    pub generators: Vec<GeneratorRow>,
    pub comparison: Option<Comparison>,
    /// On the first split, among the real designs and the largest sets of the best and the worst generator.
    pub cross_tests: Vec<CrossTest>,
    /// Cells and total power of the first split's training designs, and of each generator's smallest set.
    #[serde(skip)]
    pub scatter: Vec<(String, Curve)>,
    #[serde(flatten)]
    pub warnings: Warnings<Warning>,
}

impl Gainesis {
    /// Our default model's row.
    pub fn ours(rows: &[Row]) -> Option<&Row> {
        rows.iter().find(|row| row.method == OURS)
    }
}

pub fn run(
    table: &Table,
    setting: Setting,
    seed: u64,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Gainesis, Error> {
    let Designs { data, hosts, duplicates_dropped, warnings } = Designs::of(table)?;
    let by_host = data.clone().with_groups(hosts.clone())?;
    let random = Scheme::HoldOut { test_share: 0.2, repeats: setting.splits }.splits(&data, seed)?;
    let one_host_out = Scheme::folds(usize::MAX).splits(&by_host, seed)?;

    let done = AtomicUsize::new(0);
    let total = random.len() + one_host_out.len();
    let run_all = |data: &Dataset<'static>, splits: &[Split], setting: Setting| {
        let run_one = |(index, split)| {
            let found =
                Experiment::new(data, &hosts, split, setting, derive_seed(seed, index)).and_then(Experiment::run);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            found
        };
        splits.par_iter().enumerate().map(run_one).collect::<laocoon_learn::Result<Vec<SplitResults>>>()
    };
    let held_out = run_all(&by_host, &one_host_out, Setting { steps: 0, ..Setting::QUICK })?;
    let seen = run_all(&data, &random, setting)?;

    let generator = |(place, Generated { source, gan, history, .. }): (usize, &Generated)| GeneratorRow {
        source: *source,
        settings: gan.clone(),
        parameters: gan.kind.parameters_at(gan.design.width, data.columns(), data.classes()),
        gap_to_real: mean(seen.iter().map(|found| found.generators[place].gap_to_real)),
        energy_distance: mean(seen.iter().filter_map(|found| found.generators[place].history.best()?.score)),
        history: history.clone(),
    };
    let generators = seen[0]
        .generators
        .iter()
        .enumerate()
        .map(generator)
        .sorted_by(|a, b| {
            a.source.differences.cmp(&b.source.differences).then(a.energy_distance.total_cmp(&b.energy_distance))
        })
        .collect_vec();
    let papers = generators.iter().map(|row| row.source).filter(|source| !source.differences).collect_vec();
    let extremes = [papers.first(), papers.last()].into_iter().flatten().copied().collect_vec();
    let host_held_out = rows(&held_out, seed);
    Ok(Gainesis {
        setting,
        seed,
        designs: data.rows(),
        clean_designs: data.labels().iter().filter(|&&label| label == 0).count(),
        hosts: one_host_out.len(),
        duplicates_dropped,
        beats_chance_on_new_hosts: host_held_out.iter().any(|row| row.balanced_accuracy.low > 0.5),
        host_held_out,
        host_seen_in_training: rows(&seen, seed).into_iter().map(with_published).collect(),
        generators,
        comparison: comparison(&seen, seed),
        cross_tests: seen[0].cross_tests(&extremes)?.into_iter().map(cross_test).collect(),
        scatter: seen[0].scatter.clone(),
        warnings: warnings.into(),
    })
}

/// One method's outcomes in all splits.
fn pooled(splits: &[SplitResults], method: usize) -> Outcomes {
    let mut all = Outcomes::new(2);
    all.extend(splits.iter().flat_map(|found| found.tested[method].outcomes.as_slice()).copied());
    all
}

fn rows(splits: &[SplitResults], seed: u64) -> Vec<Row> {
    let row = |(method, first): (usize, &MethodResult)| {
        let all = pooled(splits, method);
        let each = || splits.iter().map(|found| &found.tested[method]);
        let unknown = Estimate { value: f64::NAN, low: f64::NAN, high: f64::NAN };
        let estimates = all.estimates(&[Metric::MacroF1, Metric::BalancedAccuracy], seed);
        let value = |metric| all.value(metric).unwrap_or(f64::NAN);
        Row {
            method: first.method.clone(),
            group: first.group,
            macro_f1: estimates[0].unwrap_or(unknown),
            mean_macro_f1: mean(each().filter_map(|tested| tested.outcomes.value(Metric::MacroF1))),
            balanced_accuracy: estimates[1].unwrap_or(unknown),
            accuracy: value(Metric::Accuracy),
            clean_found: value(Metric::Specificity),
            infected_found: value(Metric::Recall),
            auc: value(Metric::Auc),
            inconclusive: each().map(|tested| tested.inconclusive).sum::<usize>() as f64 / all.as_slice().len() as f64,
            own_test_macro_f1: first.own_test.map(|_| mean(each().filter_map(|tested| tested.own_test))),
            published_macro_f1: None,
            chosen: first.chosen.clone(),
        }
    };
    splits[0].tested.par_iter().enumerate().map(row).collect()
}

/// From the paper's Sections 2.4 and 3.4.
fn with_published(row: Row) -> Row {
    let published = [("gradient-boosting", 0.6608), ("mlp", 0.6192), ("wcgan-mixed-600", 0.7425)];
    Row {
        published_macro_f1: published.iter().find(|(method, _)| *method == row.method).map(|&(_, figure)| figure),
        ..row
    }
}

fn comparison(splits: &[SplitResults], seed: u64) -> Option<Comparison> {
    let best = |groups: &[Group]| {
        let members = splits[0].tested.iter().enumerate().filter(|(_, tested)| groups.contains(&tested.group));
        let scored = members.map(|(method, tested)| (&tested.method, pooled(splits, method)));
        scored
            .filter_map(|(name, all)| Some((all.value(Metric::MacroF1)?, name.clone(), all)))
            .max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let gan = best(&[Group::Synthetic, Group::Mixed])?;
    let baseline = best(&[Group::Rebalanced])?;
    let lead = gan.0 - baseline.0;
    let standard_error = gan.2.error_of_difference(&baseline.2, Metric::MacroF1, seed);
    Some(Comparison { gan: gan.1, baseline: baseline.1, lead, standard_error, gan_wins: lead > 2.0 * standard_error })
}

fn cross_test((trained_on, tested_on, outcomes): (String, String, Outcomes)) -> CrossTest {
    let mut flipped = Outcomes::new(2);
    flipped.extend(outcomes.as_slice().iter().map(|&outcome| Outcome {
        truth: 1 - outcome.truth,
        predicted: 1 - outcome.predicted,
        margin: -outcome.margin,
        ..outcome
    }));
    let (roc, precision_recall) = curves(&flipped.thresholds());
    let value = |metric| flipped.value(metric).unwrap_or(f64::NAN);
    CrossTest {
        trained_on,
        tested_on,
        auc: value(Metric::Auc),
        average_precision: value(Metric::AveragePrecision),
        roc,
        precision_recall,
    }
}
