//! Columns from which the label can be read off, with nothing learned about Trojans.

use std::collections::HashMap;

use itertools::Itertools;
use laocoon_measure::TextColumn;
use ndarray::ArrayView1;

/// In a table with fewer rows, a column may look like a count or a label by accident.
const FEWEST_ROWS: usize = 20;

/// Why a numeric column is no measurement, if it is none.
pub fn bookkeeping(values: ArrayView1<f64>, labels: &[usize]) -> Option<&'static str> {
    if values.len() < FEWEST_ROWS {
        return None;
    }
    if [0.0, 1.0].contains(&values[0]) && values.iter().tuple_windows().all(|(a, b)| b - a == 1.0) {
        return Some("only counts the rows, whose order can give the label away");
    }
    let (mut by_class, mut by_side) = (HashMap::new(), HashMap::new());
    let copied = values.iter().zip(labels).all(|(value, &label)| {
        *by_class.entry(label).or_insert(value.to_bits()) == value.to_bits()
            && *by_side.entry(value.to_bits()).or_insert(label == 0) == (label == 0)
    });
    copied.then_some("is a copy of the label, and gives it away")
}

/// Whether no other class has a value within class 0's range, where chance, over `columns` tries, would not do that.
pub fn separates(values: ArrayView1<f64>, labels: &[usize], columns: usize) -> bool {
    let (mut low, mut high) = (f64::MAX, f64::MIN);
    // Most columns overlap within a few rows, so that is looked for on the way.
    let overlap = values.iter().zip(labels).any(|(&value, &label)| {
        if label == 0 {
            (low, high) = (low.min(value), high.max(value));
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
pub fn tells(text: &TextColumn, labels: &[usize]) -> bool {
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
