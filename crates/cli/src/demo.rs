use laocoon_lab::rings::demo_lot;
use laocoon_report::rings::{Demo, SimulationSummary};
use laocoon_screen::rings::{Inputs, Settings, screen};

use crate::shared::{Outcome, Shared};

/// Screen a simulated lot, with no input needed, and write its report
#[derive(clap::Args)]
#[command(after_help = "The report goes to laocoon-demo-screen.html, or to --report.")]
pub struct Args {}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Outcome> {
        let simulated = demo_lot(shared.seed);
        let truth = SimulationSummary::new(&simulated);
        let result = screen(
            Inputs { floorplan: Some(simulated.floorplan), ..Inputs::new(simulated.lot) },
            &Settings::default(),
        )?;
        let report = shared.report.clone().or(Some("laocoon-demo-screen.html".into()));
        Shared { report, ..shared.clone() }.emit(&Demo { result, truth })?;
        Ok(Outcome::Done)
    }
}
