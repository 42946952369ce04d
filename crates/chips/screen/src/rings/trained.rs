//! A trained model as a screening method. Its scores become p-values by their rank among clean chips.

use itertools::Itertools;
use laocoon_tables::{Chip, Lot, Table, match_columns};
use laocoon_train::Detector;

use super::checks::{Checked, CheckedChip};
use super::features::{FeaturePlan, FeatureSet};
use super::finding::{Finding, Findings};
use super::{Setting, Settings};
use crate::ScreenError;
use crate::ranks::{CleanScores, Rank, Scored};

pub(super) fn judge(detector: &Detector, checked: &Checked, settings: &Settings) -> Result<Findings, ScreenError> {
    let mut findings = Findings { settings: vec![Setting::Model], ..Findings::default() };
    let scores = chip_scores(detector, &checked.lot, &checked.rings, &mut findings.warnings)?;
    let clean =
        CleanScores::new(detector, chip_scores(detector, &checked.golden, &checked.rings, &mut findings.warnings)?)?;
    let finding = |score: Scored| {
        let Rank { p_value, seen, doubt } = clean.rank(score);
        Finding { p_value, flagged: p_value <= settings.false_alarm.get(), seen, doubt, ..Finding::untested() }
    };
    findings.chips = scores.into_iter().map(finding).collect();
    (findings.golden_chips, findings.smallest_p_value) = (clean.count(), clean.floor());
    Ok(findings)
}

/// The mean score of each chip's readings, or the score of its features if the model was trained on those.
fn chip_scores(
    detector: &Detector,
    chips: &[CheckedChip],
    rings: &[String],
    warnings: &mut Vec<String>,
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
    let set = [FeatureSet::Moments, FeatureSet::Rings, FeatureSet::Correlations]
        .into_iter()
        .filter(|_| !on_readings)
        .find(fits);
    let table: Table =
        set.map_or_else(|| Ok(lot.to_table()), |set| FeaturePlan { set, ..FeaturePlan::default() }.table(&lot))?;
    let misfit = |error: laocoon_train::Error| ScreenError(format!("the lot does not fit the model: {error}"));
    let (rows, remarks) = detector.matrix_of(&table).map_err(misfit)?;
    warnings.extend(remarks.iter().map(ToString::to_string));
    let scores = Scored::rows(detector, rows.view()).map_err(misfit)?;
    let owners = table.chip().expect("a lot's table names its chips").codes().iter().zip(scores);
    Ok(owners
        .chunk_by(|(owner, _)| **owner)
        .into_iter()
        .map(|(_, rows)| Scored::mean(&rows.map(|(_, score)| score).collect_vec()))
        .collect())
}
