//! Behavioural models of library cells, so that a design can be simulated without its vendor's.

use std::io::{self, Write};

use itertools::Itertools;

use super::names::identifier;
use super::writer::VerilogWriter;
use crate::cell::{Cell, Expr, Origin, StateKind, Var};

fn text(expr: &Expr, pin: &dyn Fn(usize) -> String) -> String {
    let joined = |terms: &[Expr], operator, empty| match terms {
        [] => text(&Expr::Const(empty), pin),
        _ => format!("({})", terms.iter().map(|term| text(term, pin)).join(operator)),
    };
    match expr {
        Expr::Const(value) => format!("1'b{}", u8::from(*value)),
        Expr::Var(Var::Pin(index)) => pin(*index),
        Expr::Var(Var::State(index)) => format!("stored${index}"),
        Expr::Not(inner) => format!("~{}", text(inner, pin)),
        Expr::And(terms) => joined(terms, " & ", true),
        Expr::Or(terms) => joined(terms, " | ", false),
        Expr::Xor(terms) => joined(terms, " ^ ", false),
    }
}

/// An `assign` for each output of a cell.
pub(super) fn assignments(out: &mut dyn Write, cell: &Cell, pin: &dyn Fn(usize) -> String) -> io::Result<()> {
    cell.drives().try_for_each(|(output, drive)| {
        let floats =
            if drive.is_tristate() { format!("{} ? 1'bz : ", text(drive.floats(), pin)) } else { String::new() };
        writeln!(out, "  assign {} = {floats}{};", pin(output), text(drive.value(), pin))
    })
}

impl VerilogWriter<'_> {
    /// A module for each library cell that the design uses. Stored bits start at 0, and an opaque cell is empty.
    pub fn cell_models(&self, out: &mut dyn Write) -> io::Result<()> {
        let used = self.netlist.cells().filter(|(_, cell)| matches!(cell.origin, Origin::Library(_) | Origin::Unknown));
        used.unique_by(|(_, cell)| &cell.name).try_for_each(|(_, cell)| model(out, cell))
    }
}

fn model(out: &mut dyn Write, cell: &Cell) -> io::Result<()> {
    let ports = cell.pins.chunk_by(|a, b| a.name == b.name).map(|bus| {
        let range = if bus.len() > 1 { format!("[{}:0] ", bus.len() - 1) } else { String::new() };
        format!("{} {range}{}", bus[0].direction.keyword(), identifier(&bus[0].name))
    });
    writeln!(out, "module {} ({});", identifier(&cell.name), ports.format(", "))?;
    let pin = |index: usize| identifier(&cell.pins[index].name);
    (0..cell.states.len()).try_for_each(|index| writeln!(out, "  reg stored${index} = 1'b0;"))?;
    for (index, state) in cell.states.iter().enumerate() {
        let [clock, next, clear, preset] =
            [&state.clock, &state.next, &state.clear, &state.preset].map(|expr| text(expr, &pin));
        let forced = format!("if ({clear}) stored${index} <= 1'b0; else if ({preset}) stored${index} <= 1'b1;");
        // Levels are read before they are waited on, and power-up is no edge, so nothing races at time 0.
        if state.kind == StateKind::Latch {
            writeln!(
                out,
                "  always begin\n    {forced} else if ({clock}) stored${index} <= {next};\n    @({clock} or {next} or {clear} or {preset});\n  end"
            )?;
            continue;
        }
        writeln!(out, "  always @(posedge {clock}) if ($time > 0 && !({clear} | {preset})) stored${index} <= {next};")?;
        if [&state.clear, &state.preset] != [&Expr::FALSE; 2] {
            writeln!(out, "  always begin\n    {forced}\n    @({clear} or {preset});\n  end")?;
        }
    }
    assignments(out, cell, &pin)?;
    writeln!(out, "endmodule\n")
}
