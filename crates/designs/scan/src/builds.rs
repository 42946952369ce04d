//! One verdict on all that a design's text can build.

use std::collections::HashSet;

use itertools::Itertools;
use laocoon_core::Verdict;
use laocoon_netlist::words::{self, Op};
use laocoon_netlist::{Build, Choice, Location, Netlist, OtherBuilds};
use rayon::prelude::*;

use crate::checks::{ScanError, Settings};
use crate::diagnostics::{ScanReason, ScanWarning};
use crate::result::{BuildVerdict, Finding, Scan};
use crate::scan::scan_build;

pub fn scan(netlist: &Netlist, settings: &Settings) -> Result<Scan, ScanError> {
    settings.check()?;
    settings.check_fit(netlist)?;
    Ok(scan_checked(netlist, settings))
}

fn scan_checked(netlist: &Netlist, settings: &Settings) -> Scan {
    let (mut scan, OtherBuilds { mut builds, unexamined, notes }) =
        rayon::join(|| scan_build(netlist, settings), || netlist.other_builds());
    // Each build has a counterpart of its own in a golden design.
    if settings.golden.is_none() {
        keep_new_circuits(&mut builds, netlist);
    }
    let golden_builds = match settings.golden {
        Some(golden) if !builds.is_empty() => golden.other_builds().builds,
        _ => Vec::new(),
    };
    let scan_other = |build: Build| {
        let counterpart = golden_builds.iter().find(|golden| golden.choices == build.choices);
        let golden = counterpart.map(|golden| &golden.netlist).or(settings.golden);
        let other = scan_build(&build.netlist, &Settings { golden, ..*settings });
        OtherScan::new(build, other, golden)
    };
    let others: Vec<_> = builds.into_par_iter().with_max_len(1).map(scan_other).collect();
    let judged = scan.findings.iter().chain(&scan.closest_calls).cloned().collect_vec();
    for other in others {
        add_build(&mut scan, other.without_items(&judged));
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

/// Texts that differ, as in a declaration or an unused parameter, often give the very same cells.
fn keep_new_circuits(builds: &mut Vec<Build>, first: &Netlist) {
    if builds.is_empty() {
        return;
    }
    let digest = |netlist: &Netlist| netlist.flat_words().map(words::Module::logic_digest);
    let mut known: HashSet<_> = digest(first).into_iter().collect();
    builds.retain(|build| digest(&build.netlist).is_none_or(|digest| known.insert(digest)));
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

/// Builds share most of their logic, so an item on the lines of an earlier one is that one.
fn is_among(item: &Finding, earlier: &[Finding]) -> bool {
    let own = lines(item);
    !own.is_empty() && earlier.iter().any(|known| lines(known).is_superset(&own))
}

/// The scan of a build other than the first, with the verdict that it counts for.
struct OtherScan {
    choices: Vec<Choice>,
    boxes: Vec<String>,
    scan: Scan,
}

impl OtherScan {
    fn new(Build { choices, netlist }: Build, mut scan: Scan, golden: Option<&Netlist>) -> Self {
        let own_boxes = boxes(&netlist);
        scan.verdict = match scan.reason.details {
            // These doubt that the user gave us the whole design, which the first build has settled.
            ScanReason::MostlyOpaque { .. } | ScanReason::NoGates => Verdict::Clear,
            // The tests were run on the first build.
            ScanReason::TestsDisagree { .. } => Verdict::Clear,
            // A vendor's cell in place of plain logic differs from the golden netlist whether or not anything is wrong.
            ScanReason::DiffersFromGolden(_) if golden.is_some_and(|golden| boxes(golden) != own_boxes) => {
                Verdict::Inconclusive
            }
            _ => scan.verdict,
        };
        Self { choices, boxes: own_boxes, scan }
    }

    /// An item to review that the first build has judged is not judged again, or each build would be another chance
    /// for the same logic to stand out. Suspect items always count.
    fn without_items(mut self, judged: &[Finding]) -> Self {
        let scan = &mut self.scan;
        if let ScanReason::NeedsReview { items } = scan.reason.details {
            scan.closest_calls.truncate(items);
            scan.closest_calls.retain(|call| !is_among(call, judged));
            if scan.closest_calls.is_empty() {
                scan.verdict = Verdict::Clear;
                scan.reason = ScanReason::NothingSuspect.into();
            } else {
                scan.reason = ScanReason::NeedsReview { items: scan.closest_calls.len() }.into();
            }
        }
        self
    }
}

fn add_build(scan: &mut Scan, OtherScan { choices, boxes, scan: other }: OtherScan) {
    scan.review.add_waived(other.review.waived);
    let verdict = other.verdict;
    let reason = other.reason.details;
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

fn add_findings(scan: &mut Scan, findings: Vec<Finding>, choices: &[Choice]) {
    for finding in findings {
        if !is_among(&finding, &scan.findings) {
            scan.findings.push(finding);
            scan.warnings
                .push(ScanWarning::FoundInOtherBuild { finding: scan.findings.len(), choices: choices.to_vec() });
        }
    }
}
