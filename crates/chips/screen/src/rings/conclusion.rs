//! Weighs a method's findings against what the data checks found.

use itertools::Itertools;

use super::checks::{Checked, DataQuality};
use super::finding::{Finding, Findings};
use super::result::{DieMap, Location, RingScreening};
use crate::{ChipReason, ChipReasons, ChipVerdict, FalseAlarmRate, Screening, SharedDifference, Verdict};

pub(super) fn conclude(checked: &Checked, findings: Findings, false_alarm: FalseAlarmRate) -> RingScreening {
    let mut by_place = checked.quality.iter().map(|_| Finding::untested()).collect_vec();
    for (chip, finding) in checked.lot.iter().zip(findings.chips) {
        by_place[chip.place] = finding;
    }
    let mut chips = Vec::new();
    let mut maps = Vec::new();
    for (quality, finding) in checked.quality.iter().zip(by_place) {
        let (verdict, reasons) = weigh(quality, &finding);
        chips.push(ChipVerdict {
            id: quality.id.clone(),
            verdict,
            p_value: finding.p_value,
            reason: reasons.into(),
            locations: locations(checked, &finding),
        });
        let map = if verdict == Verdict::Suspect { finding.map } else { None };
        maps.push(map.map(|map| over_all_rings(checked, map)));
    }
    let warnings = checked.warnings.iter().cloned().chain(findings.warnings).collect();
    let mut screening = Screening::new(chips, false_alarm, warnings);
    screening.account = checked.account.clone();
    let mut lot_map = None;
    if let Some(shared) = findings.shared
        && let Some(evidence) = shared.evidence.clone()
    {
        let locations = locations(checked, &shared);
        screening.share(SharedDifference { evidence, p_value: shared.p_value, is_suspect: true, locations });
        lot_map = shared.map.map(|map| over_all_rings(checked, map));
    }
    RingScreening {
        screening: if findings.uncalibrated {
            screening.uncalibrated()
        } else {
            screening.limited_to(findings.smallest_p_value)
        },
        compared_with: findings.compared_with,
        golden_chips: findings.golden_chips,
        smallest_visible: findings.sensitivity,
        rings: checked.all_rings.clone(),
        floorplan: checked.floorplan.clone(),
        maps,
        lot_map,
    }
}

/// Evidence of a Trojan outweighs a gap in the data; a gap outweighs the absence of evidence.
fn weigh(quality: &DataQuality, finding: &Finding) -> (Verdict, ChipReasons) {
    let caveats = quality.caveats.iter().cloned().map(ChipReason::Data);
    let mut reasons = Vec::new();
    let verdict = if let Some(fault) = &quality.unusable {
        reasons.push(ChipReason::Data(fault.clone()));
        Verdict::Inconclusive
    } else if finding.flagged {
        reasons.extend(finding.evidence.clone());
        reasons.extend(caveats);
        Verdict::Suspect
    } else {
        reasons.extend(caveats);
        reasons.extend(finding.caveat.clone());
        if reasons.is_empty() { Verdict::Clear } else { Verdict::Inconclusive }
    };
    reasons.extend(quality.detail.iter().chain(&quality.notes).cloned().map(ChipReason::Data));
    (verdict, ChipReasons(reasons))
}

fn locations(checked: &Checked, finding: &Finding) -> Vec<Location> {
    let locate = |&(ring, score): &(usize, f64)| {
        let index = checked.ring_places[ring];
        let position = checked.floorplan.as_ref().map(|plan| plan.positions()[index]);
        Location { ring: checked.all_rings[index].clone(), index, position, score, local: finding.is_local }
    };
    finding.rings.iter().map(locate).collect()
}

/// With NaN for the rings that the checks left out.
fn over_all_rings(checked: &Checked, map: DieMap) -> DieMap {
    let mut values = vec![f64::NAN; checked.all_rings.len()];
    for (&place, &value) in checked.ring_places.iter().zip(&map.values) {
        values[place] = value;
    }
    DieMap { values, ..map }
}
