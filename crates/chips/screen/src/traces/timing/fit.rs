//! How well an aligned trace fits the shape, once a small delay, blur and stretch are allowed for.

use std::ops::Range;

/// A constant, the shape, its slope, its curvature, its slope times the time, and the trace.
const TERMS: usize = 6;
const SHAPE: usize = 1;
const STRETCH: usize = 4;
const TRACE: usize = 5;
/// Of a longer trace, evenly spread samples are taken.
const MOST_SAMPLES: usize = 1 << 17;

pub(super) struct Fit {
    /// The share of the trace's variance that is left.
    pub misfit: f64,
    /// By how much the trace takes longer than the shape, and the standard error of that in white noise.
    pub stretch: f64,
    pub stretch_error: f64,
}

impl Fit {
    pub fn of(aligned: &[f32], shape: &[f32], real: Range<usize>) -> Self {
        let samples = shape.len() as f64;
        let mut products = [[0.0; TERMS]; TERMS];
        // An odd step, which is less likely to keep time with a clock.
        for place in (real.start + 1..real.end.saturating_sub(1)).step_by((real.len() / MOST_SAMPLES) | 1) {
            let [before, at, after] = [place - 1, place, place + 1].map(|place| f64::from(shape[place]));
            let slope = (after - before) / 2.0;
            let time = place as f64 / samples - 0.5;
            let terms = [1.0, at, slope, before + after - 2.0 * at, time * slope, f64::from(aligned[place])];
            for (row, term) in products.iter_mut().zip(terms) {
                row.iter_mut().zip(terms).for_each(|(product, other)| *product += term * other);
            }
        }
        let count = products[0][0].max(1.0);
        let least = products[SHAPE][SHAPE] * 1e-12;
        let mut variance = 0.0;
        let mut gain = 0.0;
        // Gaussian elimination: each term is taken out of the later ones.
        for term in 0..TRACE {
            let pivot = products[term];
            if pivot[term] > least {
                for row in &mut products[term + 1..] {
                    let factor = row[term] / pivot[term];
                    row.iter_mut().zip(pivot).for_each(|(product, pivot)| *product -= factor * pivot);
                }
            }
            if term == 0 {
                variance = products[TRACE][TRACE];
                gain = products[SHAPE][TRACE] / products[SHAPE][SHAPE];
            }
        }
        let left = products[TRACE][TRACE].max(0.0);
        let energy = products[STRETCH][STRETCH];
        if !(gain > 0.0 && energy > least) {
            return Self { misfit: 1.0, stretch: 0.0, stretch_error: f64::INFINITY };
        }
        Self {
            misfit: left / variance,
            stretch: -products[STRETCH][TRACE] / energy / gain / samples,
            stretch_error: (left / count / energy).sqrt() / gain / samples,
        }
    }
}
