//! The nodes of a graph of two-input ANDs and XORs, and passes over a list of them in which each follows its operands.

use std::ops::Not;

/// A node's value, or its inverse. Buffers and inverters leave no node behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    #[inline]
    pub fn constant(value: bool) -> Self {
        Self(u32::from(value))
    }

    /// Looks it up in a table that has a literal for each node.
    #[inline]
    pub fn image(self, images: &[Self]) -> Self {
        images[self.node()].inverted_if(self.is_inverted())
    }

    #[inline]
    pub fn of(node: usize) -> Self {
        Self((node as u32) << 1)
    }

    #[inline]
    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn inverted_if(self, invert: bool) -> Self {
        Self(self.0 ^ u32::from(invert))
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.node() == 0
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// An input, a stored bit or a cut loop; node 0 is the constant 0.
    Leaf,
    And(Lit, Lit),
    Xor(Lit, Lit),
}

impl Node {
    #[inline]
    pub fn operands(self) -> Option<[Lit; 2]> {
        if let Self::And(a, b) | Self::Xor(a, b) = self { Some([a, b]) } else { None }
    }

    /// The literal that the node equals, where a constant or a repeated operand settles it.
    #[inline]
    pub fn folded(self) -> Option<Lit> {
        let [a, b] = self.operands()?;
        let low = a.min(b);
        let high = a.max(b);
        match self {
            Self::And(..) if low == Lit::FALSE || a == !b => Some(Lit::FALSE),
            Self::And(..) if low == Lit::TRUE || a == b => Some(high),
            Self::Xor(..) if low.is_constant() => Some(high.inverted_if(low == Lit::TRUE)),
            Self::Xor(..) if a.node() == b.node() => Some(Lit::FALSE.inverted_if(a != b)),
            _ => None,
        }
    }
}

/// What each node reduces to while these literals are true.
pub fn reduced_assuming(nodes: &[Node], truths: impl IntoIterator<Item = Lit>) -> Vec<Lit> {
    let mut reduced: Vec<_> = (0..nodes.len()).map(Lit::of).collect();
    for truth in truths {
        reduced[truth.node()] = Lit::constant(!truth.is_inverted());
    }
    for (index, node) in nodes.iter().enumerate() {
        let folded = match *node {
            Node::Leaf => None,
            Node::And(a, b) => Node::And(a.image(&reduced), b.image(&reduced)).folded(),
            Node::Xor(a, b) => Node::Xor(a.image(&reduced), b.image(&reduced)).folded(),
        };
        if let Some(folded) = folded
            && !reduced[index].is_constant()
        {
            reduced[index] = folded;
        }
    }
    reduced
}

/// For each node, whether it is one of `sources` or reads one within a cycle.
pub fn depending_on(nodes: &[Node], sources: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut depends = vec![false; nodes.len()];
    for source in sources {
        depends[source] = true;
    }
    for (index, node) in nodes.iter().enumerate() {
        if let Some([a, b]) = node.operands() {
            depends[index] |= depends[a.node()] | depends[b.node()];
        }
    }
    depends
}
