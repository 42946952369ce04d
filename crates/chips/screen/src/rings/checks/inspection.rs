//! What the data checks work on: every chip of every input, and what has been found so far.

use laocoon_tables::{Chip, Condition};
use ndarray::{ArcArray2, Array1, Array2, ArrayView2};

use super::conditions::Doubt;
use crate::lanes::{known, presence, vectorised};
use crate::rings::inputs::Drift;
use crate::rings::pattern::stack;
use crate::{ChipName, DataFault, Role, Warning};

pub(super) struct Inspection {
    /// The lot's, the golden ones, then the baseline's.
    pub chips: Vec<CheckedChip>,
    /// The names of the lot's rings, and the places among them of those that the chips still have.
    pub rings: Vec<String>,
    pub ring_places: Vec<usize>,
    pub drift: Drift,
    pub conditions: Vec<Condition>,
    /// Those of them that were fitted.
    pub corrected_for: Vec<String>,
    /// What that fit adds to the variance of the gap between the lot and the golden chips, in chips' variances.
    pub extra_leverage: f64,
    /// The resolution of a reading, as a share of it; 0 until it is measured.
    pub step: f64,
    pub warnings: Vec<Warning>,
    /// Warnings that follow those on single chips.
    pub advice: Vec<Warning>,
}

/// What the checks have to say about one chip.
#[derive(Clone, Debug, Default)]
pub(in crate::rings) struct DataQuality {
    pub id: String,
    /// Why its readings can carry no verdict.
    pub unusable: Option<DataFault>,
    /// Why it cannot be cleared. It can still be found suspect.
    pub caveats: Vec<DataFault>,
    /// Faults that were mended or worked around.
    pub notes: Vec<DataFault>,
    /// Figures of its own that go with a fault, and that the warnings leave out.
    pub detail: Option<DataFault>,
}

pub(in crate::rings) struct CheckedChip {
    pub id: String,
    /// Its place in its input.
    pub place: usize,
    /// Positive, or NaN.
    pub readings: ArcArray2<f64>,
    /// Of each ring; NaN for one that has no readings.
    pub means: Array1<f64>,
    /// The place in the checked lot of the chip that it repeats.
    pub copy_of: Option<usize>,
    /// Its place in the checked baseline.
    pub baseline: Option<usize>,
    /// Of each ring, at equal conditions, if any are known.
    pub slowing_since_baseline: Option<Array1<f64>>,
    pub doubt: Option<Doubt>,
    pub(super) origin: Option<String>,
    /// As they were read.
    pub(super) conditions: ArcArray2<f64>,
    pub(super) role: Role,
    pub(super) lows: Array1<f64>,
    pub(super) highs: Array1<f64>,
    pub(super) missing: usize,
    /// Those that are slower than its fastest by more than drift allows.
    pub(super) slow_readings: Vec<usize>,
    pub(super) quality: DataQuality,
}

impl CheckedChip {
    pub(super) fn new(Chip { id, origin, readings, conditions, .. }: Chip, place: usize, role: Role) -> Self {
        let [means, lows, highs] = std::array::from_fn(|_| Array1::zeros(0));
        let quality = DataQuality { id: id.clone(), ..DataQuality::default() };
        let mut chip = Self {
            id,
            place,
            readings,
            means,
            copy_of: None,
            baseline: None,
            slowing_since_baseline: None,
            doubt: None,
            origin,
            conditions,
            role,
            lows,
            highs,
            missing: 0,
            slow_readings: Vec::new(),
            quality,
        };
        chip.measure();
        chip
    }

    /// Brings the figures of each ring up to date with the readings.
    pub(super) fn measure(&mut self) {
        let [counts, sums, lows, highs] = vectorised(
            #[inline(always)]
            || ring_totals(self.readings.view()),
        );
        self.missing = self.readings.len() - counts.sum() as usize;
        self.means = sums / counts;
        self.lows = lows;
        self.highs = highs;
    }

    pub(super) fn change(&mut self, change: impl Fn(usize, f64) -> f64) {
        self.readings =
            ArcArray2::from_shape_fn(self.readings.dim(), |(row, ring)| change(ring, self.readings[[row, ring]]));
        self.measure();
    }

    pub(super) fn usable(&self) -> bool {
        self.quality.unusable.is_none()
    }

    pub(super) fn refuse(&mut self, fault: DataFault) {
        self.quality.unusable.get_or_insert(fault);
    }

    pub(super) fn name(&self) -> ChipName {
        ChipName { role: self.role, id: self.id.clone() }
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
pub(super) fn log_means<'a>(chips: impl IntoIterator<Item = &'a CheckedChip>, ring_count: usize) -> Array2<f64> {
    stack(chips.into_iter().map(|chip| chip.means.view()), ring_count).ln()
}
