//! The things that the default method tests, and each one's share of the false alarms.

use crate::population::Allowance;
use crate::rings::die::Die;
use crate::rings::portrait::Signal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cue {
    /// A signal's mean over the die is high.
    DieWide(Signal),
    /// A timing signal's mean over the die is low.
    Lowered(Signal),
    /// A signal is high around one ring, for the bump width with this place in [`WIDTHS`].
    Local(Signal, usize),
    /// The die's speed jumps between readings.
    Unrest,
    /// The rings' speeds depart from the design's pattern in no one place: a wide slope, or many sites.
    Uneven,
}

/// Bump widths in ring spacings: one ring, a patch, a region.
pub(super) const WIDTHS: [f64; 3] = [0.0, 1.5, 3.0];

impl Cue {
    /// Relative to die-wide slowing. A few rings can only watch the supply; hundreds are there to find a place.
    pub fn weight(self, die: &Die) -> f64 {
        let local = (die.ring_count() as f64 / 64.0).clamp(0.1, 8.0);
        let minor = 0.01 * (1.0 + local);
        let width_share = |width: usize| if die.placed { [0.1, 0.85, 0.05] } else { [0.6, 0.3, 0.1] }[width];
        match self {
            Self::DieWide(Signal::Slowing) => 1.0,
            Self::Local(Signal::Slowing, width) => local * width_share(width),
            Self::Local(_, width) => 2.0 * minor * width_share(width),
            Self::DieWide(_) | Self::Unrest | Self::Uneven => minor,
            Self::Lowered(_) => minor / 4.0,
        }
    }

    /// `error` is the standard error of one ring's slowing.
    pub fn allowance(self, error: f64, die: &Die) -> Allowance {
        // A disturbed bench throws timing figures far out, most of all those that many rings share.
        let (min_spread, max_degrees_of_freedom) = match self {
            Self::DieWide(Signal::Slowing) => (error / (die.ring_count() as f64).sqrt(), f64::INFINITY),
            Self::Local(Signal::Slowing, _) => (error, f64::INFINITY),
            Self::Unrest => (0.3, 12.0),
            Self::DieWide(Signal::Coupling) => (0.02, 4.0),
            Self::Uneven => ((2.0 * die.ring_count() as f64).sqrt().recip(), 8.0),
            Self::DieWide(_) | Self::Lowered(_) => (0.02, 8.0),
            Self::Local(..) => (0.02, 12.0),
        };
        Allowance { min_spread, max_degrees_of_freedom }
    }

    /// How far a die-wide figure may move between two test runs of a clean chip.
    pub fn run_to_run(self, drift: f64) -> f64 {
        match self {
            Self::DieWide(Signal::Slowing) => drift,
            Self::Unrest => 8_f64.ln(),
            Self::DieWide(Signal::Coupling) => 1.0,
            _ => 1.5_f64.ln(),
        }
    }

    pub fn signal(self) -> Signal {
        match self {
            Self::DieWide(signal) | Self::Lowered(signal) | Self::Local(signal, _) => signal,
            Self::Unrest => Signal::Jitter,
            Self::Uneven => Signal::Slowing,
        }
    }

    /// What a rise of `effect` means, in words. `ring` is where a local cue peaks.
    pub fn describe(self, effect: f64, ring: &str) -> String {
        let (place, effect) = match self {
            Self::Unrest => {
                return format!("the whole die's speed jumps {:.1} times as much between readings", effect.exp());
            }
            Self::Uneven => return format!("ring speeds are {:.1} times as uneven as on clean chips", effect.exp()),
            Self::DieWide(_) => ("across the die".to_owned(), effect),
            Self::Lowered(_) => ("across the die".to_owned(), -effect),
            Self::Local(_, 0) => (format!("at {ring}"), effect),
            Self::Local(..) => (format!("around {ring}"), effect),
        };
        let direction = if effect > 0.0 { "more" } else { "less" };
        match self.signal() {
            Signal::Slowing => format!("{:.2}% slow {place}", percent_slower(effect)),
            Signal::Jitter => format!("{:.2} times the jitter {place}", effect.exp()),
            Signal::Memory => format!("successive readings are {direction} alike {place}"),
            Signal::Coupling => format!("neighbouring rings move together {direction} {place}"),
        }
    }
}

/// A fall in log frequency, in percent.
pub(in crate::rings) fn percent_slower(slowing: f64) -> f64 {
    -100.0 * (-slowing).exp_m1()
}
