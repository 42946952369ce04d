use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use laocoon::{
    Augmenter, CheckpointOptions, Input, Kind, LearningOptions, SelectionMethod, SelectorOptions, TUNING_METRICS,
};

use super::reading::{TableFlags, TraceFlags};
use crate::values::{choice, inputs, models};

fn evaluators() -> impl Iterator<Item = PossibleValue> {
    let names = SelectorOptions::evaluators();
    models().filter(move |model| names.contains(&model.get_name()))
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
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    #[arg(long, value_name = "NAME=VALUES", value_parser = assignment)]
    grid: Vec<(String, String)>,
    #[arg(long)]
    tune: bool,
    #[arg(long, value_name = "METRIC", default_value_t = LearningOptions::default().tune_for, hide_possible_values = true,
        value_parser = PossibleValuesParser::new(TUNING_METRICS.map(|(name, _)| name)))]
    tune_for: String,
    #[arg(long, value_name = "N", default_value_t = LearningOptions::default().tune_folds)]
    tune_folds: usize,
    #[arg(long, value_name = "N", default_value_t = LearningOptions::default().tune_repeats)]
    tune_repeats: usize,
    #[arg(long, value_name = "LABEL=WEIGHT", value_delimiter = ',', value_parser = class_weight)]
    class_weight: Vec<(String, f64)>,
    /// Even out the classes with synthetic rows, made inside each training fold; --set augment_steps=N sets a GAN's course
    #[arg(long, value_name = "METHOD", value_parser = choice::<Augmenter>())]
    augment: Option<Augmenter>,
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    clean: Vec<String>,
    #[arg(long, value_name = "COLUMN")]
    split_by: Option<String>,
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    keep: Vec<String>,
    #[arg(long, value_parser = choice::<Kind>())]
    kind: Option<Kind>,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    traces: TraceFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Selecting columns")]
struct SelectionFlags {
    #[arg(long, value_name = "METHOD", value_parser = choice::<SelectionMethod>())]
    select: Option<SelectionMethod>,
    #[arg(long, value_name = "MODEL", default_value_t = SelectorOptions::default().evaluator, hide_possible_values = true,
        value_parser = PossibleValuesParser::new(evaluators()))]
    evaluator: String,
    #[arg(long, value_name = "N", default_value_t = SelectorOptions::default().agents)]
    agents: usize,
    #[arg(long, value_name = "N", default_value_t = SelectorOptions::default().iterations)]
    iterations: usize,
    #[arg(long, value_name = "N")]
    count: Option<usize>,
}

impl LearningFlags {
    pub fn inputs(&self) -> Vec<Input> {
        inputs(self.paths.clone())
    }

    pub fn select(&self) -> Option<SelectionMethod> {
        self.selection.select
    }

    pub fn options(self, tables: TableFlags) -> LearningOptions {
        let SelectionFlags { evaluator, agents, iterations, count, .. } = self.selection;
        LearningOptions {
            set: self.set,
            grid: self.grid,
            tune: self.tune,
            tune_for: self.tune_for,
            tune_folds: self.tune_folds,
            tune_repeats: self.tune_repeats,
            class_weight: self.class_weight,
            augment: self.augment,
            label: self.label,
            clean: self.clean,
            split_by: self.split_by,
            keep: self.keep,
            kind: self.kind,
            selector: SelectorOptions { evaluator, agents, iterations, count },
            traces: self.traces.into(),
            tables: tables.into(),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Training a network")]
pub struct CheckpointFlags {
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    #[arg(long)]
    resume: bool,
}

impl From<CheckpointFlags> for CheckpointOptions {
    fn from(CheckpointFlags { checkpoint, resume }: CheckpointFlags) -> Self {
        Self { checkpoint, resume }
    }
}
