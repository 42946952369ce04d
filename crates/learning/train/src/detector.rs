mod external;
mod streamed;

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_core::Warnings;
use laocoon_learn::neural::TrainedNetwork;
use laocoon_learn::select::Selector;
use laocoon_learn::validate::{Outcomes, Scheme};
use laocoon_learn::{Candidate, Choice, Classifier, Dataset, Families, FittedPipeline, Learner, Recipe, derive_seed};
use laocoon_tables::{Table, TextColumn};
use laocoon_traces::Preprocessing;
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

pub use self::streamed::Streamed;
use crate::classes::Classes;
use crate::columns::Column;
use crate::error::{Failure, Result, Untestable};
use crate::evaluation::Scorecard;
use crate::fitting::Fitting;
use crate::hosts::Hosts;
use crate::labelled::{DataSummary, LabelOptions, Labelled};
use crate::missing::{Filled, Filling, imputed};
use crate::warning::{self, Warning};

const CALIBRATION_FOLDS: usize = 5;
/// With this many groups of every class, a small share is set aside instead of fitting each fold.
const PLENTY_OF_GROUPS: usize = 4000;
const SET_ASIDE: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct TrainOptions<'a> {
    pub seed: u64,
    /// Whether to score held-out rows, for the calibration and the held-out figures.
    pub validate: bool,
    /// Called with the steps done and the steps in all.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl Default for TrainOptions<'_> {
    fn default() -> Self {
        Self { seed: 0, validate: true, progress: &|_, _| {} }
    }
}

/// How a detector came to be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub laocoon_version: String,
    pub seed: u64,
    pub data: DataSummary,
    /// CRC-32 of the values and classes trained on.
    pub data_checksum: u32,
    pub class_weights: Vec<(String, f64)>,
    pub recipe: Recipe,
    pub choice: Choice,
    /// Rows kept out of the final fit, to calibrate it.
    pub rows_set_aside: usize,
    /// None if the same rows also chose among candidates, which would flatter the winner.
    pub held_out: Option<Scorecard>,
    /// If the rows are designs. `held_out` is then with the host seen in training.
    #[serde(default)]
    pub hosts: Option<Hosts>,
    /// What picked the columns that the model reads.
    #[serde(default)]
    pub selector: Option<Selector>,
    /// If it was trained on traces, what is done to them first.
    #[serde(default)]
    pub preprocessing: Option<Preprocessing>,
    #[serde(flatten, deserialize_with = "warning::stored")]
    pub warnings: Warnings<Warning>,
}

/// The Trojan score of a clean training row, from a fit that did not see its group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOutScore {
    /// The row's `chip`, or else its number among the labelled rows.
    pub chip: String,
    /// Chips that are copies of each other, or of one batch, share a group.
    pub group: usize,
    pub score: f64,
}

/// What clean chips that the model has not seen score. Empty if that could not be measured.
pub type Calibration = Vec<HeldOutScore>;

/// A fitted pipeline, with everything needed to apply it to a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detector {
    provenance: Provenance,
    pub(crate) columns: Vec<Column>,
    pub(crate) unread_columns: Vec<String>,
    calibration: Calibration,
    pub(crate) model: Filled<FittedPipeline>,
    /// The designs trained on, if the model can only judge their relatives.
    #[serde(default)]
    pub(crate) known_designs: Option<Filled<Families>>,
}

impl Detector {
    pub fn train(labelled: &Labelled, recipe: &Recipe, options: TrainOptions) -> Result<Self> {
        Self::fit(labelled, &labelled.adapted_recipe(recipe), options)
            .map_err(|error| labelled.failure(&recipe.name, error))
    }

    fn fit(
        labelled: &Labelled,
        recipe: &Recipe,
        TrainOptions { seed, validate, progress }: TrainOptions,
    ) -> laocoon_learn::Result<Self> {
        let data = &labelled.data;
        let mut warnings = labelled.warnings.clone();
        let untestable = if validate { labelled.untestable() } else { None };
        let validate = validate && untestable.is_none();
        match untestable {
            Some(cause) => warnings.push(Warning::ModelUntested { cause }),
            None => warnings.extend(labelled.lone_class_warning()),
        }
        let plenty = validate && data.groups_per_class().iter().all(|&groups| groups >= PLENTY_OF_GROUPS);
        // Not the folds that choose the winner, on which it was lucky if on any.
        let fresh_seed = derive_seed(seed, 1);
        let scheme = if plenty {
            Scheme::HoldOut { test_share: SET_ASIDE, repeats: 1 }
        } else {
            Scheme::folds(CALIBRATION_FOLDS)
        };
        let splits = if validate { scheme.splits(data, fresh_seed)? } else { Vec::new() };
        let whole = labelled;
        let narrowed = labelled.narrowed(plenty.then(|| &splits[0].train[..]), seed)?;
        let labelled = narrowed.as_ref().unwrap_or(whole);
        labelled.require_in_memory()?;
        let data = &labelled.data;
        let reduced = if plenty { Some(data.select_rows(&splits[0].train)?.0.watched_like(data)) } else { None };
        let training: &Dataset = reduced.as_ref().unwrap_or(data);

        let done = AtomicUsize::new(0);
        let steps = 2 + if plenty { 0 } else { splits.len() };
        let on_fit = || progress(done.fetch_add(1, Ordering::Relaxed) + 1, steps);
        let alone = |candidate: &Candidate| Recipe::single(&recipe.name, candidate.pipeline.clone());
        let choice = recipe.choose_with(&imputed(training)?, seed, &|candidates, rows, splits| {
            whole.delegated(candidates.iter().copied().map(alone).collect(), None, rows, splits, seed)
        })?;
        on_fit();
        let learner = Filling { learner: &choice.winner.pipeline, on_fit: &on_fit };
        let model = learner.fit(training, seed)?;
        // A model that cannot score is not worth a file.
        model.scores_of(&data.features().select_rows(&[0])?)?;
        let mut outcomes = Outcomes::new(data.classes());
        if plenty {
            outcomes.add(
                data,
                &splits[0].test,
                model.scores_of(&data.features().select_rows(&splits[0].test)?)?.view(),
            );
        } else {
            let winner = alone(&choice.winner);
            let fitting =
                Fitting { labelled: whole, selector: whole.selector.as_ref(), recipe: &winner, on_fit: &on_fit };
            warnings.extend(fitting.warning(data.rows()));
            let here = || fitting.cross_validate(&splits, fresh_seed);
            let known = whole.delegated(vec![winner.clone()], fitting.selector, &whole.data, &splits, fresh_seed)?;
            match known.into_iter().flatten().next().map_or_else(here, Ok) {
                Ok(found) => outcomes = found,
                Err(error) => {
                    let cause = Untestable::FoldFailed { error: Failure::of(&error) };
                    warnings.push(Warning::ModelUntested { cause });
                }
            }
        }
        let unbiased = !outcomes.as_slice().is_empty() && (plenty || choice.trials.is_empty());
        let (hosts, known_designs) = labelled.test_hosts(&choice.winner.pipeline, validate, fresh_seed)?;
        let provenance = Provenance {
            hosts,
            laocoon_version: env!("CARGO_PKG_VERSION").to_owned(),
            seed,
            data: labelled.summary.clone(),
            data_checksum: checksum(data),
            class_weights: labelled.class_weights.clone(),
            recipe: recipe.clone(),
            selector: labelled.selector.clone(),
            preprocessing: labelled.preprocessing.clone(),
            rows_set_aside: data.rows() - training.rows(),
            held_out: unbiased.then(|| Scorecard::new(&outcomes, &labelled.summary, seed)),
            choice,
            warnings: warnings.into(),
        };
        Ok(Self {
            provenance,
            columns: Column::all(&labelled.columns, data.features()),
            unread_columns: labelled.unread_columns.clone(),
            calibration: calibration(labelled, &outcomes),
            model,
            known_designs,
        })
    }

    /// The same recipe on other rows: their values in the order of [`Self::columns`], their classes as
    /// places in [`Self::classes`], and their chips.
    pub fn refit(
        &self,
        rows: ArrayView2<f64>,
        classes: &[usize],
        chips: &[impl AsRef<str>],
        options: TrainOptions,
    ) -> Result<Self> {
        use laocoon_learn::Error::{Length, MissingClass, Width};
        let Classes { names, has_clean } = self.classes();
        if rows.ncols() != self.columns.len() {
            return Err(Width { expected: self.columns.len(), found: rows.ncols() }.into());
        }
        if let Some(found) = [classes.len(), chips.len()].into_iter().find(|&found| found != rows.nrows()) {
            return Err(Length { rows: rows.nrows(), found, what: "classes or chips" }.into());
        }
        let labels: Vec<&String> =
            classes.iter().map(|&class| names.get(class).ok_or(MissingClass(class))).try_collect()?;
        let table = Table::new(
            self.columns(),
            rows.to_owned(),
            vec![TextColumn::new("label", labels), TextColumn::new("chip", chips)],
        );
        let clean = names[..usize::from(*has_clean)].to_vec();
        let labelling = LabelOptions {
            clean,
            keep: self.columns(),
            class_weights: self.provenance.class_weights.clone(),
            ..LabelOptions::default()
        };
        Self::train(
            &Labelled::new(&table, &labelling)?.with_preprocessing(self.provenance.preprocessing.clone()),
            &self.provenance.recipe,
            options,
        )
    }

    /// The names of the columns that the model reads, in its order.
    pub fn columns(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    pub fn classes(&self) -> &Classes {
        &self.provenance.data.classes
    }

    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    pub fn calibration(&self) -> &[HeldOutScore] {
        &self.calibration
    }

    /// How many clean chips the calibration has scores of.
    pub fn calibration_chips(&self) -> usize {
        self.calibration.iter().map(|score| &score.chip).unique().count()
    }

    /// Each column's share of the impurity removed, if the model is made of trees.
    pub fn importance(&self) -> Option<Vec<f64>> {
        self.model.importance()
    }

    /// The model, if it is a network.
    pub fn network(&self) -> Option<&TrainedNetwork> {
        self.model.inner().network()
    }

    pub(crate) fn check(&self) -> laocoon_learn::Result<()> {
        self.known_designs.iter().try_for_each(Classifier::check)?;
        self.model.check()?;
        if self.model.columns() != self.columns.len() || self.model.classes() != self.classes().names.len() {
            return Err(laocoon_learn::Error::Inconsistent("its names do not fit its model"));
        }
        Ok(())
    }
}

fn calibration(labelled: &Labelled, outcomes: &Outcomes) -> Calibration {
    let clean = outcomes.as_slice().iter().filter(|outcome| labelled.summary.classes.has_clean && outcome.truth == 0);
    let chip = |row: usize| {
        labelled
            .chips
            .as_ref()
            .map(|chips| chips.get(row))
            .filter(|chip| !chip.is_empty())
            .map_or_else(|| (row + 1).to_string(), str::to_owned)
    };
    clean
        .sorted_by_key(|outcome| outcome.row)
        .map(|outcome| HeldOutScore { chip: chip(outcome.row), group: outcome.group, score: outcome.margin })
        .collect()
}

fn checksum(data: &Dataset) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    let mut bytes = Vec::new();
    for (row, &label) in data.features().iter().zip(data.labels()) {
        bytes.clear();
        bytes.extend(row.iter().chain([&(label as f64)]).flat_map(|value| value.to_le_bytes()));
        hasher.update(&bytes);
    }
    hasher.finalize()
}
