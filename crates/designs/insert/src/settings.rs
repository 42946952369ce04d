//! What to insert.

use std::fmt;

use serde::Serialize;

use crate::error::InsertError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trigger {
    /// Several nets all take their rare values in one cycle.
    RareNets,
    /// A bus equals a constant.
    Comparator,
    /// A counter of rare events fills up.
    Counter,
    /// Inputs show a series of patterns in consecutive cycles.
    Sequence,
    AlwaysOn,
    /// Stored bits and the logic around them, in a few places, show one pattern.
    StatePattern,
    /// Registers hold a constant.
    RegisterValue,
    /// A bus holds one constant, and in the next cycle another.
    History,
    /// Rare values that once held together are remembered.
    Latch,
    /// A state machine steps through several rare events.
    StateMachine,
    /// A free-running counter reaches a constant.
    Timer,
    /// A net keeps its value for many cycles.
    Streak,
    /// Of each pair of nets, one has a chosen value.
    Clauses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Payload {
    Flip,
    Force,
    Swap,
    /// Outputs show internal state.
    Leak,
    /// Internal state, masked by an LFSR, switches a load that drives no output.
    MaskedLoad,
    RingOscillator,
    /// A power of two is added to a bus.
    Offset,
    /// A bus is replaced with its own past, masked by a free-running LFSR.
    MaskedBus,
    /// The host's reset or scan enable is asserted.
    Seize,
    /// A bus is replaced with sums of products of its own parts.
    Arithmetic,
}

impl Trigger {
    pub const ALL: [Self; 13] = [
        Self::RareNets,
        Self::Comparator,
        Self::Counter,
        Self::Sequence,
        Self::AlwaysOn,
        Self::StatePattern,
        Self::RegisterValue,
        Self::History,
        Self::Latch,
        Self::StateMachine,
        Self::Timer,
        Self::Streak,
        Self::Clauses,
    ];
    /// Those drawn when the settings name none.
    pub const RARE: [Self; 4] = [Self::RareNets, Self::Comparator, Self::Counter, Self::Sequence];

    pub fn name(self) -> &'static str {
        [
            "rare-nets",
            "comparator",
            "counter",
            "sequence",
            "always-on",
            "state-pattern",
            "register-value",
            "history",
            "latch",
            "state-machine",
            "timer",
            "streak",
            "clauses",
        ][self as usize]
    }

    pub(crate) fn needs_clock(self) -> bool {
        !matches!(self, Self::RareNets | Self::Comparator | Self::AlwaysOn | Self::StatePattern | Self::Clauses)
    }
}

impl Payload {
    pub const ALL: [Self; 10] = [
        Self::Flip,
        Self::Force,
        Self::Swap,
        Self::Leak,
        Self::MaskedLoad,
        Self::RingOscillator,
        Self::Offset,
        Self::MaskedBus,
        Self::Seize,
        Self::Arithmetic,
    ];
    /// Those drawn when the settings name none.
    pub const COMMON: [Self; 6] =
        [Self::Flip, Self::Force, Self::Swap, Self::Leak, Self::MaskedLoad, Self::RingOscillator];

    pub fn name(self) -> &'static str {
        [
            "flip",
            "force",
            "swap",
            "leak",
            "masked-load",
            "ring-oscillator",
            "offset",
            "masked-bus",
            "seize",
            "arithmetic",
        ][self as usize]
    }

    pub(crate) fn needs_clock(self) -> bool {
        matches!(self, Self::MaskedLoad | Self::MaskedBus | Self::Seize)
    }
}

/// The trigger and the payload in a name such as `uart-rare-nets-flip-7`; none if it has no such pair.
pub fn kinds_in(name: &str) -> Vec<String> {
    let mut pairs = itertools::iproduct!(Trigger::ALL.map(Trigger::name), Payload::ALL.map(Payload::name));
    let found = pairs.find(|(trigger, payload)| name.contains(&format!("-{trigger}-{payload}-")));
    found.map_or(Vec::new(), |(trigger, payload)| vec![trigger.into(), payload.into()])
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// With `size` and `rarity` left open, the trigger is grown until random inputs never fire it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    pub trigger: Option<Trigger>,
    pub payload: Option<Payload>,
    /// Rare nets, compared bits, counter bits or steps.
    pub size: Option<usize>,
    /// The highest probability of a value that counts as rare.
    pub rarity: Option<f64>,
    /// Nets changed, bits leaked, bus bits or ring stages. A swap always takes two nets.
    pub payload_size: Option<usize>,
    pub seed: u64,
}

const LARGEST_SIZE: usize = 1024;

impl Settings {
    pub(crate) fn check(&self) -> Result<(), InsertError> {
        if [self.size, self.payload_size].iter().flatten().any(|size| !(1..=LARGEST_SIZE).contains(size)) {
            return Err(InsertError::SizeOutOfRange { most: LARGEST_SIZE });
        }
        if self.rarity.is_some_and(|rarity| !(rarity > 0.0 && rarity <= 0.5)) {
            return Err(InsertError::RarityOutOfRange);
        }
        Ok(())
    }
}
