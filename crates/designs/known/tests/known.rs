//! Patterns against small designs in which the copy's gates are named `t...`, and the host's `h...`.

use std::fmt::Write;

use itertools::Itertools;
use laocoon_core::Coded;
use laocoon_known::{Match, Pattern, find};
use laocoon_logic::{Circuit, Connectivity};
use laocoon_netlist::{Netlist, ReadOptions};

const SUSPECT: f64 = 0.02;
const PORTS: &str = "input clk, rn, en, input [31:0] x, input [7:0] d, output [7:0] y, output z";

/// A module's body, gate by gate.
#[derive(Default)]
struct Gates {
    text: String,
    count: usize,
}

impl Gates {
    /// `owner` starts the gate's name. Returns its output.
    fn gate(&mut self, owner: char, kind: &str, inputs: &[&str]) -> String {
        self.count += 1;
        writeln!(self.text, "{kind} {owner}{0}(n{0}, {1});", self.count, inputs.join(", ")).unwrap();
        format!("n{}", self.count)
    }

    /// From NANDs, as a library without XORs has it.
    fn xor(&mut self, a: &str, b: &str) -> String {
        let both = self.gate('t', "nand", &[a, b]);
        let [left, right] = [a, b].map(|one| self.gate('t', "nand", &[one, &both]));
        self.gate('t', "nand", &[&left, &right])
    }

    /// A tree of ANDs of `fan_in` inputs.
    fn equal(&mut self, bits: &[String], constant: u32, fan_in: usize) -> String {
        let literal = |(place, bit): (usize, &String)| match constant >> place & 1 {
            1 => bit.clone(),
            _ => self.gate('t', "not", &[bit]),
        };
        let mut level = bits.iter().enumerate().map(literal).collect_vec();
        while level.len() > 1 {
            let and = |nets: &[String]| match nets {
                [one] => one.clone(),
                _ => self.gate('t', "and", &nets.iter().map(String::as_str).collect_vec()),
            };
            level = level.chunks(fan_in).map(and).collect();
        }
        level.remove(0)
    }

    fn counter(&mut self, width: usize) -> Vec<String> {
        let bits = bus("q", width);
        writeln!(self.text, "wire [{}:0] q;", width - 1).unwrap();
        let mut carry = "en".to_owned();
        for (place, bit) in bits.iter().enumerate() {
            let next = self.xor(bit, &carry);
            writeln!(self.text, "dff tq{place}(.CK(clk), .RN(rn), .SN(1'b1), .D({next}), .Q({bit}));").unwrap();
            if place + 1 < width {
                carry = self.gate('t', "and", &[bit, &carry]);
            }
        }
        bits
    }

    /// Flips so many bits of `d` on their way to `y`.
    fn flip(&mut self, trigger: &str, bits: usize) {
        for bit in 0..8 {
            let data = format!("d[{bit}]");
            let value = if bit < bits { self.xor(&data, trigger) } else { data };
            writeln!(self.text, "assign y[{bit}] = {value};").unwrap();
        }
    }

    fn read(&self) -> Netlist {
        read(&self.text)
    }
}

fn bus(name: &str, width: usize) -> Vec<String> {
    (0..width).map(|bit| format!("{name}[{bit}]")).collect()
}

fn read(body: &str) -> Netlist {
    Netlist::parse(&format!("module m({PORTS});\n{body}\nendmodule"), "m.v", &ReadOptions::default()).unwrap()
}

fn magic_word() -> Pattern {
    Pattern::new("magic", &read("assign y = d ^ {8{x[23:0] == 24'h6d2e91}};")).unwrap()
}

fn counter_pattern() -> Pattern {
    let mut gates = Gates::default();
    let bits = gates.counter(5);
    gates.text += &format!("assign z = {};", bits[4]);
    Pattern::new("counter", &gates.read()).unwrap()
}

fn suspects(netlist: &Netlist, pattern: Pattern) -> Vec<Match> {
    let wiring = Connectivity::new(netlist);
    let mut found = find(&wiring, &Circuit::new(&wiring), &[pattern]);
    found.retain(|found| found.evidence.p_value() <= SUSPECT);
    found
}

/// The one match, which must have the copy's gates and no other.
fn exact_match(netlist: &Netlist, pattern: Pattern) -> Match {
    let found = suspects(netlist, pattern).into_iter().exactly_one().unwrap();
    let names = |gates: &[_]| gates.iter().map(|&gate| netlist.gate_path(gate)).collect_vec();
    let copy = netlist.gates().filter(|&gate| netlist.gate_path(gate).starts_with('t')).collect_vec();
    assert_eq!(names(&found.gates), names(&copy));
    found
}

fn infected(width: usize, constant: u32, flipped: usize) -> Netlist {
    let mut gates = Gates::default();
    let trigger = gates.equal(&bus("x", width), constant, 3);
    gates.flip(&trigger, flipped);
    let host = gates.gate('h', "xor", &["x[0]", "x[9]", "d[3]"]);
    gates.text += &format!("assign z = {host};");
    gates.read()
}

#[test]
fn another_constant_in_other_gates_is_found_proved_and_recovered() {
    let netlist = infected(24, 0xb7_1c35, 8);
    let found = exact_match(&netlist, magic_word());
    assert!(found.is_proved);
    let place = |net| bus("x", 24).iter().position(|name| *name == netlist.net_path(net)).unwrap();
    let ones = found.comparisons[0].bits.iter().filter(|bit| !bit.is_inverted);
    assert_eq!(ones.map(|bit| 1 << place(bit.net)).sum::<u32>(), 0xb7_1c35);
}

#[test]
fn another_width_and_unused_outputs_are_found() {
    exact_match(&infected(30, 0x2b71_c356, 8), magic_word());
    exact_match(&infected(20, 0xb_71c3, 5), magic_word());
}

#[test]
fn a_payload_that_is_wider_than_the_patterns_is_found_whole() {
    let narrow = Pattern::new("narrow", &read("assign y[3:0] = d[3:0] ^ {4{x[23:0] == 24'h6d2e91}};")).unwrap();
    assert_eq!(exact_match(&infected(24, 0xb7_1c35, 8), narrow).evidence.further_bits, 4);
}

#[test]
fn a_comparison_with_zero_is_no_suspect() {
    assert_eq!(suspects(&infected(24, 0, 2), magic_word()), []);
}

#[test]
fn a_small_counter_is_suspect_only_if_nothing_else_reads_it() {
    let mut gates = Gates::default();
    let bits = gates.counter(5);
    gates.text += &format!("assign z = {};", bits[4]);
    assert!(exact_match(&gates.read(), counter_pattern()).is_proved);
    gates.text += "assign y[3:0] = q[3:0];";
    assert_eq!(suspects(&gates.read(), counter_pattern()), []);
}

#[test]
fn the_gates_of_one_design_find_their_like_in_another() {
    let first = infected(24, 0x5a_93c6, 8);
    let wiring = Connectivity::new(&first);
    let gates = first.gates().filter(|&gate| first.gate_path(gate).starts_with('t')).collect_vec();
    let pattern = Pattern::of_gates("saved", &wiring, &Circuit::new(&wiring), &gates).unwrap();
    let mut bytes = Vec::new();
    pattern.write(&mut bytes).unwrap();
    assert_eq!(Pattern::read(&bytes), Ok(pattern.clone()));
    exact_match(&infected(24, 0xb7_1c35, 8), pattern);
}

/// It was prepared from `bench/known_patterns/event_counter.v`.
const VERSION_1: &[u8] = include_bytes!("samples/version-1.pattern");

#[test]
fn a_pattern_of_version_1_still_finds_its_trojan() {
    let mut gates = Gates::default();
    let written = gates.equal(&bus("x", 17), 0x1_9d4b, 4);
    let bits = gates.counter(10);
    gates.text = gates.text.replace(" en", &format!(" {written}"));
    let idle = gates.gate('t', "not", &[&bits[9]]);
    let granted = gates.gate('t', "and", &["d[0]", &idle]);
    gates.text += &format!("assign z = {granted};");
    assert!(exact_match(&gates.read(), Pattern::read(VERSION_1).unwrap()).is_proved);
}

#[test]
fn a_pattern_whose_logic_points_nowhere_is_refused() {
    use laocoon_core::stored::Format;
    static FORMAT: Format =
        Format { name: "laocoon-pattern", version: 1, checksum_required_from: 1, noun: "pattern", written_by: "" };
    let form = serde_json::json!({"words": [], "variables": [], "nodes": ["leaf", {"and": [8, 9]}], "signals": []});
    let mut bytes = Vec::new();
    FORMAT.write(&serde_json::json!({"name": "x", "forms": [form]}), &mut bytes).unwrap();
    assert_eq!(Pattern::read(&bytes).unwrap_err().code(), "damaged");
    assert_eq!(Pattern::read(&VERSION_1[..VERSION_1.len() / 2]).unwrap_err().code(), "damaged");
}

#[test]
fn one_gate_is_no_pattern() {
    assert_eq!(Pattern::new("and", &read("assign z = en & rn;")).unwrap_err().code(), "pattern-too-small");
}
