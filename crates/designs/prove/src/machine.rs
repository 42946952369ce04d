//! A pair of circuits as one synchronous machine: a clock cycle, carried out on literals.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::{CLOCK_PHASES, Circuit, Element, Graph, Lit, Logic, Sequential};

use crate::pair::Pair;

/// Settling that has not ended by then is cut short, and the machine is no longer exact.
const MOST_ROUNDS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Data,
    Clock,
    /// With the level that it has in normal operation.
    Reset(bool),
    ScanEnable(bool),
}

/// A bit of state, which starts at 0.
#[derive(Clone, Copy)]
pub(crate) struct Bit {
    pub value: Lit,
    pub next: Lit,
}

pub(crate) struct Machine {
    pub graph: Graph,
    /// The design's inputs.
    pub inputs: Vec<(Lit, Role)>,
    /// The design's stored bits come first, in the order of its logic.
    pub bits: Vec<Bit>,
    /// Where the reference's stored bits start.
    pub reference_bits: usize,
    /// Each node of the design's logic, as a cycle samples it.
    pub sampled: Vec<Lit>,
    /// Each of the design's, with the reference's.
    pub outputs: Vec<(Lit, Lit)>,
    pub outputs_differ: Lit,
    /// A leaf for each input of the reference that the design lacks. It reads as 0.
    pub loose_inputs: Vec<Lit>,
    /// Whether it does just what the simulator does, as it must to prove anything.
    pub is_exact: bool,
}

impl Machine {
    pub fn new(pair: Pair) -> Self {
        let mut graph = Graph::default();
        let mut inputs = pair.design.logic().inputs().iter().map(|_| (graph.leaf(), Role::Data)).collect_vec();
        let controls = pair.design.controls();
        for clock in controls.clocks.iter() {
            inputs[clock.input].1 = Role::Clock;
        }
        for reset in controls.resets.iter() {
            inputs[reset.input].1 = Role::Reset(!reset.active_high);
        }
        for scan in controls.scan_enables.iter() {
            inputs[scan.input].1 = Role::ScanEnable(!scan.active_high);
        }

        let design = Cycle::run(&mut graph, pair.design, |input| inputs[input].0);
        let sources = (0..pair.reference.logic().inputs().len()).map(|input| pair.source(input)).collect_vec();
        let feeds =
            sources.iter().map(|source| source.map_or_else(|| graph.leaf(), |source| inputs[source].0)).collect_vec();
        let reference = Cycle::run(&mut graph, pair.reference, |input| feeds[input]);
        let outputs =
            pair.outputs().map(|(ours, theirs)| (ours.image(&design.sampled), theirs.image(&reference.sampled)));
        let outputs = outputs.collect_vec();
        Self {
            outputs_differ: graph.any_differ(outputs.iter().copied()),
            outputs,
            loose_inputs: sources.iter().positions(Option::is_none).map(|input| feeds[input]).collect(),
            graph,
            inputs,
            reference_bits: design.bits.len(),
            bits: [design.bits, reference.bits].concat(),
            sampled: design.sampled,
            is_exact: design.is_exact && reference.is_exact,
        }
    }

    pub fn size(&self) -> usize {
        self.graph.nodes().len()
    }

    /// One cycle in 64 lanes. `words` has one for each node, and is left with their values in that cycle.
    pub fn step(&self, words: &mut [u64], state: &mut [u64], inputs: &[u64]) {
        for ((leaf, _), &word) in self.inputs.iter().zip(inputs) {
            words[leaf.node()] = word;
        }
        for (bit, &word) in self.bits.iter().zip(&*state) {
            words[bit.value.node()] = word;
        }
        Graph::simulate(self.graph.nodes(), words);
        for (bit, word) in self.bits.iter().zip(state) {
            *word = Graph::word(words, bit.next);
        }
    }
}

struct Cycle {
    bits: Vec<Bit>,
    sampled: Vec<Lit>,
    is_exact: bool,
}

impl Cycle {
    fn run(graph: &mut Graph, circuit: &Circuit, feed: impl Fn(usize) -> Lit) -> Self {
        let logic = circuit.logic();
        let elements = logic.elements().collect_vec();

        let clocks = circuit.controls().clocks.iter().map(|clock| logic.input(clock.input).node()).collect_vec();
        let mut settling = Settling {
            controlling: logic.control_cone(),
            values: vec![Lit::FALSE; logic.nodes().len()],
            last_applied: vec![None; elements.len()],
            seen: Vec::new(),
            data_is_stale: true,
            is_exact: true,
            elements: &elements,
            graph,
            logic,
        };
        (0..logic.inputs().len()).for_each(|input| settling.values[logic.input(input).node()] = feed(input));
        let before = elements.iter().map(|_| settling.graph.leaf()).collect_vec();
        for (element, &leaf) in elements.iter().zip(&before) {
            settling.values[element.value.node()] = leaf;
        }
        settling.set_clocks(&clocks, false);

        // A clock that other inputs can move has an edge when they do, so its last level is state too.
        let data_inputs = (0..logic.inputs().len()).map(|input| logic.input(input));
        let by_inputs = logic.reach(data_inputs.filter(|leaf| !clocks.contains(&leaf.node())));
        let mut remembered = Vec::new();
        for clock in elements.iter().filter(|element| element.is_flip_flop).map(|element| element.pins[0]).unique() {
            let mut seen = settling.read(clock);
            if by_inputs[clock.node()] && !seen.is_constant() {
                // Stored inverted, as power-up is no edge.
                seen = !settling.graph.leaf();
                remembered.push((!seen, clock));
            }
            settling.seen.push((clock, seen));
        }

        settling.settle();
        settling.refresh_data();
        let sampled = settling.values.clone();
        if !clocks.is_empty() {
            for high in CLOCK_PHASES {
                settling.set_clocks(&clocks, high);
                settling.settle();
            }
        }
        let state_bits = elements.iter().zip(before).map(|(element, value)| (value, element.value));
        let bits = state_bits.chain(remembered.into_iter().map(|(value, clock)| (value, !clock)));
        let bits = bits.map(|(value, next)| Bit { value, next: settling.read(next) }).collect();
        Self { bits, sampled, is_exact: settling.is_exact }
    }
}

struct Settling<'a> {
    graph: &'a mut Graph,
    logic: &'a Logic,
    elements: &'a [Element],
    /// The nodes that can act with no clock edge.
    controlling: Vec<bool>,
    values: Vec<Lit>,
    /// Each clock, and its level when last looked at.
    seen: Vec<(Lit, Lit)>,
    /// Applying the same pins again changes nothing, which the literals alone would not show.
    last_applied: Vec<Option<[Lit; 4]>>,
    data_is_stale: bool,
    is_exact: bool,
}

impl Settling<'_> {
    fn read(&self, lit: Lit) -> Lit {
        lit.image(&self.values)
    }

    fn evaluate(&mut self, controlling: bool) {
        for (index, &node) in self.logic.nodes().iter().enumerate() {
            if self.controlling[index] == controlling
                && let Some(copy) = self.graph.copy(node, |lit| lit.image(&self.values))
            {
                self.values[index] = copy;
            }
        }
    }

    fn refresh_data(&mut self) {
        if std::mem::take(&mut self.data_is_stale) {
            self.evaluate(false);
        }
    }

    fn set_clocks(&mut self, clocks: &[usize], high: bool) {
        for &node in clocks.iter() {
            self.values[node] = Lit::constant(high);
        }
        self.data_is_stale = true;
        self.evaluate(true);
    }

    fn settle(&mut self) {
        for _ in 0..MOST_ROUNDS {
            let updates = self.updates();
            if updates.is_empty() {
                return;
            }
            for (node, value) in updates {
                self.values[node] = value;
            }
            self.data_is_stale = true;
            self.evaluate(true);
        }
        self.is_exact = false;
    }

    fn updates(&mut self) -> Vec<(usize, Lit)> {
        let mut edges = HashMap::default();
        for (clock, seen) in &mut self.seen {
            let now = clock.image(&self.values);
            edges.insert(*clock, self.graph.rising_edge(*seen, now));
            *seen = now;
        }
        if edges.values().any(|&edge| edge != Lit::FALSE) {
            self.refresh_data();
        }
        let mut updates = Vec::new();
        for (index, element) in self.elements.iter().enumerate() {
            let [level, next, clear, preset] = element.pins.map(|pin| self.read(pin));
            let loads = if element.is_flip_flop { edges[&element.pins[0]] } else { level };
            let pins = [loads, next, clear, preset];
            let last = self.last_applied[index].replace(pins);
            if last.is_some_and(|last| last == pins || loads == Lit::FALSE && last[2..] == pins[2..]) {
                continue;
            }
            let old = self.values[element.value.node()];
            let new = self.graph.next_state(old, pins);
            if new != old {
                updates.push((element.value.node(), new));
            }
        }
        updates
    }
}
