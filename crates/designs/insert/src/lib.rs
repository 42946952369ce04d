//! Labelled test designs: a Trojan added to a clean netlist, in its own cells, with a stimulus that fires it.
//!
//! ```
//! use laocoon_insert::{Host, Payload, Settings, Trigger, example_host};
//!
//! let clean = example_host();
//! let settings = Settings { trigger: Some(Trigger::Comparator), payload: Some(Payload::Flip), ..Settings::default() };
//! let trojan = Host::new(&clean).insert(&settings)?;
//! assert_eq!(trojan.netlist.gates().len(), clean.gates().len() + trojan.gates.len());
//! assert_eq!(trojan.facts.random_firings, 0);
//! # Ok::<(), laocoon_insert::InsertError>(())
//! ```

mod error;
mod files;
mod host;
mod palette;
mod payload;
pub mod rtl;
mod search;
mod settings;
mod trigger;
mod workshop;

pub use error::InsertError;
pub use files::TrojanFile;
pub use host::Host;
use itertools::iproduct;
use laocoon_logic::{Controls, Stimulus};
use laocoon_netlist::{GateId, NetId, Netlist, ReadOptions};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde::Serialize;
pub use settings::{Payload, Settings, Trigger, kinds_in};
use trigger::Armed;

type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// Triggers to draw before giving up on one that is silent and can be fired.
const TRIGGER_ATTEMPTS: usize = 16;
/// Payloads to draw for each, before giving up on one whose effect reaches an output.
const PAYLOAD_ATTEMPTS: usize = 24;

/// A small clean design: a timer and an accumulator behind a register bus, in Verilog primitives.
pub const EXAMPLE_HOST: &str = include_str!("example_host.v");

pub fn example_host() -> Netlist {
    Netlist::parse(EXAMPLE_HOST, "example_host.v", &ReadOptions::default()).expect("the example is valid")
}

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

impl Host<'_> {
    /// A kind that the settings leave open is drawn from those that this host can take.
    pub fn insert(&self, settings: &Settings) -> Result<Trojan, InsertError> {
        settings.check()?;
        if let Some((_, cell)) = self.netlist().cells().find(|(_, cell)| cell.opaque.is_some()) {
            return Err(InsertError::OpaqueCell { cell: cell.name.clone() });
        }
        let mut rng = Rng::seed_from_u64(settings.seed);
        let triggers = settings.trigger.map_or(Trigger::RARE.to_vec(), |trigger| vec![trigger]);
        let payloads = settings.payload.map_or(Payload::COMMON.to_vec(), |payload| vec![payload]);
        let mut kinds: Vec<_> = iproduct!(triggers, payloads).collect();
        kinds.shuffle(&mut rng);
        let (mut failure, mut hopeless) = (InsertError::NoClock, Vec::new());
        for (trigger, payload) in kinds {
            let needs_clock = trigger.needs_clock() || payload.needs_clock();
            if needs_clock && self.clock.is_none() || hopeless.contains(&trigger) {
                continue;
            }
            match self.insert_kind(trigger, payload, settings, &mut rng) {
                Ok(trojan) => return Ok(trojan),
                Err(error) => failure = error,
            }
            hopeless.extend(matches!(failure, InsertError::NotSilent | InsertError::CannotFire).then_some(trigger));
        }
        Err(failure)
    }

    fn insert_kind(
        &self,
        trigger: Trigger,
        payload: Payload,
        settings: &Settings,
        rng: &mut Rng,
    ) -> Result<Trojan, InsertError> {
        // A user who sets the size or the rarity may want a trigger that random inputs can hit.
        let may_fire = trigger == Trigger::AlwaysOn || settings.size.is_some() || settings.rarity.is_some();
        let (mut failure, mut noisy) = (InsertError::CannotFire, Vec::new());
        for attempt in 0..if trigger == Trigger::AlwaysOn { 1 } else { TRIGGER_ATTEMPTS } {
            let Some(armed) = trigger::arm(self, trigger, settings, attempt, rng)? else { continue };
            if armed.random_firings > 0 {
                failure = InsertError::NotSilent;
                noisy.extend(may_fire.then_some(armed));
            } else if let Some(trojan) = self.load(&armed, payload, settings, rng)? {
                return Ok(trojan);
            } else {
                failure = InsertError::NoEffect;
            }
        }
        noisy.sort_by_key(|armed| armed.random_firings);
        for armed in &noisy {
            match self.load(armed, payload, settings, rng)? {
                Some(trojan) => return Ok(trojan),
                None => failure = InsertError::NoEffect,
            }
        }
        Err(failure)
    }

    /// Adds a payload to a trigger; `None` if no choice of targets made an output differ.
    fn load(
        &self,
        armed: &Armed,
        payload: Payload,
        settings: &Settings,
        rng: &mut Rng,
    ) -> Result<Option<Trojan>, InsertError> {
        let reference = search::Reference::new(self, &armed.stimulus);
        let victims = payload::victims(self, &armed.taps);
        for attempt in 0..PAYLOAD_ATTEMPTS {
            let mut workshop = armed.workshop.clone();
            let site = payload::Site {
                host: self,
                victims: &victims,
                fire: armed.fire,
                taps: &armed.taps,
                always_on: armed.kind == Trigger::AlwaysOn,
                attempt,
            };
            let Some(planted) = site.plant(&mut workshop, payload, settings.payload_size, rng)? else { continue };
            let netlist = workshop.netlist;
            let (stimulus, output_differs_at_cycle) = match payload {
                Payload::RingOscillator => (armed.stimulus.clone(), None),
                Payload::MaskedLoad => (search::run_on(&self.circuit, &armed.stimulus, rng), None),
                _ => match reference.expose(self, &netlist, rng) {
                    Some((stimulus, cycle)) => (stimulus, Some(cycle)),
                    None => continue,
                },
            };
            let (host_gates, armed_gates) = (self.netlist().gates().len(), armed.workshop.netlist.gates().len());
            let paths = |nets: &[NetId]| nets.iter().map(|&net| self.netlist().net_path(net)).collect();
            let facts = Facts {
                trigger: armed.kind,
                payload,
                seed: settings.seed,
                trigger_gates: armed_gates - host_gates,
                payload_gates: netlist.gates().len() - armed_gates,
                taps: paths(&armed.taps),
                targets: paths(&planted.targets),
                fires_at_cycle: armed.stimulus.cycles.len() - 1,
                output_differs_at_cycle,
                random_firings: armed.counted_firings(self),
                random_cycles: search::RANDOM_CYCLES,
            };
            let (gates, controls) = (netlist.gates().skip(host_gates).collect(), self.circuit.controls().clone());
            return Ok(Some(Trojan {
                netlist,
                gates,
                trigger_net: armed.fire,
                oscillator: planted.oscillator,
                stimulus,
                controls,
                facts,
            }));
        }
        Ok(None)
    }
}
