//! What a host was seen to do on random inputs.

use itertools::Itertools;
use laocoon_logic::{LANES, Lanes, Simulator, Stimulus};
use rand::Rng as _;
use rand::seq::SliceRandom;

use crate::builder::Rng;
use crate::builder::Signal;
use crate::host::Host;
use crate::search;

const WATCHED_CYCLES: usize = 64;

/// Some signals over a random run: a sample is a cycle and a lane.
pub(super) struct Recording {
    inputs: Vec<Vec<Lanes>>,
    /// For each signal, its value in each cycle of normal operation, then with every input random.
    pub values: Vec<Vec<Lanes>>,
    /// The cycles of normal operation after the reset. One quiet cycle always comes first.
    pub usable: std::ops::Range<usize>,
}

impl Recording {
    pub fn new(host: &Host, signals: &[Signal], rng: &mut Rng) -> Self {
        let mut this = Self { inputs: Vec::new(), values: vec![Vec::new(); signals.len()], usable: 1..WATCHED_CYCLES };
        for normal_operation in [true, false] {
            let mut simulator = Simulator::new(&host.circuit);
            let mut inputs = search::random_inputs(&host.circuit, normal_operation, rng);
            this.usable.start += inputs.reset_cycles();
            for _ in 0..WATCHED_CYCLES {
                this.inputs.push(inputs.next_cycle().to_vec());
                simulator.apply(&this.inputs[this.inputs.len() - 1]);
                for (values, signal) in this.values.iter_mut().zip(signals) {
                    values.push(simulator.net(signal.net) ^ Lanes::splat(signal.inverted));
                }
                simulator.tick();
            }
        }
        this
    }

    pub fn any_sample(&self, rng: &mut Rng) -> (usize, usize) {
        (rng.random_range(self.usable.clone()), rng.random_range(0..LANES))
    }

    pub fn true_in(&self, (cycle, lane): (usize, usize)) -> Vec<usize> {
        self.values.iter().positions(|values| values[cycle].get(lane)).collect()
    }

    pub fn stimulus(&self, (cycle, lane): (usize, usize)) -> Stimulus {
        let mut stimulus = Stimulus::default();
        self.inputs[..=cycle].iter().for_each(|inputs| stimulus.push_lane(inputs, lane));
        stimulus
    }

    /// Takes signals from `candidates`, each the best of a few at making the conjunction rarer, until `enough` says
    /// so of their number and their joint probability.
    pub fn conjoin(
        &self,
        mut candidates: Vec<usize>,
        enough: impl Fn(usize, f64) -> bool,
        rng: &mut Rng,
    ) -> Option<Vec<usize>> {
        let mut chosen = Vec::new();
        let mut joint = vec![Lanes::ONE; self.inputs.len()];
        loop {
            let with =
                |candidate: usize| joint.iter().zip(&self.values[candidate]).map(|(&joint, &value)| joint & value);
            let count = |candidate| with(candidate).map(Lanes::count).sum::<u64>();
            let (few, _) = candidates.partial_shuffle(rng, 1 + 3 * chosen.len());
            let best = *few.iter().min_by_key(|&&candidate| count(candidate))?;
            let probability = count(best) as f64 / (LANES * joint.len()) as f64;
            joint = with(best).collect();
            candidates.retain(|&candidate| candidate != best);
            chosen.push(best);
            if enough(chosen.len(), probability) {
                return Some(chosen);
            }
        }
    }
}
