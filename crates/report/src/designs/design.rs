//! What `inspect` shows of a netlist.

use laocoon_core::first_few;
use laocoon_logic::summary::{CellRow, ChainRow, DesignSummary, PortRow, ProblemRow, ResetRow};
use laocoon_netlist::Direction;

use crate::{DataTable, Document, Report, significant};

/// Rows of a table that people are shown; JSON has them all.
const SHOWN_ROWS: usize = 20;

fn facts(summary: &DesignSummary) -> Vec<(&'static str, String)> {
    let level = |active_high| if active_high { "high" } else { "low" };
    let listed = |items: Vec<String>| if items.is_empty() { "none".to_owned() } else { first_few(&items, 4) };
    let ports = |bits: usize, other: Direction| {
        let named = |port: &PortRow| {
            if port.width > 1 { format!("{} ({})", port.name, port.width) } else { port.name.clone() }
        };
        format!(
            "{bits} bits: {}",
            listed(summary.ports.iter().filter(|port| port.direction != other).map(named).collect())
        )
    };
    let mut facts = vec![("Cells", summary.cells.to_string())];
    if summary.implied_gates > 0 {
        facts.push(("Gates from expressions", summary.implied_gates.to_string()));
    }
    facts.extend([
        ("Nets", summary.nets.to_string()),
        ("Inputs", ports(summary.inputs, Direction::Output)),
        ("Outputs", ports(summary.outputs, Direction::Input)),
        ("Stored bits", summary.state_bits.to_string()),
    ]);
    facts.extend(summary.area.map(|area| ("Cell area", significant(area, 6))));
    if summary.state_bits > 0 {
        let reset = |reset: &ResetRow| {
            let timing = if reset.asynchronous { "asynchronous" } else { "synchronous" };
            format!("{} (active {}, {timing}, {} bits)", reset.input, level(reset.active_high), reset.loads)
        };
        let chain = |chain: &ChainRow| {
            format!("{} ({} bits, while {} is {})", chain.input, chain.length, chain.enable, level(chain.active_high))
        };
        facts.extend([
            (
                "Clocks",
                listed(summary.clocks.iter().map(|clock| format!("{} ({} bits)", clock.input, clock.loads)).collect()),
            ),
            ("Resets", listed(summary.resets.iter().map(reset).collect())),
            ("Scan chains", listed(summary.scan_chains.iter().map(chain).collect())),
        ]);
    }
    facts.push(("Wiring problems", summary.problems.len().to_string()));
    facts
}

impl Report for DesignSummary {
    fn document(&self) -> Document {
        let mut document = Document::new(format!("Design {}", self.design)).facts(facts(self)).warnings(&self.warnings);
        if !self.problems.is_empty() {
            let row = |problem: &ProblemRow| {
                [
                    problem.kind.description().into(),
                    first_few(&problem.nets, 2).into(),
                    first_few(&problem.gates, 2).into(),
                    first_few(&problem.locations, 2).into(),
                ]
            };
            let table = DataTable::new(["Problem", "Nets", "Gates", "Where"])
                .with_rows(self.problems.iter().take(SHOWN_ROWS).map(row));
            document = document.heading("Wiring problems").table(table);
        }
        if self.problems.len() > SHOWN_ROWS {
            document = document.paragraph(format!("The JSON form lists all {}.", self.problems.len()));
        }
        if self.cell_types.is_empty() { document } else { document.heading("Cells").table(self.csv()) }
    }

    fn csv(&self) -> DataTable {
        let row = |row: &CellRow| [(&row.name).into(), (&row.library).into(), row.kind.name().into(), row.count.into()];
        DataTable::new(["cell", "library", "kind", "count"]).with_rows(self.cell_types.iter().map(row))
    }
}
