//! Gate-level circuits: their data, readers and a writer.
//!
//! Every reader builds one flat [`Netlist`] of [`Cell`]s, and keeps each gate's path and source line. What a netlist
//! computes is the business of `laocoon-logic`. The crate knows nothing of learning, and prints nothing.
//!
//! ```
//! use laocoon_netlist::{Netlist, ReadOptions};
//!
//! let text = "module m(a, b, c, y); input a, b, c; output y; and g(y, a, b, c); endmodule";
//! let netlist = Netlist::parse(text, "m.v", &ReadOptions::default())?;
//! let gate = netlist.gates().next().unwrap();
//! assert_eq!(netlist.gate_path(gate), "g");
//! assert_eq!(netlist.cell_of(gate).name, "and3");
//! # Ok::<(), laocoon_netlist::ReadError>(())
//! ```

mod annotations;
mod cell;
mod delivery;
mod digest;
mod formats;
mod kind;
pub mod labels;
mod liberty;
mod library;
pub mod limits;
mod lower;
mod metrics;
mod netlist;
mod notes;
mod options;
mod read;
mod rtl;
mod source;
mod units;
mod verilog;
pub mod words;
mod write;

pub use cell::power::{CellPower, Transition};
pub use cell::{Algebra, Cell, CellKind, Direction, Drive, Expr, Origin, Pin, Primitive, State, StateKind, Var};
pub use delivery::{Listing, is_our_testbench};
pub use kind::FileKind;
pub use library::Library;
pub use metrics::{Area, DesignMetrics, MetricsError, Power, PowerParts};
pub use netlist::{Build, CellId, GateId, NamedControls, NetId, Netlist, OtherBuilds, Port};
pub use notes::{Choice, Lines, Note, Obstacle, Unexamined};
pub use options::{FrontEnd, ReadOptions, Step, Watcher};
pub use read::{files_in, stem};
pub use rtl::{discard_front_end_folders_and, use_python};
pub use source::{Cause, Location, ReadError, read_text};
pub use write::{VerilogWriter, identifier, write_list};
