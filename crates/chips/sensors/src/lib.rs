//! Ring-oscillator sensors: a [`Network`] as Verilog with its constraints, a [`Proposal`] of where its rings should
//! go, and the [`capture`] of its readings from a board. It runs no FPGA tool, and writes no file but a capture's table.
//!
//! ```
//! use laocoon_sensors::{Board, Circuit, Die, Network, grid_over};
//!
//! let board = Board::named("icebreaker").unwrap();
//! let die = Die::of(board);
//! let places = grid_over(die.bounds(), "2x3".parse()?);
//! let network = Network::place(Circuit::for_board(board), &die, &places, None)?;
//! assert_eq!(network.rings.len(), 6);
//! assert!(network.files(None).iter().any(|file| file.name == "positions.csv"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
pub mod capture;
mod circuit;
mod constraints;
mod die;
mod error;
mod files;
mod host;
mod layout;
mod network;
mod placed;
mod proposal;
mod template;
mod verilog;
mod visibility;

pub use board::{BOARDS, Board, Preset, Target};
pub use circuit::Circuit;
pub use die::{Area, Die, Point};
pub use error::SensorError;
pub use files::File;
pub use host::Host;
pub use layout::grid_over;
pub use network::{Load, LoadPlan, Network, Ring};
pub use placed::read_placed;
pub use proposal::{Layout, LayoutKind, Proposal, Request, Rings};
pub use visibility::{GOLDEN_CHIPS, LARGEST_TRIED_PERCENT};
