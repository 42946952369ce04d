//! A design as one graph of ANDs, between its ports and the cells that no cover can make.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Connectivity, Graph, Lit, Logic, Node, Storage, reachable};
use laocoon_netlist::{Cell, CellKind, Direction, GateId, NetId, Netlist, Port, StateKind, Var};

use crate::cover::{ByLit, Chosen, cover};
use crate::error::SynthesisError;
use crate::fitting::Fitting;
use crate::gates::{Gates, Match};
use crate::registers;

/// A library cell, and what each of its pins carries.
struct Instance {
    cell: Arc<Cell>,
    pins: Vec<Option<Lit>>,
}

impl Instance {
    fn of_gate(gate: &Match, output: Lit, inputs: impl IntoIterator<Item = (usize, Lit)>) -> Self {
        let mut pins = vec![None; gate.cell.pins.len()];
        inputs.into_iter().chain([(gate.output, output)]).for_each(|(pin, lit)| pins[pin] = Some(lit));
        Self { cell: gate.cell.clone(), pins }
    }

    fn outputs(&self) -> impl Iterator<Item = Lit> {
        self.cell
            .pins
            .iter()
            .zip(&self.pins)
            .filter(|(pin, _)| pin.direction != Direction::Input)
            .flat_map(|(_, lit)| *lit)
    }

    fn lits(&self) -> impl Iterator<Item = Lit> {
        self.pins.iter().flatten().copied()
    }
}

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

        let mut library = Fittings { cells, storage: HashMap::default() };
        for (index, bit) in logic.storage().iter().enumerate() {
            if representatives[index] == Some(index) {
                let [value, clock, next, clear, preset] =
                    [bit.value, bit.clock, bit.next, bit.clear, bit.preset].map(|lit| lit.image(&images));
                design.add_storage(Storage { value, clock, next, clear, preset, ..*bit }, &mut library)?;
            }
        }
        let tristate = cells.iter().find_map(Fitting::tristate);
        for (gate, pin, net) in buffers {
            let fitting = tristate.as_ref().ok_or(SynthesisError::LibraryLacksCell("a tri-state buffer"))?;
            let drive = source.cell_of(gate).pins[pin].drive.as_ref().expect("only driving pins are cut out");
            let read = |var| if let Var::Pin(pin) = var { carried(source.pins(gate)[pin]) } else { Lit::FALSE };
            let signals = [drive.floats(), drive.value()].map(|function| function.fold(&mut design.graph, &read));
            design.add(fitting, &signals, carried(net));
        }
        for &(cut, value) in logic.feedback() {
            let input = (gates.inverter.inputs[0].pin, !value.image(&images));
            design.instances.push(Instance::of_gate(&gates.inverter, cut.image(&images), [input]));
        }
        for gate in source.gates().filter(|&gate| source.cell_of(gate).opaque.is_some()) {
            let cell = source.cell_of(gate);
            if let (None, Some(reason)) = (cell.area, &cell.opaque) {
                return Err(SynthesisError::NeedsMacro { name: source.gate_path(gate), reason: reason.clone() });
            }
            let pins = source.pins(gate).iter().map(|&net| (net != NetId::OPEN).then(|| carried(net))).collect();
            design.instances.push(Instance { cell: cell.clone().into(), pins });
        }
        Ok(design.in_ands())
    }

    fn add(&mut self, fitting: &Fitting, signals: &[Lit], output: Lit) {
        self.instances.push(Instance { cell: fitting.cell.clone(), pins: fitting.pins(signals, output) });
    }

    fn add_storage(&mut self, bit: Storage, library: &mut Fittings) -> Result<(), SynthesisError> {
        let Storage { value, clock, next, clear, .. } = bit;
        let preset = self.graph.and(bit.preset, !clear);
        if bit.kind == StateKind::Latch {
            // A latch is cleared or preset by opening it.
            let forced = self.graph.or(clear, preset);
            let uncleared = self.graph.and(next, !clear);
            let signals = [self.graph.or(clock, forced), self.graph.or(uncleared, preset), Lit::FALSE, Lit::FALSE];
            let latch = library.storage(CellKind::Latch, false, false);
            self.add(&latch.ok_or(SynthesisError::LibraryLacksCell("a latch"))?, &signals, value);
            return Ok(());
        }
        let (clears, presets) = (clear != Lit::FALSE, preset != Lit::FALSE);
        if let Some(fitting) = library.storage(CellKind::FlipFlop, clears, presets) {
            self.add(&fitting, &[clock, next, clear, preset], value);
        } else if let Some(fitting) = library.storage(CellKind::FlipFlop, presets, clears) {
            // To clear a bit's inverse is to preset the bit.
            self.add(&fitting, &[clock, !next, preset, clear], !value);
        } else {
            return Err(SynthesisError::LibraryLacksCell(match (clears, presets) {
                (false, false) => "a flip-flop",
                (true, true) => "a flip-flop with both a clear and a preset",
                _ => "a flip-flop with a clear or a preset",
            }));
        }
        Ok(())
    }

    /// With each XOR as three ANDs, and each leaf upright where it is driven.
    fn in_ands(mut self) -> Self {
        let driven: HashSet<_> = self.instances.iter().flat_map(Instance::outputs).collect();
        let mut graph = Graph::default();
        let mut images = vec![Lit::FALSE];
        for (index, &node) in self.graph.nodes().iter().enumerate().skip(1) {
            let image = match node {
                Node::Leaf => graph.leaf().inverted_if(driven.contains(&!Lit::of(index))),
                Node::And(a, b) => graph.and(a.image(&images), b.image(&images)),
                Node::Xor(a, b) => {
                    let [a, b] = [a, b].map(|lit| lit.image(&images));
                    let (both, either) = (graph.and(a, b), graph.or(a, b));
                    graph.and(either, !both)
                }
            };
            images.push(image);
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
        let covering = cover(nodes, &live, &roots, gates).into_iter();
        instances.extend(covering.map(|Chosen { gate, output, inputs }| Instance::of_gate(gate, output, inputs)));

        let mut netlist = Netlist::new(name);
        let mut nets = ByLit::new(nodes.len(), None);
        (nets[Lit::FALSE], nets[Lit::TRUE]) = (Some(NetId::ZERO), Some(NetId::ONE));
        let mut net_of = |netlist: &mut Netlist, lit: Lit| *nets[lit].get_or_insert_with(|| netlist.add_net(""));
        for (port, lits) in ports {
            let nets = lits.into_iter().map(|lit| net_of(&mut netlist, lit)).collect();
            netlist.add_port(Port { nets, ..port });
        }
        let mut cell_ids = HashMap::default();
        for Instance { cell, pins } in &instances {
            let id = *cell_ids.entry(&cell.name).or_insert_with(|| netlist.add_cell(cell.clone()));
            let pins = pins.iter().map(|lit| lit.map_or(NetId::OPEN, |lit| net_of(&mut netlist, lit))).collect_vec();
            netlist.add_gate(id, "", &pins);
        }
        netlist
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

/// The smallest cell for each kind of stored bit, looked for once.
struct Fittings<'a> {
    cells: &'a [Arc<Cell>],
    storage: HashMap<(&'static str, bool, bool), Option<Fitting>>,
}

impl Fittings<'_> {
    fn storage(&mut self, kind: CellKind, clears: bool, presets: bool) -> Option<Fitting> {
        let find = || self.cells.iter().find_map(|cell| Fitting::storage(cell, kind, clears, presets));
        self.storage.entry((kind.name(), clears, presets)).or_insert_with(find).clone()
    }
}
