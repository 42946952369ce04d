//! The ways in which a match can grow by one value of the pattern.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Adjacency, Lit};

use super::frontier::{Frontier, apart};
use super::state::{Binding, State};
use super::table::{Open, Table, needs_every_node};
use super::target::Landmark;
use crate::closure::Window;
use crate::cut::Cut;
use crate::pattern::Role;
use crate::signature::{Class, Symbol};

/// Of each word, so many bits are tried on nets that are known already, each with so many of its landmarks.
const PRESUMED_BITS: usize = 2;
const PRESUMED_LANDMARKS: usize = 3;
/// An input is tried on the nets of so many others.
const MOST_SHARED: usize = 48;
const MOST_MOVES: usize = 600;

/// How far to look.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub new_nets: usize,
    /// Only at logic that reads the design's nodes from this place on among the known ones.
    pub since: usize,
    /// Inputs may be constants, or share a new net.
    pub ties: bool,
    /// An input may take the net of an earlier one.
    pub shares: bool,
}

#[derive(Clone)]
pub(super) struct Move {
    pub landmark: Landmark,
    /// The design's node for it.
    pub root: usize,
    pub leaves: Cut,
    pub bindings: Vec<Binding>,
    pub gain: i32,
    /// It explains a register that is bound already, so there was no choice of root.
    pub is_owed: bool,
}

/// Those that gain something, the best first.
pub(super) fn moves(state: &mut State, small: &Adjacency<Cut>, reach: Reach) -> Vec<Move> {
    let mut window = Window::default();
    let (tables, mut work) = tables(state, reach, &mut window);
    state.work += work;
    if tables.is_empty() {
        return Vec::new();
    }
    let frontier = Frontier::new(&state.circuit, small, reach.new_nets, reach.since);
    work = frontier.work;
    let mut found = Vec::new();
    let mut symbols = Vec::new();

    let mut by_class = HashMap::<Class, Vec<&Table>>::default();
    for table in &tables {
        let Some(root) = owed_root(state, table.landmark) else {
            for class in table.symbols.iter().map(|symbol| symbol.class()).filter(|&class| class != 0) {
                let listed = by_class.entry(class).or_default();
                if !listed.last().is_some_and(|&last| std::ptr::eq(last, table)) {
                    listed.push(table);
                }
            }
            continue;
        };
        let cuts = if state.circuit.has(root) {
            vec![Cut::default()]
        } else {
            frontier
                .cuts(root)
                .iter()
                .copied()
                .chain(apart(&state.circuit, small, root, reach.new_nets))
                .unique()
                .collect()
        };
        for cut in cuts.iter().filter(|cut| cut.len() <= table.variables.len()) {
            symbols.clear();
            symbols
                .extend(state.circuit.cofactors(Lit::of(root), cut.nodes(), &mut window).map(|value| value.symbol()));
            work += window.size() * symbols.len();
            add_moves(state, table, (root, *cut), &symbols, reach, &mut found);
        }
    }

    if !by_class.is_empty() {
        let known = state.circuit.known().iter().filter(|known| by_class.contains_key(&known.class));
        let known = known.map(|known| (known.node, Cut::default()));
        for (root, cut) in known.chain(frontier.fresh()) {
            symbols.clear();
            let mut listed = None;
            for value in state.circuit.cofactors(Lit::of(root), cut.nodes(), &mut window) {
                let symbol = value.symbol();
                symbols.push(symbol);
                if symbol.class() != 0 {
                    listed = by_class.get(&symbol.class());
                    if listed.is_none() {
                        break;
                    }
                }
            }
            work += window.size() * (2 + symbols.len());
            for table in listed.into_iter().flatten() {
                work += 4 + table.symbols.len();
                add_moves(state, table, (root, cut), &symbols, reach, &mut found);
            }
            if found.len() > MOST_MOVES {
                break;
            }
        }
    }
    state.work += work;

    found.retain_mut(|candidate| {
        let mark = state.mark();
        candidate.gain = state.bind(&candidate.bindings).unwrap_or(0);
        state.undo(mark);
        candidate.gain > 0
    });
    found.sort_by_key(|candidate| (Reverse(candidate.is_owed), Reverse(candidate.gain), candidate.leaves));
    found
}

/// The design's node that the landmark must be, if it is the next value of a register that is bound.
fn owed_root(state: &State, landmark: Landmark) -> Option<usize> {
    Some(state.design.next(state.images[landmark.register?]?)?.node())
}

fn add_moves(
    state: &State,
    table: &Table,
    place: (usize, Cut),
    symbols: &[Symbol],
    reach: Reach,
    found: &mut Vec<Move>,
) {
    let (root, leaves) = place;
    let landmark = table.landmark;
    if (landmark.register.is_some() && state.design.stored_in.of(root).is_empty()) || !needs_every_node(symbols) {
        return;
    }
    let is_owed = owed_root(state, landmark).is_some();
    for (bindings, is_inverse) in table.solve(state.target.form, &leaves, symbols, reach.ties) {
        let candidate = Move { landmark, root, leaves, bindings, gain: 0, is_owed };
        match landmark.register {
            Some(variable) if !is_owed => found.extend(state.design.storing(root).map(|register| {
                let mut candidate = candidate.clone();
                let image = Lit::of(register.node).inverted_if(is_inverse != register.next.is_inverted());
                candidate.bindings.push((variable, image));
                candidate
            })),
            _ => found.push(candidate),
        }
    }
}

/// A table for each open landmark within reach, and the work that they took.
fn tables(state: &State, reach: Reach, window: &mut Window) -> (Vec<Table>, usize) {
    let form = state.target.form;
    let mut work = form.nodes.len();
    let mut tables = Vec::new();
    let mut seen = HashSet::default();
    let mut presumed = Presumed::default();
    for open in Open::all(state) {
        let is_owed = owed_root(state, open.landmark).is_some();
        let constants =
            open.variables().filter(|&variable| matches!(form.role(variable), Role::Constant { .. })).count();
        let nets = open.lacks.len() - constants;
        // A constant may mask an input, and a tie or a known net takes the place of a new one.
        let spare = constants + if reach.ties { 3 } else { 1 };
        if nets > reach.new_nets + spare {
            continue;
        }
        let presumable = open.variables().enumerate().filter(|&(_, variable)| {
            let is_compared = state.cubes_testing(variable).any(|cube| cube.is_steered);
            let may_share = reach.shares && open.is_anchored && nets <= 3 && *form.role(variable) == Role::Input;
            (is_compared || may_share) && presumed.admits(form.variables[variable].word, variable)
        });
        let presumable = presumable.collect_vec();
        let is_direct = (open.is_anchored || is_owed) && (reach.ties || nets <= reach.new_nets + constants);
        if !is_direct && presumable.is_empty() {
            continue;
        }
        let cofactors = open.cofactors(state, window);
        work += window.size() * (2 + cofactors.len());
        if is_direct {
            // The bits of a word that each take new nets in the same way are interchangeable.
            let table = Table::new(&open, &cofactors);
            let words = open.variables().map(|variable| form.variables[variable].word).collect_vec();
            let symbols = table.symbols.iter().map(|symbol| (symbol.class(), symbol.phase())).collect_vec();
            if is_owed || seen.insert((symbols, words, open.landmark.register.is_some())) {
                tables.push(table);
            }
        }
        for (place, variable) in presumable {
            for node in known_nets_for(state, variable, reach) {
                for lit in [Lit::of(node), !Lit::of(node)] {
                    work += 8 + 2 * cofactors.len();
                    tables.extend(
                        state.circuit.value(lit).map(|value| Table::presuming(&open, &cofactors, place, lit, value)),
                    );
                }
            }
        }
    }
    (tables, work)
}

/// The known nodes that may stand for a variable: what its comparisons test, and perhaps the other inputs.
fn known_nets_for(state: &State, variable: usize, reach: Reach) -> Vec<usize> {
    let members = state.cubes_testing(variable).flat_map(|cube| &cube.members).map(|member| member.node());
    let mut nodes = members.filter(|node| !state.owners.contains_key(node)).collect_vec();
    if reach.shares {
        let is_input = |(other, lit): &&Binding| *state.target.form.role(*other) == Role::Input && !lit.is_constant();
        nodes.extend(
            state.assignment.bindings.iter().rev().filter(is_input).take(MOST_SHARED).map(|(_, lit)| lit.node()),
        );
    }
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

/// Counts the landmarks of each variable, by word.
#[derive(Default)]
struct Presumed(HashMap<usize, HashMap<usize, usize>>);

impl Presumed {
    fn admits(&mut self, word: usize, variable: usize) -> bool {
        let counts = self.0.entry(word).or_default();
        if counts.len() >= PRESUMED_BITS && !counts.contains_key(&variable) {
            return false;
        }
        let count = counts.entry(variable).or_default();
        *count += 1;
        *count <= PRESUMED_LANDMARKS
    }
}
