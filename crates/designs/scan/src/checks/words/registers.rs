//! What sort of register each one is, from the values that it can be given.

use foldhash::HashSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::graph::{Graph, Kind, Role};

/// A register of constants that is wider than this is data, and not a state machine's.
const STATE_BITS: usize = 12;
/// Nodes searched behind each bit, and bits searched of each register.
const SEARCHED_NODES: usize = 300;
const SEARCHED_BITS: usize = 8;
/// With blocking assignments, this many choices may stand between a counter and its adder.
const SEARCHED_CHOICES: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RegisterKind {
    #[default]
    Flag,
    /// It is given only constants, and itself plus or minus something small.
    Counter,
    /// It counts, and is loaded from elsewhere too, as a pointer or a programmable timer is.
    LoadedCounter,
    /// It is given only constants.
    StateMachine,
    Shift,
    /// It shifts, and feeds its own bits back through XORs.
    FeedbackShift,
    Data,
}

#[derive(Default)]
struct Loads {
    counts: bool,
    shifts: bool,
    mixes_itself: bool,
    /// Bits that take the value of another word.
    loaded_bits: usize,
}

/// Whether the only bus that a word reads is this register, as it is or after a clear.
fn reads_only(graph: &Graph, word: usize, register: usize, depth: usize) -> bool {
    let operands = graph.members(word).flat_map(|node| graph.operands(node)).map(|lit| lit.node());
    let words = operands.filter(|&operand| graph.is_wide(operand)).map(|operand| graph.signal_id(operand));
    words.filter(|&other| other != word).dedup().exactly_one().is_ok_and(|other| {
        let is_choice = matches!(graph.signals[other].role, Role::Choice(_));
        other == register || is_choice && depth > 0 && reads_only(graph, other, register, depth - 1)
    })
}

fn loads(graph: &Graph, register: usize) -> Loads {
    let bits = graph.members(register).filter(|&node| graph.kind(node) == Kind::Register).collect_vec();
    let mut loads = Loads::default();
    let mut adders = HashSet::default();
    let ends = bits.iter().take(SEARCHED_BITS / 2).chain(bits.iter().rev().take(SEARCHED_BITS / 2)).unique();
    for &bit in ends {
        let mut seen = HashSet::default();
        let mut pending = vec![graph.next(bit).node()];
        let mut is_loaded = false;
        while let Some(node) = pending.pop() {
            if node == 0 || seen.len() >= SEARCHED_NODES || !seen.insert(node) {
                continue;
            }
            let operands = graph.operands(node).iter().map(|lit| lit.node());
            let is_own = |node: usize| graph.signal_id(node) == register;
            match graph.kind(node) {
                Kind::Register if is_own(node) => loads.shifts |= node != bit,
                Kind::Xor if graph.signal(node).role != Role::Sum && operands.clone().all(is_own) => {
                    loads.mixes_itself = true;
                }
                Kind::Xor if !graph.is_wide(node) => pending.extend(operands),
                _ if !graph.is_wide(node) => {}
                _ if graph.signal(node).role == Role::Sum => _ = adders.insert(graph.signal_id(node)),
                Kind::Mux => pending.extend(operands.skip(1)),
                Kind::And | Kind::Xor => pending.extend(operands),
                _ => is_loaded = true,
            }
        }
        loads.loaded_bits += usize::from(is_loaded);
    }
    for adder in adders {
        if reads_only(graph, adder, register, SEARCHED_CHOICES) {
            loads.counts = true
        } else {
            loads.loaded_bits += bits.len()
        }
    }
    loads
}

fn kind_of(graph: &Graph, register: usize) -> RegisterKind {
    let width = graph.signals[register].width;
    if width == 1 {
        return RegisterKind::Flag;
    }
    let loads = loads(graph, register);
    let is_loaded = loads.loaded_bits > 1;
    if loads.counts || graph.signals[register].role == Role::Counter {
        if is_loaded { RegisterKind::LoadedCounter } else { RegisterKind::Counter }
    } else if loads.shifts {
        if loads.mixes_itself { RegisterKind::FeedbackShift } else { RegisterKind::Shift }
    } else if is_loaded || width > STATE_BITS {
        RegisterKind::Data
    } else {
        RegisterKind::StateMachine
    }
}

/// For each signal that is a register.
pub fn register_kinds(graph: &Graph) -> Vec<Option<RegisterKind>> {
    let kind = |signal: usize| match graph.signals[signal].role {
        Role::Register | Role::Counter | Role::Latch | Role::Loop => Some(kind_of(graph, signal)),
        _ => None,
    };
    (0..graph.signals.len()).into_par_iter().map(kind).collect()
}
