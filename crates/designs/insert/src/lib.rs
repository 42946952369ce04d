//! Labelled test designs: a Trojan added to a clean netlist, in its own cells, with a stimulus that fires it.
//! [`rtl`] writes one into RTL instead.
//!
//! ```
//! use laocoon_insert::{Host, Payload, Settings, Trigger, example_host};
//!
//! let clean = example_host();
//! let settings = Settings { trigger: Some(Trigger::Comparator), payload: Some(Payload::Flip), ..Settings::default() };
//! let trojan = Host::new(&clean).insert(&settings)?;
//! assert_eq!(trojan.netlist.gates().len(), clean.gates().len() + trojan.gates.len());
//! assert_eq!(trojan.facts.random_firings, 0);
//! # Ok::<(), laocoon_insert::InsertError>(())
//! ```

mod builder;
mod cell_map;
mod error;
mod files;
mod host;
mod insertion;
mod payload;
pub mod rtl;
mod search;
mod settings;
mod trigger;
mod trojan;

pub use error::InsertError;
pub use files::TrojanFile;
pub use host::Host;
use laocoon_netlist::{Netlist, ReadOptions};
pub use settings::{Payload, Settings, Trigger, kinds_in};
pub use trojan::{Facts, Trojan};

/// A small clean design: a timer and an accumulator behind a register bus, in Verilog primitives.
pub const EXAMPLE_HOST: &str = include_str!("example_host.v");

pub fn example_host() -> Netlist {
    Netlist::parse(EXAMPLE_HOST, "example_host.v", &ReadOptions::default()).expect("the example is valid")
}
