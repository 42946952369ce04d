//! A netlist with the names that it is written under.

use std::io::{self, Write};

use super::names::Names;
use crate::netlist::{GateId, NetId, Netlist};

/// Writes one netlist as a flat module. Paths become escaped names, and names that clash get a suffix.
pub struct VerilogWriter<'a> {
    pub(super) netlist: &'a Netlist,
    pub(super) names: Names,
}

impl<'a> VerilogWriter<'a> {
    pub fn new(netlist: &'a Netlist) -> Self {
        Self { netlist, names: Names::new(netlist) }
    }

    pub fn netlist(&self) -> &'a Netlist {
        self.netlist
    }

    pub fn module_name(&self) -> &str {
        &self.names.module
    }

    pub fn port_names(&self) -> &[String] {
        &self.names.ports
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
pub fn write_list(out: &mut dyn Write, items: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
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
