use std::path::Path;

use laocoon_netlist::{CellKind, Library, ReadOptions};

use crate::support::*;

fn table_of(function: &str) -> String {
    let library = format!(
        "library(l) {{ cell(g) {{ pin(A,B,C) {{ direction : input; }} pin(Y) {{ direction : output; function : {function} ; }} }} }}"
    );
    truth_table(&read_with(&one_cell("g", "A B C", "Y"), &with_library(&library, "l.lib")))
}

#[test]
fn a_space_means_and_except_beside_an_operator() {
    assert_eq!(table_of(r#""A B+C""#), "01010111");
    assert_eq!(table_of(r#""A * B + C""#), "01010111");
    assert_eq!(table_of(r#""!A !B""#), "11000000");
    assert_eq!(table_of(r#""(A+B)' C""#), "01000000");
}

#[test]
fn xor_binds_tighter_than_and() {
    assert_eq!(table_of(r#""A&B^C""#), "00000110");
}

#[test]
fn expressions_need_no_quotes() {
    assert_eq!(table_of("!A+B"), "11110011");
    assert_eq!(table_of("(A)"), "00001111");
}

#[test]
fn layout_may_be_loose() {
    let text = "library(l) {\ncell(g)\n{ area : 2\npin(A){direction:input} pin(B){direction:input;}\npin(Y){direction:output;function:\"A B\";};\n}}";
    let options = with_library(text, "l.lib");
    assert_eq!(options.libraries[0].cells().map(|cell| cell.area).collect::<Vec<_>>(), [Some(2.0)]);
    assert_eq!(truth_table(&read_with(&one_cell("g", "A B", "Y"), &options)), "0001");
}

#[test]
fn state_may_be_named_before_it_is_declared() {
    let (ff, latch) =
        (r#"ff(S,SN){clocked_on:"K"; next_state:"D"; clear:"H";}"#, r#"latch(H,HN){enable:E; data_in:"D";}"#);
    for groups in [format!("{ff}{latch}"), format!("{latch}{ff}")] {
        let text = format!(
            "library(l){{cell(g){{{groups} pin(K,D,E){{direction:input;}} pin(Q){{direction:output;function:S;}}}}}}"
        );
        let netlist = read_with(&one_cell("g", "K D E", "Q"), &with_library(&text, "l.lib"));
        assert_eq!(run(&netlist, "010 010 011 010 001 010 000"), "0 1 0 0 0 0 1");
    }
}

#[test]
fn cells_of_each_kind_are_read() {
    let options = with_library(LIBRARY, "tiny.lib");
    let kinds: Vec<_> = options.libraries[0].cells().map(|cell| cell.kind()).collect();
    assert_eq!(
        kinds,
        [CellKind::Combinational, CellKind::FlipFlop, CellKind::ClockGate, CellKind::Tristate, CellKind::Opaque]
    );
    let both_forced = read_with(&one_cell("FF", "CK D RN SN", "Q QN"), &options);
    assert_eq!(run(&both_forced, "0010 0001 0000"), "10 01 00");
    let gated = "module t(input c, e, d, output q); GATE g(c, e, k); FF f(.CK(k), .D(d), .RN(1'b1), .SN(1'b1), .Q(q)); endmodule";
    assert_eq!(run(&read_with(gated, &options), "001 011 000 010 000"), "0 0 1 1 0");
    let bus = "module t(input s, a, b, output z); INV i(s, n); TRI p(a, s, z); TRI q(b, n, z); endmodule";
    assert_eq!(truth_table(&read_with(bus, &options)), "01010011");
}

#[test]
fn a_cell_with_no_function_fails_only_where_it_is_used() {
    let (text, options) =
        ("module t(input [1:0] a, output q); ROM r(.A(a), .Q(q)); endmodule", with_library(LIBRARY, "tiny.lib"));
    refuses_with(text, &options, "output `Q` has no single-bit function");
    assert_eq!(read_with(text, &ReadOptions { opaque: true, ..options }).instance_count(), 1);
}

#[test]
fn the_users_library_overrides_a_built_in_name() {
    let options = with_library("INVX1: Y = A", "mine.cells");
    assert_eq!(truth_table(&read_with(&one_cell("INVX1", "A", "Y"), &options)), "01");
    refuses_with(&one_cell("INVX1", "IN", "QN"), &options, "has the pins Y, A in its library");
}

#[test]
fn faults_name_their_line_and_cause() {
    let cases = [
        ("l.lib", "library(l) {\ncell(g) { area : big; } }", "l.lib:2: cell `g`: `area`: `big` is not a number"),
        ("l.lib", "library(l) {\ncell(g) {", "l.lib:2: the file ends inside this `cell` group"),
        ("l.lib", "library(l) { time_unit : \"1 parsec\"; }", "unknown unit"),
        ("l.lib", "library(l) { }", "no Liberty `cell` group"),
        ("l.lib", &"a(){".repeat(100_000), "nest deeper"),
        ("l.lib", &LIBRARY.replace("\"2, 6\"", "\"2\""), "1 numbers, where the table's axes call for 2"),
        ("l.cells", "\nG: Y = A &", "l.cells:2: missing operand"),
        ("l.cells", "G: Q = IQ", "a stored bit needs"),
        ("l.cells", "G: Y = A; Z = !Y", "reads the output `Y`"),
    ];
    for (name, text, message) in cases {
        let error = Library::parse(text, Path::new(name)).unwrap_err().to_string();
        assert!(error.contains(message), "expected `{message}` in `{error}`");
    }
}

#[track_caller]
fn cell_in_library(body: &str, inputs: &str, outputs: &str) -> laocoon_netlist::Netlist {
    let library = format!("library(l) {{ type(two) {{ bit_from : 1; bit_to : 0; }} cell(g) {{ {body} }} }}");
    read_with(&one_cell("g", inputs, outputs), &with_library(&library, "l.lib"))
}

#[test]
fn a_pg_pin_is_a_supply_whatever_its_name() {
    let body =
        r#"pg_pin(hot) { pg_type : primary_power; } pin(A) { direction : input; } pin(Y) { function : "A hot"; }"#;
    assert_eq!(truth_table(&cell_in_library(body, "hot A", "Y")), "0101");
}

#[test]
fn each_member_of_a_bundle_has_its_own_function_or_its_share_of_the_bundles() {
    let body = r#"bundle(A) { members(A0, A1); direction : input; }
        bundle(Y) { members(Y0, Y1); direction : output; function : "!A"; pin(Y1) { function : "A0 ^ A1"; } }"#;
    assert_eq!(run(&cell_in_library(body, "A0 A1", "Y0 Y1"), "00 01 10 11"), "10 11 01 00");
}

#[test]
fn a_bank_stores_a_bit_for_each_bit_of_its_buses() {
    let library = r#"library(l) { type(two) { bit_from : 1; bit_to : 0; } cell(g) {
        ff_bank(S, SN, 2) { clocked_on : CK; next_state : "D"; clear : "R"; }
        pin(CK, R) { direction : input; } bus(D) { bus_type : two; direction : input; }
        bus(Q) { bus_type : two; direction : output; function : S; pin(Q[0]) { function : "SN & D[1]"; } } } }"#;
    let text = "module t(input c, r, input [1:0] d, output [1:0] q); g u(.CK(c), .R(r), .D(d), .Q(q)); endmodule";
    assert_eq!(run(&read_with(text, &with_library(library, "l.lib")), "0010 0001 0010 0110"), "01 10 00 01");
}

#[test]
fn a_state_table_may_have_an_inverse_node_and_an_edge() {
    let body = r#"statetable("CK D RN", "M MB") { table : "- - L : - - : L H, R H/L H : - - : H/L L/H, ~R - H : - - : N N"; }
        pin(CK, D, RN) { direction : input; } pin(QN) { direction : output; internal_node : MB; }"#;
    let netlist = cell_in_library(body, "CK D RN", "QN");
    assert_eq!(
        netlist.cells().map(|(_, cell)| (cell.kind(), cell.states.len())).collect::<Vec<_>>(),
        [(CellKind::FlipFlop, 1)]
    );
    assert_eq!(run(&netlist, "011 001 011 011 010"), "1 0 1 0 1");
}

#[test]
fn a_clock_gate_may_be_described_by_its_kind_alone() {
    let library = r#"library(l) { cell(g) { clock_gating_integrated_cell : latch_posedge_precontrol;
        pin(C) { direction : input; clock_gate_clock_pin : true; } pin(E) { direction : input; clock_gate_enable_pin : true; }
        pin(T) { direction : input; clock_gate_test_pin : true; } pin(G) { direction : output; clock_gate_out_pin : true; } } }"#;
    let text = "module t(input c, e, t, d, output q); g u(.C(c), .E(e), .T(t), .G(k)); dff f(k, q, d); endmodule";
    assert_eq!(run(&read_with(text, &with_library(library, "l.lib")), "0001 0101 0000 0010 0000"), "0 0 1 1 0");
}
