//! The extremes and the exact median of many values, in one pass and without a copy of them all.

use itertools::Itertools;
use rayon::prelude::*;

use crate::stats::median;

/// The median is looked for among the values that lie within the middle tenth of a sample of this size.
const SAMPLE: usize = 4000;

/// NaN where no value is known.
pub(crate) struct Spread {
    pub missing: usize,
    pub minimum: f64,
    pub median: f64,
    pub maximum: f64,
}

impl Spread {
    pub fn of(values: &[f64]) -> Self {
        // A prime step does not fall in with the columns of a table.
        let sample = (0..SAMPLE.min(values.len()))
            .map(|draw| values[(draw as u64 * 2_654_435_761 % values.len() as u64) as usize]);
        let sample = sample.filter(|value| !value.is_nan()).sorted_by(f64::total_cmp).collect_vec();
        let [low, high] = [9, 11].map(|twentieths| sample.get(sample.len() * twentieths / 20).copied().unwrap_or(0.0));
        let scan = |part: &[f64]| {
            let mut missing = 0;
            let mut below = 0;
            let mut middle = Vec::new();
            let mut minimum = f64::INFINITY;
            let mut maximum = f64::NEG_INFINITY;
            for &value in part {
                missing += usize::from(value.is_nan());
                below += usize::from(value < low);
                minimum = if value < minimum { value } else { minimum };
                maximum = if value > maximum { value } else { maximum };
                if (low <= value) & (value <= high) {
                    middle.push(value);
                }
            }
            (missing, below, middle, [minimum, maximum])
        };
        let (missing, below, middle, extremes): (Vec<usize>, Vec<usize>, Vec<_>, Vec<_>) =
            values.par_chunks(1 << 16).map(scan).collect::<Vec<_>>().into_iter().multiunzip();
        let missing = missing.iter().sum();
        let below = below.iter().sum();
        let mut middle = middle.concat();
        let known: usize = values.len() - missing;
        let mut at = |rank: usize| {
            let place = rank.checked_sub(below).filter(|&place| place < middle.len())?;
            Some(*middle.select_nth_unstable_by(place, f64::total_cmp).1)
        };
        let found = at(known.saturating_sub(1) / 2).zip(at(known / 2)).map(|(lower, upper)| lower.midpoint(upper));
        let (minimum, maximum) = extremes
            .into_iter()
            .flatten()
            .filter(|value| value.is_finite())
            .minmax()
            .into_option()
            .unwrap_or((f64::NAN, f64::NAN));
        Self { missing, minimum, median: found.unwrap_or_else(|| median(values.iter().copied())), maximum }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_matches_sorting_everything() {
        for count in [1, 2, 7, 5000, 200_001] {
            let value =
                |place: usize| if place % 11 == 3 { f64::NAN } else { (place as f64 * 0.7).sin() + (place % 8) as f64 };
            let values = (0..count).map(value).collect_vec();
            let sorted = values.iter().copied().filter(|value| !value.is_nan()).sorted_by(f64::total_cmp).collect_vec();
            let found = Spread::of(&values);
            assert_eq!(
                [found.minimum, found.median, found.maximum],
                [sorted[0], median(values), sorted[sorted.len() - 1]]
            );
            assert_eq!(found.missing, count - sorted.len());
        }
        assert!(Spread::of(&[f64::NAN]).median.is_nan() && Spread::of(&[]).minimum.is_nan());
    }
}
