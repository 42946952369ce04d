//! Sums of gradients by bin. They are whole numbers, so their order of addition cannot matter and
//! a child's histogram is exactly its parent's less its sibling's.

use super::bins::{BAND, BINS, Band};
use crate::numeric::vectorised;

/// A slope in the high 32 bits and a curvature in the low ones: one addition sums both.
pub type Packed = i64;
pub type Histogram = [[Packed; BINS]; BAND];

/// The worth of one unit of packed slope and of packed curvature.
#[derive(Clone, Copy)]
pub struct Units {
    pub slope: f64,
    pub curvature: f64,
}

impl Units {
    /// The finest units in which no sum of the rows can overflow.
    pub fn for_totals(absolute_slope: f64, curvature: f64) -> Self {
        let unit = |total: f64| total.max(1e-100) / f64::from(1 << 30);
        Self { slope: unit(absolute_slope), curvature: unit(curvature) }
    }

    #[inline(always)]
    pub fn pack(self, slope: f64, curvature: f64) -> Packed {
        // Adding this leaves the nearest whole number in the low bits.
        const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
        let whole = |value: f64| i64::from((value + ROUNDER).to_bits() as i32);
        (whole(slope * self.slope.recip()) << 32) + whole(curvature * self.curvature.recip())
    }

    #[inline(always)]
    pub fn unpack(self, packed: Packed) -> (f64, f64) {
        (f64::from((packed >> 32) as i32) * self.slope, f64::from(packed as i32) * self.curvature)
    }
}

/// Adds up the `gradients` of `rows`, which are in the same order.
pub fn fill(histogram: &mut Histogram, band: &Band, rows: &[u32], gradients: &[Packed]) {
    let columns = band.thresholds.len();
    histogram[..columns].as_flattened_mut().fill(0);
    let mut add = |columns: usize| {
        for (&row, &gradient) in rows.iter().zip(gradients) {
            for (sums, bin) in histogram.iter_mut().zip(&band.rows[row as usize]).take(columns) {
                sums[usize::from(*bin)] += gradient;
            }
        }
    };
    // A constant count unrolls the inner loop.
    if columns == BAND { add(BAND) } else { add(columns) }
}

pub fn subtract(parent: &mut Histogram, child: &Histogram, band: &Band) {
    let sums = parent[..band.thresholds.len()].as_flattened_mut();
    vectorised!(for (sum, part) in sums.iter_mut().zip(child.as_flattened()) {
        *sum -= part;
    });
}

/// The regularised objective of Chen and Guestrin (2016).
#[derive(Clone, Copy)]
pub struct Objective {
    pub units: Units,
    pub l1: f64,
    pub l2: f64,
    pub least_curvature: f64,
}

/// Rows in bins up to `bin` go to the first child, whose gradients add up to `below`.
#[derive(Clone, Copy)]
pub struct Cut {
    pub gain: f64,
    pub lane: usize,
    pub bin: usize,
    pub below: Packed,
}

impl Objective {
    /// A leaf's value as a fraction.
    #[inline(always)]
    fn step(&self, sum: Packed) -> (f64, f64) {
        let (slope, curvature) = self.units.unpack(sum);
        let size = slope.abs() - self.l1;
        (if size > 0.0 { size.copysign(slope) } else { 0.0 }, curvature + self.l2 + self.units.curvature)
    }

    pub fn leaf_value(&self, sum: Packed) -> f64 {
        let (slope, curvature) = self.step(sum);
        slope / curvature
    }

    /// Whether rows whose gradients add up to `sum` can fill two leaves.
    pub fn can_split(&self, sum: Packed) -> bool {
        self.units.unpack(sum).1 >= 2.0 * self.least_curvature
    }

    pub fn best_cut(&self, histogram: &Histogram, band: &Band, total: Packed) -> Option<Cut> {
        let (slope, curvature) = self.step(total);
        let unsplit = slope * slope / curvature;
        let mut best = None;
        let mut best_worth = unsplit.to_bits();
        let mut below = [0; BINS];
        let mut worths = [0u64; BINS];
        vectorised!(for (lane, (sums, thresholds)) in histogram.iter().zip(&band.thresholds).enumerate() {
            let mut running = 0;
            let below = &mut below[..thresholds.len()];
            let worths = &mut worths[..thresholds.len()];
            for (below, sum) in below.iter_mut().zip(sums) {
                running += sum;
                *below = running;
            }
            // Worths are never negative, so their bits sort as they do, and that vectorises.
            let mut top = 0;
            for (worth, &below) in worths.iter_mut().zip(&*below) {
                *worth = self.worth(below, total - below).to_bits();
                top = top.max(*worth);
            }
            if top > best_worth {
                let bin = worths.iter().take_while(|&&worth| worth != top).count();
                best = Some(Cut { gain: f64::from_bits(top) - unsplit, lane, bin, below: below[bin] });
                best_worth = top;
            }
        });
        best
    }

    #[inline(always)]
    fn worth(&self, below: Packed, above: Packed) -> f64 {
        let enough = |sum| self.units.unpack(sum).1 >= self.least_curvature.max(self.units.curvature);
        let (a, a_curvature) = self.step(below);
        let (b, b_curvature) = self.step(above);
        let worth = (a * a * b_curvature + b * b * a_curvature) / (a_curvature * b_curvature);
        if enough(below) & enough(above) { worth } else { 0.0 }
    }
}
