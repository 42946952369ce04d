//! What `scan` found in one design or in many.

mod audit;
mod coverage;
mod finding;
mod iccad;
mod known;
mod sarif;
mod secrets;

use itertools::Itertools;
use laocoon_core::{Verdict, counted, first_few};
use laocoon_netlist::{Choice, Note};
use laocoon_scan::{Batch, Differences, Exercise, Finding, Function, Scan, ScanReason};
use serde::Serialize;

pub use audit::{waiver, waiver_notes};
use finding::label;
pub use iccad::{iccad, iccad_of_batch};
pub use sarif::sarif;

use crate::rings::Demo;
use crate::{Cell, DataTable, Document, Report, percent, significant};

/// Rows of differences that people are shown; JSON has them all.
const SHOWN_DIFFERENCES: usize = 200;
/// Designs of a batch that get their findings laid out on the page.
const DETAILED_DESIGNS: usize = 50;

impl Report for Scan {
    fn document(&self) -> Document {
        let document = Document::new(format!("Scan of {}", label(self)))
            .headline(self.verdict.into(), format!("{} is {}: {}.", label(self), self.verdict, self.reason));
        let warnings = [self.warnings.worded(), waiver_notes(&self.review.audit)].concat();
        let mut document = with_findings(document.facts(facts(self)).warnings(&warnings), self, "Finding");
        document = with_closest_calls(document, self);
        document = coverage::with_tests(document, self);
        document = with_waived(document, self, "Waived item");
        document = self.review.secrets.iter().fold(document, secrets::with_outlets);
        document = self.golden.iter().fold(document, with_differences);
        document.page_only(|page| audit::with_provenance(audit::with_gaps(page, self), &self.review.audit))
    }

    fn csv(&self) -> DataTable {
        gate_table([self])
    }
}

impl Report for Batch {
    fn document(&self) -> Document {
        let count = |verdict| self.designs.iter().filter(|scan| scan.verdict == verdict).count();
        let mut counts = [Verdict::Suspect, Verdict::Inconclusive, Verdict::Clear]
            .map(|verdict| format!("{} {verdict}", count(verdict)))
            .to_vec();
        if !self.errors.is_empty() {
            counts.push(format!("{} not read", self.errors.len()));
        }
        let all = counted(self.designs.len() + self.errors.len(), "design");
        let ranked = self.designs.iter().sorted_by_key(|scan| scan.verdict).collect_vec();
        let row = |scan: &&Scan| {
            let proofs = scan.findings.iter().filter_map(|finding| finding.proof.as_ref().map(|proof| proof.outcome));
            let fired = proofs.min().map_or(String::new(), |outcome| format!("; {}", outcome.name()));
            let verdict = Cell::Toned(scan.verdict.into(), scan.verdict.to_string());
            [label(scan).into(), verdict, scan.cells.into(), format!("{}{fired}", scan.reason).into()]
        };
        let warnings = self
            .designs
            .iter()
            .flat_map(|scan| scan.warnings.iter().map(|warning| format!("{}: {warning}", label(scan))));
        let mut warnings = warnings.collect_vec();
        if !self.left_out.is_empty() {
            warnings.push(Note::FilesLeftOut { files: self.left_out.clone() }.to_string());
        }
        warnings.extend(waiver_notes(&self.audit));
        let document = Document::new(format!("Scan of {all}"))
            .headline(self.verdict.into(), format!("Of {all}: {}.", counts.join(", ")))
            .table(DataTable::new(["design", "verdict", "cells", "reason"]).with_rows(ranked.iter().map(row)))
            .warnings(&self.errors.iter().map(|error| error.message.clone()).chain(warnings).collect_vec());
        let detailed = ranked.into_iter().filter(|scan| !scan.findings.is_empty() || !scan.review.waived.is_empty());
        let with_items = |page, scan: &Scan| {
            let page = with_findings(page, scan, &format!("{}, finding", label(scan)));
            with_waived(page, scan, &format!("{}, waived item", label(scan)))
        };
        document.page_only(|page| {
            audit::with_provenance(detailed.take(DETAILED_DESIGNS).fold(page, with_items), &self.audit)
        })
    }

    fn csv(&self) -> DataTable {
        let mut table = gate_table(&self.designs);
        for error in &self.errors {
            let start = [error.file.display().to_string(), "error".to_owned(), error.message.clone()];
            table.push(start.into_iter().pad_using(table.header.len(), |_| String::new()).map(Cell::from));
        }
        table
    }
}

/// What `demo` shows: the lot's report, with the example design's scan after it in JSON.
#[derive(Serialize)]
pub struct Demos {
    #[serde(flatten)]
    pub lot: Demo,
    pub scan: Scan,
}

impl Report for Demos {
    fn document(&self) -> Document {
        self.lot.document()
    }

    fn csv(&self) -> DataTable {
        self.lot.csv()
    }
}

fn facts(scan: &Scan) -> Vec<(&'static str, String)> {
    let mut facts = vec![("Design", format!("{}, {}", scan.design, counted(scan.cells, "cell")))];
    // It is of the other items, and would seem to gainsay a leak.
    let is_leaking = matches!(scan.reason.details, ScanReason::SecretLeaks { .. });
    if let Some(calibration) = scan.calibration.as_ref().filter(|_| !is_leaking) {
        let p_value = significant(calibration.p_value, 2);
        let rate = calibration.false_alarm;
        facts.push((
            "p-value",
            format!("{p_value}; suspect at {rate} or less, the share of clean designs that would be"),
        ));
    }
    if let Some(golden) = &scan.golden {
        let function = match golden.function {
            Function::Same => "; the function is the same",
            Function::Different => "; the function differs",
            Function::Unknown | Function::NotCompared => "",
        };
        facts.push(("Golden netlist", format!("{} of its gates are matched{function}", percent(golden.matched_share))));
    }
    for build in &scan.builds {
        let boxes = if build.boxes.is_empty() {
            String::new()
        } else {
            format!(", with {} not delivered", first_few(&build.boxes, 4))
        };
        facts.push(("Other build", format!("{}: {}{boxes}", Choice::list(&build.choices), build.verdict)));
    }
    facts
}

fn with_items(document: Document, items: &[Finding], scan: &Scan, heading: &str) -> Document {
    let add = |document: Document, (found, number): (&Finding, usize)| {
        finding::describe(
            document.heading(format!("{heading} {number}: {}", counted(found.gates.len(), "gate"))),
            found,
            scan,
        )
    };
    items.iter().zip(1..).fold(document, add)
}

fn with_waived(document: Document, scan: &Scan, heading: &str) -> Document {
    with_items(document, &scan.review.waived, scan, heading)
}

fn with_findings(document: Document, scan: &Scan, heading: &str) -> Document {
    let document = with_items(document, &scan.findings, scan, heading);
    if scan.findings.iter().any(|finding| finding.proof.as_ref().is_some_and(|proof| proof.replay.is_some())) {
        document.paragraph("A firing shows rare behaviour, not intent: check it against the design's specification.")
    } else {
        document
    }
}

fn with_closest_calls(document: Document, scan: &Scan) -> Document {
    // Logic that only the tests point at has a table of its own.
    let is_shown = |call: &&Finding| call.marks.needs_review || call.marks.in_tests != Some(Exercise::Never);
    let calls = scan.closest_calls.iter().filter(is_shown).collect_vec();
    if calls.is_empty() {
        return document;
    }
    let row = |call: &Finding| {
        let p_value = call.p_value.unwrap_or(f64::NAN);
        let names = first_few(call.gates.iter().map(|gate| &gate.name), 3);
        [
            Cell::shown_as(p_value, if p_value.is_nan() { "-".into() } else { significant(p_value, 2) }),
            names.into(),
            finding::lines(call, 2).into(),
        ]
    };
    let document = document
        .heading("Closest calls")
        .table(DataTable::new(["p_value", "gates", "lines"]).with_rows(calls.into_iter().map(row)));
    with_items(document, scan.calls_to_review(), scan, "Closest call")
}

fn with_differences(document: Document, golden: &Differences) -> Document {
    let gates = golden.gates.iter().map(|gate| (gate.change.name(), &gate.name)).into_group_map();
    let gates = gates.into_iter().sorted().map(|(change, names)| (format!("Gates {change}"), first_few(names, 8)));
    let ports = [
        ("Ports added", &golden.added_ports),
        ("Ports removed", &golden.removed_ports),
        ("Outputs rewired", &golden.rewired_outputs),
    ];
    let ports = ports
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(what, names)| (what.to_owned(), first_few(names, 8)));
    let facts = gates.chain(ports).collect_vec();
    if facts.is_empty() {
        return document;
    }
    // The findings show the added gates.
    let others = golden.gates.iter().filter(|gate| gate.change != laocoon_scan::Change::Added).take(SHOWN_DIFFERENCES);
    let rows = others
        .map(|gate| [gate.change.name(), &gate.name, &gate.cell, &finding::place(&gate.location)].map(Cell::from));
    let table = DataTable::new(["change", "gate", "cell", "line"]).with_rows(rows);
    document
        .heading("Against the golden netlist")
        .facts(facts)
        .page_only(|page| if table.rows.is_empty() { page } else { page.table(table) })
}

/// A row for each gate of each finding, and one for a design that has none.
fn gate_table<'a>(scans: impl IntoIterator<Item = &'a Scan>) -> DataTable {
    let mut table = DataTable::new([
        "design",
        "verdict",
        "reason",
        "finding",
        "p_value",
        "trigger",
        "probability",
        "proof",
        "gate",
        "cell",
        "role",
        "change",
        "file",
        "line",
    ]);
    for scan in scans {
        let start = || [label(scan), scan.verdict.to_string(), scan.reason.to_string()].map(Cell::from);
        let number = |value: Option<f64>| Cell::from(value.unwrap_or(f64::NAN));
        for (finding, rank) in scan.findings.iter().zip(1usize..) {
            let trigger = finding.triggers.first();
            table = table.with_rows(finding.gates.iter().map(|gate| {
                start().into_iter().chain([
                    rank.into(),
                    number(finding.p_value),
                    trigger.map_or("", |trigger| &trigger.net).into(),
                    number(trigger.map(|trigger| trigger.probability)),
                    finding.proof.as_ref().map_or("", |proof| proof.outcome.name()).into(),
                    (&gate.name).into(),
                    (&gate.cell).into(),
                    gate.role.name().into(),
                    gate.change.map_or("", |change| change.name()).into(),
                    gate.location.as_ref().map_or(String::new(), |place| place.file.display().to_string()).into(),
                    number(gate.location.as_ref().map(|place| f64::from(place.line))),
                ])
            }));
        }
        if scan.findings.is_empty() {
            let p_value = number(scan.calibration.as_ref().map(|calibration| calibration.p_value));
            table.push(start().into_iter().chain([number(None), p_value]).pad_using(table.header.len(), |_| "".into()));
        }
    }
    table
}
