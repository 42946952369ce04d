//! Faults in the data that would otherwise pass for a Trojan, or hide one.

mod counters;
mod duplicates;
mod order;
mod pairs;
pub(super) mod repeats;
mod rings;
mod units;

use std::collections::HashMap;
use std::fmt::Display;

use itertools::Itertools;
use laocoon_core::first_few;
use laocoon_tables::{Lot, match_columns};
use ndarray::{ArcArray2, Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::die::Die;
use super::pattern::stack;
use super::{Drift, Inputs};
use crate::ScreenError;
use crate::lanes::{known, presence, vectorised};

/// What the checks have to say about one chip.
#[derive(Clone, Debug, Default)]
pub(super) struct Remarks {
    pub id: String,
    /// Why its readings can carry no verdict.
    pub unusable: Option<String>,
    /// Why it cannot be cleared. It can still be found suspect.
    pub doubts: Vec<String>,
    /// Faults that were mended or worked around.
    pub notes: Vec<String>,
    /// Figures of its own that go with a remark, and that the warnings leave out.
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Lot,
    Golden,
    Baseline,
}

pub(super) struct CheckedChip {
    pub id: String,
    /// Its place in its input.
    pub place: usize,
    /// Positive, or NaN.
    pub readings: ArcArray2<f64>,
    /// Of each ring; NaN for one that has no readings.
    pub means: Array1<f64>,
    /// The place in [`Checked::lot`] of the chip that it repeats.
    pub copy_of: Option<usize>,
    /// Its place in [`Checked::baseline`].
    pub baseline: Option<usize>,
    role: Role,
    lows: Array1<f64>,
    highs: Array1<f64>,
    missing: usize,
    /// Those that are slower than its fastest by more than drift allows.
    slow_readings: Vec<usize>,
    remarks: Remarks,
}

impl CheckedChip {
    fn new(id: String, place: usize, role: Role, readings: ArcArray2<f64>) -> Self {
        let [means, lows, highs] = std::array::from_fn(|_| Array1::zeros(0));
        let remarks = Remarks { id: id.clone(), ..Remarks::default() };
        let mut chip = Self {
            id,
            place,
            readings,
            means,
            copy_of: None,
            baseline: None,
            role,
            lows,
            highs,
            missing: 0,
            slow_readings: Vec::new(),
            remarks,
        };
        chip.measure();
        chip
    }

    /// Brings the figures of each ring up to date with the readings.
    fn measure(&mut self) {
        let [counts, sums, lows, highs] = vectorised(
            #[inline(always)]
            || ring_totals(self.readings.view()),
        );
        self.missing = self.readings.len() - counts.sum() as usize;
        (self.means, self.lows, self.highs) = (sums / counts, lows, highs);
    }

    fn change(&mut self, change: impl Fn(usize, f64) -> f64) {
        self.readings =
            ArcArray2::from_shape_fn(self.readings.dim(), |(row, ring)| change(ring, self.readings[[row, ring]]));
        self.measure();
    }

    fn usable(&self) -> bool {
        self.remarks.unusable.is_none()
    }

    fn refuse(&mut self, fault: impl Into<String>) {
        self.remarks.unusable.get_or_insert(fault.into());
    }

    fn title(&self) -> String {
        match self.role {
            Role::Lot => self.id.clone(),
            Role::Golden => format!("golden {}", self.id),
            Role::Baseline => format!("baseline {}", self.id),
        }
    }
}

#[inline(always)]
fn ring_totals(readings: ArrayView2<f64>) -> [Array1<f64>; 4] {
    let [mut counts, mut sums, mut lows, mut highs] =
        [0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY].map(|start| vec![start; readings.ncols()]);
    let readings = readings.as_standard_layout();
    for row in readings.as_slice().expect("standard layout").chunks_exact(readings.ncols()) {
        for (&value, count, sum, low, high) in itertools::izip!(row, &mut counts, &mut sums, &mut lows, &mut highs) {
            *count += presence(value);
            *sum += known(value);
            *low = if value < *low { value } else { *low };
            *high = if value > *high { value } else { *high };
        }
    }
    [counts, sums, lows, highs].map(Array1::from)
}

/// The logarithm of each ring's mean, a row for each chip.
fn log_means<'a>(chips: impl IntoIterator<Item = &'a CheckedChip>, ring_count: usize) -> Array2<f64> {
    stack(chips.into_iter().map(|chip| chip.means.view()), ring_count).ln()
}

/// The first few, and how many more.
pub(super) fn list_of(items: impl IntoIterator<Item = impl Display>) -> String {
    first_few(items, 6)
}

/// The inputs, mended where that is safe, and without the chips that cannot be used.
pub(super) struct Checked {
    pub lot: Vec<CheckedChip>,
    pub golden: Vec<CheckedChip>,
    pub baseline: Vec<CheckedChip>,
    /// For every chip of the lot, usable or not.
    pub remarks: Vec<Remarks>,
    pub rings: Vec<String>,
    /// Each ring's place in the input.
    pub ring_places: Vec<usize>,
    pub die: Die,
    /// The resolution of a reading, as a share of it.
    pub step: f64,
    pub warnings: Vec<String>,
}

impl Checked {
    pub fn new(inputs: Inputs, drift: Drift) -> Result<Self, ScreenError> {
        let Inputs { lot, golden, baseline, floorplan } = inputs;
        let (all_rings, named) = (lot.rings.clone(), lot.named);
        if floorplan.as_ref().is_some_and(|plan| plan.positions().len() != all_rings.len()) {
            return Err(ScreenError(format!("the floorplan does not place the lot's {} rings", all_rings.len())));
        }
        let (mut chips, mut warnings) = (Vec::new(), Vec::new());
        for (role, group) in [(Role::Lot, Some(lot)), (Role::Golden, golden), (Role::Baseline, baseline)] {
            let Some(group) = group else { continue };
            warnings.extend(group.notes.iter().cloned());
            chips.extend(enrol(group, role, &all_rings, named)?);
        }
        counters::unwrap(&mut chips, &mut warnings);
        units::require_frequencies(&chips)?;
        chips.par_iter_mut().for_each(rings::drop_impossible_readings);
        units::reconcile(&mut chips);
        let step = counters::resolution(&chips);
        let ring_places = rings::drop_faulty(&mut chips, &all_rings, step, &mut warnings)?;
        chips.par_iter_mut().for_each(|chip| repeats::check(chip, drift, step));
        pairs::find(&mut chips, step);
        duplicates::find(&mut chips, step);
        order::check(&mut chips, step);
        let advice = repeats::advise(&mut chips);
        warnings.extend(summarise(&chips).into_iter().chain(advice));

        let remarks = chips.iter().filter(|chip| chip.role == Role::Lot).map(|chip| chip.remarks.clone()).collect();
        // A reference chip that could not be cleared itself is no measure for others.
        chips.retain(|chip| chip.usable() && (chip.role == Role::Lot || chip.copy_of.is_none()));
        let mut take = |role| chips.extract_if(.., |chip| chip.role == role).collect_vec();
        let (mut lot, golden, baseline) = (take(Role::Lot), take(Role::Golden), take(Role::Baseline));
        let earlier: HashMap<usize, usize> = baseline.iter().map(|chip| chip.place).zip(0..).collect();
        let kept: HashMap<usize, usize> = lot.iter().map(|chip| chip.place).zip(0..).collect();
        for chip in &mut lot {
            chip.baseline = chip.baseline.and_then(|place| earlier.get(&place).copied());
            chip.copy_of = chip.copy_of.and_then(|place| kept.get(&place).copied());
        }
        let positions = floorplan.map(|plan| ring_places.iter().map(|&ring| plan.positions()[ring]).collect());
        let rings = ring_places.iter().map(|&ring| all_rings[ring].clone()).collect();
        Ok(Self {
            lot,
            golden,
            baseline,
            remarks,
            rings,
            die: Die::new(ring_places.len(), positions),
            ring_places,
            step,
            warnings,
        })
    }
}

/// A group's chips, with their rings in the lot's order.
fn enrol(group: Lot, role: Role, rings: &[String], named: bool) -> Result<Vec<CheckedChip>, ScreenError> {
    let title = match role {
        Role::Lot => "the lot",
        Role::Golden => "the golden set",
        Role::Baseline => "the baseline",
    };
    let malformed =
        |chip: &&laocoon_tables::Chip| chip.readings.is_empty() || chip.readings.ncols() != group.rings.len();
    if group.chips.is_empty() || group.chips.iter().any(|chip| malformed(&chip)) {
        return Err(ScreenError(format!("{title} needs at least one chip, each with readings of every ring")));
    }
    if group.rings.len() != rings.len() {
        return Err(ScreenError(format!("{title} has {} rings, but the lot has {}", group.rings.len(), rings.len())));
    }
    let found = match_columns(rings, &group.rings);
    // Two sets of names with nothing in common are two spellings; the order check then guards the positions.
    let by_name = named && group.named && found.iter().any(Option::is_some);
    let lacking = |ring| ScreenError(format!("{title} has no ring `{ring}`, which the lot has"));
    let order: Vec<usize> = match by_name {
        true => found.into_iter().zip(rings).map(|(place, ring)| place.ok_or_else(|| lacking(ring))).try_collect()?,
        false => (0..rings.len()).collect(),
    };
    let arrange = |readings: ArcArray2<f64>| {
        if order.is_sorted() { readings } else { readings.select(Axis(1), &order).into_shared() }
    };
    Ok(group
        .chips
        .into_par_iter()
        .enumerate()
        .map(|(place, chip)| CheckedChip::new(chip.id, place, role, arrange(chip.readings)))
        .collect())
}

/// One warning for each distinct remark, with the chips that it is about.
fn summarise(chips: &[CheckedChip]) -> Vec<String> {
    const MOST: usize = 12;
    let remarks = chips.iter().flat_map(|chip| {
        let Remarks { unusable, doubts, notes, .. } = &chip.remarks;
        unusable.iter().chain(doubts).chain(notes).map(move |remark| (remark, chip))
    });
    let remarks = remarks.collect_vec();
    let about = remarks.iter().copied().into_group_map();
    let worded = |remark: &String| {
        let left_out = about[remark].iter().any(|chip| chip.role != Role::Lot && !chip.usable());
        let outcome = if left_out { " A reference chip with this fault is left out." } else { "" };
        format!("{}: {remark}.{outcome}", list_of(about[remark].iter().map(|chip| chip.title())))
    };
    let rest = (about.len() > MOST)
        .then(|| format!("{} more remarks on the data stand beside their chips.", about.len() - MOST));
    remarks.iter().map(|(remark, _)| *remark).unique().take(MOST).map(worded).chain(rest).collect()
}
