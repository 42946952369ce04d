//! One list of kinds for `insert`, which learns only from the design whether it is a netlist or RTL.

use itertools::Itertools;
use laocoon_insert::rtl::{RtlPayload, RtlTrigger};
use laocoon_insert::{Payload, Trigger};

use crate::choice::Choice;
use crate::error::{Refusal, Result};

/// What one name means in a netlist, and in RTL. [`Choice::by_name`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrojanKind<G, R> {
    name: &'static str,
    in_gates: Option<G>,
    in_rtl: Option<R>,
}

pub type TriggerKind = TrojanKind<Trigger, RtlTrigger>;
pub type PayloadKind = TrojanKind<Payload, RtlPayload>;

impl<G: Choice, R: Choice> Choice for TrojanKind<G, R> {
    fn choices() -> Vec<(Self, &'static str, &'static str)> {
        let kind = |name| Self { name, in_gates: G::by_name(name).ok(), in_rtl: R::by_name(name).ok() };
        G::names().into_iter().chain(R::names()).unique().map(|name| (kind(name), name, "")).collect()
    }
}

impl<G, R> TrojanKind<G, R> {
    pub(super) fn in_gates(self) -> Result<G> {
        Ok(self.in_gates.ok_or(Refusal::KindIsForRtl(self.name))?)
    }

    pub(super) fn in_rtl(self) -> Result<R> {
        Ok(self.in_rtl.ok_or(Refusal::KindIsForGates(self.name))?)
    }
}
