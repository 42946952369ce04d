//! Readings grouped into chips, with who each chip is and how it was measured.

mod columns;
mod grouping;
mod ids;
mod matrix;
mod merging;

use itertools::Itertools;
use ndarray::{ArcArray2, Axis};
use serde::{Deserialize, Serialize};

use self::grouping::Rows;
pub(crate) use self::ids::identify_chips;
use crate::roles::{Column, Measured, Purpose};
use crate::{Notes, Progress, ReadError, ReadOptions, Table, TableInput, TextColumn, sources};

/// The most rings on one die, or tests of one.
pub const MAX_RINGS: usize = 16_384;

/// Each matrix has a row for each reading, with NaN where a value is missing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chip {
    pub id: String,
    pub label: Option<String>,
    pub batch: Option<String>,
    /// Its lot, wafer and own id, if either of the first two is known. It is the same whatever else was read with it.
    pub origin: Option<String>,
    /// A value for each of [`Lot::identities`].
    pub identity: Vec<String>,
    /// Ring frequencies in any unit, or the results of tests.
    #[serde(with = "matrix")]
    pub readings: ArcArray2<f64>,
    /// A column for each of [`Lot::conditions`].
    #[serde(with = "matrix")]
    pub conditions: ArcArray2<f64>,
    /// A column for each of [`Lot::side_tests`].
    #[serde(with = "matrix")]
    pub side_tests: ArcArray2<f64>,
}

/// Something that differs between measurements, and is no property of the chip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub name: String,
    pub purpose: Purpose,
    /// For a category such as a site, what each value stands for. `None` for a quantity: temperatures are in degrees
    /// Celsius, and supplies in volts.
    pub levels: Option<Vec<String>>,
}

/// What a tester's log holds beside the dies that are judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    /// Dies whose last test failed.
    pub failed: usize,
    /// Dies that passed with no result.
    pub without_results: usize,
    /// Records that a retest replaced.
    pub superseded: usize,
}

/// Chips that share one set of rings or tests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lot {
    pub measured: Measured,
    /// The names of the rings, or of the tests.
    pub rings: Vec<String>,
    /// Whether those came from the files, and so can be matched against another lot's.
    pub named: bool,
    /// Tests such as a supply current, logged beside rings.
    pub side_tests: Vec<String>,
    pub identities: Vec<Column>,
    pub conditions: Vec<Condition>,
    /// The role of each column that is not among `rings`.
    pub other_columns: Vec<Column>,
    pub left_out: LeftOut,
    pub chips: Vec<Chip>,
    /// What the reader skipped or assumed.
    #[serde(skip)]
    pub notes: Notes,
}

/// `ro1`, `ro2` and so on.
pub fn ring_names(count: usize) -> Vec<String> {
    (1..=count).map(|ring| format!("ro{ring}")).collect()
}

impl Chip {
    pub fn new(id: impl Into<String>, readings: impl Into<ArcArray2<f64>>) -> Self {
        let readings = readings.into();
        let none = ArcArray2::zeros((readings.nrows(), 0));
        Self {
            id: id.into(),
            label: None,
            batch: None,
            origin: None,
            identity: Vec::new(),
            readings,
            conditions: none.clone(),
            side_tests: none,
        }
    }

    /// The same chip with only these readings.
    pub fn with_readings(&self, rows: &[usize]) -> Self {
        let select = |matrix: &ArcArray2<f64>| {
            ArcArray2::from_shape_fn((rows.len(), matrix.ncols()), |(row, column)| matrix[[rows[row], column]])
        };
        Self {
            readings: select(&self.readings),
            conditions: select(&self.conditions),
            side_tests: select(&self.side_tests),
            ..self.clone()
        }
    }
}

impl Lot {
    /// A lot made in memory, with unnamed rings.
    pub fn new(chips: Vec<Chip>) -> Self {
        Self { rings: ring_names(chips.first().map_or(0, |chip| chip.readings.ncols())), chips, ..Self::default() }
    }

    /// Reads tables, folders and manifests. Rows of one chip are its repeats, whatever their labels.
    pub fn read(paths: &[impl TableInput], options: &ReadOptions, progress: Progress) -> Result<Self, ReadError> {
        Self::read_rows(paths, options, progress, Rows::All)
    }

    /// Reads chips that are to be trusted, leaving out any rows labelled as holding a Trojan.
    pub fn read_trusted(
        paths: &[impl TableInput],
        options: &ReadOptions,
        progress: Progress,
    ) -> Result<Self, ReadError> {
        Self::read_rows(paths, options, progress, Rows::Clean)
    }

    /// Reads labelled data: a die measured under two labels gives two chips with the same id.
    pub fn read_by_label(
        paths: &[impl TableInput],
        options: &ReadOptions,
        progress: Progress,
    ) -> Result<Self, ReadError> {
        let options = &ReadOptions { measured: Some(Measured::Rings), ..options.clone() };
        Ok(Self::read_rows(paths, options, progress, Rows::ByLabel)?.with_side_tests_as_rings())
    }

    fn read_rows(
        paths: &[impl TableInput],
        options: &ReadOptions,
        progress: Progress,
        rows: Rows,
    ) -> Result<Self, ReadError> {
        let options = &ReadOptions { for_lot: true, ..options.clone() };
        let mut parts = sources::read(paths, options, progress)?;
        let lot = columns::assign_roles(&mut parts, options)?;
        grouping::with_chips(lot, parts, rows)
    }

    /// Whether it has chips, and each has readings and a value for every column.
    pub fn is_well_formed(&self) -> bool {
        let fits = |chip: &Chip| {
            let has_columns =
                |matrix: &ArcArray2<f64>, count| count == 0 || matrix.dim() == (chip.readings.nrows(), count);
            !chip.readings.is_empty()
                && chip.readings.ncols() == self.rings.len()
                && chip.identity.len() == self.identities.len()
                && has_columns(&chip.conditions, self.conditions.len())
                && has_columns(&chip.side_tests, self.side_tests.len())
                && self.conditions.iter().zip(chip.conditions.columns()).all(|(condition, values)| {
                    let is_level = |value: &f64| value.is_nan() || (0.0..condition.level_count()).contains(value);
                    condition.levels.is_none() || values.iter().all(is_level)
                })
        };
        !self.chips.is_empty() && self.chips.iter().all(fits)
    }

    /// The place in [`Chip::identity`] of the column with this purpose.
    pub fn identity(&self, purpose: Purpose) -> Option<usize> {
        self.identities.iter().position(|column| column.purpose == purpose)
    }

    /// For a method that learns from any columns.
    pub fn with_side_tests_as_rings(mut self) -> Self {
        if !self.side_tests.is_empty() {
            self.rings.append(&mut self.side_tests);
            for chip in &mut self.chips {
                let side_tests = std::mem::take(&mut chip.side_tests);
                chip.readings =
                    ndarray::concatenate![Axis(1), chip.readings, side_tests].as_standard_layout().to_shared();
            }
        }
        self
    }

    /// Its side tests as a lot of their own, with the same chips.
    pub fn of_side_tests(&self) -> Self {
        let chip = |chip: &Chip| Chip { readings: chip.side_tests.clone(), ..chip.clone() };
        Self {
            measured: Measured::Parameters,
            rings: self.side_tests.clone(),
            named: true,
            identities: self.identities.clone(),
            conditions: self.conditions.clone(),
            chips: self.chips.iter().map(chip).collect(),
            ..Self::default()
        }
    }

    /// A row for each reading, with the chip's id and, where there are any, its label and batch.
    pub fn to_table(&self) -> Table {
        let views = self.chips.iter().map(|chip| chip.readings.view()).collect_vec();
        let values =
            ndarray::concatenate(Axis(0), &views).unwrap_or_else(|_| ndarray::Array2::zeros((0, self.rings.len())));
        Table {
            named: self.named,
            ..Table::new(self.rings.clone(), values, self.owner_columns(|chip| chip.readings.nrows()))
        }
    }

    /// The columns `chip`, `label` and `batch` of a table that gives each chip `rows` rows; unused ones left out.
    pub fn owner_columns(&self, rows: impl Fn(&Chip) -> usize) -> Vec<TextColumn> {
        let mut columns = Vec::new();
        let mut add = |name, of: fn(&Chip) -> Option<&String>| {
            if self.chips.iter().any(|chip| of(chip).is_some()) {
                let cells = |chip| std::iter::repeat_n(of(chip).map_or("", String::as_str), rows(chip));
                columns.push(TextColumn::new(name, self.chips.iter().flat_map(cells)));
            }
        };
        add("chip", |chip| Some(&chip.id));
        add("label", |chip| chip.label.as_ref());
        add("batch", |chip| chip.batch.as_ref());
        columns
    }
}

impl Condition {
    fn level_count(&self) -> f64 {
        self.levels.as_ref().map_or(0, Vec::len) as f64
    }
}
