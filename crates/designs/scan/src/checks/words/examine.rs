//! From a word-level module to its candidates, each with its features.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::{Circuit, Lit};
use laocoon_netlist::Netlist;
use laocoon_netlist::words::Module;
use rayon::prelude::*;

use super::analysis::Analysis;
use super::candidates::{Anchor, Candidate};
use super::features::{Measured, measure, measure_company};
use super::graph::{Graph, Kind, Lifted, Lowered, lift, lower};
use super::recovery::recover_words;
use super::reset::Rest;

/// The input nodes that the user has named as resets. `first_port` is the graph's signal for the netlist's first port.
fn named_resets(netlist: &Netlist, graph: &Graph, first_port: usize) -> Vec<(usize, Option<bool>)> {
    let named = &netlist.named_controls().resets;
    if named.is_empty() {
        return Vec::new();
    }
    let level_of = |input: usize| {
        let port = netlist.ports().get(graph.signal_id(input).checked_sub(first_port)?)?;
        let name = port.bit_name(graph.nodes[input].offset as usize);
        named.iter().find(|(reset, _)| *reset == name).map(|&(_, level)| (input, level))
    };
    graph.of_kind(Kind::Input).filter_map(level_of).collect()
}

/// Of a netlist's flat words. Also returns the value of each of their bits.
pub fn analyse(netlist: &Netlist, module: &Module) -> (Analysis, Vec<Lit>) {
    let rest_of = |graph: &Graph| Rest::new(graph, &named_resets(netlist, graph, module.cells.len()));
    let Lowered { graph, bits } = lower(module, &HashMap::default());
    let rest = rest_of(&graph);
    let place = |node: usize| (graph.signal_id(node), graph.nodes[node].offset as usize);
    let stuck: HashMap<_, _> = rest.stuck(&graph).into_iter().map(|(node, value)| (place(node), value)).collect();
    if stuck.is_empty() {
        return (Analysis::new(graph, rest), bits);
    }
    drop(graph);
    let Lowered { graph, bits } = lower(module, &stuck);
    let rest = rest_of(&graph);
    (Analysis::new(graph, rest), bits)
}

/// Also returns the value of each node of the circuit's logic that has one.
pub fn analyse_gates(netlist: &Netlist, circuit: &Circuit) -> (Analysis, Vec<Option<Lit>>) {
    let rest_of = |graph: &Graph| Rest::new(graph, &named_resets(netlist, graph, 0));
    let mut lifted = lift(netlist, circuit, &[]);
    let stuck: HashMap<_, _> = rest_of(&lifted.graph).stuck(&lifted.graph).into_iter().collect();
    let leaves = circuit.logic().elements().map(|element| element.value.node());
    let stuck = leaves.filter_map(|leaf| Some((leaf, *stuck.get(&lifted.values[leaf]?.node())?))).collect_vec();
    if !stuck.is_empty() {
        lifted = lift(netlist, circuit, &stuck);
    }
    let Lifted { mut graph, values } = lifted;
    recover_words(&mut graph);
    let rest = rest_of(&graph);
    (Analysis::new(graph, rest), values)
}

/// `source_of` is the same for the words that one piece of text gives in each instance of its module.
pub fn examine(
    analysis: &Analysis,
    anchors: Vec<Anchor>,
    source_of: impl Fn(usize) -> (u64, u32) + Sync,
) -> Vec<Measured> {
    let measured = anchors.into_par_iter().filter_map(|anchor| {
        laocoon_core::stop::check();
        let candidate = Candidate::new(analysis, anchor)?;
        let features = measure(analysis, &candidate);
        Some(Measured { signals: candidate.signals(analysis), anchor: candidate.anchor, features })
    });
    let mut measured: Vec<_> = measured.collect();
    measure_company(&mut measured, analysis.graph.signals.len(), source_of);
    measured
}
