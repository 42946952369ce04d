//! The finished gate view.

use crate::annotations::Supply;
use crate::cell::CellKind;
use crate::netlist::{Gate, GateId, NetId, Netlist};

#[derive(Debug)]
pub(super) struct Lowered {
    pub netlist: Netlist,
    /// For each bit of the flat module.
    pub nets: Vec<Option<NetId>>,
    /// For each gate, its cell in the flat module.
    pub cells: Vec<u32>,
}

/// Drops the gates that operators made for bits which have no name and reach nothing, such as the upper bits of a sum.
pub(super) fn sweep(lowered: Lowered) -> Lowered {
    let Lowered { mut netlist, nets, cells } = lowered;
    let is_plain: Vec<_> = netlist.cells().map(|(_, cell)| cell.kind() == CellKind::Combinational).collect();
    let mut droppable_driver = vec![None; netlist.nets.len()];
    let mut keeps_gate = vec![false; netlist.gates.len()];
    let mut pending: Vec<NetId> = netlist.ports.iter().flat_map(|port| &port.nets).copied().collect();
    pending.extend(netlist.nets().filter(|net| !net.is_wire() || !netlist.nets[net.index()].name.is_empty()));
    pending.extend(netlist.annotations.supplies.iter().map(|supply| supply.net));
    for gate in netlist.gates() {
        let pins = netlist.pins(gate);
        // Such a gate's first pin is its output. A net's further drivers are kept.
        if netlist.is_implied(gate)
            && is_plain[netlist.cell_id(gate).index()]
            && droppable_driver[pins[0].index()].is_none()
        {
            droppable_driver[pins[0].index()] = Some(gate);
        } else {
            keeps_gate[gate.index()] = true;
            pending.extend(pins);
        }
    }
    let mut keeps_net = vec![false; netlist.nets.len()];
    while let Some(net) = pending.pop() {
        if !std::mem::replace(&mut keeps_net[net.index()], true)
            && let Some(gate) = droppable_driver[net.index()]
        {
            keeps_gate[gate.index()] = true;
            pending.extend(netlist.pins(gate));
        }
    }

    let mut renumbered = vec![None; netlist.nets.len()];
    let mut kept_nets = Vec::new();
    for index in (0..keeps_net.len()).filter(|&index| keeps_net[index]) {
        renumbered[index] = Some(NetId(kept_nets.len() as u32));
        kept_nets.push(netlist.nets[index]);
    }
    let kept = |net: &NetId| renumbered[net.index()].expect("the nets of ports and of kept gates are kept");
    let mut gates = Vec::new();
    let mut pins = Vec::new();
    let mut kept_cells = Vec::new();
    let mut supplies = std::mem::take(&mut netlist.annotations.supplies).into_iter().peekable();
    for gate in netlist.gates().filter(|gate| keeps_gate[gate.index()]) {
        while let Some(supply) = supplies.next_if(|supply| supply.gate == gate) {
            netlist.annotations.supplies.push(Supply {
                gate: GateId(gates.len() as u32),
                net: kept(&supply.net),
                ..supply
            });
        }
        gates.push(Gate { first_pin: pins.len() as u32, ..netlist.gates[gate.index()] });
        pins.extend(netlist.pins(gate).iter().map(kept));
        kept_cells.push(cells[gate.index()]);
    }
    netlist.ports.iter_mut().flat_map(|port| &mut port.nets).for_each(|net| *net = kept(net));
    netlist.gates = gates;
    netlist.pins = pins;
    netlist.nets = kept_nets;
    let nets = nets.into_iter().map(|net| renumbered[net?.index()]).collect();
    Lowered { netlist, nets, cells: kept_cells }
}
