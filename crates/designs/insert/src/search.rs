//! Simulation in the service of insertion: finding stimuli, and trying triggers on random inputs.

use itertools::Itertools;
use laocoon_logic::{Circuit, LANES, Lanes, RandomInputs, RandomRun, Simulator, Stimulus};
use laocoon_netlist::{NetId, Netlist};
use rand::Rng as _;

use crate::builder::Rng;
use crate::host::Host;

/// How far a search looks ahead, in every lane.
pub(crate) const WINDOW: usize = 96;
const SILENT_CYCLES: usize = 1024;
/// Half in normal operation, and half with resets and scan enables random too.
pub(crate) const RANDOM_CYCLES: u64 = (2 * LANES * SILENT_CYCLES) as u64;

pub(crate) fn random_inputs(circuit: &Circuit, normal_operation: bool, rng: &mut Rng) -> RandomInputs {
    RandomInputs::new(circuit, &RandomRun { normal_operation, seed: rng.random(), ..RandomRun::default() }, 0)
}

/// In how many of [`RANDOM_CYCLES`] the net is 1, from power-up on. Past `enough`, the rest are estimated.
pub(crate) fn random_firings(circuit: &Circuit, net: NetId, seeds: [u64; 2], enough: u64) -> u64 {
    let count = |normal_operation, seed| {
        let run = RandomRun { normal_operation, seed, ..RandomRun::default() };
        let mut simulator = Simulator::new(circuit);
        let mut inputs = RandomInputs::new(circuit, &run, 0);
        let mut firings = 0;
        for cycles in 1..=SILENT_CYCLES {
            simulator.apply(inputs.next_cycle());
            firings += simulator.net(net).count();
            if firings > enough {
                return firings * SILENT_CYCLES as u64 / cycles as u64;
            }
            simulator.tick();
        }
        firings
    };
    let (normal, free) = rayon::join(|| count(true, seeds[0]), || count(false, seeds[1]));
    normal + free
}

/// The stimulus, with random cycles after it.
pub(crate) fn run_on(circuit: &Circuit, stimulus: &Stimulus, rng: &mut Rng) -> Stimulus {
    let mut longer = stimulus.clone();
    let mut inputs = random_inputs(circuit, true, rng).without_reset();
    for _ in 0..32 {
        longer.push_lane(inputs.next_cycle(), 0);
    }
    longer
}

/// The reset, and a few random cycles.
pub(crate) fn opening(circuit: &Circuit, rng: &mut Rng) -> Stimulus {
    let mut stimulus = Stimulus::default();
    let mut inputs = random_inputs(circuit, true, rng);
    for _ in 0..inputs.reset_cycles() + 2 {
        stimulus.push_lane(inputs.next_cycle(), 0);
    }
    stimulus
}

/// Runs random inputs until `step` finds its goal in some lane, and appends that lane's inputs.
fn extend(
    stimulus: &mut Stimulus,
    inputs: &mut RandomInputs,
    window: usize,
    mut step: impl FnMut(&[Lanes]) -> Lanes,
) -> Option<usize> {
    let mut tried = Vec::new();
    let lane = (0..window).find_map(|_| {
        tried.push(inputs.next_cycle().to_vec());
        step(&tried[tried.len() - 1]).first()
    })?;
    for cycle in tried.iter() {
        stimulus.push_lane(cycle, lane);
    }
    Some(lane)
}

/// A stimulus in which `event` is 1 at least this often. From each occurrence, every lane searches `window`
/// cycles for the next.
pub(crate) fn repeat_event(
    circuit: &Circuit,
    event: NetId,
    times: usize,
    window: usize,
    rng: &mut Rng,
) -> Option<Stimulus> {
    let mut stimulus = opening(circuit, rng);
    let mut simulator = stimulus.replay(circuit, |_| {});
    let mut inputs = random_inputs(circuit, true, rng).without_reset();
    for _ in 0..times {
        let lane = extend(&mut stimulus, &mut inputs, window, |values| {
            simulator.apply(values);
            let found = simulator.net(event);
            simulator.tick();
            found
        })?;
        simulator.spread(lane);
    }
    Some(stimulus)
}

/// The host's response to a stimulus, for infected copies to be compared with.
pub(crate) struct Reference<'a> {
    stimulus: &'a Stimulus,
    outputs: Vec<Vec<bool>>,
    after: Simulator<'a>,
}

fn respond<'a>(netlist: &Netlist, circuit: &'a Circuit, stimulus: &Stimulus) -> (Vec<Vec<bool>>, Simulator<'a>) {
    let mut outputs = Vec::new();
    let after = stimulus
        .replay(circuit, |simulator| outputs.push(netlist.outputs().map(|net| simulator.net(net).get(0)).collect()));
    (outputs, after)
}

impl<'a> Reference<'a> {
    pub fn new(host: &'a Host, stimulus: &'a Stimulus) -> Self {
        let (outputs, after) = respond(host.netlist(), &host.circuit, stimulus);
        Self { stimulus, outputs, after }
    }

    /// The stimulus, extended until an output of the infected design differs; and the cycle in which it first does.
    pub fn expose(&self, host: &Host, infected: &Netlist, rng: &mut Rng) -> Option<(Stimulus, usize)> {
        let circuit = host.circuit_of(infected);
        let mut stimulus = self.stimulus.clone();
        let (outputs, mut theirs) = respond(infected, &circuit, &stimulus);
        if let Some(cycle) = outputs.iter().zip(&self.outputs).position(|(theirs, ours)| theirs != ours) {
            return Some((stimulus, cycle));
        }
        let mut ours = self.after.clone();
        let pairs = host.netlist().outputs().zip(infected.outputs()).collect_vec();
        let mut inputs = random_inputs(&circuit, true, rng).without_reset();
        extend(&mut stimulus, &mut inputs, WINDOW, |values| {
            [&mut ours, &mut theirs].into_iter().for_each(|simulator| simulator.apply(values));
            let differs =
                pairs.iter().fold(Lanes::ZERO, |any, &(our, their)| any | (ours.net(our) ^ theirs.net(their)));
            [&mut ours, &mut theirs].into_iter().for_each(Simulator::tick);
            differs
        })?;
        let cycle = stimulus.cycles.len() - 1;
        Some((stimulus, cycle))
    }
}
