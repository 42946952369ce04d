//! What is put on the inputs: one fixed sequence, or random ones.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::circuit::Circuit;
use super::lanes::Lanes;
use super::simulator::Simulator;

/// Enough for a reset that passes through registers.
const RESET_CYCLES: usize = 3;

/// One input sequence: a row for each cycle, with a value for each of [`Logic::inputs`](crate::Logic::inputs).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stimulus {
    pub cycles: Vec<Vec<bool>>,
}

/// One of [`Logic::storage`](crate::Logic::storage) that is set from outside as a cycle begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Load {
    pub cycle: usize,
    pub bit: usize,
    pub level: bool,
}

impl Stimulus {
    /// Appends one lane of these inputs as a cycle.
    pub fn push_lane(&mut self, inputs: &[Lanes], lane: usize) {
        self.cycles.push(inputs.iter().map(|input| input.get(lane)).collect());
    }

    /// Runs it from power-up in every lane, showing each cycle to `sample`. Returns the state after the last.
    pub fn replay<'a>(&self, circuit: &'a Circuit, sample: impl FnMut(&Simulator)) -> Simulator<'a> {
        self.replay_with_loads(circuit, &[], sample)
    }

    /// As [`Self::replay`], with stored bits set on the way.
    pub fn replay_with_loads<'a>(
        &self,
        circuit: &'a Circuit,
        loads: &[Load],
        mut sample: impl FnMut(&Simulator),
    ) -> Simulator<'a> {
        let mut simulator = Simulator::new(circuit);
        for (number, cycle) in self.cycles.iter().enumerate() {
            for load in loads.iter().filter(|load| load.cycle == number) {
                simulator.load(load.bit, load.level);
            }
            simulator.apply(&cycle.iter().map(|&value| Lanes::splat(value)).collect::<Vec<_>>());
            sample(&simulator);
            simulator.tick();
        }
        simulator
    }
}

/// A simulation on random inputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RandomRun {
    /// Each batch is [`LANES`](super::LANES) sequences from power-up.
    pub batches: usize,
    /// The cycles of each sequence that are sampled. The reset cycles come before them.
    pub cycles: usize,
    /// The chance that an input changes in a cycle. At 0.5 its values are independent.
    pub toggle_rate: f64,
    /// Resets the design and then holds resets and scan enables off. Otherwise they are random too.
    pub normal_operation: bool,
    pub seed: u64,
}

impl Default for RandomRun {
    fn default() -> Self {
        Self { batches: 2, cycles: 128, toggle_rate: 0.5, normal_operation: true, seed: 0 }
    }
}

/// The inputs of one batch of a [`RandomRun`], cycle after cycle.
pub struct RandomInputs {
    rng: Xoshiro256PlusPlus,
    toggle_rate: f64,
    values: Vec<Lanes>,
    /// Each held input, with its level during reset and after it.
    held: Vec<(usize, [bool; 2])>,
    resetting: usize,
}

impl RandomInputs {
    pub fn new(circuit: &Circuit, run: &RandomRun, batch: usize) -> Self {
        let mut rng =
            Xoshiro256PlusPlus::seed_from_u64(run.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(batch as u64));
        let values = circuit.logic.inputs().iter().map(|_| Lanes::random(&mut rng, 0.5)).collect();
        let controls = &circuit.controls;
        let is_reset = |input| controls.resets.iter().any(|reset| reset.input == input);
        let mut held = Vec::new();
        if run.normal_operation {
            held.extend(controls.held().map(|(input, level)| (input, [level ^ is_reset(input), level])));
        }
        held.extend(controls.clocks.iter().map(|clock| (clock.input, [false; 2])));
        let resetting = if run.normal_operation && !controls.resets.is_empty() { RESET_CYCLES } else { 0 };
        Self { rng, toggle_rate: run.toggle_rate, values, held, resetting }
    }

    /// How many of the coming cycles assert the resets.
    pub fn reset_cycles(&self) -> usize {
        self.resetting
    }

    /// For a design that is already running.
    pub fn without_reset(self) -> Self {
        Self { resetting: 0, ..self }
    }

    pub fn next_cycle(&mut self) -> &[Lanes] {
        for value in &mut self.values {
            *value = *value ^ Lanes::random(&mut self.rng, self.toggle_rate);
        }
        for &(input, levels) in &self.held {
            self.values[input] = Lanes::splat(levels[usize::from(self.resetting == 0)]);
        }
        self.resetting = self.resetting.saturating_sub(1);
        &self.values
    }
}
