//! What a netlist computes: one logic graph, its simulation, its signal probabilities and its structure.
//!
//! [`Connectivity`] indexes a netlist by net, [`Logic`] lowers it to ANDs and XORs, and a [`Circuit`] simulates that.
//! The crate knows nothing of Trojans or of learning, and reads no files.
//!
//! ```
//! use laocoon_logic::{Circuit, Connectivity, RandomRun};
//! use laocoon_netlist::{Netlist, ReadOptions};
//!
//! let text = "module m(a, b, c, y); input a, b, c; output y; and g(y, a, b, c); endmodule";
//! let netlist = Netlist::parse(text, "m.v", &ReadOptions::default())?;
//! let circuit = Circuit::new(&Connectivity::new(&netlist));
//! let activity = circuit.activity(&RandomRun::default());
//! let y = netlist.find_net("y").unwrap();
//! assert!((activity.probability(y) - 0.125).abs() < 0.005);
//! # Ok::<(), laocoon_netlist::ReadError>(())
//! ```

mod adjacency;
mod connectivity;
mod cycle;
mod dominators;
mod graph;
mod logic;
mod node;
mod power;
mod probability;
mod simulate;
mod structure;
mod testbench;

pub use adjacency::{Adjacency, reachable};
pub use connectivity::{Connectivity, PinRef};
pub use cycle::{CLOCK_PHASES, Sequential};
pub use dominators::Dominators;
pub use graph::{Graph, splat};
pub use logic::{Element, Logic, Storage};
pub use node::{Lit, Node, depending_on, reduced_assuming};
pub use power::{Conditions, area_and_power, loads_f};
pub use probability::{Probabilities, SignalProbabilities};
pub use simulate::{
    Activity, Circuit, Forced, LANES, Lanes, Load, RandomInputs, RandomRun, Simulator, Stimulus, Switching,
};
pub use structure::{
    Access, Clock, Controls, Problem, ProblemKind, Reset, ScanChain, ScanEnable, Scoap, problems, summary,
};
pub use testbench::{Probe, Testbench};
