//! The registers that a trigger waits on, and how far each can count before anything tells one count from another.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Graph, Lit, Logic, reachable};

use crate::machine::{Machine, Role};
use crate::sat::{Outcome, Sat, Work};

/// The search counts through a narrower one by itself.
const LEAST_BITS: usize = 6;
const MOST_BITS: usize = u128::BITS as usize;
const CONFLICTS: u64 = 5_000;

/// What waits on the counters, as literals of the machine.
pub(crate) enum Aim {
    Trigger(Lit),
    Outputs(Vec<Lit>),
}

impl Aim {
    pub fn lits(&self) -> &[Lit] {
        match self {
            Self::Trigger(trigger) => std::slice::from_ref(trigger),
            Self::Outputs(outputs) => outputs,
        }
    }
}

/// A register as a number that counts up. One that counts down has all of its bits inverted.
#[derive(Clone)]
pub(crate) struct Counter {
    /// Its place in [`Question::registers`](crate::Question::registers).
    pub register: usize,
    pub counts_down: bool,
    /// From the least significant: the stored bit, and whether the number has its inverse.
    pub bits: Vec<(usize, bool)>,
    /// True in a cycle that adds one.
    pub steps: Lit,
}

impl Counter {
    /// The register counting up and counting down, if it is wide enough and carries from its lowest bit to its highest.
    pub fn both_ways(machine: &mut Machine, logic: &Logic, register: usize, word: &[Lit]) -> Vec<Self> {
        let bits = stored_bits(logic, word);
        if !(LEAST_BITS..=MOST_BITS).contains(&bits.len()) {
            return Vec::new();
        }
        let highest = machine.bits[bits[bits.len() - 1].0].next;
        let read = reachable(machine.size(), [highest.node()], |node, pending| {
            pending.extend(machine.graph.nodes()[node].operands().into_iter().flatten().map(Lit::node));
        });
        if !read[machine.bits[bits[0].0].value.node()] {
            return Vec::new();
        }
        let one_way = |counts_down: bool| {
            let bits = bits.iter().map(|&(bit, inverted)| (bit, inverted != counts_down)).collect();
            let counter = Self { register, counts_down, bits, steps: Lit::FALSE };
            let values = counter.values(machine);
            let nexts = counter.nexts(machine);
            let (change, _) = subtract(&mut machine.graph, &nexts, &values);
            let one = (0..change.len()).map(|place| Lit::constant(place == 0));
            Self { steps: !machine.graph.any_differ(change.into_iter().zip(one)), ..counter }
        };
        [false, true].map(one_way).into()
    }

    fn values(&self, machine: &Machine) -> Vec<Lit> {
        self.bits.iter().map(|&(bit, inverted)| machine.bits[bit].value.inverted_if(inverted)).collect()
    }

    fn nexts(&self, machine: &Machine) -> Vec<Lit> {
        self.bits.iter().map(|&(bit, inverted)| machine.bits[bit].next.inverted_if(inverted)).collect()
    }

    pub fn count(&self, state: &[bool]) -> u128 {
        self.bits.iter().rev().fold(0, |count, &(bit, inverted)| count << 1 | u128::from(state[bit] != inverted))
    }

    pub fn largest(&self) -> u128 {
        u128::MAX >> (MOST_BITS - self.bits.len())
    }

    /// What the register holds at this count.
    pub fn value(&self, count: u128) -> u128 {
        if self.counts_down { self.largest() - count } else { count }
    }

    /// The literals that are true in a cycle that leaves this count.
    pub fn arrival(&self, machine: &Machine, count: u128) -> Vec<Lit> {
        equal(&self.nexts(machine), count)
    }

    /// Each stored bit, with its level at this count.
    pub fn levels(&self, count: u128) -> Vec<(usize, bool)> {
        let places = self.bits.iter().enumerate();
        places.map(|(place, &(bit, inverted))| (bit, (count >> place & 1 == 1) != inverted)).collect()
    }
}

/// As far as the word's bits are stored ones.
pub(crate) fn stored_bits(logic: &Logic, word: &[Lit]) -> Vec<(usize, bool)> {
    word.iter().map_while(|&lit| Some((logic.as_storage(lit)?, lit.is_inverted()))).collect()
}

fn equal(word: &[Lit], number: u128) -> Vec<Lit> {
    word.iter().enumerate().map(|(place, lit)| lit.inverted_if(number >> place & 1 == 0)).collect()
}

/// `a - b`, and whether `a < b`.
fn subtract(graph: &mut Graph, a: &[Lit], b: &[Lit]) -> (Vec<Lit>, Lit) {
    let mut borrow = Lit::FALSE;
    let mut difference = Vec::new();
    for (&a, &b) in a.iter().zip(b) {
        let differ = graph.xor(a, b);
        difference.push(graph.xor(differ, borrow));
        let made = graph.and(!a, b);
        let passed = graph.and(!differ, borrow);
        borrow = graph.or(made, passed);
    }
    (difference, borrow)
}

/// One cycle of normal operation, twice: with the counter at an earlier and a later count, and all else the same.
pub(crate) struct TwoCounts {
    graph: Graph,
    sat: Sat,
    earlier: Vec<Lit>,
    later: Vec<Lit>,
    /// The counter, the aim or a bit that the aim depends on behaves otherwise at the later count.
    are_unlike: Lit,
    both_step: Lit,
}

impl TwoCounts {
    /// `watched` has the stored bits that the aim depends on.
    pub fn new(machine: &Machine, counter: &Counter, aim: &Aim, watched: &[usize], work: &mut Work) -> Self {
        work.spend(machine.size());
        let mut graph = machine.graph.clone();
        let earlier = counter.values(machine);
        let later = earlier.iter().map(|_| graph.leaf()).collect_vec();
        let mut images = (0..machine.size()).map(Lit::of).collect_vec();
        for (value, leaf) in earlier.iter().zip(&later) {
            images[value.node()] = leaf.inverted_if(value.is_inverted());
        }
        graph.copy_all(machine.graph.nodes(), &mut images);

        let nexts = counter.nexts(machine);
        let later_nexts = nexts.iter().map(|next| next.image(&images)).collect_vec();
        let (change, _) = subtract(&mut graph, &nexts, &earlier);
        let (later_change, _) = subtract(&mut graph, &later_nexts, &later);
        let moves_otherwise = graph.any_differ(change.into_iter().zip(later_change));
        let loads_otherwise = graph.any_differ(nexts.into_iter().zip(later_nexts));
        let counts_otherwise = graph.and(moves_otherwise, loads_otherwise);
        let own: HashSet<_> = counter.bits.iter().map(|&(bit, _)| bit).collect();
        let others = watched.iter().filter(|bit| !own.contains(bit)).map(|&bit| machine.bits[bit].next);
        let is_seen = graph.any_differ(others.chain(aim.lits().iter().copied()).map(|lit| (lit, lit.image(&images))));
        let are_unlike = graph.or(counts_otherwise, is_seen);
        let both_step = graph.and(counter.steps, counter.steps.image(&images));

        let (_, are_in_order) = subtract(&mut graph, &earlier, &later);
        let controls_off = machine.inputs.iter().filter_map(|&(leaf, role)| match role {
            Role::Reset(off) | Role::ScanEnable(off) => Some(leaf.inverted_if(!off)),
            Role::Data | Role::Clock => None,
        });
        // A payload may read any bit of the counter once it is on.
        let is_waiting = if let Aim::Trigger(trigger) = *aim { !trigger } else { Lit::TRUE };
        let mut sat = Sat::new();
        for truth in controls_off.chain([are_in_order, is_waiting]) {
            sat.require_any(&graph, &[truth]);
        }
        Self { graph, sat, earlier, later, are_unlike, both_step }
    }

    fn solve(&mut self, truths: &[Lit], work: &mut Work) -> Outcome {
        self.sat.solve(&self.graph, truths, CONFLICTS, work)
    }

    /// The first count after `count` that anything can tell from it, in any state and with any inputs: where the
    /// counter wraps or stops, or is compared. `None` unless there is one, and what steps the counter now still does
    /// so just before it.
    pub fn milestone(&mut self, count: u128, work: &mut Work) -> Option<u128> {
        let mut truths = equal(&self.earlier, count);
        truths.push(self.are_unlike);
        if self.solve(&truths, work) != Outcome::Possible {
            return None;
        }
        let mut least = self.later_count();
        for (place, bit) in self.later.clone().into_iter().enumerate().rev() {
            truths.push(!bit);
            if least >> place & 1 == 0 {
                continue;
            }
            match self.solve(&truths, work) {
                Outcome::Possible => least = self.later_count(),
                Outcome::Impossible => *truths.last_mut()? = bit,
                Outcome::Unknown => return None,
            }
        }
        let stepping = [equal(&self.earlier, count), equal(&self.later, least - 1), vec![self.both_step]].concat();
        if least - 1 == count || self.solve(&stepping, work) == Outcome::Possible { Some(least) } else { None }
    }

    fn later_count(&self) -> u128 {
        self.later.iter().rev().fold(0, |count, &bit| count << 1 | u128::from(self.sat.value(bit) == Some(true)))
    }

    /// The width of the widest of `others` whose lowest bit turns over exactly when the counter's does, at this count.
    /// The two keep their distance only if the counter jumps by whole rounds of that register.
    pub fn lockstep_bits(
        &mut self,
        machine: &Machine,
        counter: &Counter,
        count: u128,
        others: &[Vec<(usize, bool)>],
        work: &mut Work,
    ) -> usize {
        let mut turns = |bit: usize| self.graph.xor(machine.bits[bit].value, machine.bits[bit].next);
        let own = turns(counter.bits[0].0);
        let others = others.iter().filter(|word| word[0].0 != counter.bits[0].0);
        let others = others.map(|word| (word.len(), turns(word[0].0))).sorted().collect_vec();
        let mut open = others.into_iter().map(|(width, turns)| (width, self.graph.xor(own, turns))).collect_vec();
        for &(_, parts) in &open {
            self.sat.encode(&self.graph, parts);
        }
        while let Some((width, parts)) = open.pop() {
            if self.solve(&[equal(&self.earlier, count), vec![parts]].concat(), work) != Outcome::Possible {
                return width;
            }
            open.retain(|&(_, parts)| self.sat.value(parts) != Some(true));
        }
        0
    }
}
