//! Tables and ring-oscillator readings, as people save them.
//!
//! [`Table`] holds any CSV, TSV, XLSX, Parquet or STDF table, folder or manifest. [`Lot`] is the same input grouped
//! into chips, and [`Floorplan`] places their rings on the die. Nothing here judges or learns.
//! [`delimited`] is the one reader of delimited text, which traces use too.
//!
//! ```
//! use laocoon_tables::{ReadOptions, Table};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("lot.csv");
//! std::fs::write(&path, "Lot 7\n\nChip;ro1;ro2\nA;189,2;201,2\nB;190,0;202,4\n")?;
//! let table = Table::read(&[path], &ReadOptions::default())?;
//! assert_eq!(table.columns(), ["ro1", "ro2"]);
//! assert_eq!(table.values()[[1, 1]], 202.4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod delimited;
mod error;
mod floorplan;
pub mod folder;
mod foreign;
mod frame;
pub mod limits;
mod lot;
pub mod manifest;
mod names;
mod notes;
mod options;
pub mod parquet;
mod read;
mod reshape;
mod roles;
mod sheet;
mod sources;
mod spread;
pub mod stats;
mod stdf;
mod summary;
mod table;
mod table_files;
mod text_column;
mod wording;

pub use error::{Problem, ReadError};
pub use floorplan::{Floorplan, Grid, Placement, spacing};
pub use frame::{Frame, TableInput};
pub use lot::{Chip, Condition, LeftOut, Lot, MAX_RINGS, ring_names};
pub use names::{is_clean_label, match_columns};
pub use notes::{Note, NoteKind, Notes};
pub use options::{ChipPer, DecimalMark, Progress, ReadOptions};
pub use roles::{Column, ColumnRole, GivenRole, Ground, Measured, Purpose, Quantity};
pub use sheet::TableParts;
pub use summary::{TableSummary, TextSummary};
pub use table::Table;
pub use text_column::TextColumn;

/// How names and row lists are spelled, for readers of other layouts.
pub mod syntax {
    pub use crate::manifest::{parse_rows, spell_rows};
    pub use crate::names::{OWNERS, is_condition, key, role};
    pub use crate::roles::name_words;
}
