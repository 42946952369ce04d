//! A design against a trusted netlist of it: first gate by gate and then, if that leaves doubt, by function.

use std::sync::OnceLock;

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_core::Verdict;
use laocoon_logic::{Circuit, Connectivity, Logic};
use laocoon_netlist::{CellKind, Direction, GateId, Netlist};
use laocoon_prove::{
    Answer, Bound, Comparison, Equivalence, NodeMatch, Pair, Ports, Question, Twin, agree_from_reset, compare, fire,
};

use super::candidates;
use super::cell_graph::CellGraph;
use super::edits::Edits;
use super::ports::PortPairs;
use crate::candidate::Candidate;
use crate::checks::contract::Decision;
use crate::describe::Describer;
use crate::design::{Design, port_bits};
use crate::diagnostics::{EditCounts, ScanReason};
use crate::proof::{Reference, with_host_controls};
use crate::result::{Change, Difference, Differences, Function};

/// A design that has lost more of the golden gates than both of these is restructured, not edited.
const EDITED_GATES: usize = 4;
const EDITED_SHARE: f64 = 0.01;
/// With more lost than this, the lists of gates are mostly chance.
const LISTED_SHARE: f64 = 0.2;

pub(super) struct Golden<'a> {
    design: &'a Design<'a>,
    wiring: Connectivity<'a>,
    ports: PortPairs,
    edits: Edits,
    /// Made only if functions are compared.
    reference: OnceLock<(Circuit, Ports)>,
}

impl<'a> Golden<'a> {
    pub fn new(design: &'a Design<'a>, trusted: &'a Netlist) -> Self {
        let wiring = Connectivity::new(trusted);
        let ports = PortPairs::new([design.netlist, trusted]);
        let (ours, theirs) =
            rayon::join(|| CellGraph::new(&design.wiring, &ports, 0), || CellGraph::new(&wiring, &ports, 1));
        let edits = Edits::new([&ours, &theirs], &ports);
        drop((ours, theirs));
        Self { design, wiring, ports, edits, reference: OnceLock::new() }
    }

    pub fn differences(&self, function: Function) -> Differences {
        let design = self.design.netlist;
        let golden = self.wiring.netlist();
        let edits = &self.edits;
        let difference = |netlist: &Netlist, change, gate| Difference {
            change,
            name: netlist.gate_path(gate),
            cell: netlist.cell_of(gate).name.clone(),
            location: netlist.gate_location(gate),
        };
        let mut gates = Vec::new();
        let mut rewired_outputs = Vec::new();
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
        Differences { function, matched_share, gates, added_ports, removed_ports, rewired_outputs }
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

    fn edit_counts(&self) -> EditCounts {
        let [added_ports, removed_ports] = &self.ports.unpaired;
        EditCounts {
            added: self.edits.added.len(),
            changed: self.edits.changed.len(),
            rewired: self.edits.rewired.len(),
            removed: self.edits.removed.len(),
            rewired_outputs: self.edits.rewired_outputs.len(),
            added_port_bits: added_ports.len(),
            removed_port_bits: removed_ports.len(),
        }
    }

    fn ports_differ(&self) -> bool {
        self.ports.unpaired.iter().any(|names| !names.is_empty())
    }

    fn edited_gates(&self) -> Vec<Candidate> {
        candidates::of_edits(self.design, &self.edits)
    }

    fn suspect_edits(&self) -> Decision {
        suspect(ScanReason::DiffersFromGolden(self.edit_counts()), self.edited_gates())
    }

    pub fn decide(&self, seed: u64) -> (Function, Decision) {
        if self.ports.are_unrelated() {
            return (Function::NotCompared, inconclusive(ScanReason::GoldenUnrelated, Vec::new()));
        }
        if self.edits.is_empty() && !self.ports_differ() {
            return (Function::Same, clear(ScanReason::MatchesGolden));
        }
        let gains_logic = self.edits.novel.iter().any(|&gate| self.design.computes(gate));
        if gains_logic && self.edits.lost_gates == 0 || self.ports_differ() && self.is_edited() {
            return (Function::NotCompared, self.suspect_edits());
        }
        let gains_opaque = self.edits.added.iter().any(|&gate| self.design.netlist.cell_of(gate).opaque.is_some());
        if gains_opaque || self.lost(CellKind::Opaque) {
            return (Function::Unknown, inconclusive(ScanReason::OpaqueCellsUnpaired, Vec::new()));
        }
        self.decide_by_function(seed)
    }

    /// Also returns whether the two differ when their state bits are paired as the matching has them.
    fn compare_functions(&self, seed: u64) -> (Comparison, bool) {
        let pair = self.pair();
        let twins = self.twins();
        let keeps_state = twins.len() == pair.reference.logic().storage().len();
        let mut differs_in_place = false;
        if keeps_state && self.is_edited() {
            let comparison = compare(pair, Some(&twins), seed);
            differs_in_place = comparison.equivalence == Equivalence::Different;
            let is_combinational = pair.design.logic().elements().next().is_none() && twins.is_empty();
            if comparison.equivalence == Equivalence::Same || is_combinational {
                return (comparison, differs_in_place);
            }
        }
        (compare(pair, None, seed), differs_in_place)
    }

    fn decide_by_function(&self, seed: u64) -> (Function, Decision) {
        let (comparison, differs_in_place) = self.compare_functions(seed);
        let unused = self.unused_logic(&comparison);
        let located = || {
            if self.is_edited() {
                self.edited_gates()
            } else {
                candidates::of_comparison(self.design, &comparison, &unused)
            }
        };
        match comparison.equivalence {
            Equivalence::Same => {
                let decision = if !unused.is_empty() || !comparison.extra_bits.is_empty() || self.ports_differ() {
                    inconclusive(ScanReason::ExtraLogic, located())
                } else if self.touches(CellKind::Tristate) {
                    inconclusive(ScanReason::TristateDriversDiffer, Vec::new())
                } else if self.edits.added.is_empty() && self.edits.changed.is_empty() {
                    inconclusive(ScanReason::EditsChangeNoOutput(self.edit_counts()), self.edited_gates())
                } else {
                    clear(ScanReason::EquivalentToGolden)
                };
                (Function::Same, decision)
            }
            Equivalence::Different if self.wiring.netlist().has_unknowns() && self.edits.lost_gates > 0 => {
                let candidates = if self.is_edited() { located() } else { Vec::new() };
                (Function::Unknown, inconclusive(ScanReason::GoldenHasUnknowns, candidates))
            }
            _ if differs_in_place => (Function::Different, self.suspect_edits()),
            Equivalence::Different => match self.confirm(&comparison, located(), seed) {
                Some(reason) => (Function::Different, suspect(reason, located())),
                None => (Function::Unknown, inconclusive(ScanReason::DifferenceUnconfirmed, located())),
            },
            Equivalence::Unknown => (Function::Unknown, inconclusive(ScanReason::EquivalenceTooHard, Vec::new())),
        }
    }

    /// Gates that reach no output and have no equal: all that a Trojan needs if it leaks through the supply.
    fn unused_logic(&self, comparison: &Comparison) -> Vec<GateId> {
        let design = self.design;
        let logic = self.design.circuit.logic();
        let watched = design.netlist.outputs().chain(design.opaque_gates().flat_map(|gate| design.read_by(gate)));
        let used = logic.influence(watched.map(|net| logic.net(net)));
        let is_unused = |net| {
            let node = logic.net(net).node();
            !used[node] && comparison.node_matches[node] != NodeMatch::Same
        };
        self.edits
            .added
            .iter()
            .copied()
            .filter(|&gate| design.computes(gate) && design.driven_by(gate).all(is_unused))
            .collect()
    }

    /// A difference in some state of the stored bits may never come about, so an input sequence must show it.
    fn confirm(&self, comparison: &Comparison, located: Vec<Candidate>, seed: u64) -> Option<ScanReason> {
        let pair = self.pair();
        if self.design.opaque_gates().next().is_some() || !comparison.state_corresponds && !agree_from_reset(pair, seed)
        {
            return None;
        }
        let aimed = located.into_iter().next().map(|candidate| Describer::new(self.design, seed).describe(candidate));
        let design = &with_host_controls(self.design, aimed.iter().flat_map(|described| &described.triggers));
        let triggers = aimed.iter().flat_map(|described| described.triggers.first()).map(|&(on, _)| Some(on));
        triggers.chain([None]).find_map(|trigger| {
            let question =
                Question { trigger, own_bits: &comparison.extra_bits, twins: &comparison.twins, ..Question::default() };
            let Answer::Fired(witness) = fire(Pair { design, ..pair }, &question, Bound::default(), seed) else {
                return None;
            };
            Some(ScanReason::OutputDiffersFromGolden {
                cycle: witness.change?.cycle,
                through_scan: witness.through_scan,
            })
        })
    }
}

impl Reference for Golden<'_> {
    /// The pins of opaque cells count as ports.
    fn pair(&self) -> Pair<'_> {
        let (reference, ports) = self.reference.get_or_init(|| {
            let design = self.design.netlist;
            let golden = self.wiring.netlist();
            let logic = Logic::new(&self.wiring);
            let mut inputs = vec![None; logic.inputs().len()];
            for &[ours, theirs] in self.ports.inputs.iter() {
                inputs[theirs] = Some(ours);
            }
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
            for scan in controls.scan_enables.iter_mut() {
                scan.chains.clear();
            }
            (Circuit::with_controls(logic, controls), Ports { inputs, outputs })
        });
        Pair { design: &self.design.circuit, reference, ports }
    }

    fn output_names(&self) -> Vec<String> {
        let names = port_bits(self.design.netlist, Direction::Input);
        self.ports.outputs.iter().map(|&[ours, _]| names[ours].clone()).collect()
    }

    fn twins(&self) -> Vec<Twin> {
        let pair = self.pair();
        let [ours, theirs] = [pair.design, pair.reference].map(|circuit| {
            circuit.logic().storage().iter().enumerate().map(|(index, bit)| (bit.gate, index)).into_group_map()
        });
        let bits = self.edits.pairs.iter().filter_map(|[a, b]| Some(ours.get(a)?.iter().zip(theirs.get(b)?)));
        bits.flatten().map(|(&design, &reference)| Twin { design, reference, inverted: false }).collect()
    }
}

fn clear(reason: ScanReason) -> Decision {
    Decision { verdict: Verdict::Clear, reason, candidates: Vec::new() }
}

fn suspect(reason: ScanReason, candidates: Vec<Candidate>) -> Decision {
    Decision { verdict: Verdict::Suspect, reason, candidates }
}

fn inconclusive(reason: ScanReason, candidates: Vec<Candidate>) -> Decision {
    Decision { verdict: Verdict::Inconclusive, reason, candidates }
}
