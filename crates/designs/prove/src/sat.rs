//! The solver, which is told of a [`Graph`]'s nodes as questions reach them, and the work that it may do.

use batsat::{Callbacks, ClauseKind, Solver, SolverInterface, SolverOpts, Var, lbool};
use laocoon_core::stop;
use laocoon_logic::{Graph, Lit, Node};

/// The work that is left. A unit is one propagation in the solver, or about as much time spent otherwise.
#[derive(Debug)]
pub(crate) struct Work(i64);

impl Work {
    pub fn new(units: f64) -> Self {
        Self(units as i64)
    }

    pub fn is_spent(&self) -> bool {
        self.0 <= 0
    }

    pub fn left(&self) -> f64 {
        self.0 as f64
    }

    pub fn earn(&mut self, units: f64) {
        self.0 = self.0.saturating_add(units as i64);
    }

    /// What will be left after this many units.
    pub fn less(&self, units: f64) -> Self {
        Self(self.0.saturating_sub(units as i64))
    }

    pub fn exceeds(&self, other: &Self) -> bool {
        self.0 > other.0
    }

    pub fn spend(&mut self, units: usize) {
        stop::check();
        self.0 = self.0.saturating_sub(units as i64);
    }

    /// For one pass of simulation over this many nodes.
    pub fn spend_on_pass(&mut self, nodes: usize) {
        self.spend(1 + nodes / 32);
    }

    pub fn affords_passes(&self, passes: usize, nodes: usize) -> bool {
        (passes.saturating_mul(1 + nodes / 32) as u64) < self.0.max(0) as u64
    }

    /// Lets `job` do at most `units` of it.
    pub fn within<R>(&mut self, units: f64, job: impl FnOnce(&mut Self) -> R) -> R {
        let lent = self.0.min(units as i64);
        let mut part = Self(lent);
        let result = job(&mut part);
        self.0 -= lent - part.0;
        result
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Possible,
    Impossible,
    Unknown,
}

#[derive(Default)]
struct ConflictsLeft(u64);

impl Callbacks for ConflictsLeft {
    fn on_new_clause(&mut self, _: &[batsat::Lit], kind: ClauseKind) {
        self.0 = self.0.saturating_sub(u64::from(matches!(kind, ClauseKind::Learnt)));
    }

    fn stop(&self) -> bool {
        self.0 == 0 || stop::requested()
    }
}

/// The work that is left is looked at after this many conflicts.
const SLICE: u64 = 500;

pub(crate) struct Sat {
    solver: Solver<ConflictsLeft>,
    variables: Vec<Option<Var>>,
    /// The leaves that have a variable.
    leaves: Vec<Lit>,
}

impl Sat {
    pub fn new() -> Self {
        let solver = Solver::new(SolverOpts::default(), ConflictsLeft::default());
        Self { solver, variables: Vec::new(), leaves: Vec::new() }
    }

    pub fn variable_count(&self) -> usize {
        self.solver.num_vars() as usize
    }

    /// From now on, one of these is true.
    pub fn require_any(&mut self, graph: &Graph, lits: &[Lit]) {
        let mut clause = lits.iter().map(|&lit| self.encode(graph, lit)).collect();
        self.solver.add_clause_reuse(&mut clause);
    }

    /// Whether all of `truths` can hold at once.
    pub fn solve(&mut self, graph: &Graph, truths: &[Lit], conflicts: u64, work: &mut Work) -> Outcome {
        if truths.contains(&Lit::FALSE) {
            return Outcome::Impossible;
        }
        let known = self.variable_count();
        let assumptions: Vec<_> = truths.iter().map(|&lit| self.encode(graph, lit)).collect();
        work.spend(20 + 4 * (self.variable_count() - known));
        for _ in 0..conflicts.div_ceil(SLICE) {
            if work.is_spent() {
                break;
            }
            *self.solver.cb_mut() = ConflictsLeft(conflicts.min(SLICE));
            let before = self.solver.num_propagations();
            let answer = self.solver.solve_limited(&assumptions);
            work.spend((self.solver.num_propagations() - before) as usize);
            if answer != lbool::UNDEF {
                return if answer == lbool::TRUE { Outcome::Possible } else { Outcome::Impossible };
            }
        }
        Outcome::Unknown
    }

    /// The value in the last solution; `None` where no question has depended on it.
    pub fn value(&self, lit: Lit) -> Option<bool> {
        let variable = (*self.variables.get(lit.node())?)?;
        Some((*self.solver.get_model().get(variable.idx() as usize)? == lbool::TRUE) != lit.is_inverted())
    }

    /// The literals of leaves that the last solution makes true.
    pub fn true_leaves(&self) -> impl Iterator<Item = Lit> {
        self.leaves.iter().filter_map(|&leaf| Some(leaf.inverted_if(!self.value(leaf)?)))
    }

    fn known(&self, lit: Lit) -> Option<batsat::Lit> {
        Some(batsat::Lit::new(self.variables[lit.node()]?, !lit.is_inverted()))
    }

    /// Tseitin's clauses for all that the literal depends on.
    pub fn encode(&mut self, graph: &Graph, root: Lit) -> batsat::Lit {
        self.variables.resize(graph.nodes().len(), None);
        let mut pending = vec![root.node()];
        let mut buffer = Vec::new();
        while let Some(&index) = pending.last() {
            let node = graph.nodes()[index];
            if self.variables[index].is_some() {
                pending.pop();
            } else if let Some(operand) = node.operands().into_iter().flatten().find(|&lit| self.known(lit).is_none()) {
                pending.push(operand.node());
            } else {
                let variable = self.solver.new_var_default();
                self.variables[index] = Some(variable);
                if node == Node::Leaf && index > 0 {
                    self.leaves.push(Lit::of(index));
                }
                let y = batsat::Lit::new(variable, true);
                let [a, b] = node.operands().map_or([y; 2], |both| both.map(|lit| self.known(lit).unwrap_or(y)));
                let clauses: &[&[batsat::Lit]] = match node {
                    Node::Leaf if index == 0 => &[&[!y]],
                    Node::Leaf => &[],
                    Node::And(..) => &[&[!y, a], &[!y, b], &[y, !a, !b]],
                    Node::Xor(..) => &[&[!y, a, b], &[!y, !a, !b], &[y, !a, b], &[y, a, !b]],
                };
                for clause in clauses {
                    buffer.clear();
                    buffer.extend_from_slice(clause);
                    self.solver.add_clause_reuse(&mut buffer);
                }
            }
        }
        self.known(root).expect("it has just been encoded")
    }
}
