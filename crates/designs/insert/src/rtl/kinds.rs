//! The kinds of Trojan that can be written into RTL.

use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, IntoStaticStr, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RtlTrigger {
    /// A bus, or a part or function of one, shows a constant.
    Comparator,
    /// Several codes come in order.
    Sequence,
    /// A count of cycles is reached.
    Timer,
    /// A count of events is reached.
    Counter,
    /// An event holds for many cycles in a row.
    Streak,
    /// Several control signals coincide.
    Coincidence,
    /// The host's own counter or state takes a value.
    RegisterValue,
    /// The host's state machine gains states that a code leads to.
    ExtraState,
    /// The host's decoder gains an address.
    ExtraAddress,
    /// Two other triggers, together or in turn.
    Combination,
    AlwaysOn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, IntoStaticStr, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RtlPayload {
    /// Bits of a word are inverted.
    Flip,
    /// A word, or one bit of it, is forced to a constant.
    Force,
    /// A word is replaced with another signal, or with its own past.
    Replace,
    Offset,
    /// Bits are swapped or rotated.
    Swap,
    /// An enable, valid, ready, interrupt or other flag is blocked, forced, inverted or delayed.
    Control,
    /// The condition of an `if` is blocked or forced.
    Bypass,
    /// Registers keep their values, or a state machine is sent to one state.
    Stall,
    /// The value that ends a count is changed.
    Limit,
    /// A clock is stopped, or a reset is asserted.
    Seize,
    /// An inner register or an input is shown on an output, or at a read address.
    Leak,
    /// The same on a port of its own.
    LeakPort,
    /// A secret, masked by an LFSR, switches flip-flops that drive no output.
    MaskedLoad,
    /// A register that drives no output rotates or toggles.
    Drain,
    /// A ring or chain of inverters that drives no output.
    RingOscillator,
}

impl RtlTrigger {
    /// How often it is drawn when the settings name none.
    pub(super) fn weight(self) -> f64 {
        match self {
            Self::Comparator => 22.0,
            Self::Sequence => 16.0,
            Self::Timer | Self::Counter => 12.0,
            // Few hosts can take these.
            Self::ExtraState | Self::ExtraAddress => 40.0,
            Self::RegisterValue | Self::Combination => 8.0,
            Self::Coincidence => 5.0,
            Self::Streak | Self::AlwaysOn => 4.0,
        }
    }
}

impl RtlPayload {
    pub(super) fn weight(self) -> f64 {
        match self {
            Self::Flip | Self::Control | Self::Leak => 15.0,
            Self::Force => 12.0,
            Self::Limit => 12.0,
            Self::Bypass | Self::Stall => 6.0,
            Self::Replace | Self::Offset | Self::Swap | Self::Seize | Self::LeakPort => 4.0,
            Self::MaskedLoad | Self::Drain | Self::RingOscillator => 3.0,
        }
    }

    /// Whether the host still does its work while the payload acts, so that it needs no trigger.
    pub fn is_silent(self) -> bool {
        matches!(self, Self::Leak | Self::LeakPort | Self::MaskedLoad | Self::Drain | Self::RingOscillator)
    }
}

/// How long a trigger stays on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hold {
    /// Only while its condition holds.
    None,
    /// Until reset.
    ForGood,
    ForAWhile,
    UntilCode,
}
