//! Turns a netlist that holds FPGA primitives, or Yosys's word-level cells, into words.

use std::path::PathBuf;

use foldhash::HashMap;
use itertools::Itertools;

use super::parameters::Parameters;
use crate::cell::{Direction, Origin};
use crate::netlist::{CellId, GateId, NetId, Netlist};
use crate::source::Line;
use crate::words::build::Builder;
use crate::words::fpga::{Primitive, Primitives};
use crate::words::instance::Instance;
use crate::words::yosys::BuiltIn;
use crate::words::{Bit, Design, DesignError, Port, Problem, Scope, Span, Wire, Word};

/// The cells that only stand in for one that is built from its parameters.
pub(super) type Placeholders = HashMap<CellId, Parameters>;

struct Lifter<'a> {
    netlist: &'a Netlist,
    placeholders: &'a Placeholders,
    builder: Builder,
    files: HashMap<PathBuf, u32>,
}

/// `most_bits` bounds what the primitives may expand to.
pub(super) fn lift(netlist: &Netlist, placeholders: &Placeholders, most_bits: usize) -> Result<Design, DesignError> {
    let mut lifter =
        Lifter { netlist, placeholders, builder: Builder::new(netlist.name(), 0), files: HashMap::default() };
    lifter.builder.nets(netlist.nets.len() - NetId::RESERVED);
    lifter.names();
    for &(net, value) in netlist.initial_values() {
        lifter.builder.start_at(&bits(&[net]), &[Bit::constant(value)]);
    }
    let built = lifter.gates(most_bits);
    let files = lifter.files.into_iter().sorted_by_key(|&(_, index)| index).map(|(file, _)| file).collect();
    let design = Design { files, ..Design::default() };
    match built {
        Ok(()) => Ok(Design { modules: vec![lifter.builder.finish()], ..design }),
        Err(problem) => {
            Err(DesignError { location: lifter.builder.spans.first().map(|&span| design.locate(span)), problem })
        }
    }
}

fn bits(nets: &[NetId]) -> Word {
    let bit = |&net: &NetId| match net {
        NetId::ZERO => Bit::ZERO,
        NetId::ONE => Bit::ONE,
        NetId::OPEN => Bit::FLOATING,
        _ => Bit::from_index(net.index() - NetId::RESERVED + Bit::CONSTANTS),
    };
    nets.iter().map(bit).collect()
}

impl<'a> Lifter<'a> {
    fn span(&mut self, line: Line) -> Option<Span> {
        let location = self.netlist.locate(line)?;
        let next = self.files.len() as u32;
        let file = *self.files.entry(location.file).or_insert(next);
        Some(Span { file, line: location.line, column: 1, last_line: location.line, last_column: 1 })
    }

    fn names(&mut self) {
        let netlist = self.netlist;
        let scope = |scope: &crate::netlist::Scope| Scope {
            parent: scope.parent,
            name: netlist.text(scope.name).to_owned(),
            module: 0,
        };
        self.builder.module.scopes.extend(netlist.scopes[1..].iter().map(scope));
        for port in netlist.ports() {
            let name = port.name.clone();
            let bits = bits(&port.nets);
            self.builder.module.ports.push(Port { name: name.clone(), direction: port.direction, bits: bits.clone() });
            let span = self.span(netlist.nets[port.nets[0].index()].line);
            self.builder.module.wires.push(Wire {
                name,
                bits,
                range: port.range,
                direction: Some(port.direction),
                span,
                scope: 0,
            });
        }
        for id in netlist.nets().filter(|net| net.is_wire() && !netlist.nets[net.index()].name.is_empty()) {
            let net = netlist.nets[id.index()];
            let wire = Wire {
                name: netlist.text(net.name).to_owned(),
                bits: bits(&[id]),
                range: net.bit.map(|bit| (bit, bit)),
                direction: None,
                span: self.span(net.line),
                scope: net.scope,
            };
            self.builder.module.wires.push(wire);
        }
    }

    fn gates(&mut self, most_bits: usize) -> Result<(), Problem> {
        let netlist = self.netlist;
        let mut built_in = BuiltIn::default();
        let mut primitives = Primitives::default();
        for gate in netlist.gates() {
            let built =
                self.gate(gate, &mut built_in, &mut primitives).and_then(|()| self.builder.check_size(most_bits));
            built.map_err(|problem| problem.in_cell(&netlist.cell_of(gate).name, &netlist.gate_path(gate)))?;
        }
        built_in.finish(&mut self.builder, most_bits)?;
        primitives.finish(&mut self.builder, most_bits)
    }

    fn gate(&mut self, id: GateId, built_in: &mut BuiltIn, primitives: &mut Primitives<'a>) -> Result<(), Problem> {
        let netlist = self.netlist;
        let gate = netlist.gates[id.index()];
        let cell = netlist.cell_of(id);
        let name = netlist.text(gate.name);
        let pins = bits(netlist.pins(id));
        self.builder.spans = self.span(gate.line).into_iter().collect();
        self.builder.scope = gate.scope;
        if matches!(cell.origin, Origin::Primitive(_) | Origin::Design) {
            self.builder.add_gate(name, cell, &pins);
            return Ok(());
        }
        let mut buses = Vec::new();
        let mut rest = &pins[..];
        for bus in cell.pins.chunk_by(|a, b| a.name == b.name) {
            buses.push((
                bus[0].name.as_str(),
                bus[0].direction,
                rest.split_off(..bus.len()).unwrap_or_default().to_vec(),
            ));
        }
        let Some(parameters) = self.placeholders.get(&gate.cell) else {
            self.builder.add_box(name, &cell.name, buses);
            return Ok(());
        };
        let primitive = Primitive::find(&cell.name, buses.iter().map(|(pin, ..)| *pin));
        if primitive.is_none() {
            let outputs = buses.iter_mut().filter(|(_, direction, _)| *direction == Direction::Output);
            for open in outputs.flat_map(|(.., word)| word).filter(|bit| **bit == Bit::FLOATING) {
                *open = self.builder.net();
            }
        }
        let instance = Instance {
            cell: &cell.name,
            name,
            parameters: parameters.iter().map(|(name, value)| (name.as_str(), value)).collect(),
            connections: buses.into_iter().map(|(pin, _, word)| (pin, word)).collect(),
        };
        match primitive {
            Some(primitive) => primitives.add(&mut self.builder, primitive, instance),
            None if built_in.build(&mut self.builder, &instance)? => Ok(()),
            None => Err(Problem::Unsupported("this type of cell is not known".into())),
        }
    }
}
