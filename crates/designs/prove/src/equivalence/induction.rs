//! Weakens a relation until it carries over from one cycle to the next: by simulation while that finds anything, then
//! by easy questions to the solver, and last by sweeping.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::{Graph, Lit};
use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Problem;
use super::claims::{Claim, Claims, Subject};
use super::dont_cares::reads_more;
use super::relation::Relation;
use super::step::{Choice, Step};
use crate::cases::{Cases, leaning_word};
use crate::sat::{Outcome, Work};
use crate::sweep::{Swept, sweep};
use crate::ternary::Words;

/// Simulation gives way to the solver after this many steps that change nothing.
const QUIET_STEPS: usize = 8;
const CONFLICTS_IF_SIMPLE: u64 = 100;
/// Each claim that is left gets these in turn, so that one that is false or easy never waits for a hard one.
const CONFLICTS: [u64; 4] = [100, 3_000, 30_000, 300_000];
const RARE_LANES: u32 = 3;
const MOST_RARE_OPERANDS: usize = 4;
/// The lanes in which a bit that has just been seen to rise is held high, as it must be for a carry to go on.
const RISEN_LANES: u64 = 0x5555_5555_5555_5555;

/// A relation that no known step breaks.
pub(super) struct Fixpoint {
    pub unproved: Vec<Subject>,
    /// Where the reference has `x`, and the design a signal that the reference does not read there.
    pub filled: Vec<Subject>,
    /// For each node of the design's side, whether the reference has one that is proved equal or opposite.
    pub has_equal: Vec<bool>,
}

/// A step on literals.
struct Symbolic {
    graph: Graph,
    step: Step<Lit>,
    choices: Vec<(Choice, Lit)>,
    nodes: [Vec<Lit>; 2],
}

pub(super) struct Induction<'a> {
    pub rng: Xoshiro256PlusPlus,
    pub work: &'a mut Work,
}

impl<'a> Induction<'a> {
    pub fn new(seed: u64, work: &'a mut Work) -> Self {
        Self { rng: Xoshiro256PlusPlus::seed_from_u64(seed), work }
    }

    fn gives_up(&self, relation: &Relation) -> bool {
        self.work.is_spent() || !relation.is_lenient && relation.differing_outputs.contains(&true)
    }

    /// All that can be learned without sweeping. Returns whether the relation may still show the outputs equal.
    pub fn explore(&mut self, problem: &Problem, relation: &mut Relation) -> bool {
        loop {
            let mut quiet = 0;
            while quiet < QUIET_STEPS && !self.gives_up(relation) {
                quiet = if self.follow(problem, relation, HashMap::default()) { 0 } else { quiet + 1 };
            }
            if self.gives_up(relation) {
                return false;
            }
            let before = relation.shape();
            let mut symbolic = self.symbolic(problem, relation);
            let claims = symbolic.claims(problem, relation, false);
            self.refute(problem, relation, &symbolic, claims, CONFLICTS_IF_SIMPLE);
            if relation.shape() == before {
                return !self.gives_up(relation);
            }
        }
    }

    /// `None` if an output differs under a relation that is not lenient.
    pub fn prove(&mut self, problem: &Problem, relation: &mut Relation) -> Option<Fixpoint> {
        loop {
            let before = relation.shape();
            relation.settle();
            if relation.shape() != before && self.explore(problem, relation) {
                continue;
            }
            if !relation.is_lenient && relation.differing_outputs.contains(&true) {
                return None;
            }
            let before = relation.shape();
            let rebuilt = self.rebuild_sums(problem, relation);
            let problem = rebuilt.as_ref().unwrap_or(problem);
            let mut symbolic = self.symbolic(problem, relation).swept(relation, &mut self.rng, self.work);
            let mut claims = symbolic.claims(problem, relation, true);
            for conflicts in CONFLICTS {
                if relation.shape() == before {
                    claims = self.refute(problem, relation, &symbolic, claims, conflicts);
                }
            }
            if relation.shape() == before && (relation.is_lenient || !relation.differing_outputs.contains(&true)) {
                // A claim that was refuted to no effect on the relation is still to be made.
                let is_open = |subject: &Subject| match *subject {
                    Subject::ReferenceBit(bit) => !relation.is_broken(bit),
                    Subject::Output(output) => !relation.differing_outputs[output],
                    Subject::DesignBit(_) => true,
                };
                let unproved = claims.iter().map(|claim| claim.subject).filter(is_open).unique().collect();
                let is_whole = claims.is_empty() && !relation.differing_outputs.contains(&true);
                let filled = if is_whole { symbolic.filled(problem, relation, self.work) } else { Vec::new() };
                return Some(Fixpoint { unproved, filled, has_equal: symbolic.has_equal() });
            }
            self.explore(problem, relation);
        }
    }

    /// `None` if the reference has no sums. Its adders show only on inputs that move every operand, so the solver is
    /// asked for those that set the rare ones, such as a sign that few instructions have.
    fn rebuild_sums<'p>(&mut self, problem: &Problem<'p>, relation: &Relation) -> Option<Problem<'p>> {
        let addends = problem.knowledge.sums.iter().flat_map(|sum| &sum.addends);
        let mut operands =
            addends.flat_map(|addend| addend.word.iter().chain(addend.factor.iter().flatten())).peekable();
        operands.peek()?;
        let Symbolic { graph, choices, nodes, .. } = self.symbolic(problem, relation);
        let mut rare = Vec::<Lit>::new();
        let runs = std::array::from_fn(|run| {
            let mut cases = Cases::new();
            for (&bit, &other) in rare.iter().circular_tuple_windows() {
                for care in [Lit::TRUE, other, !other] {
                    cases.tell_apart(&graph, care, [bit, Lit::FALSE], CONFLICTS_IF_SIMPLE, self.work);
                }
            }
            let mut words = cases.take(graph.nodes(), &mut self.rng);
            Graph::simulate(graph.nodes(), &mut words);
            if run == 0 {
                let bits = operands.by_ref().map(|bit| bit.image(&problem.sides[1].images).image(&nodes[1]));
                let is_rare = |bit: &Lit| !bit.is_constant() && Graph::word(&words, *bit).count_ones() < RARE_LANES;
                rare = bits.unique().filter(is_rare).take(MOST_RARE_OPERANDS).collect();
            }
            let chosen: HashMap<_, _> =
                choices.iter().map(|&(choice, leaf)| (choice, Graph::word(&words, leaf))).collect();
            Step::new(problem, relation, &mut Words, |_, choice| chosen[&choice]).1
        });
        Some(problem.with_sums_rebuilt(&runs, &mut self.rng, self.work))
    }

    /// Learns from one step, and takes it again for as long as that frees more bits. Returns whether any was.
    fn follow(&mut self, problem: &Problem, relation: &mut Relation, mut words: HashMap<Choice, u64>) -> bool {
        let mut risen_lanes = if words.is_empty() { 0 } else { RISEN_LANES };
        let mut has_learned = false;
        while !self.gives_up(relation) {
            let choose = |_: &mut Words, choice| {
                *words.entry(choice).or_insert_with(|| leaning_word(&mut self.rng) | risen_lanes)
            };
            let (step, _) = Step::new(problem, relation, &mut Words, choose);
            if !self.learn(problem, relation, &step) {
                break;
            }
            has_learned = true;
            risen_lanes = RISEN_LANES;
        }
        has_learned
    }

    fn learn(&mut self, problem: &Problem, relation: &mut Relation, step: &Step<u64>) -> bool {
        let before = relation.shape();
        relation.learn(step);
        self.work.spend_on_pass(problem.sides.iter().map(|side| side.nodes().len() + 32 * side.bits.len()).sum());
        relation.shape() != before
    }

    fn symbolic(&mut self, problem: &Problem, relation: &Relation) -> Symbolic {
        let mut graph = Graph::default();
        let mut choices = Vec::new();
        let (step, nodes) = Step::new(problem, relation, &mut graph, |graph, choice| {
            let leaf = graph.leaf();
            choices.push((choice, leaf));
            leaf
        });
        self.work.spend_on_pass(8 * graph.nodes().len());
        Symbolic { graph, step, choices, nodes }
    }

    /// Learns from a step that breaks each claim. Returns those that are not proved. A step that an earlier relation
    /// allows is one that this allows too, so the graph serves to the end.
    fn refute(
        &mut self,
        problem: &Problem,
        relation: &mut Relation,
        symbolic: &Symbolic,
        claims: Vec<Claim>,
        conflicts: u64,
    ) -> Vec<Claim> {
        let Symbolic { graph, step, choices, .. } = symbolic;
        let mut cases = Cases::new();
        let mut is_proved = vec![false; claims.len()];
        let mut is_refuted = vec![false; claims.len()];
        for (place, claim) in claims.iter().enumerate() {
            let is_freed = matches!(claim.subject, Subject::DesignBit(bit) if claim.pair[1] == Lit::FALSE && relation.class_of(bit) != 0);
            if !is_refuted[place] && !is_freed && !self.gives_up(relation) {
                is_proved[place] =
                    cases.tell_apart(graph, claim.care, claim.pair, conflicts, self.work) == Outcome::Impossible;
            }
            if cases.is_worth_simulating(graph.nodes().len()) || place + 1 == claims.len() && !cases.is_empty() {
                let mut words = cases.take(graph.nodes(), &mut self.rng);
                Graph::simulate(graph.nodes(), &mut words);
                let word = |lit| Graph::word(&words, lit);
                for (claim, is_refuted) in claims.iter().zip(&mut is_refuted) {
                    *is_refuted |= word(claim.care) & (word(claim.pair[0]) ^ word(claim.pair[1])) != 0;
                }
                if self.learn(problem, relation, &step.map(word)) {
                    self.follow(
                        problem,
                        relation,
                        choices.iter().map(|&(choice, leaf)| (choice, word(leaf))).collect(),
                    );
                }
            }
        }
        claims.into_iter().zip(is_proved).filter(|(_, is_proved)| !is_proved).map(|(claim, _)| claim).collect()
    }
}

impl Symbolic {
    fn claims(&mut self, problem: &Problem, relation: &Relation, crossing: bool) -> Vec<Claim> {
        let mut claims = Claims { problem, relation, step: &self.step, graph: &mut self.graph, list: Vec::new() };
        claims.add_simple();
        if crossing {
            claims.add_crossing();
        }
        claims.list
    }

    /// The nodes that only say what is `x` are left as they are: few claims come to need them.
    fn swept(self, relation: &Relation, rng: &mut impl RngCore, work: &mut Work) -> Self {
        let mut mergeable = vec![false; self.graph.nodes().len()];
        for lit in self.nodes.iter().flatten().chain(self.choices.iter().map(|(_, leaf)| leaf)) {
            mergeable[lit.node()] = true;
        }
        let [ours, theirs] = &self.step.pins;
        let with_twin =
            |bit: usize| [theirs[bit].next, relation.twin(bit).map_or(Lit::FALSE, |twin| ours[twin.node()].next)];
        let nexts = (0..theirs.len()).flat_map(with_twin);
        let roots = nexts.chain(self.step.outputs[1].iter().interleave(&self.step.outputs[0]).copied()).collect_vec();
        let Swept { graph, images } = sweep(&self.graph, &roots, &mergeable, rng, work);
        Self {
            graph,
            step: self.step.map(|lit| lit.image(&images)),
            choices: self.choices.iter().map(|&(choice, leaf)| (choice, leaf.image(&images))).collect(),
            nodes: self.nodes.map(|nodes| nodes.iter().map(|lit| lit.image(&images)).collect()),
        }
    }

    fn filled(&mut self, problem: &Problem, relation: &Relation, work: &mut Work) -> Vec<Subject> {
        let Step { pins: [ours, theirs], next_known, outputs, outputs_known, .. } = &self.step;
        let reference = &problem.sides[1].bits;
        // A bit may keep its own value in place of an `x`.
        let bits = (0..reference.len()).filter(|&bit| reference[bit].is_live).filter_map(|bit| {
            let held = reference[bit].value.image(&self.nodes[1]);
            Some((
                Subject::ReferenceBit(bit),
                ours[relation.twin(bit)?.node()].next,
                [theirs[bit].next, next_known[bit], held],
            ))
        });
        let ports = (0..outputs_known.len()).map(|output| {
            (Subject::Output(output), outputs[0][output], [outputs[1][output], outputs_known[output], Lit::FALSE])
        });
        let mut cases = Cases::new();
        let mut filled = Vec::new();
        for (subject, ours, theirs @ [value, known, _]) in bits.chain(ports) {
            if known != Lit::TRUE
                && ours.node() != value.node()
                && reads_more(&mut self.graph, ours, &theirs, &mut cases, work)
            {
                filled.push(subject);
            }
        }
        filled
    }

    fn has_equal(&self) -> Vec<bool> {
        let mut in_reference = vec![false; self.graph.nodes().len()];
        for lit in &self.nodes[1] {
            in_reference[lit.node()] = true;
        }
        self.nodes[0].iter().map(|lit| in_reference[lit.node()]).collect()
    }
}
