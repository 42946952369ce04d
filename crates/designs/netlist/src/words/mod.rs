//! A design as its RTL describes it: modules of word-level operators, registers and memories.
//!
//! Nothing is optimised, so logic that reaches no output is still here, and every cell has its place in the source.

mod boxes;
mod build;
mod design;
mod error;
mod flatten;
mod instance;
mod op;
mod parameter;
mod resolve;
mod yosys;

pub use design::{Bit, Cell, Design, Memory, Module, Port, Scope, Span, Wire, Word};
pub use error::{DesignError, Problem};
pub use op::{BoxPin, Op, Trigger};
