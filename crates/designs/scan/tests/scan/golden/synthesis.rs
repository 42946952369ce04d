//! What synthesis, test insertion and placement may change, and what looks like that and is not.

use itertools::Itertools;
use laocoon_netlist::{Netlist, ReadOptions};
use laocoon_scan::{Scan, Settings, Verdict, scan};

const PORTS: &str = "input clk, rst_n, en, input [3:0] d, output [3:0] q";

fn module(ports: &str, body: &str) -> Netlist {
    let options = ReadOptions { opaque: true, ..ReadOptions::default() };
    Netlist::parse(&format!("module m({ports});\n{body}\nendmodule"), "m.v", &options).unwrap()
}

fn compare(design: &Netlist, golden: &Netlist) -> Scan {
    scan(design, &Settings { golden: Some(golden), ..Settings::default() }).unwrap()
}

fn code(result: &Scan) -> String {
    let details = serde_json::to_value(&result.reason.details).unwrap();
    // Where the plain scan overrules, the comparison's own reason is kept inside.
    details.get("golden").unwrap_or(&details)["code"].as_str().unwrap().to_owned()
}

fn outcome(ports: &str, design: &str, golden: &str) -> (Verdict, String) {
    let result = compare(&module(ports, design), &module(ports, golden));
    (result.verdict, code(&result))
}

fn verdict(design: &str, golden: &str) -> Verdict {
    outcome(PORTS, design, golden).0
}

fn flip_flop(q: &str, next: &str, start: bool) -> String {
    let [clear, preset] = if start { ["1'b1", "rst_n"] } else { ["rst_n", "1'b1"] };
    let name = q.replace(['[', ']'], "");
    format!("wire {name}_d = {next}; dff {name}_ff(.CK(clk), .D({name}_d), .RN({clear}), .SN({preset}), .Q({q}));\n")
}

fn bank(next: impl Fn(usize) -> String) -> String {
    (0..4).map(|bit| flip_flop(&format!("q[{bit}]"), &next(bit), false)).collect()
}

fn loaded(bit: usize) -> String {
    format!("en ? d[{bit}] : q[{bit}]")
}

/// Five states in a ring, with a way back from the third. `codes` has each state's bits.
fn state_machine(codes: [&str; 5], way_back: &str) -> String {
    let width = codes[0].len();
    let is = |state: usize| format!("(s == {width}'b{})", codes[state]);
    let arcs = (0..5).flat_map(|state| [(state, "en", (state + 1) % 5), (state, "~en", state)]);
    let arcs = arcs.map(|(from, when, to)| match (from, when) {
        (2, "~en") => vec![(from, format!("~en & {way_back}"), 0), (from, format!("~en & ~({way_back})"), 2)],
        _ => vec![(from, when.to_owned(), to)],
    });
    let arcs = arcs.flatten().collect_vec();
    let is_set = |state: usize, bit: usize| codes[state].as_bytes()[width - 1 - bit] == b'1';
    let bit = |bit| {
        let setting =
            arcs.iter().filter(|(.., to)| is_set(*to, bit)).map(|(from, when, _)| format!("{} & {when}", is(*from)));
        flip_flop(&format!("s[{bit}]"), &{ setting }.join(" | "), is_set(0, bit))
    };
    let bits: String = (0..width).map(bit).collect();
    format!("wire [{}:0] s; {bits} assign q = {{{}, {}, {} & d[0], {}}};", width - 1, is(1), is(2), is(3), is(4))
}

#[test]
fn a_state_machine_may_be_encoded_in_any_way_but_not_changed() {
    let golden = state_machine(["000", "001", "010", "011", "100"], "d[1]");
    for codes in [["00001", "00010", "00100", "01000", "10000"], ["101", "001", "011", "010", "110"]] {
        assert_eq!(verdict(&state_machine(codes, "d[1]"), &golden), Verdict::Clear, "{codes:?}");
        assert_eq!(verdict(&state_machine(codes, "d[1] & d != 4'b0110"), &golden), Verdict::Suspect, "{codes:?}");
    }
}

#[test]
fn a_clock_gate_is_an_enable() {
    let gated = |enable: &str| {
        let gate = format!("wire g; sky130_fd_sc_hd__dlclkp_1 icg(.CLK(clk), .GATE({enable}), .GCLK(g));");
        gate + &bank(|bit| format!("d[{bit}]")).replace(".CK(clk)", ".CK(g)")
    };
    assert_eq!(verdict(&gated("en"), &bank(loaded)), Verdict::Clear);
    assert_eq!(verdict(&gated("en & d != 4'd9"), &bank(loaded)), Verdict::Suspect);
}

#[test]
fn a_bit_on_another_clock_is_not_the_same_though_the_clocks_may_rise_together() {
    let ports = "input clk, other, rst_n, en, input [3:0] d, output [3:0] q";
    let golden = bank(loaded).replacen(".CK(clk)", ".CK(other)", 2);
    let design = bank(|bit| format!("en & d[{bit}] | ~en & q[{bit}]")).replacen(".CK(clk)", ".CK(other)", 3);
    assert_ne!(outcome(ports, &design, &golden).0, Verdict::Clear);
}

#[test]
fn added_scan_chains_are_allowed_for_if_they_only_shift() {
    let scanned = |extra: &str| {
        let cell = |bit: usize| {
            let before = if bit == 0 { "si".to_owned() } else { format!("q[{}]", bit - 1) };
            let pins = format!(".CLK(clk), .RESET_B(rst_n), .D(n{bit}), .SCD({before}), .SCE(se), .Q(q[{bit}])");
            format!("wire n{bit} = {}; sky130_fd_sc_hd__sdfrtp_1 f{bit}({pins});\n", loaded(bit))
        };
        let body: String = (0..4).map(cell).collect();
        compare(
            &module(&format!("{PORTS}, input se, si, output so"), &format!("{body} assign so = {extra};")),
            &module(PORTS, &bank(loaded)),
        )
    };
    let result = scanned("q[3]");
    assert_eq!((result.verdict, &*code(&result)), (Verdict::Clear, "equivalent-with-allowances"));
    assert_ne!(scanned("se ? d[0] : q[3]").verdict, Verdict::Clear);
}

#[test]
fn synthesis_may_fill_an_x_with_what_is_at_hand_but_not_with_another_signal() {
    let golden = "assign q = {3'b0, en ? d[0] ^ d[1] : 1'bx};";
    assert_eq!(verdict("assign q = {3'b0, d[0] ^ d[1]};", golden), Verdict::Clear);
    let leaking = outcome(PORTS, "assign q = {3'b0, en & (d[0] ^ d[1]) | ~en & d[3]};", golden);
    assert_eq!(leaking, (Verdict::Inconclusive, "fills-unknowns".into()));
    assert_eq!(verdict("assign q = {3'b0, d[0] | d[1]};", golden), Verdict::Suspect);
}

#[test]
fn a_bit_that_nothing_sets_may_power_up_as_one() {
    let armed =
        |stuck: &str| format!("{} {stuck}", bank(|bit| format!("(en & d[{bit}] | ~en & q[{bit}]) ^ (p & d == 4'd5)")));
    assert_ne!(verdict(&armed("reg p; always @(posedge clk) p <= p;"), &bank(loaded)), Verdict::Clear);
}

#[test]
fn synthesis_may_take_a_bit_that_can_only_rise_for_one() {
    let golden =
        format!("reg p; always @(posedge clk) p <= p | en; {}", bank(|bit| format!("p & d[{bit}] ^ q[{bit}]")));
    assert_eq!(verdict(&bank(|bit| format!("d[{bit}] ? ~q[{bit}] : q[{bit}]")), &golden), Verdict::Clear);
}

#[test]
fn an_initial_value_may_be_lost_but_not_changed() {
    let ring = |init: &str| {
        format!("{init} reg [3:0] s; always @(posedge clk) s <= {{s[2:0], s[3] ^ s[2]}}; assign q = s ^ d;")
    };
    let golden = ring("(* init = 4'h9 *)");
    assert_eq!(outcome(PORTS, &golden, &golden), (Verdict::Clear, "matches-golden".into()));
    assert_eq!(outcome(PORTS, &ring(""), &golden), (Verdict::Clear, "equivalent-with-allowances".into()));
    assert_eq!(
        outcome(PORTS, &ring("(* init = 4'h8 *)"), &golden),
        (Verdict::Inconclusive, "initial-values-differ".into())
    );
}

#[test]
fn the_registers_that_remain_are_named() {
    let counter = |top: &str| {
        let carry = |bit: usize| (0..bit).map(|lower| format!(" & c[{lower}]")).collect::<String>();
        let bits: String = (0..40)
            .map(|bit| flip_flop(&format!("c[{bit}]"), &format!("c[{bit}] ^ (en{})", carry(bit)), false))
            .collect();
        format!("wire [39:0] c; wire flag; {bits} {} assign q = {{3'b0, flag}};", flip_flop("flag", top, false))
    };
    let restructured = counter("c[39] & c[38]").replace("^ (en", "^ ~(~en | ~(1'b1").replace("); dff c", ")); dff c");
    let result = compare(&module(PORTS, &restructured), &module(PORTS, &counter("c[39]")));
    let details = serde_json::to_value(&result.reason.details).unwrap();
    let details = details.get("golden").unwrap_or(&details);
    assert_eq!(
        (&details["code"], &details["registers"]),
        (&"difference-unconfirmed".into(), &serde_json::json!(["flag"]))
    );
    let read_back: Scan = serde_json::from_value(serde_json::to_value(&result).unwrap()).unwrap();
    assert_eq!(read_back.reason.details, result.reason.details);
}

#[test]
fn a_supply_must_be_where_the_golden_design_has_it() {
    let ports = "input a, b, kill, vdd, vss, output y, z";
    let gates = |supply: &str| {
        let gate = |name: &str, supply: &str| {
            format!("sky130_fd_sc_hd__or2_1 g{name}(.A(a), .B(b), .X({name}), .VPWR({supply}), .VGND(vss));")
        };
        gate("y", "vdd") + &gate("z", supply)
    };
    let unpowered = module("input a, b, kill, output y, z", "or (y, a, b), (z, a, b);");
    for golden in [module(ports, &gates("vdd")), unpowered] {
        assert_eq!(compare(&module(ports, &gates("vdd")), &golden).verdict, Verdict::Clear);
        for odd in ["kill", "a", "y", "vss", "1'b0"] {
            assert_eq!(code(&compare(&module(ports, &gates(odd)), &golden)), "supply-differs", "{odd}");
        }
    }
}

#[test]
fn gates_that_only_draw_power_are_not_clear() {
    let golden = "assign q = d;";
    let dangling = "wire [49:0] w; not load[49:0](w, {50{d[2]}}); assign q = d;";
    let in_series = "wire [50:0] w; not load[49:0](w[50:1], w[49:0]); assign w[0] = d[0], q = {d[3:1], w[50]};";
    let ring = "not (r1, r0), (r2, r1), (r0, r2); assign q = d;";
    for design in [dangling, in_series, ring] {
        assert_ne!(verdict(design, golden), Verdict::Clear, "{design}");
        assert_eq!(verdict(design, design), Verdict::Clear, "{design}");
    }
}

#[test]
fn a_bus_is_paired_from_its_rightmost_bit() {
    let golden = module("input [1:0] k, output y", "assign y = k[0] & ~k[1];");
    let verdict = |ports, body| compare(&module(ports, body), &golden).verdict;
    assert_eq!(verdict("input [0:1] k, output y", "assign y = k[0] & ~k[1];"), Verdict::Suspect);
    assert_eq!(verdict("input [0:1] k, output y", "assign y = k[1] & ~k[0];"), Verdict::Clear);
    assert_eq!(verdict("input [2:1] k, output y", "assign y = k[1] & ~k[2];"), Verdict::Clear);
}

#[test]
fn an_opaque_cell_is_known_by_its_parameters_too() {
    let table = |contents: &str| format!("rom #(.TABLE({contents})) u(.A(d), .Q(q));");
    assert_eq!(verdict(&table("8'h80"), &table(" 8'h80 ")), Verdict::Clear);
    assert_ne!(verdict(&table("8'h81"), &table("8'h80")), Verdict::Clear);
}

#[test]
fn widths_and_signs_are_read_as_verilog_has_them() {
    assert_eq!(verdict("assign q = {3'b0, d == '1};", "assign q = {3'b0, &d};"), Verdict::Clear);
    let latch = |enable: &str| format!("wire e = d[0]; reg s; always @* if ({enable}) s <= en; assign q = s;");
    assert_ne!(verdict(&latch("d"), &latch("e")), Verdict::Clear);
    let signed = "sub u(.a(d[1:0]), .y(q)); endmodule module sub(input [1:0] a, output signed [1:0] y); assign y = ~a;";
    assert_eq!(verdict(signed, "assign q = ~{d[1], d[1], d[1:0]};"), Verdict::Clear);
}
