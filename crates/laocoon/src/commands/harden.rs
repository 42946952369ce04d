use std::path::PathBuf;
use std::sync::Arc;

use laocoon_core::FalseAlarmRate;
use laocoon_learn::DEFAULT_MODEL;
use laocoon_learn::select::Method;
use laocoon_screen::rings::Settings;
use laocoon_simulate::rings::{Plan, ScreenAttack, attack_screen, simulate};
use laocoon_tables::{Floorplan, Grid, Lot, Placement};
use laocoon_train::{Detector, Hardening, TrainOptions};

use super::learning::{LearningOptions, model_names};
use crate::choice::{Choice, written};
use crate::error::{Result, in_range, not_both};
use crate::input::{Input, ModelInput};
use crate::options::options;
use crate::outcome::{Outcome, reported_as};
use crate::reading::tables::TableOptions;
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`harden`].
    pub struct HardenOptions {
        /// Also write a model hardened on all the rows.
        output: Option<PathBuf> = None,
        /// The model to attack.
        model: String = DEFAULT_MODEL.into() => model_names(),
        /// Take the model and its settings from this model file.
        like: Option<ModelInput> = None,
        /// The largest change to a row, in standard deviations [default: what Algorithm 2 needs for half of the rows].
        budget: Option<f64> = None,
        /// Select columns first, inside each training fold.
        #[serde(with = "written")]
        select: Option<Method> = None => Method::names(),
    }
    with { learning: LearningOptions }
}

pub struct Hardened {
    pub hardening: Hardening,
    /// The model that was written to the output, or the caller's own classifier, hardened.
    pub detector: Option<Arc<Detector>>,
}

reported_as!(Hardened { this => this.hardening });

impl Outcome for Hardened {
    fn model(&self) -> Option<&Arc<Detector>> {
        self.detector.as_ref()
    }
}

/// Attacks a detector, retrains it on the attacks, and reports before and after.
pub fn harden(inputs: &[Input], options: &HardenOptions, session: &Session) -> Result<Hardened> {
    let run = Run::begin_on(inputs, session)?;
    not_both(("like", options.like.is_some()), ("model", options.model != DEFAULT_MODEL))?;
    in_range("budget", options.budget.is_none_or(|budget| budget > 0.0 && budget.is_finite()), "a number above 0")?;
    let output = run.claim(&options.output)?;
    let recipe = match &options.like {
        Some(model) => model.load()?.provenance().recipe.clone(),
        None => options.learning.recipe_for(&options.model, options.output.as_deref(), &run)?,
    };
    let labelled = options.learning.labelled(inputs, options.select, &run)?;
    let (hardening, detector) = laocoon_train::harden(
        &labelled,
        &recipe,
        options.budget,
        output.is_some() || recipe.candidates[0].pipeline.is_external(),
        TrainOptions { seed: run.seed, progress: &run.progress("Attacking"), ..TrainOptions::default() },
    )?;
    if let Some(output) = &output
        && let Some(detector) = &detector
    {
        run.outputs.write(output, |file| detector.write(file))?;
    }
    run.finish(Hardened { hardening, detector: detector.map(Arc::new) })
}

options! {
    /// For [`harden_screen`].
    pub struct HardenScreenOptions {
        /// The rings lie row by row on this grid [default for simulated chips: 8x8].
        #[serde(with = "written")]
        grid: Option<Grid> = None,
        /// The chance that one clean chip is called suspect.
        #[serde(with = "written")]
        false_alarm: FalseAlarmRate = FalseAlarmRate::default(),
    }
    with { tables: TableOptions }
}

impl Outcome for ScreenAttack {}

/// Finds the largest Trojans that the default ring screen still calls clear, in these clean chips or, with none, in
/// 48 simulated ones.
pub fn harden_screen(inputs: &[Input], options: &HardenScreenOptions, session: &Session) -> Result<ScreenAttack> {
    let run = Run::begin(session)?;
    let is_simulated = inputs.is_empty();
    let mut grid = options.grid;
    let lot = if is_simulated {
        let grid = *grid.get_or_insert(Grid { rows: 8, columns: 8 });
        simulate(&Plan { chips: 48, infected: 0, grid, seed: run.seed, ..Plan::default() }, &|_, _| {})?.lot
    } else {
        Lot::read_trusted(inputs, &options.tables.for_reader(), &run.progress("Reading"))?
    };
    run.outputs.check()?;
    let floorplan = grid.map(|grid| Floorplan::place(&Placement::Grid(grid), &lot.rings)).transpose()?;
    let settings = Settings { false_alarm: options.false_alarm, seed: run.seed, ..Settings::default() };
    let attack = attack_screen(&lot, floorplan, is_simulated, &settings, &run.progress("Attacking"))?;
    run.finish(attack)
}
