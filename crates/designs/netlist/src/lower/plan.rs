//! What becomes gates, and what is too large to. Deciding that first lets lowering never fail.

use itertools::Itertools;

use crate::limits;
use crate::words::{Bit, Cell, Module, Op, Problem, Trigger};

/// Larger memories stay words. Register files and short queues are smaller, and chips build them of flip-flops too.
pub(super) const MEMORY_BITS: usize = 4095;
/// A table that is never written needs far fewer gates a bit, so it may be this many times as large.
const TABLE_FACTOR: usize = 8;
/// An operator or a memory that may need more gates than this is a box.
const MOST_GATES: u64 = 4 << 20;

#[derive(Debug, Default)]
pub(super) struct MemoryPlan {
    /// Places among the module's cells.
    pub reads: Vec<usize>,
    pub writes: Vec<usize>,
    pub stays_words: bool,
}

#[derive(Debug)]
pub(super) struct Plan {
    pub memories: Vec<MemoryPlan>,
    pub memory_bits: usize,
}

impl Plan {
    pub fn new(flat: &Module, memory_bits: usize) -> Result<Self, Problem> {
        let mut memories: Vec<_> = flat.memories.iter().map(|_| MemoryPlan::default()).collect();
        let mut total = 0;
        for (index, cell) in flat.cells.iter().enumerate() {
            match cell.op {
                Op::MemoryRead { memory } => memories[memory].reads.push(index),
                Op::MemoryWrite { memory, .. } => memories[memory].writes.push(index),
                _ if is_too_large(cell) => {}
                _ => total += most_gates(cell),
            }
        }
        for (plan, memory) in memories.iter_mut().zip(&flat.memories) {
            let bits = memory.words.saturating_mul(memory.width);
            let gates = (bits as u64).saturating_mul(2 * (plan.reads.len() + plan.writes.len()) as u64);
            let clocks = || plan.writes.iter().map(|&write| write_clock(&flat.cells[write]));
            let latches = clocks().filter(|&(trigger, _)| trigger == Trigger::Level).count();
            let most_bits = if plan.writes.is_empty() { memory_bits.saturating_mul(TABLE_FACTOR) } else { memory_bits };
            // A flip-flop has one clock, and a latch one enable.
            plan.stays_words = bits > most_bits || gates > MOST_GATES || !clocks().all_equal() || latches > 1;
            if !plan.stays_words {
                total += gates;
            }
        }
        if total > 4 * limits::GATES {
            return Err(Problem::Limit(format!(
                "the design would need more than the limit of {} gates",
                limits::GATES
            )));
        }
        Ok(Self { memories, memory_bits })
    }
}

pub(super) fn write_clock(write: &Cell) -> (Trigger, Bit) {
    let Op::MemoryWrite { trigger, .. } = write.op else { unreachable!("the plan lists only writes") };
    (trigger, write.inputs[3][0])
}

/// Only operators that grow faster than their operands can be.
pub(super) fn is_too_large(cell: &Cell) -> bool {
    let grows = matches!(cell.op, Op::Multiply | Op::Divide { .. } | Op::Remainder { .. } | Op::Power { .. });
    grows && most_gates(cell) > MOST_GATES
}

/// Constants and unused bits make the real number several times smaller.
fn most_gates(cell: &Cell) -> u64 {
    let width = cell.output.len() as u64;
    let pins = width + cell.inputs.iter().map(|word| word.len() as u64).sum::<u64>();
    match cell.op {
        Op::Multiply => 3 * width * width,
        Op::Divide { .. } | Op::Remainder { .. } => 8 * width * width,
        Op::Power { .. } => {
            let steps = cell.inputs[1].iter().rposition(|&bit| bit != Bit::ZERO).map_or(0, |last| last + 1);
            (6 * width * width).saturating_mul(steps as u64)
        }
        Op::ShiftLeft | Op::ShiftRight { .. } => pins * u64::from(pins.max(2).ilog2()),
        _ => 2 * pins,
    }
}

/// Whether some value is, or can be, an `x`.
pub(super) fn has_unknowns(flat: &Module) -> bool {
    let is_open = |cell: &Cell| match cell.op {
        Op::Divide { .. } | Op::Remainder { .. } => cell.inputs[1].iter().any(|bit| bit.is_net()),
        Op::MemoryRead { memory } => {
            let address_bits = cell.inputs[0].iter().filter(|bit| bit.is_net()).count();
            (flat.memories[memory].words as u64) < 1 << address_bits.min(63)
        }
        _ => cell.inputs.iter().flatten().any(|&bit| bit == Bit::UNKNOWN),
    };
    flat.cells.iter().any(is_open) || flat.ports.iter().any(|port| port.bits.contains(&Bit::UNKNOWN))
}
