//! What the design loses without a candidate. It loses something with a feature, and nothing with a Trojan.

use itertools::Itertools;

use super::super::analysis::Analysis;
use super::super::flow::FAR;
use super::super::graph::{Kind, Role};
use super::super::parts::Parts;
use super::super::registers::RegisterKind;
use super::table::Features;

/// Of the machines that a candidate steers, this many are examined.
const MOST_MACHINES: usize = 6;

pub fn measure(parts: &Parts, features: &mut Features) {
    let Analysis { graph, flow, .. } = parts.analysis;
    let candidate = parts.candidate;
    let words = parts.words(&candidate.nodes);
    let of_kind = |kind: Kind| candidate.nodes.iter().filter(|&&node| graph.kind(node) == kind).count() as f64;
    features.nodes = candidate.nodes.len() as f64;
    features.words = words.len() as f64;
    features.lost_input_bits = of_kind(Kind::Input);
    features.lost_memories = of_kind(Kind::Memory);
    features.lost_operators = of_kind(Kind::Operator);
    features.xor_share = of_kind(Kind::Xor) / features.nodes;
    features.lost_sums = words.iter().filter(|&&word| graph.signals[word].role == Role::Sum).count() as f64;
    let wired = words.iter().filter(|&&word| graph.signals[word].is_wired_to_output).count();
    features.wired_share = wired as f64 / features.words;

    let outputs = candidate.sites.iter().map(|site| site.node).filter(|&node| graph.kind(node) == Kind::Output);
    for (port, bits) in outputs.counts_by(|node| graph.signal_id(node)) {
        features.lost_output_bits += bits as f64;
        features.lost_output_share = features.lost_output_share.max(bits as f64 / graph.signals[port].width as f64);
    }
    for bits in parts.registers.iter().filter(|bits| graph.is_wide(bits[0])) {
        let word = graph.signal_id(bits[0]);
        if flow.data_from_input[word] < FAR {
            features.lost_writable_bits += bits.len() as f64;
        }
        if flow.data_to_output[word] < FAR {
            features.lost_readable_bits += bits.len() as f64;
        }
    }
    machines(parts, features);
    let constants = candidate.constants.keys().filter(|&&node| !graph.is_wide(node));
    features.constant_conditions = constants.map(|&node| graph.signal_id(node)).unique().count() as f64;
    let readers = candidate.triggers.iter().flat_map(|on| graph.readers(on.node()));
    let readers = readers.filter(|reader| !parts.trigger_nodes.contains(reader));
    features.trigger_readers = readers.map(|reader| graph.signal_id(reader)).unique().count() as f64;
}

fn machines(parts: &Parts, features: &mut Features) {
    let Analysis { graph, loops, rest, kinds, .. } = parts.analysis;
    let candidate = parts.candidate;
    let near = |node: usize| {
        let readers = graph.readers(node).take(MOST_MACHINES).chain([node]);
        readers.flat_map(|node| loops.through(node).take(MOST_MACHINES))
    };
    let registers = candidate.sites.iter().flat_map(|site| near(site.node)).filter(|bit| !candidate.own.contains(bit));
    let words = registers.map(|bit| graph.signal_id(bit));
    let is_control = |&word: &usize| matches!(kinds[word], Some(RegisterKind::Flag | RegisterKind::StateMachine));
    for word in words.filter(is_control).unique().take(MOST_MACHINES) {
        let Some(machine) = parts.analysis.machine(word) else { continue };
        let Some(loss) = machine.loss(graph, &rest.resets, &candidate.constants) else { continue };
        features.steered_machines += 1.0;
        features.lost_states += loss.states as f64;
        features.lost_transitions += loss.transitions as f64;
        features.trapped_states += loss.traps as f64;
    }
}
