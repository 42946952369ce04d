//! A few chips cannot show each test's tail, but they do show how often a chip is far out in some test.

use super::dies::Standardiser;
use super::result::TestSignature;
use super::scoring::{Chips, Peak, Scorer};

/// So many chips show their tests' tails, outliers and all.
pub(super) const SHOW_THEIR_TAILS: usize = 100;

/// The peak of each chip that is taken to be clean, where those are few.
pub(super) struct WildChips {
    peaks: Vec<Peak>,
    are_golden: bool,
}

impl WildChips {
    pub fn find(scorer: &Scorer, clean: &Chips, standardiser: &Standardiser, are_golden: bool) -> Self {
        // Among peers they may be the Trojans. They count only where coarse tests make a normal model doubtful.
        let coarse_tests = standardiser.scales.iter().filter(|scale| scale.is_coarse()).count();
        let do_count = are_golden || 3 * coarse_tests >= standardiser.scales.len();
        let chips =
            if do_count && standardiser.sample.len() < SHOW_THEIR_TAILS { &standardiser.sample[..] } else { &[] };
        // The core's tails leave an outlier out, as they do any chip that they were not fitted to.
        let peaks = scorer.peaks(clean, chips, None).into_iter().filter_map(|peaks| peaks.against_core).collect();
        Self { peaks, are_golden }
    }

    /// The share of them that are as far out. Peers that are so in the same test may have the same Trojan.
    pub fn least_p_value(&self, p_value: f64, signature: &TestSignature) -> f64 {
        let is_unrelated = |peak: &Peak| peak.locations.iter().all(|location| location.test != signature.test);
        let as_far =
            self.peaks.iter().filter(|peak| peak.p_value <= p_value && (self.are_golden || is_unrelated(peak)));
        as_far.count() as f64 / (self.peaks.len() + 1) as f64
    }
}
