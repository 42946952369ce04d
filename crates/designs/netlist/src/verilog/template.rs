//! One module as single bits and gates, ready to be stamped out for each of its instances.

use crate::annotations::Supply;
use crate::cell::Direction;
use crate::netlist::{Gate, Name, Net, NetId, Unflattened};
use crate::source::Line;

/// Its nets are numbered locally; the reserved ones keep their usual numbers.
#[derive(Default)]
pub(super) struct Template {
    pub nets: Vec<Net>,
    pub ports: Vec<TemplatePort>,
    pub gates: Vec<Gate>,
    pub pins: Vec<NetId>,
    pub children: Vec<Child>,
    pub aliases: Vec<Alias>,
    pub size: Size,
    pub supplies: Vec<Supply>,
    pub initial_values: Vec<(NetId, bool)>,
    /// The net of every `x`.
    pub unknown: Option<NetId>,
}

pub(super) struct TemplatePort {
    pub direction: Direction,
    pub range: Option<(i32, i32)>,
    pub nets: Vec<NetId>,
    pub signed: bool,
}

/// An instance of another module.
pub(super) struct Child {
    pub module: usize,
    pub name: Name,
    pub line: Line,
    /// What is on each bit of each of its ports.
    pub nets: Vec<NetId>,
}

/// `assign target = source`.
#[derive(Clone, Copy)]
pub(super) struct Alias {
    pub target: NetId,
    pub source: NetId,
    pub line: Line,
}

/// What one instance of a module adds when it is flattened, all levels below it included.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    /// Module instances count as gates here.
    pub gates: u64,
    pub nets: u64,
    pub pins: u64,
    pub depth: usize,
    pub unflattened: Unflattened,
}

impl Template {
    /// A module that only wraps one register, like the ISCAS `dff`: its instances are cells.
    pub fn is_register(&self, is_sequential: impl Fn(&Gate) -> bool) -> bool {
        self.children.is_empty() && matches!(&self.gates[..], [gate] if gate.implied && is_sequential(gate))
    }

    /// Fills in [`Self::size`], given that of each child. `placeholders` are nets that stand for no net.
    pub fn measure(&mut self, placeholders: &[NetId], size_of: impl Fn(usize) -> Size) {
        let port_bits = self.ports.iter().map(|port| port.nets.len() as u64).sum();
        let mut joined = Joins::new(self.nets.len());
        let mut used = vec![false; self.nets.len()];
        self.aliases.iter().for_each(|alias| joined.join(alias.target, alias.source));
        let child_nets = self.children.iter().flat_map(|child| &child.nets);
        for &net in self.pins.iter().chain(child_nets).chain(self.aliases.iter().map(|alias| &alias.target)) {
            used[joined.root(net).index()] = true;
        }
        placeholders.iter().chain(&[NetId::OPEN]).for_each(|net| used[net.index()] = false);
        let count = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count() as u64;
        let unflattened = Unflattened { port_bits, nets: count(&used), constants: count(&used[..2]), references: 0 };
        let (gates, pins) =
            (self.gates.len() + self.children.len(), self.pins.len() + self.aliases.len() + self.supplies.len());
        let mut size = Size {
            gates: gates as u64,
            nets: self.nets.len() as u64,
            pins: pins as u64 + port_bits,
            depth: 1,
            unflattened,
        };
        for child in self.children.iter().map(|child| size_of(child.module)) {
            size.gates += child.gates;
            size.nets += child.nets - NetId::RESERVED as u64;
            size.pins += child.pins;
            size.depth = size.depth.max(child.depth + 1);
            size.unflattened.port_bits += child.unflattened.port_bits;
            size.unflattened.nets += child.unflattened.nets;
            size.unflattened.constants += child.unflattened.constants;
        }
        self.size = size;
    }
}

/// Sets of nets that are one wire, each named by its source.
pub(super) struct Joins(Vec<NetId>);

impl Joins {
    pub fn new(nets: usize) -> Self {
        Self((0..nets as u32).map(NetId).collect())
    }

    #[inline]
    pub fn root(&mut self, mut net: NetId) -> NetId {
        while self.0[net.index()] != net {
            self.0[net.index()] = self.0[self.0[net.index()].index()];
            net = self.0[net.index()];
        }
        net
    }

    /// Reserved nets stay the roots of their sets.
    pub fn join(&mut self, target: NetId, source: NetId) {
        let (target, source) = (self.root(target), self.root(source));
        if target.is_wire() {
            self.0[target.index()] = source;
        }
    }
}
