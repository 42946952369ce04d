//! Synthetic rows for a labelled table, marked as such, with the evidence of how true they are.

use itertools::Itertools;
use laocoon_core::Warnings;
use laocoon_learn::augment::{Augmenter, Fidelity, Synthetic, TableGenerator, smote};
use laocoon_learn::neural::{Gan, History};
use laocoon_learn::{Dataset, Features};
use laocoon_tables::{Table, TextColumn};
use ndarray::{Array2, s};
use serde::Serialize;

use crate::columns::SYNTHETIC;
use crate::error::{Fault, Result, in_file};
use crate::labelled::{DataSummary, Labelled};
use crate::missing::{filled, medians};
use crate::warning::Warning;

#[derive(Clone, Copy, Debug)]
pub struct AugmentOptions {
    pub method: Augmenter,
    /// How many rows, shared evenly among the classes. `None` makes the classes equal.
    pub rows: Option<usize>,
    /// These three are for a GAN.
    pub steps: usize,
    pub batch_size: usize,
    pub learning_rate: f64,
    pub seed: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Augmentation {
    pub method: Augmenter,
    pub seed: u64,
    pub data: DataSummary,
    pub synthetic_rows_per_class: Vec<usize>,
    /// The number of parameters in each layer of the generator, and of the discriminator.
    pub parameters: Option<[Vec<usize>; 2]>,
    /// The step whose generator made the rows.
    pub best_step: Option<usize>,
    pub history: History,
    pub fidelity: Vec<Fidelity>,
    #[serde(flatten)]
    pub warnings: Warnings<Warning>,
    /// The synthetic rows, ready to be read beside the real ones.
    #[serde(skip)]
    pub table: Table,
    /// The real rows and the synthetic ones, in the first columns of `table`.
    #[serde(skip)]
    pub real: Dataset<'static>,
    #[serde(skip)]
    pub synthetic: Synthetic,
}

pub fn augment(labelled: &Labelled, options: AugmentOptions) -> Result<Augmentation> {
    let labelled = labelled.real_rows();
    if labelled.synthetic_rows > 0 {
        return Err(in_file(&labelled.file, Fault::TooFewRealRows));
    }
    generate(labelled, options).map_err(|error| labelled.failure(options.method.name(), error))
}

fn generate(labelled: &Labelled, options: AugmentOptions) -> laocoon_learn::Result<Augmentation> {
    let AugmentOptions { method, rows, steps, batch_size, learning_rate, seed } = options;
    let data = &labelled.data;
    let classes = labelled.data.classes();
    let complete = filled(data.features(), &medians(data.features()))?.iter().flatten().copied().collect();
    let real = data.with_features(Features::from_rows(complete, data.columns())?)?;
    let evenly =
        |total: usize| (0..classes).map(|class| total / classes + usize::from(class < total % classes)).collect_vec();
    let lacking = Some(Synthetic::counts_to_balance(data)).filter(|counts| counts.iter().any(|&count| count > 0));
    let counts = rows.map(evenly).or(lacking).unwrap_or_else(|| evenly(data.rows()));
    Synthetic::check_counts(&counts, classes, data.columns())?;

    let (synthetic, history) = match method.gan() {
        Some(kind) => {
            let generator =
                TableGenerator::fit(&Gan { steps, batch_size, learning_rate, ..Gan::new(kind) }, &real, seed)?;
            (generator.sample(&counts, seed)?, generator.history().clone())
        }
        None => (smote(&real, &counts, seed)?, History::default()),
    };
    let fidelity = Fidelity::measure(&real, &synthetic)?;
    let faults =
        fidelity.iter().filter_map(|class| fidelity_warning(class, &labelled.summary.classes.names[class.class]));
    Ok(Augmentation {
        method,
        seed,
        data: labelled.summary.clone(),
        synthetic_rows_per_class: counts,
        parameters: method.gan().map(|kind| kind.parameters(data.columns(), classes)),
        best_step: history.best().map(|round| round.reached),
        history,
        warnings: labelled.warnings.iter().cloned().chain(faults).collect(),
        fidelity,
        table: table(labelled, &synthetic),
        real,
        synthetic,
    })
}

fn fidelity_warning(fidelity: &Fidelity, class: &str) -> Option<Warning> {
    let is_most = |share: f64| (100.0 * share).round() > 50.0;
    if is_most(fidelity.copied) {
        Some(Warning::SyntheticCopies { class: class.to_owned(), share: fidelity.copied })
    } else if is_most(1.0 - fidelity.coverage) {
        Some(Warning::PoorCoverage { class: class.to_owned(), coverage: fidelity.coverage })
    } else {
        None
    }
}

/// Columns that were not learnt from stay empty, so that the table still matches the real one.
fn table(labelled: &Labelled, synthetic: &Synthetic) -> Table {
    let unread = labelled.unread_columns.iter().filter(|&name| *name != labelled.label_column);
    let columns = labelled.columns.iter().chain(unread).cloned().collect_vec();
    let mut values = Array2::from_elem((synthetic.labels.len(), columns.len()), f64::NAN);
    values.slice_mut(s![.., ..labelled.columns.len()]).assign(&synthetic.rows.view());
    let labels = TextColumn::new(
        &labelled.label_column,
        synthetic.labels.iter().map(|&class| &labelled.summary.classes.names[class]),
    );
    Table::new(columns, values, vec![labels, TextColumn::new(SYNTHETIC, synthetic.labels.iter().map(|_| "yes"))])
}
