//! The sums of `report_power`.

use std::ops::Add;

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct PowerParts {
    /// Spent inside cells when their pins change.
    pub internal_w: f64,
    /// Spent charging the nets that cells drive.
    pub switching_w: f64,
    pub leakage_w: f64,
}

impl PowerParts {
    pub fn dynamic_w(self) -> f64 {
        self.internal_w + self.switching_w
    }

    pub fn sum_w(self) -> f64 {
        self.dynamic_w() + self.leakage_w
    }
}

impl Add for PowerParts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            internal_w: self.internal_w + other.internal_w,
            switching_w: self.switching_w + other.switching_w,
            leakage_w: self.leakage_w + other.leakage_w,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Power {
    pub total: PowerParts,
    /// Of the cells that neither store a bit nor carry a clock.
    pub combinational: PowerParts,
}
