//! Simulated traces on disk, and what was put in them.

use laocoon_simulate::traces::{Bench, DiePlace, SimulatedLot};
use laocoon_traces::{Capture, TraceSource};
use serde::Serialize;

use super::curves::quantity;
use crate::{Cell, DataTable, Document, Report};

#[derive(Serialize)]
pub struct SimulatedTraces {
    simulated: bool,
    /// The design and its Trojan, in words.
    design: String,
    bench: Bench,
    /// The places of the channels `probe1`, `probe2` and so on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    probes: Vec<DiePlace>,
    sample_period_s: Option<f64>,
    golden: usize,
    chips: usize,
    infected: Vec<String>,
    #[serde(skip)]
    manifest: DataTable,
}

/// The file that holds a simulated chip's traces.
pub fn file_name(capture: &Capture, bench: &Bench) -> String {
    format!("{}.{}", capture.chip, if bench.plaintexts || bench.probe.is_some() { "npz" } else { "npy" })
}

/// The manifest of those files.
pub fn manifest<'a>(captures: impl IntoIterator<Item = &'a Capture>, bench: &Bench) -> DataTable {
    let text = |text: &Option<String>| Cell::from(text.as_deref().unwrap_or_default());
    let row = |capture: &Capture| {
        [file_name(capture, bench).into(), (&capture.chip).into(), text(&capture.label), text(&capture.batch)]
    };
    DataTable::new(["file", "chip", "label", "batch"]).with_rows(captures.into_iter().map(row))
}

impl SimulatedTraces {
    pub fn new(simulated: &SimulatedLot, design: String, bench: Bench, probes: Vec<DiePlace>) -> Self {
        let infected = simulated.lot.iter().filter(|capture| capture.label.as_deref() == Some("trojan"));
        Self {
            simulated: true,
            sample_period_s: simulated.lot[0].traces.info().sample_period_s,
            golden: simulated.golden.len(),
            chips: simulated.lot.len(),
            infected: infected.map(|capture| capture.chip.clone()).collect(),
            manifest: manifest(simulated.golden.iter().chain(&simulated.lot), &bench),
            design,
            bench,
            probes,
        }
    }
}

impl Report for SimulatedTraces {
    fn document(&self) -> Document {
        let period = self.sample_period_s.map_or(String::new(), |period| format!(", {} apart", quantity(period, "s")));
        let probes =
            self.probes.iter().zip(1..).map(|(place, number)| (format!("probe{number}"), format!("at {place}")));
        let trojan = self.bench.probe.map(|probe| ("Trojan".to_owned(), format!("at {}", probe.trojan_at)));
        let facts = [
            ("Design", self.design.clone()),
            ("Chips", format!("{} in the lot, and {} golden", self.chips, self.golden)),
            ("Infected", if self.infected.is_empty() { "none".to_owned() } else { self.infected.join(", ") }),
            ("Samples", format!("{}{period}, in mV", self.bench.samples)),
        ];
        let facts = facts.map(|(name, value)| (name.to_owned(), value)).into_iter().chain(probes).chain(trojan);
        Document::new(if self.probes.is_empty() { "Simulated power traces" } else { "Simulated EM traces" })
            .facts(facts)
    }

    fn csv(&self) -> DataTable {
        self.manifest.clone()
    }
}
