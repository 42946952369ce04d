use laocoon_logic::{Connectivity, problems};
use laocoon_netlist::ReadOptions;

use crate::support::*;

#[test]
fn comment_marks_inside_an_escaped_name_are_part_of_it() {
    let netlist = read(r"module t(input a, output y); wire \p//q ; not g(\p//q ,a); buf h(y,\p//q ); endmodule");
    assert!(netlist.find_net("p//q").is_some());
    assert_eq!(run(&netlist, "1 0"), "0 1");
}

#[test]
fn a_newline_ends_an_escaped_name() {
    let netlist = read("module t(\\b.c , y); input [1:0] \\b.c ; output y; buf g(y,\\b.c\n[1]); endmodule");
    assert_eq!(run(&netlist, "10 01"), "1 0");
}

#[test]
fn an_escaped_name_that_looks_like_a_bus_bit_is_another_net() {
    let netlist =
        read(r"module t(d, \d[0] , y); input [1:0] d; input \d[0] ; output y; xor g(y,d[0],\d[0] ); endmodule");
    assert_eq!(run(&netlist, "010 011"), "1 0");
}

#[test]
fn concatenations_work_on_both_sides() {
    let netlist =
        read("module t(s,p,q); input [1:0] s; output p; output [2:0] q; assign {p,q}={s[0],{2{s[1]}},1'b0}; endmodule");
    assert_eq!(run(&netlist, "10"), "0110");
}

#[test]
fn an_undeclared_net_is_one_wire() {
    assert_eq!(truth_table(&read("module t(input a, output y); not g(n,a); not h(y,n); endmodule")), "01");
}

#[test]
fn primitives_may_be_unnamed_delayed_and_have_many_outputs() {
    let netlist = read("module t(input a,b,c, output y,z,w); nand #2 (y,a,b,c); not #0.5 (z,w,a); endmodule");
    assert_eq!((run(&netlist, "110 011").as_str(), netlist.instance_count()), ("100 111", 2));
}

#[test]
fn an_ascending_range_starts_on_the_left() {
    let text = "module s(input [0:2] i,output o); assign o=i[0]; endmodule module t(input a, output y); s u(3'b100,y); endmodule";
    assert_eq!(run(&read(text), "0"), "1");
}

#[test]
fn a_port_may_be_an_expression() {
    let text = "module s(.p({h,l}),y); input h,l; output y; assign y=h&~l; endmodule
        module t(input a, output y); s u(.p(2'b10),.y(y)); endmodule";
    assert_eq!(run(&read(text), "0"), "1");
}

#[test]
fn attributes_and_empty_slots_leave_one_instance() {
    for instance in [r#"(* note="x;y*)" *) s #() u(.i(a),.o(),.n(y));"#, "s u(a,,y);"] {
        let text = format!(
            "module s(input i, output o, n); not g(n,i); endmodule module t(input a, output y); {instance} endmodule"
        );
        assert_eq!((truth_table(&read(&text)), gate_paths(&read(&text))), ("10".into(), vec!["u/g".into()]));
    }
}

#[test]
fn expressions_follow_verilogs_precedence_and_widths() {
    type Meaning = fn(u32, u32) -> u32;
    let cases: [(&str, Meaning); 14] = [
        ("a & b ^ 3'd5 | 3'b10", |a, b| ((a & b) ^ 5) | 2),
        ("~a", |a, _| !a),
        ("{~a}", |a, _| !a & 3),
        ("a ~^ b", |a, b| !(a ^ b)),
        ("!a", |a, _| u32::from(a == 0)),
        ("~&a", |a, _| u32::from(a != 3)),
        ("^{a, b}", |a, b| (a ^ b).count_ones() & 1),
        ("a == b", |a, b| u32::from(a == b)),
        ("~a != 3'b110", |a, _| u32::from(a != 1)),
        ("a && b || a[0]", |a, b| u32::from(a != 0 && b != 0 || a & 1 == 1)),
        ("a ? b : b[0] ? 7 : 'h4", |a, b| if a != 0 { b } else { 4 + 3 * (b & 1) }),
        ("2'sb10", |_, _| 6),
        ("2'sb10 | a", |a, _| 2 | a),
        ("3 'b 1_x1 & '1", |_, _| 5),
    ];
    for (expression, meaning) in cases {
        let netlist = read(&format!("module t(input [1:0] a, b, output [2:0] y); assign y = {expression}; endmodule"));
        let expected: String = (0..16).map(|row| format!("{:03b}", meaning(row >> 2, row & 3) & 7)).collect();
        assert_eq!((truth_table(&netlist), netlist.instance_count()), (expected, 0), "{expression}");
    }
}

#[test]
fn the_iscas_dff_is_one_cell_under_any_name() {
    let text = "module n1(n2,n3,n4); input n2,n4; output n3; reg n3; always @ ( posedge n2 ) n3 <= n4; endmodule
        module t(input c, d, output q); n1 DFF_0(c,q,d); endmodule";
    let netlist = read(text);
    assert_eq!((gate_paths(&netlist), netlist.instance_count()), (vec!["DFF_0".into()], 1));
    assert_eq!(run(&netlist, "01 00 00"), "0 1 0");
}

#[test]
fn the_switch_level_iscas_dff_stores_a_bit() {
    let text = "module dff(CK,Q,D); input CK,D; output Q; trireg NQ,M;
        nmos a(M,D,NCK); not b(NM,M); nmos c(NQ,NM,CK); not d(Q,NQ); not e(NCK,CK); endmodule";
    let options = ReadOptions { top: Some("dff".into()), ..ReadOptions::default() };
    // The slave's charge starts at 0, so the output starts at 1.
    assert_eq!(run(&read_with(text, &options), "00 01 00 00"), "1 0 1 0");
}

#[test]
fn gates_keep_their_paths_and_lines() {
    let netlist = read(SAMPLER);
    let gate = netlist.gates().find(|&gate| netlist.gate_path(gate) == "scan/reg").unwrap();
    assert_eq!(netlist.gate_location(gate).unwrap().to_string(), "t.v:24");
    assert!(gate_paths(&netlist).contains(&"pair_of[1]".into()));
    assert_eq!(netlist.instance_count(), 7);
    assert_eq!(problems(&Connectivity::new(&netlist)), []);
}

#[test]
fn no_line_ending_lets_a_comment_hide_gates() {
    for ending in ["\n", "\r\n", "\r"] {
        let netlist = read(&["module t(input a, output y); // note", "not g(y,a);", "endmodule"].join(ending));
        assert_eq!(netlist.gate_location(netlist.gates().next().unwrap()).unwrap().line, 2);
    }
}

#[test]
fn directives_take_only_their_own_words() {
    let text = "`timescale 1 ns/10ps module t(input a, output y);\n`define A 1'b1 // one\n`define B \\\n `A\n\
        `ifndef A buf bad(y,a); `elsif B `celldefine xor good(y,a,`B); `else buf worse(y,a); `endif // `nothing\nendmodule";
    let netlist = read(text);
    assert_eq!((gate_paths(&netlist), truth_table(&netlist)), (vec!["good".into()], "10".into()));
    assert_eq!(netlist.gate_location(netlist.gates().next().unwrap()).unwrap().line, 5);
}

#[test]
fn a_module_that_redefines_a_known_cell_wins() {
    let text = format!("module INVX1(input A, output Y); buf hidden(Y,A); endmodule {}", one_cell("INVX1", "A", "Y"));
    assert_eq!((truth_table(&read(&text)), gate_paths(&read(&text))), ("01".into(), vec!["u/hidden".into()]));
}

#[test]
fn a_stub_gives_a_known_cell_its_pin_order() {
    let text = "module NOR2X1(Y, A, B); output Y; input A, B; endmodule module t(input a, b, output y); NOR2X1 u(y, a, b); endmodule";
    assert_eq!(truth_table(&read(text)), "1000");
}

#[test]
fn an_unknown_cell_is_an_error_or_on_request_a_box() {
    let text = "module t(input a, output y);\nRAM r(.I(a), .O(n)); not g(y,n); endmodule";
    refuses(text, "t.v:2: unknown cell `RAM`");
    let netlist = read_with(text, &ReadOptions { opaque: true, ..ReadOptions::default() });
    assert_eq!(circuit(&netlist).logic().inputs(), ["a", "n"].map(|net| netlist.find_net(net).unwrap()));
    assert_eq!(problems(&Connectivity::new(&netlist)), []);
    refuses(
        "module s(input a, output y); endmodule module t(input a, output y); s u(a,y); endmodule",
        "unknown cell `s`",
    );
}

#[test]
fn a_module_that_is_left_out_is_named() {
    let text = "module a(input i, output o); not g(o,i); endmodule module b(input i, output o); buf g(o,i); endmodule";
    refuses(text, "no module uses `a`, `b`; name the top one with --top");
    let netlist = read_with(text, &ReadOptions { top: Some("b".into()), ..ReadOptions::default() });
    assert!(netlist.notes()[0].ends_with("`a`"));
}

#[test]
fn faults_name_their_line_and_cause() {
    let cases = [
        ("not g(y,a)\nbuf h(y,a);", "t.v:3: expected `;`, found `buf`"),
        ("buf g(y,b[2]);", "t.v:2: `b` is declared [1:0], and has no bit 2"),
        ("buf g(y,a[0]);", "`a` is not declared as a bus"),
        ("assign y = b[0:1];", "runs against the order"),
        ("INVX1 g(.A(b), .Y(y));", "2 bits are connected to a pin of 1"),
        ("INVX1 g(.A(a), .A(a), .Y(y));", "pin `A` of `INVX1` is connected twice"),
        ("NAND2X1 g(.A(a), .Y(y));", "unknown cell `NAND2X1` with the pins A, Y"),
        ("NAND2X1 g(a, a, y);", "the order of its pins is not known"),
        ("and g(.Y(y), .A(a));", "by position"),
        ("wire [2:0] b;", "declared again"),
        ("assign 1'b0 = a;", "expected nets here"),
        ("/* not g(y,a);", "a comment that never ends"),
        ("`MISSING", "unknown macro or directive `MISSING"),
        ("`ifdef X", "t.v:2: this `ifdef has no `endif"),
        ("assign y = a + b;", "t.v:2: `+` makes this design behavioural"),
        ("always @(posedge a) if (b) y <= 0;", "`always` makes this design behavioural"),
        ("always @* if (a) y = 0; else y = 1;", "behavioural"),
        ("reg y = 1;", "an initial value makes this design behavioural"),
    ];
    for (body, message) in cases {
        refuses(&format!("module t(a, b, y); input a; input [1:0] b; output y;\n{body}\nendmodule"), message);
    }
    refuses("module t(input a, output y); not g(y,a);", "found the end of the file");
    refuses("module t(a); endmodule", "port `a` is not declared");
    refuses("// nothing", "t.v: no Verilog module");
    refuses(
        "module t(input a); not g(x,a); endmodule\nmodule t(input a); buf g(x,a); endmodule",
        "already defined differently at t.v:1",
    );
}

#[test]
fn absurd_sizes_are_refused() {
    refuses("module a(input i); b u(i); endmodule module b(input i); a u(i); endmodule", "contains itself");
    refuses("module t(input i); t u(i); endmodule", "module `t` contains itself");
    refuses("module t; wire [2000000000:0] w; endmodule", "past the limit");
    refuses("module t; wire [99999999999:0] w; endmodule", "too large");
    refuses("module t; assign w = 4000000000'b0; endmodule", "a constant must have");
    refuses("module t; assign w = {1000000{{1000000{w}}}}; endmodule", "wider than the limit");
    refuses("module t; wire [999999:0] a,b,c,d,e,f,g,h,i,j; endmodule", "far more bits");
    refuses("`define A `A\n`A", "expand without end");
    refuses(&format!("module t; assign y = {}a; endmodule", "(".repeat(100_000)), "nests deeper");
    refuses(&format!("module t; assign y = {}a; endmodule", "~".repeat(100_000)), "nests deeper");
    let tower = |levels: usize, body: fn(usize) -> String| {
        (1..levels)
            .map(|level| format!("module m{level}(input i); {} endmodule\n", body(level - 1)))
            .collect::<String>()
    };
    let ground = "module m0(input i); not g(o,i); endmodule\n";
    refuses(&(ground.to_owned() + &tower(80, |below| format!("m{below} a(i), b(i);"))), "past the limit");
    refuses(&(ground.to_owned() + &tower(50_000, |below| format!("m{below} a(i);"))), "levels, past the limit");
    let macros: String = (1..60).map(|level| format!("`define M{level} `M{0} `M{0}\n", level - 1)).collect();
    refuses(&format!("`define M0 x\n{macros}`M59"), "past the limit");
}

#[test]
fn a_long_chain_of_one_operator_is_no_deep_nesting() {
    let text = format!("module t(input a, output y); assign y = a{}; endmodule", " ^ a".repeat(10_000));
    assert_eq!(truth_table(&read(&text)), "01");
}

#[test]
fn a_constant_with_a_name_stuck_to_it_is_read_with_a_note() {
    let netlist = read("module t(input a, output y);\nxor g(y, a, prefix_01'b1); endmodule");
    assert_eq!(truth_table(&netlist), "10");
    assert!(netlist.notes()[0].starts_with("t.v:2: a name runs into"));
}

#[test]
fn an_array_of_instances_divides_an_expression_once() {
    let netlist = read("module t(input [1:0] a, output [1:0] y); buf g[1:0] (y, ~a); endmodule");
    assert_eq!((truth_table(&netlist).as_str(), netlist.gates().len()), ("11100100", 4));
}
