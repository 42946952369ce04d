//! XORs, however they are built from ANDs.

use itertools::{Itertools, iproduct};
use laocoon_logic::{Lit, Logic, Node};

/// A node as a function of two others: `table` has a bit for each pair of their values.
#[derive(Clone, Copy)]
struct Cut {
    leaves: [u32; 2],
    table: u8,
}

const XOR: u8 = 0b0110;
const XNOR: u8 = 0b1001;

impl Cut {
    fn of(node: usize) -> Self {
        Self { leaves: [node as u32; 2], table: 0b1010 }
    }

    fn table_over(self, leaves: [u32; 2], inverted: bool) -> u8 {
        let bit = |row: u8, leaf: u32| row >> u8::from(leaf != leaves[0]) & 1;
        let value = |row| self.table >> (bit(row, self.leaves[0]) | bit(row, self.leaves[1]) << 1) & 1;
        (0..4).map(|row| (value(row) ^ u8::from(inverted)) << row).sum()
    }

    fn join(node: Node, cuts: [Self; 2]) -> Option<Self> {
        let all = [cuts[0].leaves, cuts[1].leaves];
        let leaves: [u32; 2] = all.as_flattened().iter().copied().minmax().into_option()?.into();
        if !all.as_flattened().iter().all(|leaf| leaves.contains(leaf)) {
            return None;
        }
        let [a, b] = node.operands()?;
        let [a, b] = [cuts[0].table_over(leaves, a.is_inverted()), cuts[1].table_over(leaves, b.is_inverted())];
        Some(Self { leaves, table: if matches!(node, Node::Xor(..)) { a ^ b } else { a & b } })
    }

    fn as_xor(self) -> Option<Node> {
        let [a, b] = self.leaves.map(|leaf| Lit::of(leaf as usize));
        match self.table {
            XOR => Some(Node::Xor(a, b)),
            XNOR => Some(Node::Xor(a, !b)),
            _ => None,
        }
    }
}

/// The logic's nodes, with each that computes the XOR of two others rewritten to say so.
pub fn with_xors(logic: &Logic) -> Vec<Node> {
    let mut nodes = logic.nodes().to_vec();
    // For each node: itself, its operands, and the pair beyond those if there is one.
    let mut cuts: Vec<[Cut; 3]> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter_mut().enumerate() {
        let mut own = [Cut::of(index); 3];
        if let Some([a, b]) = node.operands() {
            let mut found = iproduct!(cuts[a.node()], cuts[b.node()]).filter_map(|pair| Cut::join(*node, pair.into()));
            own[1] = found.next().unwrap_or(own[0]);
            own[2] = found.min_by_key(|cut| (cut.as_xor().is_none(), cut.leaves[1])).unwrap_or(own[1]);
            if let Node::And(..) = node
                && let Some(xor) = own[2].as_xor()
            {
                *node = xor;
            }
        }
        cuts.push(own);
    }
    nodes
}
