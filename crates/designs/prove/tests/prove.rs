//! Answers are checked against a search of every reachable state, on random circuits small enough for that.

use std::collections::HashSet;
use std::fmt::Write;

use laocoon_logic::{Circuit, Clock, Connectivity, Controls, Lanes, Logic, Simulator};
use laocoon_netlist::{Netlist, ReadOptions};
use laocoon_prove::{Answer, Bound, Equivalence, Pair, Ports, Question, compare, fire};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const INPUTS: usize = 3;
const BITS: usize = 4;

/// With no reset, so that every sequence from power-up is allowed.
fn read(inputs: usize, body: &str, output: &str) -> (Netlist, Circuit) {
    let text =
        format!("module m(input clk, input [{}:0] i, output y);\n{body}\nassign y = {output};\nendmodule", inputs - 1);
    let netlist = Netlist::parse(&text, "m.v", &ReadOptions::default()).unwrap();
    let controls = Controls { clocks: vec![Clock { input: 0, loads: BITS }], ..Controls::default() };
    let circuit = Circuit::with_controls(Logic::new(&Connectivity::new(&netlist)), controls);
    (netlist, circuit)
}

/// Plain, gated, rippled and cleared flip-flops and latches around random gates. `t` is a rare net.
fn random_body(seed: u64) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut nets: Vec<_> = (0..INPUTS).map(|n| format!("i[{n}]")).chain((0..BITS).map(|n| format!("q{n}"))).collect();
    let mut body = String::new();
    for gate in 0..12 {
        let [a, b] = [0; 2].map(|_| &nets[rng.random_range(0..nets.len())]);
        writeln!(body, "{} (n{gate}, {a}, {b});", ["and", "nor", "xor", "nand"][rng.random_range(0..4)]).unwrap();
        nets.push(format!("n{gate}"));
    }
    for bit in 0..BITS {
        let next = &nets[rng.random_range(INPUTS..nets.len())];
        let (clock, clear) = match if bit < 2 { 0 } else { rng.random_range(0..6) } {
            1 => ("gated", "1'b1"),
            2 => ("q0", "1'b1"),
            3 => ("clk", "q1"),
            4 => {
                writeln!(body, "\\$_DLATCH_P_ l{bit}(.E(q0), .D(q1), .Q(q{bit}));").unwrap();
                continue;
            }
            _ => ("clk", "1'b1"),
        };
        writeln!(body, "dff f{bit}(.CK({clock}), .D({next}), .RN({clear}), .SN(1'b1), .Q(q{bit}));").unwrap();
    }
    let [a, b, c] = [0; 3].map(|_| &nets[rng.random_range(INPUTS..nets.len())]);
    body + &format!("and (gated, clk, i[0]); and (t, {a}, {b}, {c}, q3);")
}

/// By trying every input in every state, in the simulator.
fn can_fire(netlist: &Netlist, circuit: &Circuit) -> bool {
    let net = netlist.find_net("t").unwrap();
    let mut seen = HashSet::new();
    let mut pending = vec![Simulator::new(circuit)];
    while let Some(state) = pending.pop() {
        for pattern in 0..1 << INPUTS {
            let mut next = state.clone();
            next.apply(&(0..=INPUTS).map(|input| Lanes::splat((pattern << 1) >> input & 1 == 1)).collect::<Vec<_>>());
            if next.net(net).any() {
                return true;
            }
            next.tick();
            if seen.insert(circuit.logic().storage().iter().map(|bit| next.lit(bit.value).any()).collect::<Vec<_>>()) {
                pending.push(next);
            }
        }
    }
    false
}

#[test]
fn a_trigger_is_fired_exactly_when_it_can_be_and_only_otherwise_are_the_designs_the_same() {
    let mut fired = 0;
    let mut unreachable = 0;
    let mut same = 0;
    for seed in 0..400 {
        let [(infected, design), (clean, reference)] =
            ["n11 ^ t", "n11"].map(|output| read(INPUTS, &random_body(seed), output));
        let pair = Pair { design: &design, reference: &reference, ports: &Ports::in_order(&infected, &clean) };
        let trigger = Some(design.logic().net(infected.find_net("t").unwrap()));
        let answer =
            fire(pair, &Question { trigger, own_bits: &[0, 1, 2, 3], ..Question::default() }, Bound::default(), seed);
        let possible = can_fire(&infected, &design);
        let equivalence = compare(pair, None, seed).equivalence;
        match &answer {
            Answer::Fired(witness) => {
                assert!(possible && witness.change.is_some() && equivalence == Equivalence::Different, "seed {seed}")
            }
            Answer::NotWithinBound | Answer::Masked(_) => panic!("seed {seed}: {answer:?}"),
            _ => assert!(!possible, "seed {seed}: {answer:?}"),
        }
        fired += usize::from(possible);
        unreachable += usize::from(matches!(answer, Answer::UnreachableFromZero { .. }));
        same += usize::from(equivalence == Equivalence::Same);
    }
    assert!(fired >= 20 && unreachable >= 20 && same >= 20, "{fired} {unreachable} {same}");
}

#[test]
fn equal_logic_of_another_form_is_proved_the_same_and_one_rare_case_is_not() {
    let (clean, reference) = read(40, "", "i[0] & i[1] | i[0] & i[2] | i[1] & i[2]");
    for (rare, expected) in [("1'b0", Equivalence::Same), ("i == 40'h12345abcde", Equivalence::Different)] {
        let (netlist, design) = read(40, "", &format!("((i[0] ^ i[1]) ? i[2] : i[0]) ^ ({rare})"));
        let pair = Pair { design: &design, reference: &reference, ports: &Ports::in_order(&netlist, &clean) };
        assert_eq!(compare(pair, None, 0).equivalence, expected);
    }
}
