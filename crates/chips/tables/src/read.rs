//! The ways to read a [`Table`].

use std::path::Path;

use crate::table::align_columns;
use crate::{ReadError, ReadOptions, Table, TableInput, sheet, sources};

impl Table {
    /// Reads tables, folders and manifests into one table. Columns are matched by name.
    pub fn read(paths: &[impl TableInput], options: &ReadOptions) -> Result<Self, ReadError> {
        let mut parts = sources::read(paths, options, &|_, _| {})?;
        align_columns(&mut parts)?;
        Ok(Self::stack(parts))
    }

    /// One file's table as it stands: a manifest is not followed, and no chips are named.
    pub fn read_sheet(path: &Path, options: &ReadOptions) -> Result<Self, ReadError> {
        sheet::read(path, options)
    }
}
