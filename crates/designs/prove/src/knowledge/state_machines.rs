//! The registers that synthesis may encode otherwise.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::Netlist;
use laocoon_netlist::words::{Bit, Cell, Module, Op};

use super::Version;

const WIDTHS: std::ops::RangeInclusive<usize> = 2..=128;
/// In a netlist, a wider bus is more likely to count or to hold data.
const WIDEST_BUS: usize = 16;

pub(super) fn find(version: Version) -> Vec<Vec<usize>> {
    let Some(module) = version.netlist.flat_words() else { return buses_with_feedback(version) };
    let drivers: HashMap<_, _> = module
        .cells
        .iter()
        .flat_map(|cell| cell.output.iter().enumerate().map(move |(offset, &bit)| (bit, (cell, offset))))
        .collect();
    let unknowns =
        module.ports.iter().filter(|port| port.name == Netlist::UNKNOWNS).flat_map(|port| &port.bits).collect();
    let stored = |bit: &Bit| Some(version.stored(version.lit(*bit)?)?.node());
    let registers = registers(module, &drivers).filter(|bits| takes_constants(bits, &drivers, &unknowns));
    registers.filter_map(|bits| bits.iter().map(stored).collect()).collect()
}

type Drivers<'a> = HashMap<Bit, (&'a Cell, usize)>;

fn registers<'a>(module: &'a Module, drivers: &Drivers) -> impl Iterator<Item = &'a [Bit]> {
    let is_stored = |bit: &Bit| drivers.get(bit).is_some_and(|(cell, _)| matches!(cell.op, Op::Register { .. }));
    let words = module.cells.iter().map(|cell| &cell.output[..]);
    words.filter(move |bits| WIDTHS.contains(&bits.len()) && bits.iter().all(is_stored))
}

/// Whether multiplexers choose its next value among constants and itself.
fn takes_constants(register: &[Bit], drivers: &Drivers, unknowns: &HashSet<&Bit>) -> bool {
    let mut seen: HashSet<_> = register.iter().copied().collect();
    let mut pending = register.iter().map(|bit| drivers[bit].0.inputs[0][drivers[bit].1]).collect_vec();
    let mut has_choice = false;
    while let Some(bit) = pending.pop() {
        if !bit.is_net() || unknowns.contains(&bit) || !seen.insert(bit) {
            continue;
        }
        let Some(&(cell, offset)) = drivers.get(&bit) else { return false };
        let arms = match cell.op {
            Op::Mux => vec![0, 1],
            Op::Case => [0].into_iter().chain(2..cell.inputs.len()).collect(),
            // A case statement that has become a table.
            Op::MemoryRead { .. } if cell.inputs[0].iter().any(|bit| register.contains(bit)) => Vec::new(),
            _ => return false,
        };
        has_choice = true;
        pending.extend(arms.into_iter().map(|arm| cell.inputs[arm][offset]));
    }
    has_choice
}

/// Narrow buses of stored bits, each of which depends on another.
fn buses_with_feedback(version: Version) -> Vec<Vec<usize>> {
    let Version { netlist, logic } = version;
    let member = |net| {
        let bit = version.stored(logic.net(net))?.node();
        Some((netlist.net_path(net).rsplit_once('[')?.0.to_owned(), bit))
    };
    let buses = netlist.nets().filter_map(member).unique_by(|(_, bit)| *bit).into_group_map();
    let narrow = buses.into_values().filter(|bits| (2..=WIDEST_BUS).contains(&bits.len())).sorted().collect_vec();
    let mut machines = Vec::new();
    // Each lane of a word follows one bit through the logic.
    for chunk in narrow.chunks(u128::BITS as usize / WIDEST_BUS) {
        let mut reached = vec![0u128; logic.nodes().len()];
        let lanes = || chunk.iter().zip((0..).step_by(WIDEST_BUS));
        for (bits, first) in lanes() {
            for (&bit, lane) in bits.iter().zip(first..) {
                reached[logic.storage()[bit].value.node()] = 1 << lane;
            }
        }
        for (node, operands) in logic.operators() {
            reached[node] = operands.map(Lit::node).iter().fold(0, |lanes, &operand| lanes | reached[operand]);
        }
        for (bits, first) in lanes() {
            let reads_another = |(place, &bit): (usize, &usize)| {
                reached[logic.storage()[bit].next.node()] >> first & ((1 << WIDEST_BUS) - 1) & !(1 << place) != 0
            };
            if bits.iter().enumerate().all(reads_another) {
                machines.push(bits.clone());
            }
        }
    }
    machines
}
