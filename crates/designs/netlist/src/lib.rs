//! Gate-level circuits: readers, a writer, a simulator and analyses.
//!
//! Every reader builds one flat [`Netlist`] of [`Cell`]s, and keeps each gate's path and source line. Analyses borrow
//! it: [`Connectivity`] indexes it by net, [`Logic`] lowers it to ANDs and XORs, a [`Circuit`] simulates it, and
//! [`Figures`] gives its area and power. The crate knows nothing of Trojans or of learning, and prints nothing.
//!
//! ```
//! use laocoon_netlist::{Circuit, Connectivity, Netlist, RandomRun, ReadOptions};
//!
//! let text = "module m(a, b, c, y); input a, b, c; output y; and g(y, a, b, c); endmodule";
//! let netlist = Netlist::parse(text, "m.v", &ReadOptions::default())?;
//! let circuit = Circuit::new(&Connectivity::new(&netlist));
//! let activity = circuit.activity(&RandomRun::default());
//! let y = netlist.find_net("y").unwrap();
//! assert!((activity.probability(y) - 0.125).abs() < 0.005);
//! # Ok::<(), laocoon_netlist::ReadError>(())
//! ```

mod cell;
mod figures;
mod formats;
mod liberty;
mod library;
pub mod limits;
mod logic;
mod lower;
mod netlist;
mod read;
mod simulate;
mod source;
mod structure;
mod units;
mod verilog;
pub mod words;
mod write;

pub use cell::{Algebra, Cell, CellKind, Direction, Drive, Expr, Origin, Pin, Primitive, State, StateKind, Var};
pub use figures::{Area, Conditions, FigureError, Figures, Power, PowerParts, loads_f};
pub use library::Library;
pub use logic::{Element, Lit, Logic, Node, Storage};
pub use netlist::{CellId, GateId, NetId, Netlist, Port};
pub use read::{FileKind, ReadOptions, files_in, stem};
pub use simulate::{Activity, Circuit, LANES, Lanes, RandomInputs, RandomRun, Simulator, Stimulus, Switching};
pub use source::{Location, ReadError, read_text};
pub use structure::{
    Access, Clock, Connectivity, Controls, PinRef, Problem, ProblemKind, Reset, ScanChain, ScanEnable, Scoap, problems,
};
pub use write::{Probe, VerilogWriter, identifier};
