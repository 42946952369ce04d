//! The verdict of the learned detector.

use laocoon_core::{Verdict, counted};
use laocoon_finder::{Candidate, find};

use crate::design::{Design, Judgement, Suspect};
use crate::{Calibration, Settings};

const MOST_CLOSEST_CALLS: usize = 3;
/// A design is not called clear if opaque cells have this share of its pins.
const HIDDEN_SHARE: f64 = 0.1;

pub(crate) fn judge(design: &Design, settings: &Settings) -> Judgement {
    let (model, netlist) = (settings.model(), design.netlist);
    if netlist.gates().len() == 0 {
        return Judgement::new(Verdict::Inconclusive, "it has no gates to examine", Vec::new());
    }
    let false_alarm = settings.false_alarm.map_or(model.default_false_alarm(), |rate| rate.get());
    let candidates = find(&design.wiring, &design.circuit, model, settings.seed);
    let p_value = candidates.iter().map(|candidate| candidate.p_value).fold(1.0, f64::min);
    let (suspects, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|found| found.p_value <= false_alarm);

    let pins = |gate| netlist.pins(gate).len() as f64;
    let hidden = design.opaque_gates().map(pins).sum::<f64>() / netlist.gates().map(pins).sum::<f64>();
    let (verdict, reason) = if !suspects.is_empty() {
        let gates = counted(suspects.iter().map(|found| found.gates.len()).sum(), "gate");
        (
            Verdict::Suspect,
            format!("{}, with {gates}, more like a Trojan than clean logic", counted(suspects.len(), "finding")),
        )
    } else if hidden >= HIDDEN_SHARE {
        let share = 100.0 * hidden;
        (
            Verdict::Inconclusive,
            format!("opaque cells have {share:.0}% of its pins; give their library or their source"),
        )
    } else if others.iter().any(|found| found.p_value_alone <= false_alarm) {
        let reason = "its closest call would be suspect in a smaller design, but one this large may hold such logic by \
            chance; look at that call, or scan the design's modules one by one";
        (Verdict::Inconclusive, reason.to_owned())
    } else {
        (Verdict::Clear, "nothing in it looks more like a Trojan than the logic of clean designs does".to_owned())
    };
    let suspect = |Candidate { score, p_value, gates, evidence, .. }| Suspect {
        gates: gates.into_iter().map(|gate| (gate, None)).collect(),
        score: Some(score),
        p_value: Some(p_value),
        evidence,
    };
    Judgement {
        verdict,
        reason,
        suspects: suspects.into_iter().map(suspect).collect(),
        closest_calls: others.into_iter().take(MOST_CLOSEST_CALLS).map(suspect).collect(),
        calibration: Some(Calibration { p_value, false_alarm, model: model.provenance().to_owned() }),
    }
}
