//! Statistics of a random run: how often each net is 1, how often it changes, and how much switches in each cycle.

use laocoon_core::vectorised;
use rayon::prelude::*;

use super::circuit::Circuit;
use super::lanes::{LANES, Lanes};
use super::simulator::Simulator;
use super::stimulus::{RandomInputs, RandomRun};
use crate::logic::Logic;
use crate::node::Lit;
use laocoon_netlist::NetId;

/// Fewer batches run at once where their values would take more memory than this.
const WORKING_BYTES: usize = 1 << 30;

impl Circuit {
    /// Runs one batch, and shows `sample` each cycle after the reset.
    pub fn run_batch(&self, run: &RandomRun, batch: usize, mut sample: impl FnMut(&Simulator)) {
        let mut simulator = Simulator::new(self);
        let mut inputs = RandomInputs::new(self, run, batch);
        let skipped = inputs.reset_cycles();
        for cycle in 0..skipped + run.cycles {
            simulator.apply(inputs.next_cycle());
            if cycle >= skipped {
                sample(&simulator);
            }
            simulator.tick();
        }
    }

    /// The batch numbers, spread over the threads.
    pub fn batches(&self, run: &RandomRun) -> impl IndexedParallelIterator<Item = usize> + use<> {
        let at_once = (WORKING_BYTES / (3 * size_of::<Lanes>() * self.logic.nodes().len())).max(1);
        (0..run.batches).into_par_iter().with_min_len(run.batches.div_ceil(at_once).max(1))
    }

    pub fn activity(&self, run: &RandomRun) -> Activity<'_> {
        let add_batch = |counts: Option<Vec<Counts>>, batch| {
            let mut counts = counts.unwrap_or_else(|| vec![Counts::default(); self.logic.nodes().len()]);
            let mut before = Vec::new();
            self.run_batch(run, batch, |simulator| {
                if before.is_empty() {
                    before = simulator.nodes().to_vec();
                } else {
                    simulator.pulses().for_each(|(node, pulse)| counts[node].toggles += 2 * pulse.count());
                }
                vectorised(
                    #[inline(always)]
                    || {
                        for ((counts, before), &now) in counts.iter_mut().zip(&mut before).zip(simulator.nodes()) {
                            // Left alone, the compiler vectorises across nodes with gathers, at under half the speed.
                            std::hint::black_box(());
                            counts.ones += now.count();
                            counts.toggles += (now ^ std::mem::replace(before, now)).count();
                        }
                    },
                );
            });
            Some(counts)
        };
        let merge = |mut total: Vec<Counts>, part: Vec<Counts>| {
            total.iter_mut().zip(part).for_each(|(total, part)| {
                *total = Counts { ones: total.ones + part.ones, toggles: total.toggles + part.toggles }
            });
            total
        };
        let counts = self.batches(run).fold(|| None, add_batch).flatten().reduce_with(merge);
        let sequences = (run.batches * LANES) as u64;
        Activity {
            logic: &self.logic,
            counts: counts.unwrap_or_else(|| vec![Counts::default(); self.logic.nodes().len()]),
            clock_tree: &self.program.clock_tree,
            samples: sequences * run.cycles as u64,
            steps: sequences * run.cycles.saturating_sub(1) as u64,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Counts {
    ones: u64,
    toggles: u64,
}

/// What every net did over a [`RandomRun`].
pub struct Activity<'a> {
    logic: &'a Logic,
    counts: Vec<Counts>,
    clock_tree: &'a [usize],
    samples: u64,
    steps: u64,
}

impl Activity<'_> {
    /// Sequences times cycles.
    pub fn samples(&self) -> u64 {
        self.samples
    }

    /// The samples in which a literal was true. Clocks are sampled low.
    pub fn ones(&self, lit: Lit) -> u64 {
        let ones = self.counts[lit.node()].ones;
        if lit.is_inverted() { self.samples - ones } else { ones }
    }

    /// The share of samples in which the net was 1.
    pub fn probability(&self, net: NetId) -> f64 {
        self.ones(self.logic.net(net)) as f64 / self.samples.max(1) as f64
    }

    /// The share of time for which the net was 1. It differs from [`Self::probability`] on clocks alone.
    pub fn duty(&self, net: NetId) -> f64 {
        let sampled = self.probability(net);
        let pulsed = if self.is_clock(net) { self.toggle_rate(net) / 4.0 } else { 0.0 };
        (if sampled < 0.5 { sampled + pulsed } else { sampled - pulsed }).clamp(0.0, 1.0)
    }

    /// Changes per cycle, with no glitches: 2 for a free-running clock.
    pub fn toggle_rate(&self, net: NetId) -> f64 {
        self.counts[self.logic.net(net).node()].toggles as f64 / self.steps.max(1) as f64
    }

    pub fn is_clock(&self, net: NetId) -> bool {
        self.clock_tree.binary_search(&self.logic.net(net).node()).is_ok()
    }
}

/// Adds up the weights of the nets that change from one cycle to the next: the makings of a power trace.
#[derive(Clone)]
pub struct Switching {
    /// One for each node.
    weights: Vec<f32>,
    before: Vec<Lanes>,
}

impl Switching {
    /// A net's weight could be its capacitance, or 1 to count changes.
    pub fn new(circuit: &Circuit, weights: impl IntoIterator<Item = (NetId, f32)>) -> Self {
        let mut by_node = vec![0.0; circuit.logic.nodes().len()];
        weights.into_iter().for_each(|(net, weight)| by_node[circuit.logic.net(net).node()] += weight);
        Self { weights: by_node, before: Vec::new() }
    }

    /// For each lane, what has switched since the last call, clock pulses included; zeros the first time.
    /// Call it once a cycle, after [`Simulator::apply`].
    pub fn measure(&mut self, simulator: &Simulator) -> [f32; LANES] {
        let mut sums = [0.0; LANES];
        if self.before.is_empty() {
            self.before = simulator.nodes().to_vec();
            return sums;
        }
        let mut changed = [Lanes::ZERO; BLOCK];
        vectorised(
            #[inline(always)]
            || {
                let blocks = self.weights.chunks(BLOCK).zip(self.before.chunks_mut(BLOCK));
                for ((weights, before), now) in blocks.zip(simulator.nodes().chunks(BLOCK)) {
                    for ((changed, before), &now) in changed.iter_mut().zip(before).zip(now) {
                        *changed = now ^ std::mem::replace(before, now);
                    }
                    add_weights(&mut sums, &changed, weights);
                }
                for (node, pulse) in simulator.pulses() {
                    add_weights(&mut sums, &[pulse], &[2.0 * self.weights[node]]);
                }
            },
        );
        sums
    }
}

/// Nodes whose changes fit in the first-level cache.
const BLOCK: usize = 128;

/// One word of lanes at a time, so that its sums stay in registers.
#[inline(always)]
fn add_weights(sums: &mut [f32; LANES], changed: &[Lanes], weights: &[f32]) {
    for (word, sums) in sums.as_chunks_mut::<64>().0.iter_mut().enumerate() {
        let mut halves = [[0.0f32; 32]; 2];
        for (changed, weight) in changed.iter().zip(weights) {
            add_weight(&mut halves[0], changed.0[word] as u32, *weight);
            add_weight(&mut halves[1], (changed.0[word] >> 32) as u32, *weight);
        }
        sums.iter_mut().zip(halves.as_flattened()).for_each(|(sum, part)| *sum += part);
    }
}

#[inline(always)]
fn add_weight(sums: &mut [f32; 32], lanes: u32, weight: f32) {
    for (lane, sum) in sums.iter_mut().enumerate() {
        *sum += if lanes & (1 << lane) != 0 { weight } else { 0.0 };
    }
}
