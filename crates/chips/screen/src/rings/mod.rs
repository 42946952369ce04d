//! Verdicts from ring-oscillator frequencies: data checks, then a method, then the verdicts.

mod checks;
mod default;
mod die;
pub mod features;
mod finding;
mod own_baseline;
pub mod paper;
mod pattern;
mod portrait;
mod trained;

use std::str::FromStr;
use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::{Floorplan, Lot};
use laocoon_train::Detector;
use serde::Serialize;

use self::checks::{Checked, Remarks};
use self::finding::Finding;
pub use self::finding::{DieMap, Sensitivity};
use crate::{ChipVerdict, FalseAlarmRate, ScreenError, Screening, Verdict};

#[derive(Clone, Debug)]
pub struct Inputs {
    pub lot: Lot,
    /// Other chips, known to be clean.
    pub golden: Option<Lot>,
    /// Earlier clean readings of the lot's own chips, matched by id.
    pub baseline: Option<Lot>,
    /// Positions of the lot's rings.
    pub floorplan: Option<Floorplan>,
}

impl Inputs {
    pub fn new(lot: Lot) -> Self {
        Self { lot, golden: None, baseline: None, floorplan: None }
    }
}

/// The most that temperature and supply may change a clean chip's speed between readings or runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drift {
    percent: f64,
}

impl Drift {
    pub fn from_percent(percent: f64) -> Option<Self> {
        (0.0..=50.0).contains(&percent).then_some(Self { percent })
    }

    pub fn percent(self) -> f64 {
        self.percent
    }

    fn in_log_frequency(self) -> f64 {
        -(-self.percent / 100.0).ln_1p()
    }
}

impl Default for Drift {
    /// About 10 °C together with 1% of supply.
    fn default() -> Self {
        Self { percent: 2.0 }
    }
}

impl FromStr for Drift {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim_end_matches('%').parse().ok().and_then(Self::from_percent).ok_or("expected a percentage from 0 to 50")
    }
}

#[derive(Clone, Debug, Default)]
pub enum Method {
    #[default]
    Default,
    Paper(paper::PaperMethod),
    Trained(Arc<Detector>),
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub method: Method,
    /// Only the paper's methods draw on it.
    pub seed: u64,
    pub false_alarm: FalseAlarmRate,
    pub drift: Drift,
}

/// What the chips were compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Setting {
    Golden,
    Baseline,
    /// Each other.
    Peers,
    /// What a trained model makes of clean chips.
    Model,
}

#[derive(Clone, Debug, Serialize)]
pub struct Location {
    pub ring: String,
    /// Its place among the lot's rings, from 0.
    pub index: usize,
    /// `[x, y]`, if the rings were placed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 2]>,
    /// Higher is more suspect. For the default method, in standard deviations.
    pub score: f64,
    /// False where the evidence is die-wide, and the ranking is only a hint.
    pub local: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct RingScreening {
    #[serde(flatten)]
    pub screening: Screening<Location>,
    pub compared_with: Vec<Setting>,
    /// For a trained model, also the clean chips held out in its training.
    pub golden_chips: usize,
    pub smallest_visible: Option<Sensitivity>,
    #[serde(skip)]
    pub rings: Vec<String>,
    #[serde(skip)]
    pub floorplan: Option<Floorplan>,
    /// For each chip, if it is suspect; a value for each of `rings`.
    #[serde(skip)]
    pub maps: Vec<Option<DieMap>>,
}

pub fn screen(inputs: Inputs, settings: &Settings) -> Result<RingScreening, ScreenError> {
    match (&settings.method, &inputs.golden, &inputs.baseline) {
        (Method::Paper(_), Some(_), _) => return Err(ScreenError("a golden-free method takes no --golden".to_owned())),
        (Method::Paper(_) | Method::Trained(_), _, Some(_)) => {
            return Err(ScreenError("only the default method takes a --baseline".to_owned()));
        }
        _ => {}
    }
    let (rings, floorplan) = (inputs.lot.rings.clone(), inputs.floorplan.clone());
    let checked = Checked::new(inputs, settings.drift)?;
    let findings = match &settings.method {
        Method::Default => default::judge(&checked, settings),
        Method::Paper(method) => method.judge(&checked, settings.seed)?,
        Method::Trained(detector) => trained::judge(detector, &checked, settings)?,
    };
    let mut by_place = checked.remarks.iter().map(|_| Finding::untested()).collect_vec();
    checked.lot.iter().zip(findings.chips).for_each(|(chip, finding)| by_place[chip.place] = finding);
    let locate = |&(ring, score): &(usize, f64), local: bool| {
        let index = checked.ring_places[ring];
        Location {
            ring: rings[index].clone(),
            index,
            position: floorplan.as_ref().map(|plan| plan.positions()[index]),
            score,
            local,
        }
    };
    let conclude = |(remarks, finding): (&Remarks, Finding)| {
        let (verdict, reason) = weigh(remarks, &finding);
        let locations = finding.rings.iter().map(|ring| locate(ring, finding.is_local)).collect();
        let map = finding.map.filter(|_| verdict == Verdict::Suspect).map(|map| {
            let mut values = vec![f64::NAN; rings.len()];
            checked.ring_places.iter().zip(&map.values).for_each(|(&place, &value)| values[place] = value);
            DieMap { values, ..map }
        });
        (ChipVerdict { id: remarks.id.clone(), verdict, p_value: finding.p_value, reason, locations }, map)
    };
    let (chips, maps) = checked.remarks.iter().zip(by_place).map(conclude).unzip();
    let warnings = checked.warnings.iter().cloned().chain(findings.warnings).collect();
    let screening = Screening::new(chips, settings.false_alarm, warnings);
    Ok(RingScreening {
        screening: if findings.uncalibrated {
            screening.uncalibrated()
        } else {
            screening.limited_to(findings.smallest_p_value)
        },
        compared_with: findings.settings,
        golden_chips: findings.golden_chips,
        smallest_visible: findings.sensitivity,
        rings,
        floorplan,
        maps,
    })
}

/// Evidence of a Trojan outweighs a gap in the data; a gap outweighs the absence of evidence.
fn weigh(remarks: &Remarks, finding: &Finding) -> (Verdict, String) {
    let (verdict, reasons) = match &remarks.unusable {
        Some(fault) => (Verdict::Inconclusive, vec![fault]),
        None if finding.flagged => {
            (Verdict::Suspect, std::iter::once(&finding.seen).chain(&remarks.doubts).collect_vec())
        }
        None => {
            let doubts = remarks.doubts.iter().chain(&finding.doubt).collect_vec();
            (if doubts.is_empty() { Verdict::Clear } else { Verdict::Inconclusive }, doubts)
        }
    };
    (verdict, reasons.into_iter().chain(&remarks.detail).chain(&remarks.notes).join("; "))
}
