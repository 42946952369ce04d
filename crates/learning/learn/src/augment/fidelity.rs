//! How like the real rows synthetic ones are, and whether they are only copies or all alike.

use itertools::{Itertools, izip};
use laocoon_neural::energy_distance;
use serde::Serialize;

use super::Synthetic;
use super::columns::Columns;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::features::Features;
use crate::numeric::nearest;
use crate::validate::members;

/// The most rows of either kind that are compared; more are thinned evenly.
const MOST_ROWS: usize = 2000;
/// A real row is covered by a synthetic one that is no farther than this many real neighbours.
const COVER_NEIGHBOURS: usize = 5;

/// One class's synthetic rows against its real ones. Distances are in deviations of each column, after
/// logarithms where a column is skewed.
#[derive(Clone, Debug, Serialize)]
pub struct Fidelity {
    pub class: usize,
    /// 0 for equal distributions.
    pub energy_distance: f64,
    /// The share of synthetic rows ten times nearer to a real row than that is to the next different one.
    pub copied: f64,
    /// The share of real rows with a synthetic one nearby (Naeem et al., 2020). Mode collapse lowers it.
    pub coverage: f64,
    /// From each synthetic row to the nearest real one, in rising order.
    #[serde(skip)]
    pub synthetic_to_real: Vec<f64>,
    /// From each real row to the nearest different one, in rising order.
    #[serde(skip)]
    pub real_to_real: Vec<f64>,
}

/// The corners of the empirical distribution function of `values`, in at most `steps` steps.
pub fn empirical_distribution(values: impl Iterator<Item = f64>, steps: usize) -> Vec<(f64, f64)> {
    let sorted = values.sorted_by(f64::total_cmp).collect_vec();
    let step = sorted.len().div_ceil(steps).max(1);
    let share = |place: usize| place.min(sorted.len()) as f64 / sorted.len() as f64;
    let corners = |place: usize| [(sorted[place], share(place)), (sorted[place], share(place + step))];
    (0..sorted.len()).step_by(step).flat_map(corners).collect()
}

impl Fidelity {
    /// The medians of `synthetic_to_real` and of `real_to_real`; the upper one of an even count, and NaN of none.
    pub fn median_gaps(&self) -> [f64; 2] {
        [&self.synthetic_to_real, &self.real_to_real]
            .map(|sorted| sorted.get(sorted.len() / 2).copied().unwrap_or(f64::NAN))
    }

    /// One for each class that has synthetic rows.
    pub fn measure(real: &Dataset, synthetic: &Synthetic) -> Result<Vec<Self>> {
        let columns = Columns::of(real.features());
        let members = members(real.labels());
        let of_class = |&class: &usize| {
            let generated = synthetic.labels.iter().positions(|&label| label == class).collect_vec();
            let real = columns.encode(&real.features().select_rows(&members[class])?)?;
            Self::of(class, &real, &columns.encode(&thinned(&synthetic.rows.select_rows(&generated)?)?)?)
        };
        synthetic.labels.iter().dedup().map(of_class).collect()
    }

    fn of(class: usize, real: &Features, synthetic: &Features) -> Result<Self> {
        let few = thinned(real)?;
        let closest = nearest(real, synthetic, 1, |_, _| true);
        let different =
            |rows: &Features, count| nearest(real, rows, count, |row, other| rows.row(row) != real.row(other));
        let sources = real.select_rows(&closest.iter().map(|found| found[0].1).collect_vec())?;
        let copied = izip!(&closest, different(&sources, 1))
            .filter(|(found, next)| 100.0 * found[0].0 <= next.first().map_or(0.0, |next| next.0));
        // With few synthetic rows for many real ones, each has more ground to cover.
        let reach = different(&few, COVER_NEIGHBOURS * real.rows().div_ceil(synthetic.rows()).min(100));
        let covered = izip!(nearest(synthetic, &few, 1, |_, _| true), &reach)
            .filter(|(found, reach)| found[0].0 <= reach.last().map_or(0.0, |last| last.0));
        let rising = |found: &[Vec<(f64, usize)>]| {
            found.iter().filter_map(|found| Some(found.first()?.0.sqrt())).sorted_by(f64::total_cmp).collect()
        };
        Ok(Self {
            class,
            energy_distance: energy_distance(few.values(), synthetic.values(), real.columns()),
            copied: copied.count() as f64 / synthetic.rows() as f64,
            coverage: covered.count() as f64 / few.rows() as f64,
            synthetic_to_real: rising(&closest),
            real_to_real: rising(&reach),
        })
    }
}

fn thinned(rows: &Features) -> Result<Features<'static>> {
    rows.select_rows(&(0..rows.rows()).step_by(rows.rows().div_ceil(MOST_ROWS)).collect_vec())
}
