use std::fmt::Write;
use std::path::Path;

use itertools::Itertools;
use laocoon_logic::{Circuit, Connectivity, Lanes, Simulator};
use laocoon_netlist::{Area, Library, Netlist, ReadOptions};
use laocoon_synthesis::{needs_synthesis, synthesise};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// An invented cell: its name, area, input pins, the function of its output `Y`, and whatever else its group holds.
type Described = (&'static str, u32, &'static str, &'static str, &'static str);

const INVERTER: Described = ("INV", 2, "A", r#"function : "!A";"#, "");
const FLIP_FLOP: Described =
    ("FF", 20, "C, D", r#"function : "S";"#, r#"ff (S, N) { clocked_on : "C"; next_state : "D"; }"#);
const NOR: Described = ("NOR", 3, "A, B", r#"function : "!(A + B)";"#, "");

const RICH: &[Described] = &[
    INVERTER,
    ("FFN", 20, "CN, D", r#"function : "S";"#, r#"ff (S, N) { clocked_on : "!CN"; next_state : "D"; }"#),
    FLIP_FLOP,
    NOR,
    ("NAND", 3, "A, B", r#"function : "!(A B)";"#, ""),
    ("WEAK_NAND", 1, "A, B", r#"function : "!(A B)";"#, "dont_use : true;"),
    ("BUF", 3, "A", r#"function : "A";"#, ""),
    ("XOR", 6, "A, B", r#"function : "A ^ B";"#, ""),
    ("MUX", 7, "A, B, S", r#"function : "!S A + S B";"#, ""),
    ("AOI22", 5, "A, B, C, D", r#"function : "!(A B + C D)";"#, ""),
    ("OAI21B", 4, "A, B, C", r#"function : "!((A + B) !C)";"#, ""),
    (
        "FFSR",
        30,
        "C, D, RN, SN",
        r#"function : "S";"#,
        r#"ff (S, N) { clocked_on : "C"; next_state : "D"; clear : "!RN"; preset : "!SN"; clear_preset_var1 : H; }"#,
    ),
    ("LATCH", 12, "G, D", r#"function : "S";"#, r#"latch (S, N) { enable : "G"; data_in : "D"; }"#),
    ("TBUF", 6, "A, E", r#"function : "A"; three_state : "!E";"#, ""),
];

/// One gate, a falling-edge scan flip-flop with a clear and only its inverse output, and inverting everything else.
const AWKWARD: &[Described] = &[
    INVERTER,
    NOR,
    (
        "SCAN",
        30,
        "SE, SI, D, CN, R",
        r#"function : "N";"#,
        r#"ff (S, N) { clocked_on : "!CN"; next_state : "SE SI + !SE D"; clear : "R"; }"#,
    ),
    (
        "LATCHN",
        12,
        "D, GN, RN",
        r#"function : "S";"#,
        r#"latch (S, N) { enable : "!GN"; data_in : "D"; clear : "!RN"; }"#,
    ),
    ("TINV", 6, "A, EN", r#"function : "!A"; three_state : "EN";"#, ""),
];

fn library(cells: &[Described]) -> Library {
    let mut text = String::from("library (invented) { nom_voltage : 1; leakage_power_unit : \"1nW\";");
    text += "capacitive_load_unit (1, ff);";
    for (name, area, inputs, output, rest) in cells {
        let pins = format!("pin ({inputs}) {{ direction : input; }} pin (Y) {{ direction : output; {output} }}");
        write!(text, "cell ({name}) {{ area : {area}; cell_leakage_power : 1; {rest} {pins} }}").unwrap();
    }
    Library::parse(&(text + "}"), Path::new("invented.lib")).unwrap()
}

fn read(text: &str) -> Netlist {
    let clocks = if text.contains("input c,") { vec!["c".into()] } else { Vec::new() };
    Netlist::parse(text, "t.v", &ReadOptions { clocks, ..ReadOptions::default() }).unwrap()
}

fn cells_of(text: &str) -> String {
    let mapped = synthesise(&read(text), &[library(RICH)]).unwrap();
    mapped.gates().map(|gate| &mapped.cell_of(gate).name).sorted().join(" ")
}

/// Random gates over six inputs, twelve stored bits and a shared bus, with twenty outputs.
fn random_design(rng: &mut Xoshiro256PlusPlus) -> Netlist {
    let outputs = (80..100).map(|net| format!("n{net}")).join(", ");
    let mut text = format!("module t(input c, r, n0, n1, n2, n3, n4, n5, output {outputs});");
    for net in 18..100 {
        let gate = ["and", "nand", "or", "nor", "xor", "xnor"].choose(rng).unwrap();
        let mut earlier = || format!("n{}", rng.random_range(0..net));
        let [a, b, select] = [earlier(), earlier(), earlier()];
        match net % 20 {
            0 => write!(text, "bufif1 (n{net}, {a}, {select}); notif0 (n{net}, {b}, {select});"),
            1 | 2 => write!(text, "assign n{net} = {select} ? {a} : {b};"),
            3 | 4 => write!(text, "{gate} (n{net}, {a}, {b}, {select});"),
            5 => write!(text, "{gate} (n{net}, {a}, 1'b0);"),
            _ => write!(text, "{gate} (n{net}, {a}, {b});"),
        }
        .unwrap();
    }
    // So few next values make some stored bits equal, and some constant.
    let nexts = (0..7).map(|_| format!("n{}", rng.random_range(0..100))).chain(["1'b0".into()]).collect_vec();
    for net in 6..17 {
        let cells = ["P_ f(.C(c)", "N_ f(.C(c)", "PP0_ f(.C(c), .R(r)", "PP1_ f(.C(c), .R(r)"];
        let cell = cells.choose(rng).unwrap().replace("f(", &format!("f{net}("));
        write!(text, "\\$_DFF_{cell}, .D({}), .Q(n{net}));", nexts.choose(rng).unwrap()).unwrap();
    }
    read(&(text + "\\$_DLATCH_PP1_ latch(.E(n0), .R(r), .D(n1), .Q(n17)); endmodule"))
}

/// The outputs in each of 30 cycles of random inputs. The second input is a reset, and comes first and now and then.
fn behaviour(netlist: &Netlist) -> Vec<Lanes> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let circuit = Circuit::new(&Connectivity::new(netlist));
    let mut simulator = Simulator::new(&circuit);
    let mut outputs = Vec::new();
    for cycle in 0..30 {
        let mut inputs = netlist.inputs().map(|_| Lanes::random(&mut rng, 0.5)).collect_vec();
        inputs[0] = Lanes::ZERO;
        inputs[1] = Lanes::random(&mut rng, if cycle == 0 { 1.0 } else { 0.05 });
        simulator.apply(&inputs);
        outputs.extend(netlist.outputs().map(|net| simulator.net(net)));
        simulator.tick();
    }
    outputs
}

#[test]
fn random_designs_behave_the_same_in_any_library() {
    let libraries = [RICH, AWKWARD].map(library);
    for seed in 0..200 {
        let design = random_design(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        for (place, library) in libraries.chunks(1).enumerate() {
            let mapped = synthesise(&design, library).unwrap();
            assert!(needs_synthesis(&design) && !needs_synthesis(&mapped));
            assert_eq!(Area::of(&mapped).unwrap().ports, 28);
            assert!(behaviour(&mapped) == behaviour(&design), "seed {seed}, library {place}");
        }
    }
}

#[test]
fn the_smallest_usable_cells_are_chosen() {
    let of =
        |function: &str| cells_of(&format!("module t(input a, b, d, e, output y); assign y = {function}; endmodule"));
    assert_eq!(of("~(a & b)"), "NAND");
    assert_eq!(of("(a & ~b) | (~a & b)"), "XOR");
    assert_eq!(of("(a & d) | (b & ~d)"), "MUX");
    assert_eq!(of("(~a | ~b) & ~(d & e)"), "AOI22");
    assert_eq!(of("~~a"), "");
}

#[test]
fn constant_equal_and_unread_flip_flops_go() {
    let text = "module t(input c, a, output y, z);
        dff f1(c, q1, a), f2(c, q2, a), unread(c, u, y), zero(c, q3, held), toggles(c, z, nz), twin(c, w, nw);
        and (held, q3, a); not (nz, z), (nw, w); xor (same, z, w); and (both, q1, q2); or (y, both, q3, same);
    endmodule";
    assert_eq!(cells_of(text), "FF FF INV");
}

#[test]
fn a_flip_flop_is_of_its_clocks_own_edge() {
    let of = |edge: &str| {
        cells_of(&format!("module t(input c, d, output q); \\$_DFF_{edge}_ f(.C(c), .D(d), .Q(q)); endmodule"))
    };
    assert_eq!([of("P"), of("N")], ["FF", "FFN"]);
}

#[test]
fn a_gate_with_many_readers_gets_a_tree_of_buffers() {
    let readers = (0..1100).map(|bit| format!("xor (y[{bit}], shared, d[{bit}]);")).join("");
    let design = read(&format!(
        "module t(input u, r, input [1099:0] d, output [1099:0] y); nand (shared, r, d[0]); {readers} endmodule"
    ));
    let mapped = synthesise(&design, &[library(RICH)]).unwrap();
    let wiring = Connectivity::new(&mapped);
    assert_eq!(mapped.nets().map(|net| wiring.readers(net).len()).max(), Some(32));
    assert_eq!(mapped.gates().filter(|&gate| mapped.cell_of(gate).name == "BUF").count(), 35 + 2);
    assert!(behaviour(&mapped) == behaviour(&design));
}

#[test]
fn a_ring_stays_a_ring() {
    let text = "module t(input e, output y); nand (a, e, y); not (b, a), (y, b); endmodule";
    let mapped = synthesise(&read(text), &[library(RICH)]).unwrap();
    assert_eq!(Connectivity::new(&mapped).loops().len(), 1);
}

#[test]
fn a_missing_kind_of_cell_is_named() {
    let design = random_design(&mut Xoshiro256PlusPlus::seed_from_u64(0));
    let lack = |cells: &[Described]| synthesise(&design, &[library(cells)]).unwrap_err().to_string();
    assert!(lack(&[NOR]).contains("needs an inverter"));
    assert!(lack(&[INVERTER]).contains("needs a two-input NAND"));
    assert!(lack(&[INVERTER, NOR, FLIP_FLOP]).contains("needs a flip-flop with a clear or a preset"));
    assert!(lack(&AWKWARD[..3]).contains("needs a latch"));
    assert!(lack(&AWKWARD[..4]).contains("needs a tri-state buffer"));
}
