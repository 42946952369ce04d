//! Gives every column its role, and leaves only measurements among the numbers.

use itertools::Itertools;
use ndarray::{ArcArray2, Array2};

use super::{Lot, MAX_RINGS, ids, ring_names};
use crate::roles::{Column, ColumnRole, Ground, Measured, Purpose, Quantity, Sorted, sort_out, unit_ratio};
use crate::table::align_columns;
use crate::{NoteKind, Problem, ReadError, ReadOptions, Table, TextColumn, match_columns, names, stdf};

/// Rows that show how the columns behave.
const SAMPLE_ROWS: usize = 400;

/// The lot without its chips. Afterwards each part's numbers are the lot's rings and then its side tests.
pub(super) fn assign_roles(parts: &mut [Table], options: &ReadOptions) -> Result<Lot, ReadError> {
    check_given_roles(parts, options)?;
    let is_stdf = parts.iter().all(|part| stdf::is_stdf(part.file()));
    let mut others = parts.iter_mut().flat_map(|part| set_aside_by_name(part, options)).collect_vec();
    if is_stdf {
        add_missing_tests(parts);
    }
    match_units(parts);
    align_columns(parts)?;
    let names = parts[0].columns.clone();
    let (measured, sorted) = if is_stdf {
        (options.measured.unwrap_or(Measured::Parameters), vec![Sorted::Main; names.len()])
    } else {
        let given = names.iter().map(|name| options.given_purpose(name).is_some()).collect_vec();
        sort_out(&names, parts[0].named, &given, sample(parts).view(), options.measured)
    };
    let mut main = sorted.iter().positions(|&it| it == Sorted::Main).collect_vec();
    let side = sorted.iter().positions(|&it| it == Sorted::Side).collect_vec();
    if main.is_empty() || main.len() > MAX_RINGS {
        let detail = format!("{} columns of measurements; there must be 1 to {MAX_RINGS}", main.len());
        return Err(ReadError::new(parts[0].file(), detail));
    }
    let names_of = |columns: &[usize]| columns.iter().map(|&column| names[column].clone()).collect_vec();
    // A grid counts rings by their numbers, whatever order a spreadsheet sorted the columns into.
    if parts[0].named
        && let Some(order) = names::numbered_order(&names_of(&main))
    {
        main = order.into_iter().map(|place| main[place]).collect();
    }
    for (column, sorted) in sorted.into_iter().enumerate() {
        let name = if parts[0].named { names[column].clone() } else { format!("column{}", column + 1) };
        match sorted {
            Sorted::Main => {}
            Sorted::Side => others.push(Column::new(&name, Purpose::Measurement, Ground::Name)),
            Sorted::Other(purpose, ground) => {
                parts.iter_mut().for_each(|part| copy_as_text(part, column, &name, purpose));
                others.push(Column::new(&name, purpose, ground));
            }
        }
    }
    let lot = Lot {
        measured,
        rings: if parts[0].named { names_of(&main) } else { ring_names(main.len()) },
        named: parts[0].named,
        side_tests: names_of(&side),
        other_columns: others.into_iter().unique_by(|column| names::key(&column.name)).collect(),
        ..Lot::default()
    };
    for part in parts {
        part.keep_columns(&[&main[..], &side].concat());
        finish(part, &lot);
    }
    Ok(lot)
}

/// A role for a column that is not there is a slip, which would leave the meant column as it was.
fn check_given_roles(parts: &[Table], options: &ReadOptions) -> Result<(), ReadError> {
    let names = parts
        .iter()
        .flat_map(|part| part.texts.iter().map(TextColumn::name).chain(part.columns.iter().map(|it| &**it)));
    let keys = names.unique().map(names::key).collect_vec();
    match options.roles.iter().find(|given| !keys.contains(&names::key(&given.column))) {
        Some(given) => Err(Problem::UnknownColumn { column_name: given.column.clone() }.in_file(parts[0].file())),
        None => Ok(()),
    }
}

fn set_aside_by_name(part: &mut Table, options: &ReadOptions) -> Vec<Column> {
    let is_stdf = stdf::is_stdf(part.file());
    let ground = |name: &str| if options.given_purpose(name).is_some() { Ground::Option } else { Ground::Name };
    let mut others = Vec::new();
    for text in part.texts.iter().filter(|text| !["chip", "label"].contains(&text.name())) {
        let purpose = match options.purpose(text.name()) {
            Some(Purpose::Chip) => Purpose::Identity,
            Some(Purpose::Measurement) => Purpose::Ignored,
            None if names::role(text.name()).is_some_and(|(role, _)| role == "chip") => Purpose::Identity,
            purpose => purpose.unwrap_or(Purpose::Ignored),
        };
        others.push(Column::new(text.name(), purpose, ground(text.name())));
    }
    let mut kept = Vec::new();
    for (column, name) in part.columns.clone().iter().enumerate() {
        let purpose = if is_stdf || !part.named { options.given_purpose(name) } else { options.purpose(name) };
        match purpose {
            None | Some(Purpose::Measurement) => kept.push(column),
            Some(purpose) => {
                copy_as_text(part, column, name, purpose);
                others.push(Column::new(name, purpose, ground(name)));
            }
        }
    }
    part.keep_columns(&kept);
    others
}

fn copy_as_text(part: &mut Table, column: usize, name: &str, purpose: Purpose) {
    if purpose != Purpose::Ignored {
        part.texts.push(TextColumn::of_numbers(name, part.values.column(column).iter().copied()));
    }
}

/// A tester logs only the tests that it ran, so its files differ.
fn add_missing_tests(parts: &mut [Table]) {
    let all = parts.iter().flat_map(|part| part.columns.clone()).unique().collect_vec();
    for part in parts.iter_mut().filter(|part| part.columns.len() < all.len()) {
        let found = match_columns(&all, &part.columns);
        let value = |(row, column): (usize, usize)| found[column].map_or(f64::NAN, |own| part.values[[row, own]]);
        part.values = ArcArray2::from_shape_fn((part.row_count(), all.len()), value);
        part.columns.clone_from(&all);
    }
}

/// Puts the tests of later files in the first one's units. The data checks do that for frequencies, by their values.
fn match_units(parts: &mut [Table]) {
    let first = parts[0].columns.clone();
    for part in parts.iter_mut().filter(|part| part.columns != first) {
        for (name, own) in first.iter().zip(match_columns(&first, &part.columns)) {
            if let Some(own) = own
                && Quantity::of(name) != Quantity::Frequency
            {
                let ratio = unit_ratio(&part.columns[own], name);
                part.values.column_mut(own).mapv_inplace(|value| value * ratio);
            }
        }
    }
}

/// Rows at even steps through all the parts.
fn sample(parts: &[Table]) -> Array2<f64> {
    let total: usize = parts.iter().map(Table::row_count).sum();
    let rows =
        parts.iter().flat_map(|part| part.values.rows()).step_by(total.div_ceil(SAMPLE_ROWS).max(1)).collect_vec();
    Array2::from_shape_fn((rows.len(), parts[0].columns.len()), |(row, column)| rows[row][column])
}

/// Turns periods into frequencies, gives every row a chip, and notes what was not read.
fn finish(part: &mut Table, lot: &Lot) {
    let names = |wanted: fn(&Column) -> bool| {
        lot.other_columns.iter().filter(|column| wanted(column)).map(|column| column.name.clone()).collect_vec()
    };
    let ignored = names(|column| column.role == ColumnRole::Ignored && column.decided_by == Ground::Name);
    if !ignored.is_empty() {
        part.note(NoteKind::ColumnsNotRings { columns: ignored });
    }
    let unlike = names(|column| column.decided_by == Ground::Values);
    if !unlike.is_empty() {
        part.note(NoteKind::ColumnsUnlikeOthers { columns: unlike });
    }
    let periods = lot.rings.iter().positions(|name| Quantity::of(name).is_time()).collect_vec();
    if lot.measured == Measured::Rings && !periods.is_empty() {
        for ring in periods {
            part.values.column_mut(ring).mapv_inplace(|period| if period == 0.0 { 0.0 } else { period.recip() });
        }
        part.note(NoteKind::PeriodsInverted);
    }
    if part.chip().is_none() {
        let identities = lot.other_columns.iter().filter(|column| column.purpose == Purpose::Identity);
        ids::name_rows(part, &identities.map(|column| column.name.as_str()).collect_vec());
    }
}
