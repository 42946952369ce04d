//! A Trojan as rings feel it: a supply drop with a size, a place and a pattern of activity.

use laocoon_tables::{Floorplan, Grid};
use rand::Rng;
use serde::Serialize;

/// What to put into the infected chips.
#[derive(Clone, Debug)]
pub struct TrojanPlan {
    /// How much the nearest ring slows while the Trojan is active. Chips take these sizes in turn.
    pub sizes_percent: Vec<f64>,
    /// `[column, row]`, from 1. Without one, each chip gets its own.
    pub position: Option<[f64; 2]>,
    /// The standard deviation of the drop in ring spacings; infinite for the whole die.
    pub spread: f64,
    /// The share of readings in which it is active.
    pub activity: f64,
    /// The mean number of readings in one spell of activity.
    pub burst: f64,
}

impl Default for TrojanPlan {
    fn default() -> Self {
        Self { sizes_percent: vec![3.0], position: None, spread: 1.5, activity: 1.0, burst: 10.0 }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Trojan {
    pub size_percent: f64,
    pub position: [f64; 2],
    pub spread: f64,
    pub activity: f64,
    pub burst: f64,
}

impl TrojanPlan {
    /// The Trojan of the infected chip with this number.
    pub(super) fn draw(&self, number: usize, grid: Grid, rng: &mut impl Rng) -> Trojan {
        let anywhere = [grid.columns, grid.rows].map(|side| rng.random_range(1..=side) as f64);
        let size_percent = self.sizes_percent[number % self.sizes_percent.len()];
        Trojan {
            size_percent,
            position: self.position.unwrap_or(anywhere),
            spread: self.spread,
            activity: self.activity,
            burst: self.burst,
        }
    }
}

impl Trojan {
    /// The share of the drop that each ring feels.
    pub fn reach(&self, floorplan: &Floorplan) -> Vec<f64> {
        let at = |position: &[f64; 2]| {
            let distance = (position[0] - self.position[0]).hypot(position[1] - self.position[1]);
            if distance == 0.0 { 1.0 } else { (-0.5 * (distance / self.spread).powi(2)).exp() }
        };
        floorplan.positions().iter().map(at).collect()
    }

    /// Whether it is active at each reading: a two-state Markov chain.
    pub fn activity_pattern(&self, readings: usize, rng: &mut impl Rng) -> Vec<bool> {
        let rate = (self.burst * (1.0 - self.activity)).recip().min(self.activity.max(1.0 - self.activity).recip());
        let mut active = rng.random_bool(self.activity);
        let mut next = || {
            active ^= rng.random_bool((rate * if active { 1.0 - self.activity } else { self.activity }).min(1.0));
            active
        };
        (0..readings).map(|_| next()).collect()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use itertools::Itertools;
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_rhythm_has_the_chosen_activity_and_burst_length() {
        let trojan = Trojan { size_percent: 1.0, position: [1.0; 2], spread: 1.0, activity: 0.2, burst: 5.0 };
        let activity_pattern =
            trojan.activity_pattern(200_000, &mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0));
        let active = activity_pattern.iter().filter(|&&active| active).count() as f64;
        assert_relative_eq!(active / 200_000.0, 0.2, max_relative = 0.05);
        assert_relative_eq!(
            active / activity_pattern.iter().dedup().filter(|&&active| active).count() as f64,
            5.0,
            max_relative = 0.05
        );
    }
}
