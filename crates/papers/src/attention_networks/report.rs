//! The report of `reproduce attention-networks`.

use super::{AttentionNetworks, Extras, LIKELIHOOD_RATIO, Measured, Mix, OURS, Row};
use itertools::Itertools;

use laocoon_report::neural::{attention_caption, attention_chart};
use laocoon_report::{Cell, Chart, DataTable, Document, Report, Series, Tone, percent};

const FIGURES: [&str; 9] =
    ["method", "accuracy", "precision", "recall", "F1", "published", "its precision", "its recall", "its F1"];

/// The columns before the published ones.
const OWN_FIGURES: usize = 5;

fn figures(row: &Row) -> impl Iterator<Item = Cell> {
    let published = [row.published_accuracy, row.published_precision, row.published_recall, row.published_f1];
    let shares = [[row.accuracy, row.precision, row.recall, row.f1], published.map(|share| share.unwrap_or(f64::NAN))];
    [row.method.into()].into_iter().chain(shares.into_iter().flatten().map(Cell::percent))
}

fn each(row: &Row) -> Cell {
    row.accuracies.iter().map(|share| format!("{:.1}", 100.0 * share)).join(" ").into()
}

fn extras(mut page: Document, extras: &Extras) -> Document {
    let Extras { split_by_trace, electromagnetic, mixes, training_size, attention } = extras;
    if !split_by_trace.is_empty() {
        page = page
            .heading("Simulated, by the paper's split of traces, with every chip on both sides")
            .table(DataTable::new(FIGURES).with_rows(split_by_trace.iter().map(figures)));
    }
    for run in electromagnetic {
        let rows = run.results.iter().map(|row| figures(row).take(OWN_FIGURES));
        page = page
            .heading(format!("Simulated EM traces, with the probe {}", run.probe))
            .table(DataTable::new(FIGURES.into_iter().take(OWN_FIGURES)).with_rows(rows));
    }
    let (Some(first), Some((_, sizes))) = (mixes.first(), training_size.first()) else { return page };
    let beside = |row: &Row| match row.published_accuracy {
        Some(published) => Cell::shown_as(row.accuracy, format!("{} ({})", percent(row.accuracy), percent(published))),
        None => Cell::percent(row.accuracy),
    };
    let mix = |mix: &Mix| [(&mix.trojans).into()].into_iter().chain(mix.results.iter().map(beside)).collect_vec();
    let at = |points: &[(f64, f64)], size: f64| {
        Cell::percent(points.iter().find(|point| point.0 == size).map_or(f64::NAN, |point| point.1))
    };
    let curves = training_size
        .iter()
        .map(|(method, points)| [Cell::from(*method)].into_iter().chain(sizes.iter().map(|size| at(points, size.0))));
    let chart =
        training_size.iter().fold(Chart::new("training traces", "accuracy").wide(), |chart, (method, points)| {
            chart.with(Series::line(*method, points.clone()))
        });
    let page = page
        .heading("Mixes of Trojans, simulated")
        .table(DataTable::new(["Trojans"].into_iter().chain(first.results.iter().map(|row| row.method))).with_rows(mixes.iter().map(mix)))
        .paragraph("Accuracy, and the paper's in brackets. Clean chips and each Trojan are classes of one size; 1 to 4 are T100, T1000, T1100 and T1200.")
        .heading("Accuracy by number of training traces, simulated")
        .table(DataTable::new(["method".to_owned()].into_iter().chain(sizes.iter().map(|size| size.0.to_string()))).with_rows(curves))
        .figure("Accuracy on unseen simulated chips.", chart);
    attention.iter().fold(page, |page, found| {
        page.figure(
            format!("{}, simulated. {}", found.method.name(), attention_caption(found.method)),
            attention_chart(&found.mean_trace, &found.weights),
        )
    })
}

fn measured(page: Document, real: &Measured) -> Document {
    let row = |(day, random): (&Row, &Row)| {
        [day.method.into(), Cell::percent(day.accuracy), each(day), Cell::percent(random.accuracy)]
    };
    page.heading(format!("Real traces: {} on {} days", real.traces, real.days))
        .table(DataTable::new(["method", "another day", "each day", "random split"]).with_rows(real.by_day.iter().zip(&real.random_split).map(row)))
        .paragraph("Accuracy. A random split has every capture on both sides, so a method can score by recognising the capture; only another day tests for the Trojan.")
}

impl Report for AttentionNetworks {
    fn document(&self) -> Document {
        let accuracy = |method| {
            percent(self.simulated.iter().find(|row| row.method == method).map_or(f64::NAN, |row| row.accuracy))
        };
        let [cnn, attention, ours, bound] = ["cnn", "cnn-attention", OURS, LIKELIHOOD_RATIO].map(accuracy);
        let course = if self.setting.early_stopping { "early stopping" } else { "50 and 80 epochs" };
        let page = Document::new("Attention networks")
            .headline(Tone::Neutral, format!("On unseen simulated chips: CNN {cnn}, CNN-Attention {attention}, ours {ours}, likelihood-ratio test {bound}"))
            .facts([
                ("Simulated", format!("{} chips x {} traces x {} samples, {} mV of noise; 30% of the chips are tested", self.chips, self.traces_per_chip, self.samples, self.setting.noise_mv)),
                ("Setting", format!("{}: {} seeds from {}, {course}", self.setting.name, self.setting.seeds, self.seed)),
            ])
            .heading("Clean or infected, simulated")
            .table(DataTable::new(FIGURES.into_iter().chain(["each seed"])).with_rows(self.simulated.iter().map(|row| figures(row).chain([each(row)]))))
            .paragraph(format!("The paper's traces are not public, so compare the order of the methods, not the figures. `{OURS}` is ours. The likelihood-ratio test knows the simulator's parameters."));
        self.measured.iter().fold(extras(page, &self.extras), measured)
    }

    fn csv(&self) -> DataTable {
        let mixes = self.extras.mixes.iter().map(|mix| (format!("simulated, mix {}", mix.trojans), &mix.results));
        let probes =
            self.extras.electromagnetic.iter().map(|run| (format!("simulated, EM {}", run.probe), &run.results));
        let real = self.measured.iter().flat_map(|real| {
            [("real, another day".to_owned(), &real.by_day), ("real, random split".to_owned(), &real.random_split)]
        });
        let by_trace = ("simulated, split by trace".to_owned(), &self.extras.split_by_trace);
        let parts = [("simulated".to_owned(), &self.simulated)]
            .into_iter()
            .chain(probes)
            .chain(mixes)
            .chain(real)
            .chain([by_trace]);
        let rows = parts
            .flat_map(|(name, rows)| rows.iter().map(move |row| [Cell::from(&name)].into_iter().chain(figures(row))));
        DataTable::new(["data"].into_iter().chain(FIGURES)).with_rows(rows)
    }
}
