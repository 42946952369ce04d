//! What insertion returns.

use laocoon_logic::{Controls, Stimulus};
use laocoon_netlist::{GateId, NetId, Netlist};
use serde::Serialize;

use crate::settings::{Payload, Trigger};

/// An infected design. It keeps its host's ports, and the ids of its host's gates and nets.
#[derive(Clone, Debug)]
pub struct Trojan {
    pub netlist: Netlist,
    /// The gates that were added: the trigger's, then the payload's.
    pub gates: Vec<GateId>,
    /// It is 1 while the payload acts.
    pub trigger_net: NetId,
    /// A net of the ring, if the payload is one.
    pub oscillator: Option<NetId>,
    pub stimulus: Stimulus,
    /// Those of the host.
    pub controls: Controls,
    pub facts: Facts,
}

/// What was built, and what simulation showed of it. Cycles count from 0.
#[derive(Clone, Debug, Serialize)]
pub struct Facts {
    pub trigger: Trigger,
    pub payload: Payload,
    pub seed: u64,
    pub trigger_gates: usize,
    pub payload_gates: usize,
    /// The host's nets that the trigger reads.
    pub taps: Vec<String>,
    /// The host's nets that the payload changes or leaks.
    pub targets: Vec<String>,
    pub fires_at_cycle: usize,
    /// `None` for a payload that only draws power.
    pub output_differs_at_cycle: Option<usize>,
    /// Of `random_cycles` simulated on random inputs, those in which the trigger was on.
    pub random_firings: u64,
    pub random_cycles: u64,
}
