//! Simulated traces on disk, and what was put in them.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use laocoon_simulate::traces::{Bench, SimulatedLot};
use laocoon_tables::Progress;
use laocoon_traces::{Capture, SampleType, TraceSource, for_each_trace, write_npy_header};
use rayon::prelude::*;
use serde::Serialize;

use super::curves::quantity;
use crate::{Cell, DataTable, Document, Report, write_atomically};

#[derive(Serialize)]
pub struct SimulatedTraces {
    simulated: bool,
    /// The design and its Trojan, in words.
    design: String,
    bench: Bench,
    sample_period_s: Option<f64>,
    golden: usize,
    chips: usize,
    infected: Vec<String>,
    #[serde(skip)]
    manifest: DataTable,
}

fn file_name(capture: &Capture) -> String {
    format!("{}.npy", capture.chip)
}

fn manifest<'a>(captures: impl IntoIterator<Item = &'a Capture>) -> DataTable {
    let text = |text: &Option<String>| Cell::from(text.as_deref().unwrap_or_default());
    let row = |capture: &Capture| {
        [file_name(capture).into(), (&capture.chip).into(), text(&capture.label), text(&capture.batch)]
    };
    DataTable::new(["file", "chip", "label", "batch"]).with_rows(captures.into_iter().map(row))
}

/// Writes a `.npy` file for each chip, and the manifests `lot.csv` and `golden.csv`.
pub fn write_lot(simulated: &SimulatedLot, folder: &Path, progress: Progress) -> io::Result<()> {
    std::fs::create_dir_all(folder)
        .map_err(|error| io::Error::new(error.kind(), format!("cannot make {}: {error}", folder.display())))?;
    let (done, total) = (AtomicUsize::new(0), simulated.golden.len() + simulated.lot.len());
    simulated.golden.par_iter().chain(&simulated.lot).try_for_each(|capture| {
        progress(done.fetch_add(1, Ordering::Relaxed), total);
        write_atomically(&folder.join(file_name(capture)), |file| {
            let info = capture.traces.info();
            let (mut written, mut bytes) =
                (write_npy_header(file, SampleType::Float32, info.traces, info.samples), Vec::new());
            let write = |_, trace: &mut [f64]| {
                bytes.clear();
                bytes.extend(trace.iter().flat_map(|&value| (value as f32).to_le_bytes()));
                if written.is_ok() {
                    written = file.write_all(&bytes);
                }
            };
            for_each_trace(&capture.traces, 0..info.traces, write).map_err(io::Error::other).and(written)
        })
    })?;
    let lists = [("golden.csv", &simulated.golden), ("lot.csv", &simulated.lot)]
        .into_iter()
        .filter(|(_, captures)| !captures.is_empty());
    lists.into_iter().try_for_each(|(name, captures)| {
        write_atomically(&folder.join(name), |file| manifest(captures).write_csv(file))
    })
}

impl SimulatedTraces {
    pub fn new(simulated: &SimulatedLot, design: String, bench: Bench) -> Self {
        let infected = simulated.lot.iter().filter(|capture| capture.label.as_deref() == Some("trojan"));
        Self {
            simulated: true,
            sample_period_s: simulated.lot[0].traces.info().sample_period_s,
            golden: simulated.golden.len(),
            chips: simulated.lot.len(),
            infected: infected.map(|capture| capture.chip.clone()).collect(),
            manifest: manifest(simulated.golden.iter().chain(&simulated.lot)),
            design,
            bench,
        }
    }
}

impl Report for SimulatedTraces {
    fn document(&self) -> Document {
        let period = self.sample_period_s.map_or(String::new(), |period| format!(", {} apart", quantity(period, "s")));
        Document::new("Simulated power traces").facts([
            ("Design", self.design.clone()),
            ("Chips", format!("{} in the lot, and {} golden", self.chips, self.golden)),
            ("Infected", if self.infected.is_empty() { "none".to_owned() } else { self.infected.join(", ") }),
            ("Samples", format!("{}{period}, in mV", self.bench.samples)),
        ])
    }

    fn csv(&self) -> DataTable {
        self.manifest.clone()
    }
}
