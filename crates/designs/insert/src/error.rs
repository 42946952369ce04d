//! Why a Trojan could not be inserted.

use laocoon_core::{Coded, Setting};
use laocoon_netlist::words::DesignError;

#[derive(Clone, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum InsertError {
    #[error("a size must be from 1 to {most}")]
    SizeOutOfRange { most: usize },
    #[error("the rarity must be above 0, and at most 0.5")]
    RarityOutOfRange,
    #[error("a counter can have at most {most} bits, as the stimulus must fill it")]
    CounterTooWide { most: usize },
    #[error("a state machine can have at most {most} steps")]
    TooManySteps { most: usize },
    #[error("a ring oscillator needs an odd number of stages")]
    EvenRing,
    #[error("this Trojan needs flip-flops, and the host has no clock; choose a combinational trigger and payload")]
    NoClock,
    #[error("the host has only {found} {what}, and this Trojan needs {needed}")]
    TooFew { what: String, found: usize, needed: usize },
    #[error(
        "every trigger that was tried also fires on random inputs; set {} to accept one, or choose another trigger",
        Setting("size")
    )]
    NotSilent,
    #[error(
        "no stimulus was found that fires such a trigger; try a smaller {} or a larger {}",
        Setting("size"),
        Setting("rarity")
    )]
    CannotFire,
    #[error("no place was found where this payload changes an output")]
    NoEffect,
    #[error(
        "the host has the opaque cell `{cell}`, so no stimulus could be shown to work; describe it with {}",
        Setting("lib")
    )]
    OpaqueCell { cell: String },
    #[error(
        "no Verilog module of the host has the signals that such a Trojan needs; choose another trigger or payload"
    )]
    NoPlace,
    #[error("this payload would break the design at once if it were always on; choose another trigger")]
    PayloadNeedsTrigger,
    #[error("{0}")]
    Design(DesignError),
}

impl Coded for InsertError {
    fn code(&self) -> &'static str {
        self.into()
    }
}

/// The first `needed` of `items`.
pub(crate) fn first<'a, T>(items: &'a [T], needed: usize, what: &str) -> Result<&'a [T], InsertError> {
    items.get(..needed).ok_or_else(|| InsertError::TooFew { what: what.to_owned(), found: items.len(), needed })
}
