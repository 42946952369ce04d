//! The candidates whose triggers a set of tests never turned on, ranked by the word-level model.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::Lit;
use rayon::prelude::*;

use super::candidates::{Anchor, Candidate as Piece, Site, anchors};
use super::examine::examine;
use super::features::Features;
use super::graph::Kind;
use super::ranking::rank;
use super::view::WordView;
use crate::candidate::Candidate;

pub struct Dormant {
    anchor: Anchor,
    /// None for a condition that too much hangs on, or that is too common, for the model to judge.
    judged: Option<(f64, Features)>,
}

impl WordView<'_> {
    /// `kept` has the level of each node that the tests never changed. Each such condition that acts on logic which
    /// they did change is in one of the pieces.
    pub fn dormant(&self, kept: &[Option<bool>]) -> Vec<Dormant> {
        let analysis = &self.analysis;
        let graph = self.graph();
        let is_never = |on: Lit| kept[on.node()] == Some(on.is_inverted());
        let is_dormant = |anchor: &Anchor| {
            let Some(piece) = Piece::new(analysis, anchor.clone()) else { return false };
            let acting = piece.acting(graph).collect_vec();
            let waits = matches!(anchor, Anchor::Condition(on) if is_never(*on) && !self.is_reset_logic(on.node()));
            !piece.sites.is_empty() && (waits || !acting.is_empty() && acting.into_iter().all(is_never))
        };
        let place = |signal: usize| self.place(signal);
        let model = self.model();
        let measured = examine(analysis, anchors(analysis), place);
        let measured: Vec<_> = measured.into_par_iter().filter(|measured| is_dormant(&measured.anchor)).collect();

        // The ranking chooses well among candidates that overlap, but lists only the first few.
        let first = rank(&measured, None, model, |signal| place(signal).0);
        let scores = model.scores(measured.iter().map(|measured| &measured.features));
        let others = measured.iter().zip(scores).sorted_by(|(_, a), (_, b)| b.total_cmp(a));
        let mut listed = HashSet::default();
        let mut pieces = Vec::new();
        for (measured, score) in first.iter().map(|item| (&item.measured, item.score)).chain(others) {
            let Some(piece) = Piece::new(analysis, measured.anchor.clone()) else { continue };
            let off = piece.acting(graph).chain(piece.triggers.iter().copied()).filter(|&on| is_never(on));
            if off.map(Lit::node).any(|node| !listed.contains(&node)) {
                listed.extend(piece.own.iter().copied().chain(piece.triggers.iter().map(|on| on.node())));
                pieces.push(Dormant { anchor: piece.anchor, judged: Some((score, measured.features.clone())) });
            }
        }

        let acts = |&node: &usize| {
            let is_moving_host = |reader: usize| {
                let moves = kept[reader].is_none() || graph.kind(reader) == Kind::Output;
                moves && self.is_live(reader) && graph.signal_id(reader) != graph.signal_id(node)
            };
            graph.readers(node).any(is_moving_host)
        };
        let is_control = |&node: &usize| match graph.kind(node) {
            Kind::Register => true,
            Kind::And | Kind::Xor | Kind::Mux => graph.conditions.binary_search(&node).is_ok(),
            _ => false,
        };
        let left = (1..graph.len()).filter(|node| kept[*node].is_some() && !listed.contains(node)).filter(is_control);
        let left =
            left.filter(|&node| !self.is_reset_logic(node)).filter(acts).unique_by(|&node| graph.signal_id(node));
        let waiting = |node: usize| Anchor::Condition(Lit::of(node).inverted_if(kept[node] == Some(true)));
        pieces.extend(left.map(|node| Dormant { anchor: waiting(node), judged: None }));
        pieces
    }

    pub fn dormant_candidate(&self, Dormant { anchor, judged }: Dormant) -> Option<Candidate> {
        let piece = Piece::new(&self.analysis, anchor.clone()).or_else(|| self.bare_condition(anchor))?;
        let mut candidate = self.described(&piece, judged.as_ref().map(|(_, features)| features));
        candidate.score = judged.map(|(score, _)| score);
        Some(candidate).filter(|candidate| candidate.size() > 0)
    }

    /// The condition alone, with the gates that read it.
    fn bare_condition(&self, anchor: Anchor) -> Option<Piece> {
        let Anchor::Condition(on) = anchor else { return None };
        let readers = self.graph().readers(on.node()).filter(|&reader| self.is_live(reader));
        Some(Piece {
            anchor,
            triggers: vec![on],
            nodes: vec![on.node()],
            own: HashSet::from_iter([on.node()]),
            constants: [(on.node(), on.is_inverted())].into_iter().collect(),
            sites: readers.map(|node| Site { node, ordinary: None }).collect(),
        })
    }
}
