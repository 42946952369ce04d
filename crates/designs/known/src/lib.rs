//! Finds a known circuit in a design by its function.
//!
//! A [`Pattern`] is prepared once, from RTL or from gates. [`find`] then looks for copies of it in which constants and
//! widths may differ, inputs may be tied or shared, outputs may be unused, and synthesis has changed every gate. The
//! crate knows no particular Trojan, and gives no verdict: each [`Match`] comes with its [`Evidence`].

mod closure;
mod cut;
mod design;
mod evidence;
mod extent;
mod find;
mod found;
mod gates;
mod network;
mod pattern;
mod proof;
mod region;
mod search;
mod signature;

pub use evidence::Evidence;
pub use find::find;
pub use found::{Carrier, Comparison, Connection, Constant, Match};
pub use pattern::{Pattern, PatternError};
