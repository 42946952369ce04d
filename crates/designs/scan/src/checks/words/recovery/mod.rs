//! Words, recovered from a netlist's gates: counters, registers that share an enable, and the logic of buses.
//!
//! It is a guess, which only has to be made alike for the designs that the model learned from and those that it judges.

mod buses;
mod registers;

use foldhash::HashMap;

use super::graph::{Graph, Kind, Role, Signal};
use super::loops::SelfLoops;

/// Gives each node of a [lifted](super::graph::lift) graph its word.
pub fn recover_words(graph: &mut Graph) {
    let loops = SelfLoops::new(graph);
    let groups = registers::groups(graph, &loops);
    let labels = buses::labels(graph, &groups);

    let mut signals = graph.signals.clone();
    let mut signal_of_label = HashMap::default();
    let mut places: Vec<_> = graph.nodes.iter().map(|node| (node.signal, node.offset)).collect();
    let grouped = groups.iter().flat_map(|group| group.bits.iter().map(|&bit| (bit, group.role)));
    let others = (1..graph.len()).map(|node| (node, graph.signal(node).role));
    let mut is_placed = vec![false; graph.len()];
    for (node, role) in grouped.chain(others) {
        let is_port = matches!(graph.kind(node), Kind::Input | Kind::Output | Kind::Box);
        if is_port || std::mem::replace(&mut is_placed[node], true) {
            continue;
        }
        let role = if graph.kind(node) == Kind::Mux { Role::Choice(2) } else { role };
        let mut add = || {
            signals.push(Signal { role, width: 0, is_wired_to_output: true });
            signals.len() - 1
        };
        let signal = match labels[node] {
            Some(label) => *signal_of_label.entry((label, graph.kind(node))).or_insert_with(add),
            None => add(),
        };
        places[node] = (signal as u32, signals[signal].width as u32);
        signals[signal].width += 1;
    }
    // A lone bit of data is still no condition.
    for &signal in signal_of_label.values() {
        signals[signal].width = signals[signal].width.max(2);
    }
    let is_condition = |&node: &usize| labels[node].is_none() && graph.is_combinational(node);
    let conditions = (0..graph.len()).filter(is_condition).collect();
    graph.regroup(signals, &places, conditions);
}
