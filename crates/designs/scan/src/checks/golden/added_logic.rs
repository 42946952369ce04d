//! The logic of a design that is proved the same and that the golden one has no equal of.

use foldhash::HashSet;
use laocoon_netlist::GateId;
use laocoon_prove::{Comparison, NodeMatch};

use crate::candidate::Candidate;
use crate::design::Design;

/// Restructuring leaves up to half of the host's gates with no equal, and nearly all of a Trojan's have none.
const ADDED_SHARE: f64 = 0.8;

/// Of the gates that compute, or in RTL of the cells that they come from: those with no equal, and the others.
#[derive(Default)]
pub(crate) struct AddedLogic {
    gates: [HashSet<GateId>; 2],
    cells: [HashSet<usize>; 2],
}

impl AddedLogic {
    pub(super) fn new(design: &Design, comparison: &Comparison) -> Self {
        let logic = design.circuit.logic();
        let mut this = Self::default();
        for gate in design.netlist.gates().filter(|&gate| design.computes(gate)) {
            let has_equal =
                design.driven_by(gate).any(|net| comparison.node_matches[logic.net(net).node()] == NodeMatch::Same);
            this.gates[usize::from(has_equal)].insert(gate);
            this.cells[usize::from(has_equal)].extend(design.netlist.word_cell(gate));
        }
        this
    }

    pub fn is_empty(&self) -> bool {
        self.gates[0].is_empty()
    }

    pub fn holds(&self, candidate: &Candidate) -> bool {
        let [added, kept] = [0, 1].map(|kind| match &candidate.in_words {
            Some(words) => words.cells.iter().filter(|cell| self.cells[kind].contains(cell)).count(),
            None => candidate.gates.iter().filter(|(gate, _)| self.gates[kind].contains(gate)).count(),
        });
        added > 0 && added as f64 >= ADDED_SHARE * (added + kept) as f64
    }
}
