//! Area and power, in the terms of Design Compiler's reports: computed from a netlist, or read from those reports.

mod area;
mod power;
mod report;

use std::path::Path;

pub use area::Area;
pub use power::{Conditions, Power, PowerParts, loads_f};
use serde::Serialize;

use crate::netlist::Netlist;
use crate::simulate::Circuit;
use crate::source::ReadError;
use crate::structure::Connectivity;

/// Why a netlist has no area or power.
#[derive(Debug, thiserror::Error)]
pub enum FigureError {
    #[error("cell `{0}` has no area or power data; give the Liberty file that describes it with --lib")]
    Uncharacterised(String),
    #[error("`{0}` is a generic gate, with no area or power; map the design to a cell library first")]
    Unmapped(String),
    #[error("the clock period must be positive, and the input toggle rate between 0 and 1")]
    Conditions,
}

/// The figures of one design.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figures {
    pub design: String,
    pub area: Area,
    pub power: Power,
}

impl Figures {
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

    /// From a netlist that was read with its Liberty file.
    pub fn of(netlist: &Netlist, conditions: &Conditions) -> Result<Self, FigureError> {
        let area = Area::of(netlist)?;
        let wiring = Connectivity::new(netlist);
        let power = Power::of(&wiring, &Circuit::new(&wiring), conditions)?;
        Ok(Self { design: netlist.name().to_owned(), area, power })
    }

    /// From the output of `report_area` and `report_power`, in any order and in one file or several.
    /// Reports are paired by their folder and their `Design` line.
    pub fn from_reports(paths: &[impl AsRef<Path>]) -> Result<Vec<Self>, ReadError> {
        report::read(paths.iter().map(AsRef::as_ref))
    }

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

fn lacking(cell: &crate::Cell) -> FigureError {
    match cell.origin {
        crate::Origin::Primitive(_) | crate::Origin::Design => FigureError::Unmapped(cell.name.clone()),
        _ => FigureError::Uncharacterised(cell.name.clone()),
    }
}
