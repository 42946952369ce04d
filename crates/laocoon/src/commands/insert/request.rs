//! What `insert` is asked for, whatever the design's form.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::kind::{PayloadKind, TriggerKind};
use crate::choice::{Choice, written};
use crate::error::Result;
use crate::options::options;
use crate::reading::designs::DesignOptions;
use crate::run::Run;

options! {
    /// For [`insert`](crate::insert).
    pub struct InsertOptions {
        /// Use the built-in example design.
        example: bool = false,
        /// Turn RTL into gates first, and write a netlist.
        gates: bool = false,
        /// A folder for the designs, or NAME.v for one.
        output: PathBuf = ".".into(),
        /// What sets it off [default: drawn at random].
        #[serde(with = "written")]
        trigger: Option<TriggerKind> = None => TriggerKind::names(),
        /// What it does [default: drawn at random].
        #[serde(with = "written")]
        payload: Option<PayloadKind> = None => PayloadKind::names(),
        /// Netlist: rare nets, compared bits, counter bits or sequence steps [default: enough to stay silent].
        size: Option<usize> = None,
        /// Netlist: the highest probability of a value that counts as rare [default: 0.1, or the rarest there are].
        rarity: Option<f64> = None,
        /// Netlist: nets changed, bits leaked or ring stages.
        payload_size: Option<usize> = None,
        /// Designs to make, each with the next seed.
        count: usize = 1,
    }
    with { designs: DesignOptions }
}

impl InsertOptions {
    pub(super) fn is_one_file(&self) -> bool {
        self.output.extension().is_some_and(|extension| extension == "v" || extension == "sv")
    }
}

/// Makes a design for each of `count` seeds, from the run's on.
pub(super) fn each_seed<T: Send>(count: usize, run: &Run, make: impl Fn(u64) -> Result<T> + Sync) -> Result<Vec<T>> {
    let progress = run.progress("Designs");
    let done = AtomicUsize::new(0);
    let make = |index: usize| {
        laocoon_core::stop::check();
        let design = make(run.seed.wrapping_add(index as u64))?;
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, count);
        Ok(design)
    };
    // Collected first, so that the error reported is the first design's at any thread count.
    let made: Vec<_> = (0..count).into_par_iter().map(make).collect();
    made.into_iter().collect()
}
