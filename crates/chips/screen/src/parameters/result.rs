//! What a screening of parametric tests gives back.

use serde::Serialize;

use crate::Screening;
use crate::rings::Basis;

#[derive(Clone, Debug, Serialize)]
pub struct TestLocation {
    pub test: String,
    /// The same name, where a reader of ring results looks for it.
    pub ring: String,
    /// In standard deviations of what the other tests leave unexplained.
    pub score: f64,
}

/// What set a chip, or a lot, apart.
#[derive(Clone, Debug, Serialize)]
pub struct TestSignature {
    /// The one that is furthest out, of a group that moved together.
    pub test: String,
    pub related_tests: usize,
    /// From what the tests outside the group predict, in the test's unit. For a test that is always negative, of its size.
    pub change: f64,
    /// The same as a share, for a test that is never near zero.
    pub relative_change: Option<f64>,
    /// Of the whole group.
    pub deviations: f64,
    pub since_baseline: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct ParameterScreening {
    #[serde(flatten)]
    pub screening: Screening<TestLocation>,
    pub compared_with: Vec<Basis>,
    pub golden_chips: usize,
    /// For each test that was used, the change in it alone that would flag nine chips in ten.
    pub smallest_visible: Vec<VisibleChange>,
}

#[derive(Clone, Debug, Serialize)]
pub struct VisibleChange {
    pub test: String,
    /// In the test's unit.
    pub change: f64,
    /// In standard deviations of the test over clean chips.
    pub deviations: f64,
}
