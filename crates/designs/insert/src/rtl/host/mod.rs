//! What the inserter knows of a host: each module's text, joined to the signals that it became.

mod flow;
mod place;
mod signal;

pub(super) use flow::Flow;
pub(super) use place::{Place, Reset, places};
pub(super) use signal::{Bus, Signal};
