//! From a table's columns to a model's.

use itertools::{Itertools, izip};
use laocoon_core::vectorised;
use laocoon_learn::Features;
use laocoon_tables::stats::median;
use laocoon_tables::{Table, TextColumn, match_columns};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Fault, Location, Result, in_file, in_row, owned};
use crate::missing::MISSING;
use crate::warning::Warning;

/// The column that marks generated rows, with `yes`.
pub(crate) const SYNTHETIC: &str = "synthetic";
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
        let lows = vec![f64::MAX; names.len()];
        let highs = vec![f64::MIN; names.len()];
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

    /// With an empty name, it is matched by its place.
    pub fn of_unknown_range(name: String) -> Self {
        Self { name, low: 0.0, high: 0.0 }
    }

    /// The values that are familiar, and could not be in another unit either.
    pub fn beyond_doubt(&self) -> [f64; 2] {
        let [low, high] = self.familiar();
        [
            if self.low > 0.0 { low.max(self.low / 100.0) } else { low },
            if self.high < 0.0 { high.min(self.high / 100.0) } else { high },
        ]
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
pub fn gather(table: &Table, places: &[usize], warnings: &mut Vec<Warning>) -> Result<Features<'static>> {
    let cells = table.values();
    let mut values = vec![0.0; table.row_count() * places.len()];
    let is_whole = places.iter().copied().eq(0..cells.ncols());
    let copy = |(row, values): (usize, &mut [f64])| {
        match cells.row(row).to_slice() {
            Some(cells) if is_whole => values.copy_from_slice(cells),
            _ => values.iter_mut().zip(places).for_each(|(value, &place)| *value = cells[[row, place]]),
        }
        let empty = values.iter().filter(|value| value.is_nan()).count();
        if empty > 0 {
            values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = MISSING);
        }
        empty
    };
    let rows_of_values = values.par_chunks_mut(places.len()).enumerate().with_min_len(65_536 / places.len() + 1);
    let mut incomplete = Vec::new();
    for (row, missing) in rows_of_values.map(copy).collect::<Vec<_>>().into_iter().enumerate() {
        if 2 * missing > places.len() {
            return Err(in_row(table, row, Fault::MostValuesMissing { missing, values: places.len() }));
        }
        if missing > 0 {
            incomplete.push(row);
        }
    }
    if let Some(&first) = incomplete.first() {
        let empty = places.iter().filter(|&&place| cells[[first, place]].is_nan());
        warnings.push(Warning::EmptyCells {
            rows: incomplete.len(),
            first: Location::of_row(table, first),
            columns: owned(empty.map(|&place| &table.columns()[place])),
        });
    }
    Features::from_rows(values, places.len()).map_err(|error| match error {
        laocoon_learn::Error::BadValue { row, column, value } => {
            in_row(table, row - 1, Fault::BadValue { column: table.columns()[places[column - 1]].clone(), value })
        }
        other => in_file(table.file(), other),
    })
}

/// A model's columns from a table, by name. Refuses a table that lacks one, or is in other units.
pub fn matched(
    table: &Table,
    columns: &[Column],
    known_others: &[String],
    check_units: bool,
    warnings: &mut Vec<Warning>,
) -> Result<Features<'static>> {
    let names = columns.iter().map(|column| column.name.clone()).collect_vec();
    if names.iter().all(String::is_empty) {
        if names.len() != table.columns().len() {
            let misfit = laocoon_learn::Error::Width { expected: names.len(), found: table.columns().len() };
            return Err(in_file(table.file(), misfit));
        }
        return gather(table, &(0..names.len()).collect_vec(), warnings);
    }
    let found = match_columns(&names, table.columns());
    let refusal = |fault: Fault| Err(in_file(table.file(), fault));
    let absent = owned(names.iter().zip(&found).filter(|(_, place)| place.is_none()).map(|(name, _)| name));
    if let Some(column) = absent.iter().find(|name| table.text(name).is_some()) {
        return refusal(Fault::TextForNumbers { column: column.clone() });
    }
    if !absent.is_empty() {
        return refusal(Fault::MissingColumns { columns: absent, has_header: table.has_header() });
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
        return refusal(Fault::ExtraUnnamedColumns { columns: expected.len(), extra: extra.len() });
    } else if !extra.is_empty() {
        warnings.push(Warning::UnreadColumns { columns: owned(extra) });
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
        return refusal(Fault::OtherUnits { column: name.clone(), typical: *typical, low: *low, high: *high });
    }
    gather(table, &places, warnings)
}
