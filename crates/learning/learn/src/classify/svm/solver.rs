//! The SVM dual, solved a working set at a time (Joachims, 1999). Within a set, pairs are chosen as
//! by Fan, Chen and Lin (2005). Kernel values come from matrix products, so none need caching.

use itertools::Itertools;
use rayon::prelude::*;

use super::kernel::{BLOCK_ROWS, Kernel, squared_norms};
use crate::error::{Error, Result};
use crate::numeric::{arg_max, gram, vectorised};

/// The largest violation of optimality that is left, as in LIBSVM.
const TOLERANCE: f64 = 1e-3;
const WORKING_SET: usize = 384;
/// See [`fits_whole`].
const SMALL: usize = 768;
const WIDE: usize = 4096;

pub struct Solution {
    /// Each row's dual variable, signed by its class.
    pub coefficients: Vec<f64>,
    pub bias: f64,
}

/// Each coefficient lies between 0 and its limit, whose sign is its class.
struct Dual {
    coefficients: Vec<f64>,
    limits: Vec<f64>,
    /// The objective's slopes: each row's class less its decision without the bias.
    slopes: Vec<f64>,
}

/// Whether to work out every kernel value once: the rows are few, or fewer than the columns.
pub fn fits_whole(rows: usize, columns: usize) -> bool {
    rows <= columns.clamp(SMALL, WIDE)
}

/// The kernel of every pair of `rows`, each less `centre`.
pub fn kernel_matrix(kernel: Kernel, rows: &[&[f64]], centre: &[f64]) -> Vec<f64> {
    let mut values = gram(rows, centre);
    let norms = values.iter().step_by(rows.len() + 1).copied().collect_vec();
    let blocks = values.par_chunks_mut(BLOCK_ROWS * rows.len()).zip(norms.par_chunks(BLOCK_ROWS));
    blocks.for_each(|(values, own_norms)| kernel.map_products(values, own_norms, &norms));
    values
}

fn most_steps(rows: usize) -> usize {
    (200 * rows).max(10_000_000)
}

/// Solves a problem whose kernel values are all known.
pub fn solve_whole(kernel_values: &[f64], limits: &[f64]) -> Result<Solution> {
    let mut dual = Dual::new(limits);
    vectorised!(dual.improve(kernel_values, TOLERANCE, most_steps(limits.len())));
    dual.solution()?.ok_or(Error::Numeric("the SVM"))
}

/// `rows` are laid end to end.
pub fn solve(kernel: Kernel, rows: &[f64], limits: &[f64]) -> Result<Solution> {
    let columns = rows.len() / limits.len();
    let norms = squared_norms(rows, columns);
    let origin = vec![0.0; columns];
    let gather = |set: &[usize]| set.iter().map(|row| &rows[row * columns..][..columns]).collect_vec();
    let mut dual = Dual::new(limits);
    let mut set = Vec::new();
    let mut steps_left = most_steps(limits.len());
    loop {
        if let Some(solution) = dual.solution()? {
            return Ok(solution);
        }
        set = dual.next_set(&set);
        let mut part = dual.restricted_to(&set);
        let kernel_values = kernel_matrix(kernel, &gather(&set), &origin);
        // Polishing one set of many is wasted on slopes that the next set will move.
        let (highest, lowest) = part.extremes();
        let steps = vectorised!(part.improve(&kernel_values, 0.1 * (highest - lowest), 8 * set.len()));
        if steps == 0 || steps > steps_left {
            return Err(Error::Numeric("the SVM"));
        }
        steps_left -= steps;
        let replace = |(&row, new): (&usize, f64)| (row, std::mem::replace(&mut dual.coefficients[row], new) - new);
        let (moved, decreases): (Vec<usize>, Vec<f64>) =
            set.iter().zip(part.coefficients).map(replace).filter(|&(_, decrease)| decrease != 0.0).unzip();
        let values = gather(&moved).concat();
        let moved_norms = moved.iter().map(|&row| norms[row]).collect_vec();
        let blocks = rows.par_chunks(BLOCK_ROWS * columns).zip(norms.par_chunks(BLOCK_ROWS));
        dual.slopes
            .par_chunks_mut(BLOCK_ROWS)
            .zip(blocks)
            .for_each(|(slopes, block)| kernel.add_expansion(slopes, block, (&values, &moved_norms), &decreases));
    }
}

impl Dual {
    fn new(limits: &[f64]) -> Self {
        Self {
            coefficients: vec![0.0; limits.len()],
            limits: limits.to_vec(),
            slopes: limits.iter().map(|limit| limit.signum()).collect(),
        }
    }

    #[inline(always)]
    fn room_up(&self, row: usize) -> f64 {
        self.limits[row].max(0.0) - self.coefficients[row]
    }

    #[inline(always)]
    fn room_down(&self, row: usize) -> f64 {
        self.coefficients[row] - self.limits[row].min(0.0)
    }

    fn is_free(&self, row: usize) -> bool {
        self.room_up(row) > 0.0 && self.room_down(row) > 0.0
    }

    /// The highest slope of a coefficient that can rise, and the lowest of one that can fall.
    fn extremes(&self) -> (f64, f64) {
        let rows = || 0..self.slopes.len();
        (
            rows().filter(|&row| self.room_up(row) > 0.0).map(|row| self.slopes[row]).fold(f64::MIN, f64::max),
            rows().filter(|&row| self.room_down(row) > 0.0).map(|row| self.slopes[row]).fold(f64::MAX, f64::min),
        )
    }

    /// The worst violators each way, and free rows of the last set, without which the search zigzags.
    fn next_set(&self, last: &[usize]) -> Vec<usize> {
        let kept = last.iter().copied().filter(|&row| self.is_free(row)).take(WORKING_SET / 2).collect_vec();
        let each_way = (WORKING_SET - kept.len()) / 2;
        let mut taken = vec![false; self.slopes.len()];
        kept.iter().for_each(|&row| taken[row] = true);
        let mut set = Vec::with_capacity(WORKING_SET);
        for rising in [true, false] {
            let offer = |row: usize| {
                let (room, key) = if rising {
                    (self.room_up(row), -self.slopes[row])
                } else {
                    (self.room_down(row), self.slopes[row])
                };
                if room > 0.0 && !taken[row] { Some((key, row)) } else { None }
            };
            let mut offers = (0..self.slopes.len()).filter_map(offer).collect_vec();
            if offers.len() > each_way {
                offers.select_nth_unstable_by(each_way, |a, b| a.0.total_cmp(&b.0));
            }
            for &(_, row) in offers.iter().take(each_way) {
                taken[row] = true;
                set.push(row);
            }
        }
        set.extend(kept);
        set
    }

    fn restricted_to(&self, set: &[usize]) -> Self {
        let pick = |values: &[f64]| set.iter().map(|&row| values[row]).collect();
        Self { coefficients: pick(&self.coefficients), limits: pick(&self.limits), slopes: pick(&self.slopes) }
    }

    /// Moves pairs until no violation reaches `goal`, and returns how many it moved.
    #[inline(always)]
    fn improve(&mut self, gram: &[f64], goal: f64, budget: usize) -> usize {
        let size = self.slopes.len();
        let diagonal = gram.iter().step_by(size + 1).copied().collect_vec();
        // Added to a slope, these rule out the coefficients that cannot move that way.
        let bar = |room: f64| if room > 0.0 { 0.0 } else { f64::INFINITY };
        let (mut bars_up, mut bars_down): (Vec<f64>, Vec<f64>) =
            (0..size).map(|row| (bar(self.room_up(row)), bar(self.room_down(row)))).unzip();
        let mut merits = vec![0.0; size];
        let curvature = |value: f64| if value > 1e-12 { value } else { 1e-12 };
        for step in 0..budget {
            merits
                .iter_mut()
                .zip(self.slopes.iter().zip(&bars_up))
                .for_each(|(merit, (slope, bar))| *merit = slope - bar);
            let (up, highest) = arg_max(&merits);
            let up_row = &gram[up * size..][..size];
            let mut violated = false;
            for ((merit, (slope, bar)), (own, shared)) in
                merits.iter_mut().zip(self.slopes.iter().zip(&bars_down)).zip(diagonal.iter().zip(up_row))
            {
                let gap = highest - slope - bar;
                violated |= gap >= goal;
                *merit = gap * gap.abs() / curvature(diagonal[up] + own - 2.0 * shared);
            }
            if !violated {
                return step;
            }
            let down = arg_max(&merits).0;
            let room_up = self.room_up(up);
            let room_down = self.room_down(down);
            let ideal = (highest - self.slopes[down]) / curvature(diagonal[up] + diagonal[down] - 2.0 * up_row[down]);
            let change = ideal.min(room_up).min(room_down);
            // A coefficient that reaches its bound lands on it exactly.
            self.coefficients[up] =
                if change == room_up { self.limits[up].max(0.0) } else { self.coefficients[up] + change };
            self.coefficients[down] =
                if change == room_down { self.limits[down].min(0.0) } else { self.coefficients[down] - change };
            for row in [up, down] {
                (bars_up[row], bars_down[row]) = (bar(self.room_up(row)), bar(self.room_down(row)));
            }
            for (slope, (with_up, with_down)) in
                self.slopes.iter_mut().zip(up_row.iter().zip(&gram[down * size..][..size]))
            {
                *slope -= change * (with_up - with_down);
            }
        }
        budget
    }

    /// `None` until no violation is left. The bias puts the free rows on the margin.
    fn solution(&self) -> Result<Option<Solution>> {
        if !self.slopes.iter().all(|slope| slope.is_finite()) {
            return Err(Error::Numeric("the SVM"));
        }
        let (highest, lowest) = self.extremes();
        Ok((highest - lowest < TOLERANCE).then(|| {
            let free =
                (0..self.slopes.len()).filter(|&row| self.is_free(row)).map(|row| self.slopes[row]).collect_vec();
            let bias =
                if free.is_empty() { highest.midpoint(lowest) } else { free.iter().sum::<f64>() / free.len() as f64 };
            Solution { coefficients: self.coefficients.clone(), bias }
        }))
    }
}
