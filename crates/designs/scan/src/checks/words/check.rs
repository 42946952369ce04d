//! The check itself, for RTL and for netlists.

use super::candidates::Candidate as Piece;
use super::examine::examine;
use super::ranking::{Item, rank};
use super::sieve::{Sieved, sieve};
use crate::candidate::Candidate;
use crate::checks::contract::{Assessment, Check, Context, Ranking, Share};

const SHARE: Share = Share { to_accuse: 0.02, to_review: 0.026 };

pub(crate) struct WordLevelModel {
    /// A model of the user's own judges alone.
    pub is_replaced: bool,
}

impl Check for WordLevelModel {
    fn run<'a>(&'a self, context: Context<'a>) -> Option<Assessment<'a>> {
        if self.is_replaced {
            return None;
        }
        let view = context.words();
        let model = view.model();
        let Sieved { anchors, size } = sieve(&view.analysis, model);
        let measured = examine(&view.analysis, anchors, |signal| view.place(signal));
        let described = |Item { measured, score, p_value }| {
            let piece = Piece::new(&view.analysis, measured.anchor)?;
            let candidate = view.described(&piece, Some(&measured.features));
            Some(Candidate { score: Some(score), p_value: Some(p_value), ..candidate })
        };
        let items = rank(&measured, size, model, |signal| view.place(signal).0);
        let mut candidates: Vec<_> = items.into_iter().filter_map(described).collect();
        candidates.retain(|candidate| candidate.in_words.is_some() || !candidate.gates.is_empty());
        Some(Assessment::Ranked(Ranking {
            candidates,
            doubt: None,
            provenance: model.provenance.clone(),
            share: Some(SHARE),
        }))
    }
}
