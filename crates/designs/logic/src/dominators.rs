//! Which logic serves one node alone: a dominator tree, rooted at the outputs.

use crate::adjacency::{Adjacency, Visit};

const NONE: u32 = u32::MAX;

pub struct Dominators {
    /// The tree in preorder, so that each subtree is a slice.
    order: Vec<u32>,
    /// Each node's place in `order`, and the size of its subtree.
    spans: Vec<(u32, u32)>,
    parents: Vec<u32>,
}

impl Dominators {
    /// The semi-NCA method of Georgiadis (2005), which stays near linear on any graph that circuits make.
    pub fn new(edges: &Adjacency<u32>, reversed: &Adjacency<u32>, root: usize) -> Self {
        // From here to the end, nodes go by their numbers in a depth-first walk.
        let mut nodes = Vec::new();
        let mut numbers = vec![NONE; edges.nodes()];
        let mut above = Vec::new();
        edges.walk(root, &mut vec![false; edges.nodes()], |visit| {
            if let Visit::Enter { node, from } = visit {
                numbers[node] = nodes.len() as u32;
                nodes.push(node as u32);
                above.push(numbers[from]);
            }
        });
        let mut semi: Vec<_> = (0..nodes.len() as u32).collect();
        let mut least = semi.clone();
        let mut ancestors = above.clone();
        let mut path = Vec::new();
        for current in (1..nodes.len()).rev() {
            for other in reversed.iter(nodes[current] as usize).map(|node| numbers[node]).filter(|&other| other != NONE)
            {
                let mut top = other as usize;
                while top > current && ancestors[top] as usize > current {
                    path.push(top);
                    top = ancestors[top] as usize;
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[top]);
                    ancestors[below] = ancestors[top];
                    top = below;
                }
                semi[current] = semi[current].min(least[other as usize]);
            }
            least[current] = semi[current];
        }
        for current in 1..nodes.len() {
            while above[current] > semi[current] {
                above[current] = above[above[current] as usize];
            }
        }

        let mut sizes = vec![1; nodes.len()];
        for current in (1..nodes.len()).rev() {
            sizes[above[current] as usize] += sizes[current];
        }
        let mut tree =
            Self { order: nodes.clone(), spans: vec![(NONE, 0); edges.nodes()], parents: vec![NONE; edges.nodes()] };
        let mut next_free = vec![1; nodes.len()];
        tree.spans[root] = (0, sizes[0]);
        for current in 1..nodes.len() {
            let node = nodes[current] as usize;
            let parent = above[current] as usize;
            let place = next_free[parent];
            next_free[parent] = place + sizes[current];
            next_free[current] = place + 1;
            tree.order[place as usize] = node as u32;
            tree.spans[node] = (place, sizes[current]);
            tree.parents[node] = nodes[parent];
        }
        tree
    }

    #[inline]
    pub fn reaches_root(&self, node: usize) -> bool {
        self.spans[node].0 != NONE
    }

    /// The node, then all whose every path to the root passes through it. A parent comes before its children.
    #[inline]
    pub fn serving(&self, node: usize) -> &[u32] {
        let (place, size) = self.spans[node];
        self.order.get(place as usize..).map_or(&[], |rest| &rest[..size as usize])
    }

    #[inline]
    pub fn serves(&self, node: usize, dominator: usize) -> bool {
        let (place, size) = self.spans[dominator];
        self.spans[node].0.wrapping_sub(place) < size
    }

    #[inline]
    pub fn parent(&self, node: usize) -> Option<usize> {
        match self.parents[node] {
            NONE => None,
            parent => Some(parent as usize),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_node_serves_another_when_cutting_that_one_cuts_it_off() {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for size in (2..40).cycle().take(400) {
            let edges = Adjacency::build(size, |_, list| {
                for _ in 0..rng.random_range(0..4) {
                    list.push(rng.random_range(0..size as u32));
                }
            });
            let tree = Dominators::new(&edges, &edges.reversed(|node| node as usize), 0);
            let reached = |cut: Option<usize>| {
                let mut seen: Vec<_> = (0..size).map(|node| Some(node) == cut).collect();
                edges.walk(0, &mut seen, |_| {});
                seen
            };
            let whole = reached(None);
            for dominator in (1..size).filter(|&dominator| whole[dominator]) {
                let cut = reached(Some(dominator));
                for node in 0..size {
                    let expected = node == dominator || whole[node] && !cut[node];
                    assert_eq!(tree.serves(node, dominator), expected);
                    assert_eq!(tree.serving(dominator).contains(&(node as u32)), expected);
                }
            }
        }
    }
}
