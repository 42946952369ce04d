//! The verdict on a design that does not match the golden one gate for gate.

use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::{CellKind, GateId};
use laocoon_prove::{
    Comparison, Divergence, Equivalence, NodeMatch, Pair, compare_in_place, compare_knowing, diverge, diverge_at_once,
    locate,
};

use super::added_logic::AddedLogic;
use super::candidates;
use super::comparison::{Golden, Outcome};
use super::reasons::GoldenReason;
use crate::candidate::Candidate;
use crate::describe::Describer;
use crate::diagnostics::ScanReason;
use crate::proof::with_host_controls;
use crate::result::Function;

impl Golden<'_> {
    pub(super) fn decide_by_function(&self, seed: u64) -> Outcome {
        let reference = self.reference();
        let pair = reference.pair();
        if !reference.boxes_pair_up {
            return Outcome::inconclusive(Function::Unknown, ScanReason::OpaqueCellsUnpaired, Vec::new());
        }
        // A netlist that is read through words has lost the places of its `x`, which read as 0.
        let hides_unknowns = reference.netlist.has_unknowns()
            && reference.netlist.any_flat_words().is_some()
            && reference.netlist.words().is_none()
            && reference.knowledge.unknown_inputs.is_empty();
        let outer = Pair { ports: &reference.outer_ports, ..pair };
        if !hides_unknowns && let Some(divergence) = diverge_at_once(outer, &reference.knowledge, seed) {
            return if self.is_edited() {
                Outcome::suspect(Function::Different, self.edits_reason(), self.edited_gates())
            } else {
                self.diverged(divergence, &locate(pair, &reference.knowledge, seed))
            };
        }

        let in_place = self.compare_in_place(seed);
        let differs_in_place = in_place.as_ref().is_some_and(|comparison| !comparison.differing.is_empty());
        let is_combinational =
            [pair.design, pair.reference].iter().all(|circuit| circuit.logic().elements().next().is_none());
        let comparison = match in_place {
            Some(comparison) if comparison.equivalence == Equivalence::Same || is_combinational => comparison,
            _ => compare_knowing(pair, &reference.knowledge, seed),
        };
        let left = || reference.signals(&comparison.remaining);
        let unknown =
            |reason: GoldenReason, candidates| Outcome::inconclusive(Function::Unknown, reason.into(), candidates);
        match comparison.equivalence {
            Equivalence::Same => self.same_function(&comparison),
            Equivalence::Different if hides_unknowns && self.edits.lost_gates > 0 => {
                let candidates = if self.is_edited() { self.edited_gates() } else { Vec::new() };
                Outcome::inconclusive(Function::Unknown, ScanReason::GoldenHasUnknowns, candidates)
            }
            _ if differs_in_place => Outcome::suspect(Function::Different, self.edits_reason(), self.edited_gates()),
            Equivalence::Different
                if comparison.remaining.is_empty() && !comparison.contradicted_initial_values.is_empty() =>
            {
                let registers = reference.registers(&comparison.contradicted_initial_values);
                unknown(GoldenReason::InitialValuesDiffer { registers }, Vec::new())
            }
            Equivalence::Different => match self.confirm(&comparison, seed) {
                Some(divergence) => self.diverged(divergence, &comparison),
                None => unknown(GoldenReason::DifferenceUnconfirmed(left()), self.located(&comparison)),
            },
            Equivalence::Unknown => match self.confirm(&comparison, seed) {
                Some(divergence) => self.diverged(divergence, &comparison),
                None => unknown(GoldenReason::EquivalenceTooHard(left()), Vec::new()),
            },
        }
    }

    /// With the stored bits paired as the matching has them, if the design is only edited and has them all.
    fn compare_in_place(&self, seed: u64) -> Option<Comparison> {
        let reference = self.reference();
        let mut knowledge = reference.knowledge.clone();
        knowledge.twins = reference.matched_twins();
        if self.is_edited() && knowledge.twins.len() == reference.pair().reference.logic().storage().len() {
            Some(compare_in_place(reference.pair(), &knowledge, seed))
        } else {
            None
        }
    }

    fn diverged(&self, Divergence { cycle, through_scan }: Divergence, comparison: &Comparison) -> Outcome {
        let reason = ScanReason::OutputDiffersFromGolden { cycle, through_scan };
        Outcome::suspect(Function::Different, reason, self.located(comparison))
    }

    fn located(&self, comparison: &Comparison) -> Vec<Candidate> {
        if self.is_edited() {
            self.edited_gates()
        } else {
            candidates::of_comparison(self.design, comparison, &self.unused_logic(comparison))
        }
    }

    /// A difference in some state of the stored bits may never come about, so an input sequence must show it.
    fn confirm(&self, comparison: &Comparison, seed: u64) -> Option<Divergence> {
        let reference = self.reference();
        let aimed = self.located(comparison).into_iter().next();
        let aimed = aimed.map(|candidate| Describer::new(self.design, seed).describe(candidate));
        let design = &with_host_controls(self.design, aimed.iter().flat_map(|described| &described.triggers));
        let triggers = aimed.iter().flat_map(|described| described.triggers.first()).map(|&(on, _)| on).collect_vec();
        diverge(
            Pair { design, ports: &reference.outer_ports, ..reference.pair() },
            &reference.knowledge,
            comparison,
            &triggers,
            seed,
        )
    }

    fn same_function(&self, comparison: &Comparison) -> Outcome {
        let reference = self.reference();
        let doubt = |reason: ScanReason, candidates| Outcome::inconclusive(Function::Same, reason, candidates);
        let storage = self.design.circuit.logic().storage();
        // A latch that carries a scan chain from one clock to another serves nothing else.
        let is_lock_up = |gate: GateId| {
            self.scan.gates.contains(&gate) && self.design.netlist.cell_of(gate).kind() == CellKind::Latch
        };
        let has_extra_bits = comparison.extra_bits.iter().any(|&bit| !is_lock_up(storage[bit].gate));
        let is_synthesised = reference.netlist.words().is_some() && self.design.netlist.words().is_none()
            || !reference.knowledge.unknown_inputs.is_empty() && self.edits.lost_gates > 0;
        let only_loses = self.edits.added.is_empty() && self.edits.changed.is_empty() && !self.edits.is_empty();
        if has_extra_bits
            || !comparison.extra_loops.is_empty()
            || !self.unused_logic(comparison).is_empty()
            || self.ports_differ()
        {
            doubt(ScanReason::ExtraLogic, self.located(comparison))
        } else if !comparison.filled_unknowns.is_empty() {
            doubt(GoldenReason::FillsUnknowns(reference.signals(&comparison.filled_unknowns)).into(), Vec::new())
        } else if self.touches(CellKind::Tristate) {
            doubt(ScanReason::TristateDriversDiffer, Vec::new())
        } else if only_loses && !is_synthesised && comparison.twins.iter().all(|twin| !twin.inverted) {
            doubt(ScanReason::EditsChangeNoOutput(self.edit_counts()), self.edited_gates())
        } else {
            let reason = self.with_allowances(&comparison.lost_initial_values, ScanReason::EquivalentToGolden);
            self.clear_unless_loaded(reason, AddedLogic::new(self.design, comparison))
        }
    }

    /// Gates that reach no output and have no equal, or that close a loop which has none: all that a Trojan needs if it
    /// leaks through the supply.
    fn unused_logic(&self, comparison: &Comparison) -> Vec<GateId> {
        let design = self.design;
        let logic = design.circuit.logic();
        let watched = design.netlist.outputs().chain(design.opaque_gates().flat_map(|gate| design.read_by(gate)));
        let used = logic.influence(watched.map(|net| logic.net(net)));
        let is_unused = |net| {
            let node = logic.net(net).node();
            !used[node] && comparison.node_matches[node] != NodeMatch::Same
        };
        let added = self.edits.added.iter().copied();
        let mut unused =
            added.filter(|&gate| design.computes(gate) && design.driven_by(gate).all(is_unused)).collect_vec();
        if !comparison.extra_loops.is_empty() {
            let on_loops = logic.reach(comparison.extra_loops.iter().copied());
            let is_extra = |lit: Lit| on_loops[lit.node()];
            let loops =
                design.wiring.loops().into_iter().filter(|nets| nets.iter().all(|&net| is_extra(logic.net(net))));
            unused.extend(loops.flatten().flat_map(|net| design.wiring.drivers(net)).map(|pin| pin.gate));
        }
        unused
    }
}
