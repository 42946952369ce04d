//! Grows a match from its seed, one value at a time, trying the likeliest kinds of step first.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_core::stop;
use laocoon_logic::{Adjacency, Lit};

use super::cubes;
use super::frontier::Frontier;
use super::moves::{Move, Reach, moves};
use super::state::{Assignment, FurtherBit, State};
use super::target::gains;
use crate::closure::Window;
use crate::cut::Cut;
use crate::pattern::{Form, Role};
use crate::signature::{Class, Signature};

/// Moves that gain about the same are told apart by the move that each allows next.
const MOST_RIVALS: usize = 8;
/// With ties almost anything matches, so until a match has gained this much only one-bit inputs may be tied.
const LEAST_GAIN_FOR_TIES: i32 = 28;
/// A match that has gained this much is worth a wider look before each doubtful step.
const LEAST_GAIN_FOR_CARE: i32 = 80;
const TIES_BEFORE_HABIT: usize = 3;
const MOST_FURTHER_BITS: usize = 256;

const NEAR: Reach = Reach { new_nets: 2, since: 0, ties: false, shares: false };
const FAR: Reach = Reach { new_nets: 4, ..NEAR };
const WITH_TIES: Reach = Reach { new_nets: 3, ties: true, ..NEAR };
const WITH_SHARING: Reach = Reach { shares: true, ..NEAR };

pub(super) struct Growth<'s, 'a> {
    state: &'s mut State<'a>,
    small: &'s Adjacency<Cut>,
    gain: i32,
    /// The design's nodes from this place on among the known ones came with the last step.
    since: usize,
    ties_in_a_row: usize,
    /// For each word of inputs or registers, the last bit that was matched, with the variable that it brought.
    last_bits: HashMap<usize, FurtherBit>,
}

impl<'s, 'a> Growth<'s, 'a> {
    /// From the state as it is, which has gained so much.
    pub fn new(state: &'s mut State<'a>, small: &'s Adjacency<Cut>, gain: i32) -> Self {
        Self { state, small, gain, since: 0, ties_in_a_row: 0, last_bits: HashMap::default() }
    }

    /// Until nothing more matches, or the state's work reaches the limit.
    pub fn run(mut self, limit: usize) {
        while self.state.work < limit {
            stop::check();
            let has_grown = (self.since > 0 && self.step(Reach { since: self.since, ..NEAR }))
                || self.step(NEAR)
                || self.step(FAR)
                || self.widen()
                || self.open_comparisons()
                || self.add_comparison()
                || self.step_with_ties();
            if !has_grown {
                break;
            }
        }
        self.open_comparisons();
    }

    /// What the best next move would gain.
    pub fn prospect(state: &mut State, small: &Adjacency<Cut>, since: usize) -> i32 {
        moves(state, small, Reach { since, ..NEAR }).iter().map(|next| next.gain).max().unwrap_or(0)
    }

    fn step(&mut self, reach: Reach) -> bool {
        let mut candidates = moves(self.state, self.small, reach);
        // In arithmetic many inner values match by chance, and a wrong net is never taken back.
        if self.gain >= LEAST_GAIN_FOR_CARE && candidates.first().is_some_and(|best| !best.landmark.is_sink) {
            candidates = moves(self.state, self.small, FAR);
        }
        self.take_best(&candidates)
    }

    /// Sharing a net is costly to try, so a word's bits go on being tied for as long as that works.
    fn step_with_ties(&mut self) -> bool {
        if self.gain < LEAST_GAIN_FOR_TIES {
            let form = self.state.target.form;
            let is_control = |variable: usize| {
                *form.role(variable) == Role::Input && form.words[form.variables[variable].word].width == 1
            };
            if !(0..form.variables.len()).any(|variable| is_control(variable) && self.state.images[variable].is_none())
            {
                return false;
            }
            let mut candidates = moves(self.state, self.small, Reach { ties: true, ..NEAR });
            let may_be_tied =
                |variable: usize| is_control(variable) || matches!(form.role(variable), Role::Constant { .. });
            candidates.retain(|next| {
                next.bindings.iter().all(|&(variable, lit)| !lit.is_constant() || may_be_tied(variable))
            });
            return self.take_best(&candidates);
        }
        let mut candidates = moves(self.state, self.small, WITH_TIES);
        if self.ties_in_a_row < TIES_BEFORE_HABIT || candidates.is_empty() {
            candidates.splice(..0, moves(self.state, self.small, WITH_SHARING));
            candidates.sort_by_key(|candidate| (Reverse(candidate.is_owed), Reverse(candidate.gain)));
        }
        let is_tie = candidates.first().is_some_and(|best| best.bindings.iter().any(|(_, lit)| lit.is_constant()));
        self.ties_in_a_row = if is_tie { self.ties_in_a_row + 1 } else { 0 };
        self.take_best(&candidates)
    }

    fn take_best(&mut self, candidates: &[Move]) -> bool {
        let Some(chosen) = self.choose(candidates) else { return false };
        let mark = self.state.mark();
        self.gain += self.state.bind(&chosen.bindings).unwrap_or(0);
        self.since = mark.circuit;
        let form = self.state.target.form;
        let mut is_stimulus_stale = false;
        for &(variable, lit) in chosen.bindings.iter().filter(|(_, lit)| !lit.is_constant()) {
            is_stimulus_stale |= self.state.circuit.place(lit.node()).is_some_and(|place| place < mark.circuit);
            if chosen.landmark.is_sink && chosen.leaves.nodes().contains(&(lit.node() as u32)) {
                let bit = FurtherBit { root: chosen.root, leaves: chosen.leaves, after: variable };
                self.last_bits.insert(form.variables[variable].word, bit);
            }
        }
        // A compared net that now stands for a bit of a word needs that word's stimuli.
        if is_stimulus_stale {
            self.adopt(self.state.assignment.clone());
        }
        true
    }

    fn choose<'m>(&mut self, candidates: &'m [Move]) -> Option<&'m Move> {
        let best = candidates.first()?;
        let is_rival = |other: &&Move| {
            other.is_owed == best.is_owed
                && other.gain > best.gain - gains::NODE
                && other.bindings.iter().any(|(variable, _)| best.bindings.iter().any(|(same, _)| same == variable))
        };
        let rivals =
            candidates.iter().filter(is_rival).sorted_by_key(|other| other.root != best.root).take(MOST_RIVALS);
        let rivals = rivals.collect_vec();
        let mut chosen = best;
        let mut most = 0;
        for &rival in &rivals {
            let mark = self.state.mark();
            self.state.bind(&rival.bindings);
            let has_sequel = rivals.len() > 1 && self.leads_on(mark.pattern);
            let total = rival.gain + if has_sequel { Self::prospect(self.state, self.small, mark.circuit) } else { 0 };
            self.state.undo(mark);
            if total > most {
                most = total;
                chosen = rival;
            }
        }
        Some(chosen)
    }

    /// Whether anything that is still open reads the pattern's nodes from this place on among the known ones.
    fn leads_on(&self, since: usize) -> bool {
        let State { pattern, target, .. } = &*self.state;
        pattern.known()[since..].iter().filter(|known| known.class != 0).any(|known| {
            let is_owed =
                target.form.role_at(known.node).into_iter().flat_map(Role::sources).any(|lit| !pattern.has(lit.node()));
            is_owed || target.network.readers.iter(known.node).any(|reader| !pattern.has(reader))
        })
    }

    /// Takes another assignment, unless the stimuli that come with it show it to be wrong.
    fn adopt(&mut self, assignment: Assignment) -> bool {
        let before = self.state.assignment.clone();
        self.since = 0;
        let gain = self.state.load(assignment);
        if gain.is_none() {
            self.state.load(before);
        }
        self.gain = gain.unwrap_or(self.gain);
        gain.is_some()
    }

    fn open_comparisons(&mut self) -> bool {
        cubes::opened(self.state).is_some_and(|assignment| self.adopt(assignment))
    }

    fn add_comparison(&mut self) -> bool {
        let candidates = cubes::with_one_more(self.state);
        if candidates.is_empty() {
            return false;
        }
        let before = self.state.assignment.clone();
        let form = self.state.target.form;
        let mut best = None;
        let mut most = self.gain;
        for candidate in candidates {
            let leaf = Form::leaf(candidate.cubes[candidate.cubes.len() - 1].variable);
            let Some(gain) = self.state.load(candidate) else { continue };
            let as_output = if form.outputs().any(|lit| lit.node() == leaf.node()) { gains::OUTPUT } else { 0 };
            let total = gain + as_output + Self::prospect(self.state, self.small, 0);
            if total > most {
                most = total;
                best = Some(self.state.assignment.clone());
            }
        }
        let has_grown = best.is_some();
        self.adopt(best.unwrap_or(before)) && has_grown
    }

    /// Takes in a bit that continues a word: one more of the same gate, or the next stage of a carry.
    fn widen(&mut self) -> bool {
        if self.last_bits.is_empty() || self.state.assignment.further.len() >= MOST_FURTHER_BITS {
            return false;
        }
        let mut window = Window::default();
        let mut expected = HashMap::default();
        for (&word, bit) in self.last_bits.iter().sorted_by_key(|(word, _)| **word) {
            for shape in sequels(self.state, bit, &mut window) {
                expected.entry(shape).or_insert(word);
            }
        }
        let frontier = Frontier::new(&self.state.circuit, self.small, NEAR.new_nets, 0);
        self.state.work += 3 * frontier.work;
        let design = self.state.design;
        let triggers =
            self.state.target.form.triggers().filter_map(|(variable, _)| self.state.images[variable]).collect_vec();
        let further = frontier.fresh().find_map(|(root, leaves)| {
            let word =
                *expected.get(&shape(self.state.circuit.cofactors(Lit::of(root), leaves.nodes(), &mut window)))?;
            let last = &self.last_bits[&word];
            if triggers.iter().any(|trigger| design.regions().serves(root, trigger.node())) {
                return None;
            }
            let is_stored = |bit_root: usize| !design.stored_in.of(bit_root).is_empty();
            let is_own_next = |node: u32| design.next(Lit::of(node as usize)).is_some_and(|next| next.node() == root);
            let is_alike = match self.state.target.form.role(last.after) {
                Role::Register { .. } => leaves.nodes().iter().any(|&node| is_own_next(node)),
                _ => is_stored(root) || !is_stored(last.root) || self.state.target.form.registers().next().is_none(),
            };
            if is_alike { Some((word, FurtherBit { root, leaves, after: last.after })) } else { None }
        });
        let Some((word, bit)) = further else { return false };
        let mut assignment = self.state.assignment.clone();
        assignment.further.push(bit.clone());
        self.last_bits.insert(word, bit);
        self.adopt(assignment)
    }
}

/// A function of some nodes, whatever their order and polarity.
fn shape(cofactors: impl Iterator<Item = Signature>) -> Vec<Class> {
    cofactors.map(Signature::class).sorted().collect()
}

/// The shapes that the bit after this one may have.
fn sequels(state: &State, bit: &FurtherBit, window: &mut Window) -> Vec<Vec<Class>> {
    let cofactors = state.circuit.cofactors_anew(Lit::of(bit.root), bit.leaves.nodes(), window).collect_vec();
    let mut shapes = vec![shape(cofactors.iter().copied())];
    if let ([low, high], [leaf]) = (&cofactors[..], bit.leaves.nodes())
        && *low == !*high
        && let Some(value) = state.circuit.value(Lit::of(*leaf as usize))
    {
        for carry in [*low & value, *low & !value, *high & value, *high & !value] {
            shapes.push(vec![carry.class(); 2]);
        }
    }
    shapes.retain(|shape| shape.iter().any(|&class| class != 0));
    shapes
}
