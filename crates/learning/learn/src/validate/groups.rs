use std::collections::HashMap;
use std::hash::Hash;

/// Numbers distinct keys from 0 in order of first appearance.
pub fn renumber<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    keys.into_iter().map(number).collect()
}

/// The rows of each group, for groups numbered from 0.
pub fn members(groups: &[usize]) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); groups.iter().max().map_or(0, |last| last + 1)];
    groups.iter().enumerate().for_each(|(row, &group)| members[group].push(row));
    members
}

/// Rows in sets that can be joined.
#[derive(Clone, Debug)]
pub struct Sets {
    parents: Vec<usize>,
}

impl Sets {
    /// Each row alone.
    pub fn new(rows: usize) -> Self {
        Self { parents: (0..rows).collect() }
    }

    /// The first row of the set that holds `row`.
    pub fn root(&mut self, mut row: usize) -> usize {
        while self.parents[row] != row {
            self.parents[row] = self.parents[self.parents[row]];
            row = self.parents[row];
        }
        row
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let a = self.root(a);
        let b = self.root(b);
        self.parents[a.max(b)] = a.min(b);
    }

    /// Each row's set, numbered from 0.
    pub fn numbered(&mut self) -> Vec<usize> {
        renumber((0..self.parents.len()).map(|row| self.root(row)))
    }
}
