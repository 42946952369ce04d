use std::fmt::Write;

use laocoon_logic::{Access, Connectivity, ProblemKind, Reset, Scoap, problems};
use laocoon_netlist::Netlist;

use crate::support::*;

#[test]
fn wiring_problems_come_with_their_lines() {
    let netlist = read(
        "module t(input a, b, output y, z, w, v);
        nand g(p, a, q);
        not h(q, p);
        buf i(y, a);
        assign y = b;
        and j(z, a, nothing);
        INVX1 k(.A(), .Y(w));
        bufif1 l(v, a, b); assign v = b ? 1'bz : a;
        assign tied = 0; assign tied = 1;
        endmodule",
    );
    let lines = |problem: &laocoon_logic::Problem| {
        problem.locations(&netlist).iter().map(|place| place.line).collect::<Vec<_>>()
    };
    let found: Vec<_> =
        problems(&Connectivity::new(&netlist)).iter().map(|problem| (problem.kind, lines(problem))).collect();
    use ProblemKind::*;
    assert_eq!(
        found,
        [
            (CombinationalLoop, vec![2, 3]),
            (MultiplyDriven, vec![4, 5]),
            (MultiplyDriven, vec![9, 9]),
            (Undriven, vec![6]),
            (OpenInput, vec![7])
        ]
    );
}

/// A four-bit counter with scan, whose inputs have misleading names.
fn counter(flip_flop: impl Fn(usize) -> String) -> Netlist {
    let flip_flops: String = (0..4).map(flip_flop).collect();
    read(&format!(
        "module t(input reset, clk, scan, data, other, output [4:0] q); assign q[0] = other;
        wire [4:1] next = q[4:1] ^ {{&q[3:1], &q[2:1], q[1], 1'b1}}; not a(n, reset); not b(c, n); {flip_flops} endmodule"
    ))
}

#[test]
fn controls_are_found_by_what_they_do() {
    let scan_cell = |bit: usize| {
        format!(
            "SDFFSRX1 f{bit}(.CK(c), .D(next[{0}]), .SI(q[{bit}]), .SE(data), .RN(clk), .SN(1'b1), .Q(q[{0}]));",
            bit + 1
        )
    };
    let plain_gates = |bit: usize| format!("dff f{bit}(c, q[{0}], data ? q[{bit}] : next[{0}] & ~scan);", bit + 1);
    let asynchronous = Reset { input: 1, active_high: false, asynchronous: true, loads: 4 };
    let synchronous = Reset { input: 2, active_high: true, asynchronous: false, loads: 4 };
    for (netlist, reset) in [(counter(scan_cell), asynchronous), (counter(plain_gates), synchronous)] {
        let controls = circuit(&netlist).controls().clone();
        assert_eq!(controls.clocks.iter().map(|clock| (clock.input, clock.loads)).collect::<Vec<_>>(), [(0, 4)]);
        assert_eq!(controls.resets, [reset]);
        let [scan] = &controls.scan_enables[..] else { panic!("{controls:?}") };
        assert_eq!((scan.input, scan.active_high, scan.chains[0].input), (3, true, 4));
        assert_eq!(
            scan.chains[0].gates.iter().map(|&gate| netlist.gate_path(gate)).collect::<Vec<_>>(),
            ["f0", "f1", "f2", "f3"]
        );
    }
}

#[test]
fn a_shift_register_has_no_reset_and_scan_has_one_active_level() {
    let plain = read("module t(input c, d, output q); dff a(c, x, d), b(c, y, x), e(c, q, y); endmodule");
    assert_eq!(circuit(&plain).controls().held().count(), 0);
    let scanned = read(
        "module t(input c, d, se, si, output q); sdffs1 a(.CLK(c), .DIN(d), .SSEL(se), .SDIN(si), .Q(x)),
        b(.CLK(c), .DIN(x), .SSEL(se), .SDIN(x), .Q(y)), e(.CLK(c), .DIN(y ^ q), .SSEL(se), .SDIN(y), .Q(q)); endmodule",
    );
    assert_eq!(circuit(&scanned).controls().held().collect::<Vec<_>>(), [(2, false)]);
}

#[test]
fn data_that_clocks_one_flip_flop_is_no_clock() {
    let netlist = read("module t(input c, d, output q, r); dff a(c, x, d), b(c, q, x), odd(d, r, q); endmodule");
    assert_eq!(circuit(&netlist).controls().clocks.iter().map(|clock| clock.input).collect::<Vec<_>>(), [0]);
}

fn measures(netlist: &Netlist, access: Access, net: &str) -> [Option<u32>; 3] {
    let scoap = Scoap::new(&Connectivity::new(netlist), access);
    let net = netlist.find_net(net).unwrap();
    [scoap.controllability(net, false), scoap.controllability(net, true), scoap.observability(net)]
}

#[test]
fn scoap_follows_goldsteins_rules() {
    let netlist = read(
        "module t(input a, b, c, d, output y); and g(p, a, b, c); nor h(q, p, d); xor i(y, q, a); and j(dead, a, 1'b0); endmodule",
    );
    let expected =
        [("p", [2, 4, 4]), ("q", [2, 4, 2]), ("y", [4, 4, 0]), ("b", [1, 1, 7]), ("a", [1, 1, 3]), ("d", [1, 1, 5])];
    for (net, costs) in expected {
        assert_eq!(measures(&netlist, Access::Ports, net), costs.map(Some), "{net}");
    }
    assert_eq!(measures(&netlist, Access::Ports, "dead"), [Some(1), None, None]);
}

#[test]
fn scoap_passes_through_feedback_unless_there_is_scan() {
    let netlist = read(
        "module t(input c, a, b, output y); and g(p, a, q); or h(d, p, b); dff f(c, q, d); buf i(y, q); endmodule",
    );
    assert_eq!(measures(&netlist, Access::Ports, "p"), [2, 5, 4].map(Some));
    assert_eq!(measures(&netlist, Access::FullScan, "p"), [2, 3, 2].map(Some));
}

#[test]
fn a_chain_of_a_million_gates_needs_no_deep_stack() {
    const DEPTH: usize = 1_000_000;
    let mut text = format!("module t(input n0, b, output n{DEPTH});");
    // Written from the output back, so that no pass finds it in order.
    for gate in (0..DEPTH).rev() {
        write!(text, "xor(n{},n{gate},b);", gate + 1).unwrap();
    }
    let netlist = read(&(text + "endmodule"));
    assert_eq!(run(&netlist, "11 01"), "1 0");
    assert_eq!(measures(&netlist, Access::Ports, "n0")[2], Some(2 * DEPTH as u32));
}

#[test]
fn a_reset_of_little_state_is_found_where_it_freezes_the_rest() {
    let netlist = read(
        "module t(input c, r, w, input [7:0] d, output [1:0] s, output [7:0] m);
        dff state[1:0] (c, s, {s[0] & ~r, ~s[1] & ~r}), memory[7:0] (c, m, w & s[0] & ~r ? d : m); endmodule",
    );
    assert_eq!(
        circuit(&netlist).controls().resets,
        [Reset { input: 1, active_high: true, asynchronous: false, loads: 2 }]
    );
}
