use std::io::{self, Write};

use laocoon_insert::{Host, Payload, Trigger, example_host};
use laocoon_netlist::stem;
use laocoon_report::designs::Demos;
use laocoon_report::rings::{Demo, SimulationSummary};
use laocoon_report::{Document, Report};
use laocoon_scan::{Bound, Scan, scan};
use laocoon_screen::rings::{Inputs, Settings, screen};
use laocoon_simulate::rings::demo_lot;

use crate::error::Result;
use crate::outcome::{Format, Outcome, reported_as, write_report};
use crate::run::Run;
use crate::session::Session;

/// A screened lot and a scanned design, each beside what was put in it.
pub struct Demonstration {
    pub both: Demos,
    scan_page: Document,
}

reported_as!(Demonstration { this => this.both });

impl Outcome for Demonstration {
    fn write(&self, format: Format, output: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => write!(output, "{}\n{}", self.document().to_text(), self.scan_page.to_text()),
            _ => write_report(self, format, output),
        }
    }
}

/// Screens a simulated lot and scans an example design.
///
/// Their pages go to `laocoon-demo-screen.html` and `laocoon-demo-scan.html`; or, with a report `NAME.html`, to that
/// and `NAME-scan.html`.
pub fn demo(session: &Session) -> Result<Demonstration> {
    let mut session = session.clone();
    let scan_file = match &session.shared.report {
        Some(report) => report.with_file_name(format!("{}-scan.html", stem(report))),
        None => "laocoon-demo-scan.html".into(),
    };
    session.shared.report.get_or_insert("laocoon-demo-screen.html".into());
    let run = Run::begin(&session)?;
    let scan_file = run.outputs.claim(&scan_file)?;
    run.outputs.check()?;

    let simulated = demo_lot(run.seed);
    let truth = SimulationSummary::new(&simulated);
    let inputs = Inputs { floorplan: Some(simulated.floorplan), ..Inputs::new(simulated.lot) };
    let result = screen(inputs, &Settings::default())?;
    let (scan, planted) = scan_example(run.seed)?;
    let scan_page = scan.document().heading("What was put in").paragraph(planted);
    run.write_page(&scan_file, &scan_page)?;
    run.finish(Demonstration { both: Demos { lot: Demo { result, truth }, scan }, scan_page })
}

/// The scan, and a sentence on the truth.
fn scan_example(seed: u64) -> Result<(Scan, String)> {
    let trojan = Host::new(&example_host()).insert(&laocoon_insert::Settings {
        trigger: Some(Trigger::RareNets),
        payload: Some(Payload::Flip),
        seed,
        ..Default::default()
    })?;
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
