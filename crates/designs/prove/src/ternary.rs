//! Logic with `x`, on simulated words and on a graph's literals alike.

use laocoon_logic::{Lit, Node, splat};
use laocoon_netlist::Algebra;

/// 64 cases at once.
pub(crate) struct Words;

impl Algebra for Words {
    type Value = u64;

    #[inline]
    fn constant(&mut self, value: bool) -> u64 {
        splat(value)
    }

    #[inline]
    fn not(&mut self, a: u64) -> u64 {
        !a
    }

    #[inline]
    fn and(&mut self, a: u64, b: u64) -> u64 {
        a & b
    }

    #[inline]
    fn xor(&mut self, a: u64, b: u64) -> u64 {
        a ^ b
    }
}

#[inline]
pub(crate) fn inverted_if<A: Algebra>(algebra: &mut A, value: A::Value, invert: bool) -> A::Value {
    let mask = algebra.constant(invert);
    algebra.xor(value, mask)
}

/// A literal's value, from that of each node.
#[inline]
pub(crate) fn read<A: Algebra<Value: Copy>>(algebra: &mut A, values: &[A::Value], lit: Lit) -> A::Value {
    inverted_if(algebra, values[lit.node()], lit.is_inverted())
}

/// Sets the value of each node that is no leaf.
pub(crate) fn evaluate<A: Algebra<Value: Copy>>(algebra: &mut A, nodes: &[Node], values: &mut [A::Value]) {
    for (index, node) in nodes.iter().enumerate() {
        let Some([a, b]) = node.operands() else { continue };
        let a = read(algebra, values, a);
        let b = read(algebra, values, b);
        values[index] = if matches!(node, Node::Xor(..)) { algebra.xor(a, b) } else { algebra.and(a, b) };
    }
}

/// Sets whether each node that is no leaf is known. `values` may take each `x` to be anything.
pub(crate) fn evaluate_known<A: Algebra<Value: Copy>>(
    algebra: &mut A,
    nodes: &[Node],
    values: &[A::Value],
    known: &mut [A::Value],
) {
    for (index, node) in nodes.iter().enumerate() {
        let Some(operands) = node.operands() else { continue };
        let mut is_known = algebra.and(known[operands[0].node()], known[operands[1].node()]);
        if matches!(node, Node::And(..)) {
            for operand in operands {
                let is_low = read(algebra, values, !operand);
                let decides = algebra.and(is_low, known[operand.node()]);
                is_known = algebra.or(is_known, decides);
            }
        }
        known[index] = is_known;
    }
}
