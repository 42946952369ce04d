//! Whether a capture and its reference ran other data: by their plaintexts and keys, or else by how their traces vary.

use std::ops::Range;

use itertools::Itertools;
use laocoon_tables::stats::{mean, median};
use laocoon_traces::Stimuli;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::features::Features;
use super::null_model::{Deviation, NullModel, Spread};
use super::summary::{Facts, Summary};
use super::vectors::quantile;
use crate::population::MIN_REFERENCE;

const MOST_BYTES: usize = 64;
/// Chance moves a bit's share of ones by this many standard errors once in 150,000 bits.
const BIT_SCORE: f64 = 4.5;
/// The fewest traces that show where data makes them vary.
const LEAST_TRACES: usize = 4;
/// Traces lack the data's variance if they have less than this share of it, and that by this many standard errors.
const LACKING_SHARE: f64 = 0.35;
const LACKING_SCORE: f64 = 4.0;
/// Neighbouring windows vary together, so about this many count as one.
const WINDOWS_ALIKE: f64 = 4.0;
/// Another plaintext moves the mean by about one trace's standard deviation, up as well as down: the square of that
/// lies within these bounds, and its skew below the last.
const DATA_SQUARE: std::ops::Range<f64> = 0.05..2.5;
const MOST_SKEW: f64 = 0.7;

/// The share of a capture's traces in which each bit is set. Empty where that is unknown.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Workload {
    traces: usize,
    plaintext: Vec<f64>,
    key: Vec<f64>,
}

/// How two captures are known to have run other data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mismatch {
    Recorded,
    Inferred,
}

fn shares_of_ones(bytes: Option<&Array2<u8>>) -> Vec<f64> {
    let Some(bytes) = bytes else { return Vec::new() };
    let share = |(column, bit): (usize, u8)| {
        bytes.column(column).iter().filter(|&&byte| byte >> bit & 1 == 1).count() as f64 / bytes.nrows() as f64
    };
    (0..bytes.ncols().min(MOST_BYTES)).cartesian_product(0..8).map(share).collect()
}

impl Workload {
    pub fn of(stimuli: &Stimuli) -> Self {
        let traces = stimuli.plaintexts.iter().chain(&stimuli.keys).map(Array2::nrows).max().unwrap_or(0);
        Self {
            traces,
            plaintext: shares_of_ones(stimuli.plaintexts.as_ref()),
            key: shares_of_ones(stimuli.keys.as_ref()),
        }
    }

    fn differs_from(&self, other: &Self) -> bool {
        let [own_count, other_count] = [self.traces, other.traces].map(|traces| traces as f64);
        let bit_differs = |(own, other): (&f64, &f64)| {
            let share = (own * own_count + other * other_count) / (own_count + other_count);
            (own - other).abs() > BIT_SCORE * (share * (1.0 - share) * (1.0 / own_count + 1.0 / other_count)).sqrt()
        };
        let is_fixed = |shares: &[f64]| shares.iter().all(|&share| share == 0.0 || share == 1.0);
        let part_differs = |own: &[f64], theirs: &[f64]| {
            let one_is_fixed = self.traces.min(other.traces) >= LEAST_TRACES && (is_fixed(own) || is_fixed(theirs));
            let are_known = !own.is_empty() && !theirs.is_empty();
            are_known && (if one_is_fixed { own != theirs } else { own.iter().zip(theirs).any(bit_differs) })
        };
        part_differs(&self.plaintext, &other.plaintext) || part_differs(&self.key, &other.key)
    }

    /// Whether it is unlike all of the reference's, and those do not show how much that can matter.
    pub fn is_foreign_to(&self, reference: &[&Facts]) -> bool {
        let theirs = || reference.iter().map(|other| &other.workload);
        let unlike_first = theirs().filter(|other| other.differs_from(&reference[0].workload)).count();
        theirs().all(|other| self.differs_from(other)) && unlike_first + 1 < MIN_REFERENCE
    }
}

/// How single traces vary at each feature.
struct Variances<'a> {
    features: &'a [f64],
    freedom: f64,
    /// In the quiet cells, where it is the bench's noise alone.
    floor: f64,
}

/// How much windows of one width vary beyond white noise, and the standard error of that.
struct Excess {
    size: f64,
    error: f64,
}

impl<'a> Variances<'a> {
    fn new(features: &'a [f64], cells: Range<usize>, freedom: f64) -> Self {
        // What chance makes of the lowest fifth, after Wilson and Hilferty.
        let spread = 2.0 / (9.0 * freedom);
        let floor = quantile(features[cells].iter().copied(), 0.2) / (1.0 - spread - 0.84 * spread.sqrt()).powi(3);
        Self { features, freedom, floor }
    }

    /// Data changes a pulse's area, which windows show; jitter only moves its edges.
    fn excess(&self, windows: &Range<usize>, width: usize, average: fn(&[f64]) -> f64) -> Excess {
        let variance = width as f64 * average(&self.features[windows.clone()]);
        let error = variance * (2.0 / self.freedom / (windows.len() as f64 / WINDOWS_ALIKE).max(1.0)).sqrt();
        // The floor is itself out by a little.
        Excess { size: variance - self.floor, error: error.hypot(0.05 * self.floor) }
    }

    /// Whether these traces vary, at some width, in a way that the others clearly do not.
    fn vary_beyond(&self, other: &Self, features: &Features, average: fn(&[f64]) -> f64) -> bool {
        features.window_families().any(|family| {
            let width = features.spans[family.features.start].len();
            let [own, others] = [self, other].map(|variances| variances.excess(&family.features, width, average));
            own.size - others.size.max(0.0) > LACKING_SCORE * own.error.hypot(others.error)
                && others.size < LACKING_SHARE * own.size
        })
    }
}

/// Whether a deviation is what another plaintext would give, by the capture's own variance in each cell.
fn is_like_data(deviation: &[f64], variances: &[f64], traces: usize) -> bool {
    let lively = quantile(variances.iter().copied(), 0.8);
    let cells = deviation.iter().zip(variances).filter(|(_, variance)| **variance > lively);
    let square = mean(cells.map(|(value, variance)| value * value / variance));
    let cubes = deviation.iter().map(|value| value.powi(3));
    DATA_SQUARE.contains(&(square - 2.0 / traces as f64))
        && cubes.clone().sum::<f64>().abs() < MOST_SKEW * cubes.map(f64::abs).sum::<f64>()
}

pub(super) fn mismatch(
    capture: &Summary,
    others: &[&Summary],
    reference: &NullModel,
    deviation: &Deviation,
) -> Option<Mismatch> {
    let workload = &capture.facts.workload;
    if workload.is_foreign_to(&others.iter().map(|other| &other.facts).collect_vec()) {
        return Some(Mismatch::Recorded);
    }
    let is_recorded = |capture: &Summary| !capture.facts.workload.plaintext.is_empty();
    let their_freedom: f64 = others.iter().map(|other| other.noise_freedom).sum();
    if (is_recorded(capture) && others.iter().all(|other| is_recorded(other)))
        || capture.noise_freedom.min(their_freedom) + 1.0 < LEAST_TRACES as f64
        || capture.real.is_empty()
    {
        return None;
    }
    let features = reference.features;
    let first = features.single_cells().start;
    let real = first + capture.real.start..first + capture.real.end;
    let own = capture.noise.iter().map(|noise| noise * capture.facts.traces as f64).collect_vec();
    let own = Variances::new(&own, real.clone(), capture.noise_freedom);
    let theirs = Variances::new(&reference.trace_noise, real.clone(), their_freedom);
    // A Trojan takes no variance away. It may add some, but then in few places, or with current of its own.
    let differ = theirs.vary_beyond(&own, features, |all| mean(all.iter().copied()))
        || (own.vary_beyond(&theirs, features, |all| median(all.iter().copied()))
            && is_like_data(&deviation.cells[capture.real.clone()], &own.features[real], capture.facts.traces));
    if differ { Some(Mismatch::Inferred) } else { None }
}

/// One plaintext's mean trace lies as far from the mean over all plaintexts as a single trace does, and the spread
/// between traces then says nothing of the chip.
pub(super) fn allow_for_data(capture: &Summary, reference: &NullModel, spread: &mut Spread) {
    for (place, variance) in spread.variances.iter_mut().enumerate() {
        let feature = reference.feature_of(place);
        if feature < reference.features.linear {
            *variance += 2.0 * reference.trace_noise[feature].max(capture.noise[feature] * capture.facts.traces as f64);
        } else {
            *variance = f64::INFINITY;
        }
    }
}
