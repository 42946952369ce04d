//! One verdict on all that a design's text can build.

use std::collections::HashSet;

use itertools::Itertools;
use laocoon_core::Verdict;
use laocoon_netlist::words::{self, Op};
use laocoon_netlist::{Build, Choice, Location, Netlist, OtherBuilds};

use crate::checks::{ScanError, Settings};
use crate::diagnostics::{ScanReason, ScanWarning};
use crate::result::{BuildVerdict, Finding, Scan};
use crate::scan::scan_build;

pub fn scan(netlist: &Netlist, settings: &Settings) -> Result<Scan, ScanError> {
    settings.check()?;
    Ok(scan_checked(netlist, settings))
}

pub(crate) fn scan_checked(netlist: &Netlist, settings: &Settings) -> Scan {
    let mut scan = scan_build(netlist, settings);
    let OtherBuilds { builds, unexamined, notes } = netlist.other_builds();
    let golden_builds = match settings.golden {
        Some(golden) if !builds.is_empty() => golden.other_builds().builds,
        _ => Vec::new(),
    };
    for build in builds {
        let counterpart = golden_builds.iter().find(|golden| golden.choices == build.choices);
        let golden = counterpart.map(|golden| &golden.netlist).or(settings.golden);
        let other = scan_build(&build.netlist, &Settings { golden, ..*settings });
        add_build(&mut scan, other, build, golden);
    }

    let unexamined = netlist.unexamined().iter().cloned().chain(unexamined).unique().collect_vec();
    if scan.verdict == Verdict::Clear && !unexamined.is_empty() {
        let lines = unexamined.iter().flat_map(|text| text.lines.iter().cloned()).unique().collect();
        scan.verdict = Verdict::Inconclusive;
        scan.reason = ScanReason::UnexaminedText { lines }.into();
    }
    let notes = netlist.warnings().iter().cloned().chain(notes).map(ScanWarning::Reader);
    scan.warnings.splice(..0, unexamined.into_iter().map(|text| ScanWarning::Unexamined { text }).chain(notes));
    scan
}

fn boxes(netlist: &Netlist) -> Vec<String> {
    let name = |cell: &words::Cell| if let Op::Box { cell, .. } = &cell.op { Some(cell.clone()) } else { None };
    let names = match netlist.flat_words() {
        Some(flat) => flat.cells.iter().filter_map(name).collect_vec(),
        None => netlist.cells().filter(|(_, cell)| cell.is_unknown()).map(|(_, cell)| cell.name.clone()).collect(),
    };
    names.into_iter().sorted().dedup().collect()
}

fn lines(finding: &Finding) -> HashSet<&Location> {
    finding.gates.iter().filter_map(|gate| gate.location.as_ref()).collect()
}

fn add_build(scan: &mut Scan, other: Scan, Build { choices, netlist }: Build, golden: Option<&Netlist>) {
    let boxes = boxes(&netlist);
    let reason = other.reason.details;
    let verdict = match reason {
        // A vendor's cell is no part of the delivery, and neither is logic that a build leaves out.
        ScanReason::MostlyOpaque { .. } | ScanReason::NoGates => Verdict::Clear,
        // A vendor's cell in place of plain logic differs from the golden netlist whether or not anything is wrong.
        ScanReason::DiffersFromGolden(_) if golden.is_some_and(|golden| self::boxes(golden) != boxes) => {
            Verdict::Inconclusive
        }
        _ => other.verdict,
    };
    if verdict < scan.verdict {
        scan.verdict = verdict;
        scan.reason = ScanReason::InOtherBuild { choices: choices.clone(), reason: reason.clone().into() }.into();
        scan.calibration = other.calibration;
        scan.golden = other.golden;
    }
    if verdict == Verdict::Suspect {
        add_findings(scan, other.findings, &choices);
    } else if verdict == Verdict::Inconclusive {
        let calls = other.findings.into_iter().chain(other.closest_calls);
        let new = calls.filter(|call| scan.closest_calls.iter().all(|known| lines(known) != lines(call))).collect_vec();
        scan.closest_calls.splice(..0, new.into_iter().take(1));
    }
    scan.builds.push(BuildVerdict { choices, verdict, reason: reason.into(), boxes });
}

/// Builds share most of their logic, so a finding on the lines of an earlier one is that one.
fn add_findings(scan: &mut Scan, findings: Vec<Finding>, choices: &[Choice]) {
    for finding in findings {
        if scan.findings.iter().all(|known| !lines(known).is_superset(&lines(&finding))) {
            scan.findings.push(finding);
            scan.warnings
                .push(ScanWarning::FoundInOtherBuild { finding: scan.findings.len(), choices: choices.to_vec() });
        }
    }
}
