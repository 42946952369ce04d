//! A design as its RTL describes it: modules of word-level operators, registers and memories.
//!
//! Nothing is optimised, so logic that reaches no output is still here, and every cell has its place in the source.

mod design;
mod op;

pub use design::{Bit, Cell, Design, Memory, Module, Port, Scope, Span, Wire, Word};
pub use op::{BoxPin, Op, Trigger};
