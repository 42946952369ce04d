//! A simulated lot of traces on disk.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_report::traces::{file_name, manifest};
use laocoon_simulate::traces::SimulatedLot;
use laocoon_tables::Progress;
use laocoon_traces::{SampleType, TraceSet, TraceSource, for_each_trace, write_npy_header};
use rayon::prelude::*;

use crate::outputs::{OutputError, Outputs};

/// Writes a `.npy` file for each chip, and the manifests `lot.csv` and `golden.csv`.
///
/// Returns the names of any other such files in the folder. They may be someone's measurements, so they stay.
pub(crate) fn write_lot(
    simulated: &SimulatedLot,
    folder: &Path,
    outputs: &Outputs,
    progress: Progress,
) -> Result<Vec<String>, OutputError> {
    outputs.allow_folder(folder)?;
    let captures = simulated.golden.iter().chain(&simulated.lot).collect_vec();
    let files: Vec<_> = captures.iter().map(|capture| outputs.claim(&folder.join(file_name(capture)))).try_collect()?;
    let mut manifests = Vec::new();
    for (name, listed) in [("golden.csv", &simulated.golden), ("lot.csv", &simulated.lot)] {
        if !listed.is_empty() {
            manifests.push((outputs.claim(&folder.join(name))?, listed));
        }
    }
    outputs.check()?;
    let done = AtomicUsize::new(0);
    captures.par_iter().zip(&files).try_for_each(|(capture, claim)| {
        progress(done.fetch_add(1, Ordering::Relaxed), files.len());
        outputs.write(claim, |file| write_npy(&capture.traces, file))
    })?;
    for (claim, listed) in manifests {
        outputs.write(&claim, |file| manifest(listed).write_csv(file))?;
    }
    let names = folder.read_dir()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    Ok(names.filter(|name| is_of_a_lot(name) && outputs.is_bystander(&folder.join(name))).sorted().collect())
}

fn is_of_a_lot(name: &str) -> bool {
    let unnumbered = name.strip_suffix(".npy").map(|stem| stem.trim_end_matches(|c: char| c.is_ascii_digit()));
    name == "golden.csv" || matches!(unnumbered, Some("chip" | "golden"))
}

fn write_npy(traces: &TraceSet, file: &mut dyn Write) -> io::Result<()> {
    let info = traces.info();
    let mut written = write_npy_header(file, SampleType::Float32, info.traces, info.samples);
    let mut bytes = Vec::new();
    let write = |_, trace: &mut [f64]| {
        bytes.clear();
        bytes.extend(trace.iter().flat_map(|&value| (value as f32).to_le_bytes()));
        if written.is_ok() {
            written = file.write_all(&bytes);
        }
    };
    for_each_trace(traces, 0..info.traces, write).map_err(io::Error::other).and(written)
}
