use std::fmt::Write;

use laocoon_logic::{Forced, LANES, Lanes, RandomInputs, RandomRun, Simulator, Switching};
use laocoon_netlist::{NetId, Netlist, Var};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::*;

/// Random gates over six inputs and eight flip-flops, written in signal order.
fn random_design(seed: u64) -> Netlist {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut text = String::from("module t(input c, n0, n1, n2, n3, n4, n5, output n99);");
    for net in 14..100 {
        let gate = ["and", "nand", "or", "nor", "xor", "xnor"].choose(&mut rng).unwrap();
        let inputs: String = (0..rng.random_range(1..4)).map(|_| format!(", n{}", rng.random_range(0..net))).collect();
        write!(text, "{gate} (n{net}{inputs});").unwrap();
    }
    for net in 6..14 {
        write!(text, "dff f{net}(c, n{net}, n{});", rng.random_range(0..100)).unwrap();
    }
    read(&(text + "endmodule"))
}

/// One stimulus, one gate at a time.
fn naive_cycle(netlist: &Netlist, values: &mut [bool], inputs: impl Iterator<Item = bool>) {
    let (flip_flops, gates): (Vec<_>, Vec<_>) =
        netlist.gates().partition(|&gate| netlist.cell_of(gate).is_sequential());
    let loaded: Vec<_> =
        flip_flops.iter().map(|&gate| netlist.pins(gate)).map(|pins| (pins[1], values[pins[2].index()])).collect();
    loaded.into_iter().chain(netlist.inputs().zip(inputs)).for_each(|(net, value)| values[net.index()] = value);
    for gate in gates {
        let pins = netlist.pins(gate);
        let (output, drive) = netlist.cell_of(gate).drives().next().unwrap();
        values[pins[output].index()] =
            drive.value().eval(&|var| matches!(var, Var::Pin(pin) if values[pins[pin].index()]));
    }
}

#[test]
fn every_net_and_its_switching_match_one_vector_at_a_time() {
    for seed in 0..10 {
        let netlist = random_design(seed);
        let circuit = circuit(&netlist);
        let clock = netlist.find_net("c").unwrap();
        let weight = |net: NetId| (net.index() % 5) as f32 + 1.0;
        let mut simulator = Simulator::new(&circuit);
        let mut inputs = RandomInputs::new(&circuit, &RandomRun::default(), 0);
        let mut switching = Switching::new(&circuit, netlist.nets().map(|net| (net, weight(net))));
        let mut lanes = [0, 63, 64, 300, LANES - 1].map(|lane| (lane, vec![false; netlist.nets().len()]));
        for cycle in 0..20 {
            let inputs = inputs.next_cycle();
            simulator.apply(inputs);
            let measured = switching.measure(&simulator);
            for (lane, values) in &mut lanes {
                let before = values.clone();
                naive_cycle(&netlist, values, inputs.iter().map(|input| input.get(*lane)));
                assert!(
                    netlist
                        .nets()
                        .filter(|net| net.is_wire())
                        .all(|net| simulator.net(net).get(*lane) == values[net.index()])
                );
                let changed: f32 =
                    netlist.nets().filter(|net| before[net.index()] != values[net.index()]).map(weight).sum();
                assert_eq!(measured[*lane], if cycle == 0 { 0.0 } else { changed + 2.0 * weight(clock) });
            }
            simulator.tick();
        }
    }
}

#[test]
fn activity_is_the_same_on_any_number_of_threads() {
    let netlist = random_design(1);
    let circuit = circuit(&netlist);
    let rates = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let activity = pool.install(|| circuit.activity(&RandomRun { batches: 5, cycles: 16, ..RandomRun::default() }));
        netlist.nets().map(|net| (activity.probability(net), activity.toggle_rate(net))).collect::<Vec<_>>()
    };
    assert_eq!(rates(1), rates(3));
}

#[test]
fn probabilities_and_toggle_rates_match_theory() {
    let netlist = read(
        "module t(input c, a, b, output y, q, r); and g(y, a, b); dff f(c, q, ~q);
        sg13g2_lgcp_1 gate(.CLK(c), .GATE(y), .GCLK(k)); dff h(k, r, b); endmodule",
    );
    let circuit = circuit(&netlist);
    let activity = circuit.activity(&RandomRun { batches: 8, toggle_rate: 0.1, ..RandomRun::default() });
    // y changes when both inputs were 1 and either flips, or the reverse: 2 x 0.25 x (1 - 0.9^2).
    for (net, probability, rate) in
        [("a", 0.5, 0.1), ("y", 0.25, 0.095), ("q", 0.5, 1.0), ("c", 0.0, 2.0), ("k", 0.0, 0.5)]
    {
        let net = netlist.find_net(net).unwrap();
        // About five standard errors, for half a million samples that are correlated over ten cycles.
        assert!(
            (activity.probability(net) - probability).abs() < 0.01 && (activity.toggle_rate(net) - rate).abs() < 0.02
        );
    }
}

#[test]
fn rippled_clocks_settle_within_the_cycle() {
    let netlist = read(
        "module t(input c, output [2:0] q); dff a(c, q[0], ~q[0]), b(~q[0], q[1], ~q[1]), d(~q[1], q[2], ~q[2]); endmodule",
    );
    assert_eq!(run(&netlist, "0 0 0 0 0 0 0 0 0"), "000 001 010 011 100 101 110 111 000");
}

/// Random gates with loops among them, and stored bits whose clocks, clears and enables are any nets.
fn restless_design(seed: u64) -> Netlist {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut text = String::from("module t(input c, n0, n1, n2, n3, output n59); dff f(c, n4, n58), g(c, n5, n57);");
    for net in 6..18 {
        let [a, b, d] = [(); 3].map(|()| format!("n{}", rng.random_range(0..60)));
        match net % 3 {
            0 => write!(text, "dff f{net}({a}, n{net}, {d});"),
            1 => write!(text, "dff f{net}(.CK({a}), .D({d}), .RN({b}), .SN(1'b1), .Q(n{net}));"),
            _ => write!(text, "\\$_DLATCH_P_ f{net}(.E({a}), .D({d}), .Q(n{net}));"),
        }
        .unwrap();
    }
    for net in 18..60 {
        let gate = ["and", "nand", "or", "nor", "xor"].choose(&mut rng).unwrap();
        let reach = if rng.random_bool(0.1) { 60 } else { net };
        write!(text, "{gate} (n{net}, n{}, n{});", rng.random_range(0..net), rng.random_range(0..reach)).unwrap();
    }
    read(&(text + "endmodule"))
}

#[test]
fn following_changes_gives_what_evaluating_everything_does() {
    let mut oscillators = 0;
    for seed in 0..100 {
        let circuit = circuit(&restless_design(seed));
        let mut inputs = RandomInputs::new(&circuit, &RandomRun::default(), 0);
        let mut simulators = [Simulator::new(&circuit), Simulator::new(&circuit)];
        // With a forced node, even in no lane, every round evaluates everything.
        simulators[1].force([Forced { node: 0, lanes: Lanes::ZERO, value: Lanes::ZERO }]);
        for _ in 0..10 {
            let inputs = inputs.next_cycle();
            simulators.iter_mut().for_each(|simulator| simulator.apply(inputs));
            let [by_events, in_full] = &simulators;
            assert!(by_events.nodes() == in_full.nodes() && by_events.oscillated() == in_full.oscillated(), "{seed}");
            simulators.iter_mut().for_each(Simulator::tick);
        }
        oscillators += usize::from(simulators[0].oscillated());
    }
    assert!((10..90).contains(&oscillators), "{oscillators}");
}

#[test]
fn a_reset_that_a_clock_edge_releases_still_holds_at_that_edge() {
    let netlist = read(
        "module t(input c, output q); dff a(c, awake, 1'b1); dff b(.CK(c), .D(1'b1), .RN(awake), .SN(1'b1), .Q(q)); endmodule",
    );
    assert_eq!(run(&netlist, "0 0 0"), "0 0 1");
}

#[test]
fn a_loop_holds_its_state_or_is_seen_to_oscillate() {
    let latch = read("module t(input s, r, output q); nor a(q, r, n), b(n, s, q); endmodule");
    assert_eq!(run(&latch, "01 00 10 00 01"), "0 0 1 1 0");
    let ring = circuit(&read("module t(input e, output q); nand a(q, e, n); buf b(n, q); endmodule"));
    let mut simulator = Simulator::new(&ring);
    for (enable, oscillated) in [(Lanes::ZERO, false), (Lanes::ONE, true)] {
        simulator.apply(&[enable]);
        assert_eq!(simulator.oscillated(), oscillated);
    }
}
