use std::path::{Path, PathBuf};

use itertools::Itertools;
use ndarray::{ArcArray2, Array2, ArrayView2, Axis};

use crate::{NoteKind, Notes, Problem, ReadError, TextColumn, is_clean_label, match_columns, names};

/// A row for each reading: a matrix of numbers, and the text columns that say whose reading it is.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) columns: Vec<String>,
    /// Whether `columns` came from a header.
    pub(crate) named: bool,
    pub(crate) values: ArcArray2<f64>,
    /// Columns with a role carry its name: `chip`, `label`, `batch`.
    pub(crate) texts: Vec<TextColumn>,
    pub(crate) files: Vec<PathBuf>,
    /// For each row, its place in `files` and its line there.
    pub(crate) origins: Vec<(u32, u32)>,
    pub(crate) notes: Notes,
}

impl Table {
    /// A table made in memory.
    ///
    /// # Panics
    /// If the names or the text columns do not fit the matrix.
    pub fn new(columns: Vec<String>, values: Array2<f64>, texts: Vec<TextColumn>) -> Self {
        assert_eq!(columns.len(), values.ncols());
        assert!(texts.iter().all(|text| text.codes().len() == values.nrows()));
        let origins = (1..=values.nrows() as u32).map(|row| (0, row)).collect();
        Self {
            columns,
            named: true,
            values: values.into_shared(),
            texts,
            files: vec!["table".into()],
            origins,
            notes: Notes::default(),
        }
    }

    /// Says which file a table that was made in memory stands for, and what its reader noted.
    pub fn read_from(self, file: &Path, notes: impl Into<Notes>) -> Self {
        Self { files: vec![file.to_owned()], notes: notes.into(), ..self }
    }

    pub fn row_count(&self) -> usize {
        self.values.nrows()
    }

    /// Names of the numeric columns; `ro1`, `ro2` and so on where there was no header.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub fn has_header(&self) -> bool {
        self.named
    }

    /// The numeric columns. A missing value is NaN; no value is infinite.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// Every text column, those with a role included.
    pub fn texts(&self) -> &[TextColumn] {
        &self.texts
    }

    pub fn text(&self, name: &str) -> Option<&TextColumn> {
        let key = names::key(name);
        self.texts.iter().find(|text| names::key(text.name()) == key)
    }

    /// Whose reading each row is. `None` where every row stands for itself.
    pub fn chip(&self) -> Option<&TextColumn> {
        self.text("chip")
    }

    pub fn label(&self) -> Option<&TextColumn> {
        self.text("label")
    }

    pub fn batch(&self) -> Option<&TextColumn> {
        self.text("batch")
    }

    /// What the reader skipped or assumed.
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// The first file read.
    pub fn file(&self) -> &Path {
        &self.files[0]
    }

    /// The file that was read, or the folder that holds several.
    pub fn source(&self) -> &Path {
        crate::folder::common_path(self.files.iter().map(PathBuf::as_path))
    }

    /// Numbers the rows of a table that was made in memory as a later part of a longer one.
    pub fn after_rows(mut self, earlier: usize) -> Self {
        self.origins.iter_mut().for_each(|(_, line)| *line = line.saturating_add(earlier as u32));
        self
    }

    /// The line of its file that a row is on.
    pub fn line(&self, row: usize) -> usize {
        self.origins[row].1 as usize
    }

    /// An error that points at the file and line of a row.
    pub fn problem_at(&self, row: usize, cause: Problem) -> ReadError {
        let (file, line) = self.origins[row];
        cause.at(&self.files[file as usize], line)
    }

    /// The same for a row that is [unusable](Problem::Unusable).
    pub fn error_at(&self, row: usize, detail: impl std::fmt::Display) -> ReadError {
        self.problem_at(row, Problem::Unusable(detail.to_string()))
    }

    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            columns: self.columns.clone(),
            named: self.named,
            values: self.values.select(Axis(0), rows).into_shared(),
            texts: self.texts.iter().map(|text| text.select(rows)).collect(),
            files: self.files.clone(),
            origins: rows.iter().map(|&row| self.origins[row]).collect(),
            notes: self.notes.clone(),
        }
    }

    /// Drops rows such as `Total` or `Mean` from the foot of the table, where they would pass for chips.
    pub fn drop_summary_rows(&mut self) {
        let Some(first) = self.texts.first() else { return };
        let kept = (0..self.row_count())
            .rfind(|&row| !names::is_summary(first.get(row)))
            .map_or(self.row_count(), |last| last + 1);
        if kept < self.row_count() && !first.iter().take(kept).any(names::is_summary) {
            let note = NoteKind::SummaryRowsLeftOut { first: first.get(kept).to_owned() };
            *self = self.select_rows(&(0..kept).collect_vec());
            self.note(note);
        }
    }

    /// Drops the rows whose label says that they hold a Trojan, and counts them.
    pub(crate) fn keep_clean_rows(&mut self) -> usize {
        let Some(labels) = self.label() else { return 0 };
        let clean = labels.levels().map(|label| label.is_empty() || is_clean_label(label)).collect_vec();
        let rows = labels.codes().iter().positions(|&code| clean[code as usize]).collect_vec();
        let dropped = self.row_count() - rows.len();
        if dropped > 0 {
            *self = self.select_rows(&rows);
        }
        dropped
    }

    pub(crate) fn keep_columns(&mut self, order: &[usize]) {
        if !order.iter().copied().eq(0..self.columns.len()) {
            let shape = (self.row_count(), order.len());
            self.values = ArcArray2::from_shape_fn(shape, |(row, column)| self.values[[row, order[column]]]);
            self.columns = order.iter().map(|&column| self.columns[column].clone()).collect();
        }
    }

    /// Moves the numeric columns with such names among the text columns.
    pub(crate) fn turn_into_text(&mut self, is_text: impl Fn(&str) -> bool) {
        let (moved, kept): (Vec<_>, Vec<_>) =
            (0..self.columns.len()).partition(|&column| is_text(&self.columns[column]));
        for column in moved {
            self.texts.push(TextColumn::of_numbers(&self.columns[column], self.values.column(column).iter().copied()));
        }
        self.keep_columns(&kept);
    }

    pub(crate) fn take_text(&mut self, name: &str) -> Option<TextColumn> {
        let place = self.texts.iter().position(|text| text.name() == name)?;
        Some(self.texts.remove(place))
    }

    /// Gives every row the same value in a text column.
    pub(crate) fn fill_text(&mut self, name: &str, value: &str) {
        self.take_text(name);
        self.texts.push(TextColumn::constant(name, value, self.row_count()));
    }

    pub(crate) fn note(&mut self, kind: NoteKind) {
        let note = kind.about(self.file());
        self.notes.push(note);
    }

    /// Joins tables that have the same columns.
    pub(crate) fn stack(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let views = parts.iter().map(Self::values).collect_vec();
        let values = ndarray::concatenate(Axis(0), &views).expect("columns are aligned").into_shared();
        let text_names =
            parts.iter().flat_map(|part| &part.texts).map(TextColumn::name).unique_by(|name| names::key(name));
        let join = |name: &str| {
            let cells = parts.iter().flat_map(|part| {
                let text = part.text(name);
                (0..part.row_count()).map(move |row| text.map_or("", |text| text.get(row)))
            });
            TextColumn::new(name, cells)
        };
        let lines = |(part, file): (&Self, u32)| part.origins.iter().map(|&(_, line)| (file, line)).collect_vec();
        Self {
            columns: parts[0].columns.clone(),
            named: parts[0].named,
            values,
            texts: text_names.map(join).collect(),
            files: parts.iter().map(|part| part.file().to_owned()).collect(),
            origins: parts.iter().zip(0..).flat_map(lines).collect(),
            notes: notes_of(&parts),
        }
    }
}

/// The parts' notes, each kind once however many files it applies to.
pub(crate) fn notes_of(parts: &[Table]) -> Notes {
    Notes::merged(parts.iter().flat_map(|part| part.notes.details()).unique().cloned())
}

/// Puts every part's columns in one order: by name where both have names, else by position.
pub(crate) fn align_columns(parts: &mut [Table]) -> Result<(), ReadError> {
    let first = parts.iter().find(|part| part.named).unwrap_or(&parts[0]);
    let columns = first.columns.clone();
    let named = first.named;
    let file = first.file().to_owned();
    for part in parts {
        let differs = |cause: String| Problem::Mismatch(format!("{cause} {}", file.display())).in_file(part.file());
        if part.columns.len() != columns.len() {
            return Err(differs(format!("{} numeric columns, against {} in", part.columns.len(), columns.len())));
        }
        if part.named && part.columns != columns {
            let found = match_columns(&columns, &part.columns).into_iter().zip(&columns);
            let order: Vec<usize> = found
                .map(|(place, name)| place.ok_or_else(|| differs(format!("no column `{name}`, which is in"))))
                .try_collect()?;
            part.keep_columns(&order);
        }
        part.columns.clone_from(&columns);
        part.named = named;
    }
    Ok(())
}
