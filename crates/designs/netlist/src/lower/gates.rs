//! Adds single gates to a netlist, and none that a constant decides.

use std::sync::Arc;

use foldhash::HashMap;

use crate::cell::{Cell, Primitive, StateKind};
use crate::library::Library;
use crate::netlist::{CellId, Gate, GateId, Name, Net, NetId, Netlist};
use crate::source::Line;
use crate::words::Trigger;

/// Where the next gates come from.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    /// A place among the flat module's cells.
    pub cell: u32,
    pub scope: u32,
    pub line: Line,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    Primitive(Primitive),
    Multiplexer,
    Stored {
        trigger: Trigger,
        clears: bool,
        presets: bool,
    },
    /// By the cell's address.
    Given(usize),
}

/// The inputs of one flip-flop or latch.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub trigger: Trigger,
    pub clock: NetId,
    pub next: NetId,
    pub clear: NetId,
    pub preset: NetId,
    pub starts_at_one: bool,
}

pub(super) struct Gates {
    pub netlist: Netlist,
    pub origin: Origin,
    /// For each gate, its [`Origin::cell`].
    pub cells: Vec<u32>,
    /// Each stored bit's gate, and the net that carries its value.
    pub stored: Vec<(GateId, NetId)>,
    shapes: HashMap<Shape, CellId>,
    inverses: HashMap<NetId, NetId>,
}

impl Gates {
    pub fn new(netlist: Netlist) -> Self {
        let (origin, cells, stored, shapes, inverses) = Default::default();
        Self { netlist, origin, cells, stored, shapes, inverses }
    }

    pub fn net(&mut self) -> NetId {
        self.netlist.nets.push(Net { scope: self.origin.scope, line: self.origin.line, ..Net::default() });
        NetId(self.netlist.nets.len() as u32 - 1)
    }

    fn add(&mut self, shape: Shape, make: impl FnOnce() -> Arc<Cell>, pins: &[NetId]) -> GateId {
        let netlist = &mut self.netlist;
        let cell = *self.shapes.entry(shape).or_insert_with(|| netlist.add_cell(make()));
        let Origin { scope, line, .. } = self.origin;
        let first_pin = netlist.pins.len() as u32;
        netlist.gates.push(Gate { cell, first_pin, name: Name::default(), scope, line, implied: true });
        netlist.pins.extend(pins);
        self.cells.push(self.origin.cell);
        GateId(netlist.gates.len() as u32 - 1)
    }

    pub fn instance(&mut self, cell: &Arc<Cell>, pins: &[NetId]) -> GateId {
        self.add(Shape::Given(Arc::as_ptr(cell).addr()), || cell.clone(), pins)
    }

    /// The output comes first. Each primitive is used with one number of terminals.
    pub fn primitive(&mut self, primitive: Primitive, pins: &[NetId]) {
        let make = || primitive.cell(pins.len()).expect("the number of terminals suits the primitive").into();
        self.add(Shape::Primitive(primitive), make, pins);
    }

    fn binary(&mut self, primitive: Primitive, a: NetId, b: NetId) -> NetId {
        let output = self.net();
        self.primitive(primitive, &[output, a, b]);
        output
    }

    pub fn not(&mut self, a: NetId) -> NetId {
        if !a.is_wire() {
            return NetId::constant(a != NetId::ONE);
        }
        if let Some(&known) = self.inverses.get(&a) {
            return known;
        }
        let output = self.net();
        self.primitive(Primitive::Not, &[output, a]);
        self.inverses.extend([(a, output), (output, a)]);
        output
    }

    pub fn and(&mut self, a: NetId, b: NetId) -> NetId {
        match (a, b) {
            (NetId::ZERO, _) | (_, NetId::ZERO) => NetId::ZERO,
            (NetId::ONE, other) | (other, NetId::ONE) => other,
            _ if a == b => a,
            _ => self.binary(Primitive::And, a, b),
        }
    }

    pub fn or(&mut self, a: NetId, b: NetId) -> NetId {
        match (a, b) {
            (NetId::ONE, _) | (_, NetId::ONE) => NetId::ONE,
            (NetId::ZERO, other) | (other, NetId::ZERO) => other,
            _ if a == b => a,
            _ => self.binary(Primitive::Or, a, b),
        }
    }

    pub fn xor(&mut self, a: NetId, b: NetId) -> NetId {
        match (a, b) {
            (NetId::ZERO, other) | (other, NetId::ZERO) => other,
            (NetId::ONE, other) | (other, NetId::ONE) => self.not(other),
            _ if a == b => NetId::ZERO,
            _ => self.binary(Primitive::Xor, a, b),
        }
    }

    pub fn and_not(&mut self, a: NetId, b: NetId) -> NetId {
        if a == NetId::ZERO {
            return a;
        }
        let inverted = self.not(b);
        self.and(a, inverted)
    }

    pub fn mux(&mut self, select: NetId, low: NetId, high: NetId) -> NetId {
        match (select, low, high) {
            (NetId::ZERO, ..) => low,
            (NetId::ONE, ..) => high,
            _ if low == high => low,
            (_, NetId::ZERO, _) => self.and(select, high),
            (_, _, NetId::ONE) => self.or(select, low),
            (_, _, NetId::ZERO) => self.and_not(low, select),
            (_, NetId::ONE, _) => {
                let inverted = self.not(select);
                self.or(inverted, high)
            }
            _ => {
                let output = self.net();
                self.add(Shape::Multiplexer, || Cell::multiplexer().into(), &[output, select, low, high]);
                output
            }
        }
    }

    pub fn mux_word(&mut self, select: NetId, low: &[NetId], high: &[NetId]) -> Vec<NetId> {
        low.iter().zip(high).map(|(&low, &high)| self.mux(select, low, high)).collect()
    }

    /// A balanced tree of `join`.
    pub fn reduce(&mut self, terms: &[NetId], empty: NetId, join: fn(&mut Self, NetId, NetId) -> NetId) -> NetId {
        match terms {
            [] => empty,
            [only] => *only,
            _ => {
                let (low, high) = terms.split_at(terms.len() / 2);
                let low = self.reduce(low, empty, join);
                let high = self.reduce(high, empty, join);
                join(self, low, high)
            }
        }
    }

    pub fn any(&mut self, terms: &[NetId]) -> NetId {
        self.reduce(terms, NetId::ZERO, Self::or)
    }

    /// Every gate's stored bit starts at 0, so one that must start at 1 is stored inverted.
    /// `clear` and `preset` must never hold together.
    pub fn store(&mut self, mut bit: Stored, output: NetId) {
        let mut held = output;
        if bit.starts_at_one {
            held = self.net();
            self.primitive(Primitive::Not, &[output, held]);
            bit = Stored { next: self.not(bit.next), clear: bit.preset, preset: bit.clear, ..bit };
        }
        let clears = bit.clear != NetId::ZERO;
        let presets = bit.preset != NetId::ZERO;
        let shape = Shape::Stored { trigger: bit.trigger, clears, presets };
        let cell = match self.shapes.get(&shape) {
            Some(&known) => self.netlist.cells[known.index()].clone(),
            None => storage_cell(bit.trigger, clears, presets),
        };
        let net = |pin: &str| match pin {
            "Q" => held,
            "D" => bit.next,
            "R" if clears => bit.clear,
            "R" | "S" => bit.preset,
            _ => bit.clock,
        };
        let pins: Vec<_> = cell.pins.iter().map(|pin| net(&pin.name)).collect();
        let gate = self.add(shape, || cell, &pins);
        self.stored.push((gate, output));
    }
}

/// Cells that a written netlist can be read back with.
fn storage_cell(trigger: Trigger, clears: bool, presets: bool) -> Arc<Cell> {
    let (kind, family, polarity) = match trigger {
        Trigger::RisingEdge => (StateKind::FlipFlop, "DFF", 'P'),
        Trigger::FallingEdge => (StateKind::FlipFlop, "DFF", 'N'),
        Trigger::Level => (StateKind::Latch, "DLATCH", 'P'),
    };
    let name = match (clears, presets) {
        (false, false) => return Cell::register(kind, polarity == 'P').into(),
        (true, true) => format!("$_{family}SR_{polarity}PP_"),
        _ => format!("$_{family}_{polarity}P{}_", u8::from(presets)),
    };
    Library::built_in().iter().flat_map(|library| library.find(&name)).next().expect("Yosys's cells are built in")
}
