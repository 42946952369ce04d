//! Tables whose rows are rings, turned so that their rows are readings.

use indexmap::IndexMap;
use itertools::Itertools;
use ndarray::ArcArray2;

use crate::roles::{Naming, Purpose, Quantity};
use crate::{ReadError, ReadOptions, Table, TextColumn, names, ring_names};

/// Turns a table that has a `ring` column, or any table if the options say so.
pub(crate) fn readings_in_rows(mut table: Table, options: &ReadOptions) -> Result<Table, ReadError> {
    let mut rings = table.take_text("ring");
    if rings.is_none() && !options.transpose {
        return Ok(table);
    }
    // In a table that was turned whole, the corner cell `chip` heads the chips' names, not its column.
    if rings.is_none() && table.chip().is_some_and(|chips| chips.levels().len() == table.row_count()) {
        rings = table.take_text("chip");
    }
    if rings.is_some() && table.named {
        table.turn_into_text(|name| options.purpose(name).is_some_and(|purpose| purpose != Purpose::Measurement));
    }
    // Beside a ring's name, a place or a time is the ring's.
    let purpose = |text: &TextColumn| if options.for_lot { options.purpose(text.name()) } else { None };
    let is_owner = |text: &TextColumn| {
        names::OWNERS.contains(&text.name())
            || matches!(purpose(text), Some(Purpose::Chip | Purpose::Lot | Purpose::Wafer))
            || purpose(text).is_some() && Naming::of(text.name()).is_some()
    };
    let is_carried = |text: &TextColumn| {
        !is_owner(text) && purpose(text).is_some_and(|it| !matches!(it, Purpose::X | Purpose::Y | Purpose::Ignored))
    };
    let owners = table.texts.iter().filter(|text| is_owner(text)).collect_vec();
    let carried = table.texts.iter().filter(|text| is_carried(text));
    let mut groups = IndexMap::<Vec<u32>, Vec<usize>>::new();
    for row in 0..table.row_count() {
        groups.entry(owners.iter().map(|text| text.codes()[row]).collect()).or_default().push(row);
    }
    let ring_count = rings.as_ref().map_or_else(|| groups[0].len(), |rings| rings.levels().len());
    let mut values = Vec::new();
    let mut first_rows = Vec::new();
    for rows in groups.values() {
        if rings.is_none() && rows.len() != ring_count {
            return Err(
                table.error_at(rows[0], format!("this chip has {} rings, but the first has {ring_count}", rows.len()))
            );
        }
        let start = first_rows.len();
        let mut lengths = vec![0; ring_count];
        for (place, &row) in rows.iter().enumerate() {
            let ring = rings.as_ref().map_or(place, |rings| rings.codes()[row] as usize);
            let end = start + lengths[ring] + table.columns.len();
            if end * ring_count > 16 * table.values.len() {
                return Err(table.error_at(row, "the `ring` column names different rings for each chip"));
            }
            first_rows.resize(end.max(first_rows.len()), row);
            values.resize(first_rows.len() * ring_count, f64::NAN);
            for (reading, &value) in (start + lengths[ring]..).zip(table.values.row(row)) {
                values[reading * ring_count + ring] = value;
            }
            lengths[ring] += table.columns.len();
        }
    }
    let mut texts = owners.iter().copied().chain(carried).map(|text| text.select(&first_rows)).collect_vec();
    if table.named && table.chip().is_none() && first_rows.len() == table.columns.len() {
        texts.push(TextColumn::new(HEADINGS, &table.columns));
    }
    let periods = table.named && table.columns.iter().all(|name| Quantity::of(name).is_time());
    let named = |ring: &str| {
        let name = if ring.parse::<u32>().is_ok() { format!("ro{ring}") } else { ring.to_owned() };
        if periods { format!("{name} period") } else { name }
    };
    Ok(Table {
        columns: rings.as_ref().map_or_else(|| ring_names(ring_count), |rings| rings.levels().map(named).collect()),
        named: rings.is_some(),
        values: ArcArray2::from_shape_vec((first_rows.len(), ring_count), values).expect("rows are complete"),
        texts,
        origins: first_rows.iter().map(|&row| table.origins[row]).collect(),
        ..table
    })
}

/// The text column that holds a turned table's old column names: its chips, if it has several.
pub(crate) const HEADINGS: &str = "headings";
