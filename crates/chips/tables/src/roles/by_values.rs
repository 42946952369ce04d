//! Which numeric columns are rings, which are other tests, and which measure nothing.

use itertools::Itertools;
use ndarray::{Array1, ArrayView1, ArrayView2, Axis};

use super::{Ground, Measured, Purpose, Quantity, name_words};
use crate::stats::{median, robust_spread};

/// With fewer rows, values say nothing of a column.
const LEAST_ROWS: usize = 4;
const LEAST_RINGS: usize = 3;
/// A ring varies at least this share as much as the others, and departs from them by at most so many times as much.
const LEAST_SPREAD: f64 = 0.2;
const MOST_DEPARTURE: f64 = 6.0;
/// Rings of one die differ in speed by less than this factor.
const WIDEST_RANGE: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sorted {
    /// A ring, or any test of a lot that has no rings.
    Main,
    /// Another test beside rings.
    Side,
    Other(Purpose, Ground),
}

/// Whether values are whole numbers that mostly rise by one step, perhaps with repeats or a new start.
pub(crate) fn counts_up(values: ArrayView1<f64>) -> bool {
    let steps = values.iter().dedup().tuple_windows().map(|(before, after)| after - before).collect_vec();
    let step = median(steps.iter().copied());
    let regular = steps.iter().filter(|&&other| other == step).count();
    is_whole(values) && step > 0.0 && steps.len() + 1 >= LEAST_ROWS && 4 * regular > 3 * steps.len()
}

fn is_whole(values: ArrayView1<f64>) -> bool {
    values.iter().all(|value| value.is_nan() || value.fract() == 0.0)
}

/// The columns whose names differ only in their numbers, and are the largest such group or say what they measure.
fn family(names: &[String], quantities: &[Quantity]) -> Vec<bool> {
    let is_word = |word: &String| !word.starts_with(char::is_numeric);
    let stems = names.iter().map(|name| name_words(name).into_iter().filter(is_word).collect_vec()).collect_vec();
    let counts = stems.iter().counts();
    let largest = counts.values().copied().max().unwrap_or(0);
    let is_member = |(stem, &quantity)| counts[stem] > 1 && (counts[stem] == largest || quantity != Quantity::Unknown);
    stems.iter().zip(quantities).map(is_member).collect()
}

/// `sample` has rows from all over the lot. `given` marks the columns that the user called measurements.
pub(crate) fn sort_out(
    names: &[String],
    is_named: bool,
    given: &[bool],
    sample: ArrayView2<f64>,
    wanted: Option<Measured>,
) -> (Measured, Vec<Sorted>) {
    let quantities = names.iter().map(|name| Quantity::of(name)).collect_vec();
    let in_family = if is_named { family(names, &quantities) } else { vec![false; names.len()] };
    let may_be_ring =
        |column: usize| matches!(quantities[column], Quantity::Frequency | Quantity::Period | Quantity::Unknown);
    // Its name vouches for such a column, which a Trojan may make as unlike the others as it will.
    let is_vouched = |column: usize| given[column] || in_family[column];
    let names_quantity = |column: usize| is_named && quantities[column] != Quantity::Unknown;
    let mut sorted = vec![Sorted::Main; names.len()];
    for column in (0..names.len()).filter(|&column| !is_vouched(column) && !names_quantity(column)) {
        if counts_up(sample.column(column)) {
            sorted[column] = Sorted::Other(Purpose::Identity, Ground::Values);
        }
    }
    if !sorted.contains(&Sorted::Main) {
        sorted.fill(Sorted::Main);
    }
    let (candidates, tests): (Vec<_>, Vec<_>) =
        sorted.iter().positions(|&it| it == Sorted::Main).partition(|&column| may_be_ring(column));
    let vouched = candidates.iter().copied().filter(|&column| is_vouched(column)).collect_vec();
    let rings = if vouched.len() >= 2 && 2 * vouched.len() >= candidates.len() { &vouched } else { &candidates };
    let are_rings = (tests.is_empty() || rings.len() >= LEAST_RINGS.max(tests.len()))
        && (!is_named
            || rings.iter().any(|&column| quantities[column] != Quantity::Unknown)
            || are_of_one_size(rings, sample));
    let measured = wanted.unwrap_or(if are_rings { Measured::Rings } else { Measured::Parameters });
    if measured == Measured::Parameters || candidates.is_empty() {
        return (measured, sorted);
    }
    for &column in &tests {
        sorted[column] = match quantities[column] {
            Quantity::Voltage if !is_vouched_as_test(names, column, given) => {
                Sorted::Other(Purpose::Supply, Ground::Name)
            }
            _ => Sorted::Side,
        };
    }
    if rings.len() >= 2 && !candidates.iter().all(|&column| is_vouched(column)) {
        let mut speeds = sample.to_owned();
        for period in quantities.iter().positions(|quantity| quantity.is_time()) {
            speeds.column_mut(period).mapv_inplace(f64::recip);
        }
        let company = Company::of(rings, speeds.view());
        for &column in candidates.iter().filter(|&&column| !is_vouched(column)) {
            let is_frequency = is_named && quantities[column] == Quantity::Frequency;
            sorted[column] = company.sort(speeds.column(column), is_named, is_frequency);
        }
    }
    (measured, sorted)
}

/// A lone voltage beside rings is their supply; one such as `Vmin` is a result.
fn is_vouched_as_test(names: &[String], column: usize, given: &[bool]) -> bool {
    let is_result = |word: &String| ["min", "max", "th", "ref", "out"].iter().any(|end| word.ends_with(end));
    given[column] || name_words(&names[column]).iter().any(is_result)
}

fn are_of_one_size(columns: &[usize], sample: ArrayView2<f64>) -> bool {
    let sizes = columns.iter().map(|&column| median(sample.column(column).iter().copied())).collect_vec();
    let usual = median(sizes.iter().copied());
    let near = WIDEST_RANGE.sqrt().recip()..=WIDEST_RANGE.sqrt();
    // A few may be dead, or be no rings.
    4 * sizes.iter().filter(|&&size| near.contains(&(size / usual))).count() >= 3 * sizes.len()
}

/// How the rings of a table behave, in logarithms.
struct Company {
    size: f64,
    /// Of each row.
    levels: Array1<f64>,
    spread: f64,
    departure: f64,
    are_whole: bool,
}

impl Company {
    fn of(rings: &[usize], sample: ArrayView2<f64>) -> Self {
        let values = sample.select(Axis(1), rings);
        let logs = values.mapv(log);
        let sizes = logs.map_axis(Axis(0), |ring| median(ring.iter().copied()));
        let levels = (&logs - &sizes).map_axis(Axis(1), |row| median(row.iter().copied()));
        // Against the next ring, as few rings lie too close to their own median.
        let pairs = logs.columns().into_iter().tuple_windows();
        Self {
            size: median(sizes),
            spread: median(logs.columns().into_iter().map(|ring| robust_spread(ring.iter().copied()))),
            departure: median(pairs.map(|(ring, next)| robust_spread(&ring - &next))),
            are_whole: 2 * values.columns().into_iter().filter(|&ring| is_whole(ring)).count() >= rings.len(),
            levels,
        }
    }

    fn sort(&self, values: ArrayView1<f64>, is_named: bool, is_frequency: bool) -> Sorted {
        let stranger = Sorted::Other(Purpose::Ignored, Ground::Values);
        let logs = values.mapv(log);
        let distance = (median(logs.iter().copied()) - self.size).abs();
        let is_close = distance < 2_f64.ln();
        let is_in_range = distance < WIDEST_RANGE.sqrt().ln();
        // It may be a ring that is dead, stuck or infected, which the data checks are there for.
        let may_be_faulty = distance.is_nan() || is_close || is_in_range && values.iter().all_equal();
        if !is_named && may_be_faulty || is_frequency && distance.is_nan() {
            return Sorted::Main;
        }
        if values.len() < LEAST_ROWS || self.spread == 0.0 {
            return if is_in_range || is_frequency { Sorted::Main } else { stranger };
        }
        let varies = robust_spread(logs.iter().copied()) >= LEAST_SPREAD * self.spread;
        let follows = robust_spread(&logs - &self.levels) <= MOST_DEPARTURE * self.departure;
        if !varies || is_whole(values) && !self.are_whole && !is_frequency {
            stranger
        } else if follows || is_frequency {
            Sorted::Main
        } else if is_close {
            // A Trojan in half of the lot would do this to a ring, so it is still tested.
            Sorted::Side
        } else {
            stranger
        }
    }
}

fn log(value: f64) -> f64 {
    if value > 0.0 { value.ln() } else { f64::NAN }
}
