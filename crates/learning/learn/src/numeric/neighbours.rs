//! Exact nearest neighbours. A single-precision matrix product, with a bound on its error, rules
//! out nearly every pair; the rest are measured in double precision.

use std::collections::BinaryHeap;

use itertools::izip;
use rayon::prelude::*;

use super::{ColumnMoments, blocks, multiply_transposed, squared_distance, vectorised};
use crate::features::Features;

const QUERY_BLOCK: usize = 240;
const REFERENCE_BLOCK: usize = 512;
const LANES: usize = 64;

/// For each query, its `k` nearest reference rows among those `allowed(query, reference)`, nearest
/// first, as (squared distance, row). Of rows equally near, the earlier comes first.
pub fn nearest(
    reference: &Features,
    queries: &Features,
    k: usize,
    allowed: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Vec<(f64, usize)>> {
    let screen = Screen::new(reference);
    let search = |range: std::ops::Range<usize>| {
        let (lifted, norms) = screen.lift(queries.block(range.clone()), 1.0, 1);
        let mut found: Vec<Found> = norms.into_iter().map(|norm| Found::new(k, norm)).collect();
        let mut bounds = vec![0.0; range.len() * REFERENCE_BLOCK];
        let mut open = Vec::new();
        for (index, panel) in screen.panels.iter().enumerate() {
            let first = index * REFERENCE_BLOCK;
            let width = panel.len() / screen.width();
            let bounds = &mut bounds[..range.len() * width];
            multiply_transposed(bounds, &lifted, panel, screen.width());
            for ((query, found), bounds) in range.clone().zip(&mut found).zip(bounds.chunks_exact(width)) {
                vectorised!(found.list_open(bounds, first, &mut open));
                // The likeliest go first, so that they rule out the rest.
                if open.len() > k {
                    open.select_nth_unstable_by(k, |a, b| a.0.total_cmp(&b.0));
                }
                for &(bound, row) in &open {
                    if !found.rules_out(bound) && row < reference.rows() && allowed(query, row) {
                        found.offer(
                            vectorised!(squared_distance(queries.row(query), reference.row(row))),
                            row,
                            screen.scale,
                        );
                    }
                }
            }
        }
        found.into_iter().map(Found::into_sorted)
    };
    // Blocks of equal size, and an even number of them, keep the threads level.
    blocks(queries.rows(), queries.rows().div_ceil(queries.rows().div_ceil(QUERY_BLOCK).next_multiple_of(2)))
        .flat_map_iter(search)
        .collect()
}

/// Reference rows, centred and scaled, as `(-2r, |r|²)`. A query `(q, 1)` times one of
/// them is its squared distance less `|q|²`; shrinking both norms makes that a lower bound.
struct Screen {
    centre: Vec<f64>,
    scale: f64,
    shrink: f64,
    panels: Vec<Vec<f32>>,
}

impl Screen {
    fn new(reference: &Features) -> Self {
        let moments = ColumnMoments::of(reference);
        let columns = reference.columns();
        let spread = moments.variances.iter().sum::<f64>().sqrt();
        let mut screen = Self {
            centre: moments.means,
            scale: if spread > 0.0 { spread.recip() } else { 1.0 },
            // A sum of n terms is off by under n ε / 2 of their sizes, which add up to at most |q|² + 2|r|².
            shrink: 1.0 - 1.25 * (columns + 8) as f64 * f64::from(f32::EPSILON),
            panels: Vec::new(),
        };
        let panel = |range: std::ops::Range<usize>| {
            let (mut panel, norms) = screen.lift(reference.block(range), -2.0, LANES);
            for (place, row) in panel.chunks_exact_mut(screen.width()).enumerate() {
                row[columns] = norms.get(place).map_or(f32::MAX, |&norm| norm as f32);
            }
            panel
        };
        screen.panels = blocks(reference.rows(), REFERENCE_BLOCK).map(panel).collect();
        screen
    }

    fn width(&self) -> usize {
        self.centre.len() + 1
    }

    /// Each row as `(factor × q, 1)`, with zeros up to a multiple of `padding` rows; and its shrunken squared norm.
    fn lift(&self, rows: &[f64], factor: f32, padding: usize) -> (Vec<f32>, Vec<f64>) {
        let columns = self.centre.len();
        let count = rows.len() / self.centre.len();
        let mut lifted = vec![0.0; count.next_multiple_of(padding) * self.width()];
        let mut norms = vec![0.0; count];
        let share = (65_536 / columns).max(1);
        let parts = lifted.par_chunks_mut(share * self.width()).zip(norms.par_chunks_mut(share));
        parts.zip(rows.par_chunks(share * columns)).for_each(|((lifted, norms), rows)| {
            vectorised!(for (lifted, norm, row) in
                izip!(lifted.chunks_exact_mut(columns + 1), norms, rows.chunks_exact(columns))
            {
                for (lifted, value, centre) in izip!(&mut *lifted, row, &self.centre) {
                    *lifted = ((value - centre) * self.scale) as f32 * factor;
                }
                lifted[columns] = 1.0;
                *norm = squared_distance(row, &self.centre) * self.scale * self.scale * self.shrink;
            })
        });
        (lifted, norms)
    }
}

/// The nearest rows so far. Distances are kept as bits, which sort as they do.
struct Found {
    k: usize,
    heap: BinaryHeap<(u64, usize)>,
    norm: f64,
    cutoff: f32,
}

impl Found {
    fn new(k: usize, norm: f64) -> Self {
        Self { k, heap: BinaryHeap::with_capacity(k + 1), norm, cutoff: f32::INFINITY }
    }

    #[inline(always)]
    fn rules_out(&self, bound: f32) -> bool {
        bound > self.cutoff
    }

    /// Lists the bounds that are not ruled out, with their rows, which count from `first`.
    #[inline(always)]
    fn list_open(&self, bounds: &[f32], first: usize, open: &mut Vec<(f32, usize)>) {
        open.clear();
        for (bounds, first) in bounds.as_chunks::<LANES>().0.iter().zip((first..).step_by(LANES)) {
            if !bounds.iter().fold(true, |all, &bound| all & self.rules_out(bound)) {
                open.extend(bounds.iter().copied().zip(first..).filter(|&(bound, _)| !self.rules_out(bound)));
            }
        }
    }

    fn offer(&mut self, distance: f64, row: usize, scale: f64) {
        let entry = (distance.to_bits(), row);
        if self.heap.len() < self.k {
            self.heap.push(entry);
        } else if let Some(mut worst) = self.heap.peek_mut() {
            *worst = entry.min(*worst);
        }
        // A query too far out for single precision is measured against every row.
        if self.heap.len() == self.k
            && self.norm < 1e30
            && let Some(&(worst, _)) = self.heap.peek()
        {
            self.cutoff = ((f64::from_bits(worst) * scale * scale - self.norm) as f32).next_up();
        }
    }

    fn into_sorted(self) -> Vec<(f64, usize)> {
        self.heap.into_sorted_vec().into_iter().map(|(bits, row)| (f64::from_bits(bits), row)).collect()
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::Rng;

    use super::*;
    use crate::random::generator;

    #[test]
    fn matches_measuring_every_pair_despite_offsets_outliers_and_ties() {
        let mut random = generator(3, 0);
        let mut draw = |rows: usize| {
            let value = |index: usize| match index % 3 {
                0 => 1e9 + random.random::<f64>(),
                1 => f64::from(random.random_range(0..3)),
                _ if index.is_multiple_of(97) => 1e7 * random.random::<f64>(),
                _ => 0.0,
            };
            Features::from_rows((0..rows * 3).map(value).collect(), 3).unwrap()
        };
        let reference = draw(1100);
        let queries = draw(200);
        for (query, found) in queries.iter().zip(nearest(&reference, &queries, 7, |_, row| row % 5 != 0)) {
            let all =
                (0..1100).filter(|row| row % 5 != 0).map(|row| (squared_distance(query, reference.row(row)), row));
            assert_eq!(found, all.sorted_by(|a, b| a.0.total_cmp(&b.0)).take(7).collect_vec());
        }
    }
}
