//! Adds nodes in their one form, each only once.

use foldhash::HashMap;
use laocoon_logic::{Adjacency, Lit};

use super::{Graph, Kind, Node, Signal, members};

pub struct Builder {
    nodes: Vec<Node>,
    /// Each node's stretch of `operands`.
    stretches: Vec<(u32, u32)>,
    operands: Vec<Lit>,
    small: HashMap<(Kind, [Lit; 3]), Lit>,
    wide: HashMap<Vec<Lit>, Lit>,
    pub signals: Vec<Signal>,
    pub initial: Vec<(usize, bool)>,
    /// The signal, and the place in it, of the nodes that are added next.
    pub at: (usize, usize),
}

impl Builder {
    pub fn new(signals: Vec<Signal>) -> Self {
        Self {
            nodes: vec![Node { kind: Kind::Constant, signal: 0, offset: 0 }],
            stretches: vec![(0, 0)],
            operands: Vec::new(),
            small: HashMap::default(),
            wide: HashMap::default(),
            signals,
            initial: Vec::new(),
            at: (0, 0),
        }
    }

    fn kind(&self, lit: Lit) -> Kind {
        self.nodes[lit.node()].kind
    }

    pub fn add(&mut self, kind: Kind, operands: &[Lit]) -> Lit {
        let (signal, offset) = self.at;
        self.nodes.push(Node { kind, signal: signal as u32, offset: offset as u32 });
        self.stretches.push((0, 0));
        let lit = Lit::of(self.nodes.len() - 1);
        self.connect(lit, operands);
        lit
    }

    /// Gives a register or a memory its operands, which may come after it.
    pub fn connect(&mut self, node: Lit, operands: &[Lit]) {
        let start = self.operands.len() as u32;
        self.operands.extend(operands);
        self.stretches[node.node()] = (start, self.operands.len() as u32);
    }

    fn shared(&mut self, kind: Kind, operands: &[Lit]) -> Lit {
        let mut key = [Lit::FALSE; 3];
        key[..operands.len()].copy_from_slice(operands);
        if let Some(&known) = self.small.get(&(kind, key)) {
            return known;
        }
        let lit = self.add(kind, operands);
        self.small.insert((kind, key), lit);
        lit
    }

    pub fn all(&mut self, terms: impl IntoIterator<Item = Lit>) -> Lit {
        let mut terms: Vec<_> = terms.into_iter().filter(|&term| term != Lit::TRUE).collect();
        terms.sort_unstable();
        terms.dedup();
        if terms.first() == Some(&Lit::FALSE) || terms.windows(2).any(|pair| pair[0] == !pair[1]) {
            return Lit::FALSE;
        }
        match terms[..] {
            [] => Lit::TRUE,
            [only] => only,
            [_, _] | [_, _, _] => self.shared(Kind::And, &terms),
            _ => {
                if let Some(&known) = self.wide.get(&terms) {
                    return known;
                }
                let lit = self.add(Kind::And, &terms);
                self.wide.insert(terms, lit);
                lit
            }
        }
    }

    pub fn any(&mut self, terms: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(terms.into_iter().map(|term| !term))
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (low, high) = (a.min(b), a.max(b));
        if low == Lit::FALSE || a == !b {
            Lit::FALSE
        } else if low == Lit::TRUE || a == b {
            high
        } else {
            self.shared(Kind::And, &[low, high])
        }
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let is_inverted = a.is_inverted() != b.is_inverted();
        let (low, high) = (Lit::of(a.node().min(b.node())), Lit::of(a.node().max(b.node())));
        let plain = if low == high {
            Lit::FALSE
        } else if low == Lit::FALSE {
            high
        } else {
            self.shared(Kind::Xor, &[low, high])
        };
        plain.inverted_if(is_inverted)
    }

    pub fn mux(&mut self, select: Lit, low: Lit, high: Lit) -> Lit {
        if select.is_inverted() {
            self.mux(!select, high, low)
        } else if select == Lit::FALSE || low == high {
            low
        } else if low == !high {
            self.xor(select, low)
        } else if low == Lit::FALSE || low == select {
            self.and(select, high)
        } else if low == Lit::TRUE || low == !select {
            self.or(!select, high)
        } else if high == Lit::FALSE || high == !select {
            self.and(!select, low)
        } else if high == Lit::TRUE || high == select {
            self.or(select, low)
        } else {
            self.shared(Kind::Mux, &[select, low, high])
        }
    }

    /// A register's next value and its clock. A latch's enable is part of its next value, and so is a clock that is
    /// made inside the design and `is_minor`, or that stores a constant: the event is then all that matters.
    pub fn clocked(&mut self, register: Lit, next: Lit, clock: Lit, is_latch: bool, is_minor: bool) -> [Lit; 2] {
        let is_event = self.kind(clock) != Kind::Input && (is_minor || next.is_constant());
        if is_latch || is_event { [self.mux(clock, register, next), Lit::TRUE] } else { [next, clock] }
    }

    pub fn finish(self, conditions: impl IntoIterator<Item = Lit>) -> Graph {
        let Self { nodes, stretches, operands, signals, initial, .. } = self;
        let operands = Adjacency::build(nodes.len(), |node, list| {
            let (start, end) = stretches[node];
            list.extend(&operands[start as usize..end as usize]);
        });
        let readers = operands.reversed(Lit::node);
        let members = members(&nodes, signals.len());
        let mut conditions: Vec<_> = conditions.into_iter().filter(|lit| !lit.is_constant()).map(Lit::node).collect();
        conditions.sort_unstable();
        conditions.dedup();
        Graph { nodes, signals, operands, readers, members, initial, conditions, is_recovered: false }
    }
}
