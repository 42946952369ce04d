//! From a matching to the gates that were added, removed, changed and rewired.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_netlist::{GateId, NetId};

use super::cell_function::{CellFunction, hash};
use super::cell_graph::{CellGraph, Source, Vertex};
use super::matching::Matching;
use super::ports::PortPairs;

/// Pairs are the design's, then the golden netlist's.
#[derive(Default)]
pub(super) struct Edits {
    pub added: Vec<GateId>,
    pub removed: Vec<GateId>,
    pub changed: Vec<GateId>,
    /// Each with the nets that it should not be reading.
    pub rewired: Vec<(GateId, Vec<NetId>)>,
    /// Each one's place among the design's outputs, and its net.
    pub rewired_outputs: Vec<(usize, NetId)>,
    /// Every gate that has a partner of its own kind.
    pub pairs: Vec<[GateId; 2]>,
    /// The golden netlist's gates, buffers and inverters apart; and how many of them are removed or changed.
    pub golden_gates: usize,
    pub lost_gates: usize,
    /// The added gates that are not buffers, inverters or copies of a gate that both have.
    pub novel: Vec<GateId>,
}

impl Edits {
    pub fn new(sides: [&CellGraph; 2], ports: &PortPairs) -> Self {
        let [design, golden] = sides;
        let matching = Matching::new(sides, ports);
        let mut chains = Chains { sides, matching: &matching, kept: sides.map(|side| vec![false; side.gates.len()]) };
        let mut edits = Self::default();
        let mut moved = Vec::new();
        let outputs = sides.map(|side| side.netlist().outputs().collect_vec());
        for &[ours, theirs] in &ports.outputs {
            let nets = [outputs[0][ours], outputs[1][theirs]];
            if !chains.keep_if_same(nets) {
                moved.push((Err(ours), nets));
            }
        }
        for (ours, gate) in design.vertices().filter_map(|vertex| Some((vertex, design.gate(vertex)?))) {
            let Some(theirs) = matching.partner(0, ours) else {
                edits.added.push(gate);
                continue;
            };
            let gates = [gate, golden.gates[theirs as usize]];
            let odd = chains.odd_pins(gates);
            if !matching.same_kind([ours, theirs]) {
                edits.changed.push(gate);
                continue;
            }
            edits.pairs.push(gates);
            let signal = |side: usize, pin: usize| chains.signal(side, sides[side].netlist().pins(gates[side])[pin]);
            if odd.is_empty() && !CellFunction::agree([0, 1].map(|side| sides[side].function_of(gates[side])), signal) {
                edits.rewired.push((gate, Vec::new()));
            }
            moved.extend(odd.into_iter().map(|nets| (Ok(gate), nets)));
        }
        // A bus whose drivers differ, or a net that an opaque cell drives from another pin.
        for ours in design.vertices().filter(|&vertex| design.gate(vertex).is_none() && vertex < design.first_output) {
            if matching.partner(0, ours).is_some_and(|theirs| !matching.agree([ours, theirs])) {
                let drivers = design.inputs(ours).iter().filter(|edge| matching.partner(0, edge.vertex).is_some());
                edits.rewired.extend(drivers.filter_map(|edge| Some((design.gate(edge.vertex)?, Vec::new()))));
            }
        }
        let gone = golden.vertices().filter(|&vertex| matching.partner(1, vertex).is_none());
        edits.removed = gone.filter_map(|vertex| golden.gate(vertex)).collect();
        edits.golden_gates = golden.vertices().filter_map(|vertex| golden.gate(vertex)).count();
        edits.lost_gates = edits.removed.len() + edits.changed.len();
        edits.novel = novel(design, &matching, &edits.added);

        for (reader, nets) in moved {
            match chains.climb(reader, nets) {
                (Ok(gate), net) => edits.rewired.push((gate, vec![net])),
                (Err(output), net) => edits.rewired_outputs.push((output, net)),
            }
        }
        let rewired = std::mem::take(&mut edits.rewired).into_iter().into_group_map();
        edits.rewired = rewired.into_iter().map(|(gate, nets)| (gate, nets.concat())).sorted().collect();
        // Buffers and inverters that change no gate's input are no edit by themselves.
        if !edits.is_empty() {
            let [added, removed] = chains.left_over();
            edits.added = edits.added.into_iter().merge(added).collect();
            edits.removed = edits.removed.into_iter().merge(removed).collect();
        }
        edits
    }

    pub fn is_empty(&self) -> bool {
        self.added.len() + self.lost_gates + self.rewired.len() + self.rewired_outputs.len() == 0
    }
}

fn novel(design: &CellGraph, matching: &Matching, added: &[GateId]) -> Vec<GateId> {
    let form = |vertex: Vertex| (design.kinds[vertex as usize], design.inputs(vertex));
    if added.is_empty() {
        return Vec::new();
    }
    let forms: HashSet<_> = added.iter().map(|gate| hash(form(gate.index() as Vertex))).collect();
    let kept = design.vertices().filter(|&vertex| matching.partner(0, vertex).is_some());
    let copied: HashSet<_> = kept.map(|vertex| hash(form(vertex))).filter(|form| forms.contains(form)).collect();
    added.iter().copied().filter(|gate| !copied.contains(&hash(form(gate.index() as Vertex)))).collect()
}

/// A gate, or else a place among the outputs.
type Reader = Result<GateId, usize>;

/// Sorts the folded buffers and inverters into those that serve the same purpose in both netlists, and the rest.
struct Chains<'a> {
    sides: [&'a CellGraph<'a>; 2],
    matching: &'a Matching<'a>,
    kept: [Vec<bool>; 2],
}

impl Chains<'_> {
    /// What a net carries, in terms of the golden netlist where it can be.
    fn signal(&self, side: usize, net: NetId) -> ((Result<Vertex, Vertex>, u16), bool) {
        let Source { vertex, output, inverted } = self.sides[side].sources[net.index()];
        ((if side == 0 { self.matching.partner(0, vertex).ok_or(vertex) } else { Ok(vertex) }, output), inverted)
    }

    fn keep_if_same(&mut self, nets: [NetId; 2]) -> bool {
        if self.signal(0, nets[0]) != self.signal(1, nets[1]) {
            return false;
        }
        for (side, mut net) in nets.into_iter().enumerate() {
            while let Some((gate, input, _)) = self.sides[side].folded_driver(net)
                && !std::mem::replace(&mut self.kept[side][gate.index()], true)
            {
                net = input;
            }
        }
        true
    }

    /// The nets on the pins whose signals differ.
    fn odd_pins(&mut self, gates: [GateId; 2]) -> Vec<[NetId; 2]> {
        let same_kind = self.sides[0].function_of(gates[0]).kind == self.sides[1].function_of(gates[1]).kind;
        let [ours, theirs] = [0, 1].map(|side| {
            let inputs = &self.sides[side].function_of(gates[side]).inputs;
            let nets = self.sides[side].netlist().pins(gates[side]);
            let key =
                |pin: usize, class: u64| (if same_kind { Some(class) } else { None }, self.signal(side, nets[pin]));
            let keyed = inputs.iter().map(|&(pin, class)| (key(pin, class), nets[pin]));
            keyed.sorted()
        });
        let mut odd = [Vec::new(), Vec::new()];
        for pins in ours.merge_join_by(theirs, |a, b| a.0.cmp(&b.0)) {
            match pins.map_any(|(_, net)| net, |(_, net)| net).left_and_right() {
                (Some(ours), Some(theirs)) => _ = self.keep_if_same([ours, theirs]),
                (ours, theirs) => odd.iter_mut().zip([ours, theirs]).for_each(|(odd, net)| odd.extend(net)),
            }
        }
        odd[0].iter().zip(&odd[1]).map(|(&ours, &theirs)| [ours, theirs]).collect()
    }

    /// Follows a wrong input up through the buffers and inverters that both netlists have there, to the last of them.
    fn climb(&mut self, mut reader: Reader, mut nets: [NetId; 2]) -> (Reader, NetId) {
        while let [Some(ours), Some(theirs)] = [0, 1].map(|side| self.sides[side].folded_driver(nets[side]))
            && ours.2 == theirs.2
            && self.signal(0, ours.1).0.0.is_err()
        {
            self.kept[0][ours.0.index()] = true;
            self.kept[1][theirs.0.index()] = true;
            reader = Ok(ours.0);
            nets = [ours.1, theirs.1];
        }
        (reader, nets[0])
    }

    /// Those that no reader vouches for, less those that the other netlist has on the same signal.
    fn left_over(&self) -> [Vec<GateId>; 2] {
        let [ours, theirs] = [0, 1].map(|side| {
            let graph = self.sides[side];
            let drivers = graph.netlist().nets().filter_map(|net| graph.folded_driver(net));
            let open = drivers.filter(|(gate, ..)| !self.kept[side][gate.index()]);
            open.map(|(gate, input, inverts)| ((self.signal(side, input), inverts), gate)).collect_vec()
        });
        let mut spare: HashMap<_, Vec<GateId>> = HashMap::default();
        for (key, gate) in ours {
            spare.entry(key).or_default().push(gate);
        }
        let name = |side: usize, gate| &self.sides[side].netlist().cell_of(gate).name;
        let is_lost = |(key, gate): &(_, GateId)| {
            let Some(like) = spare.get_mut(key).filter(|like| !like.is_empty()) else { return true };
            like.swap_remove(like.iter().position(|&ours| name(0, ours) == name(1, *gate)).unwrap_or(0));
            false
        };
        let lost = theirs.into_iter().filter(is_lost).map(|(_, gate)| gate).sorted().collect();
        [spare.into_values().flatten().sorted().collect(), lost]
    }
}
