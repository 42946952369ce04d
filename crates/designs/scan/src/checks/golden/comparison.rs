//! A design against a trusted netlist of it: first gate by gate and then, if that leaves doubt, by function.

use std::sync::OnceLock;

use itertools::Itertools;
use laocoon_core::Verdict;
use laocoon_logic::Connectivity;
use laocoon_netlist::{CellKind, Direction, GateId, Netlist};
use laocoon_prove::{Pair, Twin};

use super::added_logic::AddedLogic;
use super::candidates;
use super::cell_graph::CellGraph;
use super::edits::Edits;
use super::loads::Loads;
use super::ports::PortPairs;
use super::reasons::GoldenReason;
use super::reference::Reference;
use super::scan_chains::AddedScan;
use super::supplies::{odd_supply, supply_ports};
use crate::candidate::Candidate;
use crate::checks::contract::Decision;
use crate::design::{Design, port_bits};
use crate::diagnostics::{EditCounts, ScanReason};
use crate::proof;
use crate::result::{Change, Difference, Differences, Function};

/// A design that has lost more of the golden gates than both of these is restructured, not edited.
const EDITED_GATES: usize = 4;
const EDITED_SHARE: f64 = 0.01;
/// With more lost than this, the lists of gates are mostly chance.
const LISTED_SHARE: f64 = 0.2;

pub(super) struct Golden<'a> {
    pub design: &'a Design<'a>,
    wiring: Connectivity<'a>,
    ports: PortPairs,
    pub edits: Edits,
    pub scan: AddedScan,
    /// The design's idle gates, if it has clearly more than the golden netlist, and how many more.
    added_load: Option<(usize, Vec<GateId>)>,
    /// Made only if functions are compared.
    reference: OnceLock<Reference<'a>>,
}

pub(super) struct Outcome {
    pub function: Function,
    pub decision: Decision,
    pub added: AddedLogic,
}

impl Outcome {
    pub fn suspect(function: Function, reason: ScanReason, candidates: Vec<Candidate>) -> Self {
        Self {
            function,
            decision: Decision { verdict: Verdict::Suspect, reason, candidates },
            added: AddedLogic::default(),
        }
    }

    pub fn inconclusive(function: Function, reason: ScanReason, candidates: Vec<Candidate>) -> Self {
        Self {
            function,
            decision: Decision { verdict: Verdict::Inconclusive, reason, candidates },
            added: AddedLogic::default(),
        }
    }
}

impl<'a> Golden<'a> {
    pub fn new(design: &'a Design<'a>, trusted: &'a Netlist) -> Self {
        let wiring = Connectivity::new(trusted);
        let ports = PortPairs::new([design.netlist, trusted], [&design.wiring, &wiring].map(supply_ports));
        let scan = AddedScan::find(design, &wiring, &ports);
        let graph = |wiring, side| {
            let graph = CellGraph::new(wiring, &ports, side);
            let loads = Loads::new(&graph);
            (graph, loads)
        };
        let (ours, theirs) = rayon::join(|| graph(&design.wiring, 0), || graph(&wiring, 1));
        let edits = Edits::new([&ours.0, &theirs.0], &ports);
        let added_load = ours.1.beyond(&theirs.1, design.netlist.gates().len());
        drop((ours.0, theirs));
        Self { design, wiring, ports, edits, scan, added_load, reference: OnceLock::new() }
    }

    pub fn reference(&self) -> &Reference<'a> {
        self.reference.get_or_init(|| {
            Reference::new(self.design, self.wiring.netlist(), &self.ports, &self.edits.pairs, &self.scan)
        })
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

    pub fn is_edited(&self) -> bool {
        self.edits.lost_gates <= EDITED_GATES || self.lost_share() <= EDITED_SHARE
    }

    /// Whether any gate of this kind was added, removed or touched.
    pub fn touches(&self, kind: CellKind) -> bool {
        let edits = &self.edits;
        let mut ours = edits.added.iter().chain(&edits.changed).chain(edits.rewired.iter().map(|(gate, _)| gate));
        ours.any(|&gate| self.design.netlist.cell_of(gate).kind() == kind) || self.lost(kind)
    }

    fn lost(&self, kind: CellKind) -> bool {
        self.edits.removed.iter().any(|&gate| self.wiring.netlist().cell_of(gate).kind() == kind)
    }

    pub fn edit_counts(&self) -> EditCounts {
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

    /// But for those of added scan chains.
    pub fn ports_differ(&self) -> bool {
        let [added, removed] = &self.ports.unpaired;
        if added.is_empty() || !removed.is_empty() {
            return !removed.is_empty();
        }
        let [inputs, outputs] =
            [Direction::Output, Direction::Input].map(|except| port_bits(self.design.netlist, except));
        let of_scan = self
            .scan
            .inputs
            .iter()
            .map(|&input| &inputs[input])
            .chain(self.scan.outputs.iter().map(|&output| &outputs[output]));
        let of_scan = of_scan.collect_vec();
        added.iter().any(|name| !of_scan.contains(&name))
    }

    pub fn edited_gates(&self) -> Vec<Candidate> {
        candidates::of_edits(self.design, &self.edits)
    }

    pub fn edits_reason(&self) -> ScanReason {
        ScanReason::DiffersFromGolden(self.edit_counts())
    }

    pub fn is_gate_for_gate(&self) -> bool {
        self.edits.is_empty() && !self.ports_differ()
    }

    pub fn decide(&self, seed: u64) -> Outcome {
        if self.ports.are_unrelated() && self.ports_differ() || self.ports.outputs.is_empty() {
            return Outcome::inconclusive(Function::NotCompared, ScanReason::GoldenUnrelated, Vec::new());
        }
        if self.is_gate_for_gate() {
            return self.gate_for_gate();
        }
        let gains_logic = self.edits.novel.iter().any(|&gate| self.design.computes(gate));
        let gains_only = gains_logic && self.edits.lost_gates == 0 && self.scan.enables.is_empty();
        if gains_only || self.ports_differ() && self.is_edited() {
            return Outcome::suspect(Function::NotCompared, self.edits_reason(), self.edited_gates());
        }
        self.decide_by_function(seed)
    }

    /// A netlist's `init` attributes are no part of its gates.
    fn gate_for_gate(&self) -> Outcome {
        let netlists = [self.design.netlist, self.wiring.netlist()];
        let mut lost = Vec::new();
        if netlists.iter().flat_map(|netlist| netlist.initial_values()).any(|&(_, value)| value) {
            let reference = self.reference();
            let mut differing = Vec::new();
            for twin in reference.matched_twins() {
                match [
                    reference.knowledge.initial_value(0, twin.design),
                    reference.knowledge.initial_value(1, twin.reference),
                ] {
                    [None, Some(true)] => lost.push(twin.reference),
                    [Some(ours), theirs] if ours != theirs.unwrap_or(false) => differing.push(twin.reference),
                    _ => {}
                }
            }
            if !differing.is_empty() {
                let reason = GoldenReason::InitialValuesDiffer { registers: reference.registers(&differing) };
                return Outcome::inconclusive(Function::Unknown, reason.into(), Vec::new());
            }
        }
        self.clear_unless_loaded(self.with_allowances(&lost, ScanReason::MatchesGolden), AddedLogic::default())
    }

    /// `otherwise`, unless scan was added or these stored bits of the golden design lost their initial values.
    pub fn with_allowances(&self, lost: &[usize], otherwise: ScanReason) -> ScanReason {
        if lost.is_empty() && self.scan.enables.is_empty() {
            return otherwise;
        }
        let inputs = port_bits(self.design.netlist, Direction::Output);
        let scan_enables = self.scan.enables.iter().map(|&(input, _)| inputs[input].clone()).collect();
        GoldenReason::EquivalentWithAllowances { scan_enables, lost_initial_values: self.reference().registers(lost) }
            .into()
    }

    /// For a design with the golden one's function: what is left to differ is how its gates draw power.
    pub fn clear_unless_loaded(&self, reason: ScanReason, added: AddedLogic) -> Outcome {
        let doubt = |reason: GoldenReason, gates: &[GateId]| {
            let candidate = Candidate {
                gates: gates.iter().map(|&gate| (gate, None)).collect(),
                evidence: vec![reason.to_string()],
                ..Candidate::default()
            };
            Outcome::inconclusive(Function::Same, reason.into(), vec![candidate])
        };
        if let Some((gate, reason)) = odd_supply([&self.design.wiring, &self.wiring], &self.edits.pairs) {
            return doubt(reason, &[gate]);
        }
        if let Some((surplus, gates)) = &self.added_load {
            return doubt(GoldenReason::AddedLoad { gates: *surplus }, gates);
        }
        Outcome {
            function: Function::Same,
            decision: Decision { verdict: Verdict::Clear, reason, candidates: Vec::new() },
            added,
        }
    }
}

impl proof::Reference for Golden<'_> {
    fn pair(&self) -> Pair<'_> {
        self.reference().pair()
    }

    fn output_names(&self) -> Vec<String> {
        self.reference().output_names.clone()
    }

    fn twins(&self) -> Vec<Twin> {
        self.reference().matched_twins()
    }
}
