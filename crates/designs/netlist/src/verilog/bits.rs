//! Expressions as single bits, with a gate implied for each operator. Widths follow IEEE 1364, section 5.4.

use std::iter::repeat;

use super::cells::CellTable;
use super::syntax::{Compound, Expr, Literal, Module, Operator, UNKNOWN, WireId, range_width};
use super::template::{Alias, Template};
use crate::cell::{Direction, Primitive};
use crate::limits;
use crate::netlist::{CellId, Gate, Name, Net, NetId, bit_index};
use crate::source::{Fault, Line, excerpt};

/// A template in the making.
pub(super) struct Bits<'m, 'a> {
    pub module: &'m Module<'a>,
    pub cells: &'m mut CellTable<'a>,
    pub template: Template,
    /// The line of the statement in hand.
    pub line: Line,
    /// The rightmost bit of each wire.
    first_bits: Vec<u32>,
}

impl<'m, 'a> Bits<'m, 'a> {
    pub fn new(module: &'m Module<'a>, cells: &'m mut CellTable<'a>) -> Result<Self, Fault> {
        let mut nets = vec![Net::default(); NetId::RESERVED];
        let mut first_bits = Vec::with_capacity(module.wires.len());
        cells.spend(module.wires.iter().map(|wire| wire.width()).sum(), module.line)?;
        for wire in &module.wires {
            first_bits.push(nets.len() as u32);
            let (name, line) = (cells.netlist.keep_name(wire.name), wire.line);
            let bit = |offset| wire.range.map(|range| bit_index(range, offset));
            nets.extend((0..wire.width()).map(|offset| Net { name, bit: bit(offset), scope: 0, line }));
        }
        Ok(Self { module, cells, template: Template { nets, ..Template::default() }, line: module.line, first_bits })
    }

    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::new(self.line, cause)
    }

    /// The wire that a declared bit belongs to.
    pub fn wire_of(&self, net: NetId) -> Option<&'m super::syntax::Wire<'a>> {
        let index = self.first_bits.partition_point(|&first| first <= net.0).checked_sub(1)?;
        let wire = &self.module.wires[index];
        (net.index() < self.first_bits[index] as usize + wire.width()).then_some(wire)
    }

    /// The rightmost bit of each wire whose name starts so.
    pub fn wires_named(&self, prefix: &str) -> Vec<NetId> {
        let wires = self.module.wires.iter().zip(&self.first_bits);
        wires.filter(|(wire, _)| wire.name.starts_with(prefix)).map(|(_, &first)| NetId(first)).collect()
    }

    /// Ties each `tri1` net to 1. One that anything could drive is refused, as a floating net reads as 0.
    pub fn pull_up(&mut self) -> Result<(), Fault> {
        if !self.module.wires.iter().any(|wire| wire.pulled_up) {
            return Ok(());
        }
        let template = &self.template;
        let mut driven = vec![false; template.nets.len()];
        let outputs = template.gates.iter().flat_map(|gate| {
            let pins = self.cells.netlist.cell(gate.cell).pins.iter().zip(&template.pins[gate.first_pin as usize..]);
            pins.filter(|(pin, _)| pin.direction != Direction::Input).map(|(_, net)| net)
        });
        let ports = template.ports.iter().flat_map(|port| &port.nets);
        let children = template.children.iter().flat_map(|child| &child.nets);
        for net in outputs.chain(ports).chain(children).chain(template.aliases.iter().map(|alias| &alias.target)) {
            driven[net.index()] = true;
        }
        for (wire, &first) in self.module.wires.iter().zip(&self.first_bits).filter(|(wire, _)| wire.pulled_up) {
            for target in (first..first + wire.width() as u32).map(NetId) {
                if driven[target.index()] {
                    let cause =
                        format!("`{}` is a `tri1` net, which is read only if it has no driver", excerpt(wire.name));
                    return Err(Fault::new(wire.line, cause));
                }
                self.template.aliases.push(Alias { target, source: NetId::ONE, line: wire.line });
            }
        }
        Ok(())
    }

    /// The net that stands for `x` until the design is flat.
    fn unknown(&mut self) -> NetId {
        let net = self.template.unknown.unwrap_or_else(|| self.new_net());
        *self.template.unknown.insert(net)
    }

    /// Notes the value at power-up of each wire that has one.
    pub fn initial_values(&mut self) -> Result<(), Fault> {
        for (index, wire) in self.module.wires.iter().enumerate() {
            let Some(initial) = &wire.initial else { continue };
            let values = (self.first_bits[index]..).map(NetId).zip(self.value(initial, wire.width())?);
            let given = values.filter(|(_, value)| [NetId::ZERO, NetId::ONE].contains(value));
            self.template.initial_values.extend(given.map(|(net, value)| (net, value == NetId::ONE)));
        }
        Ok(())
    }

    /// Whether any bit of a wire is 1.
    pub fn truth(&mut self, wire: WireId) -> Result<NetId, Fault> {
        let bits = self.own_value(&Expr::Wire(wire))?;
        self.combine(Operator::Or, &bits)
    }

    pub fn new_net(&mut self) -> NetId {
        self.template.nets.push(Net { line: self.line, ..Net::default() });
        NetId(self.template.nets.len() as u32 - 1)
    }

    /// A gate with no name is implied, unless it is `instantiated`.
    #[inline]
    pub fn add_gate(&mut self, cell: CellId, name: Name, instantiated: bool, pins: &[NetId]) {
        let first_pin = self.template.pins.len() as u32;
        self.template.gates.push(Gate { cell, first_pin, name, scope: 0, line: self.line, implied: !instantiated });
        self.template.pins.extend_from_slice(pins);
    }

    /// The output of a new gate whose first pin is its output.
    fn imply(&mut self, cell: CellId, inputs: &[NetId]) -> NetId {
        let output = self.new_net();
        self.add_gate(cell, Name::default(), false, &[&[output], inputs].concat());
        output
    }

    fn primitive(&mut self, primitive: Primitive, inputs: &[NetId]) -> Result<NetId, Fault> {
        let cell = self.cells.primitive(primitive, inputs.len() + 1, self.line)?;
        Ok(self.imply(cell, inputs))
    }

    fn combine(&mut self, operator: Operator, inputs: &[NetId]) -> Result<NetId, Fault> {
        let primitive = match operator {
            Operator::And => Primitive::And,
            Operator::Or => Primitive::Or,
            Operator::Xor => Primitive::Xor,
        };
        match inputs {
            [] => Err(self.fault("an operand has no bits")),
            [only] => Ok(*only),
            _ if inputs.len() < limits::TERMINALS => self.primitive(primitive, inputs),
            _ => {
                let parts = inputs.chunks(limits::TERMINALS - 1).map(|part| self.combine(operator, part));
                let parts = parts.collect::<Result<Vec<_>, _>>()?;
                self.combine(operator, &parts)
            }
        }
    }

    /// An expression's own width, and whether it is signed.
    fn shape(&self, expr: &Expr) -> (usize, bool) {
        let widest = |terms: &[Expr]| {
            terms.iter().map(|term| self.shape(term)).fold((0, true), |a, b| (a.0.max(b.0), a.1 && b.1))
        };
        match expr {
            Expr::Empty => (0, false),
            Expr::Bit(_) => (1, false),
            Expr::Wire(wire) => (self.module.wires[*wire as usize].width(), self.module.wires[*wire as usize].signed),
            Expr::Select(_, left, right) => (range_width((*left, *right)), false),
            Expr::Compound(compound) => match &**compound {
                Compound::Literal(literal) => {
                    let own = if literal.bits.is_empty() { 1 } else { literal.bits.len().max(32) };
                    (literal.size.unwrap_or(own), literal.signed)
                }
                Compound::Concatenation(parts, count) => {
                    let once = parts.iter().fold(0usize, |sum, part| sum.saturating_add(self.shape(part).0));
                    (once.saturating_mul(*count), false)
                }
                Compound::Not(inner) => self.shape(inner),
                Compound::Bitwise(_, terms) => widest(terms),
                Compound::Reduce(..) => (1, false),
                Compound::Conditional(parts) => widest(&parts[1..]),
            },
        }
    }

    pub fn width(&self, expr: &Expr) -> usize {
        self.shape(expr).0
    }

    /// The usual case of a connection, which needs no list: one plain bit, or none.
    #[inline]
    pub fn single(&self, expr: &Expr) -> Result<Option<NetId>, Fault> {
        Ok(match *expr {
            Expr::Empty => Some(NetId::OPEN),
            Expr::Bit(bit) => Some(bit),
            Expr::Wire(wire) if self.module.wires[wire as usize].range.is_none() => {
                Some(NetId(self.first_bits[wire as usize]))
            }
            Expr::Select(wire, left, right) if left == right => Some(self.bit(wire, left)?),
            _ => None,
        })
    }

    fn bit(&self, wire: WireId, index: i32) -> Result<NetId, Fault> {
        let declared = &self.module.wires[wire as usize];
        match declared.range {
            Some((left, right)) if (left.min(right)..=left.max(right)).contains(&index) => {
                Ok(NetId(self.first_bits[wire as usize] + index.abs_diff(right)))
            }
            Some((left, right)) => Err(self
                .fault(format!("`{}` is declared [{left}:{right}], and has no bit {index}", excerpt(declared.name)))),
            None => {
                Err(self
                    .fault(format!("`{}` is not declared as a bus, and has no bit {index}", excerpt(declared.name))))
            }
        }
    }

    /// The nets of something that can be assigned to, from the rightmost.
    pub fn target(&mut self, expr: &Expr) -> Result<Vec<NetId>, Fault> {
        let gates = self.template.gates.len();
        let nets = self.value(expr, self.width(expr))?;
        if self.template.gates.len() > gates
            || nets.iter().any(|&net| !net.is_wire() || Some(net) == self.template.unknown)
        {
            return Err(self.fault("expected nets here, not a constant or an expression"));
        }
        Ok(nets)
    }

    /// The expression's value, widened or cut to `width` bits, from the rightmost.
    pub fn value(&mut self, expr: &Expr, width: usize) -> Result<Vec<NetId>, Fault> {
        let (own_width, signed) = self.shape(expr);
        if own_width.max(width) > limits::BUS_BITS {
            return Err(self.fault(format!("this expression is wider than the limit of {} bits", limits::BUS_BITS)));
        }
        self.lower(expr, width, signed)
    }

    fn own_value(&mut self, expr: &Expr) -> Result<Vec<NetId>, Fault> {
        self.value(expr, self.width(expr))
    }

    fn lower(&mut self, expr: &Expr, width: usize, signed: bool) -> Result<Vec<NetId>, Fault> {
        let mut bits = match *expr {
            Expr::Empty => vec![NetId::OPEN; width],
            Expr::Bit(bit) => vec![bit],
            Expr::Wire(wire) => {
                (self.first_bits[wire as usize]..).take(self.width(expr).min(width)).map(NetId).collect()
            }
            Expr::Select(wire, left, right) => {
                let (low, high) = (self.bit(wire, right)?, self.bit(wire, left)?);
                if low > high {
                    let name = excerpt(self.module.wires[wire as usize].name);
                    return Err(
                        self.fault(format!("`{name}[{left}:{right}]` runs against the order of its declaration"))
                    );
                }
                (low.0..=high.0).take(width).map(NetId).collect()
            }
            Expr::Compound(ref compound) => self.compound(compound, width, signed)?,
        };
        self.cells.spend(bits.len().max(width), self.line)?;
        bits.resize(width, bits.last().copied().filter(|_| signed).unwrap_or(NetId::ZERO));
        Ok(bits)
    }

    fn compound(&mut self, compound: &Compound, width: usize, signed: bool) -> Result<Vec<NetId>, Fault> {
        match compound {
            Compound::Literal(Literal { bits, size, fill, .. }) => {
                let digits = bits.iter().chain(repeat(fill)).take(size.map_or(width, |size| size.min(width)));
                Ok(digits.map(|&digit| if digit == UNKNOWN { self.unknown() } else { digit }).collect())
            }
            Compound::Concatenation(parts, count) => {
                let mut once = Vec::new();
                for part in parts.iter().rev() {
                    once.extend(self.own_value(part)?);
                }
                Ok(once.repeat(*count))
            }
            Compound::Not(inner) => self
                .lower(inner, width, signed)?
                .into_iter()
                .map(|bit| self.primitive(Primitive::Not, &[bit]))
                .collect(),
            Compound::Bitwise(operator, terms) => {
                let terms = terms.iter().map(|term| self.lower(term, width, signed)).collect::<Result<Vec<_>, _>>()?;
                (0..width)
                    .map(|bit| self.combine(*operator, &terms.iter().map(|term| term[bit]).collect::<Vec<_>>()))
                    .collect()
            }
            Compound::Reduce(operator, inner) => {
                let inputs = self.own_value(inner)?;
                Ok(vec![self.combine(*operator, &inputs)?])
            }
            Compound::Conditional([condition, high, low]) => {
                let select = self.own_value(condition)?;
                let select = self.combine(Operator::Or, &select)?;
                let (high, low) = (self.lower(high, width, signed)?, self.lower(low, width, signed)?);
                low.into_iter().zip(high).map(|(low, high)| self.choose(select, low, high)).collect()
            }
        }
    }

    fn choose(&mut self, select: NetId, low: NetId, high: NetId) -> Result<NetId, Fault> {
        match (low, high) {
            (NetId::OPEN, _) => self.primitive(Primitive::Bufif1, &[high, select]),
            (_, NetId::OPEN) => self.primitive(Primitive::Bufif0, &[low, select]),
            _ => {
                let cell = self.cells.multiplexer();
                Ok(self.imply(cell, &[select, low, high]))
            }
        }
    }
}
