//! The small sets of nodes that each node is a function of.

use itertools::iproduct;
use laocoon_logic::{Lit, Node};

pub(crate) const LEAVES: usize = 4;
/// Cuts kept for a node, the smallest first.
const MOST_CUTS: usize = 12;

/// A bit for each value of the leaves.
pub(crate) type Table = u16;
pub(crate) const VARIABLES: [Table; LEAVES] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];

#[derive(Clone, Copy)]
pub(crate) struct Cut {
    /// In falling order, and then node 0 in the places that are left.
    leaves: [u32; LEAVES],
    pub table: Table,
}

impl Cut {
    pub fn leaf(&self, place: usize) -> Lit {
        Lit::of(self.leaves[place] as usize)
    }

    fn of_itself(node: usize) -> Self {
        Self { leaves: [node as u32, 0, 0, 0], table: VARIABLES[0] }
    }

    fn size(&self) -> usize {
        self.leaves.iter().filter(|&&leaf| leaf != 0).count()
    }

    fn inverted_if(self, invert: bool) -> Self {
        Self { table: if invert { !self.table } else { self.table }, ..self }
    }

    /// `None` if they have too many leaves between them.
    fn and(self, other: Self) -> Option<Self> {
        let mut rest = [&self.leaves[..], &other.leaves[..]];
        let mut take_highest = || {
            let highest = rest.iter().filter_map(|leaves| leaves.first().copied()).max().unwrap_or(0);
            rest = rest.map(|leaves| leaves.strip_prefix(&[highest]).unwrap_or(leaves));
            highest
        };
        let leaves = std::array::from_fn(|_| take_highest());
        (take_highest() == 0).then(|| Self { leaves, table: self.table_over(&leaves) & other.table_over(&leaves) })
    }

    fn table_over(&self, leaves: &[u32; LEAVES]) -> Table {
        let columns = self.leaves.map(|own| leaves.iter().position(|&leaf| leaf == own).map_or(0, |at| VARIABLES[at]));
        let minterm = |row: usize| {
            let literal = |place: usize| if row >> place & 1 == 1 { columns[place] } else { !columns[place] };
            (0..self.size()).fold(Table::MAX, |product, place| product & literal(place))
        };
        (0..1 << self.size()).filter(|row| self.table >> row & 1 == 1).fold(0, |sum, row| sum | minterm(row))
    }
}

/// The cuts of each AND that is `wanted`. The first is that of its own two operands.
pub(crate) fn enumerate(nodes: &[Node], wanted: &[bool]) -> Vec<Vec<Cut>> {
    let mut all: Vec<Vec<Cut>> = Vec::with_capacity(nodes.len());
    let mut found: Vec<Cut> = Vec::new();
    for (node, &is_wanted) in nodes.iter().zip(wanted) {
        found.clear();
        if is_wanted && let Some([a, b]) = node.operands() {
            let cuts_of = |lit: Lit| {
                let cuts = [Cut::of_itself(lit.node())].into_iter().chain(all[lit.node()].iter().copied());
                cuts.map(move |cut| cut.inverted_if(lit.is_inverted()))
            };
            for cut in iproduct!(cuts_of(a), cuts_of(b)).filter_map(|(a, b)| a.and(b)) {
                if found.iter().all(|known| known.leaves != cut.leaves) {
                    found.push(cut);
                }
            }
            found[1..].sort_by_key(Cut::size);
            found.truncate(MOST_CUTS);
        }
        all.push(found.clone());
    }
    all
}
