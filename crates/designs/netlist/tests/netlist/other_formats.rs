//! Yosys's JSON, BLIF, AIGER, EDIF and the tables of `.bench`.

use laocoon_netlist::{Netlist, ReadOptions};

use crate::support::*;

const BLIF: &str = include_str!("samples/counter.blif");
const AIGER: &str = include_str!("samples/counter.aag");
const EDIF: &str = include_str!("samples/counter.edif");
const JSON: &str = include_str!("samples/counter.json");

#[track_caller]
fn parse(text: &str, name: &str) -> Netlist {
    Netlist::parse(text, name, &ReadOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn counts(netlist: &Netlist) {
    let ports: Vec<_> = netlist.ports().iter().map(|port| (port.name.as_str(), port.range)).collect();
    assert_eq!(ports, [("CK", None), ("en", None), ("q", Some((1, 0)))]);
    assert_eq!(run(netlist, "01 00 01 01 01 01"), "01 10 10 11 00 01");
}

#[test]
fn one_counter_reads_alike_in_every_format_by_extension_or_by_content() {
    for (text, extension) in [(BLIF, "blif"), (AIGER, "aag"), (EDIF, "edf"), (JSON, "json")] {
        counts(&parse(text, &format!("counter.{extension}")));
        counts(&parse(text, "counter.out"));
    }
}

#[test]
fn binary_aiger_gives_its_gates_as_differences() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("counter.aig");
    let gates = [4, 2, 5, 2, 1, 2, 6, 2, 7, 2, 1, 2];
    std::fs::write(&path, [&b"aig 9 1 2 2 6\n12 1\n18\n4\n6\n"[..], &gates, b"i0 en\no0 q[0]\no1 q[1]\n"].concat())
        .unwrap();
    counts(&Netlist::read(&[path], &ReadOptions::default()).unwrap());
}

#[test]
fn instances_keep_their_names_and_lines() {
    for (text, name, line) in [(BLIF, "c.blif", 7), (EDIF, "c.edif", 12)] {
        let netlist = parse(text, name);
        let gate = netlist.gates().find(|&gate| netlist.gate_path(gate) == "upper").unwrap();
        assert_eq!(netlist.gate_location(gate).unwrap().to_string(), format!("{name}:{line}"));
    }
}

#[test]
fn a_bench_table_takes_its_first_input_as_the_lowest() {
    let netlist = parse("INPUT(c)\nINPUT(b)\nINPUT(a)\nOUTPUT(y)\ny = LUT 0x1a ( a, b, c )", "t.bench");
    assert_eq!(truth_table(&netlist), "01011000");
    assert_eq!(truth_table(&read(&written(&netlist))), "01011000");
}

#[test]
fn nothing_is_skipped_and_faults_name_their_line() {
    for (text, name, from, to, message) in [
        (BLIF, "c.blif", ".cname upper", ".exdc", "c.blif:9: `.exdc` is not a statement that is read"),
        (BLIF, "c.blif", "11 0", "11 1", "c.blif:17: the row `11 1` does not fit"),
        (BLIF, "c.blif", "b=en", "x=en", "c.blif:6: module `counter`: `half` cell `$0`: it has no port `x`"),
        (BLIF, "c.blif", "LUT2", "mystery", "c.blif:7: unknown cell `mystery`"),
        (BLIF, "c.blif", ".model half", ".names x\n.model half", "c.blif:14: expected `.model`"),
        (AIGER, "c.aag", "16 7 9", "14 7 9", "c.aag:11: literal 14 is defined twice"),
        (AIGER, "c.aag", "16 7 9", "16 7 21", "literal 20 is used, but never defined"),
        (AIGER, "c.aag", "aag 9 1", "aig 9 4000000000", "far more than a graph of this size can use"),
        (EDIF, "c.edif", "(net n1", "(page p) (net n1", "c.edif:18: `page` is not read inside `contents`"),
        (EDIF, "c.edif", "member q 0", "member q 1", "c.edif:20: this pin is on two nets"),
        (EDIF, "c.edif", "member q 0", "member q 2", "has no such bit of a port `q`"),
        (
            JSON,
            "c.json",
            "$add",
            "$addd",
            "counter.v:4: module `counter`: `$addd` cell `$1`: this type of cell is not known",
        ),
        ("INPUT(a)\ny = LUT 0x2 (a)", "t.bench", "0x2", "0x6", "t.bench:2: the table `0x6` does not fit 1 inputs"),
    ] {
        let error =
            Netlist::parse(&text.replacen(from, to, 1), name, &ReadOptions::default()).expect_err(to).to_string();
        assert!(error.contains(message), "expected `{message}` in `{error}`");
    }
}
