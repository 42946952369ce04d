//! The stored bits that stay 0, and those that always equal another.

use foldhash::HashMap;
use laocoon_logic::{Graph, Lit, Logic, Node, Storage};
use laocoon_netlist::StateKind;

/// Nodes visited over all rounds. It takes a round for each stage of the longest shift register.
const MOST_WORK: usize = 1 << 28;

/// For each stored bit, the first that always equals it; `None` if it stays 0.
///
/// All start at 0, so all are taken for 0 at first, and are parted until those of a class have the same inputs.
pub(crate) fn representatives(logic: &Logic, is_kept: &[bool]) -> Vec<Option<usize>> {
    let mut classes: Vec<_> = is_kept.iter().enumerate().map(|(bit, is_kept)| is_kept.then_some(bit)).collect();
    for _ in 0..MOST_WORK / logic.nodes().len() {
        laocoon_core::stop::check();
        let (_, images) = merged(logic, &classes);
        let mut firsts = HashMap::default();
        let refine = |(index, (bit, &class)): (usize, (&Storage, &Option<usize>))| {
            let pins = [bit.clock, bit.next, bit.clear, bit.preset].map(|lit| lit.image(&images));
            let [clock, next, _, preset] = pins;
            let stays_zero = class.is_none() && (clock == Lit::FALSE || next == Lit::FALSE) && preset == Lit::FALSE;
            (!stays_zero).then(|| *firsts.entry((class, bit.kind == StateKind::Latch, pins)).or_insert(index))
        };
        let refined: Vec<_> = logic.storage().iter().zip(&classes).enumerate().map(refine).collect();
        if refined == classes {
            return classes;
        }
        classes = refined;
    }
    (0..classes.len()).map(Some).collect()
}

/// The logic with each stored bit replaced by its representative, and each node's literal in it.
pub(crate) fn merged(logic: &Logic, representatives: &[Option<usize>]) -> (Graph, Vec<Lit>) {
    let mut graph = Graph::default();
    let mut images = vec![Lit::FALSE; logic.nodes().len()];
    for node in (1..images.len()).filter(|&node| logic.nodes()[node] == Node::Leaf) {
        images[node] = graph.leaf();
    }
    for (bit, representative) in logic.storage().iter().zip(representatives) {
        images[bit.value.node()] =
            representative.map_or(Lit::FALSE, |first| logic.storage()[first].value.image(&images));
    }
    graph.copy_all(logic.nodes(), &mut images);
    (graph, images)
}
