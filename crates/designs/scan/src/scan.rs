//! One design, from its netlist to its result.

use itertools::Itertools;
use laocoon_logic::problems;
use laocoon_netlist::Netlist;
use rayon::prelude::*;

use crate::checks::{self, Context, ScanError, Settings};
use crate::describe::Describer;
use crate::design::Design;
use crate::diagnostics::{ProblemCount, ScanWarning};
use crate::proof;
use crate::result::Scan;

pub fn scan(netlist: &Netlist, settings: &Settings) -> Result<Scan, ScanError> {
    settings.check()?;
    Ok(scan_checked(netlist, settings))
}

pub(crate) fn scan_checked(netlist: &Netlist, settings: &Settings) -> Scan {
    let design = Design::new(netlist);
    let checks = checks::all(settings);
    let context = Context { design: &design, false_alarm: settings.false_alarm_rate(), seed: settings.seed };
    let conclusion = checks::run(&checks, context);

    let mut warnings = warnings(&design);
    warnings.extend(conclusion.warnings);
    let suspect_count = conclusion.suspects.len();
    let candidates = conclusion.suspects.into_iter().chain(conclusion.closest_calls).collect_vec();
    let mut described = Vec::new();
    if !candidates.is_empty() {
        let describer = Describer::new(&design, settings.seed);
        described = candidates.into_par_iter().map(|candidate| describer.describe(candidate)).collect();
    }
    let closest_calls = described.split_off(suspect_count);
    if let Some(bound) = settings.prove
        && !described.is_empty()
    {
        warnings.extend(proof::prove_all(
            &design,
            conclusion.reference.as_deref(),
            &mut described,
            bound,
            settings.seed,
        ));
    }
    Scan {
        design: netlist.name().to_owned(),
        file: None,
        cells: netlist.instance_count(),
        verdict: conclusion.verdict,
        reason: conclusion.reason.into(),
        calibration: conclusion.calibration,
        findings: described.into_iter().map(|described| described.finding).collect(),
        closest_calls: closest_calls.into_iter().map(|described| described.finding).collect(),
        golden: conclusion.differences,
        seed: settings.seed,
        warnings: warnings.into(),
    }
}

/// What the reader left out, and wiring that simulation can only guess at.
fn warnings(design: &Design) -> Vec<ScanWarning> {
    let notes = design.netlist.notes().into_iter();
    let mut warnings = notes.map(|note| ScanWarning::ReaderNote { note: note.clone() }).collect_vec();
    let kinds = problems(&design.wiring).into_iter().map(|problem| problem.kind).dedup_with_count();
    let problems = kinds.map(|(count, kind)| ProblemCount { kind, count }).collect_vec();
    if !problems.is_empty() {
        warnings.push(ScanWarning::WiringProblems { problems });
    }
    let cells = design.opaque_gates().count();
    if cells > 0 {
        warnings.push(ScanWarning::OpaqueCells { cells });
    }
    warnings
}
