//! How rare a candidate's trigger is, and what it compares.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::Lit;

use super::super::analysis::Analysis;
use super::super::comparisons::MOST_OPENED;
use super::super::flow::FAR;
use super::super::graph::{Kind, Role};
use super::super::parts::Parts;
use super::super::rarity::in_bits;
use super::super::registers::RegisterKind;
use super::table::Features;

pub fn measure(parts: &Parts, features: &mut Features) {
    rarity(parts, features);
    simulated(parts, features);
    constants(parts, features);
    implied(parts, features);
    other_comparisons(parts, features);
    taps(parts, features);
}

fn rarity(parts: &Parts, features: &mut Features) {
    let Analysis { graph, rarity, rest, .. } = parts.analysis;
    let triggers = &parts.candidate.triggers;
    features.rarity_bits = triggers.iter().map(|&on| rarity.bits(on)).fold(0.0, f64::max);
    features.instant_rarity_bits = triggers.iter().map(|&on| rarity.instant_bits(on)).fold(0.0, f64::max);
    let is_off = |on: &Lit| rest.values[on.node()] == Some(on.is_inverted());
    features.is_off_at_rest = f64::from(!triggers.is_empty() && triggers.iter().all(is_off));
    let conditions = parts.candidate.nodes.iter().filter(|&&node| !graph.is_wide(node));
    features.rarest_condition_bits = conditions.map(|&node| rarity.skew(node)).fold(0.0, f64::max);
    features.trigger_words = parts.trigger_nodes.iter().map(|&node| graph.signal_id(node)).unique().count() as f64;
}

fn simulated(parts: &Parts, features: &mut Features) {
    let Analysis { graph, activity, .. } = parts.analysis;
    let candidate = parts.candidate;
    let moving = |nodes: &mut dyn Iterator<Item = usize>| {
        let (moving, all) =
            nodes.fold((0, 0), |(moving, all), node| (moving + usize::from(activity.moves(node)), all + 1));
        if all == 0 { 1.0 } else { moving as f64 / f64::from(all) }
    };
    features.moving_registers = moving(&mut parts.registers.iter().flatten().copied());
    features.moving_taps = moving(&mut parts.trigger_taps.iter().copied());
    features.moving_sites = moving(&mut candidate.sites.iter().filter_map(|site| Some(site.ordinary?.node())));
    features.moving_conditions = moving(&mut candidate.nodes.iter().copied().filter(|&node| !graph.is_wide(node)));

    let acting = candidate.acting(graph).collect_vec();
    features.simulated_bits = acting.iter().map(|&on| activity.bits(on)).reduce(f64::min).unwrap_or(0.0);
    features.firing_runs = acting.iter().map(|&on| activity.runs(on)).reduce(f64::max).unwrap_or(1.0);
}

fn constants(parts: &Parts, features: &mut Features) {
    let Analysis { graph, flow, .. } = parts.analysis;
    for comparison in &parts.comparisons {
        features.comparisons += 1.0;
        features.compared_bits += comparison.bits.len() as f64;
        features.transitions += comparison.transitions() as f64;
        features.most_transitions = features.most_transitions.max(comparison.transitions() as f64);
        for word in comparison.words(graph) {
            let node = word[0].node();
            let is_own = parts.candidate.own.contains(&node);
            let tally = match parts.analysis.register_kind(node) {
                Some(RegisterKind::Counter | RegisterKind::LoadedCounter) if is_own => {
                    &mut features.compared_own_counter_bits
                }
                Some(RegisterKind::Counter | RegisterKind::LoadedCounter) => &mut features.compared_host_counter_bits,
                Some(RegisterKind::Flag | RegisterKind::StateMachine) if is_own => {
                    &mut features.compared_own_state_bits
                }
                Some(RegisterKind::Flag | RegisterKind::StateMachine) => &mut features.compared_host_state_bits,
                Some(_) => &mut features.compared_data_bits,
                None if graph.kind(node) == Kind::Input => &mut features.compared_input_bits,
                None => &mut features.compared_logic_bits,
            };
            *tally += word.len() as f64;
        }
    }
    let by_width = parts.comparisons.iter().sorted_by_key(|comparison| {
        std::cmp::Reverse((comparison.bits.len(), comparison.transitions(), comparison.ones()))
    });
    for (rank, comparison) in by_width.take(8).enumerate() {
        let width = comparison.bits.len();
        let siblings = comparison.siblings(graph, parts.candidate);
        features.unshared_bits += (width - siblings.widest) as f64;
        if rank > 0 {
            continue;
        }
        features.widest_comparison = width as f64;
        features.minority_bits = comparison.ones().min(width - comparison.ones()) as f64;
        features.ones_share = comparison.ones() as f64 / width as f64;
        features.compared_words = comparison.words(graph).count() as f64;
        features.sibling_constants = siblings.count as f64;
        features.nearest_sibling_bits = siblings.nearest as f64;
        if let Some(word) = comparison.words(graph).max_by_key(|word| word.len()) {
            let signal = graph.signal_id(word[0].node());
            features.compared_word_share = word.len() as f64 / graph.signals[signal].width.max(1) as f64;
            features.compared_data_depth = flow.data_from_input[signal].into();
            features.compared_data_exposure = flow.data_to_output[signal].into();
        }
    }
}

/// Synthesis regroups a comparison, and shares its parts with the host; what it implies stays the same.
fn implied(parts: &Parts, features: &mut Features) {
    let Analysis { graph, rarity, .. } = parts.analysis;
    let ands = parts.candidate.nodes.iter().copied().filter(|&node| graph.kind(node) == Kind::And);
    let bits = |node: &usize| rarity.instant_bits(Lit::of(*node));
    let Some(rarest) = ands.max_by(|a, b| bits(a).total_cmp(&bits(b))) else { return };
    let mut opened = HashSet::default();
    let mut terms = HashMap::default();
    let mut pending = vec![(rarest, true)];
    while let Some((and, is_private)) = pending.pop() {
        for &term in graph.operands(and) {
            if term.is_inverted() || graph.kind(term.node()) != Kind::And {
                *terms.entry(term).or_insert(false) |= is_private;
            } else if opened.len() < MOST_OPENED && opened.insert(term) {
                pending.push((term.node(), is_private && parts.candidate.own.contains(&term.node())));
            }
        }
    }
    terms.retain(|term, _| !parts.analysis.is_reset(term.node()));
    let stored = terms.keys().filter(|term| matches!(graph.kind(term.node()), Kind::Input | Kind::Register));
    let (zeros, ones): (Vec<Lit>, Vec<Lit>) = stored.partition(|term| term.is_inverted());
    features.implied_terms = terms.len() as f64;
    features.implied_bits = (zeros.len() + ones.len()) as f64;
    features.implied_minority_bits = zeros.len().min(ones.len()) as f64;
    features.implied_words = terms.keys().map(|term| graph.signal_id(term.node())).unique().count() as f64;
    features.privately_implied_terms = terms.values().filter(|&&is_private| is_private).count() as f64;
}

fn other_comparisons(parts: &Parts, features: &mut Features) {
    let graph = &parts.analysis.graph;
    let scalars = parts.candidate.nodes.iter().copied().filter(|&node| !graph.is_wide(node));
    for (signal, nodes) in scalars.into_group_map_by(|&node| graph.signal_id(node)) {
        let reads_buses = |&&node: &&usize| graph.operands(node).iter().all(|lit| graph.is_wide(lit.node()));
        let matched = nodes.iter().filter(|&&node| graph.kind(node) == Kind::Xor).filter(reads_buses).count();
        features.matched_bits += matched as f64;
        if graph.signals[signal].role == Role::Order {
            features.order_comparisons += 1.0;
            if matched == 0 {
                features.threshold_bits = features.threshold_bits.max(nodes.len() as f64 + 1.0);
            }
        }
    }
}

fn taps(parts: &Parts, features: &mut Features) {
    let Analysis { graph, rarity, flow, .. } = parts.analysis;
    let words = parts.words(&parts.trigger_taps);
    features.trigger_tap_words = words.len() as f64;
    features.trigger_tap_bits = parts.trigger_taps.len() as f64;
    for &tap in parts.trigger_taps.iter().filter(|&&tap| !graph.is_wide(tap)) {
        let bits = in_bits(rarity.chance(Lit::of(tap)).min(rarity.chance(!Lit::of(tap))));
        features.trigger_tap_flags += 1.0;
        features.rarest_tap_bits = features.rarest_tap_bits.max(bits);
        features.tap_rarity_bits += bits;
    }
    features.least_read_tap = words.iter().map(|&word| flow.readers.of(word).len()).min().unwrap_or(0) as f64;
    features.trigger_input_distance = words.iter().map(|&word| flow.from_input[word]).max().unwrap_or(FAR).into();
}
