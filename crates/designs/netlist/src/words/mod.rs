//! A design as its RTL describes it: modules of word-level operators, registers and memories.
//!
//! Nothing is optimised, so logic that reaches no output is still here, and every cell has its place in the source.

pub(crate) mod boxes;
pub(crate) mod build;
mod delivered;
mod design;
mod error;
mod flatten;
pub(crate) mod fpga;
pub(crate) mod instance;
mod library_cells;
mod op;
pub(crate) mod parameter;
mod resolve;
pub(crate) mod yosys;

pub(crate) use delivered::{Delivered, Level, find_top};
pub(crate) use design::bit_index;
pub use design::{Bit, Cell, Design, Memory, Module, Port, Scope, Span, Wire, Word};
pub use error::{DesignError, Problem};
pub use op::{BoxPin, Op, Trigger};
