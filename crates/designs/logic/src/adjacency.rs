//! Adjacency lists in one allocation, and walks over them that need no recursion.

pub struct Adjacency<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Adjacency<T> {
    /// `fill` appends the list of each node in turn.
    pub fn build(nodes: usize, mut fill: impl FnMut(usize, &mut Vec<T>)) -> Self {
        let mut starts = vec![0];
        let mut items = Vec::new();
        for node in 0..nodes {
            fill(node, &mut items);
            starts.push(items.len() as u32);
        }
        Self { starts, items }
    }

    /// From items that each come with their node, in any order, which each list keeps. `pairs` is gone through twice.
    pub fn from_pairs<I: Iterator<Item = (usize, T)>>(nodes: usize, pairs: impl Fn() -> I) -> Self {
        // Each count goes two places on. Summed, place `node + 1` is then where the node's next item goes.
        let mut starts = vec![0u32; nodes + 2];
        pairs().for_each(|(node, _)| starts[node + 2] += 1);
        for place in 1..starts.len() {
            starts[place] += starts[place - 1];
        }
        let mut items = match pairs().next() {
            Some((_, filler)) => vec![filler; starts[nodes + 1] as usize],
            None => Vec::new(),
        };
        pairs().for_each(|(node, item)| {
            items[starts[node + 1] as usize] = item;
            starts[node + 1] += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, node: usize) -> &[T] {
        &self.items[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// For each node, the nodes whose lists name it.
    pub fn reversed(&self, node_of: impl Fn(T) -> usize) -> Adjacency<u32> {
        let node_of = &node_of;
        let edges_of = |node: usize| self.of(node).iter().map(move |&item| (node_of(item), node as u32));
        Adjacency::from_pairs(self.nodes(), || (0..self.nodes()).flat_map(edges_of))
    }
}

pub(crate) enum Visit {
    Enter { node: usize, from: usize },
    Leave(usize),
}

impl Adjacency<u32> {
    #[inline]
    pub fn iter(&self, node: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.of(node).iter().map(|&other| other as usize)
    }

    /// Depth first from `start`, through the nodes not yet `seen`.
    pub(crate) fn walk(&self, start: usize, seen: &mut [bool], mut visit: impl FnMut(Visit)) {
        let mut path = Vec::new();
        let mut next = Some((start, start));
        loop {
            if let Some((node, from)) = next
                && !seen[node]
            {
                seen[node] = true;
                visit(Visit::Enter { node, from });
                path.push((node, self.iter(node)));
            }
            let Some((node, rest)) = path.last_mut() else { return };
            let node = *node;
            next = rest.next().map(|other| (other, node));
            if next.is_none() {
                visit(Visit::Leave(node));
                path.pop();
            }
        }
    }

    /// For each node, whether it is one of `roots` or can be reached from one.
    pub fn reachable_from(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        reachable(self.nodes(), roots, |node, pending| pending.extend(self.iter(node)))
    }

    /// The strongly connected components of more than one node.
    pub fn cycles(&self, reversed: &Self) -> Vec<Vec<u32>> {
        let mut seen = vec![false; self.nodes()];
        let mut finished = Vec::new();
        for start in 0..self.nodes() {
            self.walk(start, &mut seen, |visit| {
                if let Visit::Leave(node) = visit {
                    finished.push(node as u32);
                }
            });
        }
        let predecessors = |node: u32| reversed.of(node as usize).iter().copied();
        strong_components(&finished, |node| node as usize, predecessors, |members| members.len() > 1)
    }
}

/// For each of so many nodes, whether it is one of `roots` or can be reached from one. `follow` appends the nodes that
/// one leads to.
pub fn reachable(
    nodes: usize,
    roots: impl IntoIterator<Item = usize>,
    mut follow: impl FnMut(usize, &mut Vec<usize>),
) -> Vec<bool> {
    let mut reached = vec![false; nodes];
    let mut pending = Vec::from_iter(roots);
    while let Some(node) = pending.pop() {
        if !reached[node] {
            reached[node] = true;
            follow(node, &mut pending);
        }
    }
    reached
}

/// The strongly connected components that are `wanted`, by Kosaraju's method. `finished` has every node, in the order
/// in which a depth-first walk left them, and `against` follows that walk's edges backwards.
pub(crate) fn strong_components<N: Copy, I: Iterator<Item = N>>(
    finished: &[N],
    index: impl Fn(N) -> usize,
    against: impl Fn(N) -> I,
    wanted: impl Fn(&[N]) -> bool,
) -> Vec<Vec<N>> {
    let mut placed = vec![false; finished.len()];
    let mut components = Vec::new();
    let mut members = Vec::new();
    let mut pending = Vec::new();
    for &start in finished.iter().rev() {
        members.clear();
        pending.push(start);
        while let Some(node) = pending.pop() {
            if !placed[index(node)] {
                placed[index(node)] = true;
                members.push(node);
                pending.extend(against(node));
            }
        }
        if wanted(&members) {
            components.push(members.clone());
        }
    }
    components
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn lists_keep_their_order_and_a_cycle_is_the_nodes_that_reach_each_other() {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(2);
        for size in (1..20).cycle().take(200) {
            let pairs = (0..rng.random_range(0..2 * size))
                .map(|_| (rng.random_range(0..size), rng.random_range(0..size as u32)))
                .collect_vec();
            let edges = Adjacency::from_pairs(size, || pairs.iter().copied());
            let reached = (0..size).map(|node| edges.reachable_from([node])).collect_vec();
            let cycles = edges.cycles(&edges.reversed(|node| node as usize));
            for (node, from_node) in reached.iter().enumerate() {
                let own = pairs.iter().filter(|(from, _)| *from == node).map(|&(_, to)| to);
                assert_eq!(edges.of(node), own.collect_vec());
                let others = (0..size).filter(|&other| other != node);
                for other in others {
                    let together =
                        cycles.iter().any(|cycle| cycle.contains(&(node as u32)) && cycle.contains(&(other as u32)));
                    assert_eq!(together, from_node[other] && reached[other][node]);
                }
            }
        }
    }
}
