//! The options of every command that fits a model to labelled rows.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use laocoon_learn::augment::Augmenter;
use laocoon_learn::select::{Method, Selector};
use laocoon_learn::validate::{Metric, Scheme};
use laocoon_learn::{DEFAULT_MODEL, Entry, External, MODELS, Pipeline, Recipe};
use laocoon_traces::{Preprocessing, TraceSet, TraceSource};
use laocoon_train::{LabelOptions, Labelled, SplitBy, Streamed};

use crate::choice::{Choice, written};
use crate::cluster::Cluster;
use crate::error::{About, Refusal, Result, one_of, require};
use crate::input::Input;
use crate::options::options;
use crate::reading::tables::{Kind, TableOptions};
use crate::reading::traces::{TraceInputs, TraceOptions};
use crate::run::Run;

/// Traces with more samples than this, 256 MiB of doubles, stay on disk for networks, which lose nothing by it. It is
/// also the most that any other fit reads into memory from traces that stay on disk.
pub(super) const STREAMED_VALUES: usize = 1 << 25;
/// Past this many, traces stay on disk for every model. In memory they would take about 6 GiB.
const MOST_LOADED_VALUES: usize = 1 << 28;

/// What a search can optimise, by name.
pub const TUNING_METRICS: [(&str, Metric); 6] = [
    ("balanced-accuracy", Metric::BalancedAccuracy),
    ("accuracy", Metric::Accuracy),
    ("macro-f1", Metric::MacroF1),
    ("f1", Metric::F1),
    ("auc", Metric::Auc),
    ("average-precision", Metric::AveragePrecision),
];

pub fn model_names() -> Vec<&'static str> {
    MODELS.iter().map(|entry| entry.name).collect()
}

options! {
    /// How labelled rows are read, and how a model is set up for them.
    pub struct LearningOptions {
        /// Change a setting, such as c=10, scaling=none or pca=0.95.
        set: Vec<(String, String)> = Vec::new(),
        /// Search these values of a setting, such as c=0.1,1,10.
        grid: Vec<(String, String)> = Vec::new(),
        /// Search the model's own grid, for the settings not given.
        tune: bool = false,
        /// What a search optimises.
        tune_for: String = TUNING_METRICS[0].0.into() => TUNING_METRICS.map(|(name, _)| name),
        /// Folds of a search.
        tune_folds: usize = 5,
        /// Times that a search repeats its folds.
        tune_repeats: usize = 1,
        /// Weights for classes, such as clean=5 [default: classes balanced].
        class_weight: Vec<(String, f64)> = Vec::new(),
        /// Even out the classes with synthetic rows, made inside each training fold; the setting augment_steps sets a
        /// GAN's course.
        #[serde(with = "written")]
        augment: Option<Augmenter> = None => Augmenter::names(),
        /// The column of labels [default: label].
        label: Option<String> = None,
        /// Labels that mean no Trojan [default: clean, golden, 0, Trojan free].
        clean: Vec<String> = Vec::new(),
        /// The column whose groups stay on one side of a split, or `row` [default: batch and chip].
        split_by: Option<String> = None,
        /// Learn from a column that looks like a row count or a copy of the label.
        keep: Vec<String> = Vec::new(),
        /// What a table holds, where its header does not say.
        #[serde(with = "written")]
        kind: Option<Kind> = None => Kind::names(),
    }
    with { selector: SelectorOptions, traces: TraceOptions, tables: TableOptions }
}

options! {
    /// How columns are selected, where a method is named.
    pub struct SelectorOptions {
        /// The model that scores a subset of the columns.
        evaluator: String = "knn".into() => SelectorOptions::evaluators(),
        /// The size of a swarm.
        agents: usize = Selector::default().agents,
        /// The length of its search.
        iterations: usize = Selector::default().iterations,
        /// Columns that top-t and mrmr keep [default: the square root of their number].
        count: Option<usize> = None,
    }
}

impl SelectorOptions {
    pub fn evaluators() -> Vec<&'static str> {
        model_names().into_iter().filter(|&name| name != DEFAULT_MODEL).collect()
    }

    pub fn selector(&self, method: Method) -> Result<Selector> {
        self.selector_with(method, None)
    }

    /// `external` is the evaluator, if the caller has one of its name.
    fn selector_with(&self, method: Method, external: Option<External>) -> Result<Selector> {
        let Self { agents, iterations, count, .. } = *self;
        let takes_count = [Method::TopT, Method::Mrmr].contains(&method);
        require(count.is_none() || takes_count, Refusal::MethodFindsCount(method.chosen_name()))?;
        if let Some(external) = external {
            return Ok(Selector { method, evaluator: Pipeline::bare(external), agents, iterations, count });
        }
        one_of("evaluator", &self.evaluator, Self::evaluators())?;
        Ok(Selector { method, evaluator: Pipeline::named(&self.evaluator)?, agents, iterations, count })
    }
}

/// Where traces are kept while models learn from them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keeping {
    InMemory,
    /// On disk if they have more samples than this.
    InMemoryUpTo(usize),
    OnDisk,
}

impl Keeping {
    /// `unselected` are the recipes that read every sample; with none, there is a selection.
    pub fn new(stream: bool, unselected: &[Recipe]) -> Self {
        if stream {
            return Self::OnDisk;
        }
        let only_networks =
            !unselected.is_empty() && unselected.iter().all(|recipe| Streamed::network_of(recipe).is_some());
        Self::InMemoryUpTo(if only_networks { STREAMED_VALUES } else { MOST_LOADED_VALUES })
    }

    fn leaves_on_disk(self, traces: &TraceSet) -> bool {
        match self {
            Self::InMemory => false,
            Self::InMemoryUpTo(most) => values_in(traces) > most,
            Self::OnDisk => true,
        }
    }
}

fn values_in(traces: &TraceSet) -> usize {
    traces.info().traces.saturating_mul(traces.info().samples)
}

impl LearningOptions {
    fn label_options(&self) -> LabelOptions {
        LabelOptions {
            label: self.label.clone(),
            clean: self.clean.clone(),
            split_by: match self.split_by.as_deref() {
                None => SplitBy::ChipAndBatch,
                Some("row") => SplitBy::Row,
                Some(column) => SplitBy::Column(column.to_owned()),
            },
            keep: self.keep.clone(),
            class_weights: self.class_weight.clone(),
        }
    }

    pub(super) fn selector(&self, method: Method, run: &Run) -> Result<Selector> {
        self.selector.selector_with(method, run.session.caller.classifier(&self.selector.evaluator))
    }

    /// The inputs after their preprocessing, if they are traces.
    fn traces(&self, inputs: &[Input], run: &Run) -> Result<Option<(TraceSet, Preprocessing)>> {
        let inputs = TraceInputs::new(inputs, &self.traces, &self.tables);
        if inputs.need_trace_reader(self.kind) { inputs.preprocessed(run).map(Some) } else { Ok(None) }
    }

    /// The traces, left on disk, if they have more than `least_values` and `recipe` can learn from them there.
    pub(super) fn streamed(
        &self,
        inputs: &[Input],
        recipe: &Recipe,
        least_values: usize,
        run: &Run,
    ) -> Result<Option<Streamed>> {
        if Streamed::network_of(recipe).is_none() {
            return Ok(None);
        }
        match self.traces(inputs, run)? {
            Some((traces, preprocessing)) if values_in(&traces) > least_values => {
                Ok(Some(Streamed::new(traces, preprocessing, self.label_options())?))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn labelled(&self, inputs: &[Input], select: Option<Method>, run: &Run) -> Result<Labelled> {
        self.labelled_where(inputs, select, Keeping::InMemory, run)
    }

    pub(super) fn labelled_where(
        &self,
        inputs: &[Input],
        select: Option<Method>,
        keeping: Keeping,
        run: &Run,
    ) -> Result<Labelled> {
        let selector = select.map(|method| self.selector(method, run)).transpose()?;
        let options = self.label_options();
        let labelled = match self.traces(inputs, run)? {
            Some((traces, preprocessing)) if keeping.leaves_on_disk(&traces) => {
                Streamed::new(traces, preprocessing, options)?.into_labelled(STREAMED_VALUES)?
            }
            Some((traces, preprocessing)) => {
                Labelled::new(&traces.to_table()?, &options)?.with_preprocessing(Some(preprocessing))
            }
            None => {
                require(keeping != Keeping::OnDisk, Refusal::CannotStream)?;
                Labelled::new(&self.tables.read(inputs, run)?, &options)?
            }
        };
        let delegate = Cluster::of(run).map(|cluster| Arc::new(cluster) as _);
        Ok(labelled.with_selector(selector).with_delegate(delegate))
    }

    /// The recipe of a model that is to be written to `output`, if there is one.
    pub(super) fn recipe_for(&self, model: &str, output: Option<&Path>, run: &Run) -> Result<Recipe> {
        let is_external = run.session.caller.classifier(model).is_some();
        require(output.is_none() || !is_external, Refusal::ExternalOutput(model.to_owned()))?;
        self.recipe(model, run)
    }

    pub(super) fn recipe(&self, model: &str, run: &Run) -> Result<Recipe> {
        self.recipe_among(model, &[], run)
    }

    /// Leaves out the settings that a registered model lacks and one of the `compared` models has.
    pub(super) fn recipe_among(&self, model: &str, compared: &[&str], run: &Run) -> Result<Recipe> {
        let external = run.session.caller.classifier(model);
        if external.is_none() {
            one_of("model", model, model_names())?;
        }
        one_of("tune_for", &self.tune_for, TUNING_METRICS.map(|(name, _)| name).into())?;
        let (_, metric) = TUNING_METRICS.into_iter().find(|(name, _)| *name == self.tune_for).expect("it is listed");
        let scheme = Scheme::Folds { folds: self.tune_folds, repeats: self.tune_repeats };
        let mut settings = Vec::new();
        if !self.class_weight.is_empty() {
            settings.push(("class_weight", "none"));
        }
        if let Some(method) = self.augment {
            settings.push(("augment", method.name()));
        }
        let has = |model: &str, setting: &str| Entry::named(model).is_ok_and(|entry| entry.has_setting(setting));
        let is_external = external.is_some();
        let applies = |&(name, _): &(&str, &str)| {
            is_external || has(model, name) || !compared.iter().any(|other| has(other, name))
        };
        settings.extend(borrowed(&self.set).filter(applies));
        let grid = borrowed(&self.grid).filter(applies).collect_vec();
        let recipe = match external {
            Some(external) => Recipe::single(model, Pipeline::bare(external)).configured(&settings, &grid),
            None => Entry::named(model)?.configured(&settings, &grid, self.tune),
        };
        Ok(Recipe { metric, scheme, ..recipe.about(model)? })
    }
}

fn borrowed(pairs: &[(String, String)]) -> impl Iterator<Item = (&str, &str)> {
    pairs.iter().map(|(name, value)| (name.as_str(), value.as_str()))
}
