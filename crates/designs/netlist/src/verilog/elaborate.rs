//! Turns a module's statements into a [`Template`].

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::bits::Bits;
use super::cells::{CellTable, Outline, Slot};
use super::hierarchy::Hierarchy;
use super::syntax::{Assignment, Clocking, Compound, Connection, Expr, Instance, Module, Symbol, range_width};
use super::template::{Alias, Child, Template, TemplatePort};
use crate::annotations::Supply;
use crate::cell::{Direction, Primitive, StateKind};
use crate::limits;
use crate::netlist::{GateId, Name, NetId, bit_index};
use crate::source::{Fault, excerpt};

/// What an instantiated name stands for.
#[derive(Clone, Copy)]
enum Kind {
    Primitive(Primitive),
    Module(usize),
    /// With the empty module of that name, if there is one.
    Cell(Option<usize>),
}

struct Elaborator<'m, 'a> {
    bits: Bits<'m, 'a>,
    modules: &'m [Module<'a>],
    templates: &'m [Template],
    /// The position of each named port, for the modules met so far.
    port_positions: HashMap<usize, HashMap<&'a str, usize>>,
    /// The bits of the connections that the array in hand divides among its members.
    divided: HashMap<*const Expr, Vec<NetId>>,
    slots: Vec<Slot>,
    pins: Vec<NetId>,
}

/// `templates` must already hold those of the modules that this one instantiates.
pub(super) fn template<'a>(
    module: &Module<'a>,
    hierarchy: &Hierarchy<'a>,
    templates: &[Template],
    cells: &mut CellTable<'a>,
) -> Result<Template, Fault> {
    let kind = |&symbol: &Symbol| {
        let name = cells.symbols.name(symbol);
        let kind = match (hierarchy.find(name), Primitive::from_keyword(name)) {
            (Some(module), _) if !hierarchy.modules[module].is_stub() => Kind::Module(module),
            (None, Some(primitive)) => Kind::Primitive(primitive),
            // With no output, an empty module hides nothing.
            (Some(module), _)
                if !cells.knows(name)
                    && templates[module].ports.iter().all(|port| port.direction == Direction::Input) =>
            {
                Kind::Module(module)
            }
            (stub, _) => Kind::Cell(stub),
        };
        (symbol, kind)
    };
    let kinds: HashMap<_, _> = module.mentions.iter().map(kind).collect();
    let (port_positions, divided, slots, pins) = Default::default();
    let mut this = Elaborator {
        bits: Bits::new(module, cells)?,
        modules: &hierarchy.modules,
        templates,
        port_positions,
        divided,
        slots,
        pins,
    };
    this.ports()?;
    this.bits.template.gates.reserve(module.instances.len());
    for instance in &module.instances {
        this.bits.line = instance.line;
        let connections = &module.connections[instance.connections.start as usize..instance.connections.end as usize];
        this.instance(instance, kinds[&instance.of], connections)?;
    }
    let mut registered = vec![false; this.bits.template.nets.len()];
    for assignment in &module.assignments {
        this.bits.line = assignment.line;
        this.assignment(assignment, &mut registered)?;
    }
    this.bits.pull_up()?;
    this.bits.initial_values()?;
    // Design Compiler writes these names on the unused bits of a bus port.
    let placeholders = this.bits.wires_named("SYNOPSYS_UNCONNECTED");
    let mut template = this.bits.template;
    template.measure(&placeholders, |child| templates[child].size);
    let size = template.size;
    let past = [
        (size.gates, limits::GATES, "gates"),
        (size.nets, limits::NETS, "nets"),
        (size.pins, limits::PINS, "pins"),
        (size.depth as u64, limits::HIERARCHY as u64, "levels"),
    ];
    match past.iter().find(|(count, limit, _)| count > limit) {
        Some((count, limit, what)) => Err(Fault::limit(
            module.line,
            format!("module `{}` flattens to {count} {what}, past the limit of {limit}", excerpt(module.name)),
        )),
        None => Ok(template),
    }
}

/// One instance of an array of them; a plain instance is an array of one.
#[derive(Clone, Copy)]
struct Member {
    index: usize,
    count: usize,
}

impl<'a> Elaborator<'_, 'a> {
    fn ports(&mut self) -> Result<(), Fault> {
        for (name, expr) in &self.bits.module.ports {
            let nets = self.bits.target(expr)?;
            let mut direction = None;
            for wire in nets.iter().filter_map(|&net| self.bits.wire_of(net)) {
                let stated = wire.direction.ok_or_else(|| {
                    self.bits.fault(format!("port `{}` is not declared as input, output or inout", excerpt(wire.name)))
                })?;
                if direction.replace(stated).is_some_and(|earlier| earlier != stated) {
                    return Err(self.bits.fault(format!("port `{}` mixes directions", excerpt(name))));
                }
            }
            let range = match expr {
                Expr::Wire(wire) => self.bits.module.wires[*wire as usize].range,
                _ => (nets.len() > 1).then(|| (nets.len() as i32 - 1, 0)),
            };
            self.bits.template.ports.push(TemplatePort {
                direction: direction.unwrap_or(Direction::Input),
                range,
                nets,
                signed: matches!(expr, Expr::Wire(wire) if self.bits.module.wires[*wire as usize].signed),
            });
        }
        Ok(())
    }

    fn instance(&mut self, instance: &Instance, kind: Kind, connections: &[Connection]) -> Result<(), Fault> {
        let count = instance.range.map_or(1, range_width);
        let first_gate = self.bits.template.gates.len();
        self.divided.clear();
        for index in 0..count {
            let name = match instance.range {
                Some(range) => {
                    self.bits.cells.spend(instance.name.len() + connections.len() + 8, instance.line)?;
                    self.bits.cells.netlist.keep_name(&format!("{}[{}]", instance.name, bit_index(range, index)))
                }
                None if instance.name.is_empty() && matches!(kind, Kind::Module(_)) => {
                    self.bits.cells.netlist.keep_name(&format!("${}", self.bits.template.children.len()))
                }
                None => self.bits.cells.netlist.keep_name(instance.name),
            };
            let member = Member { index, count };
            match kind {
                Kind::Primitive(primitive) => self.primitive(primitive, name, member, connections)?,
                Kind::Cell(stub) => self.cell(instance, stub, name, member, connections)?,
                Kind::Module(module) => self.child(module, name, member, connections)?,
            }
        }
        if let Some(line) = instance.source.and_then(|source| self.bits.cells.source_line(source)) {
            self.bits.template.gates[first_gate..].iter_mut().for_each(|gate| gate.line = line);
        }
        Ok(())
    }

    /// This member's share of a connection, if it is as wide as the pins of the whole array.
    fn share(&mut self, expr: &Expr, width: usize, member: Member) -> Result<Option<Vec<NetId>>, Fault> {
        if member.count == 1 || self.bits.width(expr) != width * member.count {
            return Ok(None);
        }
        let bits = match self.divided.entry(expr) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(self.bits.value(expr, width * member.count)?),
        };
        Ok(Some(bits[member.index * width..][..width].to_vec()))
    }

    /// Puts a connection on some of `self.pins`.
    #[inline]
    fn connect(&mut self, expr: &Expr, pins: std::ops::Range<usize>, member: Member) -> Result<(), Fault> {
        if let (1, Some(net)) = (pins.len(), self.bits.single(expr)?) {
            self.pins[pins.start] = net;
            return Ok(());
        }
        let (given, width) = (self.bits.width(expr), pins.len());
        let any_width = matches!(expr, Expr::Empty)
            || matches!(expr, Expr::Compound(compound) if matches!(**compound, Compound::Literal(_)));
        let nets = match self.share(expr, width, member)? {
            Some(nets) => nets,
            None if given == width || any_width => self.bits.value(expr, width)?,
            None => return Err(self.bits.fault(format!("{given} bits are connected to a pin of {width}"))),
        };
        self.pins[pins].copy_from_slice(&nets);
        Ok(())
    }

    fn primitive(
        &mut self,
        primitive: Primitive,
        name: Name,
        member: Member,
        connections: &[Connection],
    ) -> Result<(), Fault> {
        let mut cell = self.bits.cells.primitive(primitive, connections.len(), self.bits.line)?;
        self.pins.resize(connections.len(), NetId::OPEN);
        for (pin, connection) in connections.iter().enumerate() {
            if connection.pin.is_some() {
                return Err(self.bits.fault(format!(
                    "the primitive `{}` takes its terminals by position, not by name",
                    primitive.keyword()
                )));
            }
            self.connect(&connection.expr, pin..pin + 1, member)?;
        }
        // A pass transistor into a charge-holding net, as in the original ISCAS'89 `dff`, is a latch.
        if matches!(primitive, Primitive::Bufif0 | Primitive::Bufif1)
            && self.bits.wire_of(self.pins[0]).is_some_and(|wire| wire.holds_charge)
        {
            cell = self.bits.cells.register(StateKind::Latch, primitive == Primitive::Bufif1);
            self.pins.rotate_right(1);
        }
        self.bits.add_gate(cell, name, true, &self.pins);
        Ok(())
    }

    fn cell(
        &mut self,
        instance: &Instance,
        stub: Option<usize>,
        name: Name,
        member: Member,
        connections: &[Connection],
    ) -> Result<(), Fault> {
        self.slots.clear();
        let width = |expr| (self.bits.width(expr) / member.count).clamp(1, limits::BUS_BITS) as u32;
        self.slots.extend(connections.iter().map(|connection| (connection.pin, width(&connection.expr))));
        let outline = || -> Option<Outline<'a>> {
            let ports = self.modules[stub?].ports.iter().zip(&self.templates[stub?].ports);
            Some(ports.map(|((name, _), port)| (*name, port.direction, port.nets.len())).collect())
        };
        let binding =
            self.bits.cells.bind(instance.of, instance.parameters, &mut self.slots, outline, self.bits.line)?;
        self.bits.cells.spend(binding.pin_count, self.bits.line)?;
        self.pins.clear();
        self.pins.resize(binding.pin_count, NetId::OPEN);
        for (connection, pins) in connections.iter().zip(&binding.pins).filter(|(_, pins)| !pins.is_empty()) {
            self.connect(&connection.expr, pins.clone(), member)?;
        }
        for &(place, pin) in &binding.supplies {
            let net = self.bits.value(&connections[place].expr, 1)?[0];
            let gate = GateId(self.bits.template.gates.len() as u32);
            self.bits.template.supplies.push(Supply { gate, pin, net });
        }
        self.bits.add_gate(binding.cell, name, true, &self.pins);
        Ok(())
    }

    fn child(&mut self, module: usize, name: Name, member: Member, connections: &[Connection]) -> Result<(), Fault> {
        let (declared, template) = (&self.modules[module], &self.templates[module]);
        let fault = |bits: &Bits, what: String| bits.fault(format!("module `{}` {what}", excerpt(declared.name)));
        let positions = self
            .port_positions
            .entry(module)
            .or_insert_with(|| declared.ports.iter().map(|(name, _)| *name).zip(0..).collect());
        let mut actuals = vec![None; declared.ports.len()];
        self.bits.cells.spend(actuals.len(), self.bits.line)?;
        for (position, connection) in connections.iter().enumerate() {
            let pin = connection.pin.map(|pin| self.bits.cells.symbols.name(pin));
            let port =
                pin.map_or(Some(position), |pin| positions.get(pin).copied()).and_then(|port| actuals.get_mut(port));
            let pin = || pin.map_or_else(|| format!("number {}", position + 1), |pin| format!("`{}`", excerpt(pin)));
            match port {
                None => return Err(fault(&self.bits, format!("has no port {}", pin()))),
                Some(Some(_)) => return Err(fault(&self.bits, format!("has its port {} connected twice", pin()))),
                Some(port) => *port = Some(&connection.expr),
            }
        }
        let mut nets = Vec::new();
        for (port, actual) in template.ports.iter().zip(actuals) {
            let (expr, width, end) = (actual.unwrap_or(&Expr::Empty), port.nets.len(), nets.len() + port.nets.len());
            match self.share(expr, width, member)? {
                Some(share) => nets.extend(share),
                None if port.direction == Direction::Input => nets.extend(self.bits.value(expr, width)?),
                None => nets.extend(self.output(expr, port)?),
            }
            nets.resize(end, NetId::OPEN);
        }
        self.bits.template.children.push(Child { module, name, line: self.bits.line, nets });
        Ok(())
    }

    /// What an output port drives. Any further bits get 0 or its sign, as in an assignment.
    fn output(&mut self, expr: &Expr, port: &TemplatePort) -> Result<Vec<NetId>, Fault> {
        let nets = self.bits.value(expr, self.bits.width(expr))?;
        let line = self.bits.line;
        let width = port.nets.len();
        let source = if port.signed && nets.len() > width { nets[width - 1] } else { NetId::ZERO };
        let further = nets.iter().skip(width).filter(|net| net.is_wire()).map(|&target| Alias { target, source, line });
        self.bits.template.aliases.extend(further);
        self.bits.cells.spend(width, line).map(|()| nets)
    }

    fn assignment(&mut self, assignment: &Assignment, registered: &mut [bool]) -> Result<(), Fault> {
        let targets = self.bits.target(&assignment.target)?;
        let sources = self.bits.value(&assignment.value, targets.len())?;
        let (pairs, line) = (targets.into_iter().zip(sources), assignment.line);
        let Some(Clocking { clock, kind, active_high }) = assignment.clocking else {
            let driven = pairs.filter(|&(target, source)| source != NetId::OPEN && source != target);
            self.bits.template.aliases.extend(driven.map(|(target, source)| Alias { target, source, line }));
            return Ok(());
        };
        let cell = self.bits.cells.register(kind, active_high);
        // An edge is the lowest bit's, but a condition is the whole wire's.
        let clock =
            if kind == StateKind::Latch { self.bits.truth(clock)? } else { self.bits.value(&Expr::Wire(clock), 1)?[0] };
        for (target, source) in pairs {
            if std::mem::replace(&mut registered[target.index()], true) {
                return Err(Fault::behavioural(line, "a register that is assigned twice"));
            }
            self.bits.add_gate(cell, Name::default(), false, &[clock, target, source]);
        }
        Ok(())
    }
}
