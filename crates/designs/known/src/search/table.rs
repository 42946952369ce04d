//! A value of the pattern as a function of the few variables that it still lacks, and Boolean matching of such
//! functions. A cofactor, which depends on all that is bound already, counts as one symbol.

use laocoon_logic::Lit;

use super::state::{Binding, State};
use super::target::Landmark;
use crate::closure::Window;
use crate::cut::Cut;
use crate::pattern::{Form, Role};
use crate::signature::{Signature, Symbol};

/// A landmark that lacks only a few variables.
pub(super) struct Open {
    pub landmark: Landmark,
    /// Their leaves.
    pub lacks: Cut,
    /// It also depends on something that is bound, and not to a constant.
    pub is_anchored: bool,
}

impl Open {
    pub fn all(state: &State) -> Vec<Self> {
        let nodes = &state.target.network.nodes;
        let lacks = state.pattern.lacks();
        let mut is_anchored = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            is_anchored.push(match (state.pattern.place(index), node.operands()) {
                (Some(place), _) => state.pattern.known()[place].class != 0,
                (None, Some([a, b])) => is_anchored[a.node()] || is_anchored[b.node()],
                (None, None) => false,
            });
        }
        let open = |&landmark: &Landmark| {
            let node = landmark.lit.node();
            let lacks = lacks[node]?;
            let is_settled =
                lacks.len() == 0 && landmark.register.is_none_or(|register| state.images[register].is_some());
            if is_settled { None } else { Some(Self { landmark, lacks, is_anchored: is_anchored[node] }) }
        };
        state.target.landmarks.iter().filter_map(open).collect()
    }

    pub fn variables(&self) -> impl Iterator<Item = usize> + Clone {
        self.lacks.nodes().iter().map(|&leaf| leaf as usize - 1)
    }

    pub fn cofactors(&self, state: &State, window: &mut Window) -> Vec<Signature> {
        state.pattern.cofactors(self.landmark.lit, self.lacks.nodes(), window).collect()
    }
}

pub(super) struct Table {
    pub landmark: Landmark,
    pub variables: Vec<usize>,
    pub symbols: Vec<Symbol>,
    /// A further variable, for which a net that is known already has been put in.
    pub presumed: Option<Binding>,
}

impl Table {
    pub fn new(open: &Open, cofactors: &[Signature]) -> Self {
        let symbols = cofactors.iter().map(|cofactor| cofactor.symbol()).collect();
        Self { landmark: open.landmark, variables: open.variables().collect(), symbols, presumed: None }
    }

    /// With `value` for the variable at `place`.
    pub fn presuming(open: &Open, cofactors: &[Signature], place: usize, lit: Lit, value: Signature) -> Self {
        let lows = (0..cofactors.len()).filter(|case| case >> place & 1 == 0);
        let symbols = lows.map(|low| value.select(cofactors[low], cofactors[low | 1 << place]).symbol()).collect();
        let mut variables: Vec<_> = open.variables().collect();
        let presumed = Some((variables.remove(place), lit));
        Self { landmark: open.landmark, variables, symbols, presumed }
    }

    /// Each way to bind the variables to the cut's nodes, or to constants, so that this is `symbols` or its inverse;
    /// and whether it is the inverse. With `ties`, inputs too may be constants, or share a node.
    pub fn solve(&self, form: &Form, cut: &Cut, symbols: &[Symbol], ties: bool) -> Vec<(Vec<Binding>, bool)> {
        let roles = || self.variables.iter().map(|&variable| form.role(variable)).enumerate();
        let mut groups: Vec<usize> =
            roles().filter(|(_, role)| !matches!(role, Role::Constant { .. })).map(|(place, _)| 1 << place).collect();
        if groups.len() < cut.len() {
            return Vec::new();
        }
        if ties {
            let inputs: Vec<usize> =
                roles().filter(|(_, role)| **role == Role::Input).map(|(place, _)| 1 << place).collect();
            groups.extend(inputs.iter().flat_map(|&a| inputs.iter().filter(move |&&b| a < b).map(move |&b| a | b)));
        }
        let mut solver = Solver { table: self, form, cut, symbols, groups, ties, is_inverse: false, found: Vec::new() };
        for (base, symbol) in self.symbols.iter().enumerate() {
            if symbol.class() == symbols[0].class() {
                solver.is_inverse = symbol.phase() != symbols[0].phase();
                solver.extend(&mut vec![base], 0);
            }
        }
        solver.found
    }
}

struct Solver<'a> {
    table: &'a Table,
    form: &'a Form,
    cut: &'a Cut,
    symbols: &'a [Symbol],
    /// The sets of variables, as masks, that one node may stand for.
    groups: Vec<usize>,
    ties: bool,
    is_inverse: bool,
    found: Vec<(Vec<Binding>, bool)>,
}

impl Solver<'_> {
    const MOST_FOUND: usize = 64;

    /// `cases` has the pattern's case for each of the design's so far; `used` the variables that follow a node.
    fn extend(&mut self, cases: &mut Vec<usize>, used: usize) {
        let half = cases.len();
        if half == self.symbols.len() {
            if let Some(bindings) = self.bindings(cases, used) {
                self.found.push((bindings, self.is_inverse));
            }
            return;
        }
        for index in 0..self.groups.len() {
            let group = self.groups[index];
            let agrees = |case: usize| {
                self.table.symbols[cases[case] ^ group] == self.symbols[half + case].inverted_if(self.is_inverse)
            };
            if group & used == 0 && self.found.len() < Self::MOST_FOUND && (0..half).all(agrees) {
                for case in 0..half {
                    cases.push(cases[case] ^ group);
                }
                self.extend(cases, used | group);
                cases.truncate(half);
            }
        }
    }

    fn bindings(&self, cases: &[usize], used: usize) -> Option<Vec<Binding>> {
        let Table { variables, symbols, presumed, .. } = self.table;
        let base = cases[0];
        let mut bindings = Vec::from_iter(*presumed);
        for (position, &node) in self.cut.nodes().iter().enumerate() {
            let group = cases[1 << position] ^ base;
            let places = (0..variables.len()).filter(|place| group >> place & 1 == 1);
            bindings.extend(
                places.map(|place| (variables[place], Lit::of(node as usize).inverted_if(base >> place & 1 == 1))),
            );
        }
        // Constants come last: an input that one of them masks is not tied, but left for later.
        let mut rest: Vec<_> = (0..variables.len()).filter(|place| used >> place & 1 == 0).collect();
        rest.sort_by_key(|&place| matches!(self.form.role(variables[place]), Role::Constant { .. }));
        let mut cases = cases.to_vec();
        for place in rest {
            let level = base >> place & 1 == 1;
            let matters = cases.iter().any(|&case| symbols[case] != symbols[case ^ 1 << place]);
            match *self.form.role(variables[place]) {
                Role::Constant { value } if !matters && level != value => return None,
                Role::Constant { .. } => bindings.push((variables[place], Lit::constant(level))),
                _ if matters && self.ties => bindings.push((variables[place], Lit::constant(level))),
                _ if matters || level => return None,
                _ => cases = cases.iter().flat_map(|&case| [case, case ^ 1 << place]).collect(),
            }
        }
        Some(bindings)
    }
}

/// Whether each of the nodes that the cofactors are over makes a difference.
pub(super) fn needs_every_node(symbols: &[Symbol]) -> bool {
    (0..symbols.len().ilog2()).all(|place| (0..symbols.len()).any(|case| symbols[case] != symbols[case ^ 1 << place]))
}
