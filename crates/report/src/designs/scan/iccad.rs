//! The result format of the ICCAD 2025 CAD Contest, problem A.

use laocoon_core::Verdict;
use laocoon_scan::{Batch, Scan};

use crate::text::printable;

pub fn iccad(scan: &Scan) -> String {
    match scan.verdict {
        Verdict::Clear => "NO_TROJAN\n".to_owned(),
        Verdict::Inconclusive => "INCONCLUSIVE\n".to_owned(),
        Verdict::Suspect => {
            let gates: String = scan.trojan_gates().map(|name| printable(name) + "\n").collect();
            format!("TROJANED\nTROJAN_GATES\n{gates}END_TROJAN_GATES\n")
        }
    }
}

/// Each result follows a line `DESIGN file`, which the contest's format does not have.
pub fn iccad_of_batch(batch: &Batch) -> String {
    let results = batch.designs.iter().map(|scan| (super::label(scan), iccad(scan)));
    let unread = batch.errors.iter().map(|error| (error.file.display().to_string(), "INCONCLUSIVE\n".to_owned()));
    results.chain(unread).map(|(file, result)| format!("DESIGN {}\n{result}", printable(&file))).collect()
}
