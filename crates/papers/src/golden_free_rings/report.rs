use super::attack::PUBLISHED_SUCCESSES;
use super::{AttackFigures, AttackRow, Confusion, Experiment, Localisation, MethodRow, Reproduction};

use itertools::Itertools;
use laocoon_report::hardening::success_line;
use laocoon_report::{Cell, Chart, DataTable, Document, Report, Series, percent, significant};

const COLUMNS: [&str; 11] = [
    "method",
    "chips right",
    "chips TPR",
    "chips FPR",
    "rings right",
    "rings FPR",
    "rings TPR",
    "precision",
    "F1",
    "AUC",
    "inverted lots",
];

fn cells(row: &MethodRow) -> impl Iterator<Item = Cell> {
    let MethodRow { chips, rings, .. } = row;
    let figures = [
        chips.accuracy(),
        chips.true_positive_rate(),
        chips.false_positive_rate(),
        rings.accuracy(),
        rings.false_positive_rate(),
        rings.true_positive_rate(),
        rings.precision(),
        rings.f1(),
        rings.auc(),
    ];
    std::iter::once((&row.method).into()).chain(figures.map(Cell::percent)).chain([row.inverted_lots.into()])
}

fn title(Experiment { title, simulated, lots, .. }: &Experiment) -> String {
    format!("{title} ({lots} {}lots)", if *simulated { "simulated " } else { "" })
}

/// Figure 8a: a group of bars for each clusterer.
fn metrics_chart(experiment: &Experiment) -> Chart {
    let rows =
        experiment.rows.iter().filter_map(|row| Some((row.method.strip_suffix(", rings, five clusters")?, row.rings)));
    let rows = rows.collect_vec();
    let metrics = [
        ("TPR", Confusion::true_positive_rate as fn(Confusion) -> f64),
        ("accuracy", Confusion::accuracy),
        ("precision", Confusion::precision),
        ("F1", Confusion::f1),
    ];
    let group_width = metrics.len() + 1;
    let bars = metrics.into_iter().enumerate().map(|(offset, (name, metric))| {
        let bar = |(group, &(_, rings))| ((group * group_width + offset) as f64, metric(rings));
        Series::bars(name, rows.iter().enumerate().map(bar))
    });
    let order = rows.iter().map(|(name, _)| name).join(", ");
    bars.fold(Chart::new(order, "Of rings").wide().y_range(0.0, 1.0), Chart::with)
}

/// Table 2, with the counts of Figure 11.
fn attack_table(attack: &AttackFigures) -> DataTable {
    let cells = |case: &str, published: Option<f64>, rings: Confusion, still_flagged: f64| {
        let figures = [
            published.unwrap_or(f64::NAN),
            rings.accuracy(),
            rings.precision(),
            rings.true_positive_rate(),
            rings.false_positive_rate(),
            rings.f1(),
            still_flagged,
        ];
        let counts = [rings.found, rings.missed, rings.false_alarms, rings.cleared];
        std::iter::once(case.into()).chain(figures.map(Cell::percent)).chain(counts.map(Cell::from)).collect_vec()
    };
    let case = |row: &AttackRow| cells(row.case, row.published_accuracy, row.rings, row.attacked_rings_flagged);
    let validation = attack.validation;
    let validated = [
        cells(
            "adversarial, paper's validation",
            Some(validation.published_accuracy),
            validation.against_pseudo_labels,
            f64::NAN,
        ),
        cells("the same, against the truth", None, validation.against_truth, f64::NAN),
    ];
    let header =
        ["case", "published", "rings right", "precision", "TPR", "FPR", "F1", "still flagged", "TP", "FN", "FP", "TN"];
    DataTable::new(header).with_rows(attack.rows.iter().map(case).chain(validated))
}

fn attack_section(document: Document, attack: &AttackFigures) -> Document {
    let budget_for = |share: f64| {
        let budget =
            attack.five_clusters.budget_for(share).map_or("no budget".to_owned(), |budget| significant(budget, 2));
        format!("{} at {budget}", percent(share))
    };
    let successes = PUBLISHED_SUCCESSES.map(budget_for).join(", ");
    let curve = Chart::new("Budget, in standard deviations", "Success").with(success_line("", &attack.five_clusters));
    let importance = attack.importance.iter().map(|&(name, share)| [name.into(), Cell::percent(share)]);
    let bars = attack.importance.iter().zip(1..).map(|(&(_, share), place)| (f64::from(place), share));
    let features = attack.importance.iter().map(|(name, _)| name).join(", ");
    document
        .heading("Attack and defence, on single rings of the simulated lots")
        .table(attack_table(attack))
        .paragraph("`still flagged` is of the attacked rings. The paper's validation tests on a fifth of the defence's own seeds and adversarial examples, against the clusters' names. The other rows are against the truth.")
        .facts([
            ("Budget", format!("{} standard deviations", significant(attack.budget, 2))),
            ("Five clusters", format!("{successes} (published, in other units: 99% at 0.11, 100% at 0.13)")),
        ])
        .figure("Algorithm 2 on five clusters (Figure 8b).", curve)
        .table(DataTable::new(["feature", "Gini importance"]).with_rows(importance))
        .figure("Gini importance (Figure 6).", Chart::new(features, "Importance").with(Series::bars("", bars)))
}

fn localisation_table(rows: &[Localisation]) -> DataTable {
    let cells = |row: &Localisation| {
        [row.method.into(), row.finds.into(), Cell::percent(row.nearest_ring), Cell::percent(row.within_two_spacings)]
    };
    DataTable::new(["method", "Trojans found", "top ring is the nearest", "within two spacings"])
        .with_rows(rows.iter().map(cells))
}

impl Report for Reproduction {
    fn document(&self) -> Document {
        let mut document = Document::new("golden-free-rings").paragraph(format!(
            "The paper's chips are not public, so compare the methods with each other. The simulated Trojans slow the nearest ring by {}% to twice that, for half of the time. Published on single rings: AGNES 94.7%, k-means 72.4%, SOM 68%. Precision, F1 and AUC are of rings. A lot is inverted if three quarters of its clean chips are flagged and as many of its infected ones cleared.",
            significant(self.strength_percent, 2)
        ));
        for experiment in &self.experiments {
            document = document
                .heading(title(experiment))
                .table(DataTable::new(COLUMNS).with_rows(experiment.rows.iter().map(cells)));
        }
        document = document
            .heading("Locating simulated Trojans at random places")
            .table(localisation_table(&self.localisation))
            .figure("Five clusters of rings on those lots (Figure 8a).", metrics_chart(&self.experiments[0]));
        attack_section(document, &self.attack).page_only(|page| self.figures.add_to(page))
    }

    fn csv(&self) -> DataTable {
        let rows = self.experiments.iter().flat_map(|experiment| {
            experiment.rows.iter().map(move |row| std::iter::once(title(experiment).into()).chain(cells(row)))
        });
        DataTable::new(std::iter::once("experiment").chain(COLUMNS)).with_rows(rows)
    }
}
