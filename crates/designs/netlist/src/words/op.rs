//! What a word-level cell computes.

use super::design::Word;
use crate::cell::Direction;

/// Each names its cell's inputs, in order. Readers extend or cut operands to the widths that are stated here, so signs
/// matter only where a variant has `signed`. The output of a comparison or a reduction is one bit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[a]`, as wide as the output. Verilog's `!a` is the `Not` of an `Any`.
    Not,
    /// `[a, b]`, both as wide as the output. `a && b` is the `And` of two `Any`s, which one-bit operands do without.
    And,
    Or,
    Xor,
    Add,
    Subtract,
    Multiply,
    /// `[a, b]`, both as wide as the output.
    Divide {
        signed: bool,
    },
    Remainder {
        signed: bool,
    },
    /// `[base, exponent]`; the base is as wide as the output.
    Power {
        signed: bool,
    },
    /// `[a]`: whether every bit is 1.
    All,
    /// `[a]`: whether some bit is 1.
    Any,
    /// `[a]`: whether an odd number of bits are 1.
    Parity,
    /// `[a, b]`, of one width. `!=` is its `Not`.
    Equal,
    /// `[a, b]`, of one width: `a < b`. The other three orders swap the operands or add a `Not`.
    Less {
        signed: bool,
    },
    /// `[a, distance]`; `a` is as wide as the output.
    ShiftLeft,
    /// `[a, distance]`: the output's bit `i` is `a[i + distance]`, and `a` may have any width. Past its top comes its
    /// last bit if `arithmetic`, else 0. A `signed` distance may be negative, and below `a` comes 0.
    ShiftRight {
        arithmetic: bool,
        signed: bool,
    },
    /// `[low, high, select]`: `select ? high : low`.
    Mux,
    /// `[default, selects, case 0, case 1, ...]`: the case whose select bit is 1; the OR of them if several are.
    Case,
    /// `[a, enable]`: drives the output only while enabled. Such outputs may share their nets.
    Tristate,
    /// `[next, clock]`, then `[condition, value]` for each asynchronous load, of which the first wins. A condition is one
    /// bit, and active high. Enables and synchronous resets are multiplexers before `next`. `initial` is constant.
    Register {
        trigger: Trigger,
        initial: Word,
    },
    /// `[address]`. A clocked port is this and a `Register`.
    MemoryRead {
        memory: usize,
    },
    /// `[address, data, enables, clock]`, with an enable for each bit, and no output. A later cell's write wins.
    MemoryWrite {
        memory: usize,
        trigger: Trigger,
    },
    /// A word for each input and inout port of the module, in order. The output is its output and inout ports, joined.
    Instance {
        module: usize,
    },
    /// A cell whose contents were not delivered; wired like an `Instance`.
    Box {
        cell: String,
        pins: Vec<BoxPin>,
    },
}

/// When a register takes its next value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trigger {
    RisingEdge,
    FallingEdge,
    /// A latch, open while its clock is 1.
    Level,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BoxPin {
    pub name: String,
    pub direction: Direction,
    pub width: usize,
}
