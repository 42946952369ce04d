use std::path::Path;

use laocoon_logic::{Circuit, Connectivity, Stimulus};
use laocoon_netlist::{Library, Netlist, ReadOptions, VerilogWriter};

#[track_caller]
pub fn read_with(text: &str, options: &ReadOptions) -> Netlist {
    Netlist::parse(text, "t.v", options).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[track_caller]
pub fn read(text: &str) -> Netlist {
    read_with(text, &ReadOptions::default())
}

#[track_caller]
pub fn with_library(text: &str, name: &str) -> ReadOptions {
    ReadOptions { libraries: vec![Library::parse(text, Path::new(name)).unwrap()], ..ReadOptions::default() }
}

#[track_caller]
pub fn refuses_with(text: &str, options: &ReadOptions, message: &str) {
    let error = Netlist::parse(text, "t.v", options).expect_err(text).to_string();
    assert!(error.contains(message), "expected `{message}` in `{error}`");
}

#[track_caller]
pub fn refuses(text: &str, message: &str) {
    refuses_with(text, &ReadOptions::default(), message);
}

pub fn circuit(netlist: &Netlist) -> Circuit {
    Circuit::new(&Connectivity::new(netlist))
}

/// Simulates cycles that are separated by spaces. Bits are in port order, and each bus reads from its left.
#[track_caller]
pub fn run(netlist: &Netlist, cycles: &str) -> String {
    use laocoon_netlist::Direction::{Input, Output};
    let ports = |other| netlist.ports().iter().filter(move |port| port.direction != other);
    let cycle = |text: &str| {
        let mut bits = text.bytes().map(|bit| bit == b'1');
        let buses = ports(Output).map(|port| bits.by_ref().take(port.nets.len()).collect::<Vec<_>>());
        buses.flat_map(|bus| bus.into_iter().rev()).collect()
    };
    let mut lines = Vec::<String>::new();
    Stimulus { cycles: cycles.split(' ').map(cycle).collect() }.replay(&circuit(netlist), |simulator| {
        let nets = ports(Input).flat_map(|port| port.nets.iter().rev());
        lines.push(nets.map(|&net| if simulator.net(net).get(0) { '1' } else { '0' }).collect());
    });
    lines.join(" ")
}

/// The outputs for inputs that count up from all zeros.
pub fn truth_table(netlist: &Netlist) -> String {
    let width = netlist.inputs().count();
    let rows: Vec<_> = (0..1 << width).map(|row| format!("{row:0width$b}")).collect();
    run(netlist, &rows.join(" ")).replace(' ', "")
}

/// One instance of a cell, with a port for each pin.
pub fn one_cell(cell: &str, inputs: &str, outputs: &str) -> String {
    let pins: Vec<_> = inputs.split(' ').chain(outputs.split(' ')).map(|pin| format!(".{pin}({pin})")).collect();
    let [inputs, outputs] = [inputs, outputs].map(|pins| pins.replace(' ', ", "));
    format!("module t(input {inputs}, output {outputs}); {cell} u({}); endmodule", pins.join(", "))
}

pub fn written(netlist: &Netlist) -> String {
    let mut text = Vec::new();
    VerilogWriter::new(netlist).design(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

pub fn gate_paths(netlist: &Netlist) -> Vec<String> {
    netlist.gates().map(|gate| netlist.gate_path(gate)).collect()
}

/// Every construct that the Verilog reader takes, in one valid design.
pub const SAMPLER: &str = include_str!("samples/sampler.v");
pub const LIBRARY: &str = include_str!("samples/tiny.lib");
pub const BENCH: &str =
    "# a toggle\nINPUT(a)\nINPUT(b)\nOUTPUT(q)\nOUTPUT(a)\n\nq = DFF(d)\nd = xor(q, 1)\n1 = AND(a, b) # both\n";
pub const REPORTS: &str = include_str!("samples/reports.rpt");
