//! The ring tests, one signature of a Trojan a file.

mod common_mode;
pub(super) mod faster;
pub(super) mod level;
pub(super) mod local;
mod lowered;
mod unevenness;

use super::ring_test::RingTest;

pub(super) const TESTS: &[RingTest] =
    &[local::TEST, faster::TEST, level::TEST, unevenness::TEST, lowered::TEST, common_mode::TEST];
