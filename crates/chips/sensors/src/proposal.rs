//! Layouts for a number of rings, and which of them shows the smallest Trojan.

use itertools::Itertools;
use laocoon_tables::Grid;
use serde::Serialize;

use crate::circuit::Circuit;
use crate::die::{Die, Point, distance};
use crate::error::{SensorError, in_range};
use crate::layout::{bounds_of, fitted_to, grid_over, nearest, squarest_grid};
use crate::network::Network;
use crate::visibility::{Reference, SIMULATED_GRID, Trial};

/// Enough to show a design's shape.
const MOST_CELLS: usize = 8192;

#[derive(Clone, Copy, Debug)]
pub enum Rings {
    /// In whichever layout is best.
    Count(usize),
    Grid(Grid),
}

#[derive(Clone, Debug)]
pub struct Request {
    pub rings: Rings,
    /// Where a Trojan could be. Without them, anywhere in the watched area.
    pub cells: Option<Vec<Point>>,
    /// The standard deviation of its supply drop. Without one, a tenth of the die's longer side.
    pub trojan_spread: Option<f64>,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LayoutKind {
    Grid(Grid),
    /// Each ring in the middle of the cells that are nearest to it.
    Fitted,
}

#[derive(Clone, Debug, Serialize)]
pub struct Layout {
    pub kind: LayoutKind,
    pub chosen: bool,
    /// The furthest that a cell lies from any ring.
    pub widest_gap: f64,
    /// The slowing at a Trojan's centre that flags nine simulated chips in ten; `None` if no size that was tried does.
    pub against_golden_percent: Option<f64>,
    pub against_baseline_percent: Option<f64>,
    pub positions: Vec<Point>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Proposal {
    pub simulated: bool,
    pub trojan_spread: f64,
    /// The cells of the placed design that lie in the watched area.
    pub placed_cells: Option<usize>,
    pub layouts: Vec<Layout>,
}

impl Proposal {
    /// `progress` hears the trials done, and the trials in all.
    pub fn new(
        request: &Request,
        circuit: &Circuit,
        die: &Die,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Self, SensorError> {
        let (option, count) = match request.rings {
            Rings::Count(count) => ("rings", count),
            Rings::Grid(grid) => ("grid", grid.ring_count()),
        };
        in_range(option, (1..=SIMULATED_GRID.ring_count()).contains(&count), "of 1 to 512 rings for a proposal")?;
        let [low, high] = die.whole_bounds();
        let trojan_spread = request.trojan_spread.unwrap_or((high[0] - low[0]).max(high[1] - low[1]) / 10.0);
        in_range("trojan_spread", trojan_spread > 0.0 && trojan_spread.is_finite(), "a positive number")?;

        let placed = request.cells.as_ref().map(|all| all.iter().copied().filter(|&it| die.watches(it)).collect_vec());
        let cells = match &placed {
            Some(placed) => placed.iter().copied().step_by(placed.len() / MOST_CELLS + 1).collect(),
            None => die.sample(),
        };
        in_range(if placed.is_some() { "placed" } else { "area" }, !cells.is_empty(), "within the die's logic")?;
        let bounds = if placed.is_some() { bounds_of(&cells) } else { die.bounds() };
        let kinds = match request.rings {
            Rings::Count(count) => vec![LayoutKind::Grid(squarest_grid(bounds, count)), LayoutKind::Fitted],
            Rings::Grid(grid) => vec![LayoutKind::Grid(grid)],
        };

        let trial = Trial::new(die.whole_bounds(), &cells, trojan_spread, request.seed)?;
        let mut layouts = Vec::new();
        for &kind in &kinds {
            progress(layouts.len(), kinds.len());
            let places = match kind {
                LayoutKind::Grid(grid) => grid_over(bounds, grid),
                LayoutKind::Fitted => fitted_to(&cells, count),
            };
            let positions = Network::place(circuit.clone(), die, &places, None)?.positions();
            let gaps = cells.iter().map(|&cell| distance(cell, positions[nearest(&positions, cell)]));
            layouts.push(Layout {
                kind,
                chosen: false,
                widest_gap: gaps.fold(0.0, f64::max),
                against_golden_percent: trial.smallest_visible(&positions, Reference::Golden)?,
                against_baseline_percent: trial.smallest_visible(&positions, Reference::Baseline)?,
                positions,
            });
        }
        let best = layouts.iter_mut().min_by(|a, b| a.cost().partial_cmp(&b.cost()).expect("no figure is NaN"));
        best.expect("there is a layout").chosen = true;
        Ok(Self { simulated: true, trojan_spread, placed_cells: placed.map(|it| it.len()), layouts })
    }

    pub fn chosen(&self) -> &Layout {
        self.layouts.iter().find(|layout| layout.chosen).expect("one is chosen")
    }
}

impl Layout {
    /// A later figure breaks a tie.
    fn cost(&self) -> [f64; 3] {
        [self.against_golden_percent, self.against_baseline_percent, Some(self.widest_gap)]
            .map(|figure| figure.unwrap_or(f64::INFINITY))
    }
}
