//! What a method says of each chip, before the data checks have their say.

use super::result::{Basis, DieMap, Sensitivity};
use crate::{ChipReason, Warning};

/// Rings listed for each chip.
pub(super) const LOCATIONS: usize = 8;

pub(super) struct Finding {
    pub p_value: f64,
    pub flagged: bool,
    /// The strongest evidence.
    pub evidence: Option<ChipReason>,
    /// Rings and their scores, most suspect first.
    pub rings: Vec<(usize, f64)>,
    /// Whether the evidence points at those rings, or at the whole die.
    pub is_local: bool,
    pub map: Option<DieMap>,
    /// Why the chip cannot be cleared, even if it is not flagged.
    pub caveat: Option<ChipReason>,
}

impl Finding {
    pub fn untested() -> Self {
        Self {
            p_value: 1.0,
            flagged: false,
            evidence: None,
            rings: Vec::new(),
            is_local: false,
            map: None,
            caveat: None,
        }
    }
}

#[derive(Default)]
pub(super) struct Findings {
    /// One for each usable chip of the lot.
    pub chips: Vec<Finding>,
    /// A local difference that the whole lot shares.
    pub shared: Option<Finding>,
    pub compared_with: Vec<Basis>,
    pub golden_chips: usize,
    pub sensitivity: Option<Sensitivity>,
    pub warnings: Vec<Warning>,
    /// Whether chips are flagged by a rule that holds no false-alarm rate.
    pub uncalibrated: bool,
    /// The least that the method can give, where that is far from zero.
    pub smallest_p_value: f64,
}
