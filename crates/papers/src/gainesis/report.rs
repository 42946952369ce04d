//! The report of `reproduce gainesis`.

use super::{Comparison, CrossTest, Gainesis, GeneratorRow, Group, Row};
use itertools::Itertools;
use laocoon_learn::validate::{Estimate, Scheme};

use laocoon_report::neural::gan_curves;
use laocoon_report::{Cell, Chart, DataTable, Document, Report, Series, Tone, percent};

const SEEN: &str = "host seen in training";
const HELD_OUT: &str = "each host held out";

fn interval(estimate: Estimate) -> String {
    format!("{:.3} ({:.2} to {:.2})", estimate.value, estimate.low, estimate.high)
}

fn score(value: impl Into<Option<f64>>) -> Cell {
    let value = value.into().unwrap_or(f64::NAN);
    Cell::shown_as(value, format!("{value:.3}"))
}

fn figures(row: &Row) -> [Cell; 6] {
    let [macro_f1, balanced] =
        [row.macro_f1, row.balanced_accuracy].map(|estimate| Cell::shown_as(estimate.value, interval(estimate)));
    [
        (&row.method).into(),
        macro_f1,
        balanced,
        Cell::percent(row.clean_found),
        Cell::percent(row.infected_found),
        score(row.auc),
    ]
}

fn table<'a, const N: usize>(
    rows: impl Iterator<Item = &'a Row>,
    extra: [&str; N],
    cells: impl Fn(&Row) -> [Cell; N],
) -> DataTable {
    let header = ["method", "macro F1 (95%)", "balanced accuracy", "clean found", "infected found", "AUC"];
    DataTable::new(header.into_iter().chain(extra))
        .with_rows(rows.map(|row| figures(row).into_iter().chain(cells(row))))
}

fn verdict_on_gans(Comparison { gan, baseline, lead, standard_error, gan_wins }: &Comparison) -> String {
    let answer =
        if *gan_wins { "A GAN beats class weights and SMOTE" } else { "No GAN clearly beats class weights or SMOTE" };
    format!(
        "{answer}: the best set, {gan}, is {lead:+.3} ± {standard_error:.3} in macro F1 against {baseline}. Being picked on the test designs favours it."
    )
}

fn settings(row: &GeneratorRow) -> [Cell; 6] {
    let design = row.settings.design;
    [
        row.source.name().into(),
        design.optimiser.to_string().into(),
        design.width.into(),
        design.activation.to_string().into(),
        row.settings.learning_rate.to_string().into(),
        row.settings.batch_size.into(),
    ]
}

fn generators(page: Document, result: &Gainesis) -> Document {
    let row = |row: &GeneratorRow| {
        let best = row.history.best();
        [
            row.source.name().into(),
            row.parameters[0].iter().sum::<usize>().into(),
            row.parameters[1].iter().sum::<usize>().into(),
            score(row.energy_distance),
            score(row.gap_to_real),
            best.map_or(0, |round| round.reached).into(),
            score(best.map(|round| round.loss)),
            score(best.and_then(|round| round.discriminator_loss)),
        ]
    };
    let header = [
        "generator",
        "parameters",
        "discriminator's",
        "energy distance",
        "gap to real",
        "best step",
        "its loss",
        "discriminator's",
    ];
    let sets = result.host_seen_in_training.iter().filter(|row| row.own_test_macro_f1.is_some());
    page.heading("Generators, the best first")
        .table(DataTable::new(header).with_rows(result.generators.iter().map(row)))
        .paragraph("The distances are means over splits; the step, the losses and the settings are the first split's. `wcgan-differences` is not the paper's: it learns how designs differ from their hosts, so its energy distance is on another scale.")
        .table(DataTable::new(["generator", "optimiser", "width", "activation", "learning rate", "batch"]).with_rows(result.generators.iter().map(settings)))
        .heading(format!("Boosting on synthetic and mixed sets, tested on real designs, {SEEN}"))
        .table(table(sets, ["mean of splits", "published", "on its own set"], |row| [score(row.mean_macro_f1), score(row.published_macro_f1), score(row.own_test_macro_f1)]))
        .paragraph("The last column is the macro F1 on a fifth of the set itself, where the paper's figures of 0.95 and above come from. It says nothing of real designs.")
}

fn cross_tests(page: Document, tests: &[CrossTest]) -> Document {
    let names = tests.iter().map(|test| test.tested_on.as_str()).unique().collect_vec();
    let row = |tests: &[CrossTest]| {
        let cells = tests.iter().map(|test| format!("{:.2} / {:.2}", test.auc, test.average_precision).into());
        std::iter::once(Cell::from(&tests[0].trained_on)).chain(cells).collect_vec()
    };
    let chart = |x, y, curve: fn(&CrossTest) -> &[(f64, f64)]| {
        let on_real = tests.iter().filter(|test| test.tested_on == names[0]);
        on_real.fold(Chart::new(x, y).y_range(0.0, 1.0), |chart, test| {
            chart.with(Series::line(&test.trained_on, curve(test).to_vec()))
        })
    };
    page.heading("Each set's classifier on the others")
        .table(DataTable::new(["trained \\ tested"].into_iter().chain(names.clone())).with_rows(tests.chunks(names.len()).map(row)))
        .paragraph("AUC / average precision for finding clean designs, on the first split. Only the column `real` is free of rows that a classifier or a generator learnt from.")
        .figure("ROC on the real test designs, by training set.", chart("infected called clean", "clean found", |test| &test.roc))
        .figure("Precision and recall there.", chart("clean found", "precision", |test| &test.precision_recall))
}

fn generator_figures(page: Document, result: &Gainesis) -> Document {
    let points = |(name, points): &(String, Vec<(f64, f64)>)| {
        Series::points(name, points.iter().map(|(cells, power)| (cells.log10(), power.log10())))
    };
    let page = result.scatter[1..].iter().fold(page.heading("Real against generated"), |page, set| {
        let chart = Chart::new("log10 of the cells", "log10 of the total power")
            .with(points(set))
            .with(points(&result.scatter[0]));
        page.figure(format!("{}, on the first split.", set.0), chart)
    });
    result
        .generators
        .iter()
        .fold(page.heading("Training"), |page, row| gan_curves(page, &row.source.name(), &row.history))
}

impl Report for Gainesis {
    fn document(&self) -> Document {
        let mut page = Document::new("GAINESIS");
        if let (Some(new), Some(seen)) = (Self::ours(&self.host_held_out), Self::ours(&self.host_seen_in_training)) {
            let (tone, finding) = if self.beats_chance_on_new_hosts {
                (Tone::Neutral, "some method beats chance")
            } else {
                (Tone::Unsure, "no method beats chance")
            };
            page = page
                .headline(
                    tone,
                    format!(
                        "With {HELD_OUT}, {finding}: ours has macro F1 {}, and answers inconclusive for {} of designs",
                        interval(new.macro_f1),
                        percent(new.inconclusive)
                    ),
                )
                .headline(
                    Tone::Neutral,
                    format!("With the {SEEN}, as in the paper: ours has macro F1 {}", interval(seen.macro_f1)),
                );
        }
        let tuning = match self.setting.tuning {
            Scheme::Folds { folds, repeats } => format!("tuned on {repeats} x {folds} folds"),
            Scheme::HoldOut { repeats, .. } => format!("tuned on {repeats} hold-outs"),
        };
        let on_real =
            self.host_seen_in_training.iter().filter(|row| ![Group::Synthetic, Group::Mixed].contains(&row.group));
        page = self.comparison.iter().fold(page, |page, comparison| page.paragraph(verdict_on_gans(comparison)))
            .warnings(&self.warnings.worded())
            .facts([
                ("Designs", format!("{}, of which {} clean, on {} hosts; {} duplicates dropped", self.designs, self.clean_designs, self.hosts, self.duplicates_dropped)),
                ("Setting", format!("{}: {} splits, {tuning}, {} steps a GAN, seed {}", self.setting.name, self.setting.splits, self.setting.steps, self.seed)),
            ])
            .heading(format!("With {HELD_OUT}"))
            .table(table(self.host_held_out.iter(), ["inconclusive"], |row| [Cell::percent(row.inconclusive)]))
            .heading(format!("With the {SEEN}"))
            .table(table(on_real, ["mean of splits", "published", "inconclusive"], |row| [score(row.mean_macro_f1), score(row.published_macro_f1), Cell::percent(row.inconclusive)]))
            .paragraph("`class-weights` and `smote` use the tuned boosting. `relatives` is ours; where it is inconclusive, its guess is counted.");
        if self.generators.is_empty() {
            return page;
        }
        cross_tests(generators(page, self), &self.cross_tests).page_only(|page| generator_figures(page, self))
    }

    fn csv(&self) -> DataTable {
        let header = [
            "protocol",
            "method",
            "macro_f1",
            "balanced_accuracy",
            "clean_found",
            "infected_found",
            "auc",
            "mean_macro_f1",
            "published_macro_f1",
        ];
        let protocols = [(HELD_OUT, &self.host_held_out), (SEEN, &self.host_seen_in_training)];
        let rows = protocols.into_iter().flat_map(|(protocol, rows)| {
            rows.iter().map(move |row| {
                [protocol.into()]
                    .into_iter()
                    .chain(figures(row))
                    .chain([score(row.mean_macro_f1), score(row.published_macro_f1)])
            })
        });
        DataTable::new(header).with_rows(rows)
    }
}
