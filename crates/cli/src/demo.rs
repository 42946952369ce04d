use laocoon_lab::rings::demo_lot;
use laocoon_report::rings::{Demo, SimulationSummary};
use laocoon_screen::rings::{Inputs, Settings, screen};

use crate::output::Output;
use crate::shared::Shared;

/// Screen a simulated lot, with no input needed, and write its report
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon demo\n\nThe report goes to laocoon-demo-screen.html, or to --report.")]
pub struct Args {}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let simulated = demo_lot(shared.seed);
        let truth = SimulationSummary::new(&simulated);
        let result = screen(
            Inputs { floorplan: Some(simulated.floorplan), ..Inputs::new(simulated.lot) },
            &Settings::default(),
        )?;
        Ok(Output::new(Demo { result, truth }).with_usual_page("laocoon-demo-screen.html"))
    }
}
