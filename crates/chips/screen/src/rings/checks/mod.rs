//! Faults in the data that would otherwise pass for a Trojan, or hide one.

mod conditions;
mod counters;
mod duplicates;
mod fingerprints;
mod inspection;
mod layout;
mod order;
mod pairs;
pub(super) mod repeats;
mod rings;
mod units;

use std::collections::HashMap;

use itertools::Itertools;
use laocoon_tables::{Chip, Floorplan, Lot, match_columns};
use ndarray::{ArcArray2, Axis};
use rayon::prelude::*;

use self::inspection::Inspection;
pub(super) use self::inspection::{CheckedChip, DataQuality};
use super::die::Die;
use super::inputs::{Drift, Inputs};
use crate::{Account, DataFault, Role, ScreenError, Warning};

/// Mends the readings, notes a fault of a chip, or refuses the inputs.
type Check = fn(&mut Inspection) -> Result<(), ScreenError>;

/// In the order in which they run: each relies on what those before it have mended.
const CHECKS: &[Check] = &[
    counters::unwrap,
    units::require_frequencies,
    rings::drop_impossible_readings,
    layout::require_rings_in_columns,
    units::reconcile,
    counters::measure_resolution,
    rings::drop_faulty,
    pairs::find,
    duplicates::find,
    conditions::correct,
    repeats::check,
    order::check,
    repeats::advise,
];

/// The inputs, mended where that is safe, and without the chips that cannot be used.
pub(super) struct Checked {
    pub lot: Vec<CheckedChip>,
    pub golden: Vec<CheckedChip>,
    pub baseline: Vec<CheckedChip>,
    /// For every chip of the lot, usable or not.
    pub quality: Vec<DataQuality>,
    /// The lot's rings and their positions, as they were given.
    pub all_rings: Vec<String>,
    pub floorplan: Option<Floorplan>,
    /// The usable rings.
    pub rings: Vec<String>,
    /// The place of each in `all_rings`.
    pub ring_places: Vec<usize>,
    pub die: Die,
    /// The resolution of a reading, as a share of it.
    pub step: f64,
    /// See [`Inspection::extra_leverage`].
    pub extra_leverage: f64,
    pub account: Account,
    pub warnings: Vec<Warning>,
}

impl Checked {
    pub fn new(inputs: Inputs, drift: Drift) -> Result<Self, ScreenError> {
        let Inputs { lot, golden, baseline, floorplan } = inputs.harmonised()?;
        let mut account = Account::of(&lot);
        let conditions = lot.conditions.clone();
        let all_rings = lot.rings.clone();
        let named = lot.named;
        if floorplan.as_ref().is_some_and(|plan| plan.positions().len() != all_rings.len()) {
            return Err(ScreenError::FloorplanMismatch { rings: all_rings.len() });
        }
        let mut chips = Vec::new();
        let mut warnings = Vec::new();
        for (role, group) in [(Role::Lot, Some(lot)), (Role::Golden, golden), (Role::Baseline, baseline)] {
            let Some(group) = group else { continue };
            warnings.extend(Warning::of_reader(&group.notes));
            chips.extend(enrol(group, role, &all_rings, named)?);
        }
        let ring_places = (0..all_rings.len()).collect();
        let mut inspection = Inspection {
            chips,
            rings: all_rings,
            ring_places,
            drift,
            conditions,
            corrected_for: Vec::new(),
            extra_leverage: 0.0,
            step: 0.0,
            warnings,
            advice: Vec::new(),
        };
        for check in CHECKS {
            check(&mut inspection)?;
        }
        account.corrected_for = std::mem::take(&mut inspection.corrected_for);
        let Inspection { mut chips, rings: all_rings, ring_places, step, extra_leverage, mut warnings, advice, .. } =
            inspection;
        warnings.extend(summarise(&chips).into_iter().chain(advice));

        let quality = chips.iter().filter(|chip| chip.role == Role::Lot).map(|chip| chip.quality.clone()).collect();
        // A reference chip that could not be cleared itself is no measure for others.
        chips.retain(|chip| chip.usable() && (chip.role == Role::Lot || chip.copy_of.is_none()));
        let mut take = |role| chips.extract_if(.., |chip| chip.role == role).collect_vec();
        let mut lot = take(Role::Lot);
        let golden = take(Role::Golden);
        let baseline = take(Role::Baseline);
        let earlier: HashMap<usize, usize> = baseline.iter().map(|chip| chip.place).zip(0..).collect();
        let kept: HashMap<usize, usize> = lot.iter().map(|chip| chip.place).zip(0..).collect();
        for chip in &mut lot {
            chip.baseline = chip.baseline.and_then(|place| earlier.get(&place).copied());
            chip.copy_of = chip.copy_of.and_then(|place| kept.get(&place).copied());
        }
        let positions = floorplan.as_ref().map(|plan| ring_places.iter().map(|&ring| plan.positions()[ring]).collect());
        let rings = ring_places.iter().map(|&ring| all_rings[ring].clone()).collect();
        Ok(Self {
            lot,
            golden,
            baseline,
            quality,
            all_rings,
            floorplan,
            rings,
            die: Die::new(ring_places.len(), positions),
            ring_places,
            step,
            extra_leverage,
            account,
            warnings,
        })
    }
}

/// A group's chips, with their rings in the lot's order.
fn enrol(group: Lot, role: Role, rings: &[String], named: bool) -> Result<Vec<CheckedChip>, ScreenError> {
    if group.rings.len() != rings.len() {
        return Err(ScreenError::RingCountMismatch { group: role, rings: group.rings.len(), lot_rings: rings.len() });
    }
    let found = match_columns(rings, &group.rings);
    // Two sets of names with nothing in common are two spellings; the order check then guards the positions.
    let by_name = named && group.named && found.iter().any(Option::is_some);
    let lacking = |ring: &String| ScreenError::MissingRing { group: role, ring: ring.clone() };
    let order: Vec<usize> = if by_name {
        found.into_iter().zip(rings).map(|(place, ring)| place.ok_or_else(|| lacking(ring))).try_collect()?
    } else {
        (0..rings.len()).collect()
    };
    let arrange = |readings: ArcArray2<f64>| {
        if order.is_sorted() { readings } else { readings.select(Axis(1), &order).into_shared() }
    };
    Ok(group
        .chips
        .into_par_iter()
        .enumerate()
        .map(|(place, chip)| CheckedChip::new(Chip { readings: arrange(chip.readings), ..chip }, place, role))
        .collect())
}

/// One warning for each fault, with the chips that have it. Faults that are worded alike count as one.
fn summarise(chips: &[CheckedChip]) -> Vec<Warning> {
    const MOST: usize = 12;
    let mut places = HashMap::new();
    let mut groups: Vec<(&DataFault, Vec<&CheckedChip>)> = Vec::new();
    for chip in chips {
        let DataQuality { unusable, caveats, notes, .. } = &chip.quality;
        for fault in unusable.iter().chain(caveats).chain(notes) {
            let place = *places.entry(fault.to_string()).or_insert(groups.len());
            if place == groups.len() {
                groups.push((fault, Vec::new()));
            }
            groups[place].1.push(chip);
        }
    }
    let warn = |(fault, chips): &(&DataFault, Vec<&CheckedChip>)| Warning::DataFault {
        fault: DataFault::clone(fault),
        chips: chips.iter().map(|chip| chip.name()).collect(),
        left_out: chips.iter().any(|chip| chip.role != Role::Lot && !chip.usable()),
    };
    let mut warnings = groups.iter().take(MOST).map(warn).collect_vec();
    if groups.len() > MOST {
        warnings.push(Warning::MoreDataFaults { count: groups.len() - MOST });
    }
    warnings
}
