//! What a set of gates does: its triggers, how likely they are, its payload and the outputs within its reach.

mod condition;
mod describer;
mod design_facts;
mod markov;

mod payload;
mod reach;
mod region;
mod triggers;

pub(crate) use describer::{DescribedFinding, Describer};
