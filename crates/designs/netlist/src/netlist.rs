//! The flat circuit that every reader builds and every analysis borrows.

use std::sync::Arc;

use crate::cell::{Cell, Direction};
use crate::source::{Line, Location, SourceMap};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// Its place in a table that has a row for each.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id!(
    /// One wire. Nets that `assign` or a port joins are the same net.
    NetId
);
id!(
    /// One instance of a cell.
    GateId
);
id!(
    /// One type of cell, among those that a netlist uses.
    CellId
);

impl NetId {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
    /// On every pin that is left unconnected. It reads as 0, and nothing drives it.
    pub const OPEN: Self = Self(2);
    pub(crate) const RESERVED: usize = 3;

    pub fn constant(value: bool) -> Self {
        if value { Self::ONE } else { Self::ZERO }
    }

    /// Neither a constant nor [`Self::OPEN`].
    pub fn is_wire(self) -> bool {
        self.index() >= Self::RESERVED
    }
}

/// A port of the top module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    pub name: String,
    pub direction: Direction,
    /// The declared `[left:right]` of a bus.
    pub range: Option<(i32, i32)>,
    /// From the rightmost bit, the least significant.
    pub nets: Vec<NetId>,
}

impl Port {
    /// The declared index of `nets[offset]`, if the port is a bus.
    pub fn bit_index(&self, offset: usize) -> Option<i32> {
        self.range.map(|range| bit_index(range, offset))
    }

    pub fn bit_name(&self, offset: usize) -> String {
        self.bit_index(offset).map_or_else(|| self.name.clone(), |index| format!("{}[{index}]", self.name))
    }
}

pub(crate) fn bit_index((left, right): (i32, i32), offset: usize) -> i32 {
    if left >= right { right + offset as i32 } else { right - offset as i32 }
}

/// A piece of the netlist's one string of names.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Name {
    start: u32,
    len: u32,
}

impl Name {
    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Net {
    pub name: Name,
    pub bit: Option<i32>,
    pub scope: u32,
    pub line: Line,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    pub cell: CellId,
    pub first_pin: u32,
    /// Empty where the source gives none.
    pub name: Name,
    pub scope: u32,
    pub line: Line,
    pub implied: bool,
}

/// A module instance. Scope 0 is the top module.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scope {
    pub parent: u32,
    pub name: Name,
}

/// What flattening removes, counted over every module instance and the top module.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Unflattened {
    pub port_bits: u64,
    /// Nets that connect something, counted again in each module that they enter.
    pub nets: u64,
    /// One for each of 0 and 1 that a module ties something to.
    pub constants: u64,
    /// The different cells and modules that the top module instantiates.
    pub references: u64,
}

/// A flat gate-level circuit, with the names, hierarchy paths and lines of its source.
#[derive(Clone, Debug)]
pub struct Netlist {
    pub(crate) name: String,
    pub(crate) ports: Vec<Port>,
    pub(crate) cells: Vec<Arc<Cell>>,
    pub(crate) gates: Vec<Gate>,
    pub(crate) pins: Vec<NetId>,
    pub(crate) nets: Vec<Net>,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) names: String,
    pub(crate) sources: SourceMap,
    pub(crate) unflattened: Option<Unflattened>,
    pub(crate) notes: Vec<String>,
    pub(crate) has_unknowns: bool,
}

impl Netlist {
    /// An empty design.
    pub fn new(name: impl Into<String>) -> Self {
        let mut netlist = Self {
            name: name.into(),
            ports: Vec::new(),
            cells: Vec::new(),
            gates: Vec::new(),
            pins: Vec::new(),
            nets: Vec::new(),
            scopes: vec![Scope::default()],
            names: String::new(),
            sources: SourceMap::default(),
            unflattened: None,
            notes: Vec::new(),
            has_unknowns: false,
        };
        for reserved in ["1'b0", "1'b1", "1'bz"] {
            netlist.add_net(reserved);
        }
        netlist
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn ports(&self) -> &[Port] {
        &self.ports
    }

    /// What the reader did that the user should know of, such as leaving out an unused module.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Whether the source leaves some value open with an `x`, which reads as 0.
    pub fn has_unknowns(&self) -> bool {
        self.has_unknowns
    }

    /// The bits of the input and inout ports, in port order.
    pub fn inputs(&self) -> impl Iterator<Item = NetId> {
        self.port_bits_except(Direction::Output)
    }

    /// The bits of the output and inout ports, in port order.
    pub fn outputs(&self) -> impl Iterator<Item = NetId> {
        self.port_bits_except(Direction::Input)
    }

    fn port_bits_except(&self, direction: Direction) -> impl Iterator<Item = NetId> {
        self.ports.iter().filter(move |port| port.direction != direction).flat_map(|port| port.nets.iter().copied())
    }

    /// Every net, the three reserved ones first.
    pub fn nets(&self) -> impl ExactSizeIterator<Item = NetId> + Clone + use<> {
        (0..self.nets.len() as u32).map(NetId)
    }

    pub fn gates(&self) -> impl ExactSizeIterator<Item = GateId> + Clone + use<> {
        (0..self.gates.len() as u32).map(GateId)
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = (CellId, &Cell)> {
        self.cells.iter().enumerate().map(|(index, cell)| (CellId(index as u32), &**cell))
    }

    #[inline]
    pub fn cell(&self, cell: CellId) -> &Cell {
        &self.cells[cell.index()]
    }

    #[inline]
    pub fn cell_id(&self, gate: GateId) -> CellId {
        self.gates[gate.index()].cell
    }

    #[inline]
    pub fn cell_of(&self, gate: GateId) -> &Cell {
        self.cell(self.cell_id(gate))
    }

    /// The net on each of the cell's pins.
    #[inline]
    pub fn pins(&self, gate: GateId) -> &[NetId] {
        &self.pins[self.gates[gate.index()].first_pin as usize..][..self.cell_of(gate).pins.len()]
    }

    /// Whether the gate stands for an operator or an `always` block, and not for an instance.
    pub fn is_implied(&self, gate: GateId) -> bool {
        self.gates[gate.index()].implied
    }

    /// The number of cell instances, which leaves out implied gates.
    pub fn instance_count(&self) -> usize {
        self.gates.iter().filter(|gate| !gate.implied).count()
    }

    /// `outer/inner`. A gate with no name gets one from its cell and its number, such as `$nand2$17`.
    pub fn gate_path(&self, gate: GateId) -> String {
        let Gate { name, scope, .. } = self.gates[gate.index()];
        match self.text(name) {
            "" => self.path(scope, &format!("${}${}", self.cell_of(gate).name, gate.0)),
            name => self.path(scope, name),
        }
    }

    /// `outer/bus[3]`, by the name that the net has at its driver's end of any `assign`.
    pub fn net_path(&self, net: NetId) -> String {
        let Net { name, bit, scope, .. } = self.nets[net.index()];
        match (self.text(name), bit) {
            ("", _) => self.path(scope, &format!("${}", net.0)),
            (name, None) => self.path(scope, name),
            (name, Some(bit)) => format!("{}[{bit}]", self.path(scope, name)),
        }
    }

    /// Looks among the ports, then through every net.
    pub fn find_net(&self, path: &str) -> Option<NetId> {
        let in_port =
            |port: &Port| (0..port.nets.len()).find(|&bit| port.bit_name(bit) == path).map(|bit| port.nets[bit]);
        self.ports.iter().find_map(in_port).or_else(|| self.nets().find(|&net| self.net_path(net) == path))
    }

    pub fn gate_location(&self, gate: GateId) -> Option<Location> {
        self.sources.locate(self.gates[gate.index()].line)
    }

    /// Where the net is declared, or else first used.
    pub fn net_location(&self, net: NetId) -> Option<Location> {
        self.sources.locate(self.nets[net.index()].line)
    }

    pub fn add_net(&mut self, name: &str) -> NetId {
        let name = self.keep_name(name);
        self.nets.push(Net { name, ..Net::default() });
        NetId(self.nets.len() as u32 - 1)
    }

    pub fn add_cell(&mut self, cell: impl Into<Arc<Cell>>) -> CellId {
        self.cells.push(cell.into());
        CellId(self.cells.len() as u32 - 1)
    }

    /// # Panics
    /// Unless there is one net for each of the cell's pins.
    pub fn add_gate(&mut self, cell: CellId, name: &str, pins: &[NetId]) -> GateId {
        assert_eq!(pins.len(), self.cell(cell).pins.len(), "one net for each pin");
        let name = self.keep_name(name);
        self.gates.push(Gate { cell, first_pin: self.pins.len() as u32, name, scope: 0, line: 0, implied: false });
        self.pins.extend(pins);
        self.unflattened = None;
        GateId(self.gates.len() as u32 - 1)
    }

    pub fn add_port(&mut self, port: Port) {
        self.ports.push(port);
    }

    /// Moves one pin of a gate to another net.
    pub fn connect(&mut self, gate: GateId, pin: usize, net: NetId) {
        let (first, count) = (self.gates[gate.index()].first_pin as usize, self.pins(gate).len());
        self.pins[first..first + count][pin] = net;
    }

    /// Moves one bit of a port to another net.
    pub fn connect_port(&mut self, port: usize, bit: usize, net: NetId) {
        self.ports[port].nets[bit] = net;
    }

    pub(crate) fn keep_name(&mut self, name: &str) -> Name {
        let start = self.names.len() as u32;
        self.names.push_str(name);
        Name { start, len: name.len() as u32 }
    }

    fn text(&self, name: Name) -> &str {
        &self.names[name.start as usize..][..name.len as usize]
    }

    fn path(&self, mut scope: u32, leaf: &str) -> String {
        if scope == 0 {
            return leaf.to_owned();
        }
        let mut parts = vec![leaf];
        while scope != 0 {
            let Scope { parent, name } = self.scopes[scope as usize];
            parts.push(self.text(name));
            scope = parent;
        }
        parts.reverse();
        parts.join("/")
    }
}
