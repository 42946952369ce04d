//! From a table's columns to a model's.

use itertools::{Itertools, izip};
use laocoon_core::vectorised;
use laocoon_learn::Features;
use laocoon_tables::stats::median;
use laocoon_tables::{Table, TextColumn, match_columns};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, in_file, listed, rows};
use crate::missing::MISSING;

/// A change of unit is a hundredfold, which the median of this many rows shows.
const UNIT_ROWS: usize = 15;

/// A column that a model reads, and its range in training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    low: f64,
    high: f64,
}

impl Column {
    pub fn all(names: &[String], features: &Features) -> Vec<Self> {
        let (lows, highs) = (vec![f64::MAX; names.len()], vec![f64::MIN; names.len()]);
        let widen = |[mut lows, mut highs]: [Vec<f64>; 2], [below, above]: [&[f64]; 2]| {
            vectorised(
                #[inline(always)]
                || {
                    for (low, high, &below, &above) in izip!(&mut lows, &mut highs, below, above) {
                        *low = if (below < *low) & (below != MISSING) { below } else { *low };
                        *high = if (above > *high) & (above != MISSING) { above } else { *high };
                    }
                },
            );
            [lows, highs]
        };
        let ranges = features.par_iter().fold(|| [lows.clone(), highs.clone()], |ranges, row| widen(ranges, [row; 2]));
        let [lows, highs] = ranges.reduce_with(|a, b| widen(a, [&b[0], &b[1]])).expect("there are rows");
        izip!(names, lows, highs).map(|(name, low, high)| Self { name: name.clone(), low, high }).collect()
    }

    /// Its training range, widened on each side by its own width. A column that was constant may hold anything.
    pub fn familiar(&self) -> [f64; 2] {
        let width = self.high - self.low;
        if width > 0.0 { [self.low - width, self.high + width] } else { [f64::MIN, f64::MAX] }
    }

    pub fn is_unfamiliar(&self, value: f64) -> bool {
        let [low, high] = self.familiar();
        value != MISSING && (value < low || value > high)
    }

    /// Whether `typical` is a hundredfold beyond every value seen, as after a change of unit.
    fn is_in_other_unit(&self, typical: f64) -> bool {
        let smallest = self.low.max(-self.high).max(0.0);
        typical.abs() > 100.0 * self.low.abs().max(self.high.abs()) || 100.0 * typical.abs() < smallest
    }
}

/// A text column, or a numeric one as text along with its place.
pub fn as_text(table: &Table, name: &str) -> Option<(TextColumn, Option<usize>)> {
    if let Some(text) = table.text(name) {
        return Some((text.clone(), None));
    }
    let place = match_columns(&[name.to_owned()], table.columns())[0]?;
    let values = table.values();
    let cells =
        values.column(place).into_iter().map(|value| if value.is_nan() { String::new() } else { value.to_string() });
    Some((TextColumn::new(name, cells), Some(place)))
}

/// The columns at `places`, with empty cells marked. Adds a warning if there are any.
pub fn gather(table: &Table, places: &[usize], warnings: &mut Vec<String>) -> Result<Features<'static>> {
    let (cells, mut values) = (table.values(), vec![0.0; table.row_count() * places.len()]);
    let is_whole = places.iter().copied().eq(0..cells.ncols());
    let copy = |(row, values): (usize, &mut [f64])| {
        match cells.row(row).to_slice().filter(|_| is_whole) {
            Some(cells) => values.copy_from_slice(cells),
            None => values.iter_mut().zip(places).for_each(|(value, &place)| *value = cells[[row, place]]),
        }
        let empty = values.iter().filter(|value| value.is_nan()).count();
        if empty > 0 {
            values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = MISSING);
        }
        empty
    };
    let rows_of_values = values.par_chunks_mut(places.len()).enumerate().with_min_len(65_536 / places.len() + 1);
    let mut gappy = Vec::new();
    for (row, empty) in rows_of_values.map(copy).collect::<Vec<_>>().into_iter().enumerate() {
        match empty {
            0 => {}
            empty if 2 * empty > places.len() => {
                return Err(table
                    .error_at(row, format!("{empty} of the {} values that the model reads are missing", places.len()))
                    .into());
            }
            _ => gappy.push(row),
        }
    }
    if let Some(&first) = gappy.first() {
        let empty = listed(
            places
                .iter()
                .filter(|&&place| table.values()[[first, place]].is_nan())
                .map(|&place| &table.columns()[place]),
        );
        warnings.push(format!(
            "Empty cells in {} are filled with the training median. The first: {}",
            rows(gappy.len()),
            table.error_at(first, empty)
        ));
    }
    Features::from_rows(values, places.len()).map_err(|error| match error {
        laocoon_learn::Error::BadValue { row, column, value } => Error::from(table.error_at(
            row - 1,
            format!("`{}` is {value:e}; values must lie within ±1e100", table.columns()[places[column - 1]]),
        )),
        other => in_file(table.file(), other),
    })
}

/// A model's columns from a table, by name. Refuses a table that lacks one, or is in other units.
pub fn matched(
    table: &Table,
    columns: &[Column],
    known_others: &[String],
    check_units: bool,
    warnings: &mut Vec<String>,
) -> Result<Features<'static>> {
    let names = columns.iter().map(|column| column.name.clone()).collect_vec();
    let found = match_columns(&names, table.columns());
    let refusal = |cause: String| Err(in_file(table.file(), format!("the table does not fit the model: {cause}")));
    if let Some(name) = names
        .iter()
        .zip(&found)
        .find(|(name, place)| place.is_none() && table.text(name).is_some())
        .map(|(name, _)| name)
    {
        return refusal(format!("`{name}` holds text, and the model reads it as numbers"));
    }
    if found.contains(&None) {
        let absent = listed(names.iter().zip(&found).filter(|(_, place)| place.is_none()).map(|(name, _)| name));
        return refusal(format!(
            "it lacks {absent}{}",
            if table.has_header() { "" } else { " (it has no header, so its columns are ro1, ro2 and so on)" }
        ));
    }
    let places = found.into_iter().flatten().collect_vec();
    let mut expected = vec![false; table.columns().len()];
    places
        .iter()
        .copied()
        .chain(match_columns(known_others, table.columns()).into_iter().flatten())
        .for_each(|place| expected[place] = true);
    let extra = expected.iter().positions(|&expected| !expected).map(|place| &table.columns()[place]).collect_vec();
    if !extra.is_empty() && !table.has_header() {
        return refusal(format!(
            "it has no header and {} columns, {} more than the model was trained on",
            expected.len(),
            extra.len()
        ));
    } else if !extra.is_empty() {
        warnings.push(format!("The model does not read {}.", listed(extra)));
    }
    let typical = |place: usize| {
        median(table.values().column(place).iter().step_by(table.row_count().div_ceil(UNIT_ROWS).max(1)).copied())
    };
    let varying = columns
        .iter()
        .zip(&places)
        .filter(|(column, _)| column.high > column.low)
        .map(|(column, &place)| (column, typical(place)))
        .collect_vec();
    let rescaled = varying.iter().filter(|(column, typical)| column.is_in_other_unit(*typical)).collect_vec();
    if check_units && 2 * rescaled.len() > varying.len() {
        let (Column { name, low, high }, typical) = rescaled[0];
        return refusal(format!(
            "`{name}` is about {typical}, and was {low} to {high} in training; are the units the same?"
        ));
    }
    gather(table, &places, warnings)
}
