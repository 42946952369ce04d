//! A name for an item that depends on its own logic alone: on no identifier, line, score or order of the text.
//!
//! Waivers store these, so any change to how they are made lapses every waiver.

mod diagram;
mod gates;
mod words;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::candidate::Candidate;
use crate::subject::Subject;

fn hashed(parts: impl IntoIterator<Item = u64>) -> Sha256 {
    parts.into_iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part.to_le_bytes()))
}

fn first_word(hasher: Sha256) -> u64 {
    hasher.finalize().iter().take(8).fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// The same on every machine and in every release.
fn digest(parts: impl IntoIterator<Item = u64>) -> u64 {
    first_word(hashed(parts))
}

fn digest_of_text(text: &str) -> u64 {
    first_word(Sha256::new_with_prefix(text))
}

pub fn fingerprint(subject: &Subject, candidate: &Candidate) -> String {
    let mut labels = match (&candidate.in_words, subject.rtl()) {
        (Some(item), Some((_, module))) => words::labels(module, &item.cells),
        _ => gates::labels(subject.gates(), &candidate.gates.iter().map(|&(gate, _)| gate).collect_vec()),
    };
    labels.sort_unstable();
    // Logic that was reviewed as a feature has not been reviewed as a way out for a secret.
    if let Some(leak) = &candidate.marks.leak {
        labels.extend([leak.kind as u64, leak.way as u64]);
        if labels.len() == 2 {
            // A bare wire has no logic, so the two ends are all there is to know it by.
            labels.extend([&leak.path[0], &leak.name].map(|name| digest_of_text(name)));
        }
    }
    format!("{:.32x}", hashed(labels).finalize())
}
