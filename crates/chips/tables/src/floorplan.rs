//! Where the rings sit on the die.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use itertools::Itertools;
use serde::Serialize;

use crate::{MAX_RINGS, Problem, ReadError, ReadOptions, Table, match_columns, names, sheet};

/// Rings laid out row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Grid {
    pub rows: usize,
    pub columns: usize,
}

impl Grid {
    pub fn ring_count(self) -> usize {
        self.rows * self.columns
    }
}

impl FromStr for Grid {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides = text.split(['x', 'X', '×']).map(|side| side.trim().parse::<usize>().ok().filter(|&side| side > 0));
        match sides.collect_tuple() {
            Some((Some(rows), Some(columns))) if rows.saturating_mul(columns) <= MAX_RINGS => {
                Ok(Self { rows, columns })
            }
            _ => Err(format!("expected ROWSxCOLUMNS, such as 32x16, with at most {MAX_RINGS} rings")),
        }
    }
}

/// How the user places the rings.
#[derive(Clone, Debug)]
pub enum Placement {
    Grid(Grid),
    /// A table of `x` and `y` (or `column` and `row`), by `ring` name or in ring order.
    File(PathBuf),
}

/// A position for each ring.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Floorplan {
    /// `[x, y]`. On a grid these are the column and the row, from 1.
    positions: Vec<[f64; 2]>,
}

impl Floorplan {
    pub fn new(positions: Vec<[f64; 2]>) -> Self {
        Self { positions }
    }

    pub fn grid(grid: Grid) -> Self {
        let cells = (1..=grid.rows).cartesian_product(1..=grid.columns);
        Self { positions: cells.map(|(row, column)| [column as f64, row as f64]).collect() }
    }

    pub fn place(placement: &Placement, rings: &[String]) -> Result<Self, ReadError> {
        match placement {
            Placement::Grid(grid) if grid.ring_count() == rings.len() => Ok(Self::grid(*grid)),
            &Placement::Grid(Grid { rows, columns }) => {
                Err(Problem::GridMismatch { rows, columns, rings: rings.len() }.in_file(Path::new("")))
            }
            Placement::File(path) => Self::read(path, rings),
        }
    }

    pub fn positions(&self) -> &[[f64; 2]] {
        &self.positions
    }

    /// The usual distance from a ring to the nearest other.
    pub fn spacing(&self) -> f64 {
        spacing(&self.positions)
    }

    fn read(path: &Path, rings: &[String]) -> Result<Self, ReadError> {
        let table = sheet::read(path, &ReadOptions::default())?;
        let unnamed = if !table.named && table.columns.len() == 2 { Some([0, 1]) } else { None };
        let [x, y] =
            axes(&table).or(unnamed).ok_or_else(|| ReadError::new(path, "expected the columns `ring`, `x` and `y`"))?;
        let rows: Vec<usize> = match table.text("ring").or(table.texts.first()) {
            Some(listed) => {
                let listed = listed.iter().map(str::to_owned).collect_vec();
                if let Some(twice) = listed.iter().duplicates().next() {
                    return Err(ReadError::new(path, format!("the ring `{twice}` is listed twice")));
                }
                let missing =
                    |ring| Problem::Mismatch(format!("there is no position for the ring `{ring}`")).in_file(path);
                let by_name = match_columns(rings, &listed)
                    .into_iter()
                    .zip(rings)
                    .map(|(row, ring)| row.ok_or_else(|| missing(ring)));
                by_name.try_collect().or_else(|error| by_number(&listed, rings.len()).ok_or(error))?
            }
            None if table.row_count() == rings.len() => (0..rings.len()).collect(),
            None => {
                return Err(Problem::Mismatch(format!("{} positions for {} rings", table.row_count(), rings.len()))
                    .in_file(path));
            }
        };
        let position = |&row: &usize| match [table.values[[row, x]], table.values[[row, y]]] {
            position if position.iter().any(|value| value.is_nan()) => {
                Err(table.error_at(row, "a coordinate is missing"))
            }
            position => Ok(position),
        };
        Ok(Self { positions: rows.iter().map(position).try_collect()? })
    }
}

/// The median distance from a place to the nearest other; 1 if they all coincide.
pub fn spacing(positions: &[[f64; 2]]) -> f64 {
    let nearest = |from: &[f64; 2]| {
        let squares = positions.iter().map(|to| (to[0] - from[0]).powi(2) + (to[1] - from[1]).powi(2));
        squares.filter(|&square| square > 0.0).reduce(f64::min).map(f64::sqrt)
    };
    // A sample keeps this linear on a large die.
    let usual = crate::stats::median(positions.iter().step_by(positions.len() / 256 + 1).filter_map(nearest));
    if usual.is_finite() { usual } else { 1.0 }
}

/// Rings listed as 1 to n, or 0 to n - 1, in any order.
fn by_number(listed: &[String], ring_count: usize) -> Option<Vec<usize>> {
    let numbers: Vec<usize> = listed.iter().map(|ring| ring.parse().ok()).collect::<Option<_>>()?;
    let rows = (0..numbers.len()).sorted_by_key(|&row| numbers[row]).collect_vec();
    let first = numbers[rows[0]];
    let is_consecutive = first <= 1 && rows.iter().map(|&row| numbers[row]).eq(first..first + ring_count);
    if is_consecutive { Some(rows) } else { None }
}

fn axes(table: &Table) -> Option<[usize; 2]> {
    let find = |choices: &[&str]| table.columns.iter().position(|name| choices.contains(&names::key(name).as_str()));
    Some([find(&["x", "column", "col"])?, find(&["y", "row"])?])
}

pub(crate) fn is_positions(table: &Table) -> bool {
    // For a lot, places are read as text.
    let has_places =
        table.columns.is_empty() && table.texts.len() == 3 || table.columns.len() == 2 && axes(table).is_some();
    has_places && table.text("ring").is_some()
}
