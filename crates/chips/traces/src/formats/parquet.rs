//! Parquet: a column of lists with a trace in each, or else a table like any other.

use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::parquet::{Cells, Column, read_columns};
use laocoon_tables::syntax::role;

use super::arrays::{self, Archive, Array, Content};
use super::contents::{Cause, Contents, Input};
use super::text;
use crate::storage::{Layout, Storage, Stored};
use crate::{SampleType, TraceInfo, TraceSource};

struct Columns<'a> {
    input: &'a Input<'a>,
    arrays: Vec<Array>,
    columns: Vec<Column>,
}

fn array_of(Column { name, cells }: &Column) -> Array {
    let mut shape = vec![cells.row_count() as u64];
    let content = match cells {
        Cells::Numbers(_) => Content::Numbers(SampleType::Float64),
        Cells::Text(_) => Content::Text,
        Cells::Lists { values, lengths } => match lengths.iter().all_equal_value() {
            Ok(&length) => {
                shape.push(length as u64);
                Content::Numbers(SampleType::Float64)
            }
            Err(_) => Content::other("lists of several lengths", Some(values.len() as u64)),
        },
    };
    Array { name: name.clone(), shape, content }
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let mut columns = read_columns(input.path)?;
    if !columns.iter().any(|column| matches!(column.cells, Cells::Lists { .. })) {
        drop(columns);
        return text::read_workbook(input);
    }
    // Beside lists, a number for each row is never the traces.
    let is_wanted = |column: &Column| !matches!(column.cells, Cells::Numbers(_)) || role(&column.name).is_some();
    columns.retain(is_wanted);
    arrays::read(&Columns { input, arrays: columns.iter().map(array_of).collect(), columns }, input)
}

impl Archive for Columns<'_> {
    const FORMAT: &'static str = "Parquet";

    fn arrays(&self) -> &[Array] {
        &self.arrays
    }

    fn open(&self, array: usize, info: TraceInfo, time_first: bool) -> Result<Arc<dyn TraceSource>, Cause> {
        let (Cells::Numbers(values) | Cells::Lists { values, .. }) = &self.columns[array].cells else {
            return Err("the column holds no numbers".into());
        };
        let start = self.input.spool.append(bytemuck::cast_slice::<f64, u8>(values))?.start;
        Ok(Arc::new(Stored {
            storage: Storage::Spool(self.input.spool.clone()),
            layout: Layout::of_column_major(&info, !time_first),
            big_endian: cfg!(target_endian = "big"),
            ..Stored::new(info, self.input.path, start)
        }))
    }

    fn strings(&self, array: usize) -> Result<Option<Vec<String>>, Cause> {
        let Cells::Text(text) = &self.columns[array].cells else { return Ok(None) };
        Ok(Some(text.iter().map_into().collect()))
    }
}
