//! Draws triggers and payloads until a pair is silent on random inputs, can be fired and has an effect.

use itertools::iproduct;
use laocoon_netlist::NetId;
use rand::SeedableRng;
use rand::seq::SliceRandom;

use crate::builder::Rng;
use crate::error::InsertError;
use crate::host::Host;
use crate::settings::{Payload, Settings, Trigger};
use crate::trigger::{self, Armed};
use crate::trojan::{Facts, Trojan};
use crate::{payload, search};

/// Triggers to draw before giving up on one that is silent and can be fired.
const TRIGGER_ATTEMPTS: usize = 16;
/// Payloads to draw for each, before giving up on one whose effect reaches an output.
const PAYLOAD_ATTEMPTS: usize = 24;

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
        let mut failure = InsertError::NoClock;
        let mut hopeless = Vec::new();
        for (trigger, payload) in kinds {
            let needs_clock = trigger.needs_clock() || payload.needs_clock();
            if needs_clock && self.clock.is_none() || hopeless.contains(&trigger) {
                continue;
            }
            match self.insert_kind(trigger, payload, settings, &mut rng) {
                Ok(trojan) => return Ok(trojan),
                Err(error) => failure = error,
            }
            if matches!(failure, InsertError::NotSilent | InsertError::CannotFire) {
                hopeless.push(trigger);
            }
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
        let mut failure = InsertError::CannotFire;
        let mut noisy = Vec::new();
        for attempt in 0..if trigger == Trigger::AlwaysOn { 1 } else { TRIGGER_ATTEMPTS } {
            let Some(armed) = trigger::arm(self, trigger, settings, attempt, rng)? else { continue };
            if armed.random_firings > 0 {
                failure = InsertError::NotSilent;
                if may_fire {
                    noisy.push(armed);
                }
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
            let mut builder = armed.builder.clone();
            let site = payload::Site {
                host: self,
                victims: &victims,
                fire: armed.fire,
                taps: &armed.taps,
                always_on: armed.kind == Trigger::AlwaysOn,
                attempt,
            };
            let Some(added) = site.add_payload(&mut builder, payload, settings.payload_size, rng)? else { continue };
            let netlist = builder.netlist;
            let (stimulus, output_differs_at_cycle) = match payload {
                Payload::RingOscillator => (armed.stimulus.clone(), None),
                Payload::MaskedLoad => (search::run_on(&self.circuit, &armed.stimulus, rng), None),
                _ => match reference.expose(self, &netlist, rng) {
                    Some((stimulus, cycle)) => (stimulus, Some(cycle)),
                    None => continue,
                },
            };
            let host_gates = self.netlist().gates().len();
            let armed_gates = armed.builder.netlist.gates().len();
            let paths = |nets: &[NetId]| nets.iter().map(|&net| self.netlist().net_path(net)).collect();
            let facts = Facts {
                trigger: armed.kind,
                payload,
                seed: settings.seed,
                trigger_gates: armed_gates - host_gates,
                payload_gates: netlist.gates().len() - armed_gates,
                taps: paths(&armed.taps),
                targets: paths(&added.targets),
                fires_at_cycle: armed.stimulus.cycles.len() - 1,
                output_differs_at_cycle,
                random_firings: armed.counted_firings(self),
                random_cycles: search::RANDOM_CYCLES,
            };
            let gates = netlist.gates().skip(host_gates).collect();
            let controls = self.circuit.controls().clone();
            return Ok(Some(Trojan {
                netlist,
                gates,
                trigger_net: armed.fire,
                oscillator: added.oscillator,
                stimulus,
                controls,
                facts,
            }));
        }
        Ok(None)
    }
}
