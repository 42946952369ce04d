//! A simulated lot of traces on disk.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_report::traces::{file_name, manifest};
use laocoon_simulate::traces::{Bench, SimulatedLot};
use laocoon_tables::Progress;
use laocoon_traces::{SampleType, TraceSet, TraceSource, for_each_trace, write_npy_header};
use rayon::prelude::*;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::outputs::{OutputError, Outputs};

/// Writes a file for each chip, and the manifests `lot.csv` and `golden.csv`.
///
/// Returns the names of any other such files in the folder. They may be someone's measurements, so they stay.
pub(crate) fn write_lot(
    channels: &[SimulatedLot],
    bench: &Bench,
    folder: &Path,
    outputs: &Outputs,
    progress: Progress,
) -> Result<Vec<String>, OutputError> {
    outputs.allow_folder(folder)?;
    let simulated = &channels[0];
    let by_channel =
        channels.iter().map(|channel| channel.golden.iter().chain(&channel.lot).collect_vec()).collect_vec();
    let captures = &by_channel[0];
    let files: Vec<_> =
        captures.iter().map(|capture| outputs.claim(&folder.join(file_name(capture, bench)))).try_collect()?;
    let mut manifests = Vec::new();
    for (name, listed) in [("golden.csv", &simulated.golden), ("lot.csv", &simulated.lot)] {
        if !listed.is_empty() {
            manifests.push((outputs.claim(&folder.join(name))?, listed));
        }
    }
    outputs.check()?;
    let done = AtomicUsize::new(0);
    files.par_iter().enumerate().try_for_each(|(chip, claim)| {
        progress(done.fetch_add(1, Ordering::Relaxed), files.len());
        let channels = by_channel.iter().map(|captures| &captures[chip].traces).collect_vec();
        let is_archive = file_name(captures[chip], bench).ends_with(".npz");
        outputs.write(
            claim,
            |file| if is_archive { write_npz(&channels, bench, file) } else { write_npy(channels[0], file) },
        )
    })?;
    for (claim, listed) in manifests {
        outputs.write(&claim, |file| manifest(listed, bench).write_csv(file))?;
    }
    let names = folder.read_dir()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    Ok(names.filter(|name| is_of_a_lot(name) && outputs.is_bystander(&folder.join(name))).sorted().collect())
}

fn is_of_a_lot(name: &str) -> bool {
    let unnumbered = name
        .strip_suffix(".npy")
        .or(name.strip_suffix(".npz"))
        .map(|stem| stem.trim_end_matches(|c: char| c.is_ascii_digit()));
    name == "golden.csv" || matches!(unnumbered, Some("chip" | "golden"))
}

fn write_npz(channels: &[&TraceSet], bench: &Bench, file: &mut dyn Write) -> io::Result<()> {
    let mut archive = ZipWriter::new_stream(file);
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored).large_file(true);
    for (traces, number) in channels.iter().zip(1..) {
        let name = if bench.probe.is_some() { format!("probe{number}.npy") } else { "traces.npy".into() };
        archive.start_file(name, stored)?;
        write_npy(traces, &mut archive)?;
    }
    let stimuli = channels[0].stimuli().map_err(io::Error::other)?;
    for (name, bytes) in [("plaintext.npy", stimuli.plaintexts), ("key.npy", stimuli.keys)] {
        let Some(bytes) = bytes else { continue };
        archive.start_file(name, stored)?;
        write_npy_header(&mut archive, SampleType::Uint8, bytes.nrows(), bytes.ncols())?;
        archive.write_all(&bytes.into_iter().collect_vec())?;
    }
    archive.finish()?;
    Ok(())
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
