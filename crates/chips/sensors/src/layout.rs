//! Where rings would best lie, before they are moved to free sites.

use itertools::Itertools;
use laocoon_tables::Grid;

use crate::die::{Point, distance};

const ROUNDS: usize = 30;

/// The middles of a grid's cells between two corners, row by row from the lowest.
pub fn grid_over([low, high]: [Point; 2], grid: Grid) -> Vec<Point> {
    let middle = |axis: usize, index: usize, count: usize| {
        low[axis] + (high[axis] - low[axis]) * (index as f64 + 0.5) / count as f64
    };
    let cells = (0..grid.rows).cartesian_product(0..grid.columns);
    cells.map(|(row, column)| [middle(0, column, grid.columns), middle(1, row, grid.rows)]).collect()
}

/// The grid of this many rings whose cells are most nearly square.
pub(crate) fn squarest_grid([low, high]: [Point; 2], rings: usize) -> Grid {
    let diagonal =
        |grid: &Grid| ((high[0] - low[0]) / grid.columns as f64).hypot((high[1] - low[1]) / grid.rows as f64);
    let grids = (1..=rings).filter(|&rows| rings.is_multiple_of(rows)).map(|rows| Grid { rows, columns: rings / rows });
    grids.min_by(|a, b| diagonal(a).total_cmp(&diagonal(b))).expect("there is a ring")
}

pub(crate) fn bounds_of(points: &[Point]) -> [Point; 2] {
    [f64::min, f64::max].map(|pick| [0, 1].map(|axis| points.iter().map(|it| it[axis]).fold(f64::NAN, pick)))
}

/// The index of the place that is nearest to the point.
pub(crate) fn nearest(places: &[Point], point: Point) -> usize {
    let squares = places.iter().map(|place| (place[0] - point[0]).powi(2) + (place[1] - point[1]).powi(2));
    squares.position_min_by(f64::total_cmp).expect("there is a place")
}

/// Places that leave the cells close to a ring: Lloyd's algorithm, from the farthest-first traversal.
pub(crate) fn fitted_to(cells: &[Point], rings: usize) -> Vec<Point> {
    let mut places = Vec::new();
    let mut gaps = vec![f64::INFINITY; cells.len()];
    for _ in 0..rings {
        let farthest = cells[gaps.iter().copied().position_max_by(f64::total_cmp).expect("there is a cell")];
        for (gap, &cell) in gaps.iter_mut().zip(cells) {
            *gap = gap.min(distance(cell, farthest));
        }
        places.push(farthest);
    }
    for _ in 0..ROUNDS {
        laocoon_core::stop::check();
        for (ring, own) in cells.iter().into_group_map_by(|&&cell| nearest(&places, cell)) {
            places[ring] = [0, 1].map(|axis| own.iter().map(|cell| cell[axis]).sum::<f64>() / own.len() as f64);
        }
    }
    places.sort_by(|a, b| a[1].total_cmp(&b[1]).then(a[0].total_cmp(&b[0])));
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_goes_to_the_middle_of_each_cluster() {
        let cells = [[0.0, 0.0], [2.0, 0.0], [50.0, 40.0], [50.0, 44.0], [10.0, 90.0]];
        assert_eq!(fitted_to(&cells, 3), [[1.0, 0.0], [50.0, 42.0], [10.0, 90.0]]);
    }

    #[test]
    fn a_tall_die_gets_more_rows() {
        assert_eq!(squarest_grid([[0.0, 0.0], [20.0, 60.0]], 12), Grid { rows: 6, columns: 2 });
    }
}
