//! A lot's verdicts, from the records of its captures and of the reference's: view by view, then gain and level.

use std::ops::Range;

use itertools::Itertools;
use laocoon_tables::ReadError;
use laocoon_tables::stats::median;
use laocoon_traces::TraceInfo;

use super::caveats;
use super::compare::{Comparer, matching, past};
use super::finding::{Judgement, by_chip};
use super::levels::Levels;
use super::reason::TraceWarning;
use super::record::{Record, Recorder};
use super::result::{ClockError, TraceScreening};
use super::summary::{Facts, Summary, make_comparable};
use super::template::Alignment;
use super::view::View;
use crate::{FalseAlarmRate, Screening, Warning};

/// The summaries of all captures in one view, made comparable.
struct Sides {
    golden: Vec<Summary>,
    baseline: Vec<Summary>,
    lot: Vec<Summary>,
    /// The cells that all of them have.
    compared: Range<usize>,
}

impl Sides {
    fn new([golden, baseline, lot]: [Vec<Summary>; 3], view: &View) -> Self {
        let golden_count = golden.len();
        let clean_count = golden_count + baseline.len();
        let mut all = golden.into_iter().chain(baseline).chain(lot).collect_vec();
        let models = if clean_count > 0 { clean_count } else { all.len() };
        let compared = make_comparable(&mut all, models, view.features);
        let lot = all.split_off(clean_count);
        let baseline = all.split_off(golden_count);
        Self { golden: all, baseline, lot, compared }
    }

    fn judge(&self, view: &View, is_flat: bool, false_alarm: f64, warnings: &mut Vec<Warning>) -> Vec<Judgement> {
        Comparer::new(view, is_flat, false_alarm).judge(&self.lot, &self.golden, &self.baseline, warnings)
    }

    fn clean(&self) -> impl Iterator<Item = &Summary> {
        self.golden.iter().chain(&self.baseline)
    }

    fn weigh_levels(&self, levels: &Levels, judgements: &mut [Judgement]) {
        let tested = self.lot.iter().zip(judgements).filter(|(_, judgement)| judgement.was_tested());
        let (captures, judgements): (Vec<_>, Vec<_>) = tested.unzip();
        let mut lot = captures.iter().map(|capture| &capture.facts).zip(judgements).collect_vec();
        if self.clean().next().is_none() {
            return levels.among(&mut lot);
        }
        levels.against(&facts(&matching(&self.golden)), false, &mut lot);
        let baseline = matching(&self.baseline);
        for (capture, (_, judgement)) in captures.iter().zip(lot) {
            let past = facts(&past(capture, &self.lot, &baseline));
            if let Some(first) = past.first() {
                let renamed = Facts { chip: first.chip.clone(), ..capture.facts.clone() };
                levels.against(&past, false, &mut [(&renamed, judgement)]);
            }
        }
    }

    fn warn(&self, warnings: &mut Vec<Warning>) {
        for odd in self.clean().filter(|capture| !capture.facts.matches) {
            warnings.push(Warning::ReferenceCaptureLeftOut { chip: odd.facts.chip.clone() });
        }
        let constant = self.clean().chain(&self.lot).filter(|capture| capture.facts.matches);
        let traces = constant.map(|capture| capture.facts.constant_traces).sum();
        if traces > 0 {
            warnings.push(TraceWarning::ConstantTracesLeftOut { traces }.into());
        }
        let clean = self.clean().map(|capture| &capture.facts).collect_vec();
        if clean.is_empty() {
            return warnings.push(Warning::NoTraceReference);
        }
        let foreign = self.lot.iter().filter(|capture| capture.facts.workload.is_foreign_to(&clean));
        let chips = foreign.map(|capture| capture.facts.chip.clone()).unique().collect_vec();
        if !chips.is_empty() {
            warnings.push(TraceWarning::OtherStimuli { chips }.into());
        }
    }

    fn clocks(&self) -> Vec<ClockError> {
        let models = if self.clean().next().is_some() { self.clean().collect() } else { matching(&self.lot) };
        let usual = median(models.iter().map(|capture| capture.facts.stretch));
        let stretched =
            matching(&self.lot).into_iter().map(|capture| &capture.facts).filter(|facts| facts.stretch != 0.0);
        let error = |facts: &Facts| ClockError {
            chip: facts.chip.clone(),
            ppm: 1e6 * ((1.0 + usual) / (1.0 + facts.stretch) - 1.0),
        };
        stretched.map(error).collect()
    }
}

fn facts<'a>(captures: &[&'a Summary]) -> Vec<&'a Facts> {
    captures.iter().map(|capture| &capture.facts).collect()
}

/// `records` are the golden captures', the baseline's and the lot's.
pub(super) fn judge_lot(
    records: [&[Record]; 3],
    recorder: &Recorder,
    info: &TraceInfo,
    false_alarm: FalseAlarmRate,
    mut warnings: Vec<Warning>,
) -> Result<TraceScreening, ReadError> {
    let rate = false_alarm.get();
    let is_flat = recorder.template.alignment == Alignment::None;
    let view = &recorder.overview;
    // Captures are comparable only if the data's part is taken out of all of them, or of none.
    let leakage =
        recorder.leakage.filter(|_| records.into_iter().flatten().all(|record| record.without_data.is_some()));
    if recorder.leakage.is_some() && leakage.is_none() {
        warnings.push(TraceWarning::StimuliMissing.into());
    }
    let overview = |record: &Record| leakage.and(record.without_data.as_ref()).unwrap_or(&record.overview).clone();
    let sides = Sides::new(records.map(|records| records.iter().map(overview).collect()), view);
    sides.warn(&mut warnings);
    let mut judgements = sides.judge(view, is_flat, rate, &mut warnings);
    for number in 0..recorder.views.details() {
        let view = recorder.views.detail(number, recorder.template);
        let [golden, baseline, lot] = records.map(|records| {
            let matching = records.iter().filter(|record| record.overview.facts.matches);
            matching.map(|record| record.detail(number)).collect::<Result<Vec<_>, _>>()
        });
        let details = Sides::new([golden?, baseline?, lot?], &view);
        if !details.compared.is_empty() {
            let matching = judgements.iter_mut().zip(&sides.lot).filter(|(_, capture)| capture.facts.matches);
            for ((judgement, _), detail) in
                matching.zip(details.judge(&view, is_flat || view.is_by_trigger, rate, &mut warnings))
            {
                judgement.add_detail(detail);
            }
        }
    }
    let levels = Levels { is_flat, false_alarm: rate, captures: sides.lot.len(), samples: info.samples };
    sides.weigh_levels(&levels, &mut judgements);
    caveats::raise(&sides.lot, &sides.baseline, &sides.compared, &mut judgements);
    judgements.iter_mut().for_each(|judgement| judgement.heed_wide_difference(rate, sides.lot.len()));
    if judgements.iter().any(|judgement| judgement.assumed) {
        warnings.push(Warning::VariationAssumed);
    }
    let (chips, evidence, smallest_effects) = by_chip(&sides.lot, judgements, info, rate);
    let compared = view.in_samples(sides.compared.clone());
    Ok(TraceScreening {
        screening: Screening::new(chips, false_alarm, Warning::distinct(warnings)),
        setting: match (&sides.golden[..], &sides.baseline[..]) {
            ([], []) => "each other",
            (_, []) => "golden chips",
            ([], _) => "their baseline",
            _ => "golden chips and their baseline",
        },
        traces: info.traces,
        reference_captures: sides.clean().count(),
        compared_samples: [compared.start, compared.end],
        smallest_effects,
        clocks: sides.clocks(),
        explained_by_data: leakage.map(|leakage| leakage.explained),
        channels: Vec::new(),
        info: info.clone(),
        evidence,
    })
}
