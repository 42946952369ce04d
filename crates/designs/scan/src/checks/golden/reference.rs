//! The golden design made ready to be compared by function: as synthesis may build it, and wired to the design's ports.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Circuit, Connectivity, Controls, Lit, Logic};
use laocoon_netlist::{Direction, GateId, NetId, Netlist};
use laocoon_prove::{Knowledge, Pair, Places, Ports, Twin};

use super::ports::PortPairs;
use super::reasons::Signals;
use super::scan_chains::AddedScan;
use crate::design::{Design, port_bits};

/// A memory of up to this size becomes gates even if the design has fewer stored bits, as a table has none.
const MEMORY_BITS: usize = 1 << 16;

pub(super) struct Reference<'a> {
    design: &'a Design<'a>,
    pub netlist: Cow<'a, Netlist>,
    circuit: Circuit,
    /// The pins of opaque cells count as ports.
    ports: Ports,
    /// Without those pins: what such a cell gives is then unknown.
    pub outer_ports: Ports,
    /// Of the first outputs, which are the design's own.
    pub output_names: Vec<String>,
    /// The gates that the matching pairs, with the golden ones as they are here.
    pairs: Vec<[GateId; 2]>,
    pub boxes_pair_up: bool,
    pub knowledge: Knowledge,
}

impl<'a> Reference<'a> {
    pub fn new(
        design: &'a Design<'a>,
        golden: &'a Netlist,
        ports: &PortPairs,
        matched: &[[GateId; 2]],
        scan: &AddedScan,
    ) -> Self {
        let netlist = as_synthesised(golden, design);
        let pairs = match &netlist {
            Cow::Borrowed(_) => matched.to_vec(),
            Cow::Owned(copy) => same_gates(matched, golden, copy),
        };
        let logic = Logic::new(&Connectivity::new(&netlist));
        let nets = [design.netlist, &netlist].map(|netlist| netlist.outputs().collect_vec());
        let compared = ports.outputs.iter().filter(|[ours, _]| !scan.outputs.contains(ours));
        let mut outer_ports = Ports {
            inputs: vec![None; logic.inputs().len()],
            outputs: compared.clone().map(|&[ours, theirs]| (nets[0][ours], nets[1][theirs])).collect(),
        };
        for &[ours, theirs] in &ports.inputs {
            outer_ports.inputs[theirs] = Some(ours);
        }
        let names = port_bits(design.netlist, Direction::Input);
        let output_names = compared.map(|&[ours, _]| names[ours].clone()).collect();

        let boxes = pair_boxes([design.netlist, &netlist], &pairs);
        let mut ports = outer_ports.clone();
        let places = [design.circuit.logic(), &logic]
            .map(|logic| logic.inputs().iter().copied().zip(0..).collect::<HashMap<_, _>>());
        for &[ours, theirs] in boxes.iter().flatten() {
            for (ours, theirs) in nets_by_pin_name(design.netlist, ours).zip(nets_by_pin_name(&netlist, theirs)) {
                ports.outputs.push((ours, theirs));
                if let Some(&place) = places[1].get(&theirs).filter(|&&place| ports.inputs[place].is_none()) {
                    ports.inputs[place] = places[0].get(&ours).copied();
                }
            }
        }

        let resets = resets(&netlist, &logic, &ports);
        let circuit = Circuit::with_controls(logic, translated(design.circuit.controls(), &ports));
        let mut knowledge = Knowledge::new(
            Pair { design: &design.circuit, reference: &circuit, ports: &ports },
            [design.netlist, &netlist],
        );
        if !resets.is_empty() {
            knowledge.resets = resets;
        }
        knowledge.held.clone_from(&scan.enables);
        knowledge.unknown_inputs = golden.inputs().count()..netlist.inputs().count();
        Self {
            design,
            netlist,
            circuit,
            ports,
            outer_ports,
            output_names,
            pairs,
            boxes_pair_up: boxes.is_some(),
            knowledge,
        }
    }

    pub fn pair(&self) -> Pair<'_> {
        Pair { design: &self.design.circuit, reference: &self.circuit, ports: &self.ports }
    }

    /// The stored bits that the matching of gates pairs.
    pub fn matched_twins(&self) -> Vec<Twin> {
        let [ours, theirs] = [&self.design.circuit, &self.circuit].map(|circuit| {
            circuit.logic().storage().iter().enumerate().map(|(index, bit)| (bit.gate, index)).into_group_map()
        });
        let bits = self.pairs.iter().filter_map(|[a, b]| Some(ours.get(a)?.iter().zip(theirs.get(b)?)));
        bits.flatten().map(|(&design, &reference)| Twin { design, reference, inverted: false }).collect()
    }

    /// The registers that hold these stored bits.
    pub fn registers(&self, bits: &[usize]) -> Vec<String> {
        if bits.is_empty() {
            return Vec::new();
        }
        let logic = self.circuit.logic();
        let mut names: HashMap<usize, String> =
            bits.iter().map(|&bit| (bit, self.netlist.gate_path(logic.storage()[bit].gate))).collect();
        let mut is_named = HashSet::default();
        for net in self.netlist.nets() {
            let Some(bit) = logic.as_storage(logic.net(net)).filter(|bit| names.contains_key(bit)) else { continue };
            let name = self.netlist.net_path(net);
            if !name.contains('$') && is_named.insert(bit) {
                names.insert(bit, name);
            }
        }
        words(bits.iter().map(|bit| &names[bit]))
    }

    pub fn signals(&self, places: &Places) -> Signals {
        let outputs = words(places.outputs.iter().filter_map(|&output| self.output_names.get(output)));
        Signals { registers: self.registers(&places.bits), outputs }
    }
}

/// Each name once, without the index of its bit.
fn words<'a>(bits: impl Iterator<Item = &'a String>) -> Vec<String> {
    let word =
        |bit: &'a String| bit.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')).map_or(&**bit, |(word, _)| word);
    bits.map(word).unique().map(str::to_owned).collect()
}

/// With its pragmas obeyed, gates for the memories that the design has as gates, and an input for each `x`.
fn as_synthesised<'a>(golden: &'a Netlist, design: &Design) -> Cow<'a, Netlist> {
    let mut netlist = golden.with_case_pragmas().map_or(Cow::Borrowed(golden), Cow::Owned);
    let has_memories = |netlist: &Netlist| netlist.cells().any(|(_, cell)| cell.is_memory());
    if has_memories(&netlist)
        && !has_memories(design.netlist)
        && let Ok(unboxed) = netlist.with_memories_as_gates(MEMORY_BITS.max(design.circuit.logic().storage().len()))
    {
        netlist = Cow::Owned(unboxed);
    }
    netlist.with_unknowns_as_inputs().map_or(netlist, Cow::Owned)
}

/// The pairs of stored bits and of boxes, with the gate of that name in a copy of the golden netlist.
fn same_gates(pairs: &[[GateId; 2]], golden: &Netlist, copy: &Netlist) -> Vec<[GateId; 2]> {
    let matters =
        |netlist: &Netlist, gate| netlist.cell_of(gate).is_sequential() || netlist.cell_of(gate).opaque.is_some();
    let by_path: HashMap<_, _> =
        copy.gates().filter(|&gate| matters(copy, gate)).map(|gate| (copy.gate_path(gate), gate)).collect();
    let kept = pairs.iter().filter(|[_, theirs]| matters(golden, *theirs));
    kept.filter_map(|&[ours, theirs]| Some([ours, *by_path.get(&golden.gate_path(theirs))?])).collect()
}

/// Each opaque cell with one of its kind: as the matching has them, and else in the order of their names. The proof
/// holds whichever are paired. `None` if some are left over.
fn pair_boxes(netlists: [&Netlist; 2], matched: &[[GateId; 2]]) -> Option<Vec<[GateId; 2]>> {
    let mut pairs =
        matched.iter().copied().filter(|[ours, _]| netlists[0].cell_of(*ours).opaque.is_some()).collect_vec();
    let [ours, theirs] = [0, 1].map(|side| {
        let netlist = netlists[side];
        let paired: HashSet<_> = pairs.iter().map(|pair| pair[side]).collect();
        let left = netlist.gates().filter(|gate| netlist.cell_of(*gate).opaque.is_some() && !paired.contains(gate));
        let keyed = left.map(|gate| {
            let cell = netlist.cell_of(gate);
            let pins = cell.pins.iter().map(|pin| &pin.name).sorted().collect_vec();
            (
                (&cell.name, &cell.parameters, pins),
                netlist.gate_path(gate).replace(|letter: char| !letter.is_alphanumeric(), ""),
                gate,
            )
        });
        keyed.sorted().collect_vec()
    });
    if !ours.iter().map(|(kind, ..)| kind).eq(theirs.iter().map(|(kind, ..)| kind)) {
        return None;
    }
    pairs.extend(ours.iter().zip(&theirs).map(|(ours, theirs)| [ours.2, theirs.2]));
    Some(pairs)
}

fn nets_by_pin_name(netlist: &Netlist, gate: GateId) -> impl Iterator<Item = NetId> {
    let pins = netlist.cell_of(gate).pins.iter().zip(netlist.pins(gate));
    pins.sorted_by_key(|(pin, _)| &pin.name).map(|(_, &net)| net)
}

/// The design's controls, on the golden design's inputs.
fn translated(controls: &Controls, ports: &Ports) -> Controls {
    let theirs: HashMap<_, _> =
        ports.inputs.iter().zip(0..).filter_map(|(ours, theirs)| Some(((*ours)?, theirs))).collect();
    let mut controls = controls.clone();
    let translate = |input: &mut usize| theirs.get(input).map(|&place| *input = place).is_some();
    controls.clocks.retain_mut(|clock| translate(&mut clock.input));
    controls.resets.retain_mut(|reset| translate(&mut reset.input));
    controls.scan_enables.retain_mut(|scan| translate(&mut scan.input));
    for scan in &mut controls.scan_enables {
        scan.chains.clear();
    }
    controls
}

/// The golden design's resets, as inputs of the design: those that its wiring shows, and those that are named as resets
/// and set some bits, however few.
fn resets(golden: &Netlist, logic: &Logic, ports: &Ports) -> Vec<(usize, bool)> {
    let mut resets =
        Controls::find(golden, logic).resets.iter().map(|reset| (reset.input, reset.active_high)).collect_vec();
    let is_named_so =
        |name: &String| !name.ends_with(']') && ["rst", "reset"].iter().any(|word| name.to_lowercase().contains(word));
    let is_given = !golden.named_controls().resets.is_empty();
    for input in port_bits(golden, Direction::Output).iter().positions(|name| !is_given && is_named_so(name)) {
        let [low, high] = [false, true].map(|level| {
            let reduce = logic.assuming([logic.input(input).inverted_if(!level)]);
            let is_on = |pin| reduce(pin) == Lit::TRUE;
            logic
                .storage()
                .iter()
                .filter(|bit| {
                    reduce(bit.next).is_constant() != bit.next.is_constant() || is_on(bit.clear) || is_on(bit.preset)
                })
                .count()
        });
        if low != high {
            resets.push((input, high > low));
        }
    }
    resets
        .into_iter()
        .unique_by(|(input, _)| *input)
        .filter_map(|(input, level)| Some((ports.inputs[input]?, level)))
        .collect()
}
