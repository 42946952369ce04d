//! The check itself, for RTL and for netlists.

use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::Netlist;
use laocoon_netlist::words::{self, Bit, Module};

use super::analysis::Analysis;
use super::candidates::Candidate as Piece;
use super::describe::{describe, sentences};
use super::examine::{analyse, analyse_gates, examine};
use super::gates::GateMap;
use super::model::Model;
use super::ranking::{Item, rank};
use super::sieve::{Sieved, sieve};
use super::source::Source;
use crate::candidate::{Candidate, InWords};
use crate::checks::contract::{Assessment, Check, Context, Ranking};
use crate::design::Design;
use crate::result::Finding;

pub(crate) struct WordLevelModel {
    /// A model of the user's own judges alone.
    pub is_replaced: bool,
}

impl Check for WordLevelModel {
    fn run<'a>(&'a self, context: Context<'a>) -> Option<Assessment<'a>> {
        if self.is_replaced {
            return None;
        }
        let (model, candidates) = match context.subject.rtl() {
            Some((design, module)) => (Model::for_rtl(), of_rtl(context.subject.netlist, design, module)),
            None => (Model::for_netlists(), of_netlist(context.subject.gates())),
        };
        Some(Assessment::Ranked(Ranking { candidates, doubt: None, provenance: model.provenance.clone(), weight: 1.0 }))
    }
}

fn best_items(analysis: &Analysis, model: &Model, source_of: impl Fn(usize) -> (u64, u32) + Sync) -> Vec<Item> {
    let Sieved { anchors, size } = sieve(analysis, model);
    let measured = examine(analysis, anchors, &source_of);
    rank(&measured, size, model, |signal| source_of(signal).0)
}

fn of_rtl(netlist: &Netlist, design: &words::Design, module: &Module) -> Vec<Candidate> {
    let (analysis, bits) = analyse(netlist, module);
    let source = Source::new(module, bits);
    let mut candidates = Vec::new();
    for item in best_items(&analysis, Model::for_rtl(), |signal| source.place(signal)) {
        let Some(piece) = Piece::new(&analysis, item.measured.anchor.clone()) else { continue };
        let (finding, conditions) = describe(&analysis, design, &source, &piece, &item.measured.features);
        let carriers = |on: Lit| {
            let bits = source.bits.iter().positions(move |lit| lit.node() == on.node());
            bits.map(|bit| (Bit::from_index(bit), source.bits[bit] == on)).collect()
        };
        let in_words = InWords {
            finding: Finding { score: Some(item.score), p_value: Some(item.p_value), ..finding },
            cells: item.measured.signals.iter().copied().filter(|&signal| signal < module.cells.len()).collect(),
            triggers: conditions.into_iter().map(carriers).collect(),
            drives_host: !piece.sites.is_empty(),
        };
        candidates.push(Candidate {
            score: Some(item.score),
            p_value: Some(item.p_value),
            in_words: Some(in_words),
            ..Candidate::default()
        });
    }
    candidates
}

fn of_netlist(design: &Design) -> Vec<Candidate> {
    let (analysis, values) = analyse_gates(design.netlist, &design.circuit);
    let map = GateMap::new(design, &analysis, &values);
    let mut candidates = Vec::new();
    for item in best_items(&analysis, Model::for_netlists(), |signal| (signal as u64, 0)) {
        let Some(piece) = Piece::new(&analysis, item.measured.anchor.clone()) else { continue };
        candidates.push(Candidate {
            gates: map.gates(&piece).into_iter().map(|gate| (gate, None)).collect(),
            score: Some(item.score),
            p_value: Some(item.p_value),
            evidence: sentences(&item.measured.features),
            ..Candidate::default()
        });
    }
    candidates.retain(|candidate| !candidate.gates.is_empty());
    candidates
}
