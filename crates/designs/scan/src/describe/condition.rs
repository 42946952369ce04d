//! A literal of a region as a Verilog expression in the nets that it reads.

use itertools::Itertools;
use laocoon_logic::{Element, Lit, Node};

use super::region::Region;

/// Nodes looked at, and levels of brackets, before the rest is left out.
const MOST_NODES: usize = 256;
const MOST_BRACKETS: usize = 5;

/// Whether its stored bits, if any, only delay their inputs, so that an expression can say when it is true.
pub(super) fn exists(region: &Region, lit: Lit) -> bool {
    let inside = region.influence([lit].into_iter(), |lit| lit);
    let elements = region.elements.values().filter(|element| inside[element.value.node()]).collect_vec();
    let mut is_open = region.depending_on(|node| region.elements.contains_key(&node));
    for _ in 0..MOST_BRACKETS {
        let waits = |element: &Element| is_open[element.pins[1].node()];
        is_open = region.depending_on(|node| region.elements.get(&node).is_some_and(waits));
    }
    !is_open[lit.node()] && elements.iter().all(|element| element.is_flip_flop && region.is_clock(element.pins[0]))
}

pub(super) fn text(region: &Region, lit: Lit) -> String {
    Writer { region, nodes_left: MOST_NODES }.write(lit, 0)
}

struct Writer<'a> {
    region: &'a Region<'a>,
    nodes_left: usize,
}

impl Writer<'_> {
    fn write(&mut self, lit: Lit, depth: usize) -> String {
        let joined = match self.region.nodes[lit.node()] {
            _ if lit.is_constant() => return u8::from(lit == Lit::TRUE).to_string(),
            Node::Leaf if self.region.elements.contains_key(&lit.node()) => {
                let next = self.region.elements[&lit.node()].pins[1].inverted_if(lit.is_inverted());
                return format!("$past({})", self.write(next, 0));
            }
            Node::Leaf => {
                let (net, high) = self.region.net(lit);
                return format!("{}{}", if high { "" } else { "!" }, self.region.facts.design.netlist.net_path(net));
            }
            _ if depth > MOST_BRACKETS || self.nodes_left == 0 => return "...".to_owned(),
            Node::Xor(a, b) => {
                self.nodes_left -= 1;
                let [left, right] = [a, b].map(|side| self.upright(side));
                let equal = lit.is_inverted() ^ (left != a) ^ (right != b);
                [left, right].map(|side| self.write(side, depth + 1)).join(if equal { " == " } else { " != " })
            }
            Node::And(..) => {
                let terms =
                    self.factors(Lit::of(lit.node())).into_iter().map(|term| term.inverted_if(lit.is_inverted()));
                let mut terms = terms.map(|term| self.write(term, depth + 1)).collect_vec();
                terms.sort_by_key(|term| term == "...");
                terms.into_iter().dedup().join(if lit.is_inverted() { " | " } else { " & " })
            }
        };
        if depth == 0 { joined } else { format!("({joined})") }
    }

    /// A net needs no `!` beside `==`.
    fn upright(&self, lit: Lit) -> Lit {
        lit.inverted_if(self.region.is_tap(lit.node()) && !self.region.net(lit).1)
    }

    /// The literals that are all true when this one is, in the order of the design.
    fn factors(&mut self, lit: Lit) -> Vec<Lit> {
        let mut factors = Vec::new();
        let mut pending = vec![lit];
        while let Some(lit) = pending.pop() {
            match self.region.nodes[lit.node()] {
                Node::And(a, b) if !lit.is_inverted() && self.nodes_left > 0 => {
                    self.nodes_left -= 1;
                    pending.extend([a, b]);
                }
                _ => factors.push(lit),
            }
        }
        factors.into_iter().sorted().dedup().collect()
    }
}
