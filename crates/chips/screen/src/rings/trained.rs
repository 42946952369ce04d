//! A trained model as a screening method. Its scores become p-values by their rank among clean chips.

use itertools::Itertools;
use laocoon_tables::{Chip, Lot, Table, match_columns};
use laocoon_train::Detector;

use super::checks::{Checked, CheckedChip};
use super::features::{FeaturePlan, FeatureSet};
use super::finding::{Finding, Findings};
use super::result::Basis;
use crate::ranks::{CleanScores, Rank, Scored};
use crate::{FalseAlarmRate, ScreenError, Warning};

pub(super) fn judge(
    detector: &Detector,
    checked: &Checked,
    false_alarm: FalseAlarmRate,
) -> Result<Findings, ScreenError> {
    let mut findings = Findings { compared_with: vec![Basis::Model], ..Findings::default() };
    let scores = chip_scores(detector, &checked.lot, &checked.rings, &mut findings.warnings)?;
    let clean =
        CleanScores::new(detector, chip_scores(detector, &checked.golden, &checked.rings, &mut findings.warnings)?)?;
    let finding = |score: Scored| {
        let Rank { p_value, evidence, caveat } = clean.rank(score);
        Finding {
            p_value,
            flagged: p_value <= false_alarm.get(),
            evidence: Some(evidence),
            caveat,
            ..Finding::untested()
        }
    };
    findings.chips = scores.into_iter().map(finding).collect();
    findings.golden_chips = clean.count();
    findings.smallest_p_value = clean.floor();
    Ok(findings)
}

/// The mean score of each chip's readings, or the score of its features if the model was trained on those.
fn chip_scores(
    detector: &Detector,
    chips: &[CheckedChip],
    rings: &[String],
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Scored>, ScreenError> {
    if chips.is_empty() {
        return Ok(Vec::new());
    }
    let lot = Lot {
        rings: rings.to_vec(),
        named: true,
        ..Lot::new(chips.iter().map(|chip| Chip::new(&chip.id, chip.readings.clone())).collect())
    };
    let fits = |set: &FeatureSet| {
        match_columns(&detector.columns(), &FeaturePlan { set: *set, ..FeaturePlan::default() }.names(rings))
            .iter()
            .all(Option::is_some)
    };
    let on_readings = match_columns(&detector.columns(), rings).iter().any(Option::is_some);
    let sets = [FeatureSet::Moments, FeatureSet::Rings, FeatureSet::Correlations];
    let table: Table = if !on_readings && let Some(set) = sets.into_iter().find(fits) {
        FeaturePlan { set, ..FeaturePlan::default() }.table(&lot)?
    } else {
        lot.to_table()
    };
    let misfit = |error: laocoon_train::Error| ScreenError::RingsDoNotFitModel(error.into());
    let (rows, remarks) = detector.matrix_of(&table).map_err(misfit)?;
    warnings.extend(remarks.into_iter().map(Warning::Model));
    let scores = Scored::rows(detector, rows.view()).map_err(misfit)?;
    let owners = table.chip().expect("a lot's table names its chips").codes().iter().zip(scores);
    Ok(owners
        .chunk_by(|(owner, _)| **owner)
        .into_iter()
        .map(|(_, rows)| Scored::mean(&rows.map(|(_, score)| score).collect_vec()))
        .collect())
}
