//! Whether some values fall into two groups, allowing for every way in which they could have been split.

use itertools::Itertools;
use statrs::function::beta::ln_beta;
use statrs::function::factorial::ln_binomial;

/// Two groups are distinct, and no skewed one, if their means lie this many times the sum of their spreads apart.
pub(super) const LEAST_GAP: f64 = 2.0;

/// What is known of the variance within a group, before these values are seen.
#[derive(Clone, Copy, Default)]
pub(super) struct Prior {
    /// The expected variance, and the degrees of freedom that it counts for.
    pub variance: f64,
    pub freedom: f64,
    /// Allowed on top, whatever is seen.
    pub floor: f64,
}

pub(super) struct Split {
    /// The places of the smaller group's values.
    pub smaller: Vec<usize>,
    pub is_lower: bool,
    /// The logarithm of the chance that one group falls apart so.
    pub ln_p: f64,
}

/// The two groups of neighbouring values that leave the least variance within them.
pub(super) struct Cut {
    order: Vec<usize>,
    below: usize,
    gap: f64,
    /// Sums of squares: between the groups, and within the lower and the upper.
    between: f64,
    within: [f64; 2],
}

/// The chance that so many `dimensions` explain this share of a given split, with `freedom` left. It is the leading
/// term of the beta distribution's tail, which is all that counts far out.
fn ln_tail(explained: f64, unexplained: f64, dimensions: usize, freedom: f64) -> f64 {
    let [a, b] = [freedom / 2.0, dimensions as f64 / 2.0];
    let total = explained + unexplained;
    a * (unexplained / total).max(1e-300).ln() + (b - 1.0) * (explained / total).ln() - a.ln() - ln_beta(a, b)
}

impl Cut {
    /// Of at least two values.
    pub fn best(values: &[f64]) -> Self {
        let order = (0..values.len()).sorted_unstable_by(|&a, &b| values[a].total_cmp(&values[b])).collect_vec();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let mut sum = 0.0;
        let mut below = 1;
        let mut between = 0.0;
        for (size, &place) in (1..values.len()).zip(&order) {
            sum += values[place] - mean;
            let own = sum * sum * count / (size * (values.len() - size)) as f64;
            if own > between {
                between = own;
                below = size;
            }
        }
        let groups = [&order[..below], &order[below..]];
        let means = groups.map(|group| group.iter().map(|&place| values[place]).sum::<f64>() / group.len() as f64);
        let within = [0, 1].map(|side| groups[side].iter().map(|&place| (values[place] - means[side]).powi(2)).sum());
        Self { order, below, gap: means[1] - means[0], between, within }
    }

    pub fn lower(&self) -> &[usize] {
        &self.order[..self.below]
    }

    /// The values lie along the best direction in so many `dimensions`.
    pub fn split(&self, dimensions: usize, prior: Prior) -> Option<Split> {
        let count = self.order.len();
        let sizes = [self.below, count - self.below];
        let spread = |side: usize| (self.within[side] / (sizes[side].max(2) - 1) as f64 + prior.floor).sqrt();
        if self.gap <= LEAST_GAP * (spread(0) + spread(1)) || count < dimensions + 2 {
            return None;
        }
        let own_freedom = (count - 1 - dimensions) as f64;
        let within = self.within[0] + self.within[1];
        let measured = (within + prior.freedom * prior.variance) / (own_freedom + prior.freedom);
        let measured = measured.max(within / own_freedom).max(f64::MIN_POSITIVE);
        let variance = measured + prior.floor;
        let freedom = ((own_freedom + prior.freedom) * (variance / measured).powi(2)).min(1e4);
        let ways = ln_binomial(count as u64, self.below as u64) + (count as f64 / 2.0).ln();
        let is_lower = sizes[0] < sizes[1];
        Some(Split {
            smaller: if is_lower { self.lower() } else { &self.order[self.below..] }.to_vec(),
            is_lower,
            ln_p: ln_tail(self.between, variance * freedom, dimensions, freedom) + ways,
        })
    }
}

/// Over a quarter of a lot is too many to blame for being fewer.
pub(super) fn is_large(group: usize, lot: usize) -> bool {
    4 * group > lot
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_distr::{Distribution, Exp1, StandardNormal};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    fn p_value(values: &[f64]) -> f64 {
        Cut::best(values).split(1, Prior::default()).map_or(1.0, |split| split.ln_p.exp())
    }

    #[test]
    fn the_tail_is_students() {
        // scipy.stats.t.sf(10, 8) * 2
        let p = ln_tail(100.0, 8.0, 1, 8.0).exp();
        assert!((p / 8.488e-6 - 1.0).abs() < 0.02, "{p}");
    }

    #[test]
    fn one_group_seldom_splits_and_two_do() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for count in [6, 20, 200] {
            let mut normal = || StandardNormal.sample_iter(&mut rng).take(count).collect::<Vec<f64>>();
            assert!((0..1000).filter(|_| p_value(&normal()) < 0.01).count() <= 15, "{count}");
            let mut two = normal();
            two[..count / 3].iter_mut().for_each(|value| *value += 40.0);
            assert!(p_value(&two) < 0.01, "{count}");
        }
        let skewed: Vec<f64> = Exp1.sample_iter(&mut rng).take(2000).map(|value: f64| value * value).collect();
        assert!(Cut::best(&skewed).split(1, Prior::default()).is_none_or(|split| split.smaller.len() < 20));
    }
}
