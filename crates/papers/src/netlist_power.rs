//! A real netlist as a design: each net that changes adds its load, at a time set by its depth in the logic.
//! Delays are not simulated, so there are no glitches.

use std::sync::Arc;

use itertools::Itertools;
use laocoon_logic::{Connectivity, Controls, Lanes, Lit, RandomInputs, RandomRun, Simulator};
use laocoon_netlist::Netlist;
use laocoon_simulate::PlanError;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use laocoon_insert::{Payload, Trojan};
use laocoon_simulate::traces::{Circuit, Design, SLOTS, Stimulus, TrojanState};

/// A gate's own load and that of each pin it drives, and the clock tree's for each stored bit.
const OUTPUT_LOAD: f64 = 1.0;
const PIN_LOAD: f64 = 0.5;
const CLOCK_LOAD: f64 = 1.0;
/// The probe's gain is set so that a host's nets add up to this, which gives pulses like the AES core's.
const HOST_LOAD: f64 = 2400.0;
const MAX_CYCLES: usize = 100_000;

#[derive(Clone)]
pub struct GateLevel {
    circuit: Arc<laocoon_logic::Circuit>,
    /// Each net's value, slot and load.
    nets: Vec<(Lit, usize, f64)>,
    clock_load: f64,
    cycles: usize,
    /// The inputs that fire the Trojan. A clean chip gets them too.
    trigger: Arc<laocoon_logic::Stimulus>,
}

/// A design without and with a Trojan, under the same inputs and the same probe.
pub struct HostAndTrojan {
    pub clean: GateLevel,
    pub infected: GateLevel,
}

/// Each net's depth in gates and its load.
fn depths_and_loads(wiring: &Connectivity) -> Vec<(usize, f64)> {
    let load = |net| OUTPUT_LOAD + PIN_LOAD * wiring.readers(net).len() as f64;
    let mut nets = wiring.netlist().nets().map(|net| (0, load(net))).collect_vec();
    for &net in wiring.order() {
        nets[net.index()].0 = wiring.fan_in(net).map(|input| nets[input.index()].0 + 1).max().unwrap_or(0);
    }
    nets
}

impl HostAndTrojan {
    pub fn new(host: &Netlist, trojan: &Trojan, state: TrojanState, cycles: usize) -> Result<Self, PlanError> {
        if !(2..=MAX_CYCLES).contains(&cycles) {
            return Err(PlanError::Cycles { most: MAX_CYCLES });
        }
        if trojan.facts.payload == Payload::RingOscillator {
            return Err(PlanError::NeedsDelays);
        }
        let own = depths_and_loads(&Connectivity::new(host));
        let deepest = own.iter().map(|(depth, _)| *depth).max().unwrap_or(0);
        let gain = HOST_LOAD / own.iter().map(|(_, load)| load).sum::<f64>();
        let trigger =
            Arc::new(if state == TrojanState::Triggered { trojan.stimulus.clone() } else { Default::default() });
        let design = |netlist: &Netlist, controls: &Controls| {
            let wiring = Connectivity::new(netlist);
            let circuit = laocoon_logic::Circuit::with_controls(laocoon_logic::Logic::new(&wiring), controls.clone());
            let slot = |depth: usize| (1 + depth * (SLOTS - 1) / (deepest + 1)).min(SLOTS - 1);
            let nets = netlist.nets().zip(depths_and_loads(&wiring));
            GateLevel {
                nets: nets.map(|(net, (depth, load))| (circuit.logic().net(net), slot(depth), gain * load)).collect(),
                clock_load: gain * CLOCK_LOAD * circuit.logic().storage().len() as f64,
                circuit: Arc::new(circuit),
                cycles,
                trigger: trigger.clone(),
            }
        };
        let infected = if state == TrojanState::Disabled { host } else { &trojan.netlist };
        Ok(Self { clean: design(host, &trojan.controls), infected: design(infected, &trojan.controls) })
    }
}

impl Design for GateLevel {
    fn cycles(&self) -> usize {
        self.cycles
    }

    fn make(&self, variation: &mut dyn FnMut() -> f64) -> Box<dyn Circuit> {
        let mut die = self.clone();
        die.nets.iter_mut().for_each(|(_, _, load)| *load *= variation());
        Box::new(die)
    }
}

impl Circuit for GateLevel {
    fn switch(&self, stimuli: &[Stimulus], loads: &mut [[f64; SLOTS]]) {
        for triggered in [false, true] {
            let chosen =
                stimuli.iter().positions(|stimulus| triggered == (stimulus.active && !self.trigger.cycles.is_empty()));
            match chosen.fold(0, |lanes, trace| lanes | 1 << trace) {
                0 => {}
                lanes => self.run(stimuli, lanes, triggered, loads),
            }
        }
    }
}

impl GateLevel {
    /// Simulates a trace in each of `lanes`. A trigger ends by the middle of the trace, and random inputs follow.
    fn run(&self, stimuli: &[Stimulus], lanes: u64, triggered: bool, loads: &mut [[f64; SLOTS]]) {
        let mut simulator = Simulator::new(&self.circuit);
        let mut controls = RandomInputs::new(&self.circuit, &RandomRun::default(), 0);
        let script = if triggered { &self.trigger.cycles[..] } else { &[] };
        let unrecorded =
            if triggered { script.len().saturating_sub(self.cycles / 2) } else { controls.reset_cycles() + 1 };
        if triggered {
            controls = controls.without_reset();
        }
        let mut generators =
            stimuli.iter().map(|stimulus| Xoshiro256PlusPlus::seed_from_u64(stimulus.inputs)).collect_vec();
        let mut before = self.nets.iter().map(|(lit, ..)| simulator.lit(*lit).0[0]).collect_vec();
        for cycle in 0..unrecorded + self.cycles {
            let mut inputs = controls.next_cycle().to_vec();
            for (input, value) in inputs.iter_mut().enumerate() {
                if let Some(values) = script.get(cycle) {
                    *value = Lanes::splat(values[input]);
                } else if self.circuit.controls().is_data(input) {
                    value.0[0] =
                        generators.iter_mut().rfold(0, |bits, rng| bits << 1 | u64::from(rng.random::<bool>()));
                }
            }
            simulator.apply(&inputs);
            for (&(lit, slot, load), before) in self.nets.iter().zip(&mut before) {
                let now = simulator.lit(lit).0[0];
                let mut changed = (std::mem::replace(before, now) ^ now) & if cycle < unrecorded { 0 } else { lanes };
                while changed != 0 {
                    loads[changed.trailing_zeros() as usize * self.cycles + cycle - unrecorded][slot] += load;
                    changed &= changed - 1;
                }
            }
            simulator.tick();
        }
        let recorded = loads.chunks_mut(self.cycles).enumerate().filter(|(trace, _)| lanes >> trace & 1 == 1);
        recorded.flat_map(|(_, cycles)| cycles).for_each(|cycle| cycle[0] += self.clock_load);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use laocoon_insert::{Host, Settings, Trigger, example_host};

    #[test]
    fn a_trojan_adds_load_and_more_once_it_fires() {
        let host = example_host();
        // This trigger stays on. A comparator would run the payload for a single cycle.
        let settings =
            Settings { trigger: Some(Trigger::Sequence), payload: Some(Payload::MaskedLoad), ..Settings::default() };
        let trojan = Host::new(&host).insert(&settings).unwrap();
        let stimuli = (0..64).map(|inputs| Stimulus { inputs, history: 0, active: true }).collect_vec();
        let loads = |design: &GateLevel, stimuli: &[Stimulus]| {
            let mut loads = vec![[0.0; SLOTS]; stimuli.len() * 16];
            design.switch(stimuli, &mut loads);
            loads.into_flattened()
        };
        let added = |state| {
            let HostAndTrojan { clean, infected } = HostAndTrojan::new(&host, &trojan, state, 16).unwrap();
            assert_eq!(loads(&infected, &stimuli)[63 * 16 * SLOTS..], loads(&infected, &stimuli[63..]));
            loads(&infected, &stimuli).iter().sum::<f64>() - loads(&clean, &stimuli).iter().sum::<f64>()
        };
        let [disabled, dormant, triggered] = TrojanState::ALL.map(added);
        assert!(disabled == 0.0 && 0.0 < dormant && dormant < triggered, "{disabled} {dormant} {triggered}");
    }
}
