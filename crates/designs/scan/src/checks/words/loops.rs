//! The logic by which each register bit holds or changes its own value.

use std::collections::VecDeque;

use foldhash::HashSet;
use laocoon_logic::Adjacency;
use rayon::prelude::*;

use super::graph::{Graph, Kind};

/// Nodes searched behind a register bit. Flags and state machines have more involved logic than data has.
const NARROW_SEARCH: usize = 400;
const WIDE_SEARCH: usize = 60;
const NARROW_BITS: usize = 8;

pub struct SelfLoops {
    /// For a register, the nodes on the paths from it to its next value, in order.
    paths: Adjacency<u32>,
    registers: Adjacency<u32>,
}

fn path_of(graph: &Graph, register: usize) -> Vec<u32> {
    let budget = if graph.signal(register).width <= NARROW_BITS { NARROW_SEARCH } else { WIDE_SEARCH };
    let mut behind = HashSet::default();
    let mut pending = VecDeque::from([graph.next(register).node()]);
    while let Some(node) = pending.pop_front() {
        if matches!(graph.kind(node), Kind::And | Kind::Xor | Kind::Mux) && behind.len() < budget && behind.insert(node)
        {
            // Along a bus, the selects are not followed: they would use up the search.
            let follows = |operand: &usize| budget == NARROW_SEARCH || graph.is_recovered || graph.is_wide(*operand);
            pending.extend(graph.operands(node).iter().map(|lit| lit.node()).filter(follows));
        }
    }
    let mut behind: Vec<_> = behind.into_iter().collect();
    behind.sort_unstable();
    let mut path = Vec::new();
    for node in behind {
        let is_on_path = |operand: usize| operand == register || path.binary_search(&(operand as u32)).is_ok();
        if graph.operands(node).iter().any(|lit| is_on_path(lit.node())) {
            path.push(node as u32);
        }
    }
    path
}

impl SelfLoops {
    pub fn new(graph: &Graph) -> Self {
        let registers: Vec<_> = graph.of_kind(Kind::Register).collect();
        let found: Vec<_> = registers.par_iter().map(|&register| path_of(graph, register)).collect();
        let mut found = found.into_iter();
        let paths = Adjacency::build(graph.len(), |node, list| {
            if graph.kind(node) == Kind::Register {
                list.extend(found.next().into_iter().flatten());
            }
        });
        Self { registers: paths.reversed(|node| node as usize), paths }
    }

    pub fn path(&self, register: usize) -> &[u32] {
        self.paths.of(register)
    }

    /// The registers on whose loops the node lies.
    pub fn through(&self, node: usize) -> impl Iterator<Item = usize> {
        self.registers.iter(node)
    }

    /// The value of a register's next node if the register has the value `own`. `elsewhere` gives the values of the
    /// nodes off its loop, and `evaluate` that of a node from its operands'.
    pub fn next_node<T: Copy>(
        &self,
        graph: &Graph,
        register: usize,
        own: T,
        elsewhere: impl Fn(usize) -> T,
        evaluate: impl Fn(usize, &dyn Fn(usize) -> T) -> T,
    ) -> T {
        let path = self.paths.of(register);
        let value_of = |node: usize, values: &[T]| match path.binary_search(&(node as u32)) {
            Ok(place) => values[place],
            Err(_) if node == register => own,
            Err(_) => elsewhere(node),
        };
        let mut values = Vec::with_capacity(path.len());
        for &node in path {
            values.push(evaluate(node as usize, &|operand| value_of(operand, &values)));
        }
        value_of(graph.next(register).node(), &values)
    }
}
