use itertools::Itertools;
use serde::Serialize;

/// Verdicts against the truth, summed over lots.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Confusion {
    pub found: usize,
    pub missed: usize,
    pub false_alarms: usize,
    pub cleared: usize,
}

impl Confusion {
    pub(super) fn of(flags: impl IntoIterator<Item = bool>, truth: impl IntoIterator<Item = bool>) -> Self {
        let counts = flags.into_iter().zip(truth).counts();
        let count = |flagged, infected| counts.get(&(flagged, infected)).copied().unwrap_or(0);
        Self {
            found: count(true, true),
            missed: count(false, true),
            false_alarms: count(true, false),
            cleared: count(false, false),
        }
    }

    pub fn accuracy(self) -> f64 {
        (self.found + self.cleared) as f64 / (self.found + self.missed + self.false_alarms + self.cleared) as f64
    }

    pub fn true_positive_rate(self) -> f64 {
        self.found as f64 / (self.found + self.missed) as f64
    }

    pub fn precision(self) -> f64 {
        self.found as f64 / (self.found + self.false_alarms) as f64
    }

    pub fn f1(self) -> f64 {
        2.0 * self.found as f64 / (2 * self.found + self.missed + self.false_alarms) as f64
    }

    /// A cluster gives no score, so its ROC curve has one corner.
    pub fn auc(self) -> f64 {
        (1.0 + self.true_positive_rate() - self.false_positive_rate()) / 2.0
    }

    pub fn false_positive_rate(self) -> f64 {
        self.false_alarms as f64 / (self.false_alarms + self.cleared) as f64
    }
}

impl std::ops::Add for Confusion {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            found: self.found + other.found,
            missed: self.missed + other.missed,
            false_alarms: self.false_alarms + other.false_alarms,
            cleared: self.cleared + other.cleared,
        }
    }
}
