//! The report of `augment`.

use itertools::Itertools;
use laocoon_learn::Features;
use laocoon_learn::augment::{Fidelity, empirical_distribution};
use laocoon_learn::neural::History;
use laocoon_train::Augmentation;

use super::curve;
use crate::{Cell, Chart, DataTable, Document, Report, Series, TableSummary, Tone, significant};

/// The page compares at most this many columns, of this many classes, at this many quantiles.
const COLUMNS: usize = 12;
const CLASSES: usize = 4;
const QUANTILES: usize = 200;

/// The share of `values` at or below each of some of them.
fn distribution(name: &str, values: impl Iterator<Item = f64>) -> Series {
    Series::line(name, empirical_distribution(values, QUANTILES))
}

pub fn gan_curves(page: Document, name: &str, history: &History) -> Document {
    let losses = Chart::new("step", "loss").with(curve("generator", history, |round| Some(round.loss))).with(curve(
        "discriminator",
        history,
        |round| round.discriminator_loss,
    ));
    let best = Series::points("best", history.best().and_then(|round| Some((round.reached as f64, round.score?))));
    let distances = Chart::new("step", "energy distance").with(curve("", history, |round| round.score)).with(best);
    page.figure(format!("{name}: losses."), losses)
        .figure(format!("{name}: distance from the real rows, which picks the generator to keep."), distances)
}

fn class_figures(mut page: Document, result: &Augmentation, fidelity: &Fidelity) -> Document {
    let gaps = Chart::new("log10 of the distance, in deviations", "share of rows")
        .with(distribution("real, to the nearest other", fidelity.real_to_real.iter().map(|gap| gap.max(1e-6).log10())))
        .with(distribution("synthetic", fidelity.synthetic_to_real.iter().map(|gap| gap.max(1e-6).log10())));
    page = page.heading(format!("Class {}", result.data.classes.names[fidelity.class])).figure(
        "Distance to the nearest real row. Synthetic rows far to the left are copies; far to the right, they are unlike any real row.",
        gaps,
    );
    let of_class = |rows: &Features, labels: &[usize], column: usize| {
        rows.iter().zip(labels).filter(|&(_, &label)| label == fidelity.class).map(|(row, _)| row[column]).collect_vec()
    };
    let varying = (0..result.real.columns())
        .filter(|&column| !result.real.features().iter().map(|row| row[column]).all_equal())
        .collect_vec();
    for &column in varying.iter().step_by(varying.len().div_ceil(COLUMNS).max(1)) {
        let real = of_class(result.real.features(), result.real.labels(), column);
        let synthetic = of_class(&result.synthetic.rows, &result.synthetic.labels, column);
        let (low, high) = real.iter().chain(&synthetic).minmax().into_option().unwrap_or((&0.0, &0.0));
        let logarithmic = *low > 0.0 && *high > 100.0 * low;
        let name = &result.table.columns()[column];
        let shown =
            |values: Vec<f64>| values.into_iter().map(move |value| if logarithmic { value.log10() } else { value });
        let chart = Chart::new(if logarithmic { format!("log10 of {name}") } else { name.clone() }, "share of rows")
            .with(distribution("real", shown(real)))
            .with(distribution("synthetic", shown(synthetic)));
        page = page.figure(format!("{name}."), chart);
    }
    page
}

impl Report for Augmentation {
    fn document(&self) -> Document {
        let row = |fidelity: &Fidelity| {
            let [gap_to_real, gap_among_real] = fidelity.median_gaps();
            [
                (&self.data.classes.names[fidelity.class]).into(),
                self.data.rows_per_class[fidelity.class].into(),
                self.synthetic_rows_per_class[fidelity.class].into(),
                fidelity.energy_distance.into(),
                gap_to_real.into(),
                gap_among_real.into(),
                Cell::percent(fidelity.copied),
                Cell::percent(fidelity.coverage),
            ]
        };
        let header =
            ["class", "real", "synthetic", "energy distance", "gap to real", "gap among real", "copied", "coverage"];
        let mut facts =
            vec![("Table", format!("{}: {} rows, {} columns", self.data.source, self.data.rows, self.data.columns))];
        if let (Some(best), Some(last)) = (self.history.best(), self.history.rounds.last()) {
            let losses = [best.loss, best.discriminator_loss.unwrap_or(f64::NAN)].map(|loss| significant(loss, 3));
            facts.push((
                "Best step",
                format!(
                    "{} of {}; generator loss {}, discriminator loss {}",
                    best.reached, last.reached, losses[0], losses[1]
                ),
            ));
        }
        if let Some(parameters) = &self.parameters {
            let [generator, discriminator] = parameters.each_ref().map(|layers| layers.iter().sum::<usize>());
            facts.push(("Parameters", format!("generator {generator}, discriminator {discriminator}")));
        }
        Document::new("Synthetic rows")
            .headline(Tone::Neutral, format!("{} made {} synthetic rows", self.method.name(), self.table.row_count()))
            .warnings(&self.warnings.worded())
            .facts(facts)
            .table(DataTable::new(header).with_rows(self.fidelity.iter().map(row)))
            .paragraph("A gap is the median distance to the nearest real row, in deviations of the columns. Coverage is the share of real rows with a synthetic one nearby; mode collapse lowers it.")
            .page_only(|page| {
                let page = if self.history.rounds.is_empty() { page } else { gan_curves(page.heading("Training"), self.method.name(), &self.history) };
                self.fidelity.iter().take(CLASSES).fold(page, |page, fidelity| class_figures(page, self, fidelity))
            })
    }

    /// The synthetic rows.
    fn csv(&self) -> DataTable {
        TableSummary::new(&self.table).csv()
    }
}
