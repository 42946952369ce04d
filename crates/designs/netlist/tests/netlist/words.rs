//! Yosys's JSON as words, flattening, and the gate view.

use laocoon_netlist::words::{Bit, Design, Op, Problem};
use laocoon_netlist::{Netlist, ReadOptions};
use serde_json::{Value, json};

use crate::support::{read, run, truth_table, written};

pub fn cell(kind: &str, parameters: Value, connections: Value) -> Value {
    json!({"type": kind, "parameters": parameters, "connections": connections})
}

/// A module whose ports are `inputs`, then `outputs`.
pub fn module(inputs: Value, outputs: Value, cells: Value) -> Value {
    let mut ports = serde_json::Map::new();
    for (direction, group) in [("input", inputs), ("output", outputs)] {
        for (name, bits) in group.as_object().unwrap() {
            ports.insert(name.clone(), json!({"direction": direction, "bits": bits}));
        }
    }
    json!({"ports": ports, "cells": cells})
}

fn design(modules: Value) -> Result<Design, Problem> {
    let text = json!({"modules": modules}).to_string();
    let file = |name: &str| if name == "a.v" { Some("rtl/a.v".into()) } else { None };
    Design::from_yosys_json(text.as_bytes(), file).map_err(|error| error.problem)
}

#[track_caller]
pub fn netlist(modules: Value) -> Netlist {
    Netlist::from_words(design(modules).unwrap(), &ReadOptions::default()).unwrap()
}

fn nested() -> Value {
    let mut adder = cell("$add", json!({}), json!({"A": [2, 3], "B": ["1"], "Y": [4, 5, 6, 7]}));
    adder["attributes"] = json!({"src": "techmap.v:1.1-2.2|a.v:7.3-7.9"});
    let mut inner =
        module(json!({"a": [2, 3]}), json!({"y": [4, 5], "through": [2], "one": ["1"]}), json!({"$1": adder}));
    inner["netnames"] = json!({"sum": {"bits": [4, 5], "offset": 4, "attributes": {"src": "a.v:5.1"}}});
    inner["parameter_default_values"] = json!({"W": "0010", "MODE": "fast"});
    let instance =
        cell("$paramod\\inner\\W=2", json!({}), json!({"a": [2, 3], "y": [4, 5], "through": [6], "one": [7]}));
    json!({
        "$paramod\\inner\\W=2": inner,
        "top": module(json!({"i": [2, 3]}), json!({"o": [4, 5, 6, 7]}), json!({"u": instance})),
    })
}

#[test]
fn flattening_joins_ports_and_constants() {
    let design = design(nested()).unwrap();
    assert_eq!(design.modules[1].name, "inner");
    assert_eq!(design.modules[1].parameters, [("W".into(), "2".into()), ("MODE".into(), "fast".into())]);
    let flat = design.flatten().unwrap();
    let [input, output] = &flat.ports[..] else { panic!() };
    assert_eq!(flat.cells.iter().map(|cell| &cell.op).collect::<Vec<_>>(), [&Op::Add]);
    assert_eq!(output.bits, [flat.cells[0].output[0], flat.cells[0].output[1], input.bits[0], Bit::ONE]);
}

#[test]
fn gates_keep_names_lines_and_their_cells() {
    let netlist = netlist(nested());
    assert_eq!(run(&netlist, "00 01 10 11"), "1001 1110 1011 1100");
    // The sum's upper bits have no name and reach nothing.
    assert_eq!(netlist.gates().len(), 2);
    for gate in netlist.gates() {
        assert_eq!(netlist.gate_location(gate).unwrap().to_string(), "rtl/a.v:7");
        assert_eq!(netlist.word_cell(gate), Some(0));
    }
    let sum = &netlist.flat_words().unwrap().cells[0].output;
    let net = netlist.word_net(sum[1]).unwrap();
    assert_eq!(netlist.net_path(net), "u/sum[5]");
    assert_eq!(netlist.net_location(net).unwrap().line, 5);
    assert_eq!(netlist.find_net("u/y[1]"), Some(net));
    assert_eq!(netlist.word_net(sum[2]), None);
}

#[test]
fn an_edit_of_the_gates_drops_the_words() {
    let mut netlist = netlist(nested());
    let table = truth_table(&netlist);
    netlist.add_net("spare");
    assert!(netlist.words().is_none());
    assert_eq!(truth_table(&netlist), table);
    assert_eq!(netlist.gate_location(netlist.gates().next().unwrap()).unwrap().line, 7);
}

#[test]
fn a_constant_does_not_hide_another_driver() {
    let tie = module(json!({}), json!({"y": ["0"]}), json!({}));
    let cells = json!({"u": cell("tie", json!({}), json!({"y": [3]})), "$1": cell("$not", json!({}), json!({"A": [2], "Y": [3]}))});
    let netlist = netlist(json!({"tie": tie, "top": module(json!({"a": [2]}), json!({"y": [3]}), cells)}));
    assert_eq!(truth_table(&netlist), "10");
    assert_eq!(laocoon_logic::Connectivity::new(&netlist).drivers(netlist.find_net("y").unwrap()).len(), 2);
}

fn register(kind: &str, parameters: Value, pins: Value, initial: &str) -> Netlist {
    let mut top = module(
        json!({"c": [2], "d": [3], "e": [4], "r": [5]}),
        json!({"q": [6]}),
        json!({"$1": cell(kind, parameters, pins)}),
    );
    top["netnames"] = json!({"q": {"bits": [6], "attributes": {"init": initial}}});
    netlist(json!({"top": top}))
}

#[test]
fn registers_start_at_their_initial_values() {
    let pins = json!({"CLK": [2], "D": [3], "EN": [4], "ARST": [5], "Q": [6]});
    let netlist = register("$adffe", json!({"ARST_VALUE": "0"}), pins, "1");
    let cycles = "0000 0010 0110 0000 0001 0000";
    assert_eq!(run(&netlist, cycles), "1 1 0 1 0 0");
    assert_eq!(run(&read(&written(&netlist)), cycles), "1 1 0 1 0 0");
}

#[test]
fn only_one_family_lets_its_enable_win_over_its_reset() {
    let pins = json!({"CLK": [2], "D": [3], "EN": [4], "SRST": [5], "Q": [6]});
    for (kind, outputs) in [("$sdffe", "0 1 1"), ("$sdffce", "0 0 1")] {
        assert_eq!(run(&register(kind, json!({"SRST_VALUE": "1"}), pins.clone(), "x"), "0001 0011 0000"), outputs);
    }
}

fn memory(words: usize, contents: &str) -> Netlist {
    let parameters = json!({
        "MEMID": "\\m", "WIDTH": 2, "SIZE": words, "OFFSET": 1, "ABITS": 2, "INIT": contents,
        "RD_CLK_ENABLE": "0", "WR_CLK_ENABLE": "1", "WR_CLK_POLARITY": "1",
    });
    let pins = json!({
        "RD_CLK": ["x"], "RD_EN": ["1"], "RD_ADDR": [3, 4], "RD_DATA": [7, 8],
        "WR_CLK": [2], "WR_EN": [5, "0"], "WR_ADDR": [3, 4], "WR_DATA": [6, 6],
    });
    let inputs = json!({"c": [2], "a": [3, 4], "we": [5], "d": [6]});
    netlist(json!({"top": module(inputs, json!({"q": [7, 8]}), json!({"m": cell("$mem_v2", parameters, pins)}))}))
}

#[test]
fn a_small_memory_becomes_flip_flops() {
    let netlist = memory(2, "0110");
    assert_eq!(run(&netlist, "00100 01000 00111 00100 01111 00011 01000 00100"), "10 01 10 11 00 00 01 11");
    assert!(netlist.find_net("m[2][1]").is_some());
}

#[test]
fn a_large_memory_is_one_box_that_is_named_for_its_contents() {
    let name = |contents| {
        let netlist = memory(1 << 31, contents);
        let [gate] = netlist.gates().collect::<Vec<_>>()[..] else { panic!() };
        assert!(netlist.cell_of(gate).is_memory() && !netlist.cell_of(gate).is_unknown());
        netlist.cell_of(gate).name.clone()
    };
    assert_eq!(name("0110"), name("0110"));
    assert_ne!(name("0110"), name("0111"));
}

#[test]
fn a_library_cell_is_one_gate_and_a_function_of_words() {
    let cells = json!({
        "g": cell("sky130_fd_sc_hd__nand2_1", json!({}), json!({"A": [2], "B": [3], "Y": [4]})),
        "b": cell("sky130_fd_sc_hd__buf_1", json!({}), json!({"A": [4], "X": [5]})),
    });
    let netlist = netlist(json!({"top": module(json!({"a": [2, 3]}), json!({"y": [5]}), cells)}));
    assert_eq!((truth_table(&netlist).as_str(), netlist.instance_count()), ("1110", 2));
    let flat = netlist.flat_words().unwrap();
    assert_eq!(flat.cells.iter().map(|cell| &cell.op).collect::<Vec<_>>(), [&Op::And, &Op::Not]);
    assert_eq!(flat.ports[1].bits, flat.cells[1].output);
    assert_eq!(netlist.gates().map(|gate| netlist.word_cell(gate)).collect::<Vec<_>>(), [Some(1), None]);
}

#[test]
fn what_is_not_known_is_refused() {
    let with = |kind, pins| json!({"top": module(json!({"a": [2]}), json!({"y": [3]}), json!({"u": cell(kind, json!({}), pins)}))});
    assert!(matches!(design(with("$frobnicate", json!({"Y": [3]}))), Err(Problem::Unsupported(_))));
    assert!(matches!(
        design(with("$mux", json!({"A": [2], "B": [2, 2], "S": [2], "Y": [3]}))),
        Err(Problem::Syntax(_))
    ));
    assert!(matches!(design(with("$not", json!({"A": [2], "Y": ["0"]}))), Err(Problem::Syntax(_))));
    let boxed = design(with("macro", json!({"I": [2], "O": [3]}))).unwrap();
    let error = Netlist::from_words(boxed.clone(), &ReadOptions::default()).unwrap_err();
    assert!(error.to_string().contains("unknown cell `macro`"), "{error}");
    let netlist = Netlist::from_words(boxed, &ReadOptions { opaque: true, ..ReadOptions::default() }).unwrap();
    assert!(netlist.cells().all(|(_, cell)| cell.is_unknown()));
    let twice = br#"{"modules": {"m": {}, "m": {}}}"#;
    assert!(Design::from_yosys_json(twice, |_| None).unwrap_err().to_string().contains("given twice"));
}

#[test]
fn a_hierarchy_that_explodes_or_recurses_is_refused() {
    let level = |inner: usize| {
        let instance = cell(&format!("m{inner}"), json!({}), json!({}));
        module(json!({}), json!({}), json!({"a": instance, "b": instance}))
    };
    for last in [module(json!({}), json!({}), json!({})), level(30)] {
        let mut modules: serde_json::Map<_, _> = (0..60).map(|index| (format!("m{index}"), level(index + 1))).collect();
        modules.insert("m60".into(), last);
        assert!(matches!(design(modules.into()).unwrap().flatten().unwrap_err().problem, Problem::Limit(_)));
    }
}
