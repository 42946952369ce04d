//! Works out from a file's first rows where the table starts, and what each column holds.

use std::collections::HashSet;

use itertools::Itertools;

use super::source::Source;
use crate::delimited::{Record, cell_text, number};
use crate::{DecimalMark, NoteKind, Problem, ReadError, ReadOptions, names};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Column {
    Number(String),
    Text(String),
    /// Unnamed and empty: a margin or a trailing separator. A value here is an error.
    Blank,
    /// Left out on request, or a row counter.
    Skipped,
}

impl Column {
    pub fn number_name(&self) -> Option<&str> {
        match self {
            Self::Number(name) => Some(name),
            _ => None,
        }
    }
}

pub(super) struct Layout {
    /// Rows on earlier lines are titles or the header.
    pub first_line: u32,
    /// Fields past the last column must be empty.
    pub columns: Vec<Column>,
    pub named: bool,
    pub decimal: DecimalMark,
    pub note: Option<NoteKind>,
}

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Number,
    Text,
    Missing,
}

fn classify(cell: &[u8]) -> Cell {
    match cell {
        _ if number::parse_plain(cell).is_some() || number::is_number(cell_text(cell)) => Cell::Number,
        _ if number::is_missing(cell_text(cell)) => Cell::Missing,
        _ => Cell::Text,
    }
}

/// The first rows of a file, with the kind of every cell.
struct Sample<'a> {
    records: &'a [Record],
    kinds: Vec<Vec<Cell>>,
}

impl Sample<'_> {
    fn kind(&self, row: usize, column: usize) -> Cell {
        self.kinds[row].get(column).copied().unwrap_or(Cell::Missing)
    }

    fn count(&self, row: usize, columns: &[usize], kind: Cell) -> usize {
        columns.iter().filter(|&&column| self.kind(row, column) == kind).count()
    }

    /// Fields up to the last one that is not empty.
    fn filled_width(&self, row: usize) -> usize {
        (0..self.kinds[row].len())
            .rfind(|&column| !self.records[row].cell(column).is_empty())
            .map_or(0, |last| last + 1)
    }

    /// What most cells of a column are, from a row on. A tie goes to numbers, so that stray text is reported.
    fn column_kind(&self, column: usize, from: usize) -> Cell {
        let tally = |kind| (from..self.kinds.len()).filter(|&row| self.kind(row, column) == kind).count();
        match (tally(Cell::Number), tally(Cell::Text)) {
            (0, 0) => Cell::Missing,
            (numbers, texts) if numbers >= texts => Cell::Number,
            _ => Cell::Text,
        }
    }

    /// Whether a row counts 0, 1, 2 or 1, 2, 3 above values that are nothing like it.
    fn numbers_the_columns(&self, row: usize, numeric: &[usize]) -> bool {
        let whole =
            |row: usize| numeric.iter().filter_map(move |&column| self.records[row].cell(column).parse::<usize>().ok());
        let heads = whole(row).collect_vec();
        let alike = |row| whole(row).filter(|&value| value <= 3 * heads.len()).count() == numeric.len();
        heads.len() >= 3.max(numeric.len() - 1)
            && heads[0] <= 1
            && heads.iter().tuple_windows().all(|(left, right)| right.checked_sub(*left) == Some(1))
            && row + 1 < self.kinds.len()
            && !(row + 1..self.kinds.len()).any(alike)
    }

    /// The header's row, if there is one, and the first row of data.
    fn find_start(&self, header_wanted: Option<bool>) -> (Option<usize>, usize) {
        let rows = self.kinds.len();
        let tail = rows / 2;
        let widest = self.kinds.iter().map(Vec::len).max().unwrap_or(0);
        let used = (0..widest).filter(|&column| self.column_kind(column, tail) != Cell::Missing).collect_vec();
        let numeric =
            used.iter().copied().filter(|&column| self.column_kind(column, tail) == Cell::Number).collect_vec();
        let spans = |row: usize| 2 * self.count(row, &used, Cell::Missing) < used.len().max(1);
        let mostly = |row, kind| 2 * self.count(row, &numeric, kind) > numeric.len();
        let has_role = |row: usize| {
            let strongest =
                |&column: &usize| names::role(self.records[row].cell(column)).is_some_and(|(_, rank)| rank == 0);
            used.iter().any(strongest)
        };
        let first_data = (0..rows).find(|&row| spans(row) && mostly(row, Cell::Number));
        let above = 0..first_data.unwrap_or(rows);
        let distinct = |row: usize| numeric.iter().map(|&column| self.records[row].cell(column)).all_unique();
        let names_columns = |row: &usize| spans(*row) && (numeric.is_empty() || mostly(*row, Cell::Text));
        // Titles come before the header and a row of units after it; units repeat, names do not.
        let mut header = (above.clone().rfind(|row| names_columns(row) && has_role(*row)))
            .or_else(|| above.clone().rfind(|row| !numeric.is_empty() && names_columns(row) && distinct(*row)))
            .or_else(|| above.clone().find(names_columns))
            .or_else(|| {
                first_data.filter(|&row| {
                    has_role(row) || self.numbers_the_columns(row, &numeric) || header_wanted == Some(true)
                })
            });
        if header_wanted == Some(false) {
            header = None;
        }
        let is_bracketed = |cell: &str| cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
        let has_owner = |row: usize| {
            used.iter()
                .any(|&column| self.kind(row, column) == Cell::Text && !is_bracketed(self.records[row].cell(column)))
        };
        let is_units = |row: usize| {
            let is_unit = |&column: &usize| {
                let unit = self.records[row].cell(column).trim_matches(['(', ')', '[', ']']).to_lowercase();
                unit.ends_with("hz") && unit.len() <= 3
                    || unit.starts_with("count")
                    || is_bracketed(self.records[row].cell(column))
                    || unit == "-" && self.count(row, &used, Cell::Number) == 0 && !has_owner(row)
            };
            row < rows && 2 * numeric.iter().filter(|column| is_unit(column)).count() > numeric.len()
        };
        match header {
            Some(row) => (header, row + 1 + usize::from(is_units(row + 1))),
            None => {
                let is_title = |row: usize| {
                    self.count(row, &used, Cell::Number) <= self.count(row, &used, Cell::Text) && !spans(row)
                };
                (None, (0..rows).find(|&row| !is_title(row)).unwrap_or(0))
            }
        }
    }

    /// The number of columns: the header's, else what most rows have.
    fn width(&self, header: Option<usize>, start: usize) -> usize {
        let widths = (start..self.kinds.len()).map(|row| self.filled_width(row)).counts();
        let usual = widths.iter().max_by_key(|&(width, count)| (count, width)).map_or(0, |(width, _)| *width);
        let shortest = self.kinds[start..].iter().map(Vec::len).min().unwrap_or(0);
        // Rows that end in empty fields still have those columns, if some row fills them.
        let sparse = widths.into_keys().filter(|&width| width <= shortest).max().unwrap_or(0);
        header.map_or(usual.max(sparse), |row| self.filled_width(row))
    }
}

impl Layout {
    pub fn infer(records: &[Record], source: Source, options: &ReadOptions) -> Result<Self, ReadError> {
        if records.is_empty() {
            return Err(Problem::Empty.in_file(source.path));
        }
        let kinds = records.iter().map(|record| record.cells.iter().map(classify).collect()).collect();
        let sample = Sample { records, kinds };
        let (header, start) = sample.find_start(options.header);
        let Some(first) = records.get(start) else {
            let cause = Problem::Unusable("there are no rows of data below this header".into());
            return Err(cause.at(source.path, records[start - 1].line));
        };
        let columns = name_columns(&sample, header, start, options);
        let mut seen = HashSet::new();
        for (place, column) in columns.iter().enumerate() {
            if let (Column::Number(name) | Column::Text(name), Some(row)) = (column, header)
                && !seen.insert(name)
                && !options.transpose
            {
                return Err(source.error(
                    records[row].line,
                    place,
                    Problem::Malformed(format!("the name `{name}` is used twice")),
                ));
            }
        }
        let numeric = columns.iter().positions(|column| matches!(column, Column::Number(_))).collect_vec();
        let cells = || records[start..].iter().flat_map(|record| numeric.iter().map(|&column| record.cell(column)));
        let ambiguous = |place: usize| {
            let cause = Problem::AmbiguousDecimalMark { cell: cells().nth(place).unwrap_or_default().to_owned() };
            source.error(records[start + place / numeric.len()].line, numeric[place % numeric.len()], cause)
        };
        let decimal = match options.decimal {
            Some(mark) => mark,
            None => number::decimal_mark(cells(), source.separator).map_err(ambiguous)?,
        };
        let titles = header.unwrap_or(start);
        let note = if titles > 0 { Some(NoteKind::TitleSkipped { first_line: records[titles].line }) } else { None };
        Ok(Self { first_line: first.line, columns, named: header.is_some(), decimal, note })
    }
}

fn name_columns(sample: &Sample, header: Option<usize>, start: usize, options: &ReadOptions) -> Vec<Column> {
    let width = sample.width(header, start);
    // NumPy writes `# ` before a header.
    let title = |column| header.map_or("", |row| sample.records[row].cell(column).trim_start_matches("# "));
    let kinds = (0..width).map(|column| sample.column_kind(column, start)).collect_vec();
    let margin = (0..width).take_while(|&column| title(column).is_empty() && kinds[column] == Cell::Missing).count();
    let roles = (0..width).map(|column| options.owner_role(title(column))).collect_vec();
    let claims = roles.iter().flatten().copied().into_grouping_map().min();
    let mut rings = 0;
    let mut name = |column: usize| {
        let title = title(column);
        let fallback = || if title.is_empty() { format!("column{}", column + 1) } else { title.to_owned() };
        match (roles[column], kinds[column]) {
            _ if !title.is_empty() && options.ignores(title) => Column::Skipped,
            (Some((role, rank)), _) if claims[role] == rank => Column::Text(role.to_owned()),
            (Some(_), _) => Column::Text(fallback()),
            _ if options.keeps_as_text(title) => Column::Text(fallback()),
            (_, Cell::Missing) if column < margin || (header.is_some() && title.is_empty()) => Column::Blank,
            (_, Cell::Text) if column == margin && title.is_empty() && !claims.contains_key("chip") => {
                Column::Text("chip".to_owned())
            }
            (_, Cell::Text) => Column::Text(fallback()),
            _ if header.is_none() => {
                rings += 1;
                Column::Number(format!("ro{rings}"))
            }
            // The row index that pandas writes.
            _ if column == margin && title.is_empty() => Column::Skipped,
            _ => Column::Number(fallback()),
        }
    };
    (0..width).map(&mut name).collect()
}
