//! Graphs as one list for each node, and walks over them that need no recursion.

pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// `fill` appends the list of each node in turn.
    pub fn build(nodes: usize, mut fill: impl FnMut(usize, &mut Vec<T>)) -> Self {
        let (mut starts, mut items) = (vec![0], Vec::new());
        for node in 0..nodes {
            fill(node, &mut items);
            starts.push(items.len() as u32);
        }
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
    pub fn reversed(&self, node_of: impl Fn(T) -> usize) -> Lists<u32> {
        let mut starts = vec![0u32; self.starts.len()];
        self.items.iter().for_each(|&item| starts[node_of(item)] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut items = vec![0; self.items.len()];
        for node in (0..self.nodes()).rev() {
            for &item in self.of(node) {
                starts[node_of(item)] -= 1;
                items[starts[node_of(item)] as usize] = node as u32;
            }
        }
        Lists { starts, items }
    }
}

pub enum Visit {
    Enter { node: usize, from: usize },
    Leave(usize),
}

impl Lists<u32> {
    #[inline]
    pub fn iter(&self, node: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.of(node).iter().map(|&other| other as usize)
    }

    /// Depth first from `start`, through the nodes not yet `seen`.
    pub fn walk(&self, start: usize, seen: &mut [bool], mut visit: impl FnMut(Visit)) {
        let (mut path, mut next) = (Vec::new(), Some((start, start)));
        loop {
            if let Some((node, from)) = next.filter(|&(node, _)| !std::mem::replace(&mut seen[node], true)) {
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

    /// The strongly connected components of more than one node, by Kosaraju's method.
    pub fn cycles(&self, reversed: &Self) -> Vec<Vec<u32>> {
        let (mut seen, mut finished) = (vec![false; self.nodes()], Vec::new());
        for start in 0..self.nodes() {
            self.walk(start, &mut seen, |visit| finished.extend(visit.left()));
        }
        seen.fill(false);
        let component = |&start: &u32| {
            let mut members = Vec::new();
            reversed.walk(start as usize, &mut seen, |visit| members.extend(visit.left()));
            members
        };
        finished.iter().rev().map(component).filter(|members| members.len() > 1).collect()
    }
}

impl Visit {
    fn left(self) -> Option<u32> {
        if let Self::Leave(node) = self { Some(node as u32) } else { None }
    }
}
