//! Triggers. Each is built around something that the host was seen to do, so a stimulus for it always exists.

mod basic;
mod builder;
mod patterns;
mod recording;
mod stateful;

use laocoon_logic::Stimulus;
use laocoon_netlist::NetId;
use rand::Rng as _;

use self::builder::TriggerBuilder;
use crate::builder::{NetlistBuilder, Rng, Signal};
use crate::error::InsertError;
use crate::host::Host;
use crate::search;
use crate::settings::{Settings, Trigger};

/// To compare noisy triggers by.
const ENOUGH_FIRINGS: u64 = 64;

/// A host with a trigger and no payload.
pub(crate) struct Armed {
    pub kind: Trigger,
    pub builder: NetlistBuilder,
    pub fire: NetId,
    pub taps: Vec<NetId>,
    /// It ends with the first cycle in which `fire` is 1.
    pub stimulus: Stimulus,
    /// An estimate, where there are many.
    pub random_firings: u64,
    trial_seeds: [u64; 2],
}

/// Later attempts make larger triggers from commoner nets. `None` if no stimulus was found for this one.
pub(crate) fn arm(
    host: &Host,
    kind: Trigger,
    settings: &Settings,
    attempt: usize,
    rng: &mut Rng,
) -> Result<Option<Armed>, InsertError> {
    let mut trigger = TriggerBuilder { host, settings, attempt, builder: host.builder.clone(), taps: Vec::new(), rng };
    let built = match kind {
        Trigger::RareNets => trigger.rare_nets()?,
        Trigger::Comparator => trigger.comparator()?,
        Trigger::Counter => trigger.counter()?,
        Trigger::Sequence => Some(trigger.sequence()?),
        Trigger::AlwaysOn => Some((!Signal::from(NetId::ZERO), search::opening(&host.circuit, trigger.rng))),
        Trigger::StatePattern => Some(trigger.state_pattern()?),
        Trigger::RegisterValue => Some(trigger.register_value()?),
        Trigger::History => Some(trigger.history()?),
        Trigger::Latch => trigger.latch()?,
        Trigger::StateMachine => trigger.state_machine()?,
        Trigger::Timer => Some(trigger.timer()?),
        Trigger::Streak => trigger.streak()?,
        Trigger::Clauses => trigger.clauses()?,
    };
    let Some((fire, mut stimulus)) = built else { return Ok(None) };
    let TriggerBuilder { mut builder, taps, .. } = trigger;
    let fire = builder.net(fire, rng);
    let circuit = host.circuit_of(&builder.netlist);
    let mut levels = Vec::new();
    stimulus.replay(&circuit, |simulator| levels.push(simulator.net(fire).get(0)));
    let Some(cycle) = levels.iter().position(|&fired| fired) else { return Ok(None) };
    stimulus.cycles.truncate(cycle + 1);
    let trial_seeds = [rng.random(), rng.random()];
    let random_firings = search::random_firings(&circuit, fire, trial_seeds, ENOUGH_FIRINGS);
    Ok(Some(Armed { kind, builder, fire, taps, stimulus, random_firings, trial_seeds }))
}

impl Armed {
    pub fn counted_firings(&self, host: &Host) -> u64 {
        match self.random_firings {
            ..=ENOUGH_FIRINGS => self.random_firings,
            _ => search::random_firings(&host.circuit_of(&self.builder.netlist), self.fire, self.trial_seeds, u64::MAX),
        }
    }
}
