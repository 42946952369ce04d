//! Verilog out: the design, models of its cells, and a testbench.

mod design;
mod models;
mod names;
mod testbench;

use std::io::{self, Write};

pub use names::identifier;
pub use testbench::Probe;

use crate::netlist::{GateId, NetId, Netlist};
use names::Names;

/// Writes one netlist as a flat module. Paths become escaped names, and names that clash get a suffix.
pub struct VerilogWriter<'a> {
    netlist: &'a Netlist,
    names: Names,
}

impl<'a> VerilogWriter<'a> {
    pub fn new(netlist: &'a Netlist) -> Self {
        Self { netlist, names: Names::new(netlist) }
    }

    /// The instance's name in the written text, with no escape.
    pub fn gate_name(&self, gate: GateId) -> &str {
        self.names.gates[gate.index()].trim_start_matches('\\').trim_end()
    }

    /// The net as the written text refers to it.
    pub fn net_name(&self, net: NetId) -> &str {
        &self.names.nets[net.index()]
    }
}

/// Items with commas between them, on lines of a readable length.
fn write_list(out: &mut dyn Write, items: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
    let mut column = 0;
    for (index, item) in items.into_iter().enumerate() {
        if column > 90 {
            column = 0;
            out.write_all(b",\n    ")?;
        } else if index > 0 {
            out.write_all(b", ")?;
        }
        column += item.as_ref().len() + 2;
        out.write_all(item.as_ref().as_bytes())?;
    }
    Ok(())
}
