use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use laocoon::{FalseAlarmRate, Grid, HardenOptions, HardenScreenOptions, ModelInput, Status};

use crate::flags::{LearningFlags, TableFlags};
use crate::shared::Shared;
use crate::values::{described, inputs, models, shown};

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
#[command(mut_args = described::<HardenOptions>())]
pub struct Args {
    #[command(subcommand)]
    screen: Option<Screen>,
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, value_name = "NAME", default_value_t = HardenOptions::default().model, value_parser = PossibleValuesParser::new(models()))]
    model: String,
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    like: Option<PathBuf>,
    #[arg(long, value_parser = positive)]
    budget: Option<f64>,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    tables: TableFlags,
}

#[derive(clap::Subcommand)]
enum Screen {
    /// Find the largest Trojans that the default ring screen still calls clear
    Screen(ScreenArgs),
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon harden screen clean-chips/ --transpose --grid 32x16")]
#[command(mut_args = described::<HardenScreenOptions>())]
struct ScreenArgs {
    /// Clean chips to put simulated Trojans into [default: 48 simulated chips]
    #[arg(value_name = "LOT")]
    lot: Vec<PathBuf>,
    #[arg(long, value_name = "ROWSxCOLUMNS")]
    grid: Option<Grid>,
    #[arg(long, default_value = shown(HardenScreenOptions::default().false_alarm.get()), value_name = "CHANCE")]
    false_alarm: FalseAlarmRate,
    #[command(flatten)]
    tables: TableFlags,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|budget: &f64| *budget > 0.0 && budget.is_finite()).ok_or("expected a number above 0")
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        if let Some(Screen::Screen(args)) = self.screen {
            return args.run(shared);
        }
        let inputs = self.learning.inputs();
        let options = HardenOptions {
            like: self.like.map(ModelInput::Path),
            output: self.output,
            model: self.model,
            budget: self.budget,
            select: self.learning.select(),
            learning: self.learning.options(self.tables),
        };
        shared.show(&laocoon::harden(&inputs, &options, &shared.session())?)
    }
}

impl ScreenArgs {
    fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let options =
            HardenScreenOptions { grid: self.grid, false_alarm: self.false_alarm, tables: self.tables.into() };
        shared.show(&laocoon::harden_screen(&inputs(self.lot), &options, &shared.session())?)
    }
}
