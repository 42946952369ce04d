//! The graph of a gate-level netlist, in which no word but the ports is known yet.
//!
//! Its signals are the ports, then one for the logic, one for the registers, one for loops and one for opaque cells.

use itertools::Itertools;
use laocoon_logic::{Circuit, Lit, Logic, Node};
use laocoon_netlist::{Direction, Netlist, StateKind};

use super::{Builder, Graph, Kind, Role, Signal};

/// A clock that is made inside the design, and moves less than this share of the flip-flops, is their enable.
const CLOCK_DOMAIN_SHARE: f64 = 0.25;

pub struct Lifted {
    pub graph: Graph,
    /// For each node of the [`Logic`], its value; none for one inside a multiplexer or a wider AND.
    pub values: Vec<Option<Lit>>,
}

/// `[select, low, high]`, if the node is the inverse of a multiplexer made of three ANDs.
fn multiplexer(nodes: &[Node], node: usize) -> Option<[Lit; 3]> {
    let Node::And(left, right) = nodes[node] else { return None };
    let (Node::And(a, b), Node::And(c, d)) = (nodes[left.node()], nodes[right.node()]) else { return None };
    if !left.is_inverted() || !right.is_inverted() {
        return None;
    }
    let pairings = [(a, b), (b, a)].into_iter().cartesian_product([(c, d), (d, c)]);
    pairings
        .into_iter()
        .find(|((select, _), (other, _))| *select == !*other)
        .map(|((select, high), (_, low))| [select, low, high])
}

/// What a node reads once multiplexers are recognised.
fn operands(nodes: &[Node], node: usize) -> Vec<Lit> {
    match multiplexer(nodes, node) {
        Some(three) => three.into(),
        None => nodes[node].operands().map_or(Vec::new(), Vec::from),
    }
}

/// For each node, whether it is needed, and whether only as a term of one wider AND.
fn uses(logic: &Logic, roots: impl Iterator<Item = Lit>) -> Vec<Use> {
    let nodes = logic.nodes();
    let mut uses = vec![Use::None; nodes.len()];
    roots.for_each(|root| uses[root.node()] = Use::Whole);
    let is_and = |node: usize| matches!(nodes[node], Node::And(..)) && multiplexer(nodes, node).is_none();
    for node in (0..nodes.len()).rev() {
        if uses[node] == Use::None {
            continue;
        }
        for operand in operands(nodes, node) {
            let joins = is_and(node) && is_and(operand.node()) && !operand.is_inverted();
            uses[operand.node()] = if joins && uses[operand.node()] == Use::None { Use::Term } else { Use::Whole };
        }
    }
    uses
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    None,
    Term,
    Whole,
}

/// Scan chains are left out. `stuck` has the nodes of the [`Logic`] that are known never to change.
pub fn lift(netlist: &Netlist, circuit: &Circuit, stuck: &[(usize, bool)]) -> Lifted {
    let logic = circuit.logic();
    let ports = netlist.ports();
    let signal = |role, width| Signal { role, width, is_wired_to_output: true };
    let port_role = |direction| if direction == Direction::Output { Role::Output } else { Role::Input };
    let mut signals = ports.iter().map(|port| signal(port_role(port.direction), port.nets.len())).collect_vec();
    signals.extend([Role::Logic, Role::Register, Role::Loop, Role::Box].map(|role| signal(role, 1)));
    let [gates, registers, loops, boxes] = [0, 1, 2, 3].map(|place| (ports.len() + place, 0));
    let mut builder = Builder::new(signals);

    let mut values = vec![None; logic.nodes().len()];
    values[0] = Some(Lit::FALSE);
    for &(node, value) in stuck {
        values[node] = Some(Lit::FALSE.inverted_if(value));
    }
    for off in circuit.controls().scan_off(logic) {
        values[off.node()] = Some(Lit::TRUE.inverted_if(off.is_inverted()));
    }
    let port_bits = |except: Direction| {
        let ports = ports.iter().enumerate().filter(move |(_, port)| port.direction != except);
        ports.flat_map(|(index, port)| port.nets.iter().enumerate().map(move |(offset, &net)| ((index, offset), net)))
    };
    let input_places = port_bits(Direction::Output).map(|(place, _)| place).chain(std::iter::repeat(boxes));
    let inputs =
        (0..logic.inputs().len()).zip(input_places).map(|(input, place)| (logic.input(input), place, Kind::Input));
    let stored = logic.storage().iter().map(|bit| (bit.value, registers, Kind::Register));
    let cuts = logic.feedback().iter().map(|&(cut, _)| (cut, loops, Kind::Register));
    for (leaf, place, kind) in inputs.chain(stored).chain(cuts) {
        builder.at = place;
        values[leaf.node()].get_or_insert_with(|| builder.add(kind, &[]));
    }

    let opaque = netlist.gates().filter(|&gate| netlist.cell_of(gate).opaque.is_some());
    let boxed = opaque.flat_map(|gate| netlist.cell_of(gate).inputs().map(move |pin| netlist.pins(gate)[pin]));
    let boxed = boxed.map(|net| logic.net(net)).collect_vec();
    let shown = netlist.outputs().map(|net| logic.net(net)).chain(boxed.iter().copied());
    let uses = uses(logic, shown.chain(logic.elements().flat_map(|element| element.pins)));
    builder.at = gates;
    add_gates(&mut builder, logic.nodes(), &uses, &mut values);

    let value = |lit: Lit| values[lit.node()].unwrap_or(Lit::FALSE).inverted_if(lit.is_inverted());
    let is_latch = logic.storage().iter().map(|bit| bit.kind != StateKind::FlipFlop).chain(std::iter::repeat(true));
    let loads = logic.elements().map(|element| value(element.pins[0])).counts();
    for (element, is_latch) in logic.elements().zip(is_latch) {
        let register = value(element.value);
        if register.is_constant() {
            continue;
        }
        let [clock, next, clear, preset] = element.pins.map(value);
        let is_minor = (loads[&clock] as f64) < CLOCK_DOMAIN_SHARE * logic.storage().len() as f64;
        let mut operands = builder.clocked(register, next, clock, is_latch, is_minor);
        operands[0] = builder.or(operands[0], preset);
        operands[0] = builder.and(operands[0], !clear);
        builder.connect(register, &operands);
    }
    builder.at = boxes;
    builder.add(Kind::Box, &boxed.into_iter().map(value).collect_vec());
    for (place, net) in port_bits(Direction::Input) {
        builder.at = place;
        builder.add(Kind::Output, &[value(logic.net(net))]);
    }
    Lifted { graph: builder.finish([]), values }
}

fn add_gates(builder: &mut Builder, nodes: &[Node], uses: &[Use], values: &mut [Option<Lit>]) {
    for node in (0..nodes.len()).filter(|&node| uses[node] == Use::Whole && nodes[node] != Node::Leaf) {
        let value = |lit: Lit| values[lit.node()].unwrap_or(Lit::FALSE).inverted_if(lit.is_inverted());
        let made = match (multiplexer(nodes, node), nodes[node]) {
            (Some([select, low, high]), _) => !builder.mux(value(select), value(low), value(high)),
            (None, Node::Xor(a, b)) => builder.xor(value(a), value(b)),
            _ => {
                let mut terms = Vec::new();
                let mut pending = operands(nodes, node);
                while let Some(term) = pending.pop() {
                    if uses[term.node()] == Use::Term {
                        pending.extend(operands(nodes, term.node()));
                    } else {
                        terms.push(value(term));
                    }
                }
                builder.all(terms)
            }
        };
        values[node] = Some(made);
    }
}
