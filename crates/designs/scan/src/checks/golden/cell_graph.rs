//! A netlist as a labelled graph with no names, and with buffers and inverters folded into its edges.

use itertools::Itertools;
use laocoon_logic::{Adjacency, Connectivity};
use laocoon_netlist::{Direction, GateId, NetId, Netlist};
use rayon::prelude::*;

use super::cell_function::{CellFunction, hash, pin_class};
use super::ports::PortPairs;

/// The distances over which the surroundings of two vertices are compared.
const DEPTHS: [usize; 6] = [1, 2, 3, 5, 8, 12];
/// A net with more readers than this is a clock or the like, and they say nothing of its driver.
const TELLING_READERS: usize = 32;

pub(super) type Vertex = u32;
pub(super) type Colours = [u16; DEPTHS.len()];

/// Where a net's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Source {
    pub vertex: Vertex,
    pub output: u16,
    pub inverted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge {
    pub label: u32,
    pub vertex: Vertex,
}

/// Each vertex's edges, in order.
fn sorted_edges(vertices: usize, mut all: Vec<(Vertex, Edge)>) -> Adjacency<Edge> {
    all.par_sort_unstable();
    Adjacency::from_pairs(vertices, || all.iter().map(|&(vertex, edge)| (vertex as usize, edge)))
}

/// The first vertices are the gates. Then come the nets that no one gate drives, and the output bits.
pub(super) struct CellGraph<'a> {
    pub wiring: &'a Connectivity<'a>,
    pub gates: Vec<GateId>,
    cell_functions: Vec<CellFunction>,
    /// `None` for a gate that is folded away.
    pub kinds: Vec<Option<u64>>,
    /// For each net.
    pub sources: Vec<Source>,
    pub first_output: Vertex,
    inputs: Adjacency<Edge>,
    readers: Adjacency<Edge>,
    /// Hashes of what lies upstream of each vertex, and downstream, at each depth.
    pub colours: [Vec<Colours>; 2],
}

impl<'a> CellGraph<'a> {
    /// `side` is this netlist's place in the pairs of `ports`.
    pub fn new(wiring: &'a Connectivity<'a>, ports: &PortPairs, side: usize) -> Self {
        let netlist = wiring.netlist();
        let cell_functions = netlist.cells().map(|(_, cell)| CellFunction::new(cell)).collect_vec();
        let function_of = |gate| &cell_functions[netlist.cell_id(gate).index()];
        let kind = |function: &CellFunction| if function.is_inert { None } else { Some(function.kind) };
        let mut kinds = netlist.gates().map(|gate| kind(function_of(gate))).collect_vec();
        let mut is_given = vec![false; netlist.nets().len()];
        for net in netlist.inputs() {
            is_given[net.index()] = true;
        }
        let mut sources: Vec<Option<Source>> = vec![None; netlist.nets().len()];
        let mut links = Vec::new();
        let rank = |gate, pin| function_of(gate).outputs.iter().position(|&output| output == pin).unwrap_or(0) as u16;
        for &net in wiring.order() {
            let drivers = wiring.drivers(net);
            let source = if let &[driver] = drivers
                && net.is_wire()
                && !is_given[net.index()]
            {
                // In a ring of inverters, the one that closes it stays.
                let passed = function_of(driver.gate).passes.and_then(|(pin, inverts)| {
                    let source = sources[netlist.pins(driver.gate)[pin].index()]?;
                    kinds[driver.gate.index()] = None;
                    Some(Source { inverted: source.inverted != inverts, ..source })
                });
                passed.unwrap_or(Source {
                    vertex: driver.gate.index() as Vertex,
                    output: rank(driver.gate, driver.pin()),
                    inverted: false,
                })
            } else {
                let vertex = kinds.len() as Vertex;
                let is_used =
                    !wiring.readers(net).is_empty() || !drivers.is_empty() || is_given[net.index()] || !net.is_wire();
                let constant = if net.is_wire() { None } else { Some(net) };
                kinds.push(if is_used { Some(hash(("net", constant))) } else { None });
                for driver in drivers {
                    links.push((
                        vertex,
                        Edge {
                            label: u32::from(rank(driver.gate, driver.pin())),
                            vertex: driver.gate.index() as Vertex,
                        },
                    ));
                }
                Source { vertex, output: 0, inverted: false }
            };
            sources[net.index()] = Some(source);
        }
        let sources = sources.into_iter().flatten().collect_vec();
        let input_nets = netlist.inputs().collect_vec();
        let output_nets = netlist.outputs().collect_vec();
        let first_output = kinds.len() as Vertex;
        kinds.resize(kinds.len() + output_nets.len(), Some(hash("output")));
        for (pair, places) in ports.inputs.iter().enumerate() {
            kinds[sources[input_nets[places[side]].index()].vertex as usize] = Some(hash(("input", pair)));
        }
        for (pair, places) in ports.outputs.iter().enumerate() {
            kinds[first_output as usize + places[side]] = Some(hash(("output", pair)));
        }

        for (vertex, net) in (first_output..).zip(output_nets) {
            let source = sources[net.index()];
            kinds[source.vertex as usize].get_or_insert(hash("net"));
            links.push((vertex, edge(0, source)));
        }
        for gate in netlist.gates().filter(|gate| kinds[gate.index()].is_some()) {
            let vertex = gate.index() as Vertex;
            let cell = netlist.cell_of(gate);
            let pins = netlist.pins(gate);
            links.extend(
                function_of(gate).inputs.iter().map(|&(pin, class)| (vertex, edge(class, sources[pins[pin].index()]))),
            );
            let is_hidden_output =
                |&pin: &usize| cell.opaque.is_some() && cell.pins[pin].direction == Direction::Output;
            for pin in (0..pins.len()).filter(is_hidden_output).filter(|&pin| pins[pin].is_wire()) {
                links.push((sources[pins[pin].index()].vertex, Edge { label: pin_class(cell, pin) as u32, vertex }));
            }
        }
        let reversed = links.iter().map(|&(to, Edge { label, vertex })| (vertex, Edge { label, vertex: to })).collect();
        let inputs = sorted_edges(kinds.len(), links);
        let readers = sorted_edges(kinds.len(), reversed);
        let colours = [colours(&kinds, &inputs, usize::MAX), colours(&kinds, &readers, TELLING_READERS)];
        Self {
            wiring,
            gates: netlist.gates().collect(),
            cell_functions,
            kinds,
            sources,
            first_output,
            inputs,
            readers,
            colours,
        }
    }

    pub fn netlist(&self) -> &'a Netlist {
        self.wiring.netlist()
    }

    pub fn function_of(&self, gate: GateId) -> &CellFunction {
        &self.cell_functions[self.netlist().cell_id(gate).index()]
    }

    /// In order.
    pub fn inputs(&self, vertex: Vertex) -> &[Edge] {
        self.inputs.of(vertex as usize)
    }

    /// In order.
    pub fn readers(&self, vertex: Vertex) -> &[Edge] {
        self.readers.of(vertex as usize)
    }

    pub fn vertices(&self) -> impl Iterator<Item = Vertex> {
        (0..).zip(&self.kinds).filter(|(_, kind)| kind.is_some()).map(|(vertex, _)| vertex)
    }

    pub fn gate(&self, vertex: Vertex) -> Option<GateId> {
        self.gates.get(vertex as usize).copied()
    }

    /// The buffer or inverter that drives a net: the gate, its input and whether it inverts.
    pub fn folded_driver(&self, net: NetId) -> Option<(GateId, NetId, bool)> {
        let gate =
            self.wiring.drivers(net).first().map(|pin| pin.gate).filter(|gate| self.kinds[gate.index()].is_none())?;
        let (pin, inverts) = self.function_of(gate).passes?;
        Some((gate, self.netlist().pins(gate)[pin], inverts))
    }
}

fn edge(class: u64, source: Source) -> Edge {
    Edge { label: hash((class, source.output, source.inverted)) as u32, vertex: source.vertex }
}

/// Weisfeiler and Leman's refinement, along one direction.
fn colours(kinds: &[Option<u64>], edges: &Adjacency<Edge>, most_edges: usize) -> Vec<Colours> {
    let mut colours = vec![Colours::default(); kinds.len()];
    let mut now = kinds.iter().map(|kind| kind.unwrap_or(0) as u32).collect_vec();
    for depth in 1..=DEPTHS[DEPTHS.len() - 1] {
        let refine = |vertex: usize| {
            let near = if edges.of(vertex).len() <= most_edges { edges.of(vertex) } else { &[] };
            let sum =
                near.iter().fold(0u64, |sum, edge| sum.wrapping_add(hash((edge.label, now[edge.vertex as usize]))));
            hash((kinds[vertex], sum)) as u32
        };
        now = (0..kinds.len()).into_par_iter().with_min_len(1 << 14).map(refine).collect();
        if let Ok(level) = DEPTHS.binary_search(&depth) {
            for (colours, &colour) in colours.iter_mut().zip(&now) {
                colours[level] = colour as u16;
            }
        }
    }
    colours
}
