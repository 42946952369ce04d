use laocoon::Status;

use crate::shared::Shared;

/// Screen a simulated lot and scan an example design, with no input needed, and write both reports
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon demo\n
The reports go to laocoon-demo-screen.html and laocoon-demo-scan.html; with --report NAME.html, to that and NAME-scan.html.")]
pub struct Args {}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        shared.show(&laocoon::demo(&shared.session())?)
    }
}
