use itertools::Itertools;
use ndarray::{Array2, ArrayView2, s};
use serde::{Deserialize, Serialize};

use crate::contract::{best_classes, margins};
use crate::dataset::Dataset;

/// Accuracy, balanced accuracy and macro F1 tell every class apart. The others ask only whether a
/// row is of class 0 (negative) or of any other (positive).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    BalancedAccuracy,
    Accuracy,
    MacroF1,
    Precision,
    Recall,
    Specificity,
    F1,
    Fpr,
    Fnr,
    Auc,
    AveragePrecision,
}

impl Metric {
    pub const ALL: [Self; 11] = [
        Self::BalancedAccuracy,
        Self::Accuracy,
        Self::MacroF1,
        Self::Precision,
        Self::Recall,
        Self::Specificity,
        Self::F1,
        Self::Fpr,
        Self::Fnr,
        Self::Auc,
        Self::AveragePrecision,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::BalancedAccuracy => "balanced accuracy",
            Self::Accuracy => "accuracy",
            Self::MacroF1 => "macro F1",
            Self::Precision => "precision",
            Self::Recall => "recall",
            Self::Specificity => "specificity",
            Self::F1 => "F1",
            Self::Fpr => "FPR",
            Self::Fnr => "FNR",
            Self::Auc => "AUC",
            Self::AveragePrecision => "average precision",
        }
    }

    /// Whether it sets class 0 against the rest.
    pub fn is_two_sided(self) -> bool {
        !matches!(self, Self::BalancedAccuracy | Self::Accuracy | Self::MacroF1)
    }

    /// `value`, signed so that higher is better.
    pub fn merit(self, value: f64) -> f64 {
        if matches!(self, Self::Fpr | Self::Fnr) { -value } else { value }
    }

    pub(super) fn needs_ranking(self) -> bool {
        matches!(self, Self::Auc | Self::AveragePrecision)
    }
}

/// What a model made of one tested row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    pub row: usize,
    pub group: usize,
    pub truth: usize,
    pub predicted: usize,
    /// Higher means more likely positive.
    pub margin: f64,
}

/// Tested rows, pooled. A row tested in several repeats is here several times.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcomes {
    classes: usize,
    outcomes: Vec<Outcome>,
}

/// The counts when every row with a margin of at least `margin` is called positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    pub margin: f64,
    pub true_positives: f64,
    pub false_positives: f64,
}

impl Outcomes {
    pub fn new(classes: usize) -> Self {
        Self { classes, outcomes: Vec::new() }
    }

    /// Adds `rows` of `data` with their scores.
    pub fn add(&mut self, data: &Dataset, rows: &[usize], scores: ArrayView2<f64>) {
        let judged = rows.iter().zip(best_classes(scores)).zip(margins(scores));
        self.extend(judged.map(|((&row, predicted), margin)| Outcome {
            row,
            group: data.groups()[row],
            truth: data.labels()[row],
            predicted,
            margin,
        }));
    }

    pub fn as_slice(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The same rows, had `class` been the answer every time.
    pub fn always(&self, class: usize) -> Self {
        let outcomes =
            self.outcomes.iter().map(|&outcome| Outcome { predicted: class, margin: 0.0, ..outcome }).collect();
        Self { classes: self.classes, outcomes }
    }

    /// True classes by predicted classes.
    pub fn confusion(&self) -> Array2<f64> {
        self.tally(&[], |_| 1.0).confusion
    }

    /// One for each distinct margin, the highest first: the points of the ROC and precision-recall curves.
    pub fn thresholds(&self) -> Vec<Threshold> {
        self.tally(&self.ranking(), |_| 1.0).thresholds
    }

    /// `None` where it is undefined, such as precision when nothing was called positive.
    pub fn value(&self, metric: Metric) -> Option<f64> {
        let ranking = if metric.needs_ranking() { self.ranking() } else { Vec::new() };
        self.tally(&ranking, |_| 1.0).value(metric)
    }

    pub(super) fn ranking(&self) -> Vec<usize> {
        (0..self.outcomes.len())
            .sorted_by(|&a, &b| self.outcomes[b].margin.total_cmp(&self.outcomes[a].margin))
            .collect()
    }

    /// Counts the outcome at each place `times(place)` times.
    pub(super) fn tally(&self, ranking: &[usize], times: impl Fn(usize) -> f64) -> Tally {
        let mut confusion = Array2::zeros((self.classes, self.classes));
        self.outcomes
            .iter()
            .enumerate()
            .for_each(|(place, outcome)| confusion[[outcome.truth, outcome.predicted]] += times(place));
        let mut counts = [0.0; 2];
        let threshold = |tied: &[usize]| {
            tied.iter().for_each(|&place| counts[usize::from(self.outcomes[place].truth > 0)] += times(place));
            Threshold { margin: self.outcomes[tied[0]].margin, false_positives: counts[0], true_positives: counts[1] }
        };
        let thresholds =
            ranking.chunk_by(|&a, &b| self.outcomes[a].margin == self.outcomes[b].margin).map(threshold).collect();
        Tally { confusion, thresholds }
    }
}

impl Extend<Outcome> for Outcomes {
    fn extend<T: IntoIterator<Item = Outcome>>(&mut self, outcomes: T) {
        self.outcomes.extend(outcomes);
    }
}

pub(super) struct Tally {
    confusion: Array2<f64>,
    thresholds: Vec<Threshold>,
}

impl Tally {
    pub fn value(&self, metric: Metric) -> Option<f64> {
        let counts = &self.confusion;
        let ratio = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        let class_mean = |of: &dyn Fn(usize) -> Option<f64>| {
            let values = (0..counts.nrows()).filter_map(of).collect_vec();
            ratio(values.iter().sum(), values.len() as f64)
        };
        let negatives = counts.row(0).sum();
        let positives = counts.slice(s![1.., ..]).sum();
        let hits = counts.slice(s![1.., 1..]).sum();
        let false_alarms = counts.slice(s![0, 1..]).sum();
        let start = Threshold { margin: f64::INFINITY, true_positives: 0.0, false_positives: 0.0 };
        let steps = || std::iter::once(&start).chain(&self.thresholds).zip(&self.thresholds);
        match metric {
            Metric::Accuracy => ratio(counts.diag().sum(), counts.sum()),
            Metric::BalancedAccuracy => class_mean(&|class| ratio(counts[[class, class]], counts.row(class).sum())),
            Metric::MacroF1 => class_mean(&|class| {
                ratio(2.0 * counts[[class, class]], counts.row(class).sum() + counts.column(class).sum())
            }),
            Metric::Precision => ratio(hits, hits + false_alarms),
            Metric::Recall => ratio(hits, positives),
            Metric::Fnr => ratio(positives - hits, positives),
            Metric::Specificity => ratio(negatives - false_alarms, negatives),
            Metric::Fpr => ratio(false_alarms, negatives),
            Metric::F1 => ratio(2.0 * hits, positives + hits + false_alarms),
            Metric::Auc => {
                let area = steps().map(|(a, b)| {
                    (b.false_positives - a.false_positives) * a.true_positives.midpoint(b.true_positives)
                });
                ratio(area.sum(), positives * negatives)
            }
            Metric::AveragePrecision => {
                let area = steps().filter_map(|(a, b)| {
                    ratio(
                        (b.true_positives - a.true_positives) * b.true_positives,
                        b.true_positives + b.false_positives,
                    )
                });
                ratio(area.sum(), positives)
            }
        }
    }
}
