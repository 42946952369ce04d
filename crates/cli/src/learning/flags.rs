//! The flags that `train` and `evaluate` share.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use laocoon_learn::augment::Augmenter;
use laocoon_learn::validate::{Metric, Scheme};
use laocoon_learn::{Entry, MODELS, Recipe};
use laocoon_traces::TraceSource;
use laocoon_train::{LabelOptions, Labelled, SplitBy, Streamed};

use crate::reading::{Kind, ReadFlags};
use crate::shared::Shared;
use crate::traces::{SelectionFlags, TraceFlags};

pub fn model_names() -> impl Iterator<Item = PossibleValue> {
    MODELS.iter().map(|entry| PossibleValue::new(entry.name).help(entry.about))
}

pub fn augmenter() -> impl TypedValueParser<Value = Augmenter> {
    PossibleValuesParser::new(Augmenter::ALL.map(Augmenter::name)).try_map(|name| serde_json::from_value(name.into()))
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
        .ok_or("expected NAME=VALUE")
}

fn class_weight(text: &str) -> Result<(String, f64), &'static str> {
    let parsed = text.rsplit_once('=').and_then(|(label, weight)| Some((label.to_owned(), weight.parse().ok()?)));
    parsed.ok_or("expected LABEL=WEIGHT; for equal rows, use --set class_weight=none")
}

#[derive(clap::Args)]
pub struct LearningFlags {
    /// Labelled tables, folders or manifests
    #[arg(required = true, value_name = "TABLE")]
    paths: Vec<PathBuf>,
    /// Change a setting, such as c=10, scaling=none or pca=0.95
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Search these values of a setting, such as c=0.1,1,10
    #[arg(long, value_name = "NAME=VALUES", value_parser = assignment)]
    grid: Vec<(String, String)>,
    /// Search the model's own grid, for the settings not given
    #[arg(long)]
    tune: bool,
    /// What a search optimises
    #[arg(long, value_name = "METRIC", default_value = "balanced-accuracy", hide_possible_values = true,
        value_parser = PossibleValuesParser::new(["balanced-accuracy", "accuracy", "macro-f1", "f1", "auc", "average-precision"]))]
    tune_for: String,
    /// Folds of a search
    #[arg(long, value_name = "N", default_value_t = 5)]
    tune_folds: usize,
    /// Times that a search repeats its folds
    #[arg(long, value_name = "N", default_value_t = 1)]
    tune_repeats: usize,
    /// Weights for classes, such as clean=5 [default: classes balanced]
    #[arg(long, value_name = "LABEL=WEIGHT", value_delimiter = ',', value_parser = class_weight)]
    class_weight: Vec<(String, f64)>,
    /// Even out the classes with synthetic rows, made inside each training fold; --set augment_steps=N sets a GAN's course
    #[arg(long, value_name = "METHOD", value_parser = augmenter())]
    augment: Option<Augmenter>,
    /// The column of labels [default: label]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// Labels that mean no Trojan [default: clean, golden, 0, Trojan free]
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    clean: Vec<String>,
    /// The column whose groups stay on one side of a split, or `row` [default: batch and chip]
    #[arg(long, value_name = "COLUMN")]
    split_by: Option<String>,
    /// Learn from a column that looks like a row count or a copy of the label
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    keep: Vec<String>,
    /// What a table holds, where its header does not say
    #[arg(long, value_enum)]
    kind: Option<Kind>,
    #[command(flatten)]
    pub selection: SelectionFlags,
    #[command(flatten)]
    traces: TraceFlags,
}

impl LearningFlags {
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

    /// The traces, left on disk, if they have more than `least_values` and `recipe` can learn from them there.
    pub fn streamed(
        &self,
        recipe: &Recipe,
        least_values: usize,
        read: &ReadFlags,
        shared: &Shared,
    ) -> anyhow::Result<Option<Streamed>> {
        if Streamed::network_of(recipe).is_none()
            || self.selection.selector()?.is_some()
            || !self.traces.applies(&self.paths, self.kind, read, shared)
        {
            return Ok(None);
        }
        let (traces, preprocessing) = self.traces.prepare(&self.paths, read, shared)?;
        let is_large = traces.info().traces.saturating_mul(traces.info().samples) > least_values;
        Ok(is_large.then(|| Streamed::new(traces, preprocessing, self.label_options())).transpose()?)
    }

    pub fn labelled(&self, read: &ReadFlags, shared: &Shared) -> anyhow::Result<Labelled> {
        let options = self.label_options();
        let (table, preprocessing) = self.traces.table(&self.paths, self.kind, read, shared)?;
        shared.outputs.check()?;
        let labelled = Labelled::new(&table, &options)?.with_preprocessing(preprocessing);
        let delegate = shared.cluster().map(|cluster| Arc::new(cluster) as _);
        Ok(labelled.with_selector(self.selection.selector()?).with_delegate(delegate))
    }

    pub fn recipe(&self, model: &str) -> anyhow::Result<Recipe> {
        let metric: Metric = serde_json::from_value(self.tune_for.replace('-', "_").into())?;
        let scheme = Scheme::Folds { folds: self.tune_folds, repeats: self.tune_repeats };
        let unbalanced = (!self.class_weight.is_empty()).then_some(("class_weight", "none"));
        let settings = unbalanced
            .into_iter()
            .chain(self.augment.map(|method| ("augment", method.name())))
            .chain(borrowed(&self.set))
            .collect_vec();
        let recipe = Entry::named(model)?.configured(&settings, &borrowed(&self.grid).collect_vec(), self.tune);
        Ok(Recipe { metric, scheme, ..recipe.context(model.to_owned())? })
    }
}

fn borrowed(pairs: &[(String, String)]) -> impl Iterator<Item = (&str, &str)> {
    pairs.iter().map(|(name, value)| (name.as_str(), value.as_str()))
}
