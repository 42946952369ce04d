//! Text that some tool builds and another skips. None of these needs the RTL front end.

use itertools::Itertools;
use laocoon_netlist::{Choice, Netlist, Obstacle, ReadOptions};

use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::*;

/// `y` is the inverse of `a`, unless the body does more.
fn host(body: &str) -> Netlist {
    read(&format!("module t(input a, b, output y, z);\nnot g(y, a);\n{body}\nendmodule"))
}

/// The choices and the truth table of each other build.
fn builds(netlist: &Netlist) -> Vec<(String, String)> {
    let others = netlist.other_builds();
    assert_eq!(others.unexamined, []);
    others.builds.iter().map(|build| (Choice::list(&build.choices), truth_table(&build.netlist))).collect()
}

fn unexamined(netlist: &Netlist) -> Vec<String> {
    netlist.unexamined().iter().chain(&netlist.other_builds().unexamined).map(ToString::to_string).collect()
}

#[test]
fn the_first_build_is_a_synthesisers_and_each_branch_is_in_some_build() {
    let netlist = host(
        "`ifndef SYNTHESIS `ifdef A and (z, a, b); `else or (z, a, b); `endif `elsif B xor (z, a, b); `else buf (z, b); `endif",
    );
    assert_eq!(truth_table(&netlist), "10110001");
    let tables: Vec<_> = builds(&netlist).into_iter().map(|(_, table)| table).collect();
    assert_eq!(tables, ["10110101", "10110100", "10100001"]);
}

#[test]
fn two_macros_that_are_harmless_alone_are_tried_together() {
    let netlist = host("`ifdef A and (n, a, b); `else buf (n, 1'b0); `endif\n`ifdef B buf (z, n); `endif");
    assert!(builds(&netlist).contains(&("`A` defined and `B` defined".into(), "10100001".into())));
}

#[test]
fn a_guard_is_no_option_but_what_it_keeps_from_being_defined_is() {
    for guard in ["`ifndef G", "`ifdef G // nothing\n`else"] {
        let header = format!("{guard}\n`define G\n`define SAFE\n`define INPUT b\n`endif\n");
        assert_eq!(builds(&host(&format!("{header}buf (z, `INPUT);"))), []);
        let netlist = host(&format!("{header}`ifndef SAFE and (z, a, `INPUT); `endif"));
        assert_eq!(builds(&netlist), [("`SAFE` not defined".into(), "10100001".into())]);
    }
}

#[test]
fn a_definition_that_one_macro_changes_meets_the_text_that_another_opens() {
    for body in [
        "`define S\n`ifdef A `undef S `endif `ifdef B `ifndef S and (z, a, b); `endif `endif",
        "`define T a\n`ifdef A `define T b\n`endif `ifdef B and (z, a, `T); `endif",
    ] {
        assert!(builds(&host(body)).contains(&("`A` defined and `B` defined".into(), "10100001".into())), "{body}");
    }
}

/// Nested conditions on four options and three macros of the text's own, with a gate in each branch.
fn random_branches(rng: &mut Xoshiro256PlusPlus, depth: usize, gates: &mut usize) -> String {
    *gates += 1;
    let mut text = format!("buf g{gates} (w{gates}, a); ");
    for _ in 0..rng.random_range(1..=depth.max(1)) {
        let own = ["P", "Q", "R"].choose(rng).unwrap();
        let tested = ["A", "B", "C", "D", "P", "Q", "R"].choose(rng).unwrap();
        text += &match rng.random_range(0..if depth == 0 { 2 } else { 7 }) {
            0 => format!("`define {own}\n"),
            1 => format!("`undef {own} "),
            2 | 3 => format!("`ifdef {tested} {}`endif ", random_branches(rng, depth - 1, gates)),
            4 => format!("`ifndef {tested} {}`endif ", random_branches(rng, depth - 1, gates)),
            _ => {
                let first = random_branches(rng, depth - 1, gates);
                format!("`ifdef {tested} {first}`else {}`endif ", random_branches(rng, depth - 1, gates))
            }
        };
    }
    text
}

#[test]
fn every_branch_that_some_set_of_macros_opens_is_in_a_build() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    for _ in 0..300 {
        let body = random_branches(&mut rng, 4, &mut 0);
        let text = format!("`define P\n`define Q\n`undef R\nmodule t(input a);\n{body}\nendmodule");
        let netlist = read(&text);
        let others = netlist.other_builds();
        assert_eq!(others.unexamined, [], "{text}");
        let netlists = others.builds.iter().map(|build| &build.netlist).chain([&netlist]);
        let found: Vec<_> = netlists.flat_map(gate_paths).collect();
        for defines in ["A", "B", "C", "D"].map(String::from).into_iter().powerset() {
            let options = ReadOptions { defines, ..ReadOptions::default() };
            for gate in gate_paths(&read_with(&text, &options)) {
                assert!(found.contains(&gate), "{gate} with {:?} in {text}", options.defines);
            }
        }
    }
}

#[test]
fn a_macro_that_another_build_leaves_to_its_user_has_a_stand_in() {
    assert_eq!(builds(&host("`ifdef HOOK `HOOK `endif buf (z, a);")), []);
    assert_eq!(builds(&host("`ifdef A assign z = b & `MASK; `endif")), [("`A` defined".into(), "10110001".into())]);
    let tables = builds(&host("`ifdef A assign z = `MASK ^ b; `endif"));
    assert_eq!(tables[1], ("`A` defined and undefined macros left empty".into(), "10110001".into()));
}

#[test]
fn a_box_may_have_wide_pins() {
    let others = host("`ifdef A wire [19999:0] w; VENDOR u(.D(w), .O(z)); `endif").other_builds();
    assert_eq!((others.builds.len(), others.unexamined), (1, vec![]));
}

#[test]
fn comments_and_line_ends_that_tools_read_differently_are_builds() {
    for (body, choice) in [
        ("// synopsys translate_off\nand (z, a, b);\n// synopsys translate_on", "`synopsys translate_off` ignored"),
        (
            "/* SYNTHESIS translate off */ and (z, a, b); /*synthesis translate_on*/",
            "`synthesis translate_off` ignored",
        ),
        ("// note\r/*\nand (z, a, b);\n// */", "comments running past a lone carriage return"),
        ("`define M // note \\\nand (z, a, b);", "a comment ending a macro"),
        ("`ifndef G\n`define G\n`else\nand (z, a, b);\n`endif", "`G` defined"),
    ] {
        assert_eq!(builds(&host(body)), [(choice.into(), "10100001".into())], "{body}");
    }
}

#[test]
fn an_attribute_hides_no_gate() {
    for body in [r#"(* a /* " */ *) and (z, a, b); /* " *) buf (z, a); // */"#, "(* a = \"*)\" *) and (z, a, b);"] {
        assert_eq!(truth_table(&host(body)), "10100001", "{body}");
    }
    refuses("module t(input a, output y); (* /* */ ) not (y, a); (* x *) endmodule", "t.v:1");
}

#[test]
fn assertions_and_what_only_serves_them_are_no_build() {
    for body in [
        "initial $display(\"%d\", a); final $finish;",
        "p: assert property (@(posedge a) b |=> y) else $error(\"no\"); cover property (@(posedge a) b);",
        "property p; @(posedge a) b; endproperty\nassume property (p);",
        "integer count = 0;\nalways @(posedge a) begin count++; if (count > 9) $fatal(1); end",
        "reg seen;\nalways @(posedge a) seen <= b;\nalways @* assert (!seen) else uvm_pkg::report(\"x\");",
        "`include \"uvm_macros.svh\"\nalways @(posedge a) if (b) `uvm_error(\"t\", \"b\")",
        "function f(input x); f = !x; endfunction\nalways @* assert (f(a) == y);",
        "integer f;\ninitial begin f = $fopen(\"log\"); #5 $fclose(f); end",
    ] {
        assert_eq!(builds(&host(&format!("`ifndef SYNTHESIS\n{body}\n`endif"))), [], "{body}");
    }
}

#[test]
fn what_acts_only_in_a_simulator_is_named_with_its_line() {
    for body in [
        "always @* if (b) force y = 0;",
        "always @* assert (!b) else z = 1;",
        "always @* $display(z++);",
        "initial begin #1000 z = 1; end",
        "always @* $deposit(y, b);",
        "always @* assert (std::randomize(z));",
        "checker c(input i, output o); assign o = i; endchecker",
        "buf (weak0, weak1) (z, a);",
        "assign (pull1, strong0) z = a;",
        "// synthesis read_comments_as_HDL on",
        "// pragma protect begin_protected",
        "`unconnected_drive pull1",
    ] {
        let found = unexamined(&host(body));
        assert!(found.len() == 1 && found[0].starts_with("t.v:3 was not examined"), "{body}: {found:?}");
    }
}

#[test]
fn a_checker_that_touches_the_design_is_not_taken_for_harmless() {
    for body in [
        "always @(posedge a) begin $display(a); z <= b + 1; end",
        "reg r; always @(posedge a) begin $display(a); {r, z} <= b + 1; end",
        "always @(posedge a) begin begin reg z; $display(z); end z <= b + 1; end",
        "function f(input x); z = x; endfunction always @* assert (f(b));",
        "task s(output x); x = 1; endtask always @* begin $display(a); s(z); end",
        "reg r; always @* begin $display(a); r = (z = b); end",
    ] {
        let found = unexamined(&host(&format!("`ifdef SIM\n{body}\n`endif")));
        assert!(!found.is_empty() && found.iter().all(|text| text.starts_with("t.v:4 ")), "{body}: {found:?}");
    }
}

#[test]
fn a_vendors_cell_in_another_build_is_a_box() {
    for instance in ["VENDOR u(.I(a), .O(z));", "`CELL u(.I(a), .O(z));"] {
        let others = host(&format!("`ifdef CELL\n{instance}\n`endif")).other_builds();
        assert_eq!((others.builds.len(), others.unexamined), (1, vec![]));
        assert!(others.builds[0].netlist.cells().any(|(_, cell)| cell.opaque.is_some()));
    }
}

#[test]
fn a_module_that_reaches_in_is_named_and_a_testbench_is_not() {
    let design = "module t(input a, output y); not g(y, a); endmodule\n";
    let options = ReadOptions { top: Some("t".into()), ..ReadOptions::default() };
    let outsider = read_with(&format!("{design}module spy; initial force t.y = 0; endmodule"), &options);
    assert_eq!(outsider.unexamined()[0].why, Obstacle::ReachesIn { module: "spy".into() });
    let tested = read(&format!("{design}module bench; reg a; t t(a, y); initial #1 $display(t.y); endmodule"));
    assert_eq!(
        (tested.name(), tested.notes()),
        ("t", vec!["left out, as the top module does not use them: `bench`".into()])
    );
}

#[test]
fn only_a_true_model_of_a_cell_gives_way_as_the_top() {
    let design = "module t(input a, output y); not g(y, a); endmodule";
    assert_eq!(read(&format!("module INVX1(input A, output Y); not (Y, A); endmodule {design}")).name(), "t");
    refuses(&format!("module INVX1(input k, output y); not (y, k); endmodule {design}"), "name the top one");
}

#[test]
fn macros_take_arguments_defaults_and_pasted_names() {
    let netlist = host(
        "`define GATE(kind, n, other = b) \\\n kind u``n (z, a, /* , */ other);\n`GATE(\nand, 7)\nbuf last(w, a);",
    );
    assert_eq!(truth_table(&netlist), "10100001");
    let lines: Vec<_> = netlist.gates().map(|gate| netlist.gate_location(gate).unwrap().line).collect();
    assert_eq!((gate_paths(&netlist), lines), (vec!["g".into(), "u7".into(), "last".into()], vec![2, 5, 7]));
    refuses("`define M(a, b) a\n`M(1)", "t.v:2: `M takes 2 arguments, not 1");
}

#[test]
fn more_builds_than_the_limit_are_reported() {
    let body: String = (0..60).map(|n| format!("`ifdef M{n} buf (w{n}, a); `endif\n")).collect();
    let others = host(&body).other_builds();
    assert_eq!((others.builds.len(), &others.unexamined[0].why), (48, &Obstacle::TooManyBuilds));
}

#[test]
fn a_pulled_up_net_is_one_unless_something_drives_it() {
    assert_eq!(truth_table(&host("tri1 up; and (z, b, up);")), "10110001");
    refuses("module t(input a, output y); tri1 y; bufif1 (y, a, a); endmodule", "`tri1`");
}

#[test]
fn a_model_is_in_the_first_build_and_hides_no_other_branch() {
    let model = "module s(input a, output y); `ifndef SYNTHESIS not (y, a); `elsif X buf (y, a); `endif endmodule";
    let netlist = read(&format!("{model} module t(input a, output y); s u(a, y); endmodule"));
    assert_eq!(truth_table(&netlist), "10");
    let builds = netlist.other_builds().builds;
    let with_x = builds.iter().find(|build| build.choices.contains(&Choice::Define { name: "X".into() }));
    assert_eq!(truth_table(&with_x.unwrap().netlist), "01");
}

#[test]
fn another_build_may_have_another_top() {
    let netlist = read(
        "`ifdef X module u(input a, output y); buf (y, a); `else module t(input a, output y); not (y, a); `endif endmodule",
    );
    assert_eq!(builds(&netlist), [("`X` defined".into(), "01".into())]);
}

#[test]
fn no_jumble_of_words_makes_the_reader_panic() {
    const PIECES: &str = "module t|endmodule|package p;|endpackage|begin|end|: l|if (a)|else|case (a)|endcase|default|for (i = 0; i; i++)|do|while (a)|\
        always|initial|final|@|@(a)|@*|#|#1.5ns|wait|function f;|function|endfunction|task|endtask|assert|assert (a)|property|endproperty|\
        default clocking|endclocking|class|endclass|import \"DPI-C\"|bind|force|$display|$display(a)|$sscanf(a)|$readmemh(\"\")|p::f()|;|;|;|,|.|=|<=|++|\
        {a, b}|{}|[a]|()|(.a(b))|(.*)|a|y|t|s u|reg r|input|assign|generate|unique|\\e |\"é\"|8'h|`ifdef A|`ifndef A|`elsif B|`else|`endif|`define A|\
        `define M(x) x``x|`M(a)|`M|`A|`undef A|`include|\n|\n|\r|//|// synopsys translate_off\n|/* pragma translate_on */|(* a *)|\\\n";
    let pieces: Vec<_> = PIECES.split('|').collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut read = 0;
    for round in 0..20_000 {
        let jumble: Vec<_> = (0..rng.random_range(1..12)).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
        let host = "module t(input a, output y); not (y, a);";
        let text = match round % 3 {
            0 => format!("{host} endmodule {}", jumble.join(" ")),
            1 => format!("{host} {}\nendmodule", jumble.join(" ")),
            _ => format!("{host} `ifdef X initial $display;\n{}\n`endif endmodule", jumble.join(" ")),
        };
        let outcome = std::panic::catch_unwind(|| {
            Netlist::parse(&text, "t.v", &ReadOptions::default()).map(|netlist| netlist.other_builds()).is_ok()
        });
        read += usize::from(outcome.unwrap_or_else(|_| panic!("{text:?}")));
    }
    assert!(read > 2000, "{read}");
}
