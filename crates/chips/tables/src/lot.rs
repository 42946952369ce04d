use indexmap::IndexMap;
use itertools::Itertools;
use ndarray::{ArcArray2, Axis, s};

use crate::table::{align_columns, notes_of};
use crate::{
    NoteKind, Notes, Problem, Progress, ReadError, ReadOptions, Table, TableInput, TextColumn, names, sources,
};

/// The most rings on one die.
pub const MAX_RINGS: usize = 16_384;

/// One chip's ring frequencies, in any unit: a row for each reading, NaN where one is missing.
#[derive(Clone, Debug)]
pub struct Chip {
    pub id: String,
    pub label: Option<String>,
    pub batch: Option<String>,
    pub readings: ArcArray2<f64>,
}

/// Chips that share one set of rings.
#[derive(Clone, Debug)]
pub struct Lot {
    pub rings: Vec<String>,
    /// Whether the ring names came from the files, and so can be matched against another lot's.
    pub named: bool,
    pub chips: Vec<Chip>,
    /// What the reader skipped or assumed.
    pub notes: Notes,
}

/// `ro1`, `ro2` and so on.
pub fn ring_names(count: usize) -> Vec<String> {
    (1..=count).map(|ring| format!("ro{ring}")).collect()
}

impl Chip {
    pub fn new(id: impl Into<String>, readings: impl Into<ArcArray2<f64>>) -> Self {
        Self { id: id.into(), label: None, batch: None, readings: readings.into() }
    }
}

/// Which rows make up a chip.
#[derive(Clone, Copy, PartialEq)]
enum Rows {
    All,
    Clean,
    ByLabel,
}

impl Lot {
    /// A lot made in memory, with unnamed rings.
    pub fn new(chips: Vec<Chip>) -> Self {
        let rings = ring_names(chips.first().map_or(0, |chip| chip.readings.ncols()));
        Self { rings, named: false, chips, notes: Notes::default() }
    }

    /// Reads tables, folders and manifests. Rows of one chip are its repeats, whatever their labels.
    pub fn read(paths: &[impl TableInput], options: &ReadOptions, progress: Progress) -> Result<Self, ReadError> {
        Self::from_parts(sources::read(paths, options, progress)?, Rows::All)
    }

    /// Reads chips that are to be trusted, leaving out any rows labelled as holding a Trojan.
    pub fn read_trusted(
        paths: &[impl TableInput],
        options: &ReadOptions,
        progress: Progress,
    ) -> Result<Self, ReadError> {
        Self::from_parts(sources::read(paths, options, progress)?, Rows::Clean)
    }

    /// Reads labelled data: a die measured under two labels gives two chips with the same id.
    pub fn read_by_label(
        paths: &[impl TableInput],
        options: &ReadOptions,
        progress: Progress,
    ) -> Result<Self, ReadError> {
        Self::from_parts(sources::read(paths, options, progress)?, Rows::ByLabel)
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

    fn from_parts(mut parts: Vec<Table>, wanted: Rows) -> Result<Self, ReadError> {
        parts.iter_mut().try_for_each(keep_rings)?;
        align_columns(&mut parts)?;
        let mut notes = notes_of(&parts);
        let dropped: usize = if wanted == Rows::Clean { parts.iter_mut().map(Table::keep_clean_rows).sum() } else { 0 };
        if parts.iter().all(|part| part.row_count() == 0) {
            return Err(Problem::NoCleanReference { item: "row" }.in_file(parts[0].file()));
        }
        if dropped > 0 {
            notes.push(NoteKind::InfectedRowsLeftOut { rows: dropped });
        }
        let mut runs = IndexMap::<(&str, &str), Vec<(&Table, std::ops::Range<usize>)>>::new();
        for part in &parts {
            let chips = part.chip().expect("set by keep_rings");
            let labels = if wanted == Rows::ByLabel { part.label() } else { None };
            let mut start = 0;
            let codes = |row: usize| (chips.codes()[row], labels.map(|labels| labels.codes()[row]));
            for (length, _) in (0..part.row_count()).map(codes).dedup_with_count() {
                let key = (chips.get(start), labels.map_or("", |labels| labels.get(start)));
                if key.0.is_empty() {
                    return Err(part.error_at(start, "the `chip` cell is empty"));
                }
                runs.entry(key).or_default().push((part, start..start + length));
                start += length;
            }
        }
        let chips = runs.iter().map(|((id, _), runs)| join_runs(id, runs)).collect();
        Ok(Self { rings: parts[0].columns.clone(), named: parts[0].named, chips, notes })
    }
}

fn join_runs(id: &str, runs: &[(&Table, std::ops::Range<usize>)]) -> Chip {
    let slices = runs.iter().map(|(part, rows)| part.values.clone().slice_move(s![rows.clone(), ..])).collect_vec();
    let readings = match &slices[..] {
        [only] => only.clone(),
        _ => ndarray::concatenate(Axis(0), &slices.iter().map(|slice| slice.view()).collect_vec())
            .expect("columns are aligned")
            .into_shared(),
    };
    let shared_text = |name| {
        let cells = runs
            .iter()
            .filter_map(|(part, rows)| {
                part.text(name).map(|text| {
                    rows.clone().dedup_by(|&a, &b| text.codes()[a] == text.codes()[b]).map(|row| text.get(row))
                })
            })
            .flatten();
        Some(cells.filter(|cell| !cell.is_empty()).unique().join("+")).filter(|text| !text.is_empty())
    };
    Chip { id: id.to_owned(), label: shared_text("label"), batch: shared_text("batch"), readings }
}

/// Leaves only ring frequencies among the numbers, and gives every row a chip.
fn keep_rings(part: &mut Table) -> Result<(), ReadError> {
    let (others, rings): (Vec<usize>, Vec<usize>) =
        (0..part.columns.len()).partition(|&column| names::is_condition(&part.columns[column]));
    let texts = part.texts.iter().map(TextColumn::name).filter(|name| names::role(name).is_none());
    let unused = others.iter().map(|&column| part.columns[column].as_str()).chain(texts);
    let unused = unused.map(str::to_owned).collect_vec();
    if !unused.is_empty() {
        part.note(NoteKind::ColumnsNotRings { columns: unused });
    }
    if rings.is_empty() || rings.len() > MAX_RINGS {
        return Err(ReadError::new(
            part.file(),
            format!("{} columns of ring frequencies; there must be 1 to {MAX_RINGS}", rings.len()),
        ));
    }
    part.keep_columns(&rings);
    // A grid counts rings by their numbers, whatever order a spreadsheet sorted the columns into.
    if part.named
        && let Some(order) = names::numbered_order(&part.columns)
    {
        part.keep_columns(&order);
    }
    if part.columns.iter().all(|name| names::is_period(name)) {
        part.values.mapv_inplace(|period| if period == 0.0 { 0.0 } else { period.recip() });
        part.note(NoteKind::PeriodsInverted);
    }
    if part.chip().is_none() {
        part.texts.push(TextColumn::new("chip", (1..=part.row_count()).map(|row| row.to_string())));
    }
    Ok(())
}
