//! From rows to chips.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use ndarray::{ArcArray2, Axis, s};

use super::{Chip, Condition, Lot};
use crate::roles::{Column, ColumnRole, Ground, Measured, Purpose, in_standard_unit, unit_of};
use crate::table::notes_of;
use crate::{NoteKind, Problem, ReadError, Table, TextColumn};

/// Which rows make up a chip.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rows {
    All,
    Clean,
    ByLabel,
}

/// One table, with its columns of each kind looked up.
struct Part<'a> {
    table: &'a Table,
    /// One for each of the lot's identities.
    identities: Vec<Option<&'a TextColumn>>,
    conditions: ArcArray2<f64>,
}

/// Successive rows of one chip.
#[derive(Clone)]
struct Run<'a> {
    part: &'a Part<'a>,
    rows: Range<usize>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    /// Its lot and its wafer.
    homes: [&'a str; 2],
    id: &'a str,
    label: &'a str,
}

pub(super) fn with_chips(mut lot: Lot, mut tables: Vec<Table>, wanted: Rows) -> Result<Lot, ReadError> {
    lot.notes = notes_of(&tables);
    let dropped: usize = if wanted == Rows::Clean { tables.iter_mut().map(Table::keep_clean_rows).sum() } else { 0 };
    if tables.iter().all(|table| table.row_count() == 0) {
        return Err(Problem::NoCleanReference { item: "row" }.in_file(tables[0].file()));
    }
    if dropped > 0 {
        lot.notes.push(NoteKind::InfectedRowsLeftOut { rows: dropped });
    }
    let is_carried = |column: &&Column| {
        column.role == ColumnRole::Identity || matches!(column.purpose, Purpose::Site | Purpose::Batch)
    };
    lot.identities = lot.other_columns.iter().filter(is_carried).cloned().collect();
    let conditions = lot.other_columns.iter().filter(|column| column.role == ColumnRole::Condition);
    lot.conditions = conditions.map(|column| condition(column, &tables)).collect();
    let parts = tables.iter().map(|table| Part::new(table, &lot)).collect_vec();
    let mut runs = find_runs(&lot, &parts, wanted)?;
    if lot.measured == Measured::Parameters {
        keep_passing(&mut lot, &mut runs);
        if runs.is_empty() {
            return Err(ReadError::new(tables[0].file(), "every die failed or has no results, so none can be judged"));
        }
    }
    // Only where an id comes twice do its lot and wafer become part of it, and only those that differ.
    let is_compound = !runs.keys().map(|key| (key.id, key.label)).all_unique();
    let differs = [0, 1].map(|home| is_compound && !runs.keys().map(|key| key.homes[home]).all_equal());
    lot.chips = runs.iter().map(|(key, runs)| join_runs(&lot, key, differs, runs)).collect();
    if is_compound {
        lot.identities.push(Column::new("die", Purpose::Chip, Ground::Name));
        lot.chips.iter_mut().zip(runs.keys()).for_each(|(chip, key)| chip.identity.push(key.id.to_owned()));
    }
    Ok(lot)
}

/// A number with perhaps its unit, as in `25C` or `1,2 V`.
fn quantity(cell: &str, column_name: &str) -> Option<f64> {
    let number = cell.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let unit = if number.len() < cell.len() { &cell[number.len()..] } else { unit_of(column_name) };
    let value: f64 = number.replace(',', ".").parse().ok()?;
    if value.is_finite() { Some(in_standard_unit(value, unit)) } else { None }
}

fn condition(column: &Column, tables: &[Table]) -> Condition {
    let cells = tables.iter().filter_map(|table| table.text(&column.name)).flat_map(TextColumn::levels);
    let cells = cells.filter(|cell| !crate::delimited::number::is_missing(cell)).unique().collect_vec();
    let is_category = matches!(column.purpose, Purpose::Site | Purpose::Batch)
        || cells.iter().any(|cell| quantity(cell, &column.name).is_none());
    let levels = if is_category { Some(cells.into_iter().map(str::to_owned).collect()) } else { None };
    Condition { name: column.name.clone(), purpose: column.purpose, levels }
}

impl<'a> Part<'a> {
    fn new(table: &'a Table, lot: &Lot) -> Self {
        let mut conditions = ArcArray2::from_elem((table.row_count(), lot.conditions.len()), f64::NAN);
        for (condition, mut values) in lot.conditions.iter().zip(conditions.columns_mut()) {
            let Some(text) = table.text(&condition.name) else { continue };
            let known: IndexSet<&str> = condition.levels.iter().flatten().map(String::as_str).collect();
            let value = |cell: &str| match condition.levels {
                Some(_) => known.get_index_of(cell).map(|level| level as f64),
                None => quantity(cell, text.name()),
            };
            let by_code = text.levels().map(|cell| value(cell).unwrap_or(f64::NAN)).collect_vec();
            values.iter_mut().zip(text.codes()).for_each(|(value, &code)| *value = by_code[code as usize]);
        }
        Self { table, identities: lot.identities.iter().map(|column| table.text(&column.name)).collect(), conditions }
    }

    fn identity(&self, place: Option<usize>, row: usize) -> &'a str {
        place.and_then(|place| self.identities[place]).map_or("", |text| text.get(row))
    }
}

fn find_runs<'a>(lot: &Lot, parts: &'a [Part<'a>], wanted: Rows) -> Result<IndexMap<Key<'a>, Vec<Run<'a>>>, ReadError> {
    let homes = [Purpose::Lot, Purpose::Wafer].map(|purpose| lot.identity(purpose));
    let mut runs = IndexMap::<Key, Vec<Run>>::new();
    for part in parts {
        let ids = part.table.chip().expect("every row was given a chip");
        let labels = if wanted == Rows::ByLabel { part.table.label() } else { None };
        let key = |row: usize| Key {
            homes: homes.map(|home| part.identity(home, row)),
            id: ids.get(row),
            label: labels.map_or("", |labels| labels.get(row)),
        };
        // Codes are far quicker to compare than text, and there may be millions of rows.
        let columns = homes.iter().flatten().map(|&home| part.identities[home]).chain([Some(ids), labels]);
        let codes = columns.flatten().map(TextColumn::codes).collect_vec();
        let starts = (0..part.table.row_count())
            .filter(|&row| row == 0 || codes.iter().any(|codes| codes[row] != codes[row - 1]));
        for (start, end) in starts.chain([part.table.row_count()]).tuple_windows() {
            let key = key(start);
            if key.id.is_empty() {
                return Err(part.table.error_at(start, "the `chip` cell is empty"));
            }
            runs.entry(key).or_default().push(Run { part, rows: start..end });
        }
    }
    Ok(runs)
}

/// In a tester's log the last test of a die under each condition counts. Dies that fail it, or have no result, go.
fn keep_passing(lot: &mut Lot, runs: &mut IndexMap<Key, Vec<Run>>) {
    let pass = lot.identity(Purpose::Pass);
    let bin = lot.identity(Purpose::Bin);
    let first_bins = runs.values().map(|runs| runs[0].part.identity(bin, runs[0].rows.start)).counts();
    let is_bin_1_good = 2 * first_bins.get("1").unwrap_or(&0) > runs.len();
    if pass.is_none() && is_bin_1_good && first_bins.len() > 1 {
        lot.notes.push(NoteKind::OtherBinsFailed);
    }
    let has_failed = |run: &Run| {
        let cell = |place| run.part.identity(place, run.rows.start).to_lowercase();
        match pass {
            Some(_) => ["0", "no", "n", "false", "f", "fail", "failed"].contains(&cell(pass).as_str()),
            None => is_bin_1_good && cell(bin) != "1",
        }
    };
    // A retest may be on any site, and logged settings waver.
    let settings = lot.conditions.iter().positions(|it| !matches!(it.purpose, Purpose::Site | Purpose::Batch));
    let settings = settings.map(|place| (place, lot.conditions[place].purpose)).collect_vec();
    let setting = |run: &Run| {
        let step = |purpose| if purpose == Purpose::Temperature { 5.0 } else { 0.02 };
        let rounded = |&(place, purpose): &(usize, Purpose)| {
            (run.part.conditions[[run.rows.start, place]] / step(purpose)).round() as i64
        };
        settings.iter().map(rounded).collect_vec()
    };
    let has_results = |run: &Run| run.part.table.values.slice(s![run.rows.clone(), ..]).iter().any(|it| !it.is_nan());
    runs.retain(|_, runs| {
        if pass.or(bin).is_some() {
            let rows =
                runs.iter().flat_map(|run| run.rows.clone().map(|row| Run { part: run.part, rows: row..row + 1 }));
            let rows = rows.collect_vec();
            *runs = rows.iter().rev().unique_by(|run| setting(run)).cloned().collect();
            runs.reverse();
            lot.left_out.superseded += rows.len() - runs.len();
        }
        if runs.iter().any(has_failed) {
            lot.left_out.failed += 1;
            return false;
        }
        runs.retain(has_results);
        lot.left_out.without_results += usize::from(runs.is_empty());
        !runs.is_empty()
    });
}

/// `in_id` says whether its lot, and its wafer, are part of its id.
fn join_runs(lot: &Lot, key: &Key, in_id: [bool; 2], runs: &[Run]) -> Chip {
    let joined = |matrix: fn(&Part) -> ArcArray2<f64>, columns: Range<usize>| {
        let slice = |run: &Run| matrix(run.part).slice_move(s![run.rows.clone(), columns.clone()]);
        match &runs.iter().map(slice).collect_vec()[..] {
            [only] => only.clone(),
            slices => ndarray::concatenate(Axis(0), &slices.iter().map(|slice| slice.view()).collect_vec())
                .expect("columns are aligned")
                .into_shared(),
        }
    };
    let shared_text = |column: &dyn for<'a> Fn(&Part<'a>) -> Option<&'a TextColumn>| {
        let cells = runs.iter().filter_map(|run| Some((column(run.part)?, run.rows.clone())));
        let cells = cells.flat_map(|(text, rows)| rows.map(|row| text.get(row)).dedup());
        cells.filter(|cell| !cell.is_empty()).unique().join("+")
    };
    let if_any = |text: String| if text.is_empty() { None } else { Some(text) };
    let homes = key.homes.into_iter().zip(in_id).filter(|(_, is_in_id)| *is_in_id).map(|(home, _)| home);
    let ring_count = lot.rings.len();
    Chip {
        id: homes.chain([key.id]).join("/"),
        label: if_any(shared_text(&|part| part.table.label())),
        batch: if_any(shared_text(&|part| part.table.batch())),
        origin: if key.homes == ["", ""] { None } else { Some(format!("{}/{}", key.homes.join("/"), key.id)) },
        identity: (0..lot.identities.len()).map(|place| shared_text(&|part| part.identities[place])).collect(),
        readings: joined(|part| part.table.values.clone(), 0..ring_count),
        conditions: joined(|part| part.conditions.clone(), 0..lot.conditions.len()),
        side_tests: joined(|part| part.table.values.clone(), ring_count..ring_count + lot.side_tests.len()),
    }
}
