//! What insertion needs to know of a clean design. It is measured once, for any number of Trojans.

use std::collections::HashSet;

use itertools::Itertools;
use laocoon_logic::{Access, Circuit, Connectivity, RandomRun, Scoap};
use laocoon_netlist::{NetId, Netlist};

use crate::builder::{NetlistBuilder, Signal};
use crate::cell_map::CellMap;

/// A net that a trigger may read, with its less likely value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tap {
    pub rare: Signal,
    /// In normal operation or with every input random, whichever is higher.
    pub probability: f64,
}

/// A clean design, ready to take Trojans.
pub struct Host<'a> {
    pub(crate) wiring: Connectivity<'a>,
    pub(crate) circuit: Circuit,
    pub(crate) scoap: Scoap,
    /// One net for each gate output that changes in normal operation, rarest first.
    pub(crate) taps: Vec<Tap>,
    /// Indices of the inputs that are no clock, reset or scan enable.
    pub(crate) data_inputs: Vec<usize>,
    pub(crate) clock: Option<NetId>,
    /// The nets that clocks, latch enables and asynchronous pins depend on.
    pub(crate) controlling: Vec<bool>,
    /// A copy of the design, with nothing added yet.
    pub(crate) builder: NetlistBuilder,
}

impl<'a> Host<'a> {
    pub fn new(netlist: &'a Netlist) -> Self {
        let wiring = Connectivity::new(netlist);
        let circuit = Circuit::new(&wiring);
        let logic = circuit.logic();
        let controls = circuit.controls();
        let [normal, free] = [true, false]
            .map(|normal_operation| circuit.activity(&RandomRun { normal_operation, ..RandomRun::default() }));
        let tap = |net| {
            let inverted = normal.probability(net) > 0.5;
            let [usual, otherwise] = [&normal, &free]
                .map(|activity| activity.ones(logic.net(net).inverted_if(inverted)) as f64 / activity.samples() as f64);
            if usual == 0.0 || normal.is_clock(net) {
                return None;
            }
            Some(Tap { rare: Signal { net, inverted }, probability: usual.max(otherwise) })
        };
        let mut seen = HashSet::new();
        let driven = wiring
            .order()
            .iter()
            .copied()
            .filter(|&net| has_plain_driver(&wiring, net) && seen.insert(logic.net(net).node()));
        let taps = driven.filter_map(tap).sorted_by(|a, b| a.probability.total_cmp(&b.probability)).collect();

        let control_nets = netlist.gates().flat_map(|gate| {
            let functions =
                netlist.cell_of(gate).states.iter().flat_map(|state| [&state.clock, &state.clear, &state.preset]);
            functions.flat_map(|function| function.pins()).map(move |pin| netlist.pins(gate)[pin])
        });
        let clock = controls.clocks.first().map(|clock| logic.inputs()[clock.input]);
        let running = controls
            .resets
            .first()
            .map(|reset| Signal { net: logic.inputs()[reset.input], inverted: reset.active_high });
        let mut copy = netlist.clone();
        let cell_map = CellMap::of(&mut copy);
        Self {
            scoap: Scoap::new(&wiring, Access::Ports),
            data_inputs: (0..netlist.inputs().count()).filter(|&input| controls.is_data(input)).collect(),
            controlling: wiring.cone(control_nets),
            builder: NetlistBuilder::new(copy, cell_map, clock, running),
            clock,
            taps,
            wiring,
            circuit,
        }
    }

    pub fn netlist(&self) -> &'a Netlist {
        self.wiring.netlist()
    }

    /// The host's named buses among these nets, each from its lowest bit, in the order of their names.
    pub(crate) fn buses(&self, nets: impl IntoIterator<Item = NetId>) -> Vec<Vec<NetId>> {
        let named_bit = |net| {
            let path = self.netlist().net_path(net);
            let (name, bit) = path.strip_suffix(']')?.rsplit_once('[')?;
            Some((name.to_owned(), bit.parse::<i32>().ok()?, net))
        };
        let bits = nets.into_iter().filter_map(named_bit).sorted().collect_vec();
        bits.chunk_by(|a, b| a.0 == b.0).map(|bus| bus.iter().map(|bit| bit.2).collect()).collect()
    }

    pub(crate) fn data_input_nets(&self) -> impl Iterator<Item = NetId> {
        self.data_inputs.iter().map(|&input| self.circuit.logic().inputs()[input])
    }

    /// The stored bits that change in normal operation.
    pub(crate) fn state_nets(&self) -> Vec<NetId> {
        let logic = self.circuit.logic();
        self.taps.iter().map(|tap| tap.rare.net).filter(|&net| logic.as_storage(logic.net(net)).is_some()).collect()
    }

    /// The circuit of an infected copy, run with the host's clocks and resets.
    pub(crate) fn circuit_of(&self, infected: &Netlist) -> Circuit {
        Circuit::with_controls(laocoon_logic::Logic::new(&Connectivity::new(infected)), self.circuit.controls().clone())
    }
}

/// One driver that never floats: other simulators see the same value there as ours does.
pub(crate) fn has_plain_driver(wiring: &Connectivity, net: NetId) -> bool {
    let always_drives = |gate| wiring.netlist().cell_of(gate).drives().all(|(_, drive)| !drive.is_tristate());
    net.is_wire() && matches!(wiring.drivers(net), [driver] if always_drives(driver.gate))
}
