use crate::names;
use crate::roles::{ColumnRole, GivenRole, Measured, Purpose, purpose_by_name};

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
    /// For a [`Lot`](crate::Lot): roles that override those worked out.
    pub roles: Vec<GivenRole>,
    /// The same, for columns that need not be there: a reference may lack one that its lot has.
    pub optional_roles: Vec<GivenRole>,
    /// For a lot: what its measurements are.
    pub measured: Option<Measured>,
    /// Set by the readers of lots: identities stay text, and any of them may tell chips apart.
    pub for_lot: bool,
}

impl ReadOptions {
    pub(crate) fn given_purpose(&self, column: &str) -> Option<Purpose> {
        self.optional_roles
            .iter()
            .chain(&self.roles)
            .rfind(|given| names::key(&given.column) == names::key(column))
            .map(|given| given.purpose)
    }

    /// By the user's word, else by the name.
    pub(crate) fn purpose(&self, column: &str) -> Option<Purpose> {
        self.given_purpose(column).or_else(|| purpose_by_name(column))
    }

    /// Whether a column is kept as it is written, though it may hold numbers.
    pub(crate) fn keeps_as_text(&self, column: &str) -> bool {
        let is_a_name = |purpose: Purpose| purpose.role() == ColumnRole::Identity || purpose == Purpose::Site;
        self.for_lot && self.purpose(column).is_some_and(is_a_name)
    }

    /// The role of [`names::role`], unless the user gave the column another.
    pub(crate) fn owner_role(&self, column: &str) -> Option<(&'static str, usize)> {
        if self.given_purpose(column).is_some() { None } else { names::role(column) }
    }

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
