//! Finds hardware Trojans in chips and netlists.
//!
//! Each command is a function of its inputs, its options and a [`Session`]. It reads the inputs, calls the crates that
//! do the work, writes the files that it was asked for, all or none, and returns a typed [`Outcome`]. Nothing here
//! prints, exits or knows how a flag is spelled: the command line and the Python package are both callers.
//!
//! ```
//! use laocoon::{Outcome, Session, SimulateRingsOptions};
//!
//! let options = SimulateRingsOptions { chips: 8, grid: "2x2".parse()?, ..Default::default() };
//! let simulated = laocoon::simulate_rings(&options, &Session::default())?;
//! assert_eq!(simulated.readings.columns(), ["ro1", "ro2", "ro3", "ro4"]);
//! assert_eq!(simulated.status(), laocoon::Status::Done);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checkpoint;
mod choice;
mod cluster;
mod commands;
mod error;
mod evidence;
mod input;
mod options;
mod outcome;
mod outputs;
mod patterns;
mod reading;
mod run;
mod scanner;
mod session;

pub use checkpoint::CheckpointOptions;
pub use choice::Choice;
pub use cluster::Job;
pub use commands::*;
pub use error::{Error, Refusal, Result};
pub use input::{Data, Input, ModelInput};
pub use laocoon_core::{FalseAlarmRate, Verdict, spelled};
pub use laocoon_insert::{Payload, Trigger};
pub use laocoon_learn::MODELS;
pub use laocoon_learn::augment::Augmenter;
pub use laocoon_learn::select::Method as SelectionMethod;
pub use laocoon_netlist::{discard_front_end_folders_and, use_python};
pub use laocoon_report::Report;
pub use laocoon_screen::rings::Drift;
pub use laocoon_screen::rings::features::FeatureSet;
pub use laocoon_sensors::{Board, Preset, Target};
pub use laocoon_simulate::traces::{AesTrojan, DiePlace, TrojanState};
pub use laocoon_tables::{ChipPer, DecimalMark, Frame, GivenRole, Grid, Purpose, Table};
pub use laocoon_traces::{Step, TraceSet};
pub use laocoon_train::Detector;
pub use options::{Described, Options};
pub use outcome::{Format, Outcome, Status};
pub use outputs::OutputError;
pub use reading::designs::DesignOptions;
pub use reading::tables::{Kind, TableOptions};
pub use reading::traces::TraceOptions;
pub use run::publish;
pub use session::{Caller, Meter, Progress, Session, SharedOptions, Workers};

/// Runs the manual's example.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
