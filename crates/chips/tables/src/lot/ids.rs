//! Which rows are one chip, where no column is called `chip`.

use itertools::Itertools;

use crate::roles::{Naming, Purpose, counts_up};
use crate::stats::{median, robust_spread};
use crate::{ReadOptions, Table, TextColumn, stdf, table_files};

/// Readings of one die differ, ring by ring, by less than this share of what separate dies do.
const SAME_DIE: f64 = 0.5;
const COMPARED_ROWS: usize = 2000;

/// Gives one file's table a `chip` column, if another column tells its chips apart.
pub(crate) fn identify_chips(table: &mut Table, options: &ReadOptions) {
    let given = table.texts.iter().find(|text| options.given_purpose(text.name()) == Some(Purpose::Chip));
    let tells_apart = |ids: &TextColumn| ids.levels().len() > 1 && !ids.levels().contains("");
    let has_ids = table.chip().is_some_and(|ids| ids.levels().len() > 1);
    let ids = match given {
        Some(ids) => Some(ids.renamed("chip")),
        None if has_ids || options.chip_per.is_some() => None,
        None => candidates(table, options).into_iter().find(tells_apart),
    };
    if let Some(ids) = ids {
        table.take_text("chip");
        table.texts.push(ids);
    }
}

/// The surest first.
fn candidates(table: &Table, options: &ReadOptions) -> Vec<TextColumn> {
    let with_purpose = |purpose| table.texts.iter().find(|text| options.purpose(text.name()) == Some(purpose));
    let named = |naming| {
        let is_so = move |text: &&TextColumn| {
            Naming::of(text.name()) == Some(naming) && options.given_purpose(text.name()).is_none()
        };
        table.texts.iter().filter(is_so).map(|text| text.renamed("chip"))
    };
    let places = with_purpose(Purpose::X).zip(with_purpose(Purpose::Y)).map(|(x, y)| {
        let place =
            |(x, y): (&str, &str)| if x.is_empty() || y.is_empty() { String::new() } else { format!("x{x}y{y}") };
        TextColumn::new("chip", x.iter().zip(y.iter()).map(place))
    });
    let is_tester_log = with_purpose(Purpose::Bin).or(with_purpose(Purpose::Pass)).is_some();
    let is_stdf = stdf::is_stdf(table.file());
    // Where a `chip` column names one chip, a place or a counter may well be that of a ring or a reading.
    if table.chip().is_some() {
        return named(Naming::Serial).chain(named(Naming::Insertion)).collect();
    }
    let mut all = named(Naming::Serial).collect_vec();
    if is_tester_log {
        all.extend(places.clone());
    }
    if is_stdf {
        // A tester counts each file's parts from 1, and need not number them at all.
        let file = table_files::stem(table.file());
        let parts = named(Naming::Insertion).find(|ids| !ids.levels().contains(""));
        let part = |row: usize| parts.as_ref().map_or((row + 1).to_string(), |ids| ids.get(row).to_owned());
        all.push(TextColumn::new("chip", (0..table.row_count()).map(|row| format!("{file}:{}", part(row)))));
        return all;
    }
    all.extend(named(Naming::Insertion));
    let is_unique = |ids: &TextColumn| ids.levels().len() == table.row_count();
    let counters = table.values.columns().into_iter().zip(&table.columns).take(8);
    let counters = counters.filter(|(values, name)| options.purpose(name).is_none() && counts_up(*values));
    let counters = counters.map(|(values, _)| TextColumn::of_numbers("chip", values.iter().copied()));
    let has_wafer = with_purpose(Purpose::Wafer).is_some();
    all.extend(places.filter(|ids| has_wafer || is_unique(ids) || groups_repeats(table, ids)));
    all.extend(named(Naming::Holder).chain(counters).filter(|ids| groups_repeats(table, ids)));
    all
}

/// Whether rows with the same id agree far better than others do.
fn groups_repeats(table: &Table, ids: &TextColumn) -> bool {
    let rows = (0..table.row_count()).sorted_by_key(|&row| ids.codes()[row]).collect_vec();
    let distance = |pair: &[usize]| robust_spread((&table.values.row(pair[0]) / &table.values.row(pair[1])).ln());
    let (same, other): (Vec<_>, Vec<_>) =
        rows.windows(2).partition(|pair| ids.codes()[pair[0]] == ids.codes()[pair[1]]);
    let [same, other] = [same, other].map(|pairs| median(pairs.into_iter().take(COMPARED_ROWS).map(distance)));
    same < SAME_DIE * other
}

/// Names the chips of a lone table that still has no ids: by a column that can, or else by their rows.
pub(super) fn name_rows(table: &mut Table, identities: &[&str]) {
    let can_name = |text: &&TextColumn| {
        let is_one_chip = Naming::of(text.name()) == Some(Naming::Serial) && text.levels().len() == 1;
        let is_unique = text.levels().len() == table.row_count();
        identities.contains(&text.name()) && (is_one_chip || is_unique) && !text.levels().contains("")
    };
    let ids = match table.texts.iter().find(can_name) {
        Some(ids) => ids.renamed("chip"),
        None => TextColumn::new("chip", (1..=table.row_count()).map(|row| row.to_string())),
    };
    table.texts.push(ids);
}
