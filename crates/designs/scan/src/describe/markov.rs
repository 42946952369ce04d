//! How often a trigger with stored bits fires, from the Markov chain of those bits. What they read of the host, their
//! events, is taken to be independent from one event and one cycle to the next.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::{Element, Graph, Lit, Node, Probabilities, Sequential};

use super::region::Region;

/// Node evaluations, after which the chain gives way to a rougher estimate.
const WORK: usize = 20_000_000;
/// The same, for the chances that are passed from state to state.
const PASSED_ON: usize = 2_000_000;
/// Cycles over which that estimate lets chances flow through the stored bits.
const ROUGH_CYCLES: usize = 8;

/// The trigger's stored bits as one synchronous machine.
pub(super) struct Machine {
    graph: Graph,
    /// Each stored bit's leaf, its next value and its value after reset.
    bits: Vec<(Lit, Lit, bool)>,
    /// Each event's literal in the region, its leaf and its chances.
    events: Vec<(Lit, Lit, Probabilities)>,
    on: Lit,
    /// A bit that another one clocks does not move once in a cycle.
    is_synchronous: bool,
}

/// Where a state leads in one cycle.
#[derive(Default)]
struct Row {
    to: BTreeMap<usize, f64>,
    fires: f64,
    cycles: f64,
    steps_from_reset: usize,
}

impl Machine {
    pub fn new(region: &Region, on: Lit) -> Self {
        let is_stateful = region.depending_on(|node| region.elements.contains_key(&node));
        let inside = region.influence([on].into_iter(), |lit| if is_stateful[lit.node()] { lit } else { Lit::FALSE });
        let stateful = (0..inside.len()).filter(|&node| inside[node] && is_stateful[node]).collect_vec();
        let mut graph = Graph::default();
        let mut images = vec![Lit::FALSE; inside.len()];
        let read = stateful.iter().flat_map(|&node| region.sources(node)).map(Lit::node);
        let mut events = Vec::new();
        for event in read.filter(|&node| node != 0 && !is_stateful[node]).sorted().dedup().map(Lit::of) {
            let probabilities = Probabilities { zero: region.probability(!event), one: region.probability(event) };
            if region.is_clock(event) || probabilities.zero == 0.0 {
                images[event.node()] = Lit::TRUE;
            } else if probabilities.one == 0.0 {
                images[event.node()] = Lit::FALSE;
            } else {
                images[event.node()] = graph.leaf();
                events.push((event, images[event.node()], probabilities));
            }
        }
        for &node in &stateful {
            images[node] = graph.copy(region.nodes[node], |lit| lit.image(&images)).unwrap_or_else(|| graph.leaf());
        }
        let elements = stateful.iter().filter_map(|node| region.elements.get(node)).collect_vec();
        let bit = |element: &&Element| {
            let [clock, next, clear, preset] = element.pins.map(|pin| pin.image(&images));
            let value = images[element.value.node()];
            // A condition that serves as a clock has an edge of each kind for each time that it takes its rare value.
            let loads = clock.inverted_if(element.is_flip_flop && region.probability(element.pins[0]) > 0.5);
            let loads = if region.is_clock(element.pins[0]) { Lit::TRUE } else { loads };
            (value, graph.next_state(value, [loads, next, clear, preset]), region.probability(element.value) > 0.9)
        };
        let bits = elements.iter().map(bit).collect();
        let is_synchronous = elements.iter().all(|element| !is_stateful[element.pins[0].node()]);
        Self { graph, bits, events, on: on.image(&images), is_synchronous }
    }

    pub fn state_bits(&self) -> usize {
        self.bits.len()
    }

    pub fn events(&self) -> impl Iterator<Item = Lit> {
        self.events.iter().map(|&(event, ..)| event)
    }

    /// One over the mean cycles from reset to the first firing, and the fewest in which it can come.
    pub fn rate(&self) -> (f64, Option<usize>) {
        if self.is_synchronous
            && let Some(rows) = self.rows()
        {
            let steps = rows.iter().find(|row| row.fires > 0.0).map(|row| row.steps_from_reset);
            return (first_passage_rate(rows).unwrap_or_else(|| self.rough_rate()), steps);
        }
        (self.rough_rate(), None)
    }

    /// Every state that can be reached, the nearest first; `None` if there are too many.
    fn rows(&self) -> Option<Vec<Row>> {
        let nodes = self.graph.nodes();
        let probabilities: HashMap<_, _> =
            self.events.iter().map(|&(_, leaf, probabilities)| (leaf.node(), probabilities)).collect();
        let mut states = vec![(self.bits.iter().map(|&(.., start)| start).collect_vec(), 0)];
        let mut places = HashMap::from_iter([(states[0].0.clone(), 0)]);
        let mut rows = Vec::new();
        let mut work = WORK;
        while let Some((state, steps_from_reset)) = states.get(rows.len()).cloned() {
            let mut row = Row { cycles: 1.0, steps_from_reset, ..Row::default() };
            let mut known = vec![None; nodes.len()];
            known[0] = Some(false);
            for ((leaf, ..), value) in self.bits.iter().zip(state) {
                known[leaf.node()] = Some(value);
            }
            // Events are decided one at a time, and only while the outcome still depends on one.
            let mut cases = vec![(known, 1.0)];
            while let Some((mut known, probability)) = cases.pop() {
                work = work.checked_sub(nodes.len())?;
                deduce(nodes, &mut known);
                let mut wanted = [self.on].into_iter().chain(self.bits.iter().map(|&(_, next, _)| next));
                if value(&known, self.on) == Some(true) {
                    row.fires += probability;
                } else if let Some(open) = wanted.find(|&lit| value(&known, lit).is_none()) {
                    let unknown_operand = |&node: &usize| {
                        nodes[node].operands()?.map(Lit::node).into_iter().find(|&node| known[node].is_none())
                    };
                    let event = std::iter::successors(Some(open.node()), unknown_operand).last()?;
                    for level in [false, true] {
                        known[event] = Some(level);
                        cases.push((known.clone(), probability * probabilities[&event].of(level)));
                    }
                } else {
                    let next = self.bits.iter().map(|&(_, next, _)| value(&known, next) == Some(true)).collect_vec();
                    let place = *places.entry(next).or_insert_with_key(|next| {
                        states.push((next.clone(), steps_from_reset + 1));
                        states.len() - 1
                    });
                    *row.to.entry(place).or_default() += probability;
                }
            }
            rows.push(row);
        }
        Some(rows)
    }

    /// Takes the stored bits to be independent too, and those of a counter to be evenly spread.
    fn rough_rate(&self) -> f64 {
        let mut probabilities = vec![Probabilities::EVEN; self.graph.nodes().len()];
        probabilities[0] = Probabilities::FALSE;
        for &(_, leaf, given) in self.events.iter() {
            probabilities[leaf.node()] = given;
        }
        let is_own_bit = self.bits.iter().any(|(leaf, ..)| leaf.node() == self.on.node());
        for _ in 0..ROUGH_CYCLES {
            // A trigger that stays on would otherwise seem likely.
            if is_own_bit {
                probabilities[self.on.node()] = Probabilities::FALSE.inverted_if(self.on.is_inverted());
            }
            for (index, &node) in self.graph.nodes().iter().enumerate() {
                probabilities[index] = Probabilities::of_node(node, &probabilities).unwrap_or(probabilities[index]);
            }
            let nexts = self.bits.iter().map(|&(_, next, _)| Probabilities::of_lit(next, &probabilities)).collect_vec();
            for ((leaf, ..), next) in self.bits.iter().zip(nexts) {
                probabilities[leaf.node()] = next;
            }
        }
        Probabilities::of_lit(self.on, &probabilities).one
    }
}

fn value(known: &[Option<bool>], lit: Lit) -> Option<bool> {
    known[lit.node()].map(|level| level != lit.is_inverted())
}

fn deduce(nodes: &[Node], known: &mut [Option<bool>]) {
    for (index, node) in nodes.iter().enumerate() {
        let Some(operands) = node.operands() else { continue };
        known[index] = match (node, operands.map(|lit| value(known, lit))) {
            (Node::And(..), [Some(false), _] | [_, Some(false)]) => Some(false),
            (Node::And(..), [a, b]) => a.and(b),
            (_, [a, b]) => a.zip(b).map(|(a, b)| a != b),
        };
    }
}

/// Takes the states out one by one, the farthest first, and passes their chances on. It never subtracts, so that it
/// stays exact for chances far below the precision of a float (Grassmann, Taksar and Heyman, 1985). `None` if
/// that is too much work, as for a shift register, each of whose states soon leads to every other.
fn first_passage_rate(mut rows: Vec<Row>) -> Option<f64> {
    let mut work = PASSED_ON;
    let mut entries = vec![BTreeSet::new(); rows.len()];
    for (from, row) in rows.iter().enumerate() {
        row.to.keys().for_each(|&to| _ = entries[to].insert(from));
    }
    for state in (1..rows.len()).rev() {
        let mut gone = std::mem::take(&mut rows[state]);
        gone.to.remove(&state);
        let leaves = gone.fires + gone.to.values().sum::<f64>();
        for from in std::mem::take(&mut entries[state]).into_iter().filter(|&from| from < state) {
            work = work.checked_sub(gone.to.len())?;
            let row = &mut rows[from];
            // A state with no way out counts as a return to reset, which the first state's own loop stands for.
            let entering = row.to.remove(&state).unwrap_or(0.0);
            let visits = if leaves > 0.0 { entering / leaves } else { 0.0 };
            row.fires += visits * gone.fires;
            row.cycles += visits * gone.cycles;
            for (&to, probability) in &gone.to {
                *row.to.entry(to).or_default() += visits * probability;
                entries[to].insert(from);
            }
        }
    }
    let rate = rows[0].fires / rows[0].cycles;
    Some(if rate.is_finite() { rate } else { 0.0 })
}
