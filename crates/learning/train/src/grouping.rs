//! Which rows must stay on one side of a split.

use std::collections::HashMap;

use itertools::Itertools;
use laocoon_learn::Features;
use laocoon_learn::validate::Sets;
use laocoon_tables::TextColumn;

use crate::warning::Warning;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SplitBy {
    /// Both `batch` and `chip`, as far as the table has them.
    #[default]
    ChipAndBatch,
    /// The rows that share a value of this column.
    Column(String),
    /// Only duplicates are kept together.
    Row,
}

pub struct Grouping {
    /// Each row's group, numbered from 0.
    pub groups: Vec<usize>,
    /// What a group is, such as `chip`.
    pub unit: String,
    /// Rows whose values repeat an earlier row's.
    pub duplicates: usize,
}

/// `sets`, with each row joined to the one that `partners` gives it.
fn join(sets: &Sets, partners: &[usize]) -> Sets {
    let mut sets = sets.clone();
    partners.iter().enumerate().for_each(|(row, &partner)| sets.join(row, partner));
    sets
}

/// How many classes lie in more than one set, and so can be both trained on and tested.
fn testable_classes(sets: &mut Sets, labels: &[usize]) -> usize {
    let mut first_sets = HashMap::new();
    let elsewhere = labels.iter().enumerate().filter(|&(row, &label)| {
        let root = sets.root(row);
        *first_sets.entry(label).or_insert(root) != root
    });
    elsewhere.map(|(_, label)| label).unique().count()
}

/// For each row, the first with the same value. An empty cell matches no other.
fn first_alike(column: &TextColumn) -> Vec<usize> {
    let mut firsts = vec![None; column.levels().len()];
    let first = |(row, &code): (usize, &u32)| {
        if column.get(row).is_empty() { row } else { *firsts[code as usize].get_or_insert(row) }
    };
    column.codes().iter().enumerate().map(first).collect()
}

/// For each row, the first with the same values.
fn first_duplicates(features: &Features) -> Vec<usize> {
    let by_values = |a: &usize, b: &usize| features.row(*a).partial_cmp(features.row(*b)).expect("no NaN");
    let mut firsts = vec![0; features.rows()];
    for equal in (0..features.rows()).sorted_by(by_values).as_slice().chunk_by(|a, b| by_values(a, b).is_eq()) {
        equal.iter().for_each(|&row| firsts[row] = equal[0]);
    }
    firsts
}

/// Groups by the first of `columns` that leaves two classes to test, and by each later one and by duplicates as long as that
/// leaves as many classes to test.
pub fn group(columns: &[&TextColumn], features: &Features, labels: &[usize], warnings: &mut Vec<Warning>) -> Grouping {
    let mut sets = Sets::new(labels.len());
    let mut unit = "row";
    let mut columns = columns;
    let testable =
        |column: &TextColumn| testable_classes(&mut join(&Sets::new(labels.len()), &first_alike(column)), labels);
    if let [first, later @ ..] = columns
        && let [second, ..] = later
        && testable(first) < 2
        && testable(second) >= 2
    {
        warnings.push(Warning::ClassInOneGroup { column: first.name().to_owned(), unit: second.name().to_owned() });
        columns = later;
    }
    for (place, column) in columns.iter().enumerate() {
        let mut joined = join(&sets, &first_alike(column));
        if place == 0 || testable_classes(&mut joined, labels) == testable_classes(&mut sets, labels) {
            sets = joined;
            unit = column.name();
        } else {
            warnings.push(Warning::SplitWouldLoseClass { column: column.name().to_owned(), unit: unit.to_owned() });
        }
    }
    let firsts = first_duplicates(features);
    let duplicates = firsts.iter().enumerate().filter(|&(row, &first)| row != first).count();
    let conflicts = firsts.iter().enumerate().filter(|&(row, &first)| labels[row] != labels[first]).count();
    if conflicts > 0 {
        warnings.push(Warning::ConflictingDuplicates { rows: conflicts });
    }
    if duplicates > 0 {
        let mut joined = join(&sets, &firsts);
        if testable_classes(&mut joined, labels) >= testable_classes(&mut sets, labels).min(2) {
            sets = joined;
        } else {
            warnings.push(Warning::DuplicatesOnBothSides { rows: duplicates });
        }
    }
    Grouping { groups: sets.numbered(), unit: unit.to_owned(), duplicates }
}
