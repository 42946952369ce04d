//! How a candidate acts on the host.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::Lit;

use super::super::analysis::Analysis;
use super::super::candidates::Site;
use super::super::effects::{Action, action, is_holding};
use super::super::graph::{Kind, Role};
use super::super::parts::Parts;
use super::table::Features;

/// Gates that are searched on either side of a site for conditions like its trigger.
const PEER_GATES: usize = 24;

pub fn measure(parts: &Parts, features: &mut Features) {
    let Analysis { graph, .. } = parts.analysis;
    let sites = &parts.candidate.sites;
    for site in sites {
        measure_site(parts, site, features);
    }
    features.sites = sites.len() as f64;
    for tally in [
        &mut features.flips,
        &mut features.forces,
        &mut features.replacements,
        &mut features.stalls,
        &mut features.alterations,
        &mut features.swaps,
        &mut features.supplies,
        &mut features.left_holding,
        &mut features.splices,
        &mut features.sum_sites,
        &mut features.wide_sites,
    ] {
        *tally /= sites.len().max(1) as f64;
    }

    features.site_word_share = 1.0;
    features.gates_after_site = PEER_GATES as f64;
    for (signal, sites) in sites.iter().into_group_map_by(|site| graph.signal_id(site.node)) {
        let word = &graph.signals[signal];
        features.site_words += 1.0;
        features.widest_site_word = features.widest_site_word.max(word.width as f64);
        features.site_word_share = features.site_word_share.min(sites.len() as f64 / word.width.max(1) as f64);
        if let Role::Choice(values) = word.role {
            features.site_choices = features.site_choices.max(values as f64);
        }
        features.gates_after_site = features.gates_after_site.min(gates_after(parts, sites[0]) as f64);
        let held =
            graph.operands(sites[0].node).iter().filter(|lit| parts.candidate.constants.contains_key(&lit.node()));
        let rarest = held.map(|lit| parts.analysis.rarity.skew(lit.node())).fold(0.0, f64::max);
        features.site_condition_bits = features.site_condition_bits.max(rarest);
        let peers = peers(parts, sites[0]);
        features.peers = features.peers.max(peers.len() as f64);
        let rarest = peers.into_iter().map(|peer| parts.analysis.rarity.skew(peer)).fold(0.0, f64::max);
        features.rarest_peer_bits = features.rarest_peer_bits.max(rarest);
    }

    let in_payload = parts.candidate.nodes.iter().copied().filter(|node| !parts.trigger_nodes.contains(node));
    features.payload_words = parts.words(&in_payload.clone().collect_vec()).len() as f64;
    features.payload_xors = in_payload.filter(|&node| graph.kind(node) == Kind::Xor).count() as f64;
    features.payload_tap_words = parts.words(&parts.payload_taps).len() as f64;
    features.payload_tap_bits = parts.payload_taps.len() as f64;
}

fn measure_site(parts: &Parts, site: &Site, features: &mut Features) {
    let Analysis { graph, rarity, liveness, .. } = parts.analysis;
    *match action(parts.analysis, parts.candidate, site) {
        Action::Flip => &mut features.flips,
        Action::Force => &mut features.forces,
        Action::Stall => &mut features.stalls,
        Action::Alter => &mut features.alterations,
        Action::Swap(_) => &mut features.swaps,
        Action::Replace => &mut features.replacements,
        Action::Supply => &mut features.supplies,
    } += 1.0;
    features.sum_sites += f64::from(graph.signal(site.node).role == Role::Sum);
    features.operator_sites += f64::from(matches!(graph.kind(site.node), Kind::Operator | Kind::Memory | Kind::Box));
    features.wide_sites += f64::from(graph.is_wide(site.node));
    let readers = graph.readers(site.node).filter(|&reader| liveness.is_live(reader));
    features.site_readers = features.site_readers.max(readers.clone().count() as f64);
    let clocks = |reader: usize| graph.kind(reader) == Kind::Register && graph.operands(reader)[1].node() == site.node;
    features.clock_sites += f64::from(readers.clone().any(clocks));
    if !graph.is_wide(site.node) && readers.clone().count() <= 2 && readers.clone().all(|reader| graph.is_wide(reader))
    {
        features.odd_bit_sites += 1.0;
    }

    let Some(ordinary) = site.ordinary else { return };
    features.left_holding += f64::from(is_holding(parts.analysis, site, ordinary));
    let is_host =
        |&reader: &usize| reader != site.node && liveness.is_live(reader) && !parts.candidate.own.contains(&reader);
    features.splices += f64::from(!graph.readers(ordinary.node()).any(|reader| is_host(&reader)));
    if !graph.is_wide(site.node) {
        features.ordinary_skew = features.ordinary_skew.max(rarity.skew(ordinary.node()));
        if graph.kind(site.node) == Kind::And && rarity.instant_bits(!ordinary) > 1.0 {
            features.adds_to_rare_state = 1.0;
        }
    }
}

/// The one-bit signals that steer the gates before and after a site, along the same chain of choices.
fn peers(parts: &Parts, site: &Site) -> Vec<usize> {
    let Analysis { graph, .. } = parts.analysis;
    let is_wide = graph.is_wide(site.node);
    let is_link = |node: usize| {
        matches!(graph.kind(node), Kind::And | Kind::Mux)
            && graph.is_wide(node) == is_wide
            && !parts.candidate.own.contains(&node)
    };
    let mut chain = HashSet::default();
    let mut peers = Vec::new();
    let mut pending = vec![site.node];
    while let Some(node) = pending.pop() {
        if chain.len() >= PEER_GATES || !is_link(node) || !chain.insert(node) {
            continue;
        }
        let operands = graph.operands(node);
        // In one-bit logic a chain is a tree of ANDs, which an inversion ends.
        let continues =
            |lit: &Lit| is_link(lit.node()) && (is_wide || graph.kind(node) == Kind::Mux || !lit.is_inverted());
        for (place, operand) in operands.iter().enumerate() {
            let is_select = place == 0 && graph.kind(node) == Kind::Mux;
            if !is_select && continues(operand) {
                pending.push(operand.node());
            } else if !graph.is_wide(operand.node()) {
                peers.push(operand.node());
            }
        }
        if let Ok(reader) = graph.readers(node).exactly_one()
            && (is_wide || graph.operands(reader).contains(&Lit::of(node)))
        {
            pending.push(reader);
        }
    }
    peers.retain(|peer| !parts.candidate.own.contains(peer) && !parts.analysis.is_reset(*peer));
    peers.into_iter().unique().collect()
}

fn gates_after(parts: &Parts, site: &Site) -> usize {
    let graph = &parts.analysis.graph;
    let mut level = vec![site.node];
    for gates in 0..PEER_GATES {
        if level.iter().any(|&node| !graph.is_combinational(node)) {
            return gates;
        }
        let readers = level.iter().flat_map(|&node| graph.readers(node));
        level = readers.filter(|reader| !parts.candidate.own.contains(reader)).take(PEER_GATES).collect();
    }
    PEER_GATES
}
