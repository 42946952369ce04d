use laocoon_insert::{self as insert, Host, Payload, Trigger, example_host};
use laocoon_netlist::stem;
use laocoon_report::Report;
use laocoon_report::designs::Demos;
use laocoon_report::rings::{Demo, SimulationSummary};
use laocoon_scan::{Bound, Scan, scan};
use laocoon_screen::rings::{Inputs, Settings, screen};
use laocoon_simulate::rings::demo_lot;

use crate::output::Output;
use crate::shared::{Format, Shared};

pub const USUAL_PAGE: &str = "laocoon-demo-screen.html";

/// Screen a simulated lot and scan an example design, with no input needed, and write both reports
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon demo\n
The reports go to laocoon-demo-screen.html and laocoon-demo-scan.html; with --report NAME.html, to that and NAME-scan.html.")]
pub struct Args {}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let simulated = demo_lot(shared.seed);
        let truth = SimulationSummary::new(&simulated);
        let result = screen(
            Inputs { floorplan: Some(simulated.floorplan), ..Inputs::new(simulated.lot) },
            &Settings::default(),
        )?;
        let (scan, planted) = scan_example(shared.seed)?;
        let page = scan.document().heading("What was put in").paragraph(planted);
        let beside = shared.report.as_ref().map(|report| report.with_file_name(format!("{}-scan.html", stem(report))));
        shared.write_page(&shared.outputs.claim(&beside.unwrap_or("laocoon-demo-scan.html".into()))?, &page)?;

        let both = Demos { lot: Demo { result, truth }, scan };
        let text = format!("{}\n{}", both.document().to_text(), page.to_text());
        let output = Output::new(both);
        Ok(output.printed_as(Format::Text, move |out| out.write_all(text.as_bytes())))
    }
}

/// The scan, and a sentence on the truth.
fn scan_example(seed: u64) -> anyhow::Result<(Scan, String)> {
    let wanted =
        insert::Settings { trigger: Some(Trigger::RareNets), payload: Some(Payload::Flip), seed, ..Default::default() };
    let trojan = Host::new(&example_host()).insert(&wanted)?;
    let scan =
        scan(&trojan.netlist, &laocoon_scan::Settings { prove: Some(Bound::default()), seed, ..Default::default() })?;
    let is_named = |gate: &&_| scan.trojan_gates().any(|name| name == trojan.netlist.gate_path(**gate));
    let planted = format!(
        "`insert` added a Trojan of {} gates to the example design. The scan names {} of them, and {} in all.",
        trojan.gates.len(),
        trojan.gates.iter().filter(is_named).count(),
        scan.trojan_gates().count()
    );
    Ok((scan, planted))
}
