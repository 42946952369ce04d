//! The features that depend on a design's other candidates, and on its instances.

use itertools::Itertools;

use super::super::candidates::Anchor;
use super::table::Features;

/// A candidate without its nodes, which can be found again from its anchor.
#[derive(Clone)]
pub struct Measured {
    pub anchor: Anchor,
    /// The words that it has, or acts on.
    pub signals: Vec<usize>,
    pub features: Features,
}

impl Measured {
    /// The same for candidates that are built alike.
    fn shape(&self) -> [u32; 5] {
        let own = &self.features;
        [own.words, own.sites, own.widest_comparison, own.register_bits, own.trigger_tap_bits].map(|size| size as u32)
    }

    fn is_unobserved(&self) -> bool {
        matches!(self.anchor, Anchor::Unobserved(_))
    }
}

/// For each of the design's `words`, `source_of` gives a hash of its text, and its instance.
pub fn measure_company(measured: &mut [Measured], words: usize, source_of: impl Fn(usize) -> (u64, u32)) {
    let scope_sizes = (0..words).counts_by(|signal| source_of(signal).1);
    for Measured { signals, features, .. } in measured.iter_mut() {
        let own = signals.iter().counts_by(|&signal| source_of(signal).1);
        features.scopes = own.len() as f64;
        let below_top = own.iter().filter(|&(&scope, _)| scope > 0);
        let shares = below_top.map(|(scope, &words)| words as f64 / scope_sizes[scope] as f64);
        features.filled_scope_share = shares.fold(0.0, f64::max);
    }
    let sorts = measured.iter().filter(|one| one.is_unobserved()).map(Measured::shape).unique().count();
    for one in measured.iter_mut().filter(|one| one.is_unobserved()) {
        one.features.other_unobserved = (sorts - 1) as f64;
    }
    count_twins(measured, source_of);
}

/// Copies in other instances of one module are not twins: a Trojan in that module is copied too.
fn count_twins(measured: &mut [Measured], source_of: impl Fn(usize) -> (u64, u32)) {
    let groups = (0..measured.len()).into_group_map_by(|&index| measured[index].shape());
    for members in groups.into_values() {
        let copies = members.iter().map(|&index| &measured[index].signals).unique().map(|signals| {
            let sources = signals.iter().map(|&signal| source_of(signal));
            sources.fold((0_u64, 0), |(text, scope), (more, own_scope)| (text.wrapping_add(more), own_scope.max(scope)))
        });
        let by_text = copies.into_group_map();
        let in_one_instance = |scopes: Vec<u32>| scopes.into_iter().counts().into_values().max().unwrap_or(0);
        let twins = by_text.into_values().map(in_one_instance).sum::<usize>() - 1;
        for index in members {
            measured[index].features.twins = twins as f64;
        }
    }
}
