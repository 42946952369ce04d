//! The commands of laocoon: arguments in, results out.
//!
//! A command reads its inputs, calls the crates that do the work, writes the files that it was asked for, and returns
//! an [`Output`]. [`terminal`] prints that. Another program, such as the Python package, makes a [`Request`] instead,
//! and so has the same options, defaults and messages.
//!
//! ```
//! use laocoon::{Caller, Outcome, Request};
//!
//! let output = Request::parse(["simulate", "rings", "--chips=8", "--grid=2x2"])?.run(Caller::default())?;
//! assert_eq!(output.outcome, Outcome::Done);
//! assert_eq!(output.rows()?.unwrap().columns(), ["ro1", "ro2", "ro3", "ro4"]);
//! # Ok::<(), anyhow::Error>(())
//! ```

mod cluster;
mod command;
mod completions;
mod demo;
mod designs;
mod features;
mod harden;
mod inspect;
mod learning;
mod neural;
mod output;
mod outputs;
mod reading;
mod reproduce;
mod request;
mod ring_features;
mod screen;
mod shared;
mod simulate;
pub mod terminal;
mod traces;

pub use cluster::{Job, Workers};
pub use output::{Made, Outcome, Output};
pub use request::{Caller, Request};
