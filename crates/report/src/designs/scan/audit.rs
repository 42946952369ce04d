//! What a scan was made from, what it left unexamined, and its waivers.

use laocoon_core::{Setting, counted, first_few};
use laocoon_scan::{Audit, Finding, Scan, ScanWarning, Waiver};
use serde_json::Value;

use super::finding;
use crate::{Cell, DataTable, Document};

/// The entry for an item in a list of waivers.
pub fn waiver(item: &Finding) -> Waiver {
    Waiver {
        fingerprint: item.marks.fingerprint.clone(),
        reason: item.marks.waiver.clone().unwrap_or_default(),
        item: finding::summary(item),
        lines: finding::lines(item, 4),
    }
}

pub fn waiver_notes(audit: &Audit) -> Vec<String> {
    let stale = |waiver: &Waiver| {
        format!(
            "the waiver {} is stale, as no item has that fingerprint; its reason was: {}",
            waiver.fingerprint, waiver.reason
        )
    };
    let blank = |waiver: &Waiver| format!("the waiver {} has no reason, so it waives nothing", waiver.fingerprint);
    audit.stale_waivers.iter().map(stale).chain(audit.waivers_without_reason.iter().map(blank)).collect()
}

pub(super) fn with_gaps(page: Document, scan: &Scan) -> Document {
    let mut gaps = Vec::new();
    for warning in scan.warnings.iter() {
        match warning {
            ScanWarning::Unexamined { .. } => gaps.push(("Text", warning.to_string())),
            ScanWarning::OpaqueCells { cells } => gaps.push(("Cells", counted(*cells, "opaque cell"))),
            _ => {}
        }
    }
    for build in scan.builds.iter().filter(|build| !build.boxes.is_empty()) {
        gaps.push(("Cells", format!("{}, in another build", first_few(&build.boxes, 6))));
    }
    if scan.golden.is_none() {
        gaps.push(("Function", format!("not compared with a trusted version ({})", Setting("golden"))));
    }
    match &scan.review.secrets {
        None => gaps.push(("Secrets", format!("none was followed ({})", Setting("secret")))),
        Some(_) => {
            gaps.push(("Secrets", "not followed through scan chains, or through the host's own power draw".into()))
        }
    }
    if scan.review.tests.is_none() {
        gaps.push(("Normal operation", format!("random inputs stood in for your tests ({})", Setting("tests"))));
    }
    gaps.push(("Layout", "timing, doping and analogue effects are not in a design's logic".to_owned()));
    page.heading("Not examined").facts(gaps)
}

/// Those that are set, with groups opened out.
fn options(name: &str, value: &Value, facts: &mut Vec<(String, String)>) {
    match value {
        Value::Null | Value::Bool(false) => {}
        Value::Array(values) => values.iter().for_each(|value| options(name, value, facts)),
        Value::Object(members) => members.iter().for_each(|(name, value)| options(name, value, facts)),
        Value::String(text) => facts.push((name.replace('_', " "), text.clone())),
        _ => facts.push((name.replace('_', " "), value.to_string())),
    }
}

pub(super) fn with_provenance(page: Document, audit: &Audit) -> Document {
    let Some(provenance) = &audit.provenance else { return page };
    let mut facts = vec![("version".to_owned(), format!("laocoon {}", provenance.version))];
    options("", &provenance.options, &mut facts);
    let rows = provenance.inputs.iter().map(|file| [&file.path, file.sha256.as_deref().unwrap_or("-")].map(Cell::from));
    page.heading("Inputs and options").facts(facts).table(DataTable::new(["file", "SHA-256"]).with_rows(rows))
}
