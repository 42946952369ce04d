//! What each model made of the rows that it was not trained on.

use itertools::Itertools;
use laocoon_learn::validate::{Outcome, Outcomes, Split};
use laocoon_tables::{Table, TextColumn};
use ndarray::Array2;

use crate::classes::Classes;
use crate::labelled::Labelled;

#[derive(Clone, Debug, PartialEq)]
pub struct HeldOutPredictions {
    classes: Classes,
    chips: Option<TextColumn>,
    /// Each labelled row's place in the table.
    table_rows: Vec<usize>,
    /// The split of each outcome, which is the same for every model.
    splits: Vec<usize>,
    models: Vec<(String, Outcomes)>,
}

impl HeldOutPredictions {
    pub(crate) fn new(labelled: &Labelled, splits: &[Split], models: Vec<(String, Outcomes)>) -> Self {
        let of_outcomes =
            splits.iter().enumerate().flat_map(|(place, split)| std::iter::repeat_n(place, split.test.len()));
        Self {
            classes: labelled.summary.classes.clone(),
            chips: labelled.chips.clone(),
            table_rows: labelled.table_rows.clone(),
            splits: of_outcomes.collect(),
            models,
        }
    }

    /// A row for each model and tested row: `model`, any `chip`, `label`, `predicted`, `split` and `row`, which count
    /// from 1, and the Trojan `score` if a class is clean.
    pub fn to_table(&self) -> Table {
        let mut rows: Vec<(&String, usize, &Outcome)> = Vec::new();
        for (model, outcomes) in &self.models {
            rows.extend(self.splits.iter().zip(outcomes.as_slice()).map(|(&split, outcome)| (model, split, outcome)));
        }
        let outcomes = || rows.iter().map(|(_, _, outcome)| outcome);
        let names = &self.classes.names;
        let mut texts = vec![TextColumn::new("model", rows.iter().map(|(model, ..)| model))];
        texts.extend(
            self.chips.iter().map(|chips| TextColumn::new("chip", outcomes().map(|outcome| chips.get(outcome.row)))),
        );
        texts.push(TextColumn::new("label", outcomes().map(|outcome| &names[outcome.truth])));
        texts.push(TextColumn::new("predicted", outcomes().map(|outcome| &names[outcome.predicted])));
        let columns = ["split", "row", "score"][..2 + usize::from(self.classes.has_clean)]
            .iter()
            .copied()
            .map_into()
            .collect_vec();
        let values = Array2::from_shape_fn((rows.len(), columns.len()), |(row, column)| {
            let (_, split, outcome) = rows[row];
            [split as f64 + 1.0, self.table_rows[outcome.row] as f64 + 1.0, outcome.margin][column]
        });
        Table::new(columns, values, texts)
    }
}
