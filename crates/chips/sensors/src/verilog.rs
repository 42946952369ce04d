//! The instances of the rings and of the test load.

use crate::constraints::bels;
use crate::network::{Gate, Load, Network};

pub(crate) fn rings(network: &Network) -> String {
    let stages = network.circuit.stages;
    let place = |gate: &Gate| match bels(network.circuit.board.target, gate) {
        Some([table, _]) => format!(" #(.PLACE(\"{table}\"))"),
        None => String::new(),
    };
    let mut text = String::new();
    for (index, ring) in network.rings.iter().enumerate() {
        let name = &ring.ring;
        let last = stages - 1;
        text += &format!("\n  wire [{last}:0] {name};\n");
        for (stage, gate) in network.gates_of(ring).iter().enumerate() {
            let instance = format!("{} {}", place(gate), gate.name);
            text += &if stage == 0 {
                format!("  laocoon_nand{instance} (.a({name}[{last}]), .enable(enable[{index}]), .y({name}[0]));\n")
            } else if stage < stages {
                format!("  laocoon_inverter{instance} (.a({name}[{}]), .y({name}[{stage}]));\n", stage - 1)
            } else {
                format!("  laocoon_inverter{instance} (.a({name}[{last}]), .y(taps[{index}]));\n")
            };
        }
    }
    text.split_off(1)
}

pub(crate) fn toggles(network: &Network, load: &Load) -> String {
    let line = |toggle: &Gate| {
        let place = match bels(network.circuit.board.target, toggle) {
            Some([table, flip_flop]) => format!(" #(.PLACE(\"{table}\"), .FLIP_FLOP_PLACE(\"{flip_flop}\"))"),
            None => String::new(),
        };
        format!("  laocoon_toggle{place} {} (.clk(clk), .on(on));\n", toggle.name)
    };
    network.toggles_of(load).iter().map(line).collect()
}
