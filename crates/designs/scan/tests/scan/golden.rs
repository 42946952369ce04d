mod synthesis;

use std::collections::{HashMap, HashSet};

use laocoon_insert::{Host, example_host};
use laocoon_netlist::{GateId, NetId, Netlist, Port, ReadOptions};
use laocoon_scan::{Change, Function, Scan, Settings, Verdict, scan};
use rand::SeedableRng;
use rand::seq::SliceRandom;

use crate::support::{HOST, against, read, register};

/// The same circuit with new names throughout and its gates in another order; and each gate's new name.
fn scrambled(netlist: &Netlist, seed: u64) -> (Netlist, HashMap<GateId, String>) {
    let mut copy = Netlist::new("other");
    let mut gates = netlist.gates().collect::<Vec<_>>();
    gates.shuffle(&mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed));
    let nets: Vec<_> = netlist
        .nets()
        .map(|net| if net.is_wire() { copy.add_net(&format!("w{seed}_{}", net.index())) } else { net })
        .collect();
    let moved = |old: &[NetId]| old.iter().map(|net| nets[net.index()]).collect::<Vec<_>>();
    let cells: Vec<_> = netlist.cells().map(|(_, cell)| copy.add_cell(cell.clone())).collect();
    for (index, port) in netlist.ports().iter().enumerate() {
        copy.add_port(Port { name: format!("p{seed}_{index}"), nets: moved(&port.nets), ..port.clone() });
    }
    let names: HashMap<_, _> = gates.iter().enumerate().map(|(index, &gate)| (gate, format!("g{index}"))).collect();
    for gate in gates.iter() {
        _ = copy.add_gate(cells[netlist.cell_id(*gate).index()], &names[gate], &moved(netlist.pins(*gate)))
    }
    (copy, names)
}

fn changes(result: &Scan) -> Vec<(Change, &str)> {
    result.golden.as_ref().unwrap().gates.iter().map(|gate| (gate.change, &*gate.name)).collect()
}

fn edited(from: &str, to: &str) -> Scan {
    assert!(HOST.contains(from));
    against(&read(&HOST.replace(from, to)), &read(HOST))
}

#[test]
fn inserted_trojans_are_named_exactly_whatever_the_names_and_the_order() {
    let clean = example_host();
    let host = Host::new(&clean);
    let golden = scrambled(&clean, 99).0;
    let settings = Settings { golden: Some(&golden), ..Settings::default() };
    assert_eq!(scan(&scrambled(&clean, 98).0, &settings).unwrap().verdict, Verdict::Clear);
    for seed in 0..12 {
        let trojan = host.insert(&laocoon_insert::Settings { seed, ..Default::default() }).unwrap();
        let (design, names) = scrambled(&trojan.netlist, seed);
        let result = scan(&design, &settings).unwrap();
        let expected: HashSet<_> = trojan.gates.iter().map(|gate| &*names[gate]).collect();
        assert_eq!(result.trojan_gates().collect::<HashSet<_>>(), expected, "seed {seed}");
    }
}

#[test]
fn buffers_inverter_pairs_and_swapped_pins_are_no_difference() {
    let result = edited("nand h4(y, b, c);", "not i1(n1, b), i2(n2, n1); nand h4(n3, c, n2); buf b1(y, n3);");
    assert_eq!((result.verdict, changes(&result)), (Verdict::Clear, vec![]));
}

#[test]
fn one_edit_of_any_kind_is_suspect_and_named() {
    for (from, to, expected) in [
        ("h4(y, b, c)", "h4(y, b, a)", vec![(Change::Rewired, "h4")]),
        ("nand h4", "nor h4", vec![(Change::Changed, "h4")]),
        ("buf h3", "not h3", vec![(Change::Added, "h3"), (Change::Removed, "h3")]),
        ("xor h1(d, a, q);", "assign d = a;", vec![(Change::Rewired, "h2"), (Change::Removed, "h1")]),
        (".RN(rst_n), .SN(1'b1)", ".SN(rst_n), .RN(1'b1)", vec![(Change::Rewired, "h2")]),
        (".CK(clk)", ".CK(b)", vec![(Change::Rewired, "h2")]),
    ] {
        let result = edited(from, to);
        assert_eq!((result.verdict, changes(&result)), (Verdict::Suspect, expected), "{to}");
        assert_eq!(result.trojan_gates().count(), 1, "{to}");
    }
}

#[test]
fn a_rewiring_is_shown_on_an_output() {
    let result = edited("h4(y, b, c)", "h4(y, b, a)");
    assert_eq!(result.findings[0].proof.as_ref().unwrap().changed_output.as_ref().unwrap().output, "y");
}

#[test]
fn pins_swapped_between_the_groups_of_one_cell_are_a_rewiring() {
    let [design, golden] = [".DIN2(c), .DIN3(b)", ".DIN2(b), .DIN3(c)"]
        .map(|pins| read(&format!("aoi22s1 g(.DIN1(a), {pins}, .DIN4(k[0]), .Q(y));")));
    let result = against(&design, &golden);
    assert_eq!((result.verdict, changes(&result)), (Verdict::Suspect, vec![(Change::Rewired, "g")]));
}

#[test]
fn swapped_outputs_and_an_extra_port_are_suspect() {
    let result = edited("h3(z, q); nand h4(y,", "h3(y, q); nand h4(z,");
    assert_eq!(
        (result.verdict, result.golden.unwrap().rewired_outputs),
        (Verdict::Suspect, vec!["y".into(), "z".into()])
    );
    let mut design = read(HOST);
    design.add_port(Port {
        name: "spy".into(),
        nets: vec![design.find_net("d").unwrap()],
        ..design.ports()[6].clone()
    });
    let result = against(&design, &read(HOST));
    assert_eq!((result.verdict, result.golden.unwrap().added_ports), (Verdict::Suspect, vec!["spy".into()]));
}

#[test]
fn equal_logic_of_another_form_is_clear_unless_it_brings_more() {
    let other = "not n1(u, b), n2(w, c); or o(y, u, w);";
    let result = edited("nand h4(y, b, c);", other);
    assert_eq!((result.verdict, result.golden.unwrap().function), (Verdict::Clear, Function::Same));
    for extra in ["and load(l, q, k[0]);".to_owned(), register("spy", "q & k[0]")] {
        assert_ne!(edited("nand h4(y, b, c);", &format!("{other}{extra}")).verdict, Verdict::Clear, "{extra}");
    }
}

#[test]
fn a_gate_that_is_only_removed_is_not_clear_even_if_no_output_changes() {
    let result = against(&read(HOST), &read(&format!("{HOST} and sensor(s, a, q);")));
    assert_eq!((result.verdict, changes(&result)), (Verdict::Inconclusive, vec![(Change::Removed, "sensor")]));
}

#[test]
fn synthesis_may_choose_what_the_golden_netlist_leaves_open() {
    let chosen = read("xor g(y, a, k[0]);");
    let verdict = |open| against(&chosen, &read(&format!("assign y = b ? {open} : (a & ~k[0] | ~a & k[0]);"))).verdict;
    assert_eq!([verdict("1'bx"), verdict("1'b0")], [Verdict::Clear, Verdict::Suspect]);
}

#[test]
fn a_retimed_register_is_not_called_a_trojan() {
    let early = read(&format!("{}{} and g(y, p, r);", register("p", "a"), register("r", "b")));
    let late = read(&format!("{} buf g(y, p);", register("p", "a & b")));
    assert_eq!(against(&late, &early).verdict, Verdict::Inconclusive);
}

#[test]
fn another_design_altogether_is_inconclusive() {
    let other =
        Netlist::parse("module n(input i, output o); not g(o, i); endmodule", "n.v", &ReadOptions::default()).unwrap();
    assert_eq!(against(&other, &read(HOST)).verdict, Verdict::Inconclusive);
}

#[test]
fn a_design_that_is_mostly_opaque_is_not_cleared_without_a_golden_netlist() {
    let options = ReadOptions { opaque: true, ..ReadOptions::default() };
    let read = |pins| {
        Netlist::parse(
            &format!("module n(input a, b, output o); core u({pins}, .O(n)); not g(o, n); endmodule"),
            "n.v",
            &options,
        )
        .unwrap()
    };
    let design = read(".A(a), .B(b)");
    assert_eq!(scan(&design, &Settings::default()).unwrap().verdict, Verdict::Inconclusive);
    assert_eq!(against(&design, &design).verdict, Verdict::Clear);
    assert_eq!(against(&read(".A(b), .B(a)"), &design).verdict, Verdict::Suspect);
}
