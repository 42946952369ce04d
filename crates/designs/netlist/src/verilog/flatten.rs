//! Stamps out the templates, and merges the nets that `assign` joins.

use foldhash::HashSet;
use itertools::Itertools;

use super::cells::CellTable;
use super::template::{Alias, Joins, Template};
use crate::annotations::Supply;
use crate::cell::{Direction, Primitive};
use crate::netlist::{Gate, GateId, Name, Net, NetId, Netlist, Port, Scope};
use crate::source::Fault;

const RESERVED: [NetId; NetId::RESERVED] = [NetId::ZERO, NetId::ONE, NetId::OPEN];

pub(super) fn flatten<'p>(
    templates: &[Template],
    top: usize,
    port_names: impl Iterator<Item = &'p str>,
    mut cells: CellTable,
) -> Result<Netlist, Fault> {
    let mut flattener = Flattener { netlist: &mut cells.netlist, templates, aliases: Vec::new(), unknowns: Vec::new() };
    let size = templates[top].size;
    flattener.netlist.gates.reserve(size.gates as usize);
    flattener.netlist.pins.reserve(size.pins as usize);
    let nets = flattener.stamp(&templates[top], 0, &[], None);
    let Flattener { aliases, unknowns, .. } = flattener;
    for (position, (name, port)) in
        port_names.zip(&templates[top].ports).enumerate().filter(|(_, (_, port))| !port.nets.is_empty())
    {
        let name = if name.is_empty() { format!("port${}", position + 1) } else { name.to_owned() };
        let nets = port.nets.iter().map(|net| nets[net.index()]).collect();
        cells.netlist.add_port(Port { name, direction: port.direction, range: port.range, nets });
    }
    let mut joins = join(&aliases, &mut cells)?;
    tie_off(&mut cells.netlist, &mut joins, &unknowns);
    renumber(&mut cells.netlist, joins);
    cells.finish()
}

struct Flattener<'a> {
    netlist: &'a mut Netlist,
    templates: &'a [Template],
    aliases: Vec<Alias>,
    unknowns: Vec<NetId>,
}

impl Flattener<'_> {
    /// Adds one instance, and returns the net for each of the template's. The hierarchy's depth is bounded.
    fn stamp(&mut self, template: &Template, scope: u32, outer: &[NetId], as_cell: Option<(Name, u32)>) -> Vec<NetId> {
        let mut nets = vec![NetId::OPEN; template.nets.len()];
        nets[..NetId::RESERVED].copy_from_slice(&RESERVED);
        let inner = template.ports.iter().flat_map(|port| port.nets.iter().map(|net| (net.index(), port.direction)));
        for ((inner, direction), &outer) in inner.zip(outer).filter(|(_, outer)| **outer != NetId::OPEN) {
            let (first, line) = (nets[inner], template.nets[inner].line);
            // One inner net can be on two ports.
            match (first, direction) {
                (NetId::OPEN, _) => nets[inner] = outer,
                (_, Direction::Input) => self.aliases.push(Alias { target: first, source: outer, line }),
                _ => self.aliases.push(Alias { target: outer, source: first, line }),
            }
        }
        for (net, declared) in
            nets.iter_mut().zip(&template.nets).skip(NetId::RESERVED).filter(|(net, _)| **net == NetId::OPEN)
        {
            *net = NetId(self.netlist.nets.len() as u32);
            self.netlist.nets.push(Net { scope, ..*declared });
        }
        self.unknowns.extend(template.unknown.map(|net| nets[net.index()]));
        let first_gate = self.netlist.gates.len() as u32;
        let annotations = &mut self.netlist.annotations;
        annotations
            .initial_values
            .extend(template.initial_values.iter().map(|&(net, value)| (nets[net.index()], value)));
        annotations.supplies.extend(template.supplies.iter().map(|supply| Supply {
            gate: GateId(first_gate + supply.gate.0),
            net: nets[supply.net.index()],
            ..*supply
        }));
        let first_pin = self.netlist.pins.len() as u32;
        self.netlist.pins.extend(template.pins.iter().map(|net| nets[net.index()]));
        self.netlist.gates.extend(template.gates.iter().map(|gate| {
            let gate = Gate { first_pin: first_pin + gate.first_pin, scope, ..*gate };
            as_cell.map_or(gate, |(name, line)| Gate { name, line, implied: false, ..gate })
        }));
        let renamed =
            |alias: &Alias| Alias { target: nets[alias.target.index()], source: nets[alias.source.index()], ..*alias };
        self.aliases.extend(template.aliases.iter().map(renamed));
        for child in &template.children {
            let outer: Vec<_> = child.nets.iter().map(|net| nets[net.index()]).collect();
            let template = &self.templates[child.module];
            if template.is_register(|gate| self.netlist.cell(gate.cell).is_sequential()) {
                self.stamp(template, scope, &outer, Some((child.name, child.line)));
            } else {
                self.netlist.scopes.push(Scope { parent: scope, name: child.name });
                self.stamp(template, self.netlist.scopes.len() as u32 - 1, &outer, None);
            }
        }
        nets
    }
}

/// An `assign` that is its target's only driver joins two nets. Any other becomes a buffer, so that the clash shows.
fn join(aliases: &[Alias], cells: &mut CellTable) -> Result<Joins, Fault> {
    let netlist = &cells.netlist;
    let mut joins = Joins::new(netlist.nets.len());
    if aliases.is_empty() {
        return Ok(joins);
    }
    let (mut drivers, mut floats) = (vec![0u8; netlist.nets.len()], vec![false; netlist.nets.len()]);
    let mut count = |net: NetId| drivers[net.index()] = drivers[net.index()].saturating_add(1);
    let inputs = netlist.ports.iter().filter(|port| port.direction == Direction::Input).flat_map(|port| &port.nets);
    inputs.chain(&RESERVED).chain(aliases.iter().map(|alias| &alias.target)).for_each(|&net| count(net));
    for gate in netlist.gates() {
        for (pin, drive) in netlist.cell_of(gate).drives() {
            count(netlist.pins(gate)[pin]);
            floats[netlist.pins(gate)[pin].index()] |= drive.is_tristate();
        }
    }
    let (sole, shared): (Vec<Alias>, Vec<Alias>) = aliases.iter().partition(|alias| drivers[alias.target.index()] == 1);
    sole.iter().for_each(|alias| joins.join(alias.target, alias.source));
    for Alias { target, source, line } in shared {
        // Tristate drivers that meet through `assign` form one bus.
        if floats[joins.root(source).index()] && target.is_wire() {
            joins.join(source, target);
        } else if joins.root(source) != joins.root(target) {
            let cell = cells.primitive(Primitive::Buf, 2, line)?;
            let gate = cells.netlist.add_gate(cell, "", &[target, source]).index();
            cells.netlist.gates[gate] = Gate { line, implied: true, ..cells.netlist.gates[gate] };
        }
    }
    Ok(joins)
}

/// Makes each `x` a 0, and notes where it was.
fn tie_off(netlist: &mut Netlist, joins: &mut Joins, unknowns: &[NetId]) {
    if unknowns.is_empty() {
        return;
    }
    let roots: HashSet<_> = unknowns.iter().map(|&net| joins.root(net)).filter(|net| net.is_wire()).collect();
    let mut places = |nets: &[NetId]| nets.iter().positions(|&net| roots.contains(&joins.root(net))).collect_vec();
    netlist.annotations.unknown_pins = places(&netlist.pins);
    for (port, nets) in netlist.ports.iter().map(|port| &port.nets).enumerate() {
        netlist.annotations.unknown_port_bits.extend(places(nets).into_iter().map(|bit| (port, bit)));
    }
    for &net in unknowns {
        joins.join(net, NetId::ZERO);
    }
}

/// Keeps one net of each set, and none that nothing is connected to.
fn renumber(netlist: &mut Netlist, mut joins: Joins) {
    let mut numbers = vec![NetId::OPEN; netlist.nets.len()];
    let Netlist { ports, pins, nets, annotations, .. } = netlist;
    // An operator's output has no name but the one that it is assigned to.
    for net in (NetId::RESERVED..nets.len()).map(|index| NetId(index as u32)) {
        let root = joins.root(net).index();
        if nets[root].name.is_empty() {
            nets[root] = nets[net.index()];
        }
    }
    let supplies = annotations.supplies.iter_mut().map(|supply| &mut supply.net);
    for net in ports.iter_mut().flat_map(|port| &mut port.nets).chain(pins.iter_mut()).chain(supplies) {
        *net = joins.root(*net);
        numbers[net.index()] = NetId::ZERO;
    }
    numbers[..NetId::RESERVED].copy_from_slice(&RESERVED);
    let mut kept = NetId::RESERVED;
    for (old, number) in
        numbers.iter_mut().enumerate().skip(NetId::RESERVED).filter(|(_, number)| **number != NetId::OPEN)
    {
        (*number, nets[kept]) = (NetId(kept as u32), nets[old]);
        kept += 1;
    }
    nets.truncate(kept);
    let supplies = annotations.supplies.iter_mut().map(|supply| &mut supply.net);
    for net in ports.iter_mut().flat_map(|port| &mut port.nets).chain(pins).chain(supplies) {
        *net = numbers[net.index()];
    }
    annotations.initial_values.retain_mut(|(net, _)| {
        *net = numbers[joins.root(*net).index()];
        net.is_wire()
    });
}
