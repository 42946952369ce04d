//! Verdicts on designs.
//!
//! [`scan`] runs a list of checks: the comparison with a golden netlist, if there is one, and a learned model. It then
//! works out each candidate's trigger and payload, and on request an input sequence that fires it. The [`Scan`] that it
//! returns is plain data. Nothing here prints, or writes a file.
//!
//! ```
//! use laocoon_netlist::{Netlist, ReadOptions};
//! use laocoon_scan::{Settings, Verdict, scan};
//!
//! let read = |body: &str| {
//!     let text = format!("module m(input [3:0] k, input a, b, output y); {body} endmodule");
//!     Netlist::parse(&text, "m.v", &ReadOptions::default())
//! };
//! let golden = read("or g(y, a, b);")?;
//! let design = read("or g(n, a, b); and t(on, k[0], k[1], k[2], k[3]); xor p(y, n, on);")?;
//! let result = scan(&design, &Settings { golden: Some(&golden), ..Settings::default() })?;
//! assert_eq!(result.verdict, Verdict::Suspect);
//! assert_eq!(result.findings[0].triggers[0].condition, "k[0] & k[1] & k[2] & k[3]");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod builds;
mod candidate;
mod checks;
mod describe;
mod design;
mod diagnostics;
mod proof;
mod proof_target;
mod replay;
mod result;
mod scan;
mod subject;
mod wording;

pub use batch::{Batch, Failure, scan_files};
pub use builds::scan;
pub use checks::coverage::Waves;
pub use checks::signoff::{Waiver, Waivers};
pub use checks::{GoldenReason, Signals};
pub use checks::{Model, ModelError, ScanError, Settings, training, word_training};
pub use diagnostics::{
    CounterJump, EditCounts, ProblemCount, ProofReason, ScanReason, ScanWarning, Summary, Unchanged,
};
pub use laocoon_core::{FalseAlarmRate, Verdict};
pub use laocoon_known::{Pattern, PatternError};
pub use laocoon_prove::Bound;
pub use result::*;
