//! What the owner's tests exercise. It is also the JSON form.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tests {
    pub runs: Vec<TestRun>,
    /// The pieces of logic that can change an output, and that no test exercised.
    pub unexercised: usize,
    /// Those of them, the least suspect, that are not among the items.
    pub unlisted: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestRun {
    pub file: PathBuf,
    /// The instance in the waveform that was taken for the design.
    pub scope: String,
    /// Those after the first reset that were replayed.
    pub cycles: usize,
    /// These were held at rest.
    pub missing_inputs: Vec<String>,
    /// The test counts only up to there.
    pub disagreement: Option<Disagreement>,
}

/// The first output that the design computes otherwise than the waveform shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disagreement {
    pub output: String,
    /// In the waveform's own units.
    pub time: u64,
}

/// What the tests did with an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exercise {
    /// They set it off, so it counts one step less.
    Fired,
    Never,
}
