use crate::names;

/// Told how many steps of a long job are done, and how many there are. Called from any thread.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// What a file cannot always say for itself. The defaults work it out, or refuse.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Rows are rings and columns are readings.
    pub transpose: bool,
    /// Whether the files have a row of column names.
    pub header: Option<bool>,
    pub decimal: Option<DecimalMark>,
    /// What makes a chip where there is no `chip` column.
    pub chip_per: Option<ChipPer>,
    /// The worksheet to read in a workbook that has several tables.
    pub sheet: Option<String>,
    /// Columns to leave out, by name.
    pub ignore: Vec<String>,
}

impl ReadOptions {
    pub(crate) fn ignores(&self, column: &str) -> bool {
        self.ignore.iter().any(|name| names::key(name) == names::key(column))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChipPer {
    Row,
    File,
}
