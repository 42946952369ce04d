//! A design against a trusted netlist of it: first gate by gate and then, if that leaves doubt, by function.

mod edits;
mod matching;
mod ports;
mod shape;
mod skeleton;
mod suspects;

use std::sync::OnceLock;

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_core::{Verdict, counted};
use laocoon_netlist::{CellKind, Circuit, Connectivity, Direction, GateId, Logic, Netlist};
use laocoon_prove::{
    Answer, Bound, Comparison, Kinship, Likeness, Pair, Ports, Question, Twin, agree_from_reset, compare, fire,
};

use crate::anatomy::Surroundings;
use crate::design::{Design, Judgement, Suspect, port_bits};
use crate::proof::with_host_controls;
use crate::{Change, Difference, Differences, Function};
use edits::Edits;
use ports::PortPairs;
use skeleton::Skeleton;

/// A design that has lost more of the golden gates than both of these is restructured, not edited.
const EDITED_GATES: usize = 4;
const EDITED_SHARE: f64 = 0.01;
/// With more lost than this, the lists of gates are mostly chance.
const LISTED_SHARE: f64 = 0.2;

pub(crate) struct Golden<'a> {
    design: &'a Design<'a>,
    wiring: Connectivity<'a>,
    ports: PortPairs,
    edits: Edits,
    /// Made only if functions are compared.
    reference: OnceLock<(Circuit, Ports)>,
}

impl<'a> Golden<'a> {
    pub fn new(design: &'a Design<'a>, trusted: &'a Netlist) -> Self {
        let (wiring, ports) = (Connectivity::new(trusted), PortPairs::new([design.netlist, trusted]));
        let (ours, theirs) =
            rayon::join(|| Skeleton::new(&design.wiring, &ports, 0), || Skeleton::new(&wiring, &ports, 1));
        let edits = Edits::new([&ours, &theirs], &ports);
        drop((ours, theirs));
        Self { design, wiring, ports, edits, reference: OnceLock::new() }
    }

    pub fn judge(&self, seed: u64) -> (Judgement, Differences) {
        let (function, judgement) = self.decide(seed);
        let (design, golden, edits) = (self.design.netlist, self.wiring.netlist(), &self.edits);
        let difference = |netlist: &Netlist, change, gate| Difference {
            change,
            name: netlist.gate_path(gate),
            cell: netlist.cell_of(gate).name.clone(),
            location: netlist.gate_location(gate),
        };
        let (mut gates, mut rewired_outputs) = (Vec::new(), Vec::new());
        if self.is_edited() || self.lost_share() <= LISTED_SHARE {
            gates.extend(edits.added.iter().map(|&gate| difference(design, Change::Added, gate)));
            gates.extend(edits.changed.iter().map(|&gate| difference(design, Change::Changed, gate)));
            gates.extend(edits.rewired.iter().map(|&(gate, _)| difference(design, Change::Rewired, gate)));
            gates.extend(edits.removed.iter().map(|&gate| difference(golden, Change::Removed, gate)));
            let names = port_bits(design, Direction::Input);
            rewired_outputs.extend(edits.rewired_outputs.iter().map(|&(output, _)| names[output].clone()));
        }
        let [added_ports, removed_ports] = self.ports.unpaired.clone();
        let matched_share = 1.0 - self.lost_share();
        (judgement, Differences { function, matched_share, gates, added_ports, removed_ports, rewired_outputs })
    }

    /// The two as circuits with the design's clocks and resets. The pins of opaque cells count as ports.
    pub fn pair(&self) -> Pair<'_> {
        let (reference, ports) = self.reference.get_or_init(|| {
            let (design, golden, logic) = (self.design.netlist, self.wiring.netlist(), Logic::new(&self.wiring));
            let mut inputs = vec![None; logic.inputs().len()];
            self.ports.inputs.iter().for_each(|&[ours, theirs]| inputs[theirs] = Some(ours));
            let nets = [design, golden].map(|netlist| netlist.outputs().collect_vec());
            let mut outputs =
                self.ports.outputs.iter().map(|&[ours, theirs]| (nets[0][ours], nets[1][theirs])).collect_vec();
            let places = [self.design.circuit.logic(), &logic]
                .map(|logic| logic.inputs().iter().copied().zip(0..).collect::<HashMap<_, _>>());
            for &[ours, theirs] in self.edits.pairs.iter().filter(|[gate, _]| design.cell_of(*gate).opaque.is_some()) {
                let by_name = |netlist: &Netlist, gate| {
                    netlist
                        .cell_of(gate)
                        .pins
                        .iter()
                        .map(|pin| pin.name.clone())
                        .zip(netlist.pins(gate).to_vec())
                        .sorted_by(|a, b| a.0.cmp(&b.0))
                };
                for ((_, ours), (_, theirs)) in by_name(design, ours).zip(by_name(golden, theirs)) {
                    outputs.push((ours, theirs));
                    if let Some(&place) = places[1].get(&theirs).filter(|&&place| inputs[place].is_none()) {
                        inputs[place] = places[0].get(&ours).copied();
                    }
                }
            }
            let theirs: HashMap<_, _> =
                inputs.iter().zip(0..).filter_map(|(ours, theirs)| Some(((*ours)?, theirs))).collect();
            let mut controls = self.design.circuit.controls().clone();
            let translate = |input: &mut usize| theirs.get(input).map(|&place| *input = place).is_some();
            controls.clocks.retain_mut(|clock| translate(&mut clock.input));
            controls.resets.retain_mut(|reset| translate(&mut reset.input));
            controls.scan_enables.retain_mut(|scan| translate(&mut scan.input));
            controls.scan_enables.iter_mut().for_each(|scan| scan.chains.clear());
            (Circuit::with_controls(logic, controls), Ports { inputs, outputs })
        });
        Pair { design: &self.design.circuit, reference, ports }
    }

    /// The names of the outputs of [`Self::pair`], which come first.
    pub fn output_names(&self) -> Vec<String> {
        let names = port_bits(self.design.netlist, Direction::Input);
        self.ports.outputs.iter().map(|&[ours, _]| names[ours].clone()).collect()
    }

    /// The stored bits that the matching has paired.
    pub fn twins(&self) -> Vec<Twin> {
        let pair = self.pair();
        let [ours, theirs] = [pair.design, pair.reference].map(|circuit| {
            circuit.logic().storage().iter().enumerate().map(|(index, bit)| (bit.gate, index)).into_group_map()
        });
        let bits = self.edits.pairs.iter().filter_map(|[a, b]| Some(ours.get(a)?.iter().zip(theirs.get(b)?)));
        bits.flatten().map(|(&design, &reference)| Twin { design, reference, inverted: false }).collect()
    }

    fn lost_share(&self) -> f64 {
        self.edits.lost_gates as f64 / self.edits.golden_gates.max(1) as f64
    }

    fn is_edited(&self) -> bool {
        self.edits.lost_gates <= EDITED_GATES || self.lost_share() <= EDITED_SHARE
    }

    /// Whether any gate of this kind was added, removed or touched.
    fn touches(&self, kind: CellKind) -> bool {
        let edits = &self.edits;
        let mut ours = edits.added.iter().chain(&edits.changed).chain(edits.rewired.iter().map(|(gate, _)| gate));
        ours.any(|&gate| self.design.netlist.cell_of(gate).kind() == kind) || self.lost(kind)
    }

    fn lost(&self, kind: CellKind) -> bool {
        self.edits.removed.iter().any(|&gate| self.wiring.netlist().cell_of(gate).kind() == kind)
    }

    fn summary(&self) -> String {
        let (edits, [added_ports, removed_ports]) = (&self.edits, &self.ports.unpaired);
        let parts = [
            (edits.added.len(), "gate", "added"),
            (edits.changed.len(), "gate", "changed"),
            (edits.rewired.len(), "gate", "rewired"),
            (edits.removed.len(), "gate", "removed"),
            (edits.rewired_outputs.len(), "output", "rewired"),
            (added_ports.len(), "port bit", "added"),
            (removed_ports.len(), "port bit", "removed"),
        ];
        let said = parts.into_iter().filter(|(count, ..)| *count > 0);
        format!(
            "against the golden netlist, {}",
            said.map(|(count, noun, verb)| format!("{} {verb}", counted(count, noun))).join(", ")
        )
    }

    fn decide(&self, seed: u64) -> (Function, Judgement) {
        let unsure = |reason: &str, found| Judgement::new(Verdict::Inconclusive, reason, found);
        let edited = |verdict| Judgement::new(verdict, self.summary(), suspects::of_edits(self.design, &self.edits));
        let ports_differ = self.ports.unpaired.iter().any(|names| !names.is_empty());
        if self.ports.are_unrelated() {
            let reason = "it shares too few ports with the golden netlist to be the same design";
            return (Function::NotCompared, unsure(reason, Vec::new()));
        }
        if self.edits.is_empty() && !ports_differ {
            let reason = "it matches the golden netlist gate for gate, buffers and pairs of inverters apart";
            return (Function::Same, Judgement::new(Verdict::Clear, reason, Vec::new()));
        }
        let gains_logic = self.edits.novel.iter().any(|&gate| self.design.computes(gate));
        if gains_logic && self.edits.lost_gates == 0 || ports_differ && self.is_edited() {
            return (Function::NotCompared, edited(Verdict::Suspect));
        }
        if self.lost(CellKind::Opaque)
            || self.edits.added.iter().any(|&gate| self.design.netlist.cell_of(gate).opaque.is_some())
        {
            return (
                Function::Unknown,
                unsure("its opaque cells do not pair up with the golden netlist's", Vec::new()),
            );
        }

        let (pair, twins) = (self.pair(), self.twins());
        let keeps_state = twins.len() == pair.reference.logic().storage().len();
        let by_structure = (keeps_state && self.is_edited()).then(|| compare(pair, Some(&twins), seed));
        let differs_in_place = by_structure.as_ref().is_some_and(|found| found.likeness == Likeness::Different);
        let comparison = match by_structure {
            Some(found)
                if found.likeness == Likeness::Same
                    || pair.design.logic().elements().next().is_none() && twins.is_empty() =>
            {
                found
            }
            _ => compare(pair, None, seed),
        };
        let unused = self.unused_logic(&comparison);
        let located = || match self.is_edited() {
            true => suspects::of_edits(self.design, &self.edits),
            false => suspects::of_comparison(self.design, &comparison, &unused),
        };
        match comparison.likeness {
            Likeness::Same => {
                let has_extra = !unused.is_empty() || !comparison.extra_bits.is_empty() || ports_differ;
                let judgement = if has_extra {
                    unsure(
                        "it computes what the golden netlist does, but has logic, stored bits or ports besides",
                        located(),
                    )
                } else if self.touches(CellKind::Tristate) {
                    unsure(
                        "its tristate drivers differ from the golden netlist's, and floating is not compared",
                        Vec::new(),
                    )
                } else if self.edits.added.is_empty() && self.edits.changed.is_empty() {
                    let edited = edited(Verdict::Inconclusive);
                    Judgement { reason: format!("{}, though no output changes", edited.reason), ..edited }
                } else {
                    Judgement::new(
                        Verdict::Clear,
                        "it is restructured, but proved to compute what the golden netlist does",
                        Vec::new(),
                    )
                };
                (Function::Same, judgement)
            }
            Likeness::Different if self.wiring.netlist().has_unknowns() && self.edits.lost_gates > 0 => {
                let reason = "its logic differs, but perhaps only where the golden netlist leaves values open with `x`";
                (Function::Unknown, unsure(reason, if self.is_edited() { located() } else { Vec::new() }))
            }
            _ if differs_in_place => (Function::Different, edited(Verdict::Suspect)),
            Likeness::Different => match self.confirm(&comparison, located(), seed) {
                Some(how) => {
                    let reason = format!("it is restructured, and an output differs from the golden netlist's {how}");
                    (Function::Different, Judgement::new(Verdict::Suspect, reason, located()))
                }
                None => {
                    let reason = "it is restructured, and could be neither proved equal to the golden netlist nor made to differ from it";
                    (Function::Unknown, unsure(reason, located()))
                }
            },
            Likeness::Unknown => (
                Function::Unknown,
                unsure("it is restructured, and too hard to prove equal to the golden netlist", Vec::new()),
            ),
        }
    }

    /// Gates that reach no output and have no equal: all that a Trojan needs if it leaks through the supply.
    fn unused_logic(&self, comparison: &Comparison) -> Vec<GateId> {
        let (design, logic) = (self.design, self.design.circuit.logic());
        let watched = design.netlist.outputs().chain(design.opaque_gates().flat_map(|gate| design.read_by(gate)));
        let used = logic.influence(watched.map(|net| logic.net(net)));
        let is_unused = |net| {
            let node = logic.net(net).node();
            !used[node] && comparison.kinship[node] != Kinship::Same
        };
        self.edits
            .added
            .iter()
            .copied()
            .filter(|&gate| design.computes(gate) && design.driven_by(gate).all(is_unused))
            .collect()
    }

    /// A difference in some state of the stored bits may never come about, so an input sequence must show it.
    fn confirm(&self, comparison: &Comparison, suspects: Vec<Suspect>, seed: u64) -> Option<String> {
        let pair = self.pair();
        if self.design.opaque_gates().next().is_some() || !comparison.state_corresponds && !agree_from_reset(pair, seed)
        {
            return None;
        }
        let aimed = suspects.into_iter().next().map(|suspect| Surroundings::new(self.design, seed).dissect(suspect));
        let design = &with_host_controls(self.design, aimed.iter().flat_map(|anatomy| &anatomy.triggers));
        let triggers = aimed.iter().flat_map(|anatomy| anatomy.triggers.first()).map(|&(on, _)| Some(on));
        triggers.chain([None]).find_map(|trigger| {
            let question = Question {
                trigger,
                own_bits: &comparison.extra_bits,
                twins: &comparison.twins,
                firing_is_enough: false,
            };
            let Answer::Fired(witness) = fire(Pair { design, ..pair }, &question, Bound::default(), seed) else {
                return None;
            };
            let cycle = witness.change?.cycle;
            Some(format!(
                "in cycle {cycle} of a sequence {}",
                if witness.through_scan { "that uses the scan chain" } else { "from reset" }
            ))
        })
    }
}
