//! A design as one graph of ANDs, between its ports and the cells that no cover can make.

use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Connectivity, Graph, Lit, Logic, Node, Storage, reachable};
use laocoon_netlist::{Cell, Direction, GateId, NetId, Netlist, Port, Var};

use crate::cover::cover;
use crate::cuts;
use crate::error::SynthesisError;
use crate::fitting::Fitting;
use crate::gates::Gates;
use crate::instance::{self, Instance};
use crate::registers;
use crate::storage::StorageCells;

pub(crate) struct Design {
    name: String,
    graph: Graph,
    ports: Vec<(Port, Vec<Lit>)>,
    /// What stays although it may reach no output.
    kept: Vec<Lit>,
    /// Stored bits, tri-state buffers, macros, and an inverter in each loop. They drive the graph's leaves.
    instances: Vec<Instance>,
}

impl Design {
    /// `cells` has the smallest first.
    pub fn new(mut source: Netlist, cells: &[Arc<Cell>], gates: &Gates) -> Result<Self, SynthesisError> {
        let kept = source.kept_nets();
        let ports = source.ports().to_vec();
        let buffers = cut_out_tristates(&mut source);
        let logic = Logic::new(&Connectivity::new(&source));
        let kept_nodes: HashSet<_> = kept.iter().map(|&net| logic.net(net).node()).collect();
        let is_kept = logic.storage().iter().map(|bit| kept_nodes.contains(&bit.value.node())).collect_vec();
        let representatives = registers::representatives(&logic, &is_kept);
        let (graph, images) = registers::merged(&logic, &representatives);
        let carried = |net: NetId| logic.net(net).image(&images);
        let with_lits = |port: Port| {
            let lits = port.nets.iter().copied().map(carried).collect();
            (port, lits)
        };
        let mut design = Self {
            name: source.name().to_owned(),
            graph,
            ports: ports.into_iter().map(with_lits).collect(),
            kept: kept.into_iter().map(carried).collect(),
            instances: Vec::new(),
        };

        let mut storage = StorageCells::new(cells, gates.inverter.area.into());
        for (index, bit) in logic.storage().iter().enumerate() {
            if representatives[index] == Some(index) {
                let [value, clock, next, clear, preset] =
                    [bit.value, bit.clock, bit.next, bit.clear, bit.preset].map(|lit| lit.image(&images));
                let bit = Storage { value, clock, next, clear, preset, ..*bit };
                design.instances.push(storage.instance(bit, &mut design.graph)?);
            }
        }
        let tristate = cells.iter().find_map(Fitting::tristate);
        for (gate, pin, net) in buffers {
            let fitting = tristate.as_ref().ok_or(SynthesisError::LibraryLacksCell("a tri-state buffer"))?;
            let drive = source.cell_of(gate).pins[pin].drive.as_ref().expect("only driving pins are cut out");
            let read = |var| if let Var::Pin(pin) = var { carried(source.pins(gate)[pin]) } else { Lit::FALSE };
            let signals = [drive.floats(), drive.value()].map(|function| function.fold(&mut design.graph, &read));
            design.instances.push(fitting.instance(&signals, carried(net)));
        }
        for &(cut, value) in logic.feedback() {
            design.instances.push(Instance::of_gate(&gates.inverter, cut.image(&images), [!value.image(&images)]));
        }
        for gate in source.gates().filter(|&gate| source.cell_of(gate).opaque.is_some()) {
            let cell = source.cell_of(gate);
            if let (None, Some(reason)) = (cell.area, &cell.opaque) {
                return Err(SynthesisError::NeedsMacro { name: source.gate_path(gate), reason: reason.clone() });
            }
            let pins = source.pins(gate).iter().map(|&net| (net != NetId::OPEN).then(|| carried(net))).collect();
            design.instances.push(Instance { cell: cell.clone().into(), pins });
        }
        Ok(design.in_ands().without_repeats())
    }

    /// With each XOR as three ANDs, and each leaf upright where it is driven.
    fn in_ands(self) -> Self {
        let driven: HashSet<_> = self.instances.iter().flat_map(Instance::outputs).collect();
        self.rebuilt(|graph, index, node, images| match node {
            Node::Leaf => graph.leaf().inverted_if(driven.contains(&!Lit::of(index))),
            Node::And(a, b) => graph.and(a.image(images), b.image(images)),
            Node::Xor(a, b) => {
                let [a, b] = [a, b].map(|lit| lit.image(images));
                let (both, either) = (graph.and(a, b), graph.or(a, b));
                graph.and(either, !both)
            }
        })
    }

    /// With one node for those that are the same function of a few others.
    fn without_repeats(self) -> Self {
        let equivalents = cuts::equivalents(self.graph.nodes());
        self.rebuilt(|graph, index, node, images| match equivalents[index] {
            earlier if earlier.node() < index => earlier.image(images),
            _ => graph.copy(node, |lit| lit.image(images)).unwrap_or_else(|| graph.leaf()),
        })
    }

    /// `image` makes a node in the new graph, given its index and the literals there of the nodes before it.
    fn rebuilt(mut self, image: impl Fn(&mut Graph, usize, Node, &[Lit]) -> Lit) -> Self {
        let mut graph = Graph::default();
        let mut images = vec![Lit::FALSE];
        for (index, &node) in self.graph.nodes().iter().enumerate().skip(1) {
            images.push(image(&mut graph, index, node, &images));
        }
        let pins = self.instances.iter_mut().flat_map(|instance| instance.pins.iter_mut().flatten());
        let ports = self.ports.iter_mut().flat_map(|(_, lits)| lits);
        pins.chain(ports).chain(&mut self.kept).for_each(|lit| *lit = lit.image(&images));
        Self { graph, ..self }
    }

    /// What reaches a port, or is to be kept, in library cells.
    pub fn mapped(self, gates: &Gates) -> Netlist {
        let Self { name, graph, ports, kept, mut instances } = self;
        let nodes = graph.nodes();
        let mut roots = ports.iter().flat_map(|(_, lits)| lits).chain(&kept).copied().collect_vec();
        let drivers = instances.iter().flat_map(|instance| instance.outputs().map(move |lit| (lit.node(), instance)));
        let drivers = drivers.into_group_map();
        let live = reachable(nodes.len(), roots.iter().map(|lit| lit.node()), |node, pending| {
            pending.extend(nodes[node].operands().into_iter().flatten().map(Lit::node));
            pending.extend(drivers.get(&node).into_iter().flatten().flat_map(|driver| driver.lits()).map(Lit::node));
        });
        instances.retain(|instance| instance.outputs().any(|lit| live[lit.node()]));
        roots.extend(instances.iter().flat_map(Instance::lits));
        instances.extend(cover(nodes, &live, &roots, gates));
        instance::netlist(&name, ports, &instances, gates.buffer.as_ref())
    }
}

/// Makes an input of each net that tri-state pins drive, so that the logic ends there. Returns those pins and nets.
fn cut_out_tristates(netlist: &mut Netlist) -> Vec<(GateId, usize, NetId)> {
    let mut buffers = Vec::new();
    for gate in netlist.gates().filter(|&gate| !netlist.cell_of(gate).is_sequential()) {
        let pins = netlist.cell_of(gate).drives().filter(|(_, drive)| drive.is_tristate());
        buffers.extend(pins.map(|(pin, _)| (gate, pin, netlist.pins(gate)[pin])).filter(|(.., net)| net.is_wire()));
    }
    if !buffers.is_empty() {
        buffers.iter().for_each(|&(gate, pin, _)| netlist.connect(gate, pin, NetId::OPEN));
        let nets = buffers.iter().map(|&(.., net)| net).unique().collect();
        netlist.add_port(Port { name: String::new(), direction: Direction::Input, range: None, nets });
    }
    buffers
}
