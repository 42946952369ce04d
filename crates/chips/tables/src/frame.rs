//! Tables that a program holds in memory, read as their files would be.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use ndarray::Array2;
use rayon::prelude::*;

use crate::sheet::number::is_number;
use crate::{Problem, ReadError, ReadOptions, Table, TextColumn, ring_names};

/// What a reader is given: a path, or a table in memory.
pub trait TableInput: Sync {
    /// The path, or what messages call the table.
    fn name(&self) -> &Path;

    fn frame(&self) -> Option<&Frame> {
        None
    }
}

impl<P: AsRef<Path> + Sync> TableInput for P {
    fn name(&self) -> &Path {
        self.as_ref()
    }
}

#[derive(Clone)]
pub struct Frame {
    /// The names of the numeric columns; `None` for a bare array.
    pub columns: Option<Vec<String>>,
    /// Copies out the numbers, row by row.
    pub values: Arc<dyn Fn() -> Array2<f64> + Send + Sync>,
    /// Every other column, and any that has a [role](crate::syntax::role).
    pub texts: Vec<TextColumn>,
    /// Its owner says that each row is a trace.
    pub holds_traces: bool,
}

impl std::fmt::Debug for Frame {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Frame").field("columns", &self.columns).finish_non_exhaustive()
    }
}

impl Frame {
    /// As [`Table::read_sheet`] reads a file.
    pub fn table(&self, path: &Path, options: &ReadOptions) -> Result<Table, ReadError> {
        let is_wanted = |name: &str| !options.ignores(name);
        let texts = self.texts.iter().filter(|text| is_wanted(text.name())).collect_vec();
        let claims = texts.iter().filter_map(|text| options.owner_role(text.name())).into_grouping_map().min();
        let named_for_role = |text: &TextColumn| match options.owner_role(text.name()) {
            Some((role, rank)) if claims[role] == rank => Ok(text.renamed(role)),
            None if options.for_lot && options.purpose(text.name()).is_some() => Ok(text.clone()),
            // One stray word makes text of a whole column, which would then be left out.
            None if 2 * text.iter().filter(|cell| is_number(cell)).count() > text.codes().len() => {
                Err(Problem::NumbersAsText { column_name: text.name().to_owned() }.in_file(path))
            }
            _ => Ok(text.clone()),
        };
        let texts = texts.into_iter().map(named_for_role).try_collect()?;
        let values = (self.values)();
        let columns = self.columns.clone().unwrap_or_else(|| ring_names(values.ncols()));
        let kept = columns.iter().positions(|name| self.columns.is_none() || is_wanted(name)).collect_vec();
        let mut table = Table::new(columns, values, texts).read_from(path, Vec::new());
        table.named = self.columns.is_some();
        table.keep_columns(&kept);
        if table.named {
            table.turn_into_text(|name| options.keeps_as_text(name));
        }
        check(&table, options)?;
        Ok(table)
    }
}

fn check(table: &Table, options: &ReadOptions) -> Result<(), ReadError> {
    let names = table.columns.iter().map(String::as_str).chain(table.texts.iter().map(TextColumn::name));
    if !options.transpose
        && let Some(twice) = names.duplicates().next()
    {
        return Err(ReadError::new(table.file(), format!("the name `{twice}` is used twice")));
    }
    if table.row_count() == 0 {
        return Err(ReadError::new(table.file(), "there are no rows"));
    }
    let values = table.values.as_slice().expect("the values come row by row");
    // Without an early exit, the inner loop is vectorised.
    if values.par_chunks(1 << 16).any(|part| part.iter().fold(false, |any, value| any | value.is_infinite())) {
        let place = values.iter().take_while(|value| !value.is_infinite()).count();
        let width = table.columns.len();
        return Err(table.error_at(place / width, format!("`{}` is infinite", table.columns[place % width])));
    }
    Ok(())
}
