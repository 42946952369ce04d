//! Label leakage: columns from which the label can be read off, with nothing learned about Trojans.

use std::collections::HashMap;

use itertools::Itertools;
use laocoon_tables::{Table, TextColumn, match_columns};
use ndarray::ArrayView1;

use crate::columns::SYNTHETIC;
use crate::error::{Fault, Result, in_file, owned};
use crate::warning::Warning;

/// In a table with fewer rows, a column may look like a count or a label by accident.
const FEWEST_ROWS: usize = 20;

/// The places of the numeric columns to learn from.
pub fn measured_columns(
    table: &Table,
    labels: &[usize],
    taken: &[Option<usize>],
    keep: &[String],
    leaking_columns: &mut Vec<String>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<usize>> {
    let values = table.values();
    let names = table.columns();
    let kept = match_columns(keep, names);
    if let Some(absent) = kept.iter().position(Option::is_none) {
        return Err(in_file(table.file(), Fault::NoColumnToKeep { name: keep[absent].clone() }));
    }
    let offered = (0..names.len()).filter(|&place| !taken.contains(&Some(place)));
    let (mut places, empty): (Vec<usize>, Vec<usize>) =
        offered.partition(|&place| values.column(place).iter().any(|value| !value.is_nan()));
    if places.is_empty() {
        return Err(in_file(table.file(), Fault::NoNumericColumn));
    }
    if !empty.is_empty() {
        warnings.push(Warning::EmptyColumns { columns: owned(empty.iter().map(|&place| &names[place])) });
    }
    let unasked = places.iter().filter(|&&place| !kept.contains(&Some(place)));
    let dropped = unasked
        .filter_map(|&place| Some((place, not_a_measurement(&names[place], values.column(place), labels)?)))
        .collect_vec();
    if dropped.len() < places.len() {
        for (place, warning) in dropped {
            places.retain(|&other| other != place);
            leaking_columns.push(names[place].clone());
            warnings.push(warning);
        }
    }
    let separating = places
        .iter()
        .filter(|&&place| separates(values.column(place), labels, places.len()))
        .map(|&place| &names[place])
        .collect_vec();
    if !separating.is_empty() {
        warnings.push(Warning::SeparatingColumns { columns: owned(&separating) });
        leaking_columns.extend(separating.into_iter().cloned());
    }
    Ok(places)
}

pub fn warn_of_leaking_texts(
    table: &Table,
    label_column: &TextColumn,
    labels: &[usize],
    leaking_columns: &mut Vec<String>,
    warnings: &mut Vec<Warning>,
) {
    // A chip is expected to have one label, and splits allow for that.
    let others = table.texts().iter().filter(|text| ![label_column.name(), "chip", SYNTHETIC].contains(&text.name()));
    for name in others.filter(|text| leaks_label(text, labels)).map(TextColumn::name) {
        leaking_columns.push(name.to_owned());
        warnings.push(match name {
            "batch" => Warning::BatchLeaksLabel,
            _ => Warning::TextLeaksLabel { column: name.to_owned() },
        });
    }
}

/// Why a numeric column is no measurement, if it is none.
fn not_a_measurement(column: &str, values: ArrayView1<f64>, labels: &[usize]) -> Option<Warning> {
    if values.len() < FEWEST_ROWS {
        return None;
    }
    if [0.0, 1.0].contains(&values[0]) && values.iter().tuple_windows().all(|(a, b)| b - a == 1.0) {
        return Some(Warning::RowCounter { column: column.to_owned() });
    }
    let mut by_class = HashMap::new();
    let mut by_side = HashMap::new();
    let copied = values.iter().zip(labels).all(|(value, &label)| {
        *by_class.entry(label).or_insert(value.to_bits()) == value.to_bits()
            && *by_side.entry(value.to_bits()).or_insert(label == 0) == (label == 0)
    });
    if copied { Some(Warning::LabelCopy { column: column.to_owned() }) } else { None }
}

/// Whether no other class has a value within class 0's range, where chance, over `columns` tries, would not do that.
fn separates(values: ArrayView1<f64>, labels: &[usize], columns: usize) -> bool {
    let mut low = f64::MAX;
    let mut high = f64::MIN;
    // Most columns overlap within a few rows, so that is looked for on the way.
    let overlap = values.iter().zip(labels).any(|(&value, &label)| {
        if label == 0 {
            low = low.min(value);
            high = high.max(value);
        }
        label != 0 && (low..=high).contains(&value)
    });
    if overlap || values.iter().zip(labels).any(|(value, &label)| label != 0 && (low..=high).contains(value)) {
        return false;
    }
    let known = values.iter().zip(labels).filter(|(value, _)| !value.is_nan()).counts_by(|(_, &label)| label == 0);
    let [inside, outside] = [true, false].map(|side| known.get(&side).copied().unwrap_or(0));
    let log_orders: f64 = (1..=inside).map(|taken| ((outside + taken) as f64 / taken as f64).ln()).sum();
    ((columns * (outside + 1)) as f64).ln() - log_orders < 0.01f64.ln()
}

/// Whether each value goes with one label, or some word or punctuation mark all but tells class 0 from the rest.
fn leaks_label(text: &TextColumn, labels: &[usize]) -> bool {
    let mut counts = vec![[0.0; 2]; text.levels().len()];
    text.codes().iter().zip(labels).for_each(|(&code, &label)| counts[code as usize][usize::from(label > 0)] += 1.0);
    let totals = [0, 1].map(|side| counts.iter().map(|counts| counts[side]).sum::<f64>());
    if totals.iter().any(|&total| total < 3.0) {
        return false;
    }
    // A value seen once goes with one label whatever it is.
    let repeated = |side: usize| {
        counts.iter().filter(|counts| counts[side] > 1.0).map(|counts| counts[side]).sum::<f64>() > 0.9 * totals[side]
    };
    if counts.iter().all(|counts| counts.contains(&0.0)) && repeated(0) && repeated(1) {
        return true;
    }
    let mut marks: HashMap<&str, [f64; 2]> = HashMap::new();
    for (level, counts) in text.levels().zip(&counts) {
        let words = level.split(|c: char| !c.is_alphabetic()).chain(level.matches(|c: char| c.is_ascii_punctuation()));
        for mark in words.filter(|word| !word.is_empty()).unique() {
            let shares = marks.entry(mark).or_default();
            *shares = [0, 1].map(|side| shares[side] + counts[side] / totals[side]);
        }
    }
    marks.values().any(|[clean, other]| (clean - other).abs() >= 0.9)
}
