//! Parquet files, as columns of numbers, of text, or of lists of numbers.

use std::fs::File;
use std::panic;
use std::path::Path;
use std::sync::Arc;

use ::parquet::basic::Type::{BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY, INT32, INT64, INT96};
use ::parquet::basic::{ConvertedType, LogicalType};
use ::parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use ::parquet::data_type::DataType;
use ::parquet::errors::ParquetError;
use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::schema::types::ColumnDescriptor;
use itertools::Itertools;
use laocoon_core::stop::Stopped;
use ndarray::Array2;

use crate::limits::{MAX_VALUES, check_packing};
use crate::{Frame, Problem, ReadError, ReadOptions, Table, TextColumn, names, sheet};

const BATCH_ROWS: usize = 1024;
/// A file may unpack to this size, however tightly it is packed.
const HARMLESS_BYTES: u64 = 256 << 20;
/// What pandas calls an index that has no name.
const PANDAS_INDEX: &str = "__index_level_0__";

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub cells: Cells,
}

/// A missing number is NaN, and a missing text or list is empty.
#[derive(Clone, Debug)]
pub enum Cells {
    Numbers(Vec<f64>),
    /// Also dates and times, as `@` and their count since the epoch, and whole numbers that name a row's chip, label or batch.
    Text(TextColumn),
    /// Every row's list in turn, and the length of each.
    Lists {
        values: Vec<f64>,
        lengths: Vec<usize>,
    },
}

impl Cells {
    pub fn row_count(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Text(text) => text.codes().len(),
            Self::Lists { lengths, .. } => lengths.len(),
        }
    }
}

impl From<ParquetError> for Problem {
    fn from(error: ParquetError) -> Self {
        Self::Malformed(format!("not a readable Parquet file: {error}"))
    }
}

pub fn is_parquet(path: &Path) -> bool {
    sheet::has_extension(path, &["parquet", "pq"])
}

/// Every column, in the file's order. All have the same number of rows.
pub fn read_columns(path: &Path) -> Result<Vec<Column>, ReadError> {
    laocoon_core::inputs::note(path);
    // The decoder trusts some of the lengths within a page, and panics where they are damaged.
    match panic::catch_unwind(|| read_all(path)) {
        Ok(columns) => columns.map_err(|cause| cause.in_file(path)),
        Err(stopped) if stopped.is::<Stopped>() => panic::resume_unwind(stopped),
        Err(_) => Err(Problem::from(ParquetError::General("a page is damaged".into())).in_file(path)),
    }
}

fn read_all(path: &Path) -> Result<Vec<Column>, Problem> {
    let file = File::open(path)?;
    let mut budget = Budget { file_bytes: file.metadata()?.len(), cells: 0 };
    let reader = SerializedFileReader::new(file)?;
    let metadata = reader.metadata();
    let chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
    let unpacked = chunks.map(|chunk| chunk.uncompressed_size().unsigned_abs()).fold(0, u64::saturating_add);
    check_packing(budget.file_bytes, unpacked, HARMLESS_BYTES)?;
    let leaves = metadata.file_metadata().schema_descr().columns();
    let mut columns: Vec<Column> = leaves.iter().map(|leaf| empty_column(leaf)).try_collect()?;
    for group in 0..reader.num_row_groups() {
        let group = reader.get_row_group(group)?;
        for (place, (column, leaf)) in columns.iter_mut().zip(leaves).enumerate() {
            Chunk { cells: &mut column.cells, leaf, budget: &mut budget }.read(group.get_column_reader(place)?)?;
        }
    }
    let rows = metadata.file_metadata().num_rows();
    match columns.iter().find(|column| column.cells.row_count() as i64 != rows) {
        Some(column) => Err(Problem::Malformed(format!("`{}` does not have the file's {rows} rows", column.name))),
        None => Ok(columns),
    }
}

fn is_time(leaf: &ColumnDescriptor) -> bool {
    leaf.physical_type() == INT96
        || matches!(
            leaf.logical_type_ref(),
            Some(LogicalType::Date | LogicalType::Time { .. } | LogicalType::Timestamp { .. })
        )
}

fn empty_column(leaf: &ColumnDescriptor) -> Result<Column, Problem> {
    let is_list = leaf.max_rep_level() > 0;
    let name = if is_list { leaf.path().parts()[0].clone() } else { leaf.path().string() };
    let is_bytes = matches!(leaf.physical_type(), BYTE_ARRAY | FIXED_LEN_BYTE_ARRAY);
    let is_text = is_time(leaf) || is_bytes && leaf.converted_type() != ConvertedType::DECIMAL;
    // As a double, a long serial number would lose its last digits.
    let is_id = matches!(leaf.physical_type(), INT32 | INT64) && names::role(&name).is_some();
    if leaf.max_rep_level() > 1 || is_list && is_text || matches!(leaf.logical_type_ref(), Some(LogicalType::Float16)) {
        let detail =
            format!("`{name}` is not a column of text, of 32- or 64-bit numbers, or of lists of those numbers");
        return Err(Problem::Unsupported(detail));
    }
    let cells = if is_list {
        Cells::Lists { values: Vec::new(), lengths: Vec::new() }
    } else if is_text || is_id {
        Cells::Text(TextColumn::empty(&name))
    } else {
        Cells::Numbers(Vec::new())
    };
    Ok(Column { name, cells })
}

/// Counts what is really decoded, as a few bytes can stand for a run of any length.
struct Budget {
    file_bytes: u64,
    cells: usize,
}

impl Budget {
    fn spend(&mut self, cells: usize) -> Result<(), Problem> {
        self.cells += cells;
        if self.cells > MAX_VALUES {
            return Err(Problem::Limit(format!("the file holds more than the limit of {MAX_VALUES} numbers")));
        }
        check_packing(self.file_bytes, self.cells as u64, HARMLESS_BYTES / 8)
    }
}

/// One column of one group of rows.
struct Chunk<'a> {
    cells: &'a mut Cells,
    leaf: &'a ColumnDescriptor,
    budget: &'a mut Budget,
}

impl Chunk<'_> {
    fn read(self, reader: ColumnReader) -> Result<(), Problem> {
        let kind = self.leaf.converted_type();
        let divisor = if kind == ConvertedType::DECIMAL { 10_f64.powi(self.leaf.type_scale()) } else { 1.0 };
        let decimal = |bytes: &[u8]| {
            let sign = if bytes.first().is_some_and(|&byte| byte >= 0x80) { -1 } else { 0 };
            bytes.iter().fold(sign, |value: i128, &byte| value << 8 | i128::from(byte)) as f64 / divisor
        };
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
        let whole32 =
            |&value: &i32| if kind == ConvertedType::UINT_32 { i128::from(value as u32) } else { value.into() };
        let whole64 =
            |&value: &i64| if kind == ConvertedType::UINT_64 { i128::from(value as u64) } else { value.into() };
        match reader {
            ColumnReader::BoolColumnReader(reader) => self.append(reader, |&flag| flag.into(), bool::to_string),
            ColumnReader::FloatColumnReader(reader) => self.append(reader, |&value| value.into(), f32::to_string),
            ColumnReader::DoubleColumnReader(reader) => self.append(reader, |&value| value, f64::to_string),
            ColumnReader::Int32ColumnReader(reader) => {
                self.append(reader, |value| whole32(value) as f64 / divisor, |value| whole32(value).to_string())
            }
            ColumnReader::Int64ColumnReader(reader) => {
                self.append(reader, |value| whole64(value) as f64 / divisor, |value| whole64(value).to_string())
            }
            ColumnReader::Int96ColumnReader(reader) => {
                self.append(reader, |_| f64::NAN, |moment| moment.to_nanos().to_string())
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.append(reader, |bytes| decimal(bytes.data()), |bytes| text(bytes.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                self.append(reader, |bytes| decimal(bytes.data()), |bytes| text(bytes.data()))
            }
        }
    }

    fn append<T: DataType>(
        self,
        mut reader: ColumnReaderImpl<T>,
        number: impl Fn(&T::T) -> f64,
        text: impl Fn(&T::T) -> String,
    ) -> Result<(), Problem> {
        let mark = if is_time(self.leaf) { "@" } else { "" };
        let text = |value: &T::T| format!("{mark}{}", text(value));
        let mut definitions = Vec::new();
        let mut repetitions = Vec::new();
        let mut decoded = Vec::new();
        loop {
            laocoon_core::stop::check();
            definitions.clear();
            repetitions.clear();
            decoded.clear();
            let (_, _, count) =
                reader.read_records(BATCH_ROWS, Some(&mut definitions), Some(&mut repetitions), &mut decoded)?;
            if count == 0 {
                return Ok(());
            }
            self.budget.spend(count)?;
            let mut present = decoded.iter();
            for place in 0..count {
                // A column that cannot hold a null or a list stores no levels.
                let definition = definitions.get(place).copied().unwrap_or(0);
                let value = if definition == self.leaf.max_def_level() { present.next() } else { None };
                match self.cells {
                    Cells::Numbers(values) => values.push(value.map_or(f64::NAN, &number)),
                    Cells::Text(column) => column.push(&value.map(&text).unwrap_or_default()),
                    Cells::Lists { values, lengths } => {
                        if repetitions.get(place) == Some(&0) {
                            lengths.push(0);
                        }
                        if definition >= self.leaf.repeated_ancestor_def_level()
                            && let Some(length) = lengths.last_mut()
                        {
                            values.push(value.map_or(f64::NAN, &number));
                            *length += 1;
                        }
                    }
                }
            }
        }
    }
}

/// The file as a table, which has no place for lists.
pub(crate) fn read_table(path: &Path, options: &ReadOptions) -> Result<Table, ReadError> {
    let columns = read_columns(path)?;
    let rows = columns.first().map_or(0, |column| column.cells.row_count());
    let has_id = columns.iter().any(|column| names::key(&column.name) == "id");
    let mut names = Vec::new();
    let mut numbers = Vec::new();
    let mut texts = Vec::new();
    for Column { name, cells } in columns {
        match cells {
            _ if options.ignores(&name) => {}
            Cells::Text(text) if name == PANDAS_INDEX && !has_id => texts.push(text.renamed("id")),
            _ if name == PANDAS_INDEX => {}
            Cells::Text(text) => texts.push(text),
            Cells::Numbers(values) if names::role(&name).is_some() => texts.push(TextColumn::of_numbers(&name, values)),
            Cells::Numbers(values) => {
                names.push(name);
                numbers.push(values);
            }
            Cells::Lists { .. } => return Err(Problem::ListColumn { column_name: name }.in_file(path)),
        }
    }
    let values = Arc::new(move || Array2::from_shape_fn((rows, numbers.len()), |(row, column)| numbers[column][row]));
    Frame { columns: Some(names), values, texts, holds_traces: false }.table(path, options)
}
