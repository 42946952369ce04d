//! Maps RTL and generic gates to the cells of a Liberty library, for the least area.
//!
//! Logic is covered with cells as it stands, and not restructured. A small change to a design so makes a small change
//! to its netlist, and a Trojan's area is not lost among the choices of an optimiser.

mod cover;
mod cuts;
mod design;
mod error;
mod fitting;
mod gates;
mod instance;
mod registers;
mod storage;

use std::sync::Arc;

use itertools::Itertools;
use laocoon_netlist::{Cell, Library, Netlist};

use crate::design::Design;
pub use crate::error::SynthesisError;
use crate::gates::Gates;

/// A memory of up to this many bits is made of flip-flops.
const MEMORY_BITS: usize = 1 << 18;

/// Whether the design has logic that no library cell has been chosen for.
pub fn needs_synthesis(netlist: &Netlist) -> bool {
    netlist.gates().map(|gate| netlist.cell_of(gate)).any(|cell| cell.is_generic() || cell.is_memory())
}

/// A flat netlist with the same ports and the same behaviour.
pub fn synthesise(netlist: &Netlist, libraries: &[Library]) -> Result<Netlist, SynthesisError> {
    let cells = smallest_first(libraries);
    let gates = Gates::new(&cells)?;
    let has_memories = netlist.cells().any(|(_, cell)| cell.is_memory());
    let source = if has_memories {
        netlist.with_memories_as_gates(MEMORY_BITS).map_err(|error| SynthesisError::Limit(error.problem.to_string()))?
    } else {
        netlist.clone()
    };
    let mut mapped = Design::new(source, &cells, &gates)?.mapped(&gates);
    mapped.name_controls(netlist.named_controls().clone());
    Ok(mapped)
}

/// By area, and then by the load that they put on their inputs.
fn smallest_first(libraries: &[Library]) -> Vec<Arc<Cell>> {
    let load = |cell: &Cell| cell.inputs().map(|pin| cell.pins[pin].capacitance_f).sum::<f64>();
    let cells = libraries.iter().flat_map(Library::cells_for_synthesis).cloned();
    cells.sorted_by(|a, b| area(a).total_cmp(&area(b)).then(load(a).total_cmp(&load(b)))).collect()
}

fn area(cell: &Cell) -> f64 {
    cell.area.unwrap_or_default()
}
