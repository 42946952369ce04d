//! Whether two designs compute the same function, by van Eijk's induction: the stored bits are sorted into classes,
//! each class is assumed to hold one value, and classes are split until the assumption carries over to the next cycle.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Circuit, Element, Graph, Lit, Logic, Node, RandomInputs, RandomRun, Simulator, splat};
use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::pair::{Pair, Twin};
use crate::sat::Work;
use crate::sweep::{Swept, sweep};

const WORK: f64 = 1.5e8;
const SIMULATION_WORK: f64 = 2e7;
/// Simulation gives way to the solver after this many rounds that split nothing.
const QUIET_ROUNDS: usize = 4;
/// The class of bits that never leave their value after reset.
const CONSTANT: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equivalence {
    /// Proved: the outputs agree in every cycle, if the bits that a reset sets start at 1 and the others at 0.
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

#[derive(Clone, Debug)]
pub struct Comparison {
    pub equivalence: Equivalence,
    /// The rest describes the two where they were first seen to differ.
    pub twins: Vec<Twin>,
    /// The design's stored bits that are neither constant nor twins.
    pub extra_bits: Vec<usize>,
    /// Whether every bit that reaches an output of the reference is constant or a twin.
    pub state_corresponds: bool,
    /// The design's outputs, and pins of twins, that differ.
    pub differing: Vec<Lit>,
    /// For each node of the design's logic.
    pub node_matches: Vec<NodeMatch>,
}

/// With `twins`, no other stored bits are taken to agree. Without, they are found by their function.
pub fn compare(pair: Pair, twins: Option<&[Twin]>, seed: u64) -> Comparison {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut work = Work::new(WORK);
    let mut state = State::new(pair, twins);
    if twins.is_none() {
        work.within(SIMULATION_WORK, |work| state.split_by_simulation(&mut rng, work));
    }
    let mut alike = None;
    let mut first_difference = None;
    loop {
        let (graph, images) = state.graph();
        let image = |side: usize, lit: Lit| lit.image(&images[side]);
        let outputs = pair.outputs().map(|(ours, theirs)| [image(0, ours), image(1, theirs)]).collect_vec();
        let pins = state.elements.iter().map(|element| element.pins.map(|pin| image(element.side, pin))).collect_vec();
        let mut wanted = vec![false; graph.nodes().len()];
        outputs.iter().flatten().chain(pins.iter().flatten()).for_each(|lit| wanted[lit.node()] = true);
        let Swept { proved, presumed, alike: random } = sweep(&graph, &wanted, &mut rng, &mut work);

        // A dormant trigger's registers still count as constant in the first sweep, so its payload hides nothing yet.
        let alike = alike.get_or_insert_with(|| matched_in_reference(&images, &random, false));
        let under = |table: &[Lit]| pins.iter().map(|pins| pins.map(|pin| pin.image(table))).collect_vec();
        let unequal = |table: &[Lit], [ours, theirs]: [Lit; 2]| ours.image(table) != theirs.image(table);
        let differing_outputs = pair.outputs().zip(&outputs).filter(|(_, both)| unequal(&presumed, **both));
        let mut differing = differing_outputs.map(|((ours, _), _)| ours).collect_vec();
        let outputs_differ = !differing.is_empty();
        let before = state.twins();
        let extra_bits = state.extra_bits();
        let state_corresponds = state.corresponds();

        let split = state.split(&under(&presumed), Lit::FALSE);
        let paired: HashSet<_> = state.twins().iter().map(|twin| twin.reference).collect();
        let parted = before.iter().filter(|twin| !paired.contains(&twin.reference) && state.is_live(twin.reference));
        differing.extend(parted.flat_map(|twin| state.elements[twin.design].pins));
        let equivalence = if outputs_differ {
            Some(Equivalence::Different)
        } else if split && !work.is_spent() {
            None
        } else if split
            || state.split(&under(&proved), Lit::FALSE)
            || outputs.iter().any(|&both| unequal(&proved, both))
        {
            Some(Equivalence::Unknown)
        } else {
            Some(Equivalence::Same)
        };
        let node_matches = matched_in_reference(&images, &proved, true).into_iter().zip(alike).map(|(same, alike)| {
            match (same, *alike) {
                (true, _) => NodeMatch::Same,
                (false, true) => NodeMatch::Alike,
                (false, false) => NodeMatch::None,
            }
        });
        let now = Comparison {
            equivalence: equivalence.unwrap_or(Equivalence::Unknown),
            twins: before,
            extra_bits,
            state_corresponds,
            differing,
            node_matches: node_matches.collect(),
        };
        match equivalence {
            Some(Equivalence::Same) => return now,
            Some(equivalence) => return Comparison { equivalence, ..first_difference.unwrap_or(now) },
            None if now.differing.is_empty() => {}
            None => _ = first_difference.get_or_insert(now),
        }
    }
}

/// For each node of the design, whether `table` puts it with one of the reference.
fn matched_in_reference(images: &[Vec<Lit>; 2], table: &[Lit], constants_count: bool) -> Vec<bool> {
    let mut in_reference = vec![false; table.len()];
    for lit in images[1].iter() {
        in_reference[table[lit.node()].node()] = true;
    }
    in_reference[0] = constants_count;
    images[0].iter().map(|lit| in_reference[table[lit.node()].node()]).collect()
}

/// A stored bit or a cut loop, taken in the polarity that is 0 after reset.
struct Member {
    /// 0 for the design, and 1 for the reference.
    side: usize,
    value: Lit,
    is_flip_flop: bool,
    /// Clock, next, clear and preset. Of the last two, at most one is true.
    pins: [Lit; 4],
    class: usize,
}

struct State<'a> {
    pair: Pair<'a>,
    /// The design's stored bits, the reference's, and then the loops of both.
    elements: Vec<Member>,
    classes: usize,
    /// For each node of the reference, whether an output depends on it in the end.
    live: Vec<bool>,
}

impl<'a> State<'a> {
    fn new(pair: Pair<'a>, twins: Option<&[Twin]>) -> Self {
        let [mut ours, mut theirs] = [(0, pair.design), (1, pair.reference)].map(|(side, circuit)| {
            let reset = if twins.is_none() { Some(after_reset(circuit)) } else { None };
            let member = |Element { value, is_flip_flop, pins: [clock, next, clear, preset] }| {
                let high = reset.as_ref().is_some_and(|simulator| !(!simulator.lit(value)).any());
                // Where both can be on, clear wins, and so the two cannot be exchanged.
                let high = high && (clear == Lit::FALSE || preset == Lit::FALSE);
                let pins = if high { [clock, !next, preset, clear] } else { [clock, next, clear, preset] };
                Member { side, value: value.inverted_if(high), is_flip_flop, pins, class: CONSTANT }
            };
            circuit.logic().elements().map(member).collect_vec()
        });
        let loops = [
            ours.split_off(pair.design.logic().storage().len()),
            theirs.split_off(pair.reference.logic().storage().len()),
        ];
        let mut elements = [ours, theirs].into_iter().chain(loops).flatten().collect_vec();
        let mut classes = 1;
        if let Some(twins) = twins {
            let first = pair.design.logic().storage().len();
            for (element, class) in elements.iter_mut().zip(1..) {
                element.class = class;
            }
            for twin in twins.iter() {
                elements[first + twin.reference].class = 1 + twin.design;
            }
            classes += elements.len();
        }
        let live = pair.reference.logic().influence(pair.outputs().map(|(_, theirs)| theirs));
        Self { pair, elements, classes, live }
    }

    fn state_bits(&self, side: usize) -> &[Member] {
        let [ours, theirs] = logics(self.pair).map(|logic| logic.storage().len());
        if side == 0 { &self.elements[..ours] } else { &self.elements[ours..ours + theirs] }
    }

    fn is_live(&self, reference_bit: usize) -> bool {
        self.live[self.state_bits(1)[reference_bit].value.node()]
    }

    fn twins(&self) -> Vec<Twin> {
        let ours: HashMap<_, _> =
            self.state_bits(0).iter().enumerate().map(|(index, bit)| (bit.class, index)).collect();
        let twin = |(reference, bit): (usize, &Member)| {
            if bit.class == CONSTANT {
                return None;
            }
            let design = *ours.get(&bit.class)?;
            Some(Twin {
                design,
                reference,
                inverted: bit.value.is_inverted() != self.elements[design].value.is_inverted(),
            })
        };
        self.state_bits(1).iter().enumerate().filter_map(twin).collect()
    }

    fn classes_on(&self, side: usize) -> HashSet<usize> {
        self.state_bits(side).iter().map(|bit| bit.class).chain([CONSTANT]).collect()
    }

    fn extra_bits(&self) -> Vec<usize> {
        let theirs = self.classes_on(1);
        self.state_bits(0).iter().positions(|bit| !theirs.contains(&bit.class)).collect()
    }

    fn corresponds(&self) -> bool {
        let ours = self.classes_on(0);
        self.state_bits(1).iter().all(|bit| ours.contains(&bit.class) || !self.live[bit.value.node()])
    }

    /// Parts the members of each class whose pins differ. Returns whether any did.
    fn split<T: Copy + Eq + Hash>(&mut self, pins: &[[T; 4]], zero: T) -> bool {
        let mut parts = HashMap::default();
        let mut kept = HashSet::from_iter([CONSTANT]);
        let before = self.classes;
        for (element, &[clock, next, clear, preset]) in self.elements.iter_mut().zip(pins) {
            if element.class == CONSTANT && preset == zero && (next == zero || clock == zero) {
                continue;
            }
            let key = (element.class, element.is_flip_flop, [clock, next, clear, preset]);
            element.class = *parts.entry(key).or_insert_with(|| {
                let keeps_number = kept.insert(element.class);
                self.classes += usize::from(!keeps_number);
                if keeps_number { element.class } else { self.classes - 1 }
            });
        }
        self.classes > before
    }

    /// For each side, a value for each node, of which only the leaves' are set.
    fn leaves<T: Copy>(&self, zero: T, mut fresh: impl FnMut() -> T, invert: fn(T, bool) -> T) -> [Vec<T>; 2] {
        let [design, reference] = logics(self.pair);
        let mut values = [design, reference].map(|logic| vec![zero; logic.nodes().len()]);
        (0..design.inputs().len()).for_each(|input| values[0][design.input(input).node()] = fresh());
        for input in 0..reference.inputs().len() {
            let shared = self.pair.source(input).map(|source| values[0][design.input(source).node()]);
            values[1][reference.input(input).node()] = shared.unwrap_or_else(&mut fresh);
        }
        let of_class = [zero].into_iter().chain((1..self.classes).map(|_| fresh())).collect_vec();
        for Member { side, value, class, .. } in &self.elements {
            values[*side][value.node()] = invert(of_class[*class], value.is_inverted());
        }
        values
    }

    fn split_by_simulation(&mut self, rng: &mut impl RngCore, work: &mut Work) {
        let mut quiet = 0;
        while quiet < QUIET_ROUNDS && !work.is_spent() {
            let mut words = self.leaves(0, || rng.next_u64(), |word, invert| word ^ splat(invert));
            for (logic, words) in logics(self.pair).into_iter().zip(&mut words) {
                Graph::simulate(logic.nodes(), words);
                work.spend_on_pass(words.len() + 16 * self.elements.len());
            }
            let pins = |element: &Member| element.pins.map(|pin| Graph::word(&words[element.side], pin));
            quiet = if self.split(&self.elements.iter().map(pins).collect_vec(), 0) { 0 } else { quiet + 1 };
        }
    }

    /// Both designs on the same inputs, with a leaf for each class; and what each of their nodes became.
    fn graph(&self) -> (Graph, [Vec<Lit>; 2]) {
        let mut graph = Graph::default();
        let mut images = self.leaves(Lit::FALSE, || graph.leaf(), Lit::inverted_if);
        let [design, reference]: [&[Node]; 2] = logics(self.pair).map(Logic::nodes);
        graph.copy_all(reference, &mut images[1]);
        graph.copy_all(design, &mut images[0]);
        (graph, images)
    }
}

fn logics(pair: Pair<'_>) -> [&Logic; 2] {
    [pair.design.logic(), pair.reference.logic()]
}

fn after_reset(circuit: &Circuit) -> Simulator<'_> {
    let mut simulator = Simulator::new(circuit);
    let mut inputs = RandomInputs::new(circuit, &RandomRun::default(), 0);
    while inputs.reset_cycles() > 0 {
        simulator.apply(inputs.next_cycle());
        simulator.tick();
    }
    simulator
}
