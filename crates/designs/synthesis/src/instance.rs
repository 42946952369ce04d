//! Library cells with literals on their pins, and the netlist that they make.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::{Cell, CellId, Direction, NetId, Netlist, Port};

use crate::gates::Match;

/// A cell drives no more pins than this. The library's tables of slew and energy end not far beyond.
const MOST_READERS: usize = 32;

pub(crate) struct Instance {
    pub cell: Arc<Cell>,
    /// `None` on a pin that is left open.
    pub pins: Vec<Option<Lit>>,
}

impl Instance {
    /// `inputs` has a literal for each of the match's.
    pub fn of_gate(gate: &Match, output: Lit, inputs: impl IntoIterator<Item = Lit>) -> Self {
        let mut pins = vec![None; gate.cell.pins.len()];
        pins[gate.output] = Some(output);
        for (input, lit) in gate.inputs.iter().zip(inputs) {
            pins[input.pin] = Some(lit);
        }
        Self { cell: gate.cell.clone(), pins }
    }

    pub fn outputs(&self) -> impl Iterator<Item = Lit> {
        let pins = self.cell.pins.iter().zip(&self.pins);
        pins.filter(|(pin, _)| pin.direction != Direction::Input).flat_map(|(_, lit)| *lit)
    }

    pub fn lits(&self) -> impl Iterator<Item = Lit> {
        self.pins.iter().flatten().copied()
    }
}

/// With a net for each literal and, if there is a `buffer`, a tree of them on each that has many readers.
pub(crate) fn netlist(
    name: &str,
    ports: Vec<(Port, Vec<Lit>)>,
    instances: &[Instance],
    buffer: Option<&Match>,
) -> Netlist {
    let mut netlist = Netlist::new(name);
    let mut nets = HashMap::from_iter([(Lit::FALSE, NetId::ZERO), (Lit::TRUE, NetId::ONE)]);
    let mut net_of = |netlist: &mut Netlist, lit: Lit| *nets.entry(lit).or_insert_with(|| netlist.add_net(""));
    for (port, lits) in ports {
        let nets = lits.into_iter().map(|lit| net_of(&mut netlist, lit)).collect();
        netlist.add_port(Port { nets, ..port });
    }
    let mut cells = HashMap::default();
    for Instance { cell, pins } in instances {
        let pins = pins.iter().map(|lit| lit.map_or(NetId::OPEN, |lit| net_of(&mut netlist, lit))).collect_vec();
        let cell = listed(cell, &mut cells, &mut netlist);
        netlist.add_gate(cell, "", &pins);
    }
    if let Some(buffer) = buffer {
        let cell = listed(&buffer.cell, &mut cells, &mut netlist);
        add_buffers(&mut netlist, buffer, cell);
    }
    netlist
}

fn listed<'a>(cell: &'a Arc<Cell>, ids: &mut HashMap<&'a str, CellId>, netlist: &mut Netlist) -> CellId {
    *ids.entry(&cell.name).or_insert_with(|| netlist.add_cell(cell.clone()))
}

/// The design's inputs get none, as they are taken to change in no time.
fn add_buffers(netlist: &mut Netlist, buffer: &Match, cell: CellId) {
    let mut readers = vec![Vec::new(); netlist.nets().len()];
    for gate in netlist.gates() {
        for pin in netlist.cell_of(gate).inputs() {
            readers[netlist.pins(gate)[pin].index()].push((gate, pin));
        }
    }
    netlist.inputs().for_each(|net| readers[net.index()].clear());
    for (net, mut readers) in netlist.nets().zip(readers).filter(|(net, _)| net.is_wire()) {
        while readers.len() > MOST_READERS {
            let give_buffer = |group: &[_]| {
                let mut pins = [net; 2];
                pins[buffer.output] = netlist.add_net("");
                group.iter().for_each(|&(gate, pin)| netlist.connect(gate, pin, pins[buffer.output]));
                (netlist.add_gate(cell, "", &pins), buffer.inputs[0].pin)
            };
            readers = readers.chunks(MOST_READERS).map(give_buffer).collect();
        }
    }
}
