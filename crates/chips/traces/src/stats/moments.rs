use laocoon_core::Moments;
use serde::{Deserialize, Serialize};

use crate::TraceError;

/// The highest t-test that some moments can serve: of means, of variances or of skewness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    First = 1,
    Second = 2,
    Third = 3,
}

impl Order {
    pub const ALL: [Self; 3] = [Self::First, Self::Second, Self::Third];
}

/// For each sample, the mean of some traces and the sums of their deviations' powers, from the square up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceMoments {
    count: u64,
    mean: Vec<f64>,
    central_sums: Vec<Vec<f64>>,
}

/// The sums of powers 2 to 6, which a third-order test needs.
type SampleMoments = Moments<5>;

/// One sample's entry in each of `sums`, and zero for the powers that they lack.
#[inline]
fn sums_at(sums: &[Vec<f64>], sample: usize) -> [f64; 5] {
    std::array::from_fn(|place| sums.get(place).map_or(0.0, |sums| sums[sample]))
}

impl TraceMoments {
    /// From the sums of powers 1, 2 and so on about `pivot`.
    pub(super) fn from_sums(count: u64, pivot: &[f64], mut sums: Vec<Vec<f64>>) -> Self {
        let mut all = Self { count, mean: pivot.to_vec(), central_sums: sums.split_off(1) };
        for (sample, (&pivot, &sum)) in pivot.iter().zip(&sums[0]).enumerate() {
            all.set(sample, Moments::about_pivot(count, pivot, sum, sums_at(&all.central_sums, sample)));
        }
        all
    }

    #[inline]
    fn at(&self, sample: usize) -> SampleMoments {
        Moments::new(self.count, self.mean[sample], sums_at(&self.central_sums, sample))
    }

    #[inline]
    fn set(&mut self, sample: usize, moments: SampleMoments) {
        self.mean[sample] = moments.mean();
        for (sums, sum) in self.central_sums.iter_mut().zip(moments.central_sums()) {
            sums[sample] = sum;
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn order(&self) -> Order {
        Order::ALL[self.central_sums.len() / 2]
    }

    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// The sample variance; NaN for a single trace.
    pub fn variance(&self) -> Vec<f64> {
        self.central_sums[0].iter().map(|sum| sum / (self.count - 1) as f64).collect()
    }

    pub(super) fn central(&self, power: usize, sample: usize) -> f64 {
        self.central_sums[power - 2][sample] / self.count as f64
    }

    pub(super) fn is_sound(&self) -> bool {
        self.count > 0
            && self.count < 1 << 53
            && [1, 3, 5].contains(&self.central_sums.len())
            && self.central_sums.iter().all(|sums| sums.len() == self.mean.len())
            && self.central_sums[0].iter().all(|&sum| sum >= 0.0)
    }

    /// # Panics
    /// If the traces differ in length.
    pub fn merge(&mut self, other: &Self) {
        assert_eq!(self.mean.len(), other.mean.len(), "traces must be of one length");
        self.central_sums.truncate(other.central_sums.len());
        for sample in 0..self.mean.len() {
            let mut moments = self.at(sample);
            moments.merge(&other.at(sample));
            self.set(sample, moments);
        }
        self.count += other.count;
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.merge(&other);
        self
    }

    /// The mean and the sample variance of what a test of this order compares: the samples, their squared
    /// deviations, or their cubed standard scores (Schneider and Moradi, CHES 2015).
    fn compared(&self, order: Order, sample: usize) -> (f64, f64) {
        let central = |power| self.central(power, sample);
        let (mean, variance) = match order {
            Order::First => (self.mean[sample], central(2)),
            Order::Second => (central(2), central(4) - central(2).powi(2)),
            Order::Third if central(2) == 0.0 => (0.0, 0.0),
            Order::Third => (central(3) / central(2).powf(1.5), (central(6) - central(3).powi(2)) / central(2).powi(3)),
        };
        (mean, variance.max(0.0) * self.count as f64 / (self.count - 1) as f64)
    }

    /// Welch's t for each sample. Where neither group varies it is 0 if they agree and infinite if they
    /// differ, so that no NaN can pass for "no difference".
    pub fn welch_t(&self, other: &Self, order: Order) -> Result<Vec<f64>, TraceError> {
        if self.count.min(other.count) < 2 {
            return Err(TraceError::Unfit("a t-test needs at least two traces in each group".into()));
        }
        if order > self.order().min(other.order()) || self.mean.len() != other.mean.len() {
            return Err(TraceError::Unfit(format!(
                "these statistics cannot serve a t-test of order {}",
                order as usize
            )));
        }
        let t = |sample| {
            let [(a, a_variance), (b, b_variance)] = [self, other].map(|group| group.compared(order, sample));
            let t = if a == b {
                0.0
            } else {
                (a - b) / (a_variance / self.count as f64 + b_variance / other.count as f64).sqrt()
            };
            if t.is_nan() {
                Err(TraceError::Unfit(format!("the powers of sample {sample} are out of range; rescale the traces")))
            } else {
                Ok(t)
            }
        };
        (0..self.mean.len()).map(t).collect()
    }
}
