//! Verdicts on chips: which of a lot are suspect, how sure that is, and where to look.
//!
//! [`rings::screen`], [`parameters::screen`] and [`traces::screen`] each fit a reference, and then judge a lot against it. Every method
//! ends in a [`Screening`], and compares chips through [`population`].
//! Reading files and showing results happen elsewhere.
//!
//! ```
//! use laocoon_tables::{Chip, Lot};
//! use laocoon_screen::{Verdict, rings};
//!
//! let chip = |id: usize, speed: f64| {
//!     let ring = |(_, ring): (usize, usize)| speed + 0.3 * ((id * 8 + ring).pow(2) as f64).sin();
//!     Chip::new(id.to_string(), ndarray::Array2::from_shape_fn((1, 8), ring))
//! };
//! let mut chips: Vec<Chip> = (0..20).map(|id| chip(id, 200.0 + 0.2 * id as f64)).collect();
//! chips.push(chip(20, 170.0));
//! let result = rings::screen(rings::Inputs::new(Lot::new(chips)), &rings::Settings::default())?;
//! assert_eq!(result.screening.lot.verdict, Verdict::Suspect);
//! assert_eq!(result.screening.chips[20].verdict, Verdict::Suspect);
//! # Ok::<(), laocoon_screen::ScreenError>(())
//! ```

mod account;
mod algebra;
mod assumptions;
mod conditions;
mod error;
mod fault;
mod json;
mod lanes;
pub mod parameters;
pub mod population;
mod ranks;
mod reason;
mod reference_summary;
pub mod rings;
pub mod saved;
mod signature;
pub mod tail;
pub mod traces;
mod verdict;
mod warning;
mod wording;

pub use account::Account;
pub use conditions::{Beyond, Uncovered};
pub use error::ScreenError;
pub use fault::{ChipName, DataFault, Role};
pub use laocoon_core::{FalseAlarmRate, Verdict};
pub use reason::{ChipReason, ChipReasons, LotReason};
pub use reference_summary::{ReferenceSummary, Settled};
pub use signature::{RingSignature, Signal, TraceSignature};
pub use verdict::{ChipVerdict, LotVerdict, Screening, SharedDifference};
pub use warning::Warning;
