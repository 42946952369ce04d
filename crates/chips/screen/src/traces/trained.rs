//! A trained model as a screening method: a chip's score is the mean of its traces'.

use itertools::Itertools;
use laocoon_traces::{Capture, TraceSet, TraceSource};
use laocoon_train::Detector;

use super::inputs::{Inputs, trusted};
use super::result::TraceScreening;
use crate::ranks::{CleanScores, Rank, Scored};
use crate::{ChipReasons, ChipVerdict, FalseAlarmRate, ScreenError, Screening, Verdict, Warning};

/// Each chip's id and score, in order of first appearance.
fn chip_scores(
    detector: &Detector,
    captures: Vec<Capture>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<(String, Scored)>, ScreenError> {
    let ids = captures.iter().map(|capture| capture.chip.clone()).unique().collect_vec();
    let mut by_chip = captures.into_iter().into_group_map_by(|capture| capture.chip.clone());
    let misfit = |error: laocoon_train::Error| ScreenError::TracesDoNotFitModel(error.into());
    let mut scores = Vec::new();
    for id in ids {
        let traces =
            detector.preprocessed(&TraceSet::join(by_chip.remove(&id).unwrap_or_default())?).map_err(misfit)?;
        let mut scored = Vec::new();
        for table in traces.tables() {
            let (rows, remarks) = detector.matrix_of(&table?).map_err(misfit)?;
            // Later parts would repeat the first one's remarks under other file names.
            if scores.is_empty() && scored.is_empty() {
                warnings.extend(remarks.into_iter().map(Warning::Model));
            }
            scored.extend(Scored::rows(detector, rows.view()).map_err(misfit)?);
        }
        scores.push((id, Scored::mean(&scored)));
    }
    Ok(scores)
}

/// Golden chips and a baseline add to the clean scores that the model brings.
pub fn screen_with_model(
    inputs: Inputs,
    detector: &Detector,
    false_alarm: FalseAlarmRate,
) -> Result<TraceScreening, ScreenError> {
    let mut warnings = Warning::of_reader(&inputs.lot.notes);
    let mut references = trusted(inputs.golden.as_ref(), &mut warnings)?;
    references.extend(trusted(inputs.baseline.as_ref(), &mut warnings)?);
    let golden = chip_scores(detector, references, &mut warnings)?.into_iter().map(|(_, score)| score);
    let clean = CleanScores::new(detector, golden)?;
    let judge = |(id, score): (String, Scored)| {
        let Rank { p_value, evidence, caveat } = clean.rank(score);
        let (verdict, reasons) = if p_value <= false_alarm.get() {
            (Verdict::Suspect, vec![evidence])
        } else if let Some(caveat) = caveat {
            (Verdict::Inconclusive, vec![caveat])
        } else {
            (Verdict::Clear, Vec::new())
        };
        ChipVerdict { id, verdict, p_value, reason: ChipReasons(reasons).into(), locations: Vec::new() }
    };
    let chips = chip_scores(detector, inputs.lot.captures(), &mut warnings)?.into_iter().map(judge).collect();
    let info = inputs.lot.info().clone();
    Ok(TraceScreening {
        screening: Screening::new(chips, false_alarm, Warning::distinct(warnings)).limited_to(clean.floor()),
        setting: "a model's scores of clean chips",
        traces: info.traces,
        reference_captures: clean.count(),
        compared_samples: [0, info.samples],
        smallest_effects: Vec::new(),
        info,
        clocks: Vec::new(),
        explained_by_data: None,
        channels: Vec::new(),
        evidence: Vec::new(),
    })
}
