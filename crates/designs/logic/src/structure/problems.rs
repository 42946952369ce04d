//! Wiring that no finished design should have.

use laocoon_netlist::{CellKind, Direction, GateId, Location, NetId, Netlist};
use serde::{Deserialize, Serialize};

use crate::connectivity::Connectivity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    CombinationalLoop,
    /// It simulates as the OR of its drivers.
    MultiplyDriven,
    /// It simulates as 0.
    Undriven,
    /// It simulates as 0.
    OpenInput,
}

impl ProblemKind {
    pub fn description(self) -> &'static str {
        match self {
            Self::CombinationalLoop => "combinational loop",
            Self::MultiplyDriven => "net with several drivers",
            Self::Undriven => "undriven net",
            Self::OpenInput => "unconnected input pin",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub nets: Vec<NetId>,
    /// The gates on the loop, the drivers that clash, or the gates that read nothing.
    pub gates: Vec<GateId>,
}

impl Problem {
    /// Where each gate is; or, with no gate, where the net is declared.
    pub fn locations(&self, netlist: &Netlist) -> Vec<Location> {
        match self.gates[..] {
            [] => self.nets.iter().filter_map(|&net| netlist.net_location(net)).collect(),
            _ => self.gates.iter().filter_map(|&gate| netlist.gate_location(gate)).collect(),
        }
    }
}

/// Every problem, the gravest kind first.
pub fn problems(wiring: &Connectivity) -> Vec<Problem> {
    let netlist = wiring.netlist();
    let problem = |kind, nets: Vec<NetId>, mut gates: Vec<GateId>| {
        gates.sort_unstable();
        gates.dedup();
        Problem { kind, nets, gates }
    };
    let driving = |nets: &[NetId]| nets.iter().flat_map(|&net| wiring.drivers(net)).map(|driver| driver.gate).collect();
    let mut found: Vec<_> = wiring
        .loops()
        .iter()
        .map(|nets| problem(ProblemKind::CombinationalLoop, nets.clone(), driving(nets)))
        .collect();

    // Drivers from outside the gates, and whether the net may be driven from outside.
    let mut fixed = vec![0u8; netlist.nets().len()];
    let mut supplied = vec![false; netlist.nets().len()];
    let mut is_output = vec![false; netlist.nets().len()];
    let input_ports =
        netlist.ports().iter().filter(|port| port.direction == Direction::Input).flat_map(|port| &port.nets);
    input_ports
        .chain(&[NetId::ZERO, NetId::ONE])
        .for_each(|net| fixed[net.index()] = fixed[net.index()].saturating_add(1));
    netlist.inputs().chain(wiring.opaque_sources()).for_each(|net| supplied[net.index()] = true);
    netlist.outputs().for_each(|net| is_output[net.index()] = true);
    let needs_inputs: Vec<_> = netlist.cells().map(|(_, cell)| cell.kind() != CellKind::Physical).collect();

    for net in netlist.nets().filter(|&net| net != NetId::OPEN) {
        let drivers = wiring.drivers(net);
        let count = drivers.len() + usize::from(fixed[net.index()]);
        let floats = |driver: &crate::connectivity::PinRef| {
            netlist.cell_of(driver.gate).pins[driver.pin()].drive.as_ref().is_some_and(|drive| drive.is_tristate())
        };
        if count > 1 && (count > drivers.len() || !drivers.iter().all(floats)) {
            found.push(problem(ProblemKind::MultiplyDriven, vec![net], driving(&[net])));
        } else if count == 0 && !supplied[net.index()] {
            let readers: Vec<_> = wiring
                .readers(net)
                .iter()
                .map(|reader| reader.gate)
                .filter(|&gate| needs_inputs[netlist.cell_id(gate).index()])
                .collect();
            if !readers.is_empty() || is_output[net.index()] {
                found.push(problem(ProblemKind::Undriven, vec![net], readers));
            }
        }
    }
    for gate in netlist.gates().filter(|&gate| needs_inputs[netlist.cell_id(gate).index()]) {
        if netlist.cell_of(gate).inputs().any(|pin| netlist.pins(gate)[pin] == NetId::OPEN) {
            found.push(problem(ProblemKind::OpenInput, Vec::new(), vec![gate]));
        }
    }
    found.sort_by_key(|problem| (problem.kind, problem.gates.first().copied()));
    found
}
