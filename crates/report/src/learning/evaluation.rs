use itertools::Itertools;
use laocoon_learn::validate::{CurvePoint, Metric, Scheme};
use laocoon_train::{Evaluation, ModelResult};

use super::scorecard::{
    baseline_cell, baseline_name, confusion_map, confusion_table, data_facts, estimate_cell, headline, known_metrics,
    metrics_csv, metrics_table,
};
use crate::{Cell, Chart, DataTable, Document, Report, Series, percent};

/// The columns of the table that compares models.
const COMPARED: [Metric; 5] = [Metric::BalancedAccuracy, Metric::MacroF1, Metric::Recall, Metric::Fpr, Metric::Auc];

impl Report for Evaluation {
    fn document(&self) -> Document {
        let ranked = self.ranked();
        let page = Document::new("Evaluation");
        let Some(best) = ranked.first() else { return page };
        let (tone, found) = headline(&best.model, &best.scorecard, &self.data);
        let mut facts = data_facts(&self.data);
        facts.push(("Validation", validation(self)));
        let mut page = page.headline(tone, found).warnings(&self.warnings.worded()).facts(facts);
        if ranked.len() > 1 {
            page = page
                .table(comparison(self, &ranked))
                .paragraph("The best of several is a little lucky; where intervals overlap, the order may be chance.");
        }
        page = details(page, self, best).page_only(|page| curves(page.heading("Curves"), self));
        ranked[1..].iter().fold(page, |page, result| page.page_only(|page| details(page, self, result)))
    }

    fn csv(&self) -> DataTable {
        metrics_csv(self.models.iter().map(|result| (result.model.as_str(), &result.scorecard)))
    }
}

fn validation(evaluation: &Evaluation) -> String {
    let (splits, repeats) = match evaluation.scheme {
        Scheme::Folds { repeats, .. } => (format!("{} stratified folds", evaluation.splits / repeats), repeats),
        Scheme::HoldOut { test_share, repeats } => (format!("a stratified {} held out", percent(test_share)), repeats),
    };
    let repeated = if repeats > 1 { format!(", {repeats} times") } else { String::new() };
    let nested =
        if evaluation.models.iter().any(|result| result.candidates > 1) { ", with tuning nested inside" } else { "" };
    format!("{splits}{repeated}{nested}; seed {}", evaluation.seed)
}

fn comparison(evaluation: &Evaluation, ranked: &[&ModelResult]) -> DataTable {
    let first = &ranked[0].scorecard;
    let metrics = COMPARED.into_iter().filter(|metric| known_metrics(first).contains(metric)).collect_vec();
    let mut table = DataTable::new(std::iter::once("model").chain(metrics.iter().map(|metric| metric.name())));
    for result in ranked {
        table.push(
            std::iter::once((&result.model).into())
                .chain(metrics.iter().map(|&metric| estimate_cell(&result.scorecard, metric))),
        );
    }
    table.push(
        std::iter::once(baseline_name(&evaluation.data).into())
            .chain(metrics.iter().map(|&metric| baseline_cell(first, metric))),
    );
    table
}

fn details(page: Document, evaluation: &Evaluation, result: &ModelResult) -> Document {
    let data = &evaluation.data;
    let confusion = &result.scorecard.confusion;
    let page = page
        .heading(&result.model)
        .table(metrics_table(&result.model, &result.scorecard, data))
        .table(confusion_table(confusion, &data.classes.names))
        .figure("The same confusion matrix, shaded by each label's share.", confusion_map(&result.scorecard));
    if result.learning_curve.is_empty() {
        return page;
    }
    let line = |name, of: fn(&CurvePoint) -> Option<f64>| {
        Series::line(name, result.learning_curve.iter().filter_map(|point| Some((point.groups, of(point)?))))
    };
    let chart = Chart::new(format!("groups trained on, by {}", data.split_by), "balanced accuracy")
        .with(line("held out", |point| point.held_out))
        .with(line("trained on", |point| point.training));
    let row = |point: &CurvePoint| {
        [point.groups.round().into(), point.rows.round().into(), share(point.training), share(point.held_out)]
    };
    page.figure("Learning curve: a held-out line still rising asks for more data.", chart).table(
        DataTable::new(["groups trained on", "rows", "balanced accuracy on them", "held out"])
            .with_rows(result.learning_curve.iter().map(row)),
    )
}

fn share(value: Option<f64>) -> Cell {
    Cell::percent(value.unwrap_or(f64::NAN))
}

fn curves(page: Document, evaluation: &Evaluation) -> Document {
    let Some(&(_, prevalence)) = evaluation.models[0].precision_recall.last() else {
        return page.paragraph("ROC and precision-recall curves need a clean class.");
    };
    let chart = |x, y, of: fn(&ModelResult) -> &[(f64, f64)], guessing: [(f64, f64); 2]| {
        let lines = evaluation.models.iter().map(|result| Series::line(&result.model, of(result).iter().copied()));
        lines.fold(Chart::new(x, y).y_range(0.0, 1.02), Chart::with).with(Series::dashed("guessing", guessing))
    };
    page.figure(
        "ROC of the held-out rows.",
        chart("false positive rate", "recall", |result| &result.roc, [(0.0, 0.0), (1.0, 1.0)]),
    )
    .figure(
        "Precision and recall of the held-out rows.",
        chart("recall", "precision", |result| &result.precision_recall, [(0.0, prevalence), (1.0, prevalence)]),
    )
}
