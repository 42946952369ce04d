//! A table in a few figures.

use itertools::Itertools;
use serde::Serialize;

use crate::spread::Spread;
use crate::{Notes, Table, TextColumn};

/// Rows and distinct values that a summary keeps.
const PREVIEW: usize = 8;

/// What was understood of a table.
#[derive(Serialize)]
pub struct TableSummary {
    pub kind: &'static str,
    pub rows: usize,
    pub chips: usize,
    /// The fewest and the most.
    pub readings_per_chip: [usize; 2],
    pub header: bool,
    pub columns: Vec<String>,
    pub text_columns: Vec<TextSummary>,
    pub missing_values: usize,
    pub minimum: f64,
    pub median: f64,
    pub maximum: f64,
    pub first_values: Vec<Vec<f64>>,
    #[serde(flatten)]
    pub notes: Notes,
    #[serde(skip)]
    pub table: Table,
}

#[derive(Serialize)]
pub struct TextSummary {
    pub name: String,
    pub distinct: usize,
    pub first_values: Vec<String>,
}

impl TableSummary {
    pub fn new(table: &Table) -> Self {
        let values = table.values();
        let readings = table.chip().map_or(vec![1], |chips| chips.codes().iter().counts().into_values().collect());
        let Spread { missing, minimum, median, maximum } =
            Spread::of(values.as_standard_layout().as_slice().expect("standard layout"));
        let summarise = |text: &TextColumn| TextSummary {
            name: text.name().to_owned(),
            distinct: text.levels().len(),
            first_values: text.levels().take(PREVIEW).map(str::to_owned).collect(),
        };
        Self {
            kind: "table",
            rows: table.row_count(),
            chips: table.chip().map_or(table.row_count(), |chips| chips.levels().len()),
            readings_per_chip: readings.into_iter().minmax().into_option().unwrap_or_default().into(),
            header: table.has_header(),
            columns: table.columns().to_vec(),
            text_columns: table.texts().iter().map(summarise).collect(),
            missing_values: missing,
            minimum,
            median,
            maximum,
            first_values: values.rows().into_iter().take(PREVIEW).map(|row| row.to_vec()).collect(),
            notes: table.notes().clone(),
            table: table.clone(),
        }
    }

    /// With every row among its `first_values`.
    pub fn whole(table: &Table) -> Self {
        let texts = table.texts().iter().map(|text| TextSummary {
            name: text.name().to_owned(),
            distinct: text.levels().len(),
            first_values: text.iter().map(str::to_owned).collect(),
        });
        Self {
            first_values: table.values().rows().into_iter().map(|row| row.to_vec()).collect(),
            text_columns: texts.collect(),
            ..Self::new(table)
        }
    }
}
