//! One of the two designs, in a form that hides how its stored bits are built.

use foldhash::HashMap;
use laocoon_logic::{Element, Graph, Lit, Logic, Node, Sequential, reachable};

const MOST_LATCHES_IN_A_ROW: usize = 8;

/// A bit takes `next` when its clock rises, and all the while that `force` holds. A latch or a loop is always forced,
/// and `next` says when it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pins<V> {
    pub clock: V,
    pub force: V,
    pub next: V,
}

impl<V: Copy> Pins<V> {
    pub fn map<W>(self, mut f: impl FnMut(V) -> W) -> Pins<W> {
        Pins { clock: f(self.clock), force: f(self.force), next: f(self.next) }
    }

    pub fn all(self) -> [V; 3] {
        [self.clock, self.force, self.next]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bit {
    pub value: Lit,
    pub pins: Pins<Lit>,
    /// Whether an output depends on it in the end.
    pub is_live: bool,
    /// The latch of a clock gate, which has become an enable of the flip-flops that it gates.
    pub gates_a_clock: bool,
}

#[derive(Clone)]
pub(super) struct Side {
    pub graph: Graph,
    /// A leaf for each of the logic's inputs, or the constant at which it is held.
    pub inputs: Vec<Lit>,
    /// As in [`Logic::elements`].
    pub bits: Vec<Bit>,
    pub outputs: Vec<Lit>,
    /// For each node of the logic.
    pub images: Vec<Lit>,
}

impl Side {
    pub fn new(logic: &Logic, outputs: impl Iterator<Item = Lit>, held: impl Fn(usize) -> Option<bool>) -> Self {
        let mut graph = Graph::default();
        let mut images = vec![Lit::FALSE; logic.nodes().len()];
        let inputs: Vec<_> =
            (0..logic.inputs().len()).map(|input| held(input).map_or_else(|| graph.leaf(), Lit::constant)).collect();
        for (input, &lit) in inputs.iter().enumerate() {
            images[logic.input(input).node()] = lit;
        }
        let leaves: Vec<_> = logic.elements().map(|_| graph.leaf()).collect();
        for (element, &leaf) in logic.elements().zip(&leaves) {
            images[element.value.node()] = leaf;
        }
        copy_through_latches(logic, &mut graph, &mut images);
        let copy = |(element, value): (Element, Lit)| Element {
            value,
            pins: element.pins.map(|pin| pin.image(&images)),
            ..element
        };
        let elements: Vec<_> = logic.elements().zip(leaves).map(copy).collect();
        let mut gates = ClockGates::new(&elements);
        let pins: Vec<_> = elements.iter().map(|element| gates.pins(&mut graph, element)).collect();
        let outputs: Vec<_> = outputs.map(|lit| lit.image(&images)).collect();

        let by_leaf: HashMap<_, _> = elements.iter().map(|element| element.value.node()).zip(&pins).collect();
        let nodes = graph.nodes();
        let live = reachable(nodes.len(), outputs.iter().map(|lit| lit.node()), |node, pending| {
            pending.extend(nodes[node].operands().into_iter().flatten().map(Lit::node));
            pending.extend(by_leaf.get(&node).into_iter().flat_map(|pins| pins.all()).map(Lit::node));
        });
        let bit = |(element, &pins): (&Element, &Pins<Lit>)| {
            let node = element.value.node();
            Bit { value: element.value, pins, is_live: live[node], gates_a_clock: gates.used.contains(&node) }
        };
        let bits = elements.iter().zip(&pins).map(bit).collect();
        Self { graph, inputs, bits, outputs, images }
    }

    pub fn nodes(&self) -> &[Node] {
        self.graph.nodes()
    }

    /// Whether the bit surely loads in each cycle of its clock input, as one on a derived clock need not.
    pub fn always_loads(&self, bit: &Bit) -> bool {
        let clock = bit.pins.clock.node();
        clock > 0 && self.bits.first().is_some_and(|first| clock < first.value.node())
    }

    /// The same design, on a graph that has a literal for each node of this one's.
    pub fn moved(&self, graph: Graph, images: &[Lit]) -> Self {
        let all = |lits: &[Lit]| lits.iter().map(|lit| lit.image(images)).collect();
        let bit =
            |bit: &Bit| Bit { value: bit.value.image(images), pins: bit.pins.map(|pin| pin.image(images)), ..*bit };
        Self {
            graph,
            inputs: all(&self.inputs),
            bits: self.bits.iter().map(bit).collect(),
            outputs: all(&self.outputs),
            images: all(&self.images),
        }
    }
}

/// Copies the logic so that what reads an open latch reads its data: synthesis drops a latch that is never closed. A latch
/// on a loop, or before a clock pin, is read as a flip-flop is.
fn copy_through_latches(logic: &Logic, graph: &mut Graph, images: &mut [Lit]) {
    let clocking = logic.cone(logic.elements().filter(|element| element.is_flip_flop).map(|element| element.pins[0]));
    let stored = logic.elements().take(logic.storage().len());
    let mut latches: Vec<_> = stored.filter(|bit| !bit.is_flip_flop && !clocking[bit.value.node()]).collect();
    for _ in 0..MOST_LATCHES_IN_A_ROW {
        if latches.is_empty() {
            break;
        }
        let must_wait = logic.reach(latches.iter().map(|latch| latch.value));
        for (index, _) in logic.operators().filter(|(index, _)| !must_wait[*index]) {
            images[index] = graph.copy(logic.nodes()[index], |lit| lit.image(images)).unwrap_or(Lit::FALSE);
        }
        for latch in latches.extract_if(.., |latch| latch.pins.iter().all(|pin| !must_wait[pin.node()])) {
            images[latch.value.node()] =
                graph.next_state(latch.value.image(images), latch.pins.map(|pin| pin.image(images)));
        }
    }
    graph.copy_all(logic.nodes(), images);
}

/// A clock gate is a clock ANDed with a latch that is open while that clock is low.
struct ClockGates {
    /// By each plain latch's leaf: when it is open, and what it then takes.
    latches: HashMap<usize, [Lit; 2]>,
    used: foldhash::HashSet<usize>,
    /// For each clock, the one that it is gated from and the condition on which it is let through.
    peeled: HashMap<Lit, [Lit; 2]>,
}

impl ClockGates {
    fn new(elements: &[Element]) -> Self {
        let plain = elements.iter().filter(|element| !element.is_flip_flop && element.pins[2..] == [Lit::FALSE; 2]);
        let latches = plain.map(|latch| (latch.value.node(), [latch.pins[0], latch.pins[1]])).collect();
        Self { latches, used: Default::default(), peeled: HashMap::default() }
    }

    fn pins(&mut self, graph: &mut Graph, element: &Element) -> Pins<Lit> {
        let [clock, next, clear, preset] = element.pins;
        if !element.is_flip_flop {
            return Pins { clock: Lit::FALSE, force: Lit::TRUE, next: graph.next_state(element.value, element.pins) };
        }
        let [clock, enable] = if clock.is_constant() { [Lit::FALSE; 2] } else { self.peel(graph, clock) };
        let next = graph.next_state(element.value, [enable, next, clear, preset]);
        Pins { clock, force: graph.or(clear, preset), next }
    }

    fn peel(&mut self, graph: &mut Graph, gated: Lit) -> [Lit; 2] {
        if let Some(&known) = self.peeled.get(&gated) {
            return known;
        }
        // Each step has a clock and a latch's output, of which the clock before is the AND.
        let mut steps = Vec::new();
        let mut clock = gated;
        while !clock.is_inverted()
            && let Node::And(a, b) = graph.nodes()[clock.node()]
            && let Some(step) = [[a, b], [b, a]].into_iter().find(|[_, latch]| self.latches.contains_key(&latch.node()))
        {
            steps.push(step);
            clock = step[0];
        }
        let mut root = clock;
        let mut enable = Lit::TRUE;
        let mut earlier_clocks = Vec::new();
        for (place, &[before, latch]) in steps.iter().enumerate().rev() {
            let [open, data] = self.latches[&latch.node()];
            earlier_clocks.push(before);
            if earlier_clocks.contains(&!open) {
                self.used.insert(latch.node());
                enable = graph.and(enable, data.inverted_if(latch.is_inverted()));
            } else {
                root = if place == 0 { gated } else { steps[place - 1][0] };
                enable = Lit::TRUE;
                earlier_clocks.clear();
            }
        }
        self.peeled.insert(gated, [root, enable]);
        [root, enable]
    }
}
