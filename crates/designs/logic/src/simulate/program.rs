//! The logic graph laid out in the order that the simulator runs it.

use std::ops::Range;
use std::sync::OnceLock;

use itertools::Itertools;

use crate::adjacency::Adjacency;
use crate::logic::{Logic, Storage};
use crate::node::{Lit, Node};
use crate::structure::Controls;
use laocoon_netlist::StateKind;

/// Settling stops after this many rounds, as an oscillator's never would.
const MOST_ROUNDS: usize = 128;

#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub node: u32,
    pub operands: [Lit; 2],
    pub is_xor: bool,
}

impl Operation {
    /// `None` for a leaf, and past the last node.
    #[inline(always)]
    pub fn of(logic: &Logic, index: usize) -> Option<Self> {
        let node = logic.nodes().get(index)?;
        Some(Self { node: index as u32, operands: node.operands()?, is_xor: matches!(node, Node::Xor(..)) })
    }
}

/// The flip-flops that share a clock literal and have no asynchronous control: each one's value and next value.
pub(super) struct Domain {
    pub clock: Lit,
    pub flip_flops: Vec<(Lit, Lit)>,
    /// The others on that clock, among the [`Level`]s.
    pub levels: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Loads {
    /// On the rising edge of this domain's clock.
    OnEdge(usize),
    While(Lit),
}

/// State that can change with no clock edge: a latch, a cut loop, or a flip-flop with a clear or a preset.
pub(super) struct Level {
    pub value: Lit,
    pub loads: Loads,
    pub next: Lit,
    pub clear: Lit,
    pub preset: Lit,
}

pub(super) struct Program {
    /// What clocks and [`Level`]s depend on. It runs in every round of settling, and in most designs is empty.
    pub control: Vec<Operation>,
    /// The rest, which runs only when a flip-flop or the caller needs it.
    pub data: Vec<Operation>,
    pub domains: Vec<Domain>,
    pub levels: Vec<Level>,
    pub clocks: Vec<usize>,
    /// The nodes that follow a clock on the way to a clock pin.
    pub clock_tree: Vec<usize>,
    pub clock_is_data: bool,
    pub rounds: usize,
    /// See [`readers`](super::events::readers). Most designs never need them.
    pub readers: OnceLock<Adjacency<u32>>,
}

impl Program {
    pub fn new(logic: &Logic, controls: &Controls) -> Self {
        let (flip_flops, latches): (Vec<&Storage>, Vec<_>) =
            logic.storage().iter().partition(|bit| bit.kind == StateKind::FlipFlop);
        let level = |bit: &Storage, loads| Level {
            value: bit.value,
            loads,
            next: bit.next,
            clear: bit.clear,
            preset: bit.preset,
        };
        let mut levels = latches.iter().map(|bit| level(bit, Loads::While(bit.clock))).collect_vec();
        let never = Lit::FALSE;
        levels.extend(logic.feedback().iter().map(|&(value, next)| Level {
            value,
            loads: Loads::While(Lit::TRUE),
            next,
            clear: never,
            preset: never,
        }));
        let mut domains = Vec::new();
        for (clock, members) in &flip_flops.iter().sorted_by_key(|bit| bit.clock).chunk_by(|bit| bit.clock) {
            let (plain, forced): (Vec<&Storage>, Vec<_>) =
                members.partition(|bit| [bit.clear, bit.preset] == [never; 2]);
            levels.extend(forced.iter().map(|bit| level(bit, Loads::OnEdge(domains.len()))));
            let flip_flops = plain.iter().map(|bit| (bit.value, bit.next)).collect();
            domains.push(Domain { clock, flip_flops, levels: levels.len() - forced.len()..levels.len() });
        }

        let controlling = logic.control_cone();
        let operations = (0..logic.nodes().len()).filter_map(|node| Operation::of(logic, node));
        let (control, data) = operations.partition(|operation| controlling[operation.node as usize]);

        let clocks = controls.clocks.iter().map(|clock| logic.input(clock.input));
        let clocked = logic.reach(clocks.clone());
        Self {
            clocks: clocks.map(Lit::node).collect(),
            clock_tree: (0..clocked.len()).filter(|&node| clocked[node] && controlling[node]).collect(),
            clock_is_data: flip_flops.iter().any(|bit| clocked[bit.next.node()]),
            rounds: MOST_ROUNDS.min(4 + 2 * (domains.len() + levels.len())),
            readers: OnceLock::new(),
            control,
            data,
            domains,
            levels,
        }
    }
}
