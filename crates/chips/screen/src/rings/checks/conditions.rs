//! Brings every chip to the usual conditions of the clean ones, ring by ring.

use itertools::Itertools;
use laocoon_tables::stats::{mean, median, robust_spread};
use ndarray::{ArcArray2, Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;

use super::inspection::{CheckedChip, Inspection};
use crate::assumptions::MOST_UNEVEN_RESPONSE;
use crate::conditions::{Coverage, Gap, Run, runs_of};
use crate::population::MIN_REFERENCE;
use crate::rings::pattern::{Pattern, stack};
use crate::signature::percent_slower;
use crate::tail::normal_score;
use crate::{ChipReason, DataFault, Role, ScreenError};

/// Chips at an uncovered setting differ from the clean ones if they lie this many standard errors away together, and
/// by this share of the chips' spread.
const SHIFT_SCORE: f64 = 3.0;
const LEAST_SHIFT: f64 = 0.75;
/// Without golden chips, a batch's offset at one ring is cut to this many times the usual one: more may be a Trojan.
const MOST_BATCH_OFFSET: f64 = 3.0;

/// What a chip's conditions leave open.
#[derive(Clone, Debug)]
pub(in crate::rings) struct Doubt {
    pub reason: ChipReason,
    /// Whether it cannot be cleared even if no test objects.
    pub withholds_clear: bool,
    /// Local changes of speed up to this are explained, and if it is positive, so is any other signature.
    pub leeway: f64,
}

pub(super) fn correct(inspection: &mut Inspection) -> Result<(), ScreenError> {
    if inspection.conditions.is_empty() {
        return Ok(());
    }
    let Inspection { chips, conditions, drift, .. } = inspection;
    let drift = drift.in_log_frequency();
    let runs =
        chips.iter().map(|chip| runs_of(conditions, chip.conditions.view(), chip.readings.nrows())).collect_vec();
    let of_role = |role| chips.iter().positions(|chip| chip.role == role && chip.usable()).collect_vec();
    let [lot, golden, baseline] = [Role::Lot, Role::Golden, Role::Baseline].map(of_role);
    if lot.is_empty() {
        return Ok(());
    }
    let has_golden = golden.len() >= MIN_REFERENCE || golden.len() >= 2 && lot.len() <= MIN_REFERENCE;
    let clean = if has_golden { golden } else { [&lot[..], &golden].concat() };
    let runs_of_chips = |places: &[usize]| places.iter().map(|&chip| &runs[chip][..]).collect_vec();
    let coverage = Coverage::of_chips(conditions, &runs_of_chips(&clean), &runs_of_chips(&lot));

    let first_baseline = chips.partition_point(|chip| chip.role != Role::Baseline);
    let pairs = lot.iter().filter_map(|&chip| Some((chip, first_baseline + chips[chip].baseline?)));
    let change = |(chip, earlier): (usize, usize)| {
        let own = Coverage::of_baseline(conditions, &runs[earlier], &runs[chip]);
        (chip, since_baseline(&chips[chip], &runs[chip], &chips[earlier], &runs[earlier], &own))
    };
    let changes = pairs.filter(|(_, earlier)| baseline.binary_search(earlier).is_ok()).map(change).collect_vec();

    let member_logs = |&(chip, run): &(usize, usize)| logs(&chips[clean[chip]], &runs[clean[chip]][run]);
    let response = Response::fit(&coverage, &coverage.members.iter().map(member_logs).collect_vec(), has_golden);
    let mut is_member = vec![false; chips.len()];
    coverage.members.iter().for_each(|&(chip, _)| is_member[clean[chip]] = true);
    let correct = |((chip, runs), &is_member): ((&mut CheckedChip, &Vec<Run>), &bool)| {
        response.correct(chip, runs, &coverage, is_member, drift)
    };
    let corrected: Vec<_> = chips.par_iter_mut().zip(&runs).zip(&is_member).map(correct).collect();

    let slowing = |chip: usize| mean(&response.coefficients.row(0) - &chips[chip].means.ln());
    let clean_slowings = is_member.iter().positions(|&is_member| is_member).map(slowing).collect_vec();
    let spread = Spread { chips: clean_slowings.len(), usual: robust_spread(clean_slowings), drift };
    let is_compared = |chip: usize| has_golden || chips[chip].role != Role::Lot || chips[chip].baseline.is_none();
    let gaps = (0..first_baseline).filter(|&chip| chips[chip].usable() && is_compared(chip));
    let gaps = gaps.filter_map(|chip| Some((chip, corrected[chip].gap.clone()?, slowing(chip)))).collect_vec();
    for (chip, shift, doubt) in allow_for_gaps(gaps, spread, false) {
        let chip = &mut chips[chip];
        chip.change(|_, value| value * shift.exp());
        if chip.role == Role::Golden && doubt.withholds_clear {
            chip.refuse(DataFault::AtRareSetting);
        }
        chip.doubt = Some(doubt);
    }
    if !has_golden && baseline.is_empty() {
        let offsets =
            lot.iter().map(|&chip| response.batch_slowing(&coverage, corrected[chip].row.view())).collect_vec();
        doubt_slow_batches(chips, &lot, &offsets, spread.usual);
    }
    note_changes(chips, changes, drift);

    let rows = lot.iter().map(|&chip| corrected[chip].row.view());
    let mean_row = stack(rows, coverage.usual_row().len()).mean_axis(Axis(0)).expect("the lot has chips");
    inspection.extra_leverage =
        (coverage.leverage(mean_row.view()) - coverage.leverage(coverage.usual_row().view())).max(0.0);
    inspection.corrected_for = coverage.fitted();
    Ok(())
}

fn logs(chip: &CheckedChip, run: &Run) -> Array1<f64> {
    run.means(chip.readings.view()).ln()
}

fn average(maps: &[Array1<f64>]) -> Array1<f64> {
    (0..maps[0].len()).map(|ring| mean(maps.iter().map(|map| map[ring]))).collect()
}

/// How log frequencies follow the conditions.
struct Response {
    /// A row for each term, and a column for each ring.
    coefficients: Array2<f64>,
}

struct Corrected {
    /// The mean terms of the runs that were used.
    row: Array1<f64>,
    gap: Option<Gap>,
}

impl Response {
    /// Chips differ far more than their rings do, so level and pattern are fitted apart, each with its own outliers.
    fn fit(coverage: &Coverage, members: &[Array1<f64>], is_trusted: bool) -> Self {
        let maps = stack(members.iter().map(|part| part.view()), members[0].len());
        let levels = (&maps - &Pattern::median(maps.view()).0).map_axis(Axis(1), |map| median(map.iter().copied()));
        let shapes = maps - levels.view().insert_axis(Axis(1));
        let by_ring: Vec<_> =
            (0..shapes.ncols()).into_par_iter().map(|ring| coverage.fit(shapes.column(ring))).collect();
        let mut coefficients = stack(by_ring.iter().map(|part| part.view()), by_ring[0].len()).reversed_axes();
        for (mut offsets, is_batch) in coefficients.rows_mut().into_iter().zip(coverage.batch_terms()) {
            if is_batch && !is_trusted {
                let most = MOST_BATCH_OFFSET * robust_spread(offsets.iter().copied());
                offsets.mapv_inplace(|offset| offset.min(most).max(-most));
            }
        }
        Self { coefficients: coefficients + coverage.fit(levels.view()).insert_axis(Axis(1)) }
    }

    /// What the terms add to each ring.
    fn at(&self, row: ArrayView1<f64>) -> Array1<f64> {
        let terms = self.coefficients.rows().into_iter().zip(row).skip(1);
        terms.fold(Array1::zeros(self.coefficients.ncols()), |sum, (coefficients, &term)| sum + &coefficients * term)
    }

    fn batch_slowing(&self, coverage: &Coverage, row: ArrayView1<f64>) -> f64 {
        let only_batch: Array1<f64> =
            row.iter().zip(coverage.batch_terms()).map(|(term, is_batch)| term * f64::from(is_batch)).collect();
        -mean(self.at(only_batch.view()))
    }

    /// Afterwards a chip's runs are repeats of each other, so that they are judged together.
    fn correct(
        &self,
        chip: &mut CheckedChip,
        runs: &[Run],
        coverage: &Coverage,
        is_member: bool,
        drift: f64,
    ) -> Corrected {
        let (used, gap) = coverage.usable_runs(runs);
        let row = coverage.mean_row(&used);
        if !chip.usable() || runs.len() == 1 && !coverage.has_terms() {
            return Corrected { row, gap };
        }
        if used.len() < runs.len() {
            chip.quality.notes.push(DataFault::SomeSettingsUncovered);
        }
        let raw = used.iter().map(|run| logs(chip, run)).collect_vec();
        let corrections = used.iter().map(|run| self.at(coverage.row(run).view())).collect_vec();
        let corrected = raw.iter().zip(&corrections).map(|(raw, correction)| raw - correction).collect_vec();
        let together = average(&corrected);
        let departure = (&together - &self.coefficients.row(0)).mapv(crate::lanes::known);
        let rescaling = departure * (coverage.departure_factor(row.view(), is_member) - 1.0);
        let range = |maps: &[Array1<f64>]| {
            maps.iter()
                .map(|map| mean(map.iter().copied()))
                .minmax()
                .into_option()
                .map_or(0.0, |(low, high)| high - low)
        };
        // Runs that still disagree are left so, for the check on repeats to find.
        let unknown = gap.as_ref().filter(|gap| gap.is_quantity()).map_or(0.0, |gap| 2.0 * gap.explainable);
        let agree = range(&corrected) <= drift + MOST_UNEVEN_RESPONSE * range(&corrections) + unknown;
        let mut readings = Vec::with_capacity(chip.readings.len());
        for (run, raw, own) in itertools::izip!(&used, &raw, &corrected) {
            let factors = (if agree { &together } else { own } + &rescaling - raw).exp();
            run.rows.iter().for_each(|&row| readings.extend(&chip.readings.row(row) * &factors));
        }
        let shape = (readings.len() / together.len(), together.len());
        chip.readings = ArcArray2::from_shape_vec(shape, readings).expect("every reading has each ring");
        chip.measure();
        Corrected { row, gap }
    }
}

/// Each ring's slowing since the baseline at the same setting, and the gap where the baseline has no such setting.
type Change = (Array1<f64>, Option<Gap>);

fn since_baseline(
    chip: &CheckedChip,
    runs: &[Run],
    earlier: &CheckedChip,
    earlier_runs: &[Run],
    coverage: &Coverage,
) -> Change {
    let before = coverage.members.iter().map(|&(_, run)| logs(earlier, &earlier_runs[run])).collect_vec();
    let before = stack(before.iter().map(|part| part.view()), chip.means.len());
    let (used, gap) = coverage.usable_runs(runs);
    let slowing = |run: &&Run| coverage.interpolation(run).dot(&before) - logs(chip, run);
    (average(&used.iter().map(slowing).collect_vec()), gap)
}

fn note_changes(chips: &mut [CheckedChip], changes: Vec<(usize, Change)>, drift: f64) {
    let mut gaps = Vec::new();
    for (chip, (slowing, gap)) in changes {
        gaps.extend(gap.map(|gap| (chip, gap, mean(slowing.iter().copied()))));
        chips[chip].slowing_since_baseline = Some(slowing);
    }
    let spread = Spread { chips: usize::MAX, usual: drift / 12.0, drift };
    for (chip, shift, doubt) in allow_for_gaps(gaps, spread, true) {
        if let Some(slowing) = &mut chips[chip].slowing_since_baseline {
            *slowing -= shift;
        }
        chips[chip].doubt = Some(doubt);
    }
}

/// How the die-wide slowings of clean chips differ.
#[derive(Clone, Copy)]
struct Spread {
    chips: usize,
    usual: f64,
    drift: f64,
}

/// Takes chips with their gaps and die-wide slowings. Gives each the slowing that is put down to its conditions.
fn allow_for_gaps(chips: Vec<(usize, Gap, f64)>, spread: Spread, against_baseline: bool) -> Vec<(usize, f64, Doubt)> {
    let mut allowed = Vec::new();
    for group in chips.into_iter().into_group_map_by(|(_, gap, _)| gap.key).into_values() {
        // A Trojan slows, so the faster chips of a group show its setting best.
        let slowings = group.iter().map(|&(.., slowing)| slowing).sorted_by(f64::total_cmp).collect_vec();
        let rank = (slowings.len() - 1) / 4;
        let shared = slowings[rank] + normal_score((rank + 1) as f64 / (slowings.len() + 1) as f64) * spread.usual;
        let error = (1.8 / slowings.len() as f64).min(1.0) + 1.0 / spread.chips as f64;
        let differs = shared.abs() > spread.usual * LEAST_SHIFT.max(SHIFT_SCORE * error.sqrt());
        for (chip, gap, _) in group.iter().filter(|(_, gap, _)| differs || gap.is_quantity()) {
            let shift = shared.clamp(-gap.explainable, gap.explainable);
            let could_hide = gap.is_quantity() && gap.explainable > spread.usual.max(spread.drift);
            // Enough chips that are faster together show each other's Trojans.
            let withholds_clear = could_hide || differs && (shared > 0.0 || group.len() <= MIN_REFERENCE);
            let reason = ChipReason::ConditionNotCovered { uncovered: gap.uncovered.clone(), against_baseline };
            let leeway = MOST_UNEVEN_RESPONSE * if gap.is_quantity() { gap.explainable } else { shift.abs() };
            allowed.push((*chip, shift, Doubt { reason, withholds_clear, leeway }));
        }
    }
    allowed
}

/// With no reference, a batch that is infected throughout would pass for a slow wafer run.
fn doubt_slow_batches(chips: &mut [CheckedChip], lot: &[usize], slowings: &[f64], spread: f64) {
    let fastest = slowings.iter().copied().fold(f64::INFINITY, f64::min);
    for (&chip, slowing) in lot.iter().zip(slowings).filter(|(_, slowing)| *slowing - fastest > SHIFT_SCORE * spread) {
        let reason = ChipReason::InSlowBatch { percent: percent_slower(slowing - fastest) };
        chips[chip].doubt.get_or_insert(Doubt { reason, withholds_clear: true, leeway: 0.0 });
    }
}
