//! What a reviewer needs beside the verdict: what it was made from, the text of each item, and waivers.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use laocoon_core::Provenance;
use laocoon_core::inputs::Ledger;
use laocoon_netlist::{Location, read_text};
use laocoon_report::designs::waiver;
use laocoon_scan::{Audit, Finding, Scan, SourceLine, Waivers};

use super::Scanned;
use crate::error::Result;
use crate::scanner::{ScanInputs, Scanner};

const MOST_LINES: usize = 60;
/// Lines that are shown before and after each of an item's own.
const CONTEXT: u32 = 1;
/// A generated design may be one long line.
const MOST_LETTERS: usize = 240;

pub(super) fn add_audit(result: &mut Scanned, scanner: &Scanner, ledger: &Ledger) -> Result<()> {
    // The designs are among the files.
    let mut provenance = Provenance::new(ledger, &ScanInputs { designs: Vec::new(), ..scanner.inputs.clone() })?;
    // A worker in this process notes a file again, under its full path.
    let relative = provenance.inputs.iter().map(|input| Path::new(&input.path)).filter(|path| path.is_relative());
    let in_full: Vec<_> = relative.filter_map(|path| std::path::absolute(path).ok()).collect();
    provenance.inputs.retain(|input| !in_full.iter().any(|path| path == Path::new(&input.path)));
    if let Some(options) = provenance.options.as_object_mut() {
        options.shift_remove("designs");
    }
    let mut audit = Audit { provenance: Some(provenance.into()), ..Audit::default() };
    if let Some(waivers) = &scanner.waivers {
        let waived = result.designs().iter().flat_map(|scan| &scan.review.waived);
        audit.stale_waivers = waivers.unused(waived.map(|item| item.marks.fingerprint.as_str()));
        audit.waivers_without_reason = waivers.waivers.iter().filter(|waiver| !waiver.has_reason()).cloned().collect();
    }
    *result.audit_mut() = audit;
    Ok(())
}

fn shown_lines(item: &Finding) -> BTreeSet<(PathBuf, u32)> {
    let own = item.gates.iter().filter_map(|gate| gate.location.as_ref());
    let around = |place: &Location| {
        let file = place.file.clone();
        (place.line.saturating_sub(CONTEXT)..=place.line.saturating_add(CONTEXT)).map(move |line| (file.clone(), line))
    };
    own.flat_map(around).collect()
}

/// A design can say that its lines come from any file, so only those that were read as inputs are quoted.
pub(super) fn add_source(scans: &mut [Scan], ledger: &Ledger) {
    let inputs: HashSet<_> = ledger.files().into_iter().filter_map(|file| file.canonicalize().ok()).collect();
    let is_input = |file: &PathBuf| file.is_file() && file.canonicalize().is_ok_and(|file| inputs.contains(&file));
    for scan in scans {
        let mut wanted = HashMap::<PathBuf, HashMap<u32, Option<String>>>::new();
        for item in scan.detailed_items_mut() {
            for (file, line) in shown_lines(item).into_iter().take(MOST_LINES) {
                wanted.entry(file).or_default().insert(line, None);
            }
        }
        for (file, lines) in wanted.iter_mut().filter(|(file, _)| is_input(file)) {
            for (text, line) in read_text(file).unwrap_or_default().lines().zip(1..) {
                if let Some(kept) = lines.get_mut(&line) {
                    *kept = Some(text.chars().take(MOST_LETTERS).collect());
                }
            }
        }
        for item in scan.detailed_items_mut() {
            let quoted = |(file, line): (PathBuf, u32)| {
                let text = wanted.get(&file)?.get(&line)?.clone()?;
                Some(SourceLine { location: Location { file, line }, text })
            };
            item.marks.source = shown_lines(item).into_iter().take(MOST_LINES).filter_map(quoted).collect();
        }
    }
}

/// Items that are waived keep their reasons. Those of the others are left for the reviewer.
pub(super) fn waivers_for(scans: &[Scan]) -> Waivers {
    let items =
        scans.iter().flat_map(|scan| scan.review.waived.iter().chain(&scan.findings).chain(scan.calls_to_review()));
    Waivers { waivers: items.map(waiver).collect() }
}
