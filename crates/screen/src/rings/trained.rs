//! A trained model as a screening method. Its scores become p-values by their rank among clean chips.

use itertools::Itertools;
use laocoon_detector::Detector;
use laocoon_measure::stats::mean;
use laocoon_measure::{Chip, Lot, Table, match_columns};

use super::checks::{Checked, CheckedChip};
use super::features::{FeaturePlan, FeatureSet};
use super::finding::{Finding, Findings};
use super::{Setting, Settings};
use crate::ScreenError;

pub(super) fn judge(detector: &Detector, checked: &Checked, settings: &Settings) -> Result<Findings, ScreenError> {
    if !detector.classes().has_clean {
        return Err(ScreenError("the model has no clean class; train it with --clean LABEL".to_owned()));
    }

    let mut findings = Findings { settings: vec![Setting::Model], ..Findings::default() };
    let scores = chip_scores(detector, &checked.lot, &checked.rings, &mut findings.warnings)?;
    // Rows of one chip are one piece of evidence, and so are chips of one batch.
    let by_group = detector.calibration().iter().map(|held_out| (held_out.group, held_out.score)).into_group_map();
    let mut clean = by_group.into_values().map(mean).collect_vec();
    clean.extend(chip_scores(detector, &checked.golden, &checked.rings, &mut findings.warnings)?);
    clean.sort_by(f64::total_cmp);
    findings.golden_chips = clean.len();
    let floor = 1.0 / (clean.len() + 1) as f64;
    let finding = |score: f64| {
        let p_value = floor * (1 + clean.len() - clean.partition_point(|&other| other < score)) as f64;
        let seen = format!(
            "the model scores it {score:.2}, and {} of {} clean chips as high",
            (p_value / floor).round() - 1.0,
            clean.len()
        );
        let enough = (floor * 1000.0).ceil() / 1000.0;
        let advice = if p_value == floor {
            format!("; add clean chips with --golden, or pass --false-alarm {enough}")
        } else {
            String::new()
        };
        let doubt = (score > 0.0).then(|| format!("{seen}, which is not enough at this false-alarm rate{advice}"));
        Finding { p_value, flagged: p_value <= settings.false_alarm.get(), seen, doubt, ..Finding::untested() }
    };
    findings.chips = scores.into_iter().map(finding).collect();
    findings.smallest_p_value = floor;
    Ok(findings)
}

/// The mean score of each chip's readings, or the score of its features if the model was trained on those.
fn chip_scores(
    detector: &Detector,
    chips: &[CheckedChip],
    rings: &[String],
    warnings: &mut Vec<String>,
) -> Result<Vec<f64>, ScreenError> {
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
    let misfit = |error: laocoon_detector::Error| ScreenError(format!("the lot does not fit the model: {error}"));
    let (rows, remarks) = detector.matrix_of(&table).map_err(misfit)?;
    warnings.extend(remarks);
    let scores = detector.score_rows(rows.view()).map_err(misfit)?.scores;
    let owners = table.chip().expect("a lot's table names its chips").codes().iter().zip(scores);
    Ok(owners.chunk_by(|(owner, _)| **owner).into_iter().map(|(_, rows)| mean(rows.map(|(_, score)| score))).collect())
}
