//! The testbench and the waveform of each finding that fired.

use std::collections::HashSet;

use std::path::{Path, PathBuf};

use laocoon_netlist::{is_our_testbench, stem};
use laocoon_scan::Scan;

use crate::outputs::{OutputError, Outputs};

const TESTBENCH: &str = ".tb.sv";
const WAVEFORM: &str = ".vcd";

/// For each design, the start of the names of its files. Designs in different folders may share a name.
pub(crate) fn file_names(scans: &[Scan]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |scan: &Scan| {
        let stem = scan.file.as_deref().map(stem).unwrap_or_default();
        let mut candidates = [stem.clone()].into_iter().chain((2..).map(|copy| format!("{stem}.{copy}")));
        candidates.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    scans.iter().map(name).collect()
}

/// Writes `NAME-N.tb.sv` and `NAME-N.vcd`, and removes those that an earlier scan left for these designs.
pub(crate) fn write_proofs(scans: &mut [Scan], folder: &Path, outputs: &Outputs) -> Result<(), OutputError> {
    let mut names = HashSet::new();
    for (name, scan) in file_names(scans).into_iter().zip(scans) {
        for (finding, number) in scan.findings.iter_mut().zip(1..) {
            let Some(proof) = &mut finding.proof else { continue };
            let Some(replay) = &proof.replay else { continue };
            let write = |ending: &str, text: &str| -> Result<PathBuf, OutputError> {
                let path = folder.join(format!("{name}-{number}{ending}"));
                outputs.write(&outputs.claim(&path)?, |file| file.write_all(text.as_bytes()))?;
                Ok(path)
            };
            proof.testbench = Some(write(TESTBENCH, &replay.testbench)?);
            proof.waveform = Some(write(WAVEFORM, &replay.vcd)?);
        }
        names.insert(name);
    }
    remove_earlier(&names, folder, outputs);
    Ok(())
}

/// A name alone does not make a file ours: it must be one of a pair whose testbench we wrote.
fn remove_earlier(designs: &HashSet<String>, folder: &Path, outputs: &Outputs) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let file_name = entry.file_name();
        let Some(proof) = file_name.to_str().and_then(|name| name.strip_suffix(TESTBENCH)) else { continue };
        let Some((design, number)) = proof.rsplit_once('-') else { continue };
        if !designs.contains(design) || number.parse::<usize>().is_err() {
            continue;
        }
        let pair = [entry.path(), folder.join(format!("{proof}{WAVEFORM}"))];
        if pair.iter().all(|file| file.is_file() && outputs.is_bystander(file)) && is_our_testbench(&pair[0]) {
            pair.iter().for_each(|file| outputs.remove(file));
        }
    }
}
