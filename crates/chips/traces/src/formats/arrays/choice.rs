//! Which arrays could be the traces. One that cannot be read counts like any other, so that no neighbour is taken in
//! its place.

use itertools::Itertools;
use laocoon_tables::syntax::role;

use super::archive::{Array, Content};
use crate::formats::stimuli::{OTHER_NAMES, STIMULUS_NAMES};

const TRACE_NAMES: [&str; 9] =
    ["traces", "trace", "tracearray", "waves", "wave", "waveforms", "samples", "power", "data"];
const SIDE_NAMES: [&str; 4] = ["t", "time", "times", "metadata"];
/// Traces may go by these names too, so they count only for an array with an axis of a cipher's block.
const VAGUE_NAMES: [&str; 4] = ["input", "inputs", "output", "outputs"];
const BLOCK_BYTES: [u64; 4] = [8, 16, 24, 32];

/// Whether it is named like something that labs keep beside their traces.
fn is_side(array: &Array) -> bool {
    let key = array.key();
    if VAGUE_NAMES.contains(&key.as_str()) && !array.group().ends_with("metadata") {
        return array.shape.iter().any(|length| BLOCK_BYTES.contains(length));
    }
    let mut names = SIDE_NAMES.iter().chain(&OTHER_NAMES).chain(STIMULUS_NAMES.into_iter().flatten());
    names.contains(&key.as_str()) || role(&key).is_some() || array.group().ends_with("metadata")
}

/// The arrays named like traces, else all large ones that are not named like something else.
pub(super) fn likely_traces(arrays: &[&Array]) -> Vec<usize> {
    let largest = arrays.iter().filter(|array| !is_side(array)).map(|array| array.len()).max().unwrap_or(0);
    let is_large = |array: &Array| match array.content {
        Content::Other { bytes, .. } => bytes.is_none_or(|bytes| bytes > largest / 16),
        _ => array.len() > largest / 16,
    };
    let named = |name: &&str| arrays.iter().positions(|array| array.key() == *name).collect_vec();
    let large = || arrays.iter().positions(|array| !is_side(array) && is_large(array)).collect();
    // An empty one is a capture that failed.
    let is_meant = |&array: &usize| is_large(arrays[array]) || arrays[array].len() == 0;
    TRACE_NAMES.iter().map(named).find(|found| found.iter().any(is_meant)).unwrap_or_else(large)
}
