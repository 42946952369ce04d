//! What a candidate does to the host's signals.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::Lit;

use super::super::analysis::Analysis;
use super::super::candidates::{Anchor, Site};
use super::super::effects::{Action, action};
use super::super::graph::{Kind, Role};
use super::super::parts::Parts;
use super::super::source::Source;
use super::names::Names;
use crate::result::{Effect, Payload};

const MOST_PAYLOADS: usize = 16;
/// Gates that are followed from a site to a signal with a name.
const MOST_STEPS: usize = 64;

/// The nearest node with a name that a site leads to, and whether the site's value arrives there inverted.
fn named_after(parts: &Parts, names: &Names, site: &Site) -> Option<Lit> {
    let Analysis { graph, liveness, .. } = parts.analysis;
    let mut lit = Lit::of(site.node);
    if graph.kind(site.node) == Kind::Output {
        return Some(graph.operands(site.node)[0]);
    }
    for _ in 0..MOST_STEPS {
        if names.bit(lit.node()).is_some() {
            return Some(lit);
        }
        let is_host = |reader: &usize| liveness.is_live(*reader) && !parts.candidate.own.contains(reader);
        let reader = graph.readers(lit.node()).find(is_host)?;
        let is_inverted = graph.operands(reader).contains(&!Lit::of(lit.node()));
        lit = Lit::of(reader).inverted_if(is_inverted != lit.is_inverted());
    }
    None
}

fn of_word(parts: &Parts, names: &Names, sites: &[&Site]) -> Option<Payload> {
    let graph = &parts.analysis.graph;
    let targets = sites.iter().filter_map(|site| named_after(parts, names, site)).collect_vec();
    let net = names.word(&targets).filter(|_| !targets.is_empty())?;
    let actions = sites.iter().map(|site| action(parts.analysis, parts.candidate, site)).collect_vec();
    let sources = actions.iter().map(|action| if let Action::Swap(source) = action { Some(*source) } else { None });
    // Only a site that gives its value to the named signal itself is sure to flip or force that.
    let is_direct = sites.iter().zip(&targets).all(|(site, target)| {
        site.node == target.node() || graph.kind(target.node()) == Kind::Register && graph.is_wide(site.node)
    });
    let forced = names.slices(&targets).0.into_iter().flat_map(|slice| slice.values).all_equal_value();
    let effect = if let Some(source) = sources.collect::<Option<Vec<_>>>().and_then(|sources| names.word(&sources)) {
        let is_shown = |target: &Lit| graph.readers(target.node()).any(|reader| graph.kind(reader) == Kind::Output);
        if targets.iter().any(is_shown) { Effect::Leak { source } } else { Effect::Replace { source } }
    } else if is_direct && actions.iter().all(|&action| action == Action::Flip) {
        Effect::Flip
    } else if is_direct
        && actions.iter().all(|&action| action == Action::Force)
        && let Ok(is_same_sense) = forced
    {
        Effect::Force { value: !is_same_sense }
    } else {
        Effect::Alter
    };
    Some(Payload { net, effect })
}

pub fn describe(parts: &Parts, names: &Names) -> Vec<Payload> {
    let graph = &parts.analysis.graph;
    let mut payloads = Vec::new();
    if let Anchor::Unobserved(_) = parts.candidate.anchor {
        for word in parts.registers.iter().sorted_by_key(|word| std::cmp::Reverse(word.len())) {
            let effect = if graph.signal(word[0]).role == Role::Loop { Effect::Oscillate } else { Effect::Switch };
            let bits = word.iter().map(|&bit| Lit::of(bit)).collect_vec();
            payloads.extend(names.word(&bits).map(|net| Payload { net, effect }));
        }
    }
    let by_word = parts.candidate.sites.iter().into_group_map_by(|site| graph.signal_id(site.node));
    for (_, sites) in by_word.into_iter().sorted_by_key(|(word, _)| *word) {
        payloads.extend(of_word(parts, names, &sites));
    }
    payloads.into_iter().unique_by(|payload| payload.net.clone()).take(MOST_PAYLOADS).collect()
}

/// The output ports that its sites are wired to, through any number of registers.
pub fn outputs(parts: &Parts, source: &Source) -> Vec<String> {
    let Analysis { graph, flow, .. } = parts.analysis;
    let mut pending = parts.site_words();
    let mut reached: HashSet<_> = pending.iter().copied().collect();
    while let Some(word) = pending.pop() {
        pending.extend(flow.readers.iter(word).filter(|&reader| reached.insert(reader)));
    }
    let ports = source.module.ports.iter().zip(source.module.cells.len()..);
    let is_shown = |word: usize| graph.members(word).any(|node| graph.kind(node) == Kind::Output);
    ports.filter(|&(_, word)| reached.contains(&word) && is_shown(word)).map(|(port, _)| port.name.clone()).collect()
}
