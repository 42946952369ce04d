//! Pairs of runs from reset that differ only in the secret. An outlet that differs between them depends on it.
//!
//! The first half of the simulator's lanes has one run of each pair, and the second half the other. In half of the
//! pairs, the conditions on the way that random inputs never change are forced, since a trigger may stand there.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Circuit, Forced, LANES, Lanes, Lit, RandomInputs, RandomRun, Simulator};
use laocoon_netlist::Port;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::mixing::Mixing;
use super::paths::Reached;
use super::result::{Runs, Way};
use crate::checks::contract::SEED;
use crate::checks::words::{Kind, WordView};

const PAIRS: usize = LANES / 2;
/// The lanes of the pairs in which conditions are forced.
const FORCED: Lanes = Lanes([0, 0, u64::MAX, u64::MAX, 0, 0, u64::MAX, u64::MAX]);
/// A large design is run for fewer cycles: this many nodes times cycles, within the two bounds.
const WORK: usize = 60_000_000;
const LEAST_CYCLES: usize = 96;
const MOST_CYCLES: usize = 1024;
/// Once a forced pair differs, the others get this much longer.
const PATIENCE: usize = 48;
const WATCHED_BITS: usize = 256;
const SHOWN_CYCLES: usize = 32;

/// The same in both runs of each pair.
fn mirrored(lanes: Lanes) -> Lanes {
    Lanes(std::array::from_fn(|word| lanes.0[word % (lanes.0.len() / 2)]))
}

/// A control signal. In some pairs it is on half of the time, and in others seldom, very seldom or mostly, so that
/// both strobes and enables get what they need.
struct Control {
    styles: [Lanes; 2],
}

impl Control {
    fn new(rng: &mut Xoshiro256PlusPlus) -> Self {
        Self { styles: [Lanes::random(rng, 0.5), Lanes::random(rng, 0.5)] }
    }

    fn next(&self, rng: &mut Xoshiro256PlusPlus) -> Lanes {
        let [half, seldom, very_seldom, mostly] = [0.5, 0.0625, 0.0078125, 0.96875].map(|on| Lanes::random(rng, on));
        let [first, second] = self.styles;
        mirrored(first.select(second.select(half, seldom), second.select(very_seldom, mostly)))
    }
}

pub struct Experiment<'a> {
    pub view: &'a WordView<'a>,
    pub mixing: &'a Mixing<'a>,
    pub ports: &'a [Port],
    pub circuit: &'a Circuit,
    /// For each node of the graph, its literal in the circuit.
    pub lits: &'a [Option<Lit>],
    /// In the graph, from the least significant bit.
    pub secret: &'a [Lit],
}

impl Experiment<'_> {
    /// The nearest nodes behind these that the circuit has, by way of those that `admits` lets in.
    fn simulated(&self, starts: impl Iterator<Item = usize>, admits: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut pending = starts.collect_vec();
        let mut seen = HashSet::default();
        let mut found = Vec::new();
        while let Some(node) = pending.pop() {
            if node == 0 || !admits(node) || !seen.insert(node) {
                continue;
            }
            match self.lits[node] {
                Some(lit) if lit.is_constant() => {}
                Some(_) => found.push(node),
                None => pending.extend(self.view.graph().operands(node).iter().map(|lit| lit.node())),
            }
        }
        found.sort_unstable();
        found
    }

    fn in_circuit(&self, lit: Lit) -> Lit {
        self.lits[lit.node()].unwrap_or(Lit::FALSE).inverted_if(lit.is_inverted())
    }

    fn forced(&self, node: usize, lanes: Lanes, value: Lanes) -> Forced {
        Forced { node: self.in_circuit(Lit::of(node)).node(), lanes, value }
    }

    /// `None` if no pair differs at the outlet.
    pub fn confirm(&self, outlet: &Reached) -> Option<Runs> {
        let graph = self.view.graph();
        let read = || outlet.branch.iter().flat_map(|&node| graph.operands(node)).map(|lit| lit.node());
        let is_still = |node| !self.mixing.is_tainted(node) && graph.kind(node) != Kind::Input;
        let mut conditions = self.simulated(read(), is_still);
        conditions.retain(|&node| !self.view.moves(node));
        // The cipher's own result differs between the runs, and would hide what a short cut adds.
        let is_result = |node| self.mixing.is_mixed(node) && !outlet.branch.contains(&node);
        let results = if outlet.way == Way::ShortCut { self.simulated(read(), is_result) } else { Vec::new() };
        let mut watched = self.simulated(outlet.ends.iter().copied(), |node| self.mixing.is_tainted(node));
        watched.truncate(WATCHED_BITS);

        // An oscillator may be sampled at its resting level every time, so whether it has settled is watched as well.
        let loops = self.loops(outlet);
        let levels = watched.len();
        if !loops.is_empty() {
            watched.extend(watched.first().copied());
        }

        let mut rng = Xoshiro256PlusPlus::seed_from_u64(SEED);
        let secret = self.mixing.secret.iter().filter(|&&node| self.lits[node].is_some_and(|lit| !lit.is_constant()));
        let mut steady = secret.map(|&node| self.forced(node, Lanes::ONE, Lanes::random(&mut rng, 0.5))).collect_vec();
        steady
            .extend(results.iter().map(|&node| self.forced(node, Lanes::ONE, mirrored(Lanes::random(&mut rng, 0.5)))));
        let forcing = conditions.iter().map(|&node| (node, Control::new(&mut rng))).collect_vec();
        let controls = self.control_inputs().into_iter().map(|input| (input, Control::new(&mut rng))).collect_vec();

        let high_clocks =
            self.clocks_in_data(outlet).map(|node| self.forced(node, Lanes::ONE, Lanes::ONE)).collect_vec();
        let mut random = RandomInputs::new(self.circuit, &RandomRun { seed: SEED, ..RandomRun::default() }, 0);
        let mut simulator = Simulator::new(self.circuit);
        let mut history = Vec::new();
        let mut best: Option<Runs> = None;
        for cycle in 0..(WORK / self.circuit.logic().nodes().len()).clamp(LEAST_CYCLES, MOST_CYCLES) {
            laocoon_core::stop::check();
            let mut inputs = random.next_cycle().iter().copied().map(mirrored).collect_vec();
            for (input, control) in &controls {
                inputs[*input] = control.next(&mut rng);
            }
            let changing = forcing.iter().map(|(node, control)| self.forced(*node, FORCED, control.next(&mut rng)));
            let forced = changing.chain(steady.iter().copied()).collect_vec();
            simulator.force(forced.iter().copied());
            simulator.apply(&inputs);
            // A gated clock shows nothing while it is low, so every other cycle is sampled while it is high.
            if !high_clocks.is_empty() && cycle % 2 == 1 {
                simulator.force(forced.iter().chain(&high_clocks).copied());
                simulator.apply(&inputs);
                simulator.force(forced);
            }
            let mut values = watched.iter().map(|&node| simulator.lit(self.in_circuit(Lit::of(node)))).collect_vec();
            if let Some(unsettled) = values.get_mut(levels) {
                let lanes = loops.iter().map(|&(cut, next)| simulator.lit(cut) ^ simulator.lit(next));
                *unsettled = lanes.fold(Lanes::ZERO, |any, lanes| any | lanes);
            }
            let differing = |pairs: Lanes| {
                let first_pair = |value: Lanes| ((value ^ mirrored(value)) & pairs).first();
                values.iter().enumerate().find_map(|(bit, &value)| Some((bit, first_pair(value)? - PAIRS)))
            };
            let unforced = differing(if conditions.is_empty() { Lanes::ONE } else { !FORCED });
            let forced = if best.is_none() { differing(FORCED) } else { None };
            history.push(values);
            if let Some((bit, pair)) = unforced.or(forced) {
                let used = if unforced.is_some() { &[][..] } else { &conditions };
                let runs = Runs {
                    forced: used.iter().map(|&node| self.name(node)).sorted().dedup().collect(),
                    holds_result: !results.is_empty(),
                    ..self.runs(&simulator, outlet, watched[bit], pair, history.iter().map(|values| values[bit]))
                };
                best = Some(runs);
            }
            // A cycle in which a loop never settles costs as much as a hundred others.
            let is_too_slow = simulator.oscillated() && cycle >= LEAST_CYCLES;
            if is_too_slow || unforced.is_some() || best.as_ref().is_some_and(|runs| cycle >= runs.cycle + PATIENCE) {
                break;
            }
            simulator.tick();
        }
        best
    }

    /// Where the circuit cuts the loops of gates that are in a load.
    fn loops(&self, outlet: &Reached) -> Vec<(Lit, Lit)> {
        let nodes: HashSet<_> = outlet.load.iter().filter_map(|&node| self.lits[node]).map(Lit::node).collect();
        let cuts = self.circuit.logic().feedback().iter().copied();
        cuts.filter(|(cut, next)| nodes.contains(&cut.node()) || nodes.contains(&next.node())).collect()
    }

    /// The clocks that the gates on the way to an outlet read.
    fn clocks_in_data(&self, outlet: &Reached) -> impl Iterator<Item = usize> {
        let graph = self.view.graph();
        let gates = outlet.branch.iter().filter(|&&node| graph.is_combinational(node));
        let is_clock = |&node: &usize| {
            let input = self.lits[node].and_then(|lit| self.circuit.logic().as_input(lit));
            self.circuit.controls().clocks.iter().any(|clock| Some(clock.input) == input)
        };
        gates.flat_map(|&node| graph.operands(node)).map(|lit| lit.node()).filter(is_clock).unique()
    }

    /// The narrow inputs of the circuit, but for clocks and resets.
    fn control_inputs(&self) -> Vec<usize> {
        let graph = self.view.graph();
        let narrow = graph.of_kind(Kind::Input).filter(|&input| !graph.is_wide(input));
        let inputs = narrow.filter_map(|input| self.circuit.logic().as_input(self.lits[input]?));
        inputs.filter(|&input| self.circuit.controls().is_data(input)).collect()
    }

    fn name(&self, node: usize) -> String {
        self.view.name(node).unwrap_or_else(|| "a condition with no name".to_owned())
    }

    fn runs(
        &self,
        simulator: &Simulator,
        outlet: &Reached,
        node: usize,
        pair: usize,
        history: impl ExactSizeIterator<Item = Lanes> + Clone,
    ) -> Runs {
        let graph = self.view.graph();
        let showing = |&end: &usize| graph.kind(end) == Kind::Output && graph.operands(end)[0].node() == node;
        let output = outlet.ends.iter().copied().find(showing);
        let is_inverted = output.is_some_and(|output| graph.operands(output)[0].is_inverted());
        let port_bit = |output: usize| {
            let name = self.view.port_name(graph.signal_id(output))?;
            let port = self.ports.iter().find(|port| port.name == name)?;
            Some(port.bit_name(graph.nodes[output].offset as usize))
        };
        let hexadecimal = |lane: usize| {
            let bit = |&lit: &Lit| u32::from(simulator.lit(self.in_circuit(lit)).get(lane));
            let digits =
                self.secret.chunks(4).rev().map(|bits| bits.iter().rev().fold(0, |sum, lit| 2 * sum + bit(lit)));
            format!("{}'h{:x}", self.secret.len(), digits.format(""))
        };
        let levels = |lane: usize| {
            let last = history.clone().skip(history.len().saturating_sub(SHOWN_CYCLES));
            last.map(|value| if value.get(lane) == is_inverted { '0' } else { '1' }).collect()
        };
        let lanes = [pair, pair + PAIRS];
        Runs {
            secrets: lanes.map(hexadecimal),
            net: output.and_then(port_bit).unwrap_or_else(|| self.name(node)),
            cycle: history.len() - 1,
            levels: lanes.map(levels),
            forced: Vec::new(),
            holds_result: false,
        }
    }
}
