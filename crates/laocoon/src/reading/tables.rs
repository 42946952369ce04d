use laocoon_tables::{ChipPer, DecimalMark, GivenRole, Measured, ReadOptions, Table};
use laocoon_traces::looks_like_traces;

use crate::choice::{Choice, written};
use crate::error::Result;
use crate::input::Input;
use crate::options::options;
use crate::run::Run;

/// What a table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Rings,
    /// Supply currents, path delays, or any other tests.
    Parameters,
    Traces,
}

impl Choice for Kind {
    fn choices() -> Vec<(Self, &'static str, &'static str)> {
        vec![(Self::Rings, "rings", ""), (Self::Parameters, "parameters", ""), (Self::Traces, "traces", "")]
    }
}

impl Kind {
    /// The kind that the user named, else traces if the inputs show that. Rings then stand for any table.
    pub(crate) fn of(named: Option<Self>, inputs: &[Input]) -> Self {
        match named {
            Some(kind) => kind,
            None if looks_like_traces(inputs, &ReadOptions::default()) => Self::Traces,
            None => Self::Rings,
        }
    }
}

options! {
    /// How to read a table.
    pub struct TableOptions {
        /// Rows are rings and columns are readings.
        transpose: bool = false,
        /// Columns to leave out.
        ignore: Vec<String> = Vec::new(),
        /// The worksheet to read, in a workbook with several tables.
        sheet: Option<String> = None,
        /// Whether there is a row of column names [default: worked out].
        header: Option<bool> = None,
        /// The decimal mark [default: worked out].
        #[serde(with = "written")]
        decimal: Option<DecimalMark> = None => DecimalMark::names(),
        /// What makes a chip where there is no `chip` column [default: worked out].
        #[serde(with = "written")]
        chip_per: Option<ChipPer> = None => ChipPer::names(),
    }
}

impl TableOptions {
    pub(crate) fn for_reader(&self) -> ReadOptions {
        let Self { transpose, ignore, sheet, header, decimal, chip_per } = self.clone();
        ReadOptions { transpose, header, decimal, chip_per, sheet, ignore, ..ReadOptions::default() }
    }

    /// For a lot or a reference, which may lack some of the columns that have roles.
    pub(crate) fn for_lot(&self, kind: Option<Kind>, roles: &[GivenRole]) -> ReadOptions {
        let measured = kind.map(|kind| if kind == Kind::Parameters { Measured::Parameters } else { Measured::Rings });
        ReadOptions { measured, optional_roles: roles.to_vec(), ..self.for_reader() }
    }

    pub(crate) fn read(&self, inputs: &[Input], run: &Run) -> Result<Table> {
        run.read(Table::read(inputs, &self.for_reader()))
    }
}
