//! The area and power of one design, and its features.

use serde::Serialize;

use super::area::Area;
use super::power::Power;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DesignMetrics {
    pub design: String,
    pub area: Area,
    pub power: Power,
}

impl DesignMetrics {
    /// The eleven features of GAINESIS (Liakos et al., 2022, Table 1).
    pub const FEATURES: [&str; 11] = [
        "ports",
        "nets",
        "cells",
        "sequential_cells",
        "references",
        "net_switching_power_mw",
        "total_dynamic_power_mw",
        "combinational_switching_power_mw",
        "combinational_total_power_mw",
        "total_switching_power_mw",
        "total_power_mw",
    ];

    /// In the order of [`Self::FEATURES`].
    pub fn features(&self) -> [f64; 11] {
        let Area { ports, nets, cells, sequential_cells, references, .. } = self.area;
        let Power { total, combinational } = self.power;
        let counts = [ports, nets, cells, sequential_cells, references].map(|count| count as f64);
        let watts = [
            total.switching_w,
            total.dynamic_w(),
            combinational.switching_w,
            combinational.sum_w(),
            total.switching_w,
            total.sum_w(),
        ];
        std::array::from_fn(|index| counts.get(index).copied().unwrap_or_else(|| watts[index - counts.len()] * 1e3))
    }
}
