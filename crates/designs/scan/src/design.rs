//! A netlist made ready to examine.

use laocoon_logic::{Circuit, Connectivity};
use laocoon_netlist::{Direction, GateId, NetId, Netlist};

pub(crate) struct Design<'a> {
    pub netlist: &'a Netlist,
    pub wiring: Connectivity<'a>,
    pub circuit: Circuit,
}

impl<'a> Design<'a> {
    pub fn new(netlist: &'a Netlist) -> Self {
        let wiring = Connectivity::new(netlist);
        Self { netlist, circuit: Circuit::new(&wiring), wiring }
    }

    pub fn opaque_gates(&self) -> impl Iterator<Item = GateId> {
        self.netlist.gates().filter(|&gate| self.netlist.cell_of(gate).opaque.is_some())
    }

    pub fn read_by(&self, gate: GateId) -> impl Iterator<Item = NetId> {
        self.wires(gate, Direction::Output)
    }

    pub fn driven_by(&self, gate: GateId) -> impl Iterator<Item = NetId> {
        self.wires(gate, Direction::Input)
    }

    /// Whether it does more than pass a net on, invert it or give a constant.
    pub fn computes(&self, gate: GateId) -> bool {
        self.netlist.cell_of(gate).opaque.is_some() || self.driven_by(gate).any(|net| self.originates(gate, net))
    }

    /// The same, for one of the gate's outputs.
    pub fn originates(&self, gate: GateId, output: NetId) -> bool {
        let node = |net| self.circuit.logic().net(net).node();
        let is_passed_on = self.read_by(gate).any(|input| node(input) == node(output));
        node(output) != 0 && (self.netlist.cell_of(gate).is_sequential() || !is_passed_on)
    }

    fn wires(&self, gate: GateId, except: Direction) -> impl Iterator<Item = NetId> {
        let pins = self.netlist.cell_of(gate).pins.iter().zip(self.netlist.pins(gate));
        pins.filter(move |(pin, net)| pin.direction != except && net.is_wire()).map(|(_, &net)| net)
    }
}

/// The names of [`Netlist::inputs`] or of [`Netlist::outputs`]: the bits of the ports of any direction but this.
pub(crate) fn port_bits(netlist: &Netlist, except: Direction) -> Vec<String> {
    let ports = netlist.ports().iter().filter(|port| port.direction != except);
    ports.flat_map(|port| (0..port.nets.len()).map(|bit| port.bit_name(bit))).collect()
}
