//! SAT on circuits.
//!
//! [`fire`] searches for inputs that turn a trigger on and make a design's outputs differ from a reference's.
//! [`compare`] checks whether two designs compute the same function; [`compare_knowing`] does so for a design and the
//! source that it was made from, and [`diverge`] shows a difference between those on an output. All count their work instead of watching the
//! clock, so the same question gets the same answer on any machine. The crate knows nothing of learning or of files.
//!
//! ```
//! use laocoon_logic::{Circuit, Connectivity};
//! use laocoon_netlist::{Netlist, ReadOptions};
//! use laocoon_prove::{Answer, Bound, Pair, Ports, Question, fire};
//!
//! let read = |body: &str| {
//!     let text = format!("module m(input [31:0] key, input a, output y); {body} endmodule");
//!     Netlist::parse(&text, "m.v", &ReadOptions::default())
//! };
//! let infected = read("assign y = a ^ (key == 32'hc0ffee00);")?;
//! let clean = read("assign y = a;")?;
//! let [design, reference] = [&infected, &clean].map(|netlist| Circuit::new(&Connectivity::new(netlist)));
//! let pair = Pair { design: &design, reference: &reference, ports: &Ports::in_order(&infected, &clean) };
//! assert!(matches!(fire(pair, &Question::default(), Bound::default(), 0), Answer::Fired(_)));
//! # Ok::<(), laocoon_netlist::ReadError>(())
//! ```

mod cases;
mod counter;
mod divergence;
mod equal;
mod equivalence;
mod fire;
mod jump;
mod knowledge;
mod machine;
mod pair;
mod plan;
mod sat;
mod search;
mod sweep;
mod ternary;
mod unroll;
mod walk;
mod window;
mod witness;

pub use divergence::{Divergence, diverge, diverge_at_once};
pub use equal::always_equal;
pub use equivalence::{Comparison, Equivalence, NodeMatch, Places, compare, compare_in_place, compare_knowing, locate};
pub use fire::{Answer, Question, fire};
pub use knowledge::Knowledge;
pub use pair::{Pair, Ports, Twin};
pub use search::Bound;
pub use witness::{Change, Jump, Witness};
