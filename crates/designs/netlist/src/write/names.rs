//! Legal, distinct Verilog names for everything in a netlist.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use crate::cell::{Direction, Origin};
use crate::netlist::{NetId, Netlist};
use crate::verilog::in_name;

/// Verilog's reserved words, and those of SystemVerilog that are likely as names.
static KEYWORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "always and assign automatic begin buf bufif0 bufif1 case casex casez cell cmos config deassign default defparam \
     design disable edge else end endcase endconfig endfunction endgenerate endmodule endprimitive endspecify endtable \
     endtask event for force forever fork function generate genvar highz0 highz1 if ifnone incdir include initial inout \
     input instance integer join large liblist library localparam macromodule medium module nand negedge nmos nor \
     noshowcancelled not notif0 notif1 or output parameter pmos posedge primitive pull0 pull1 pulldown pullup \
     pulsestyle_ondetect pulsestyle_onevent rcmos real realtime reg release repeat rnmos rpmos rtran rtranif0 rtranif1 \
     scalared showcancelled signed small specify specparam strong0 strong1 supply0 supply1 table task time tran tranif0 \
     tranif1 tri tri0 tri1 triand trior trireg unsigned use uwire vectored wait wand weak0 weak1 while wire wor xnor xor \
     always_comb always_ff always_latch assert bit break byte class const continue do enum final import int interface \
     logic new null package priority ref return static string struct this type typedef unique var void"
        .split_whitespace()
        .collect()
});

/// A name as it is written in Verilog, escaped if it must be.
pub fn identifier(name: &str) -> String {
    let plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && name.bytes().all(in_name);
    if plain && !KEYWORDS.contains(name) { name.to_owned() } else { format!("\\{} ", harmless(name)) }
}

/// White space would end an escaped name, and Icarus's preprocessor sees directives, strings and comments inside one.
fn harmless(name: &str) -> String {
    name.replace(|c: char| c.is_whitespace() || c.is_control() || "`\"".contains(c), "_").replace("/*", "/_")
}

/// Each taken name, with the last suffix tried for it.
#[derive(Default)]
struct Namespace(HashMap<String, usize>);

impl Namespace {
    fn claim(&mut self, wanted: String) -> String {
        let wanted = harmless(&wanted);
        let mut name = wanted.clone();
        while self.0.contains_key(&name) {
            let tried = self.0.entry(wanted.clone()).or_default();
            *tried += 1;
            name = format!("{wanted}_{tried}");
        }
        let written = identifier(&name);
        self.0.insert(name, 0);
        written
    }
}

pub(super) struct Names {
    pub module: String,
    pub cells: Vec<String>,
    pub ports: Vec<String>,
    /// A net on a port goes by that port's bit, an input's before an output's.
    pub nets: Vec<String>,
    /// The nets that need a `wire`.
    pub wires: Vec<NetId>,
    pub gates: Vec<String>,
}

impl Names {
    pub fn new(netlist: &Netlist) -> Self {
        let mut modules = Namespace::default();
        let mut local = Namespace::default();
        // The design's own registers are defined in the text, so they must not take a library cell's name.
        for (_, cell) in netlist.cells().filter(|(_, cell)| cell.origin != Origin::Design) {
            modules.0.insert(cell.name.clone(), 0);
        }
        let module = modules.claim(if netlist.name().is_empty() { "top" } else { netlist.name() }.to_owned());
        let cells = netlist.cells().map(|(_, cell)| {
            if cell.origin == Origin::Design { modules.claim(cell.name.clone()) } else { identifier(&cell.name) }
        });
        let ports = netlist.ports().iter().map(|port| local.claim(port.name.clone())).collect();
        let mut names =
            Self { module, cells: cells.collect(), ports, nets: Vec::new(), wires: Vec::new(), gates: Vec::new() };

        let mut nets: Vec<_> =
            netlist.nets().map(|net| if net.is_wire() { String::new() } else { netlist.net_path(net) }).collect();
        for direction in [Direction::Input, Direction::Inout, Direction::Output] {
            for (index, port) in netlist.ports().iter().enumerate().filter(|(_, port)| port.direction == direction) {
                for (bit, net) in port.nets.iter().enumerate() {
                    if nets[net.index()].is_empty() {
                        nets[net.index()] = names.port_bit(netlist, index, bit);
                    }
                }
            }
        }
        // Instances choose before wires, as results refer to them.
        names.gates = netlist.gates().map(|gate| local.claim(netlist.gate_path(gate))).collect();
        names.wires = netlist.nets().filter(|net| nets[net.index()].is_empty()).collect();
        for &net in names.wires.iter() {
            nets[net.index()] = local.claim(netlist.net_path(net));
        }
        Self { nets, ..names }
    }

    pub fn port_bit(&self, netlist: &Netlist, port: usize, bit: usize) -> String {
        let name = &self.ports[port];
        netlist.ports()[port].bit_index(bit).map_or_else(|| name.clone(), |index| format!("{name}[{index}]"))
    }
}
