//! A structural module as it is written, before any name is looked up in another module or a library.

use std::ops::Range;

use foldhash::HashMap;

use crate::cell::{Direction, StateKind};
use crate::netlist::NetId;
use crate::source::Line;

/// The name of a cell, a module or a pin, or a text that instances share, as a number.
pub(super) type Symbol = u32;
/// An index into [`Module::wires`].
pub(super) type WireId = u32;

#[derive(Default)]
pub(super) struct Symbols<'a> {
    numbers: HashMap<&'a str, Symbol>,
    names: Vec<&'a str>,
}

impl<'a> Symbols<'a> {
    #[inline]
    pub fn intern(&mut self, name: &'a str) -> Symbol {
        *self.numbers.entry(name).or_insert_with(|| {
            self.names.push(name);
            self.names.len() as Symbol - 1
        })
    }

    pub fn name(&self, symbol: Symbol) -> &'a str {
        self.names[symbol as usize]
    }
}

#[derive(Default)]
pub(super) struct Module<'a> {
    pub name: &'a str,
    pub line: Line,
    /// Its source, to tell a repeated definition from a conflicting one.
    pub text: &'a str,
    /// Each port's outer name, which may be empty, and its nets.
    pub ports: Vec<(&'a str, Expr)>,
    pub wires: Vec<Wire<'a>>,
    pub instances: Vec<Instance<'a>>,
    pub connections: Vec<Connection>,
    pub assignments: Vec<Assignment>,
    /// The lines on which a constant had a name stuck to its front.
    pub mended: Vec<Line>,
    /// Whether a constant has an `x`.
    pub has_unknowns: bool,
    /// The lines that give a driver another strength than the usual one.
    pub strengths: Vec<Line>,
    /// The names that it instantiates.
    pub mentions: Vec<Symbol>,
}

impl Module<'_> {
    /// Ports and nothing else: the outline of a cell.
    pub fn is_stub(&self) -> bool {
        self.instances.is_empty() && self.assignments.is_empty()
    }
}

#[derive(Default)]
pub(super) struct Wire<'a> {
    pub name: &'a str,
    pub range: Option<(i32, i32)>,
    pub direction: Option<Direction>,
    pub line: Line,
    pub signed: bool,
    /// A `trireg`, which keeps its value while it floats.
    pub holds_charge: bool,
    /// A `tri1`, which is 1 while nothing drives it.
    pub pulled_up: bool,
    /// Its value at power-up, from its declaration or an `init` attribute.
    pub initial: Option<Expr>,
}

impl Wire<'_> {
    pub fn width(&self) -> usize {
        self.range.map_or(1, range_width)
    }
}

pub(super) fn range_width((left, right): (i32, i32)) -> usize {
    left.abs_diff(right) as usize + 1
}

pub(super) struct Instance<'a> {
    pub of: Symbol,
    pub name: &'a str,
    /// The indices of an array of instances.
    pub range: Option<(i32, i32)>,
    pub connections: Range<u32>,
    /// The text of its parameters by name.
    pub parameters: Option<Symbol>,
    /// Its `src` attribute.
    pub source: Option<Symbol>,
    pub line: Line,
}

pub(super) struct Connection {
    /// `None` where it is by position.
    pub pin: Option<Symbol>,
    pub expr: Expr,
}

pub(super) struct Assignment {
    pub target: Expr,
    pub value: Expr,
    /// For an assignment in an `always` block.
    pub clocking: Option<Clocking>,
    pub line: Line,
}

#[derive(Clone, Copy)]
pub(super) struct Clocking {
    pub clock: WireId,
    pub kind: StateKind,
    pub active_high: bool,
}

/// Small, as there is one for every pin.
pub(super) enum Expr {
    Empty,
    Wire(WireId),
    Select(WireId, i32, i32),
    /// `1'b0`, `1'b1` or `1'bz`.
    Bit(NetId),
    Compound(Box<Compound>),
}

pub(super) enum Compound {
    Literal(Literal),
    /// The parts from left to right, repeated.
    Concatenation(Vec<Expr>, usize),
    Not(Expr),
    Bitwise(Operator, Vec<Expr>),
    Reduce(Operator, Expr),
    Conditional([Expr; 3]),
}

impl From<Compound> for Expr {
    fn from(compound: Compound) -> Self {
        Self::Compound(Box::new(compound))
    }
}

pub(super) const UNKNOWN: NetId = NetId(u32::MAX);

pub(super) struct Literal {
    /// The digits that are written, from the lowest. `x` is [`UNKNOWN`], and `z` is [`NetId::OPEN`].
    pub bits: Vec<NetId>,
    /// `None` where the literal has no size, and so takes at least 32 bits. One with no digits, as `'1`, has one bit.
    pub size: Option<usize>,
    /// What the written digits are padded with.
    pub fill: NetId,
    pub signed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    And,
    Or,
    Xor,
}
