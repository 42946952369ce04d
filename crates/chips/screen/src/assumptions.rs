//! What is taken to be true of any silicon, where the data in hand cannot show it. Speeds are in log frequency.
//!
//! `docs/ring-method.md` lists these with what each one costs. Everything else is estimated from the chips.

/// The most that a ring's speed changes for a degree Celsius, and for a share of its supply.
pub(crate) const SPEED_PER_DEGREE: f64 = 0.0025;
pub(crate) const SPEED_PER_SUPPLY: f64 = 2.5;
/// The most that a site, a batch, and a condition of unknown kind change a chip's speed.
pub(crate) const SPEED_BY_SITE: f64 = 0.03;
pub(crate) const SPEED_BY_BATCH: f64 = 0.25;
pub(crate) const SPEED_BY_ANY_CONDITION: f64 = 0.5;
/// Temperatures this many degrees apart are one setting, and so are supplies or other quantities this share apart.
pub(crate) const SAME_TEMPERATURE: f64 = 2.5;
pub(crate) const SAME_QUANTITY: f64 = 0.005;
/// Rings differ in how they answer to conditions: usually by this share of the answer, and at most by the second.
pub(crate) const UNEVEN_DRIFT: f64 = 0.025;
pub(crate) const MOST_UNEVEN_RESPONSE: f64 = 0.25;
/// A disturbance may have slowed a ring of a baseline by this share of the drift, so that it seems faster later.
pub(crate) const DISTURBED_BASELINE: f64 = 0.5;
/// The widest that one process spreads chip speeds: 21% at three standard deviations.
pub(crate) const WIDEST_PROCESS: f64 = 0.07;
/// Neither a process corner nor a working Trojan changes a whole chip's speed by more than this factor.
pub(crate) const MAX_SPEED_RATIO: f64 = 1.7;
/// A ring this many times faster or slower than it should be is broken, not loaded.
pub(crate) const BROKEN_RATIO: f64 = 2.0;
/// How far separate dies depart from each other, ring by ring, where a baseline has too few chips to show it.
pub(crate) const OTHER_DIE: f64 = 0.006;
