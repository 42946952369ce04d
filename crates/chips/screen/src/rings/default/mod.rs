//! The default method: each signature of a Trojan is a calibrated test, and the tests share the false alarms.

mod compare;
mod covariance;
mod die_wide;
mod evidence;
mod filters;
mod judge;
mod lot_shift;
mod maps;
mod patches;
mod peak_chance;
mod reference;
mod ring_test;
mod shared;
mod signatures;

pub(super) use compare::Comparer;
pub(super) use judge::judge;
pub use reference::Reference;
