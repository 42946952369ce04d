//! From a word-level module to its candidates, each with its features.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::{Circuit, Lit};
use laocoon_netlist::Netlist;
use laocoon_netlist::words::Module;
use rayon::prelude::*;

use super::analysis::Analysis;
use super::candidates::{Anchor, Candidate, anchors};
use super::features::{Features, measure};
use super::graph::{Lifted, Lowered, lift, lower};
use super::recovery::recover_words;
use super::reset::Rest;

/// A candidate without its nodes, which can be found again from its anchor.
pub struct Measured {
    pub anchor: Anchor,
    /// The words that it has, or acts on.
    pub signals: Vec<usize>,
    pub features: Features,
}

/// Also returns the value of each of the module's bits.
pub fn analyse(module: &Module) -> (Analysis, Vec<Lit>) {
    let Lowered { graph, bits } = lower(module, &HashMap::default());
    let rest = Rest::new(&graph);
    let place = |node: usize| (graph.signal_id(node), graph.nodes[node].offset as usize);
    let stuck: HashMap<_, _> = rest.stuck(&graph).into_iter().map(|(node, value)| (place(node), value)).collect();
    if stuck.is_empty() {
        return (Analysis::new(graph, rest), bits);
    }
    drop(graph);
    let Lowered { graph, bits } = lower(module, &stuck);
    let rest = Rest::new(&graph);
    (Analysis::new(graph, rest), bits)
}

/// Also returns the value of each node of the circuit's logic that has one.
pub fn analyse_gates(netlist: &Netlist, circuit: &Circuit) -> (Analysis, Vec<Option<Lit>>) {
    let mut lifted = lift(netlist, circuit, &[]);
    let stuck: HashMap<_, _> = Rest::new(&lifted.graph).stuck(&lifted.graph).into_iter().collect();
    let leaves = circuit.logic().elements().map(|element| element.value.node());
    let stuck = leaves.filter_map(|leaf| Some((leaf, *stuck.get(&lifted.values[leaf]?.node())?))).collect_vec();
    if !stuck.is_empty() {
        lifted = lift(netlist, circuit, &stuck);
    }
    let Lifted { mut graph, values } = lifted;
    recover_words(&mut graph);
    let rest = Rest::new(&graph);
    (Analysis::new(graph, rest), values)
}

/// `source_of` is the same for the words that one piece of text gives in each instance of its module.
pub fn examine(analysis: &Analysis, source_of: impl Fn(usize) -> (u64, u32) + Sync) -> Vec<Measured> {
    let measured = anchors(analysis).into_par_iter().filter_map(|anchor| {
        laocoon_core::stop::check();
        let candidate = Candidate::new(analysis, anchor)?;
        let features = measure(analysis, &candidate);
        Some(Measured { signals: candidate.signals(analysis), anchor: candidate.anchor, features })
    });
    let mut measured: Vec<_> = measured.collect();

    // Copies in other instances of one module are not twins: a Trojan in that module is copied too.
    let shape = |Measured { features: own, .. }: &Measured| {
        let sizes = [own.words, own.sites, own.widest_comparison, own.register_bits, own.trigger_tap_bits];
        sizes.map(|size| size as u32)
    };
    let groups = (0..measured.len()).into_group_map_by(|&index| shape(&measured[index]));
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
    measured
}
