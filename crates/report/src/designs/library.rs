//! What `inspect` shows of cell libraries.

use itertools::Itertools;
use laocoon_netlist::{Cell, CellKind, Direction, Library};
use serde::Serialize;

use crate::{DataTable, Document, Report};

#[derive(Debug, Serialize)]
pub struct LibrarySummary {
    library: String,
    cells: usize,
    cell_types: Vec<CellRow>,
    warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
struct CellRow {
    name: String,
    kind: CellKind,
    area: Option<f64>,
    inputs: Vec<String>,
    outputs: Vec<String>,
}

impl LibrarySummary {
    pub fn new(libraries: &[Library]) -> Self {
        let cells = || libraries.iter().flat_map(Library::cells);
        let pins = |cell: &Cell, other| {
            cell.pins.iter().filter(|pin| pin.direction != other).map(|pin| pin.name.clone()).dedup().collect()
        };
        let row = |cell: &Cell| CellRow {
            name: cell.name.clone(),
            kind: cell.kind(),
            area: cell.area,
            inputs: pins(cell, Direction::Output),
            outputs: pins(cell, Direction::Input),
        };
        Self {
            library: libraries.iter().map(Library::name).join(", "),
            cells: cells().count(),
            cell_types: cells().map(row).collect(),
            warnings: cells()
                .filter_map(|cell| Some(format!("`{}` has no known function: {}", cell.name, cell.opaque.as_ref()?)))
                .collect(),
        }
    }
}

impl Report for LibrarySummary {
    fn document(&self) -> Document {
        let kinds = self.cell_types.iter().map(|row| row.kind).sorted().dedup_with_count();
        let kinds = kinds.map(|(count, kind)| format!("{count} {}", kind.name())).join(", ");
        Document::new(format!("Library {}", self.library))
            .facts([("Cells", format!("{}: {kinds}", self.cells))])
            .warnings(&self.warnings)
            .table(self.csv())
    }

    fn csv(&self) -> DataTable {
        let row = |row: &CellRow| {
            [
                (&row.name).into(),
                row.kind.name().into(),
                row.area.unwrap_or(f64::NAN).into(),
                row.inputs.join(" ").into(),
                row.outputs.join(" ").into(),
            ]
        };
        DataTable::new(["cell", "kind", "area", "inputs", "outputs"]).with_rows(self.cell_types.iter().map(row))
    }
}
