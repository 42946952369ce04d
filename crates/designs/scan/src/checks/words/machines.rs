//! The states and transitions of the host's flags and state machines, with and without a candidate.
//!
//! A timer that a state machine needs leaves it trapped in a state, or short of one, when it is taken away.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::Lit;

use super::graph::{Graph, Kind};
use super::loops::SelfLoops;

const MOST_STATES: usize = 48;
const MOST_NODES: usize = 1500;
/// Each state is tried with 64 times this many random choices of the conditions around the machine.
const WORDS: usize = 4;

type Lanes = [u64; WORDS];
/// Each state that can be reached from rest, with those that can follow it.
type Transitions = HashMap<u16, Vec<u16>>;

pub struct Machine {
    bits: Vec<usize>,
    /// Its next-state logic, in order.
    logic: Vec<usize>,
    /// The nodes that this reads from elsewhere.
    conditions: Vec<usize>,
    start: u16,
    transitions: Transitions,
}

/// What a machine can no longer do.
#[derive(Default)]
pub struct Loss {
    pub states: usize,
    pub transitions: usize,
    /// States that it can no longer leave.
    pub traps: usize,
}

/// By signal; each is worked out when it is first asked for.
pub struct Machines(Vec<OnceLock<Option<Machine>>>);

impl Machines {
    pub fn new(graph: &Graph) -> Self {
        Self(graph.signals.iter().map(|_| OnceLock::new()).collect())
    }

    pub fn get(&self, signal: usize, make: impl FnOnce() -> Option<Machine>) -> Option<&Machine> {
        self.0[signal].get_or_init(make).as_ref()
    }
}

impl Machine {
    /// `None` if the register or its logic is too large. `resets` are held off.
    pub fn new(graph: &Graph, loops: &SelfLoops, idle: &[bool], resets: &[Lit], signal: usize) -> Option<Self> {
        let bits = graph.members(signal).filter(|&node| graph.kind(node) == Kind::Register).collect_vec();
        if bits.len() > u16::BITS as usize {
            return None;
        }
        let on_loops: HashSet<_> = bits.iter().flat_map(|&bit| loops.path(bit)).map(|&node| node as usize).collect();
        let mut logic = HashSet::default();
        let mut conditions = Vec::new();
        let mut pending = bits.iter().map(|&bit| graph.next(bit).node()).collect_vec();
        while let Some(node) = pending.pop() {
            let is_gate = matches!(graph.kind(node), Kind::And | Kind::Xor | Kind::Mux);
            let reads_state = || graph.operands(node).iter().any(|lit| bits.contains(&lit.node()));
            if !is_gate || !(graph.is_wide(node) || on_loops.contains(&node) || reads_state()) {
                conditions.push(node);
            } else if logic.insert(node) {
                pending.extend(graph.operands(node).iter().map(|lit| lit.node()));
            }
            if logic.len() > MOST_NODES {
                return None;
            }
        }
        let conditions = conditions.into_iter().filter(|node| !bits.contains(node)).sorted_unstable().dedup().collect();
        let start = bits.iter().rev().fold(0, |state, &bit| state << 1 | u16::from(idle[bit]));
        let logic = logic.into_iter().sorted_unstable().collect();
        let mut machine = Self { bits, logic, conditions, start, transitions: Transitions::default() };
        machine.transitions = machine.explore(graph, resets, &HashMap::default())?;
        Some(machine)
    }

    fn explore(&self, graph: &Graph, resets: &[Lit], constants: &HashMap<usize, bool>) -> Option<Transitions> {
        let splat = |value: bool| [if value { u64::MAX } else { 0 }; WORDS];
        let mut values = HashMap::<usize, Lanes>::default();
        for (place, &node) in self.conditions.iter().enumerate() {
            values.insert(node, std::array::from_fn(|word| FixedState::default().hash_one((place, word, place))));
        }
        values.insert(0, splat(false));
        values.extend(resets.iter().map(|reset| (reset.node(), splat(reset.is_inverted()))));
        let held =
            self.conditions.iter().chain(&self.logic).filter_map(|node| Some((*node, splat(*constants.get(node)?))));
        values.extend(held);
        let read = |values: &HashMap<usize, Lanes>, lit: Lit| {
            values[&lit.node()].map(|word| if lit.is_inverted() { !word } else { word })
        };

        let mut transitions = Transitions::default();
        let mut pending = vec![self.start];
        while let Some(state) = pending.pop() {
            if transitions.contains_key(&state) {
                continue;
            }
            if transitions.len() == MOST_STATES {
                return None;
            }
            values.extend(self.bits.iter().enumerate().map(|(place, &bit)| (bit, splat(state >> place & 1 == 1))));
            for &node in self.logic.iter().filter(|node| !constants.contains_key(node)) {
                let value = std::array::from_fn(|word| graph.in_lanes(node, |operand| values[&operand][word]));
                values.insert(node, value);
            }
            let next = self.bits.iter().map(|&bit| read(&values, graph.next(bit))).collect_vec();
            let in_lane = |lane: usize| {
                next.iter().rev().fold(0, |state, bit| state << 1 | (bit[lane / 64] >> (lane % 64) & 1) as u16)
            };
            let following =
                (0..64 * WORDS).map(in_lane).filter(|&other| other != state).sorted_unstable().dedup().collect_vec();
            pending.extend(&following);
            transitions.insert(state, following);
        }
        Some(transitions)
    }

    /// `None` if these constants do not touch it.
    pub fn loss(&self, graph: &Graph, resets: &[Lit], constants: &HashMap<usize, bool>) -> Option<Loss> {
        if !self.conditions.iter().chain(&self.logic).any(|node| constants.contains_key(node)) {
            return None;
        }
        let left = self.explore(graph, resets, constants)?;
        let mut loss = Loss::default();
        for (state, following) in &self.transitions {
            match left.get(state) {
                None => loss.states += 1,
                Some(still) => {
                    loss.transitions += following.iter().filter(|other| !still.contains(other)).count();
                    loss.traps += usize::from(still.is_empty() && !following.is_empty());
                }
            }
        }
        Some(loss)
    }
}
