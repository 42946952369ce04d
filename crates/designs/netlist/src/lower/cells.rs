//! Lowers a flat module's cells, each after those that feed it, so that constants spread.

use std::sync::Arc;

use foldhash::HashMap;

use super::bound::{Bound, BoundCell};
use super::gates::{Gates, Origin, Stored};
use super::memory::{self, Write};
use super::names;
use super::plan::{self, MemoryPlan, Plan};
use super::sweep::{Lowered, sweep};
use crate::annotations::Supply;
use crate::cell::{self, Direction, Pin, Primitive};
use crate::netlist::{NetId, Netlist, Port};
use crate::words::{Bit, Cell, Design, Module, Op, Span, Trigger, Word};

#[derive(Clone, Copy, PartialEq)]
enum Driver {
    None,
    /// The only one, and an operator: the bit takes whatever net the operator yields.
    Operator(u32),
    /// The bit has a net of its own.
    Other,
}

struct Lowering<'a> {
    flat: &'a Module,
    plan: &'a Plan,
    gates: Gates,
    nets: Vec<Option<NetId>>,
    drivers: Vec<Driver>,
    /// The nets or constants of each memory that becomes gates.
    contents: HashMap<usize, Vec<NetId>>,
    boxes: HashMap<(String, Vec<usize>), Arc<cell::Cell>>,
}

pub(super) fn lower(design: &Design, flat: &Module, bound: &Bound, plan: &Plan) -> Lowered {
    let mut netlist = Netlist::new(&flat.name);
    netlist.places.files.clone_from(&design.files);
    let mut nets = vec![None; flat.bit_count];
    nets[..Bit::CONSTANTS].copy_from_slice(&[NetId::ZERO, NetId::ONE, NetId::ZERO, NetId::ZERO].map(Some));
    let (drivers, contents, boxes) = Default::default();
    let mut this = Lowering { flat, plan, gates: Gates::new(netlist), nets, drivers, contents, boxes };
    this.drivers = this.find_drivers(bound);
    this.ports(|direction| direction != Direction::Output);
    for index in this.order() {
        this.enter(index, flat.cells[index].spans.first());
        let first_gate = this.gates.netlist.gates.len();
        match bound.0.get(&index) {
            Some(bound) => this.library_cell(bound),
            None => this.cell(&flat.cells[index]),
        }
        if !flat.cells[index].name.is_empty() || bound.0.contains_key(&index) {
            this.name_gates(first_gate, &flat.cells[index].name);
        }
    }
    for (index, memory) in plan.memories.iter().enumerate() {
        this.memory(index, memory);
    }
    this.gates.netlist.ports = this.ports(|_| true);
    let Lowering { mut gates, nets, .. } = this;
    names::name(&mut gates, flat, &nets);
    sweep(Lowered { netlist: gates.netlist, nets, cells: gates.cells })
}

impl Lowering<'_> {
    fn is_operator(&self, cell: &Cell) -> bool {
        match cell.op {
            Op::MemoryRead { memory } => !self.plan.memories[memory].stays_words,
            Op::Tristate | Op::Register { .. } | Op::MemoryWrite { .. } | Op::Box { .. } | Op::Instance { .. } => false,
            _ => !plan::is_too_large(cell),
        }
    }

    fn find_drivers(&self, bound: &Bound) -> Vec<Driver> {
        let mut drivers = vec![Driver::None; self.flat.bit_count];
        drivers[..Bit::CONSTANTS].fill(Driver::Other);
        let ports =
            self.flat.ports.iter().filter(|port| port.direction != Direction::Output).flat_map(|port| &port.bits);
        let pins = bound.0.values().flat_map(|bound| bound.cell.pins.iter().zip(&bound.pins));
        let box_outputs = pins.filter(|(pin, _)| pin.direction == Direction::Output || pin.drive.is_some());
        for bit in ports.chain(box_outputs.map(|(_, bit)| bit)) {
            drivers[bit.index()] = Driver::Other;
        }
        for (index, cell) in self.flat.cells.iter().enumerate().filter(|(index, _)| !bound.0.contains_key(index)) {
            let is_operator = self.is_operator(cell);
            for bit in &cell.output {
                let is_sole = drivers[bit.index()] == Driver::None;
                drivers[bit.index()] =
                    if is_operator && is_sole { Driver::Operator(index as u32) } else { Driver::Other };
            }
        }
        drivers
    }

    /// Depth first, with a stack of our own, since logic can be very deep.
    fn order(&self) -> Vec<usize> {
        let cells = &self.flat.cells;
        let mut seen = vec![false; cells.len()];
        let mut order = Vec::with_capacity(cells.len());
        let mut stack = Vec::new();
        for root in 0..cells.len() {
            if !std::mem::replace(&mut seen[root], true) {
                stack.push((root, cells[root].inputs.iter().flatten()));
            }
            while let Some((cell, inputs)) = stack.last_mut() {
                let unseen = inputs.find_map(|bit| match self.drivers[bit.index()] {
                    Driver::Operator(driver) if !seen[driver as usize] => Some(driver as usize),
                    _ => None,
                });
                if let Some(driver) = unseen {
                    seen[driver] = true;
                    stack.push((driver, cells[driver].inputs.iter().flatten()));
                } else {
                    order.push(*cell);
                    stack.pop();
                }
            }
        }
        order
    }

    fn enter(&mut self, cell: usize, span: Option<&Span>) {
        let line = span.map_or(0, |span| self.gates.netlist.places.add(span.file, span.line));
        self.gates.origin = Origin { cell: cell as u32, scope: self.flat.cells[cell].scope, line };
    }

    /// A bit that is read before it is driven, as on a loop, gets a net now.
    fn net(&mut self, bit: Bit) -> NetId {
        *self.nets[bit.index()].get_or_insert_with(|| self.gates.net())
    }

    fn word(&mut self, word: &[Bit]) -> Vec<NetId> {
        word.iter().map(|&bit| self.net(bit)).collect()
    }

    fn ports(&mut self, wanted: impl Fn(Direction) -> bool) -> Vec<Port> {
        let flat = self.flat;
        let port_wires = flat.wires.iter().filter(|wire| wire.scope == 0 && wire.direction.is_some());
        let ranges: HashMap<_, _> = port_wires.map(|wire| (&wire.name, wire.range)).collect();
        let mut ports = Vec::new();
        for port in flat.ports.iter().filter(|port| wanted(port.direction) && !port.bits.is_empty()) {
            // An input needs a net of its own even where the design ties it off.
            let is_cut_off = |bit: Bit| bit == Bit::FLOATING || (!bit.is_net() && port.direction == Direction::Input);
            let nets =
                port.bits.iter().map(|&bit| if is_cut_off(bit) { self.gates.net() } else { self.net(bit) }).collect();
            let plain = if port.bits.len() > 1 { Some((port.bits.len() as i32 - 1, 0)) } else { None };
            let range = ranges.get(&port.name).copied().flatten().or(plain);
            ports.push(Port { name: port.name.clone(), direction: port.direction, range, nets });
        }
        ports
    }

    fn cell(&mut self, cell: &Cell) {
        match cell.op {
            Op::MemoryRead { memory } if self.plan.memories[memory].stays_words => return,
            Op::MemoryWrite { .. } => return,
            _ if plan::is_too_large(cell) => return self.large_operator(cell),
            _ => {}
        }
        let inputs: Vec<_> = cell.inputs.iter().map(|word| self.word(word)).collect();
        let value = match &cell.op {
            Op::Register { trigger, initial } => return self.register(cell, &inputs, *trigger, initial),
            Op::Tristate => {
                for (&bit, &value) in cell.output.iter().zip(&inputs[0]) {
                    let output = self.net(bit);
                    self.gates.primitive(Primitive::Bufif1, &[output, value, inputs[1][0]]);
                }
                return;
            }
            &Op::MemoryRead { memory } => {
                self.allot_contents(memory);
                self.gates.read_memory(&self.flat.memories[memory], &self.contents[&memory], &inputs[0])
            }
            op => self.gates.operator(op, &inputs, cell.output.len()),
        };
        for (&bit, value) in cell.output.iter().zip(value) {
            if self.nets[bit.index()].is_none() && self.drivers[bit.index()] != Driver::Other {
                self.nets[bit.index()] = Some(value);
            } else {
                let output = self.net(bit);
                self.gates.primitive(Primitive::Buf, &[output, value]);
            }
        }
    }

    fn register(&mut self, cell: &Cell, inputs: &[Vec<NetId>], trigger: Trigger, initial: &Word) {
        let mut loads = Vec::new();
        let mut earlier = NetId::ZERO;
        for load in inputs[2..].chunks(2) {
            loads.push((self.gates.and_not(load[0][0], earlier), &load[1]));
            earlier = self.gates.or(earlier, load[0][0]);
        }
        for (index, &bit) in cell.output.iter().enumerate() {
            let mut stored = Stored {
                trigger,
                clock: inputs[1][0],
                next: inputs[0][index],
                clear: NetId::ZERO,
                preset: NetId::ZERO,
                starts_at_one: initial[index] == Bit::ONE,
            };
            for &(wins, value) in &loads {
                let clears = self.gates.and_not(wins, value[index]);
                let presets = self.gates.and(wins, value[index]);
                stored.clear = self.gates.or(stored.clear, clears);
                stored.preset = self.gates.or(stored.preset, presets);
            }
            let output = self.net(bit);
            self.gates.store(stored, output);
        }
    }

    fn library_cell(&mut self, bound: &BoundCell) {
        let pins: Vec<_> =
            bound.pins.iter().map(|&bit| if bit == Bit::FLOATING { NetId::OPEN } else { self.net(bit) }).collect();
        let gate = self.gates.instance(&bound.cell, &pins);
        for (pin, bit) in &bound.supplies {
            let supply = Supply { gate, pin: self.gates.netlist.keep_name(pin), net: self.net(*bit) };
            self.gates.netlist.annotations.supplies.push(supply);
        }
    }

    /// Makes the last of an instance's gates stand for it.
    fn name_gates(&mut self, first: usize, name: &str) {
        let netlist = &mut self.gates.netlist;
        let name = netlist.keep_name(name);
        if let Some(gate) = netlist.gates[first..].last_mut() {
            gate.name = name;
            gate.implied = false;
        }
    }

    /// Adds an opaque gate, for a memory or for an operator.
    fn add_box(&mut self, kind: String, name: &str, memory: bool, buses: &[(String, Direction, &Word)]) {
        let nets: Vec<_> = buses.iter().flat_map(|(_, _, word)| self.word(word)).collect();
        let widths = buses.iter().map(|(_, _, word)| word.len()).collect();
        let cell = self.boxes.entry((kind, widths)).or_insert_with_key(|(kind, _)| {
            let pins = buses.iter().flat_map(|(name, direction, word)| vec![Pin::new(name, *direction); word.len()]);
            let plain = cell::Cell::new(kind, cell::Origin::Library("words".into()), pins.collect());
            cell::Cell { opaque: Some("it is too large to make gates of".into()), memory, ..plain }.into()
        });
        let gate = self.gates.instance(cell, &nets);
        self.name_gates(gate.index(), name);
    }

    fn large_operator(&mut self, cell: &Cell) {
        let operator: String =
            format!("{:?}", cell.op).to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
        let buses = [
            ("A".to_owned(), Direction::Input, &cell.inputs[0]),
            ("B".to_owned(), Direction::Input, &cell.inputs[1]),
            ("Y".to_owned(), Direction::Output, &cell.output),
        ];
        self.add_box(format!("${operator}"), &cell.name, false, &buses);
    }

    fn allot_contents(&mut self, index: usize) {
        let initial = || memory::initial_bits(&self.flat.memories[index]).into_iter();
        self.contents.entry(index).or_insert_with(|| {
            if self.plan.memories[index].writes.is_empty() {
                initial().map(NetId::constant).collect()
            } else {
                initial().map(|_| self.gates.net()).collect()
            }
        });
    }

    fn memory(&mut self, index: usize, plan: &MemoryPlan) {
        let flat = self.flat;
        let memory = &flat.memories[index];
        let writes = || plan.writes.iter().map(|&write| &flat.cells[write]);
        let Some(&first_port) = plan.writes.first().or(plan.reads.first()) else { return };
        if plan.stays_words {
            self.enter(first_port, memory.span.as_ref());
            let mut buses = Vec::new();
            for (port, read) in plan.reads.iter().map(|&read| &flat.cells[read]).enumerate() {
                buses.push((format!("READ_ADDRESS{port}"), Direction::Input, &read.inputs[0]));
                buses.push((format!("READ_DATA{port}"), Direction::Output, &read.output));
            }
            for (port, write) in writes().enumerate() {
                let names = ["ADDRESS", "DATA", "ENABLE", "CLOCK"].map(|name| format!("WRITE_{name}{port}"));
                buses.extend(names.into_iter().zip(&write.inputs).map(|(name, word)| (name, Direction::Input, word)));
            }
            let name = memory::box_name(memory, writes().map(|write| plan::write_clock(write).0));
            self.add_box(name, &memory.name, true, &buses);
        } else if let Some(first) = writes().next() {
            self.enter(first_port, first.spans.first());
            self.allot_contents(index);
            let (trigger, clock) = plan::write_clock(first);
            let clock = self.net(clock);
            let port = |write: &Cell| {
                let [address, data, enables] = [0, 1, 2].map(|input| self.word(&write.inputs[input]));
                Write { address, data, enables }
            };
            let writes: Vec<_> = writes().map(port).collect();
            self.gates.write_memory(memory, &self.contents[&index], &writes, trigger, clock);
            names::name_memory(&mut self.gates.netlist, memory, &self.contents[&index]);
        }
    }
}
