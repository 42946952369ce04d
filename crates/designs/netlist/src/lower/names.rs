//! Gives nets, stored bits and scopes the names of the source.

use super::gates::Gates;
use crate::cell::Direction;
use crate::netlist::{Net, NetId, Netlist, Scope};
use crate::words::{Memory, Module, Wire, bit_index};

/// How poorly a wire names a net that several wires carry; the lowest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_no_top_input: bool,
    /// The wire's bit only equals the net, because a constant left its operator nothing to do.
    is_copy: bool,
    is_outside_driver_scope: bool,
    is_port: bool,
}

pub(super) fn name(gates: &mut Gates, flat: &Module, nets: &[Option<NetId>]) {
    let mut driving_cell = vec![None; flat.bit_count];
    for (index, cell) in flat.cells.iter().enumerate() {
        cell.output.iter().for_each(|bit| driving_cell[bit.index()] = Some(index as u32));
    }
    let netlist = &mut gates.netlist;
    let mut made_by = vec![None; netlist.nets.len()];
    for gate in netlist.gates() {
        for (pin, _) in netlist.cell_of(gate).drives() {
            made_by[netlist.pins(gate)[pin].index()] = Some(gates.cells[gate.index()]);
        }
    }
    let mut best: Vec<Option<Rank>> = vec![None; netlist.nets.len()];
    for wire in &flat.wires {
        let name = netlist.keep_name(&wire.name);
        let line = wire.span.map(|span| netlist.places.add(span.file, span.line));
        for (offset, bit) in wire.bits.iter().enumerate() {
            let Some(net) = nets[bit.index()].filter(|net| net.is_wire()) else { continue };
            let maker = made_by[net.index()];
            let rank = Rank {
                is_no_top_input: !is_top_input(wire),
                is_copy: maker != driving_cell[bit.index()],
                is_outside_driver_scope: maker.is_some_and(|cell| flat.cells[cell as usize].scope != wire.scope),
                is_port: wire.direction.is_some(),
            };
            let net = net.index();
            // A memory has named its own bits.
            if best[net].map_or(netlist.nets[net].name.is_empty(), |best| rank < best) {
                best[net] = Some(rank);
                let bit = wire.range.map(|range| bit_index(range, offset));
                netlist.nets[net] = Net { name, bit, scope: wire.scope, line: line.unwrap_or(netlist.nets[net].line) };
            }
        }
    }
    for scope in flat.scopes.iter().skip(1) {
        let name = netlist.keep_name(&scope.name);
        netlist.scopes.push(Scope { parent: scope.parent, name });
    }
    // As synthesis tools name them: `count_reg[3]`.
    for &(gate, net) in &gates.stored {
        let Net { name, bit, .. } = netlist.nets[net.index()];
        if netlist.gates[gate.index()].name.is_empty() && !name.is_empty() {
            let index = bit.map(|bit| format!("[{bit}]")).unwrap_or_default();
            let name = format!("{}_reg{index}", netlist.text(name));
            netlist.gates[gate.index()].name = netlist.keep_name(&name);
        }
    }
}

fn is_top_input(wire: &Wire) -> bool {
    wire.scope == 0 && wire.direction.is_some_and(|direction| direction != Direction::Output)
}

/// `name[address][bit]`
pub(super) fn name_memory(netlist: &mut Netlist, memory: &Memory, contents: &[NetId]) {
    let line = memory.span.map_or(0, |span| netlist.places.add(span.file, span.line));
    for (address, word) in (memory.first_address..).zip(contents.chunks(memory.width)) {
        let name = netlist.keep_name(&format!("{}[{address}]", memory.name));
        for (bit, net) in (0..).zip(word) {
            netlist.nets[net.index()] = Net { name, bit: Some(bit), scope: memory.scope, line };
        }
    }
}
