//! A design's counts, ports, controls and wiring problems, by name.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use laocoon_netlist::{Area, CellKind, Direction, Location, Netlist, Origin};
use serde::Serialize;

use super::controls::Controls;
use super::problems::{Problem, ProblemKind, problems};
use crate::connectivity::Connectivity;
use crate::logic::Logic;

#[derive(Debug, Serialize)]
pub struct DesignSummary {
    pub design: String,
    /// Instances, after flattening.
    pub cells: usize,
    /// Gates that stand for operators and `always` blocks.
    pub implied_gates: usize,
    pub nets: usize,
    pub inputs: usize,
    pub outputs: usize,
    #[serde(rename = "stored_bits")]
    pub state_bits: usize,
    pub area: Option<f64>,
    pub ports: Vec<PortRow>,
    pub cell_types: Vec<CellRow>,
    pub clocks: Vec<ClockRow>,
    pub resets: Vec<ResetRow>,
    pub scan_chains: Vec<ChainRow>,
    pub problems: Vec<ProblemRow>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct PortRow {
    pub name: String,
    pub direction: Direction,
    pub width: usize,
}

#[derive(Debug, Serialize)]
pub struct CellRow {
    pub name: String,
    pub library: String,
    pub kind: CellKind,
    pub count: usize,
}

#[derive(Debug, Serialize)]
pub struct ClockRow {
    pub input: String,
    pub loads: usize,
}

#[derive(Debug, Serialize)]
pub struct ResetRow {
    pub input: String,
    pub active_high: bool,
    pub asynchronous: bool,
    pub loads: usize,
}

#[derive(Debug, Serialize)]
pub struct ChainRow {
    pub input: String,
    pub enable: String,
    pub active_high: bool,
    pub length: usize,
}

#[derive(Debug, Serialize)]
pub struct ProblemRow {
    pub kind: ProblemKind,
    pub nets: Vec<String>,
    pub gates: Vec<String>,
    pub locations: Vec<Location>,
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
            state_bits: logic.storage().len(),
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
}

fn cell_types(netlist: &Netlist) -> Vec<CellRow> {
    let mut counts = vec![0; netlist.cells().len()];
    for gate in netlist.gates().filter(|&gate| !netlist.is_implied(gate)) {
        counts[netlist.cell_id(gate).index()] += 1;
    }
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
