use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use laocoon_learn::DEFAULT_MODEL;
use laocoon_screen::FalseAlarmRate;
use laocoon_screen::rings::Settings;
use laocoon_simulate::rings::{Plan, attack_screen, simulate};
use laocoon_tables::{Floorplan, Grid, Lot, Placement};
use laocoon_train::{TrainOptions, harden};

use crate::learning::{LearningFlags, model_names};
use crate::output::Output;
use crate::reading::ReadFlags;
use crate::shared::Shared;

/// Attack a detector, retrain it on the attacks, and report before and after
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    after_help = "Examples:
  laocoon harden chips.csv --model random-forest --output hardened.model
  laocoon harden chips.csv --like chips.model
  laocoon harden screen clean-chips/ --transpose --grid 32x16"
)]
pub struct Args {
    #[command(subcommand)]
    screen: Option<Screen>,
    /// Also write a model hardened on all the rows
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The model to attack
    #[arg(long, value_name = "NAME", default_value = DEFAULT_MODEL, value_parser = PossibleValuesParser::new(model_names()))]
    model: String,
    /// Take the model and its settings from this model file
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    like: Option<PathBuf>,
    /// The largest change to a row, in standard deviations [default: what Algorithm 2 needs for half of the rows]
    #[arg(long, value_parser = positive)]
    budget: Option<f64>,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(clap::Subcommand)]
enum Screen {
    /// Find the largest Trojans that the default ring screen still calls clear
    Screen(ScreenArgs),
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon harden screen clean-chips/ --transpose --grid 32x16")]
struct ScreenArgs {
    /// Clean chips to put simulated Trojans into [default: 48 simulated chips]
    #[arg(value_name = "LOT")]
    lot: Vec<PathBuf>,
    /// The rings lie row by row on this grid [default for simulated chips: 8x8]
    #[arg(long, value_name = "ROWSxCOLUMNS")]
    grid: Option<Grid>,
    /// The chance that one clean chip is called suspect
    #[arg(long, default_value = "0.01", value_name = "CHANCE")]
    false_alarm: FalseAlarmRate,
    #[command(flatten)]
    read: ReadFlags,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|budget: &f64| *budget > 0.0 && budget.is_finite()).ok_or("expected a number above 0")
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        match &self.screen {
            Some(Screen::Screen(args)) => args.run(shared),
            None => self.run_on_table(shared),
        }
    }

    fn run_on_table(&self, shared: &Shared) -> anyhow::Result<Output> {
        let output = shared.outputs.claim_if_named(self.output.as_deref())?;
        let learning = &self.learning;
        let recipe = match &self.like {
            Some(path) => shared.model(path)?.provenance().recipe.clone(),
            None => learning.recipe(&self.model)?,
        };
        let labelled = learning.labelled(&self.read, shared)?;
        let options =
            TrainOptions { seed: shared.seed, progress: &shared.progress("Attacking"), ..TrainOptions::default() };
        let (hardening, detector) = harden(&labelled, &recipe, self.budget, self.output.is_some(), options)?;
        if let Some((path, detector)) = output.as_ref().zip(detector.as_ref()) {
            shared.outputs.write(path, |file| detector.write(file))?;
        }
        Ok(Output::new(hardening).with_model(detector.map(Into::into)))
    }
}

impl ScreenArgs {
    fn run(&self, shared: &Shared) -> anyhow::Result<Output> {
        let (lot, grid) = if self.lot.is_empty() {
            let grid = self.grid.unwrap_or(Grid { rows: 8, columns: 8 });
            (
                simulate(&Plan { chips: 48, infected: 0, grid, seed: shared.seed, ..Plan::default() }, &|_, _| {})?.lot,
                Some(grid),
            )
        } else {
            (Lot::read_trusted(&self.lot, &self.read.options(shared), &shared.progress("Reading"))?, self.grid)
        };
        shared.outputs.check()?;
        let floorplan = grid.map(|grid| Floorplan::place(&Placement::Grid(grid), &lot.rings)).transpose()?;
        let settings = Settings { false_alarm: self.false_alarm, seed: shared.seed, ..Settings::default() };
        let attack = attack_screen(&lot, floorplan, self.lot.is_empty(), &settings, &shared.progress("Attacking"))?;
        Ok(Output::new(attack))
    }
}
