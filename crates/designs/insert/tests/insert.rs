use std::collections::BTreeSet;

use itertools::iproduct;
use laocoon_insert::{Host, InsertError, Payload, Settings, Trigger, Trojan, TrojanFile, example_host};
use laocoon_logic::{
    Circuit, Connectivity, Logic, ProblemKind, RandomInputs, RandomRun, Simulator, Stimulus, problems,
};
use laocoon_netlist::{Netlist, ReadOptions, VerilogWriter};

fn read(text: &str) -> Netlist {
    Netlist::parse(text, "t.v", &ReadOptions::default()).unwrap()
}

fn file(trojan: &Trojan, file: TrojanFile) -> String {
    let mut text = Vec::new();
    trojan.write(file, &VerilogWriter::new(&trojan.netlist), &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn circuit(netlist: &Netlist, trojan: &Trojan) -> Circuit {
    Circuit::with_controls(Logic::new(&Connectivity::new(netlist)), trojan.controls.clone())
}

/// The outputs in each cycle, and whether anything oscillated.
fn respond(netlist: &Netlist, circuit: &Circuit, stimulus: &Stimulus) -> (Vec<Vec<bool>>, bool) {
    let mut outputs = Vec::new();
    let end = stimulus
        .replay(circuit, |simulator| outputs.push(netlist.outputs().map(|net| simulator.net(net).get(0)).collect()));
    (outputs, end.oscillated())
}

/// Judges the design as it is written and read again.
fn check(host: &Netlist, trojan: &Trojan) {
    let infected = read(&file(trojan, TrojanFile::Design));
    let facts = &trojan.facts;
    let ours = circuit(host, trojan);
    let theirs = circuit(&infected, trojan);
    let (clean, _) = respond(host, &ours, &trojan.stimulus);
    let (changed, oscillated) = respond(&infected, &theirs, &trojan.stimulus);
    assert_eq!(clean.iter().zip(&changed).position(|(a, b)| a != b), facts.output_differs_at_cycle, "{facts:?}");
    assert_eq!(
        facts.output_differs_at_cycle.is_none(),
        matches!(facts.payload, Payload::MaskedLoad | Payload::RingOscillator)
    );
    assert_eq!(oscillated, facts.payload == Payload::RingOscillator);
    let flaws: Vec<_> = problems(&Connectivity::new(&infected)).iter().map(|problem| problem.kind).collect();
    assert_eq!(flaws, Vec::from_iter(oscillated.then_some(ProblemKind::CombinationalLoop)));

    let names = |netlist: &Netlist| netlist.gates().map(|gate| netlist.gate_path(gate)).collect::<BTreeSet<_>>();
    let labels = file(trojan, TrojanFile::Labels);
    let labelled = labels.strip_prefix("TROJANED\nTROJAN_GATES\n").unwrap().strip_suffix("END_TROJAN_GATES\n").unwrap();
    assert_eq!(labelled.lines().map(String::from).collect::<BTreeSet<_>>(), &names(&infected) - &names(host));

    let mut inputs = RandomInputs::new(&ours, &RandomRun { seed: 99, ..RandomRun::default() }, 0);
    let mut ours = Simulator::new(&ours);
    let mut theirs = Simulator::new(&theirs);
    if facts.trigger == Trigger::AlwaysOn || facts.random_firings > 0 {
        return;
    }
    for _ in 0..64 {
        let values = inputs.next_cycle();
        [&mut ours, &mut theirs].into_iter().for_each(|simulator| simulator.apply(values));
        assert!(host.outputs().zip(infected.outputs()).all(|(a, b)| ours.net(a) == theirs.net(b)), "{facts:?}");
        [&mut ours, &mut theirs].into_iter().for_each(Simulator::tick);
    }
}

#[test]
fn every_kind_fires_on_its_stimulus_and_is_otherwise_its_host() {
    let clean = example_host();
    let host = Host::new(&clean);
    for (seed, (trigger, payload)) in (0..).zip(iproduct!(Trigger::ALL, Payload::ALL)) {
        let trojan = host
            .insert(&Settings { trigger: Some(trigger), payload: Some(payload), seed, ..Settings::default() })
            .unwrap_or_else(|error| panic!("{trigger} {payload}: {error}"));
        assert_eq!(trojan.facts.random_firings > 0, trigger == Trigger::AlwaysOn);
        assert_eq!(trojan.netlist.cells().len(), clean.cells().len());
        check(&clean, &trojan);
    }
}

#[test]
fn a_masked_load_rests_until_it_is_fired() {
    let clean = example_host();
    let settings =
        Settings { trigger: Some(Trigger::Sequence), payload: Some(Payload::MaskedLoad), ..Settings::default() };
    let trojan = Host::new(&clean).insert(&settings).unwrap();
    let load = trojan.netlist.pins(trojan.gates[trojan.gates.len() - 1])[0];
    let mut levels = Vec::new();
    trojan.stimulus.replay(&circuit(&trojan.netlist, &trojan), |simulator| levels.push(simulator.net(load).get(0)));
    let changes = |levels: &[bool]| levels.windows(2).filter(|pair| pair[0] != pair[1]).count();
    assert_eq!(changes(&levels[..=trojan.facts.fires_at_cycle]), 0);
    assert!(changes(&levels) >= 2);
}

#[test]
fn a_host_of_odd_cells_gets_a_trojan_in_those_cells() {
    let clean = read(
        "module t(input c, se, input [39:0] a, output [39:0] q); wire [39:0] s;
        FAX1 add[39:0] (.A(a), .B(q), .C({q[38:0], a[0]}), .YS(s));
        sdffs1 hold[39:0] (.CLK(c), .DIN(s), .SSEL(se), .SDIN({q[38:0], a[1]}), .Q(q)); endmodule",
    );
    let trojan = Host::new(&clean)
        .insert(&Settings { trigger: Some(Trigger::Sequence), payload: Some(Payload::Flip), ..Settings::default() })
        .unwrap();
    assert!(trojan.gates.iter().all(|&gate| ["FAX1", "sdffs1"].contains(&trojan.netlist.cell_of(gate).name.as_str())));
    check(&clean, &trojan);
}

#[test]
fn size_and_rarity_are_obeyed_and_a_seed_repeats() {
    let clean = example_host();
    let host = Host::new(&clean);
    let settings = Settings {
        trigger: Some(Trigger::RareNets),
        payload: Some(Payload::Flip),
        size: Some(3),
        rarity: Some(0.07),
        payload_size: Some(2),
        seed: 5,
    };
    let trojan = host.insert(&settings).unwrap();
    assert_eq!((trojan.facts.taps.len(), trojan.facts.targets.len()), (3, 2));
    let circuit = circuit(&clean, &trojan);
    let activity = circuit.activity(&RandomRun::default());
    let probabilities = trojan.facts.taps.iter().map(|tap| activity.probability(clean.find_net(tap).unwrap()));
    assert!(probabilities.map(|p| p.min(1.0 - p)).all(|p| p <= 0.07));
    check(&clean, &trojan);
    assert_eq!(file(&host.insert(&settings).unwrap(), TrojanFile::Design), file(&trojan, TrojanFile::Design));
}

#[test]
fn a_host_that_cannot_hide_a_trojan_says_so() {
    let clean = read("module t(input a, b, c, output y, z); nand g(n, a, b), h(y, n, c), i(z, a, c); endmodule");
    let host = Host::new(&clean);
    let of =
        |trigger, size| Settings { trigger: Some(trigger), payload: Some(Payload::Leak), size, ..Settings::default() };
    assert_eq!(host.insert(&of(Trigger::Counter, None)).unwrap_err(), InsertError::NoClock);
    assert_eq!(host.insert(&of(Trigger::Comparator, None)).unwrap_err(), InsertError::NotSilent);
    assert!(matches!(host.insert(&of(Trigger::Comparator, Some(50))), Err(InsertError::TooFew { found: 6, .. })));
    assert!(host.insert(&of(Trigger::Comparator, Some(3))).unwrap().facts.random_firings > 0);
}
