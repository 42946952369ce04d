//! The small sets of nodes that each node is a function of.

use foldhash::HashMap;
use itertools::iproduct;
use laocoon_logic::{Lit, Node};

pub(crate) const LEAVES: usize = 4;
/// The cuts of a node that are compared with other nodes'. All of them are remembered.
const COMPARED_CUTS: usize = 8;

/// A bit for each value of the leaves.
pub(crate) type Table = u16;
pub(crate) const VARIABLES: [Table; LEAVES] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

    pub fn inverted_if(self, invert: bool) -> Self {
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
        if take_highest() != 0 {
            return None;
        }
        Some(Self { leaves, table: self.table_over(&leaves) & other.table_over(&leaves) }.without_idle_leaves())
    }

    fn without_idle_leaves(self) -> Self {
        let matters = |place: &usize| (self.table ^ self.table << (1 << place)) & VARIABLES[*place] != 0;
        let mut needed = (0..LEAVES).filter(matters).map(|place| self.leaves[place]);
        let leaves = std::array::from_fn(|_| needed.next().unwrap_or(0));
        if leaves == self.leaves { self } else { Self { leaves, table: self.table_over(&leaves) } }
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

/// For each node, the first literal that some cut shows it to equal: its own, if there is no earlier one.
pub(crate) fn equivalents(nodes: &[Node]) -> Vec<Lit> {
    let mut known = HashMap::from_iter([(Cut { leaves: [0; LEAVES], table: 0 }, Lit::FALSE)]);
    let mut equivalents = vec![Lit::FALSE];
    for (node, cuts) in enumerate(nodes, &vec![true; nodes.len()], COMPARED_CUTS).into_iter().enumerate().skip(1) {
        // A function and its inverse share the table that is 0 where all the leaves are.
        let cuts = cuts.iter().map(|cut| (cut.inverted_if(cut.table & 1 == 1), cut.table & 1 == 1));
        let earlier = cuts.clone().find_map(|(cut, is_inverted)| Some(known.get(&cut)?.inverted_if(is_inverted)));
        let lit = earlier.unwrap_or(Lit::of(node));
        for (cut, is_inverted) in cuts.chain([(Cut::of_itself(node), false)]) {
            known.entry(cut).or_insert(lit.inverted_if(is_inverted));
        }
        equivalents.push(lit);
    }
    equivalents
}

/// Up to `most` cuts of each AND that is `wanted`: that of its own two operands, and then the smallest.
pub(crate) fn enumerate(nodes: &[Node], wanted: &[bool], most: usize) -> Vec<Vec<Cut>> {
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
            found.truncate(most);
        }
        all.push(found.clone());
    }
    all
}
