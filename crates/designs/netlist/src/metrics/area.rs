//! The counts and the cell area of `report_area`.

use serde::Serialize;

use super::error::MetricsError;
use crate::cell::CellKind;
use crate::netlist::{NetId, Netlist, Unflattened};

/// Counted as Design Compiler counts: over every level of the hierarchy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Area {
    /// Port bits, of the top module and of every module instance.
    pub ports: u64,
    /// A net counts again in each module that it enters.
    pub nets: u64,
    /// Library cells, module instances, and a cell for each constant that a module uses.
    pub cells: u64,
    /// Flip-flops and latches; and the constants' cells, as in Design Compiler's report.
    pub sequential_cells: u64,
    /// The different cells and modules that the top module instantiates.
    pub references: u64,
    pub cell_area: f64,
}

impl Area {
    pub fn of(netlist: &Netlist) -> Result<Self, MetricsError> {
        let mut counts = vec![0u64; netlist.cells().len()];
        for gate in netlist.gates() {
            counts[netlist.cell_id(gate).index()] += 1;
        }
        let mut cell_area = 0.0;
        let mut sequential_cells = 0;
        for ((_, cell), &count) in netlist.cells().zip(&counts).filter(|(_, count)| **count > 0) {
            // Taps and fillers are often missing from Liberty files, which is harmless.
            let area = match cell.area {
                Some(area) => area,
                None if cell.kind() == CellKind::Physical => 0.0,
                None => return Err(MetricsError::lacking(cell)),
            };
            cell_area += count as f64 * area;
            sequential_cells += if cell.is_sequential() { count } else { 0 };
        }
        let (modules, Unflattened { port_bits, nets, constants, references }) = match netlist.unflattened {
            Some(unflattened) => (netlist.scopes.len() as u64 - 1, unflattened),
            None => (0, as_flat(netlist, &counts)),
        };
        let cells = netlist.gates().len() as u64 + modules + constants;
        Ok(Self {
            ports: port_bits,
            nets,
            cells,
            sequential_cells: sequential_cells + constants,
            references,
            cell_area,
        })
    }
}

/// For a netlist that was edited, and so has only one level.
fn as_flat(netlist: &Netlist, counts: &[u64]) -> Unflattened {
    let mut used = vec![false; netlist.nets().len()];
    for net in netlist.view().pins.iter().filter(|&&net| net != NetId::OPEN) {
        used[net.index()] = true;
    }
    let count = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count() as u64;
    Unflattened {
        port_bits: netlist.ports().iter().map(|port| port.nets.len() as u64).sum(),
        nets: count(&used),
        constants: count(&used[..2]),
        references: counts.iter().filter(|&&count| count > 0).count() as u64,
    }
}
