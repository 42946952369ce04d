//! What `inspect` shows of a netlist.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use laocoon_core::first_few;
use laocoon_netlist::{
    Area, CellKind, Connectivity, Controls, Direction, Location, Logic, Netlist, Origin, Problem, ProblemKind, problems,
};
use serde::Serialize;

use crate::{DataTable, Document, Report, significant};

/// Rows of a table that people are shown; JSON has them all.
const SHOWN_ROWS: usize = 20;

#[derive(Debug, Serialize)]
pub struct DesignSummary {
    design: String,
    /// Instances, after flattening.
    cells: usize,
    /// Gates that stand for operators and `always` blocks.
    implied_gates: usize,
    nets: usize,
    inputs: usize,
    outputs: usize,
    stored_bits: usize,
    area: Option<f64>,
    ports: Vec<PortRow>,
    cell_types: Vec<CellRow>,
    clocks: Vec<ClockRow>,
    resets: Vec<ResetRow>,
    scan_chains: Vec<ChainRow>,
    problems: Vec<ProblemRow>,
    warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
struct PortRow {
    name: String,
    direction: Direction,
    width: usize,
}

#[derive(Debug, Serialize)]
struct CellRow {
    name: String,
    library: String,
    kind: CellKind,
    count: usize,
}

#[derive(Debug, Serialize)]
struct ClockRow {
    input: String,
    loads: usize,
}

#[derive(Debug, Serialize)]
struct ResetRow {
    input: String,
    active_high: bool,
    asynchronous: bool,
    loads: usize,
}

#[derive(Debug, Serialize)]
struct ChainRow {
    input: String,
    enable: String,
    active_high: bool,
    length: usize,
}

#[derive(Debug, Serialize)]
struct ProblemRow {
    kind: ProblemKind,
    nets: Vec<String>,
    gates: Vec<String>,
    locations: Vec<Location>,
}

impl ProblemRow {
    fn new(problem: &Problem, netlist: &Netlist) -> Self {
        Self {
            kind: problem.kind,
            nets: problem.nets.iter().map(|&net| netlist.net_path(net)).collect(),
            gates: problem.gates.iter().map(|&gate| netlist.gate_path(gate)).collect(),
            locations: problem.locations(netlist).into_iter().dedup().collect(),
        }
    }
}

impl DesignSummary {
    pub fn new(netlist: &Netlist) -> Self {
        let wiring = Connectivity::new(netlist);
        let logic = Logic::new(&wiring);
        let controls = Controls::find(netlist, &logic);
        let name = |input: usize| netlist.net_path(logic.inputs()[input]);
        let chains = controls.scan_enables.iter().flat_map(|scan| scan.chains.iter().map(move |chain| (scan, chain)));
        Self {
            design: netlist.name().to_owned(),
            cells: netlist.instance_count(),
            implied_gates: netlist.gates().len() - netlist.instance_count(),
            nets: netlist.nets().filter(|net| net.is_wire()).count(),
            inputs: netlist.inputs().count(),
            outputs: netlist.outputs().count(),
            stored_bits: logic.storage().len(),
            area: Area::of(netlist).ok().map(|area| area.cell_area).filter(|&area| area > 0.0),
            ports: netlist
                .ports()
                .iter()
                .map(|port| PortRow { name: port.name.clone(), direction: port.direction, width: port.nets.len() })
                .collect(),
            cell_types: cell_types(netlist),
            clocks: controls
                .clocks
                .iter()
                .map(|clock| ClockRow { input: name(clock.input), loads: clock.loads })
                .collect(),
            resets: controls
                .resets
                .iter()
                .map(|reset| ResetRow {
                    input: name(reset.input),
                    active_high: reset.active_high,
                    asynchronous: reset.asynchronous,
                    loads: reset.loads,
                })
                .collect(),
            scan_chains: chains
                .map(|(scan, chain)| ChainRow {
                    input: name(chain.input),
                    enable: name(scan.input),
                    active_high: scan.active_high,
                    length: chain.gates.len(),
                })
                .collect(),
            problems: problems(&wiring).iter().map(|problem| ProblemRow::new(problem, netlist)).collect(),
            warnings: netlist.notes().to_vec(),
        }
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let level = |active_high| if active_high { "high" } else { "low" };
        let listed = |items: Vec<String>| if items.is_empty() { "none".to_owned() } else { first_few(&items, 4) };
        let ports = |bits: usize, other: Direction| {
            let named = |port: &PortRow| {
                if port.width > 1 { format!("{} ({})", port.name, port.width) } else { port.name.clone() }
            };
            format!(
                "{bits} bits: {}",
                listed(self.ports.iter().filter(|port| port.direction != other).map(named).collect())
            )
        };
        let mut facts = vec![("Cells", self.cells.to_string())];
        facts.extend((self.implied_gates > 0).then(|| ("Gates from expressions", self.implied_gates.to_string())));
        facts.extend([
            ("Nets", self.nets.to_string()),
            ("Inputs", ports(self.inputs, Direction::Output)),
            ("Outputs", ports(self.outputs, Direction::Input)),
            ("Stored bits", self.stored_bits.to_string()),
        ]);
        facts.extend(self.area.map(|area| ("Cell area", significant(area, 6))));
        if self.stored_bits > 0 {
            let reset = |reset: &ResetRow| {
                let timing = if reset.asynchronous { "asynchronous" } else { "synchronous" };
                format!("{} (active {}, {timing}, {} bits)", reset.input, level(reset.active_high), reset.loads)
            };
            let chain = |chain: &ChainRow| {
                format!(
                    "{} ({} bits, while {} is {})",
                    chain.input,
                    chain.length,
                    chain.enable,
                    level(chain.active_high)
                )
            };
            facts.extend([
                (
                    "Clocks",
                    listed(self.clocks.iter().map(|clock| format!("{} ({} bits)", clock.input, clock.loads)).collect()),
                ),
                ("Resets", listed(self.resets.iter().map(reset).collect())),
                ("Scan chains", listed(self.scan_chains.iter().map(chain).collect())),
            ]);
        }
        facts.push(("Wiring problems", self.problems.len().to_string()));
        facts
    }
}

fn cell_types(netlist: &Netlist) -> Vec<CellRow> {
    let mut counts = vec![0; netlist.cells().len()];
    netlist
        .gates()
        .filter(|&gate| !netlist.is_implied(gate))
        .for_each(|gate| counts[netlist.cell_id(gate).index()] += 1);
    let mut merged = BTreeMap::new();
    for ((_, cell), count) in netlist.cells().zip(counts).filter(|(_, count)| *count > 0) {
        let library = match &cell.origin {
            Origin::Primitive(_) => "primitive",
            Origin::Design => "design",
            Origin::Library(name) => name,
            Origin::Unknown => "unknown",
        };
        *merged.entry((&cell.name, library, cell.kind())).or_insert(0) += count;
    }
    let rows = merged.into_iter().map(|((name, library, kind), count)| CellRow {
        name: name.clone(),
        library: library.to_owned(),
        kind,
        count,
    });
    rows.sorted_by_key(|row| Reverse(row.count)).collect()
}

impl Report for DesignSummary {
    fn document(&self) -> Document {
        let mut document =
            Document::new(format!("Design {}", self.design)).facts(self.facts()).warnings(&self.warnings);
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
            document = document.paragraph(format!("--format json lists all {}.", self.problems.len()));
        }
        if self.cell_types.is_empty() { document } else { document.heading("Cells").table(self.csv()) }
    }

    fn csv(&self) -> DataTable {
        let row = |row: &CellRow| [(&row.name).into(), (&row.library).into(), row.kind.name().into(), row.count.into()];
        DataTable::new(["cell", "library", "kind", "count"]).with_rows(self.cell_types.iter().map(row))
    }
}
