use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::{Either, Itertools};
use laocoon_learn::Dataset;
use laocoon_learn::neural::Monitor;
use laocoon_learn::select::Selector;
use laocoon_tables::{Table, TextColumn, is_clean_label};
use laocoon_traces::Preprocessing;
use serde::{Deserialize, Serialize};

use crate::classes::Classes;
use crate::columns::{SYNTHETIC, as_text, gather};
use crate::designs::hosts_of;
use crate::error::{Error, Fault, Location, Result, Untestable, in_file, owned};
use crate::grouping::{SplitBy, group};
use crate::leakage::{measured_columns, warn_of_leaking_texts};
use crate::on_disk::OnDisk;
use crate::trials::Delegate;
use crate::warning::Warning;

/// How to read the classes and groups of a table.
#[derive(Clone, Debug, Default)]
pub struct LabelOptions {
    /// The column of labels, if it is not `label`.
    pub label: Option<String>,
    /// The labels that mean no Trojan, if they are not the usual ones.
    pub clean: Vec<String>,
    pub split_by: SplitBy,
    /// Columns to learn from even if they look like a row count or a copy of the label.
    pub keep: Vec<String>,
    /// A weight for the rows of each label named; other rows have 1.
    pub class_weights: Vec<(String, f64)>,
}

/// What a table held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSummary {
    pub source: String,
    pub rows: usize,
    pub columns: usize,
    pub classes: Classes,
    pub rows_per_class: Vec<usize>,
    /// What is kept on one side of a split: `chip`, `batch`, `row` or another column.
    pub split_by: String,
    pub groups: usize,
    pub duplicate_rows: usize,
    /// Columns from which the label can be read off.
    #[serde(rename = "give_away_columns")]
    pub leaking_columns: Vec<String>,
}

/// A table ready to learn from.
#[derive(Clone, Debug)]
pub struct Labelled {
    pub(crate) file: PathBuf,
    pub(crate) columns: Vec<String>,
    /// Numeric columns that are not learned from.
    pub(crate) unread_columns: Vec<String>,
    /// Empty cells hold [`MISSING`](crate::missing::MISSING).
    pub(crate) data: Dataset<'static>,
    /// The traces, if `data` holds only their numbers.
    pub(crate) on_disk: Option<OnDisk>,
    /// Each row's place in the table, which may have had others.
    pub(crate) table_rows: Vec<usize>,
    pub(crate) chips: Option<TextColumn>,
    pub(crate) class_weights: Vec<(String, f64)>,
    pub(crate) summary: DataSummary,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) label_column: String,
    pub(crate) splits_by_default: bool,
    /// Each row's host, if the rows are designs.
    pub(crate) hosts: Option<Vec<usize>>,
    pub(crate) synthetic_rows: usize,
    /// The table without its synthetic rows, if it has some and the rest can be learned from.
    pub(crate) real: Option<Box<Self>>,
    pub(crate) selector: Option<Selector>,
    /// What was done to the traces, if the rows are traces.
    pub(crate) preprocessing: Option<Preprocessing>,
    pub(crate) delegate: Option<Arc<dyn Delegate>>,
}

impl Labelled {
    pub fn new(table: &Table, options: &LabelOptions) -> Result<Self> {
        let mut warnings = Warning::of_input(table);
        let label_name = options.label.as_deref().unwrap_or_else(|| usual_label_column(table, &mut warnings));
        let (table, table_rows) = with_labels(table, label_name, &mut warnings)?;
        let table = &*table;
        let (label_column, label_place) = named_column(table, label_name)?;
        let (classes, labels) =
            Classes::of(&label_column, &options.clean).map_err(|cause| in_file(table.file(), cause))?;
        if !classes.has_clean {
            warnings.push(Warning::NoCleanLabel { labels: classes.names.clone() });
        }
        let named_groups = match &options.split_by {
            SplitBy::Column(name) => Some(named_column(table, name)?),
            _ => None,
        };
        let taken = [label_place, named_groups.as_ref().and_then(|(_, place)| *place)];
        let mut leaking_columns = Vec::new();
        let places = measured_columns(table, &labels, &taken, &options.keep, &mut leaking_columns, &mut warnings)?;
        warn_of_leaking_texts(table, &label_column, &labels, &mut leaking_columns, &mut warnings);
        let features = gather(table, &places, &mut warnings)?;
        if features.iter().all_equal() {
            return Err(in_file(table.file(), laocoon_learn::Error::NoVariation));
        }
        let group_columns = match options.split_by {
            SplitBy::ChipAndBatch => {
                table.chip().into_iter().chain(table.batch().filter(|batch| batch.levels().len() > 1)).collect()
            }
            _ => named_groups.iter().map(|(column, _)| column).collect_vec(),
        };
        if options.split_by == SplitBy::Row && table.chip().is_some_and(|chips| chips.levels().len() < labels.len()) {
            warnings.push(Warning::ChipOnBothSides);
        }
        let grouping = group(&group_columns, &features, &labels, &mut warnings);
        let factors = class_factors(&classes, &options.class_weights).map_err(|cause| in_file(table.file(), cause))?;
        let summary = DataSummary {
            source: table.source().file_name().unwrap_or_default().display().to_string(),
            rows: labels.len(),
            columns: places.len(),
            rows_per_class: (0..classes.names.len())
                .map(|class| labels.iter().filter(|&&label| label == class).count())
                .collect(),
            classes,
            split_by: grouping.unit,
            groups: grouping.groups.iter().max().map_or(0, |last| last + 1),
            duplicate_rows: grouping.duplicates,
            leaking_columns,
        };
        let (columns, unread_columns) = table.columns().iter().cloned().enumerate().partition_map(|(place, name)| {
            if places.binary_search(&place).is_ok() { Either::Left(name) } else { Either::Right(name) }
        });
        let data =
            Dataset::from_features(features, labels)?.with_groups(grouping.groups)?.with_class_weights(&factors)?;
        let (synthetic_rows, real) = without_synthetic_rows(table, &table_rows, options);
        Ok(Self {
            label_column: label_column.name().to_owned(),
            splits_by_default: options.split_by == SplitBy::ChipAndBatch && table.batch().is_none(),
            hosts: hosts_of(table, &data)?,
            synthetic_rows,
            real,
            file: table.source().to_owned(),
            columns,
            unread_columns,
            data,
            on_disk: None,
            table_rows,
            chips: table.chip().cloned(),
            class_weights: options.class_weights.clone(),
            selector: None,
            preprocessing: None,
            delegate: None,
            summary,
            warnings,
        })
    }

    /// Lets `monitor` watch a network's final training.
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        let real = self.real.map(|real| Box::new(real.with_monitor(monitor.clone())));
        Self { data: self.data.with_monitor(monitor), real, ..self }
    }

    /// Has every fit select its columns first, from its own training rows.
    pub fn with_selector(self, selector: Option<Selector>) -> Self {
        let real = self.real.map(|real| Box::new(real.with_selector(selector.clone())));
        Self { selector, real, ..self }
    }

    /// Records how the rows were made from traces, for a model to repeat.
    pub fn with_preprocessing(self, preprocessing: Option<Preprocessing>) -> Self {
        Self { preprocessing, ..self }
    }

    /// Without its synthetic rows, unless that leaves too little.
    pub(crate) fn real_rows(&self) -> &Self {
        self.real.as_deref().unwrap_or(self)
    }

    pub fn summary(&self) -> &DataSummary {
        &self.summary
    }

    /// The columns learned from.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub fn labels(&self) -> &[usize] {
        self.data.labels()
    }

    pub fn groups(&self) -> &[usize] {
        self.data.groups()
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Why no split can both train on and test enough of the classes, if none can.
    pub(crate) fn untestable(&self) -> Option<Untestable> {
        if self.synthetic_rows > 0 {
            return Some(Untestable::SyntheticRows { rows: self.synthetic_rows });
        }
        let lone = self.lone_classes();
        let Classes { names, has_clean } = &self.summary.classes;
        if lone.len() + 2 > names.len() || *has_clean && lone.contains(&&names[0]) {
            return Some(Untestable::ClassesInOneGroup { unit: self.summary.split_by.clone(), classes: owned(lone) });
        }
        None
    }

    pub(crate) fn lone_class_warning(&self) -> Option<Warning> {
        let lone = self.lone_classes();
        if lone.is_empty() {
            return None;
        }
        Some(Warning::ClassesNeverTrainedOn { unit: self.summary.split_by.clone(), classes: owned(lone) })
    }

    /// The classes that lie in a single group.
    fn lone_classes(&self) -> Vec<&String> {
        self.data
            .groups_per_class()
            .into_iter()
            .positions(|groups| groups < 2)
            .map(|class| &self.summary.classes.names[class])
            .collect()
    }

    pub(crate) fn failure(&self, model: &str, fault: impl Into<Fault>) -> Error {
        Error::Model { file: self.file.clone(), model: model.to_owned(), fault: Box::new(fault.into()) }
    }
}

/// How many rows `augment` made, and the rest if there are both.
fn without_synthetic_rows(
    table: &Table,
    table_rows: &[usize],
    options: &LabelOptions,
) -> (usize, Option<Box<Labelled>>) {
    let Some(marks) = table.text(SYNTHETIC) else { return (0, None) };
    let kept = marks.iter().positions(|mark| !mark.eq_ignore_ascii_case("yes")).collect_vec();
    let count = table.row_count() - kept.len();
    if count == 0 || kept.is_empty() {
        return (count, None);
    }
    let Ok(mut real) = Labelled::new(&table.select_rows(&kept), options) else { return (count, None) };
    real.table_rows = kept.iter().map(|&row| table_rows[row]).collect();
    real.warnings.push(Warning::SyntheticRowsLeftOut { rows: count });
    (count, Some(Box::new(real)))
}

/// `label`; or `chip` where the inputs are named for their classes, as folders `golden` and `trojan` are.
fn usual_label_column(table: &Table, warnings: &mut Vec<Warning>) -> &'static str {
    // A chip may well be numbered 0.
    let names_clean = |name: &str| is_clean_label(name) && name.contains(char::is_alphabetic);
    match table.chip().filter(|chips| as_text(table, "label").is_none() && chips.levels().any(names_clean)) {
        Some(chips) => {
            warnings.push(Warning::LabelsFromNames { labels: owned(chips.levels()) });
            "chip"
        }
        None => "label",
    }
}

fn named_column(table: &Table, name: &str) -> Result<(TextColumn, Option<usize>)> {
    as_text(table, name).ok_or_else(|| in_file(table.file(), Fault::NoColumn { name: name.to_owned() }))
}

/// The rows that have a label, and their places.
fn with_labels<'a>(table: &'a Table, name: &str, warnings: &mut Vec<Warning>) -> Result<(Cow<'a, Table>, Vec<usize>)> {
    let labels = named_column(table, name)?.0;
    let (kept, blank): (Vec<usize>, Vec<usize>) = (0..table.row_count()).partition(|&row| !labels.get(row).is_empty());
    if kept.is_empty() {
        return Err(in_file(table.file(), Fault::NoLabels { column: name.to_owned() }));
    }
    let Some(&first) = blank.first() else { return Ok((Cow::Borrowed(table), kept)) };
    warnings.push(Warning::UnlabelledRows { rows: blank.len(), first: Location::of_row(table, first) });
    Ok((Cow::Owned(table.select_rows(&kept)), kept))
}

fn class_factors(classes: &Classes, weights: &[(String, f64)]) -> Result<Vec<f64>, Fault> {
    let mut factors = vec![1.0; classes.names.len()];
    for (label, weight) in weights {
        let class = classes
            .find(label)
            .ok_or_else(|| Fault::NoClassToWeight { label: label.clone(), classes: classes.names.clone() })?;
        factors[class] = *weight;
    }
    Ok(factors)
}
