//! What a comparison found, in terms of the two designs' logic.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Lit, splat};
use rand::RngCore;

use super::Problem;
use super::claims::Subject;
use super::induction::{Fixpoint, Induction};
use super::relation::{Relation, Source, Variable};
use super::step::{Choice, Step};
use crate::pair::Twin;
use crate::ternary::Words;

const RANDOM_WORDS: usize = 8;
/// Placement copies a bit that has a wide fan-out, but not more often than this.
const MOST_COPIES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equivalence {
    /// Proved: once it has been reset, however it powered up, the design does nothing that the reference could not.
    Same,
    /// They differ in some state of the stored bits, which may or may not be reachable.
    Different,
    /// The work ran out.
    Unknown,
}

/// What the reference has for a node of the design.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeMatch {
    /// A node with the same function, or its inverse.
    Same,
    /// A node that random inputs do not tell from it.
    Alike,
    None,
}

/// Some of the reference's stored bits, in order, and some of [`Ports::outputs`](crate::Ports::outputs).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Places {
    pub bits: Vec<usize>,
    pub outputs: Vec<usize>,
}

impl Places {
    pub fn is_empty(&self) -> bool {
        self.bits.is_empty() && self.outputs.is_empty()
    }

    /// Of the reference's bits, only the first `stored` are no loops.
    fn of(subjects: &[Subject], stored: usize) -> Self {
        let mut places = Self::default();
        for &subject in subjects {
            match subject {
                Subject::ReferenceBit(bit) if bit < stored => places.bits.push(bit),
                Subject::Output(output) => places.outputs.push(output),
                _ => {}
            }
        }
        places.bits.sort_unstable();
        places.bits.dedup();
        places
    }
}

/// Stored bits are as in [`Logic::storage`](laocoon_logic::Logic::storage).
#[derive(Clone, Debug)]
pub struct Comparison {
    pub equivalence: Equivalence,
    pub twins: Vec<Twin>,
    /// The reference's bits that the design has as constants, each with its level.
    pub constants: Vec<(usize, bool)>,
    /// The design's bits that stand for none of the reference's.
    pub extra_bits: Vec<usize>,
    /// The leaves of the design's loops that stand for none of the reference's.
    pub extra_loops: Vec<Lit>,
    /// Whether every bit that reaches an output of the reference is constant, a twin, or re-encoded.
    pub state_corresponds: bool,
    /// The design's outputs, and pins of twins, that differ.
    pub differing: Vec<Lit>,
    /// What is not proved to be as in the design. All else is, as long as these bits agree.
    pub remaining: Places,
    /// Where the reference has `x`, and the design a signal that the reference does not read there.
    pub filled_unknowns: Places,
    /// The reference's bits whose initial values the design contradicts. The two are then not the same.
    pub contradicted_initial_values: Vec<usize>,
    /// The reference's bits with an initial value, whose twins have neither one nor a reset.
    pub lost_initial_values: Vec<usize>,
    /// The state machines that the design encodes otherwise.
    pub recoded_machines: usize,
    /// For each node of the design's logic.
    pub node_matches: Vec<NodeMatch>,
}

impl Comparison {
    pub(super) fn new(problem: &Problem, relation: &Relation, fixpoint: &Fixpoint, induction: &mut Induction) -> Self {
        let [design, reference] = &problem.sides;
        let logic = problem.pair.design.logic();
        let stored = problem.pair.reference.logic().storage().len();
        let twin = |bit: usize| {
            let twin = relation.twin(bit).filter(|twin| twin.node() < logic.storage().len())?;
            Some(Twin { design: twin.node(), reference: bit, inverted: twin.is_inverted() })
        };
        let constant = |bit: usize| match relation.source(1, bit) {
            Source::Is(Variable::CONSTANT, inverted) => Some((bit, inverted != relation.start[1][bit])),
            _ => None,
        };
        let live = || (0..reference.bits.len()).filter(|&bit| reference.bits[bit].is_live);
        let keys: HashSet<_> = relation.tables.iter().flat_map(|table| &table.key).map(|column| column.bit).collect();
        let is_alone = |bit: usize| matches!(relation.source(1, bit), Source::Is(Variable::Group(_), _));
        let unpaired = live().filter(|&bit| is_alone(bit) && !keys.contains(&bit)).collect_vec();

        let broken = live().filter(|&bit| relation.is_broken(bit)).collect_vec();
        let differing_outputs = relation.differing_outputs.iter().positions(|&differs| differs).collect_vec();
        let elements = logic.elements().collect_vec();
        let outputs = problem.pair.outputs().map(|(ours, _)| ours).collect_vec();
        let broken_pins =
            broken.iter().filter_map(|&bit| relation.twin(bit)).flat_map(|twin| elements[twin.node()].pins);
        let differing = differing_outputs.iter().map(|&output| outputs[output]).chain(broken_pins).collect();

        let [contradicted, lost] = problem.initial_values(relation, &mut induction.rng, induction.work);
        let is_different = !broken.is_empty() || !differing_outputs.is_empty();
        let equivalence = if is_different || !contradicted.is_empty() {
            Equivalence::Different
        } else if fixpoint.unproved.is_empty() {
            Equivalence::Same
        } else {
            Equivalence::Unknown
        };
        let mut remaining = fixpoint.unproved.clone();
        if is_different {
            remaining.extend(broken.iter().chain(&unpaired).map(|&bit| Subject::ReferenceBit(bit)));
            remaining.extend(differing_outputs.iter().map(|&output| Subject::Output(output)));
        }

        let extra = extra_bits(problem, relation);
        let alike = alike(problem, relation, &extra, &mut induction.rng);
        let node_match = |image: &Lit| match (fixpoint.has_equal[image.node()], alike[image.node()]) {
            (true, _) => NodeMatch::Same,
            (false, true) => NodeMatch::Alike,
            (false, false) => NodeMatch::None,
        };
        let (extra_bits, loops): (Vec<_>, Vec<_>) = extra.into_iter().partition(|&bit| bit < logic.storage().len());
        let is_recoded = |table: &&super::Table| table.key.iter().any(|column| is_alone(column.bit));
        Self {
            equivalence,
            twins: (0..stored).filter_map(twin).collect(),
            constants: (0..stored).filter_map(constant).collect(),
            extra_bits,
            extra_loops: loops.into_iter().map(|bit| elements[bit].value).collect(),
            state_corresponds: unpaired.is_empty(),
            differing,
            remaining: Places::of(&remaining, stored),
            filled_unknowns: Places::of(&fixpoint.filled, stored),
            contradicted_initial_values: contradicted,
            lost_initial_values: lost,
            recoded_machines: relation.tables.iter().filter(is_recoded).count(),
            node_matches: design.images.iter().map(node_match).collect(),
        }
    }
}

/// In each class, the design's bits beyond those that the reference has, and a few copies that are in use.
fn extra_bits(problem: &Problem, relation: &Relation) -> Vec<usize> {
    let bits = &problem.sides[0].bits;
    let mut places = vec![0; relation.class_count()];
    let reference = &problem.sides[1].bits;
    for bit in (0..reference.len()).filter(|&bit| reference[bit].is_live || !relation.is_broken(bit)) {
        if let Source::Is(Variable::Class(class), _) = relation.source(1, bit) {
            places[class] += 1;
        }
    }
    for table in &relation.tables {
        let recoded = table.tied.iter().map(|column| relation.class_of(column.bit)).filter(|&class| places[class] == 0);
        for class in recoded.unique().take(table.rows).collect_vec() {
            places[class] = 1;
        }
    }
    let mut taken = vec![0; places.len()];
    let mut extra = Vec::new();
    for bit in (0..bits.len()).sorted_by_key(|&bit| !bits[bit].is_live) {
        let class = relation.class_of(bit);
        let copies = if bits[bit].is_live && class != 0 { MOST_COPIES } else { 1 };
        if bits[bit].is_live || !bits[bit].gates_a_clock {
            taken[class] += 1;
            if taken[class] > copies * places[class] {
                extra.push(bit);
            }
        }
    }
    extra.sort_unstable();
    extra
}

/// For each node of the design's side, whether one of the reference has its values on random inputs. The extra bits
/// stay at their start, so that a dormant trigger's payload hides nothing.
fn alike(problem: &Problem, relation: &Relation, extra: &[usize], rng: &mut impl RngCore) -> Vec<bool> {
    let dormant: HashSet<_> =
        extra.iter().map(|&bit| Choice::Variable(Variable::Class(relation.class_of(bit)))).collect();
    let mut signatures = problem.sides.each_ref().map(|side| vec![0u64; side.nodes().len()]);
    let mut phases = None;
    for _ in 0..RANDOM_WORDS {
        let choose = |_: &mut Words, choice| if dormant.contains(&choice) { 0 } else { rng.next_u64() };
        let (_, words) = Step::new(problem, relation, &mut Words, choose);
        let first = phases.get_or_insert_with(|| words.clone());
        for side in 0..2 {
            for ((signature, word), first) in signatures[side].iter_mut().zip(&words[side]).zip(&first[side]) {
                *signature =
                    signature.rotate_left(7).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ word ^ splat(first & 1 == 1);
            }
        }
    }
    let in_reference: HashSet<_> = signatures[1].iter().filter(|&&signature| signature != 0).collect();
    signatures[0].iter().map(|signature| in_reference.contains(signature)).collect()
}
