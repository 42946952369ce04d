//! The readings to screen, and how far test conditions may move them.

use std::str::FromStr;

use laocoon_tables::{Floorplan, Lot};

use crate::{Role, ScreenError};

#[derive(Clone, Debug)]
pub struct Inputs {
    pub lot: Lot,
    /// Other chips, known to be clean.
    pub golden: Option<Lot>,
    /// Earlier clean readings of the lot's own chips, matched by id.
    pub baseline: Option<Lot>,
    /// Positions of the lot's rings.
    pub floorplan: Option<Floorplan>,
}

impl Inputs {
    pub fn new(lot: Lot) -> Self {
        Self { lot, golden: None, baseline: None, floorplan: None }
    }

    /// With the same conditions in every input.
    pub fn harmonised(mut self) -> Result<Self, ScreenError> {
        let references = [(Role::Golden, self.golden.as_mut()), (Role::Baseline, self.baseline.as_mut())];
        let mut lots = Vec::new();
        for (group, lot) in [(Role::Lot, Some(&mut self.lot))].into_iter().chain(references) {
            if lot.as_ref().is_some_and(|lot| !lot.is_well_formed()) {
                return Err(ScreenError::NoReadings { group });
            }
            lots.extend(lot);
        }
        Lot::harmonise(&mut lots);
        Ok(self)
    }
}

/// The most that temperature and supply may change a clean chip's speed between readings or runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drift {
    percent: f64,
}

impl Drift {
    pub fn from_percent(percent: f64) -> Option<Self> {
        if (0.0..=50.0).contains(&percent) { Some(Self { percent }) } else { None }
    }

    pub fn percent(self) -> f64 {
        self.percent
    }

    pub(super) fn in_log_frequency(self) -> f64 {
        -(-self.percent / 100.0).ln_1p()
    }
}

impl Default for Drift {
    /// About 10 °C together with 1% of supply.
    fn default() -> Self {
        Self { percent: 2.0 }
    }
}

impl FromStr for Drift {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim_end_matches('%').parse().ok().and_then(Self::from_percent).ok_or("expected a percentage from 0 to 50")
    }
}
