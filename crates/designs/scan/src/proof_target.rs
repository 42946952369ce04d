//! What a proof aims at, in the gates of the design that it works on.

use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::words::{Bit, Module, Op};
use laocoon_netlist::{GateId, NetId};

use crate::describe::DescribedFinding;
use crate::design::Design;

pub(crate) struct Target {
    pub gates: Vec<GateId>,
    /// For each trigger, every copy of its condition: the literal that is true when it is on, and its net.
    pub triggers: Vec<Vec<(Lit, NetId)>>,
    /// Whether the rest of the design reads any of its nets.
    pub drives_host: bool,
}

impl Target {
    pub fn new(described: &DescribedFinding, design: &Design) -> Self {
        let drives_host = described.drives_host;
        let Some(words) = &described.words else {
            let triggers = described.triggers.iter().map(|&trigger| vec![trigger]).collect();
            return Self { gates: described.gates.clone(), triggers, drives_host };
        };
        let Design { netlist, circuit, .. } = design;
        let is_own =
            |&gate: &GateId| netlist.word_cell(gate).is_some_and(|cell| words.cells.binary_search(&cell).is_ok());
        let on_net = |&(bit, level): &(Bit, bool)| {
            let net = netlist.word_net(bit)?;
            let on = circuit.logic().net(net).inverted_if(!level);
            if on.is_constant() { None } else { Some((on, net)) }
        };
        let copies = |bits: &Vec<(Bit, bool)>| bits.iter().filter_map(on_net).unique_by(|&(on, _)| on).collect_vec();
        let triggers = words.triggers.iter().map(copies).filter(|copies| !copies.is_empty()).collect();
        Self { gates: netlist.gates().filter(is_own).collect(), triggers, drives_host }
    }
}

/// The design's registers, among which a proof looks for counters.
#[derive(Default)]
pub(crate) struct Registers {
    pub names: Vec<String>,
    /// Each from its least significant bit.
    pub words: Vec<Vec<Lit>>,
}

impl Registers {
    pub fn new(design: &Design) -> Self {
        let named = match design.netlist.flat_words() {
            Some(module) => of_rtl(design, module),
            None => of_netlist(design),
        };
        let (names, words) = named.into_iter().unzip();
        Self { names, words }
    }
}

fn of_rtl(design: &Design, module: &Module) -> Vec<(String, Vec<Lit>)> {
    let Design { netlist, circuit, .. } = design;
    let wires = module.wires.iter().into_group_map_by(|wire| (wire.scope, &wire.bits));
    let mut registers = Vec::new();
    for cell in module.cells.iter().filter(|cell| matches!(cell.op, Op::Register { .. })) {
        let nets = cell.output.iter().map_while(|&bit| netlist.word_net(bit)).collect_vec();
        let (Some(&lowest), Some(&highest)) = (nets.first(), nets.last()) else { continue };
        let holding = wires.get(&(cell.scope, &cell.output)).into_iter().flatten();
        let name = match holding.min_by_key(|wire| wire.direction.is_some()) {
            Some(wire) => module.path(wire.scope, &wire.name),
            None => format!("{{{} ... {}}}", netlist.net_path(highest), netlist.net_path(lowest)),
        };
        registers.push((name, nets.iter().map(|&net| circuit.logic().net(net)).collect()));
    }
    registers
}

/// Stored bits whose nets are a bus, or else whose instances are named as one: `count_reg[3]`.
fn of_netlist(design: &Design) -> Vec<(String, Vec<Lit>)> {
    let netlist = design.netlist;
    let logic = design.circuit.logic();
    let in_bus = |path: String, lit: Lit| {
        let (bus, index) = path.strip_suffix(']')?.rsplit_once('[')?;
        Some((bus.to_owned(), index.parse::<i64>().ok()?, lit))
    };
    let bits = logic.storage().iter().filter_map(|bit| {
        let mut outputs = design.driven_by(bit.gate).filter(|&net| logic.net(net).node() == bit.value.node());
        let by_net = outputs.find_map(|net| in_bus(netlist.net_path(net), logic.net(net)));
        by_net.or_else(|| in_bus(netlist.gate_path(bit.gate), bit.value))
    });
    let bits = bits.sorted().collect_vec();
    let buses = bits.chunk_by(|a, b| a.0 == b.0);
    buses.map(|bus| (bus[0].0.clone(), bus.iter().map(|&(_, _, lit)| lit).collect())).collect()
}
