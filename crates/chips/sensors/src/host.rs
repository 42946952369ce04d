//! The user's design as one synthesisable module. Its names appear only in comments, so none can clash with a
//! vendor's primitive or be read as anything but text.

use std::collections::HashSet;

use itertools::Itertools;
use laocoon_logic::{Circuit, Connectivity};
use laocoon_netlist::{CellKind, Direction, Expr, GateId, NetId, Netlist, StateKind, Var};
use serde::Serialize;

use crate::error::SensorError;

#[derive(Clone, Debug, Serialize)]
pub struct Host {
    pub top: String,
    pub clocks: Vec<String>,
    /// Asserted before each ring's window.
    pub resets: Vec<String>,
    /// The bits that the LFSR drives.
    pub driven_inputs: usize,
    pub outputs: usize,
    #[serde(skip)]
    pub(crate) body: String,
}

impl Host {
    pub fn new(netlist: &Netlist) -> Result<Self, SensorError> {
        if let Some(cell) = netlist.gates().map(|gate| netlist.cell_of(gate)).find(|it| it.kind() == CellKind::Opaque) {
            return Err(SensorError::OpaqueCell(cell.name.clone()));
        }
        let bits_of = |is_wanted: fn(Direction) -> bool| {
            netlist.ports().iter().filter(move |port| is_wanted(port.direction)).flat_map(|port| port.nets.clone())
        };
        let outputs = bits_of(|direction| direction != Direction::Input).collect_vec();
        if outputs.is_empty() {
            return Err(SensorError::NoOutputs);
        }
        let inputs: HashSet<NetId> = bits_of(|direction| direction == Direction::Input).collect();

        let circuit = Circuit::new(&Connectivity::new(netlist));
        let controls = circuit.controls();
        let mut host = Self {
            top: netlist.name().to_owned(),
            clocks: Vec::new(),
            resets: Vec::new(),
            driven_inputs: 0,
            outputs: outputs.len(),
            body: String::new(),
        };
        for wire in netlist.nets().filter(|net| net.is_wire()) {
            host.body += &format!("  wire {};  // {}\n", net(wire), quoted(&netlist.net_path(wire)));
        }
        for (input, &wire) in circuit.logic().inputs().iter().enumerate().filter(|(_, wire)| inputs.contains(wire)) {
            let source = if controls.clocks.iter().any(|clock| clock.input == input) {
                host.clocks.push(netlist.net_path(wire));
                "clk".to_owned()
            } else if let Some(reset) = controls.resets.iter().find(|reset| reset.input == input) {
                host.resets.push(netlist.net_path(wire));
                if reset.active_high { "restart" } else { "!restart" }.to_owned()
            } else if let Some((_, level)) = controls.held().find(|&(held, _)| held == input) {
                net(NetId::constant(level))
            } else {
                host.driven_inputs += 1;
                format!("pattern[{}]", host.driven_inputs - 1)
            };
            host.body += &format!("  assign {} = {source};\n", net(wire));
        }
        host.body.extend(netlist.gates().map(|gate| gate_text(netlist, gate)));
        for (bit, &wire) in outputs.iter().enumerate() {
            host.body += &format!("  assign outputs[{bit}] = {};\n", net(wire));
        }
        Ok(host)
    }
}

/// For a comment, which nothing in it can end, and in which no tool can find a directive.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace(['`', '*', '"'], "_").escape_default())
}

fn net(net: NetId) -> String {
    if net.is_wire() { format!("n{}", net.index()) } else { format!("1'b{}", u8::from(net == NetId::constant(true))) }
}

fn expression(expr: &Expr, variable: &dyn Fn(Var) -> String) -> String {
    let (terms, operator, if_empty) = match expr {
        Expr::Const(value) => return net(NetId::constant(*value)),
        Expr::Var(var) => return variable(*var),
        Expr::Not(inner) => return format!("(~{})", expression(inner, variable)),
        Expr::And(terms) => (terms, " & ", true),
        Expr::Or(terms) => (terms, " | ", false),
        Expr::Xor(terms) => (terms, " ^ ", false),
    };
    if terms.is_empty() {
        return net(NetId::constant(if_empty));
    }
    format!("({})", terms.iter().map(|term| expression(term, variable)).join(operator))
}

fn gate_text(netlist: &Netlist, gate: GateId) -> String {
    let cell = netlist.cell_of(gate);
    let pins = netlist.pins(gate);
    let variable = |var| match var {
        Var::Pin(pin) => net(pins[pin]),
        Var::State(state) => format!("s{}_{state}", gate.index()),
    };
    let text = |expr: &Expr| expression(expr, &variable);
    let mut lines = String::new();
    for (index, state) in cell.states.iter().enumerate() {
        // An FPGA's flip-flop starts at the level that its set or reset gives it.
        let start = state.clear == Expr::FALSE && state.preset != Expr::FALSE;
        lines += &format!("  reg {} = {};\n", variable(Var::State(index)), net(NetId::constant(start)));
    }
    for (index, state) in cell.states.iter().enumerate() {
        let stored = variable(Var::State(index));
        lines += &format!("  wire {stored}_clock = {};\n", text(&state.clock));
        let mut edges = format!("posedge {stored}_clock");
        let mut forced = String::new();
        for (control, condition, level) in [("clear", &state.clear, 0), ("preset", &state.preset, 1)] {
            if *condition != Expr::FALSE {
                lines += &format!("  wire {stored}_{control} = {};\n", text(condition));
                edges += &format!(" or posedge {stored}_{control}");
                forced += &format!("if ({stored}_{control}) {stored} <= 1'b{level}; else ");
            }
        }
        let next = text(&state.next);
        lines += &match state.kind {
            StateKind::FlipFlop => format!("  always @({edges}) {forced}{stored} <= {next};\n"),
            StateKind::Latch => format!("  always @* {forced}if ({stored}_clock) {stored} <= {next};\n"),
        };
    }
    for (output, drive) in cell.drives().filter(|&(output, _)| pins[output].is_wire()) {
        let floats = if drive.is_tristate() { format!("{} ? 1'bz : ", text(drive.floats())) } else { String::new() };
        lines += &format!("  assign {} = {floats}{};\n", net(pins[output]), text(drive.value()));
    }
    lines
}
