use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_core::Warnings;
use laocoon_learn::Recipe;
use laocoon_learn::validate::{CurvePoint, Estimate, Metric, Outcomes, Scheme, Threshold};
use serde::{Deserialize, Serialize};

use crate::error::{Failure, Fault, Result, in_file};
use crate::fitting::Fitting;
use crate::held_out::HeldOutPredictions;
use crate::labelled::{DataSummary, Labelled};
use crate::warning::Warning;

/// The shares of the training groups at which a learning curve is measured.
const CURVE_SHARES: [f64; 5] = [0.125, 0.25, 0.5, 0.75, 1.0];
/// A learning curve uses at most this many of the splits.
const CURVE_SPLITS: usize = 10;
/// Points of a curve closer than this, as a share of each axis, are left out.
const CURVE_STEP: f64 = 0.002;

#[derive(Clone, Copy)]
pub struct EvaluationOptions<'a> {
    pub scheme: Scheme,
    pub seed: u64,
    pub learning_curves: bool,
    /// Called with the fits done and the fits in all.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl Default for EvaluationOptions<'_> {
    fn default() -> Self {
        Self { scheme: Scheme::folds(5), seed: 0, learning_curves: false, progress: &|_, _| {} }
    }
}

/// Held-out figures, and those of always answering the commonest class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scorecard {
    /// Undefined metrics are left out.
    pub metrics: BTreeMap<Metric, Estimate>,
    pub baseline: BTreeMap<Metric, f64>,
    /// True classes by predicted classes, summed over repeats.
    pub confusion: Vec<Vec<usize>>,
}

impl Scorecard {
    pub(crate) fn new(outcomes: &Outcomes, data: &DataSummary, seed: u64) -> Self {
        let metrics =
            Metric::ALL.into_iter().filter(|metric| data.classes.has_clean || !metric.is_two_sided()).collect_vec();
        let majority = outcomes.always(data.majority_class());
        Self {
            metrics: metrics
                .iter()
                .zip(outcomes.estimates(&metrics, seed))
                .filter_map(|(&metric, estimate)| Some((metric, estimate?)))
                .collect(),
            baseline: metrics.iter().filter_map(|&metric| Some((metric, majority.value(metric)?))).collect(),
            confusion: outcomes
                .confusion()
                .rows()
                .into_iter()
                .map(|row| row.iter().map(|&count| count as usize).collect())
                .collect(),
        }
    }

    /// The confusion matrix, with each true class's row adding up to 100.
    pub fn confusion_percentages(&self) -> Vec<Vec<f64>> {
        let row = |counts: &Vec<usize>| {
            let total = counts.iter().sum::<usize>() as f64;
            counts.iter().map(|&count| 100.0 * count as f64 / total).collect()
        };
        self.confusion.iter().map(row).collect()
    }

    /// Whether the whole interval of the balanced accuracy lies above the baseline's.
    pub fn beats_baseline(&self) -> bool {
        let metric = Metric::BalancedAccuracy;
        self.metrics
            .get(&metric)
            .zip(self.baseline.get(&metric))
            .is_some_and(|(estimate, &baseline)| estimate.low > baseline)
    }
}

impl DataSummary {
    /// The class with the most rows.
    pub fn majority_class(&self) -> usize {
        self.rows_per_class.iter().position_max().unwrap_or(0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ModelResult {
    pub model: String,
    /// How many pipelines it chose among, inside each training fold.
    pub candidates: usize,
    #[serde(flatten)]
    pub scorecard: Scorecard,
    /// (FPR, recall)
    pub roc: Vec<(f64, f64)>,
    /// (recall, precision)
    pub precision_recall: Vec<(f64, f64)>,
    /// In balanced accuracy.
    pub learning_curve: Vec<CurvePoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    pub data: DataSummary,
    pub scheme: Scheme,
    pub splits: usize,
    pub seed: u64,
    pub models: Vec<ModelResult>,
    #[serde(flatten)]
    pub warnings: Warnings<Warning>,
    #[serde(skip)]
    pub predictions: HeldOutPredictions,
}

impl Evaluation {
    /// The models by their balanced accuracy, the best first.
    pub fn ranked(&self) -> Vec<&ModelResult> {
        let accuracy = |result: &ModelResult| {
            result.scorecard.metrics.get(&Metric::BalancedAccuracy).map_or(0.0, |estimate| estimate.value)
        };
        self.models.iter().sorted_by(|a, b| accuracy(b).total_cmp(&accuracy(a))).collect()
    }
}

/// Tests each recipe on the same splits. Filling, scaling and tuning see only a split's training side.
/// A recipe that fails is named in the warnings, unless all do.
pub fn evaluate(labelled: &Labelled, recipes: &[Recipe], options: EvaluationOptions) -> Result<Evaluation> {
    let EvaluationOptions { scheme, seed, learning_curves, progress } = options;
    let real = labelled.real_rows();
    let by_host = if real.splits_by_default { real.by_host() } else { None };
    let labelled = by_host.as_ref().unwrap_or(real);
    let data = &labelled.data;
    let summary = &labelled.summary;
    let mut warnings = labelled.warnings.clone();
    if by_host.is_some() {
        warnings.push(Warning::SplitByHost);
    }
    if let Some(cause) = labelled.untestable() {
        return Err(in_file(&labelled.file, Fault::Untestable(cause)));
    }
    warnings.extend(labelled.lone_class_warning());
    let splits = scheme.splits(data, seed)?;
    let curve_splits = &splits[..splits.len().min(CURVE_SPLITS)];
    let shares: &[f64] = if learning_curves { &CURVE_SHARES } else { &[] };
    let done = AtomicUsize::new(0);
    let fits = recipes.len() * (splits.len() + shares.len() * curve_splits.len());
    let on_fit = || progress(done.fetch_add(1, Ordering::Relaxed) + 1, fits);
    let recipes = recipes.iter().map(|recipe| labelled.adapted_recipe(recipe).into_owned()).collect_vec();
    let known = labelled.delegated(recipes.clone(), labelled.selector.as_ref(), data, &splits, seed)?;
    let fitting = |recipe| Fitting { labelled, selector: labelled.selector.as_ref(), recipe, on_fit: &on_fit };
    let cutbacks = recipes.iter().filter_map(|recipe| fitting(recipe).warning(splits.first()?.train.len()));
    warnings.extend(cutbacks.dedup());
    let test = |fitting: Fitting, known: Option<Outcomes>| {
        let recipe = fitting.recipe;
        let outcomes = known.map_or_else(|| fitting.cross_validate(&splits, seed), Ok)?;
        let (roc, precision_recall) =
            if summary.classes.has_clean { curves(&outcomes.thresholds()) } else { Default::default() };
        let result = ModelResult {
            model: recipe.name.clone(),
            candidates: recipe.candidates.len(),
            scorecard: Scorecard::new(&outcomes, summary, seed),
            roc,
            precision_recall,
            learning_curve: fitting.learning_curve(curve_splits, shares, seed)?,
        };
        Ok::<_, laocoon_learn::Error>((result, (recipe.name.clone(), outcomes)))
    };
    let (models, mut failures): (Vec<_>, Vec<_>) = recipes
        .iter()
        .zip(known)
        .map(|(recipe, known)| {
            test(fitting(recipe), known).map_err(|error| (&recipe.name, labelled.failure(&recipe.name, error)))
        })
        .partition_result();
    if models.is_empty() && !failures.is_empty() {
        return Err(failures.remove(0).1);
    }
    for (model, error) in failures {
        // A wrong setting is the caller's to mend, and says nothing of what the model can do with this table.
        if laocoon_core::Coded::code(&error) == "setting" {
            return Err(error);
        }
        warnings.push(Warning::ModelLeftOut { model: model.clone(), error: Failure::of(&error) });
    }
    let (models, outcomes) = models.into_iter().unzip();
    let predictions = HeldOutPredictions::new(labelled, &splits, outcomes);
    Ok(Evaluation {
        data: summary.clone(),
        scheme,
        splits: splits.len(),
        seed,
        models,
        warnings: warnings.into(),
        predictions,
    })
}

pub type Curve = Vec<(f64, f64)>;

/// The ROC curve and the precision-recall curve.
pub fn curves(thresholds: &[Threshold]) -> (Curve, Curve) {
    let Some(all) = thresholds.last().filter(|all| all.true_positives > 0.0 && all.false_positives > 0.0) else {
        return Default::default();
    };
    let recall = |at: &Threshold| at.true_positives / all.true_positives;
    let roc = thresholds.iter().map(|at| (at.false_positives / all.false_positives, recall(at)));
    let precision_recall =
        thresholds.iter().map(|at| (recall(at), at.true_positives / (at.true_positives + at.false_positives)));
    (thinned(std::iter::once((0.0, 0.0)).chain(roc)), thinned(precision_recall))
}

fn thinned(points: impl Iterator<Item = (f64, f64)>) -> Curve {
    let mut kept = Curve::new();
    for (position, (x, y)) in points.with_position() {
        let is_near = |&(last_x, last_y): &(f64, f64)| (x - last_x).abs().max((y - last_y).abs()) < CURVE_STEP;
        if position == itertools::Position::Last || !kept.last().is_some_and(is_near) {
            kept.push((x, y));
        }
    }
    kept
}
