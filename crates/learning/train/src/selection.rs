//! Which columns to keep, and how a model does when that choice is made inside each training fold.

use std::sync::atomic::{AtomicUsize, Ordering};

use laocoon_core::Warnings;
use laocoon_learn::Recipe;
use laocoon_learn::select::{Method, Selector};
use laocoon_learn::validate::{Scheme, Split};
use laocoon_tables::Progress;
use serde::Serialize;

use crate::error::{Failure, Result, Untestable};
use crate::evaluation::Scorecard;
use crate::fitting::Fitting;
use crate::labelled::{DataSummary, Labelled};
use crate::warning::Warning;

#[derive(Clone, Debug, Serialize)]
pub struct SelectionResult {
    pub selected: Vec<String>,
    pub method: Method,
    pub found_by: String,
    /// A swarm's best fitness at each iteration.
    pub convergence: Vec<f64>,
    pub validation: Option<Validation>,
    pub data: DataSummary,
    pub seed: u64,
    #[serde(flatten)]
    pub warnings: Warnings<Warning>,
    /// The selected columns' places among those learned from.
    #[serde(skip)]
    pub places: Vec<usize>,
}

/// The evaluator on rows that neither it nor the selection saw.
#[derive(Clone, Debug, Serialize)]
pub struct Validation {
    pub selected: Scorecard,
    pub all_columns: Scorecard,
}

impl Labelled {
    /// With only the columns that its selector picks from `rows`, or from every row. `None` without a selector.
    pub(crate) fn narrowed(&self, rows: Option<&[usize]>, seed: u64) -> laocoon_learn::Result<Option<Self>> {
        let Some(selector) = &self.selector else { return Ok(None) };
        let part = rows.map(|rows| self.data.select_rows(rows)).transpose()?;
        let data = part.as_ref().map_or(&self.data, |(part, _)| part);
        let kept = self.select_on(selector, data, seed, &|_, _| {})?.columns;
        let features = match &self.on_disk {
            Some(on_disk) => on_disk.load(self.data.features(), &kept)?,
            None => self.data.features().select_columns(&kept)?,
        };
        let names = |wanted: bool| {
            let kept = &kept;
            self.columns
                .iter()
                .zip(0..)
                .filter(move |(_, place)| kept.binary_search(place).is_ok() == wanted)
                .map(|(name, _)| name.clone())
        };
        Ok(Some(Self {
            columns: names(true).collect(),
            unread_columns: self.unread_columns.iter().cloned().chain(names(false)).collect(),
            data: self.data.with_features(features)?,
            on_disk: None,
            real: None,
            ..self.clone()
        }))
    }
}

/// Selects on every row; with a `scheme`, also validates the whole procedure.
pub fn select(
    labelled: &Labelled,
    selector: &Selector,
    scheme: Option<Scheme>,
    seed: u64,
    progress: Progress,
) -> Result<SelectionResult> {
    let data = &labelled.data;
    let failure = |error: laocoon_learn::Error| labelled.failure(&selector.method.to_string(), error);
    let mut warnings = labelled.warnings.clone();
    let mut splits = Vec::new();
    if let Some(scheme) = scheme {
        match labelled.untestable() {
            Some(cause) => warnings.push(Warning::SelectionUntested { cause }),
            None => splits = scheme.splits(data, seed).map_err(failure)?,
        }
    }
    let fits = 1 + splits.len();
    let selection =
        labelled.select_on(selector, data, seed, &|step, steps| progress(step, steps * fits)).map_err(failure)?;
    let done = AtomicUsize::new(1);
    let on_fit = || progress(done.fetch_add(1, Ordering::Relaxed) + 1, fits);
    let recipe = &Recipe::single("evaluator", selector.evaluator.clone());
    let selected = Fitting { labelled, selector: Some(selector), recipe, on_fit: &on_fit };
    let all_columns = Fitting { labelled, selector: None, recipe, on_fit: &|| {} };
    warnings.extend(selected.warning(data.rows()));
    let mut validation = None;
    if !splits.is_empty() {
        warnings.extend(all_columns.warning(splits[0].train.len()));
        match validate(&selected, &all_columns, &splits, seed) {
            Ok(scorecards) => validation = Some(scorecards),
            Err(error) => {
                let cause = Untestable::FoldFailed { error: Failure::of(&error) };
                warnings.push(Warning::SelectionUntested { cause });
            }
        }
    }
    Ok(SelectionResult {
        validation,
        selected: selection.columns.iter().map(|&column| labelled.columns[column].clone()).collect(),
        method: selector.method,
        found_by: selection.found_by,
        convergence: selection.convergence,
        data: labelled.summary.clone(),
        places: selection.columns,
        seed,
        warnings: warnings.into(),
    })
}

fn validate(
    selected: &Fitting,
    all_columns: &Fitting,
    splits: &[Split],
    seed: u64,
) -> laocoon_learn::Result<Validation> {
    let score = |fitting: &Fitting| {
        fitting.cross_validate(splits, seed).map(|outcomes| Scorecard::new(&outcomes, &fitting.labelled.summary, seed))
    };
    Ok(Validation { selected: score(selected)?, all_columns: score(all_columns)? })
}
