use crate::error::{Result, require};

/// Rows of one length that can be read in any order, from memory or from disk.
pub trait Rows: Sync {
    fn count(&self) -> usize;

    fn columns(&self) -> usize;

    /// A row's values: its own, or `buffer`, which has their length, filled with them.
    fn row<'a>(&'a self, index: usize, buffer: &'a mut [f64]) -> Result<&'a [f64]>;
}

/// Rows laid end to end.
#[derive(Clone, Copy, Debug)]
pub struct InMemory<'a> {
    pub values: &'a [f64],
    pub columns: usize,
}

impl InMemory<'_> {
    pub(crate) fn get(&self, index: usize) -> &[f64] {
        &self.values[index * self.columns..][..self.columns]
    }
}

impl Rows for InMemory<'_> {
    fn count(&self) -> usize {
        self.values.len().checked_div(self.columns).unwrap_or(0)
    }

    fn columns(&self) -> usize {
        self.columns
    }

    fn row<'a>(&'a self, index: usize, _: &'a mut [f64]) -> Result<&'a [f64]> {
        Ok(self.get(index))
    }
}

/// The rows of each class.
pub(crate) fn class_members(rows: &dyn Rows, labels: &[usize]) -> Result<Vec<Vec<usize>>> {
    let fits = rows.columns() > 0 && labels.len() == rows.count() && labels.iter().all(|&label| label < labels.len());
    const EXPECTED: &str = "one for each row, of two or more classes numbered from 0";
    require(fits, "labels", EXPECTED)?;
    let classes = labels.iter().max().map_or(0, |last| last + 1);
    let mut members = vec![Vec::new(); classes];
    for (row, &label) in labels.iter().enumerate() {
        members[label].push(row);
    }
    require(classes > 1 && members.iter().all(|rows| !rows.is_empty()), "labels", EXPECTED)?;
    Ok(members)
}
