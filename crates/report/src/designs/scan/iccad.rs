//! The result format of the ICCAD 2025 CAD Contest, problem A.

use laocoon_core::Verdict;
use laocoon_netlist::labels;
use laocoon_scan::{Batch, Scan};

use super::finding::label;

pub fn iccad(scan: &Scan) -> String {
    labels::text(scan.verdict, scan.trojan_gates())
}

/// Each result follows a line that names its design, which the contest's format does not have.
pub fn iccad_of_batch(batch: &Batch) -> String {
    let mut text = String::new();
    for scan in &batch.designs {
        text += &labels::heading(&label(scan));
        text += &iccad(scan);
    }
    for error in &batch.errors {
        text += &labels::heading(&error.file.display().to_string());
        text += &labels::text(Verdict::Inconclusive, []);
    }
    text
}
