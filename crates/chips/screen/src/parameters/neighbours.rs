//! What the dies around one on its wafer read.

use std::collections::HashMap;

use itertools::Itertools;
use laocoon_tables::{Lot, Purpose};
use ndarray::Array2;

use super::dies::Dies;

const NEIGHBOURS: usize = 8;
/// With fewer within reach, a die is judged alone.
const LEAST_NEIGHBOURS: usize = 4;
/// In dies, along each axis.
const REACH: i64 = 3;

/// For each chip, the nearest others on its wafer; none if they are too few, or it has no place.
pub(super) fn find(lot: &Lot) -> Vec<Vec<usize>> {
    let Some((x, y)) = lot.identity(Purpose::X).zip(lot.identity(Purpose::Y)) else {
        return vec![Vec::new(); lot.chips.len()];
    };
    let homes = [Purpose::Lot, Purpose::Wafer].map(|purpose| lot.identity(purpose));
    let [columns, rows] = [x, y].map(|axis| ranks(lot, axis));
    let place = |chip: usize| {
        let wafer = homes.map(|home| home.map(|home| lot.chips[chip].identity[home].as_str()));
        Some((wafer, columns[chip]?, rows[chip]?))
    };
    let by_place: HashMap<_, usize> = (0..lot.chips.len()).filter_map(|chip| Some((place(chip)?, chip))).collect();
    let steps = (-REACH..=REACH).cartesian_product(-REACH..=REACH);
    let steps = steps.sorted_by_key(|(right, down)| right * right + down * down).skip(1).collect_vec();
    let nearest = |chip: usize| {
        let Some((wafer, column, row)) = place(chip) else { return Vec::new() };
        let around = steps.iter().filter_map(|(right, down)| by_place.get(&(wafer, column + right, row + down)));
        let found = around.copied().take(NEIGHBOURS).collect_vec();
        if found.len() < LEAST_NEIGHBOURS { Vec::new() } else { found }
    };
    (0..lot.chips.len()).map(nearest).collect()
}

/// Each chip's coordinate as a count of dies, whatever its unit.
fn ranks(lot: &Lot, axis: usize) -> Vec<Option<i64>> {
    let values = lot.chips.iter().map(|chip| chip.identity[axis].replace(',', ".").parse::<f64>().ok()).collect_vec();
    let distinct = values.iter().flatten().copied().sorted_by(f64::total_cmp).dedup().collect_vec();
    values.iter().map(|&value| value.map(|value| distinct.partition_point(|&other| other < value) as i64)).collect()
}

/// A row for each of these chips: the median score of its neighbours, which a few infected ones do not move.
pub(super) fn medians(dies: &Dies, neighbours: &[Vec<usize>], chips: &[usize]) -> Array2<f64> {
    let mut medians = Array2::zeros((chips.len(), dies.scores.ncols()));
    let mut scores = Vec::with_capacity(NEIGHBOURS);
    for (mut row, &chip) in medians.rows_mut().into_iter().zip(chips) {
        let around = neighbours[chip].iter().map(|&other| dies.scores.row(other)).collect_vec();
        for (test, median) in row.iter_mut().enumerate() {
            scores.clear();
            scores.extend(around.iter().map(|other| other[test]).filter(|score| !score.is_nan()));
            scores.sort_unstable_by(f32::total_cmp);
            if !scores.is_empty() {
                *median = scores[(scores.len() - 1) / 2].midpoint(scores[scores.len() / 2]).into();
            }
        }
    }
    medians
}

/// For each test, how much of its neighbours' median a die shares.
pub(super) fn slopes(scores: &Array2<f64>, medians: &Array2<f64>) -> ndarray::Array1<f64> {
    let slope = |(scores, medians): (ndarray::ArrayView1<f64>, ndarray::ArrayView1<f64>)| {
        let scores = scores.mapv(|score| crate::lanes::known(score.clamp(-4.0, 4.0)));
        (scores.dot(&medians) / (medians.dot(&medians) + 1.0)).clamp(0.0, 1.0)
    };
    scores.columns().into_iter().zip(medians.columns()).map(slope).collect()
}
