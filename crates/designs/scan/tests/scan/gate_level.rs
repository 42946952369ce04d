use std::collections::BTreeSet;

use itertools::Itertools;
use laocoon_core::Coded;
use laocoon_insert::{Host, Payload, Settings, Trigger, Trojan, example_host};
use laocoon_netlist::{GateId, Netlist, ReadOptions, VerilogWriter};
use laocoon_scan::{Finding, Model, scan};
use rand::SeedableRng;
use rand::seq::SliceRandom;

fn read(text: &str) -> Netlist {
    Netlist::parse(text, "t.v", &ReadOptions::default()).unwrap()
}

fn infected(trigger: Trigger, payload: Payload, seed: u64) -> Trojan {
    let settings = Settings { trigger: Some(trigger), payload: Some(payload), seed, ..Settings::default() };
    Host::new(&example_host()).insert(&settings).unwrap()
}

/// Best first.
fn candidates(netlist: &Netlist, model: &Model) -> Vec<Finding> {
    let result = scan(netlist, &laocoon_scan::Settings { model: Some(model), ..Default::default() }).unwrap();
    [result.findings, result.closest_calls].concat()
}

fn suspects(netlist: &Netlist) -> Vec<Finding> {
    scan(netlist, &laocoon_scan::Settings::default()).unwrap().findings
}

fn gate_names(finding: &Finding) -> BTreeSet<String> {
    finding.gates.iter().map(|gate| gate.name.clone()).collect()
}

fn names(netlist: &Netlist, gates: &[GateId]) -> BTreeSet<String> {
    gates.iter().map(|&gate| netlist.gate_path(gate)).collect()
}

#[test]
fn the_example_host_is_clean_and_its_trojans_are_found_whole() {
    assert!(suspects(&example_host()).is_empty());
    let kinds = [
        (Trigger::RareNets, Payload::Flip),
        (Trigger::Comparator, Payload::Force),
        (Trigger::Counter, Payload::Leak),
        (Trigger::Sequence, Payload::Swap),
        (Trigger::StatePattern, Payload::RingOscillator),
        (Trigger::RegisterValue, Payload::Offset),
        (Trigger::History, Payload::Flip),
        (Trigger::Latch, Payload::MaskedLoad),
        (Trigger::StateMachine, Payload::Flip),
        (Trigger::AlwaysOn, Payload::MaskedBus),
    ];
    for (trigger, payload) in kinds {
        let trojan = infected(trigger, payload, 1);
        let found = suspects(&trojan.netlist).iter().flat_map(gate_names).collect_vec();
        let expected = names(&trojan.netlist, &trojan.gates);
        let shared = found.iter().filter(|gate| expected.contains(*gate)).count();
        let f1 = 2.0 * shared as f64 / (found.len() + trojan.gates.len()) as f64;
        assert!(f1 >= 0.9, "{trigger} {payload}: {f1}");
    }
}

#[test]
fn the_order_of_gates_and_of_pins_changes_nothing() {
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
    for (seed, trigger) in (0..).zip(Trigger::ALL) {
        let mut text = Vec::new();
        VerilogWriter::new(&infected(trigger, Payload::Force, seed).netlist).design(&mut text).unwrap();
        let text = String::from_utf8(text).unwrap();
        let is_gate = |line: &&str| {
            ["and ", "nand ", "or ", "nor ", "xor ", "xnor "].iter().any(|word| line.trim().starts_with(word))
        };
        let (mut gates, rest): (Vec<_>, Vec<_>) = text.lines().partition(is_gate);
        assert!(gates.len() > 100);
        gates.shuffle(&mut rng);
        let mut reordered = gates.iter().map(|line| {
            let (start, pins) = line.trim_end_matches(");").split_once('(').unwrap();
            let mut pins = pins.split(',').collect_vec();
            pins[1..].shuffle(&mut rng);
            format!("{start}({});", pins.join(","))
        });
        let rest = rest.join("\n");
        let (head, tail) = rest.rsplit_once("endmodule").unwrap();
        let seen = |text: &str| {
            let netlist = read(text);
            let found = candidates(&netlist, Model::built_in());
            found.iter().take(1).map(|found| (found.score, gate_names(found))).collect_vec()
        };
        assert_eq!(seen(&format!("{head}{}\nendmodule{tail}", reordered.join("\n"))), seen(&text), "{trigger}");
    }
}

#[test]
fn the_cells_that_a_trojan_is_built_from_do_not_change_its_score() {
    let design = |trojan: &str| {
        let host = "nand h[23:0] (n, a, b); xor s[23:0] (z, n, c); or v (x, a[0], c[1]);";
        read(&format!(
            "module m(input [23:0] a, b, c, output [23:0] z, output y); wire [23:0] n; {host} {trojan} endmodule"
        ))
    };
    let wide = design("nor t(on, n[2], n[4], n[6], n[8], n[10], n[12], n[14], n[16]); xor p(y, x, on);");
    let narrow = design(
        "nor t1(p1, n[2], n[4]), t2(p2, n[6], n[8]), t3(p3, n[10], n[12]), t4(p4, n[14], n[16]);
        nand t5(q1, p1, p2), t6(q2, p3, p4); not i1(r, q1), i2(r2, r); nor t7(on, r2, q2);
        nand x1(m, x, on), x2(m1, x, m), x3(m2, on, m), x4(y, m1, m2);",
    );
    let [of_wide, of_narrow] = [&wide, &narrow].map(|netlist| candidates(netlist, Model::built_in()).remove(0));
    assert_eq!((of_wide.gates.len(), of_narrow.gates.len()), (2, 13));
    assert_eq!(of_wide.score, of_narrow.score);
}

#[test]
fn a_trojan_in_the_scan_chain_is_still_found_whole() {
    let netlist = read(
        "module m(input c, se, si, input [23:0] a, b, output [23:0] z, output y, so); wire [23:0] n, d;
        nand h[23:0] (n, a, b); xor s[23:0] (d, n, z); or v (x, a[0], b[1]);
        sdffs1 r[23:0] (.CLK(c), .DIN(d), .SSEL(se), .SDIN({z[22:0], on}), .Q(z)); assign so = z[23];
        nor t1(seen, n[2], n[4], n[6], n[8], n[10], n[12], n[14], n[16]); or t2(next, seen, on);
        sdffs1 t3 (.CLK(c), .DIN(next), .SSEL(se), .SDIN(si), .Q(on)); xor t4(y, x, on); endmodule",
    );
    let found = gate_names(&candidates(&netlist, Model::built_in())[0]);
    assert_eq!(found.iter().join(" "), "t1 t2 t3 t4");
}

#[test]
fn odd_designs_are_no_trouble() {
    let chain =
        (0..20_000).map(|stage| format!("and g{stage}(n{}, n{stage}, a[{}]);", stage + 1, stage % 8)).join("\n");
    let stage = |at: usize| {
        let next = at + 1;
        let last = at.saturating_sub(1);
        format!("and g{at}(m{at}, n{at}, n{last}, a[1], a[{}]); xor x{at}(n{next}, m{at}, n{at}, n{last});", at % 8)
    };
    let reconvergent = (0..20_000).map(stage).join("\n");
    let deep = [chain, reconvergent].map(|gates| format!("assign n0 = a[0], y = n20000; {gates}"));
    for body in ["", "assign y = 1'b0;", "not g(y, y);", &deep[0], &deep[1]] {
        let netlist = read(&format!("module m(input [7:0] a, output y); {body} endmodule"));
        assert!(
            candidates(&netlist, Model::built_in()).iter().all(|found| (0.0..=1.0).contains(&found.p_value.unwrap()))
        );
    }
}

#[test]
fn a_model_of_format_1_with_no_checksum_opens_and_ranks_as_it_did() {
    let text = include_str!("format-1.model");
    assert!(!text.contains("crc32"));
    let model = Model::from_json(text).unwrap();
    assert_eq!(Model::from_json(&model.to_json()).unwrap(), model);
    let trojan = infected(Trigger::RareNets, Payload::Flip, 1);
    assert_eq!(gate_names(&candidates(&trojan.netlist, &model)[0]), names(&trojan.netlist, &trojan.gates));

    let code = |text: &str| Model::from_json(text).unwrap_err().code();
    assert_eq!(code(&text.replacen("\"version\":1", "\"version\":2", 1)), "newer-version");
    assert_eq!(code(&text.replacen("is_decoder", "is_novel", 1)), "unknown-feature");
    assert_eq!(code(&text.replacen("\"is_decoder\",", "", 1)), "damaged");
    assert_eq!(code(&text[..text.len() / 2]), "damaged");
    assert_eq!(code("{\"format\": \"laocoon-model\"}"), "other-format");
}

#[test]
fn a_saved_model_with_a_digit_of_its_contents_changed_is_refused() {
    let saved = Model::from_json(include_str!("format-1.model")).unwrap().to_json();
    let contents = saved.find("\"provenance\"").unwrap()..saved.len();
    let digits = contents.filter(|&place| (b'2'..=b'7').contains(&saved.as_bytes()[place])).collect_vec();
    assert!(digits.len() > 100);
    for &place in digits.iter().step_by(digits.len() / 50) {
        let mut changed = saved.clone().into_bytes();
        changed[place] ^= 1;
        assert_eq!(
            Model::from_json(&String::from_utf8(changed).unwrap()).unwrap_err().code(),
            "damaged",
            "byte {place}"
        );
    }
}
