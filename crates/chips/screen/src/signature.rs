//! The marks that a Trojan leaves on rings and on traces.

use serde::Serialize;

/// A figure for each ring, which rises near a Trojan. All are logarithms or Fisher transforms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signal {
    Slowing,
    /// The spread of a ring's readings, apart from what all rings do together.
    Jitter,
    /// The correlation of each reading with the next.
    Autocorrelation,
    /// The correlation of a ring with its neighbours.
    NeighbourCorrelation,
}

impl Signal {
    pub(crate) const ALL: [Self; 4] = [Self::Slowing, Self::Jitter, Self::Autocorrelation, Self::NeighbourCorrelation];
}

/// What a ring test saw.
#[derive(Clone, Debug, Serialize)]
pub struct RingSignature {
    /// The test's stable code.
    pub test: &'static str,
    pub signal: Signal,
    /// How far the test's figure lies above a clean chip's, in the signal's own terms.
    pub effect: f64,
    /// For a local test, the bump's standard deviation in ring spacings: 0 for one ring.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<f64>,
    /// For a local test, the ring where it peaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ring: Option<String>,
    /// Each test words its own findings.
    #[serde(skip)]
    pub(crate) describe: fn(&Self) -> String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TraceSignature {
    /// The mean trace differs in a window.
    Mean,
    /// The mean trace differs at one frequency.
    Line,
    /// The traces vary more in a window.
    Spread,
    /// The traces carry more noise near one frequency.
    Tone,
    /// A few traces stand out from the chip's others.
    Burst,
    /// The traces are larger throughout.
    Gain,
    /// The traces are higher throughout.
    Level,
}

/// A fall in log frequency, in percent.
pub(crate) fn percent_slower(slowing: f64) -> f64 {
    -100.0 * (-slowing).exp_m1()
}
