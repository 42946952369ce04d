//! Verdicts on designs.
//!
//! [`scan`] takes its suspect gates from the learned detector or, given a golden netlist, from what differs. It then
//! works out each set's trigger and payload, and on request an input sequence that fires it. The [`Scan`] that it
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

mod anatomy;
mod batch;
mod design;
mod detect;
mod golden;
mod proof;
mod replay;
mod result;

pub use batch::{Batch, Failure, scan_files};
use itertools::Itertools;
use laocoon_core::counted;
pub use laocoon_core::{FalseAlarmRate, Verdict};
pub use laocoon_finder::Model;
use laocoon_netlist::{Netlist, problems};
pub use laocoon_prove::Bound;
use rayon::prelude::*;
pub use result::*;

use anatomy::Surroundings;
use design::{Design, Judgement};
use golden::Golden;

#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    /// The built-in one by default.
    pub model: Option<&'a Model>,
    /// The chance that a clean design is called suspect; the model's own by default.
    pub false_alarm: Option<FalseAlarmRate>,
    /// A trusted netlist of the same design. The detector then runs only if the comparison cannot decide.
    pub golden: Option<&'a Netlist>,
    /// Searches this far for inputs that fire each finding.
    pub prove: Option<Bound>,
    pub seed: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum ScanError {
    #[error("the model was calibrated on too few clean designs to hold a false-alarm rate below {smallest:.2e}")]
    FalseAlarmTooLow { smallest: f64 },
    #[error("the search needs a depth and an effort above 0")]
    EmptyBound,
}

impl Settings<'_> {
    fn check(&self) -> Result<(), ScanError> {
        if self.prove.is_some_and(|bound| bound.depth == 0 || bound.effort.is_nan() || bound.effort <= 0.0) {
            return Err(ScanError::EmptyBound);
        }
        let too_low = |rate: FalseAlarmRate| Some(self.model().smallest_p_value()).filter(|&least| rate.get() < least);
        self.false_alarm.and_then(too_low).map_or(Ok(()), |smallest| Err(ScanError::FalseAlarmTooLow { smallest }))
    }

    fn model(&self) -> &Model {
        self.model.unwrap_or_else(|| Model::built_in())
    }
}

pub fn scan(netlist: &Netlist, settings: &Settings) -> Result<Scan, ScanError> {
    settings.check()?;
    Ok(scan_checked(netlist, settings))
}

fn scan_checked(netlist: &Netlist, settings: &Settings) -> Scan {
    let design = Design::new(netlist);
    let golden = settings.golden.map(|trusted| Golden::new(&design, trusted));
    let (compared, differences) = golden.as_ref().map(|golden| golden.judge(settings.seed)).unzip();
    let Judgement { verdict, reason, suspects, closest_calls, calibration } = match compared {
        None => detect::judge(&design, settings),
        Some(compared) if compared.verdict != Verdict::Inconclusive => compared,
        Some(compared) => compared.unless_suspect(detect::judge(&design, settings)),
    };

    let (mut findings, mut warnings) = (Vec::new(), warnings(&design));
    let suspect_count = suspects.len();
    if suspect_count + closest_calls.len() > 0 {
        let surroundings = Surroundings::new(&design, settings.seed);
        let all = suspects.into_iter().chain(closest_calls).collect_vec();
        let mut dissected: Vec<_> = all.into_par_iter().map(|suspect| surroundings.dissect(suspect)).collect();
        drop(surroundings);
        if let Some(bound) = settings.prove {
            let proved = &mut dissected[..suspect_count];
            warnings.extend(proof::prove_all(&design, golden.as_ref(), proved, bound, settings.seed));
        }
        findings.extend(dissected.into_iter().map(|anatomy| anatomy.finding));
    }
    Scan {
        design: netlist.name().to_owned(),
        file: None,
        cells: netlist.instance_count(),
        verdict,
        reason,
        calibration,
        closest_calls: findings.split_off(suspect_count),
        findings,
        golden: differences,
        seed: settings.seed,
        warnings,
    }
}

/// What the reader left out, and wiring that simulation can only guess at.
fn warnings(design: &Design) -> Vec<String> {
    let problems = problems(&design.wiring);
    let kinds = problems.iter().map(|problem| problem.kind).dedup_with_count();
    let listed = kinds.map(|(count, kind)| format!("{} ({count})", kind.description())).join(", ");
    let wiring = (!problems.is_empty()).then(|| format!("wiring problems, which `inspect` lists: {listed}"));
    let boxes = design.opaque_gates().count();
    let opaque = (boxes > 0).then(|| format!("nothing inside {} was examined", counted(boxes, "opaque cell")));
    design.netlist.notes().iter().cloned().chain(wiring).chain(opaque).collect()
}
