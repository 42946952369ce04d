//! How often a trigger with stored bits fires, from the Markov chain of those bits. What they read of the host, their
//! events, is taken to be independent from one event and one cycle to the next.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_netlist::{Element, Lit, Node};
use laocoon_prove::Graph;

use super::odds::{self, Chances};
use super::region::Region;

/// Node evaluations, after which the chain gives way to a rougher estimate.
const WORK: usize = 20_000_000;
/// Cycles over which that estimate lets chances flow through the stored bits.
const ROUGH_CYCLES: usize = 8;

/// The trigger's stored bits as one synchronous machine.
pub(super) struct Machine {
    graph: Graph,
    /// Each stored bit's leaf, its next value and its value after reset.
    bits: Vec<(Lit, Lit, bool)>,
    /// Each event's literal in the region, its leaf and its chances.
    events: Vec<(Lit, Lit, Chances)>,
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
        let (mut graph, mut images) = (Graph::default(), vec![Lit::FALSE; inside.len()]);
        let read = stateful.iter().flat_map(|&node| region.sources(node)).map(Lit::node);
        let mut events = Vec::new();
        for event in read.filter(|&node| node != 0 && !is_stateful[node]).sorted().dedup().map(Lit::of) {
            let chances = [!event, event].map(|lit| region.probability(lit));
            images[event.node()] = match chances {
                _ if region.is_clock(event) => Lit::TRUE,
                [0.0, _] => Lit::TRUE,
                [_, 0.0] => Lit::FALSE,
                _ => graph.leaf(),
            };
            events.extend((!images[event.node()].is_constant()).then_some((event, images[event.node()], chances)));
        }
        for &node in &stateful {
            images[node] =
                graph.copy(region.nodes[node], |lit| Graph::image(&images, lit)).unwrap_or_else(|| graph.leaf());
        }
        let elements = stateful.iter().filter_map(|node| region.elements.get(node)).collect_vec();
        let bit = |element: &&Element| {
            let [clock, next, clear, preset] = element.pins.map(|pin| Graph::image(&images, pin));
            let value = images[element.value.node()];
            // A condition that serves as a clock has an edge of each kind for each time that it takes its rare value.
            let loads = clock.inverted_if(element.is_flip_flop && region.probability(element.pins[0]) > 0.5);
            let loaded = if region.is_clock(element.pins[0]) { next } else { graph.mux(loads, value, next) };
            let raised = graph.or(loaded, preset);
            (value, graph.and(raised, !clear), region.probability(element.value) > 0.9)
        };
        let bits = elements.iter().map(bit).collect();
        let is_synchronous = elements.iter().all(|element| !is_stateful[element.pins[0].node()]);
        Self { graph, bits, events, on: Graph::image(&images, on), is_synchronous }
    }

    pub fn state_bits(&self) -> usize {
        self.bits.len()
    }

    pub fn events(&self) -> impl Iterator<Item = Lit> {
        self.events.iter().map(|&(event, ..)| event)
    }

    /// One over the mean cycles from reset to the first firing, and the fewest in which it can come.
    pub fn rate(&self) -> (f64, Option<usize>) {
        match self.is_synchronous.then(|| self.rows()).flatten() {
            Some(rows) => {
                let steps = rows.iter().find(|row| row.fires > 0.0).map(|row| row.steps_from_reset);
                (first_passage_rate(rows), steps)
            }
            None => (self.rough_rate(), None),
        }
    }

    /// Every state that can be reached, the nearest first; `None` if there are too many.
    fn rows(&self) -> Option<Vec<Row>> {
        let nodes = self.graph.nodes();
        let chances: HashMap<_, _> = self.events.iter().map(|&(_, leaf, chances)| (leaf.node(), chances)).collect();
        let mut states = vec![(self.bits.iter().map(|&(.., start)| start).collect_vec(), 0)];
        let mut places = HashMap::from_iter([(states[0].0.clone(), 0)]);
        let (mut rows, mut work) = (Vec::new(), WORK);
        while let Some((state, steps_from_reset)) = states.get(rows.len()).cloned() {
            let mut row = Row { cycles: 1.0, steps_from_reset, ..Row::default() };
            let mut known = vec![None; nodes.len()];
            known[0] = Some(false);
            self.bits.iter().zip(state).for_each(|((leaf, ..), value)| known[leaf.node()] = Some(value));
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
                        cases.push((known.clone(), probability * chances[&event][usize::from(level)]));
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
        let mut chances = vec![[0.5; 2]; self.graph.nodes().len()];
        chances[0] = [1.0, 0.0];
        self.events.iter().for_each(|&(_, leaf, given)| chances[leaf.node()] = given);
        let own_bit = self.bits.iter().find(|(leaf, ..)| leaf.node() == self.on.node());
        for _ in 0..ROUGH_CYCLES {
            // A trigger that stays on would otherwise seem likely.
            own_bit
                .into_iter()
                .for_each(|_| chances[self.on.node()] = if self.on.is_inverted() { [0.0, 1.0] } else { [1.0, 0.0] });
            for (index, &node) in self.graph.nodes().iter().enumerate() {
                chances[index] = odds::combine(node, &chances).unwrap_or(chances[index]);
            }
            let nexts = self.bits.iter().map(|&(_, next, _)| odds::read(&chances, next)).collect_vec();
            self.bits.iter().zip(nexts).for_each(|((leaf, ..), next)| chances[leaf.node()] = next);
        }
        odds::read(&chances, self.on)[1]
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
/// stays exact for chances far below the precision of a float (Grassmann, Taksar and Heyman, 1985).
fn first_passage_rate(mut rows: Vec<Row>) -> f64 {
    let mut entries = vec![BTreeSet::new(); rows.len()];
    rows.iter().enumerate().for_each(|(from, row)| row.to.keys().for_each(|&to| _ = entries[to].insert(from)));
    for state in (1..rows.len()).rev() {
        let mut gone = std::mem::take(&mut rows[state]);
        gone.to.remove(&state);
        let leaves = gone.fires + gone.to.values().sum::<f64>();
        for from in std::mem::take(&mut entries[state]).into_iter().filter(|&from| from < state) {
            let row = &mut rows[from];
            // A state with no way out counts as a return to reset, which the first state's own loop stands for.
            let visits = row.to.remove(&state).filter(|_| leaves > 0.0).map_or(0.0, |probability| probability / leaves);
            (row.fires, row.cycles) = (row.fires + visits * gone.fires, row.cycles + visits * gone.cycles);
            for (&to, probability) in &gone.to {
                *row.to.entry(to).or_default() += visits * probability;
                entries[to].insert(from);
            }
        }
    }
    Some(rows[0].fires / rows[0].cycles).filter(|rate| rate.is_finite()).unwrap_or(0.0)
}
