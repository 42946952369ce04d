//! Gates that change no function and only draw power: those that lead nowhere, and far more buffers than a net needs.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::reachable;
use laocoon_netlist::{CellKind, Direction, GateId, NetId};

use super::cell_graph::{CellGraph, Vertex};

/// A signal may have this many buffers and inverters, for a long wire or a hold time, and two more for each reader.
const REPEATERS: usize = 24;
/// Tools leave a few gates dangling: so many, and one in so many more.
const STRAYS: usize = 4;
const GATES_FOR_EACH_STRAY: usize = 2_000;

/// A netlist's idle gates: those that compute, and the buffers and inverters.
pub(super) struct Loads([Vec<GateId>; 2]);

impl Loads {
    pub fn new(graph: &CellGraph) -> Self {
        let netlist = graph.netlist();
        let source = |net: NetId| graph.sources[net.index()].vertex;
        let read_by = |gate| {
            let pins = netlist.cell_of(gate).pins.iter().zip(netlist.pins(gate));
            pins.filter(|(pin, _)| pin.direction != Direction::Output).map(|(_, &net)| net)
        };
        let mut is_used = vec![false; netlist.nets().len()];
        let mut pending = graph
            .vertices()
            .filter_map(|vertex| graph.gate(vertex))
            .flat_map(read_by)
            .chain(netlist.outputs())
            .collect_vec();
        while let Some(net) = pending.pop() {
            if !std::mem::replace(&mut is_used[net.index()], true) {
                pending.extend(graph.folded_driver(net).map(|(_, input, _)| input));
            }
        }
        // Spare cells are tied off, and a clock tree is balanced with dummy loads.
        let mut is_exempt = vec![false; graph.kinds.len()];
        for net in netlist.nets().filter(|net| !net.is_wire()) {
            is_exempt[source(net) as usize] = true;
        }
        for gate in netlist.gates() {
            let cell = netlist.cell_of(gate);
            is_exempt[gate.index()] = read_by(gate).next().is_none();
            for pin in cell.states.iter().flat_map(|state| state.clock.pins()) {
                is_exempt[source(netlist.pins(gate)[pin]) as usize] = true;
            }
        }

        let mut trees = HashMap::<Vertex, Vec<GateId>>::default();
        let mut repeaters = Vec::new();
        for net in netlist.nets().filter(|&net| !is_exempt[source(net) as usize]) {
            for driver in graph.wiring.drivers(net).iter().filter(|pin| graph.function_of(pin.gate).passes.is_some()) {
                if is_used[net.index()] {
                    trees.entry(source(net)).or_default().push(driver.gate)
                } else {
                    repeaters.push(driver.gate)
                }
            }
        }
        for (vertex, tree) in trees {
            repeaters.extend(tree.into_iter().skip(REPEATERS + 2 * graph.readers(vertex).len()));
        }
        repeaters.sort_unstable();

        let boxes = netlist.gates().filter(|&gate| netlist.cell_of(gate).kind() == CellKind::Opaque).map(GateId::index);
        let is_live = reachable(
            graph.kinds.len(),
            (graph.first_output as usize..graph.kinds.len()).chain(boxes),
            |vertex, pending| {
                pending.extend(graph.inputs(vertex as Vertex).iter().map(|edge| edge.vertex as usize));
            },
        );
        let switches = |&vertex: &Vertex| graph.inputs(vertex).iter().any(|edge| !is_exempt[edge.vertex as usize]);
        let dead = graph.vertices().filter(|&vertex| !is_live[vertex as usize]).filter(switches);
        Self([dead.filter_map(|vertex| graph.gate(vertex)).collect(), repeaters])
    }

    /// If the design has clearly more of either kind than the golden netlist: how many more, and its gates of that kind.
    pub fn beyond(self, golden: &Self, gates: usize) -> Option<(usize, Vec<GateId>)> {
        let surpluses =
            self.0.into_iter().zip(&golden.0).map(|(ours, theirs)| (ours.len().saturating_sub(theirs.len()), ours));
        surpluses.max().filter(|(surplus, _)| *surplus > STRAYS + gates / GATES_FOR_EACH_STRAY)
    }
}
