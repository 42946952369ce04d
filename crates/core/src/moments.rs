//! Moments that survive large offsets and tiny units.

/// The count, the sum of deviations, and the sums of their powers 2 to 6.
const POWERS: usize = 7;

/// The mean of some values, and `SUMS` sums of their deviations' powers, from the square up to at most the sixth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments<const SUMS: usize = 1> {
    count: u64,
    mean: f64,
    central_sums: [f64; SUMS],
}

/// The sums of powers about a point that lies `gap` below the one that `sums` are about.
#[inline]
fn recentred(mut sums: [f64; POWERS], gap: f64) -> [f64; POWERS] {
    // Each pass multiplies in one factor of (x + gap).
    for from in 1..POWERS {
        for power in (from..POWERS).rev() {
            sums[power] += gap * sums[power - 1];
        }
    }
    sums
}

#[inline]
fn all_powers<const SUMS: usize>(count: u64, sum: f64, higher_sums: [f64; SUMS]) -> [f64; POWERS] {
    let mut sums = [0.0; POWERS];
    sums[0] = count as f64;
    sums[1] = sum;
    sums[2..2 + SUMS].copy_from_slice(&higher_sums);
    sums
}

impl<const SUMS: usize> Moments<SUMS> {
    #[inline]
    pub fn new(count: u64, mean: f64, central_sums: [f64; SUMS]) -> Self {
        Self { count, mean, central_sums }
    }

    /// From what a vectorised pass gathers: the `sum` of the values' offsets from `pivot`, and the sums of those
    /// offsets' squares, cubes and so on. No digits are lost if the pivot is one of the values.
    #[inline]
    pub fn about_pivot(count: u64, pivot: f64, sum: f64, higher_sums: [f64; SUMS]) -> Self {
        let gap = sum / count as f64;
        let central = recentred(all_powers(count, sum, higher_sums), -gap);
        let mut central_sums = std::array::from_fn(|place| central[place + 2]);
        central_sums[0] = f64::max(central_sums[0], 0.0);
        Self { count, mean: pivot + gap, central_sums }
    }

    /// Adds other values, as if all had been seen together.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        if other.count == 0 {
            return;
        }
        let share = other.count as f64 / (self.count + other.count) as f64;
        let gap = other.mean - self.mean;
        let own = recentred(all_powers(self.count, 0.0, self.central_sums), -gap * share);
        let others = recentred(all_powers(other.count, 0.0, other.central_sums), gap * (1.0 - share));
        self.central_sums = std::array::from_fn(|place| own[place + 2] + others[place + 2]);
        self.mean += gap * share;
        self.count += other.count;
    }

    #[inline]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// NaN for no values.
    #[inline]
    pub fn mean(&self) -> f64 {
        if self.count == 0 { f64::NAN } else { self.mean }
    }

    /// The sample variance; NaN for fewer than two values.
    #[inline]
    pub fn variance(&self) -> f64 {
        if self.count < 2 { f64::NAN } else { self.central_sums[0] / (self.count - 1) as f64 }
    }

    #[inline]
    pub fn central_sums(&self) -> [f64; SUMS] {
        self.central_sums
    }

    /// The mean of the deviations' `power`, which is 2 or more.
    #[inline]
    pub fn central_moment(&self, power: usize) -> f64 {
        self.central_sums[power - 2] / self.count as f64
    }
}

impl Moments {
    /// Welford's update.
    #[inline]
    pub fn push(&mut self, value: f64) {
        self.count += 1;
        let step = value - self.mean;
        self.mean += step / self.count as f64;
        self.central_sums[0] += step * (value - self.mean);
    }
}

impl Default for Moments {
    fn default() -> Self {
        Self::new(0, 0.0, [0.0])
    }
}

impl<T: Into<f64>> FromIterator<T> for Moments {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.push(value.into()));
        moments
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum_of_powers(values: &[f64], centre: f64, power: usize) -> f64 {
        values.iter().map(|value| (value - centre).powi(power as i32)).sum()
    }

    fn about_first(values: &[f64]) -> Moments<5> {
        let sum = |power| sum_of_powers(values, values[0], power);
        Moments::about_pivot(values.len() as u64, values[0], sum(1), [2, 3, 4, 5, 6].map(sum))
    }

    #[test]
    fn pushing_and_merging_agree_with_two_passes_at_a_large_offset() {
        let values: Vec<f64> = (0..100).map(|place| 1e8 + f64::from(place).sin().exp()).collect();
        let mean = values.iter().sum::<f64>() / 100.0;
        // The values themselves are rounded to 1.5e-8.
        let assert_close = |found: f64, expected: f64| assert!((found - expected).abs() < 1e-6, "{found} {expected}");

        let mut merged = about_first(&values[..7]);
        merged.merge(&about_first(&values[7..]));
        assert_close(merged.mean(), mean);
        for power in 2..=6 {
            assert_close(merged.central_moment(power), sum_of_powers(&values, mean, power) / 100.0);
        }
        let pushed: Moments = values.iter().copied().collect();
        assert_close(pushed.variance(), sum_of_powers(&values, mean, 2) / 99.0);
    }

    #[test]
    fn no_values_merge_as_nothing() {
        let some: Moments = [1.0, 3.0].into_iter().collect();
        for [mut first, second] in [[some, Moments::default()], [Moments::default(), some]] {
            first.merge(&second);
            assert_eq!(first, some);
        }
    }
}
