//! The registers that are a candidate's own.

use itertools::Itertools;
use laocoon_logic::Lit;

use super::super::analysis::Analysis;
use super::super::candidates::Anchor;
use super::super::flow::FAR;
use super::super::graph::{Kind, Role};
use super::super::parts::Parts;
use super::super::rarity::in_bits;
use super::super::registers::RegisterKind;
use super::table::Features;

/// A bit that goes back to rest less often than this, in bits, is one-way.
pub const ONE_WAY_BITS: f64 = 11.0;
/// Stands for "never", which is no rarer than the reset that other registers have.
const MOST_HOLDING_BITS: f64 = 12.0;

pub fn measure(parts: &Parts, features: &mut Features) {
    let Analysis { graph, rarity, rest, loops, activity, flow, .. } = parts.analysis;
    let change_bits =
        |bit: usize, from_rest: bool| in_bits(rarity.change_chance(graph, loops, bit, rarity.idle[bit] == from_rest));
    let leads_to = |node: usize, bits: &[usize]| loops.through(node).any(|register| bits.contains(&register));
    let mut declared_bits = 0.0;
    for bits in &parts.registers {
        let width = bits.len() as f64;
        let signal = graph.signal(bits[0]);
        features.registers += 1.0;
        features.register_bits += width;
        features.unreset_share += bits.iter().filter(|&&bit| rest.values[bit].is_none()).count() as f64;
        features.latches += f64::from(signal.role == Role::Latch);
        features.loops += f64::from(signal.role == Role::Loop);
        declared_bits += signal.width as f64;
        if parts.trigger_nodes.contains(&bits[0]) {
            features.trigger_register_bits += width;
        }
        features.toggling_bits += bits.iter().map(|&bit| activity.toggles(bit)).sum::<f64>();
        if bits.len() > 1 && flow.data_from_input[graph.signal_id(bits[0])] == FAR {
            features.closed_bits += width;
        }
        let kind = parts.analysis.register_kind(bits[0]);
        match kind {
            None => {}
            Some(RegisterKind::Flag) => features.flags += 1.0,
            Some(RegisterKind::StateMachine) => features.state_machine_bits += width,
            Some(RegisterKind::Counter) => features.counters += 1.0,
            Some(RegisterKind::LoadedCounter) => features.loaded_counter_bits += width,
            Some(RegisterKind::Shift) => features.shift_bits += width,
            Some(RegisterKind::FeedbackShift) => features.feedback_shift_bits += width,
            Some(RegisterKind::Data) => features.data_bits += width,
        }
        if matches!(kind, Some(RegisterKind::Flag | RegisterKind::StateMachine)) {
            for &bit in bits {
                let holding = change_bits(bit, false).min(MOST_HOLDING_BITS);
                features.one_way_bits += f64::from(holding >= ONE_WAY_BITS);
                features.holding_bits = features.holding_bits.max(holding);
                features.arming_bits = features.arming_bits.max(change_bits(bit, true));
            }
        }
        if kind == Some(RegisterKind::Counter) && width > features.widest_counter {
            features.widest_counter = width;
            features.counter_step_bits = change_bits(bits[0], true);
            features.counter_clear_bits = change_bits(bits[bits.len() - 1], false).min(MOST_HOLDING_BITS);
            let adders = graph.readers(bits[bits.len() / 2]).filter(|&reader| graph.signal(reader).role == Role::Sum);
            features.counter_adders = adders.map(|reader| graph.signal_id(reader)).dedup().count() as f64;
            let is_steered = |on: &Lit| graph.readers(on.node()).any(|reader| leads_to(reader, bits));
            let is_condition = matches!(parts.candidate.anchor, Anchor::Condition(_));
            features.trigger_steers_counter =
                f64::from(is_condition && parts.candidate.triggers.iter().any(is_steered));
        }
    }
    features.count_bits = count_bits(parts);
    features.firing_bits = features.count_bits + features.counter_step_bits;
    features.unreset_share /= features.register_bits.max(1.0);
    features.shared_register_share = (declared_bits - features.register_bits).max(0.0) / declared_bits.max(1.0);
}

/// The highest bit of a counter that a condition of the candidate needs to be away from rest.
fn count_bits(parts: &Parts) -> f64 {
    let Analysis { graph, rarity, .. } = parts.analysis;
    let is_count = |lit: &&Lit| {
        graph.kind(lit.node()) == Kind::Register
            && parts.analysis.register_kind(lit.node()) == Some(RegisterKind::Counter)
    };
    let compared = parts.comparisons.iter().flat_map(|comparison| &comparison.bits);
    let awaited = compared.filter(is_count).filter(|bit| bit.is_inverted() == rarity.idle[bit.node()]);
    let conditions = parts.candidate.nodes.iter().filter(|&&node| graph.signal(node).role == Role::Order);
    let thresholds = conditions.filter_map(|&node| {
        // A threshold's chain has an AND for each 1 of the constant, and an OR for each 0.
        graph.operands(node).iter().filter(is_count).find(|bit| !bit.is_inverted())
    });
    let read_directly = parts.candidate.sites.iter().flat_map(|site| graph.operands(site.node));
    let read_directly = read_directly.filter(is_count).filter(|bit| parts.candidate.own.contains(&bit.node()));
    let offsets = awaited.chain(thresholds).chain(read_directly).map(|bit| graph.nodes[bit.node()].offset + 1);
    offsets.max().unwrap_or(0).into()
}
