//! The design as one structural module.

use std::io::{self, Write};

use itertools::Itertools;

use super::models::assignments;
use super::names::identifier;
use super::writer::{VerilogWriter, write_list};
use crate::cell::{Cell, Direction, Expr, Origin, StateKind};
use crate::netlist::{GateId, NetId};

impl VerilogWriter<'_> {
    /// The module, after a definition of each register that the design itself defined.
    pub fn design(&self, out: &mut dyn Write) -> io::Result<()> {
        let netlist = self.netlist;
        let names = &self.names;
        for (id, cell) in netlist.cells().filter(|(_, cell)| cell.origin == Origin::Design && cell.is_sequential()) {
            register(out, &names.cells[id.index()], cell)?;
        }
        write!(out, "module {} (", names.module)?;
        write_list(out, &names.ports)?;
        writeln!(out, ");")?;
        for (port, name) in netlist.ports().iter().zip(&names.ports) {
            let range = port.range.map(|(left, right)| format!("[{left}:{right}] ")).unwrap_or_default();
            writeln!(out, "  {} {range}{name};", port.direction.keyword())?;
        }
        for wires in names.wires.chunks(256) {
            write!(out, "  wire ")?;
            write_list(out, wires.iter().map(|&net| self.net_name(net)))?;
            writeln!(out, ";")?;
        }
        for (index, port) in netlist.ports().iter().enumerate() {
            for (bit, &net) in port.nets.iter().enumerate() {
                match (names.port_bit(netlist, index, bit), self.net_name(net)) {
                    (port_bit, net) if port_bit == net => {}
                    (port_bit, net) if port.direction == Direction::Input => {
                        writeln!(out, "  assign {net} = {port_bit};")?
                    }
                    (port_bit, net) => writeln!(out, "  assign {port_bit} = {net};")?,
                }
            }
        }
        netlist.gates().try_for_each(|gate| self.gate(out, gate))?;
        writeln!(out, "endmodule")
    }

    fn gate(&self, out: &mut dyn Write, gate: GateId) -> io::Result<()> {
        let cell = self.netlist.cell_of(gate);
        let pins = self.netlist.pins(gate);
        let name = &self.names.gates[gate.index()];
        if !cell.is_sequential() && (self.netlist.is_implied(gate) || cell.origin == Origin::Design) {
            return assignments(out, cell, &|pin| self.net_name(pins[pin]).to_owned());
        }
        if let Origin::Primitive(primitive) = cell.origin {
            return writeln!(
                out,
                "  {} {name} ({});",
                primitive.keyword(),
                pins.iter().map(|&net| self.net_name(net)).format(", ")
            );
        }
        let mut rest = pins;
        let connections = cell.pins.chunk_by(|a, b| a.name == b.name).map(|bus| {
            let (nets, after) = rest.split_at(bus.len());
            rest = after;
            let nets = match nets {
                _ if nets.iter().all(|&net| net == NetId::OPEN) => String::new(),
                [net] => self.net_name(*net).to_owned(),
                _ => format!("{{{}}}", nets.iter().rev().map(|&net| self.net_name(net)).format(", ")),
            };
            let by_position = cell.origin == Origin::Unknown && bus[0].name.starts_with(|c: char| c.is_ascii_digit());
            if by_position { nets } else { format!(".{}({nets})", identifier(&bus[0].name)) }
        });
        writeln!(
            out,
            "  {} {name} ({});",
            self.names.cells[self.netlist.cell_id(gate).index()],
            connections.format(", ")
        )
    }
}

/// In the forms that the reader takes without synthesis.
fn register(out: &mut dyn Write, name: &str, cell: &Cell) -> io::Result<()> {
    let when = match (cell.states[0].kind, cell.states[0].clock == Expr::pin(0)) {
        (StateKind::FlipFlop, true) => "(posedge CK)",
        (StateKind::FlipFlop, false) => "(negedge CK)",
        (StateKind::Latch, true) => "* if (CK)",
        (StateKind::Latch, false) => "* if (!CK)",
    };
    writeln!(out, "module {name} (CK, Q, D);\n  input CK, D;\n  output Q;\n  reg Q = 1'b0;")?;
    writeln!(out, "  always @{when} Q <= D;\nendmodule\n")
}
