use super::{Experiment, MethodRow, Reproduction};

use laocoon_report::hardening::success_line;
use laocoon_report::{Cell, Chart, DataTable, Document, Report, percent, significant};

const COLUMNS: [&str; 6] = ["method", "chips right", "chips TPR", "chips FPR", "rings right", "rings FPR"];

fn cells(row: &MethodRow) -> impl Iterator<Item = Cell> {
    let figures = [
        row.chips.accuracy(),
        row.chips.true_positive_rate(),
        row.chips.false_positive_rate(),
        row.rings.accuracy(),
        row.rings.false_positive_rate(),
    ];
    std::iter::once((&row.method).into()).chain(figures.map(Cell::percent))
}

fn title(Experiment { title, simulated, lots, .. }: &Experiment) -> String {
    format!("{title} ({lots} {}lots)", if *simulated { "simulated " } else { "" })
}

impl Report for Reproduction {
    fn document(&self) -> Document {
        let document = Document::new("golden-free-rings").paragraph(format!(
            "The paper's chips are not public, so compare the methods with each other. The simulated Trojans slow the nearest ring by {}% to twice that, for half of the time. Published on single rings: AGNES 94.7%, k-means 72.4%, SOM 68%.",
            significant(self.strength_percent, 2)
        ));
        let document = self.experiments.iter().fold(document, |document, experiment| {
            document
                .heading(title(experiment))
                .table(DataTable::new(COLUMNS).with_rows(experiment.rows.iter().map(cells)))
        });
        let attack = &self.attack;
        let cases = DataTable::new(["case", "published", "rings right", "TPR", "FPR", "attacked rings still flagged"])
            .with_rows(attack.rows.iter().map(|row| {
                let figures = [
                    row.published_accuracy.unwrap_or(f64::NAN),
                    row.rings.accuracy(),
                    row.rings.true_positive_rate(),
                    row.rings.false_positive_rate(),
                    row.attacked_rings_flagged,
                ];
                std::iter::once(row.case.into()).chain(figures.map(Cell::percent))
            }));
        let budget_for =
            |share| attack.five_clusters.budget_for(share).map_or("never".to_owned(), |budget| significant(budget, 2));
        let curve =
            Chart::new("Budget, in standard deviations", "Success").with(success_line("", &attack.five_clusters));
        document
            .heading("Attack and defence, on single rings of the simulated lots")
            .table(cases)
            .facts([
                ("Budget", format!("{} standard deviations", significant(attack.budget, 2))),
                ("Five clusters", format!("88% success at {}, 99% at {}, all at {} (published, in other units: 0.11 for 99%, 0.13 for all)", budget_for(0.88), budget_for(0.99), budget_for(1.0))),
                ("Default method", format!("top ring within two spacings of the Trojan in {} of its finds", percent(self.located))),
            ])
            .table(DataTable::new(["feature", "Gini importance"]).with_rows(attack.importance.iter().map(|&(name, share)| [name.into(), Cell::percent(share)])))
            .figure("Algorithm 2 on five clusters.", curve)
    }

    fn csv(&self) -> DataTable {
        let rows = self.experiments.iter().flat_map(|experiment| {
            experiment.rows.iter().map(move |row| std::iter::once(title(experiment).into()).chain(cells(row)))
        });
        DataTable::new(std::iter::once("experiment").chain(COLUMNS)).with_rows(rows)
    }
}
