//! The bat algorithm (Yang, 2010): a bat that finds prey grows quieter and pulses faster.

use crate::Result;
use itertools::Itertools;
use rand::Rng;

use super::swarm::{Generator, Swarm};

const HIGHEST_FREQUENCY: f32 = 2.0;
/// The factor on loudness, and the rate at which pulses speed up.
const COOLING: f32 = 0.9;
/// A walk near the best position, as a share of the mean loudness.
const WALK: f32 = 0.1;

struct Bat {
    velocity: Vec<f32>,
    loudness: f32,
    pulse_rate: f32,
    top_pulse_rate: f32,
}

pub(super) struct Bats(Vec<Bat>);

impl Bats {
    pub fn new(swarm: &Swarm, rng: &mut Generator) -> Self {
        let bat = |_| {
            let loudness = rng.random_range(1.0..2.0);
            let pulse_rate = rng.random();
            Bat { velocity: vec![0.0; swarm.evaluator.columns], loudness, pulse_rate, top_pulse_rate: pulse_rate }
        };
        Self(swarm.agents.iter().map(bat).collect())
    }

    pub fn step(&mut self, swarm: &mut Swarm, rng: &mut Generator) -> Result<()> {
        let walk = WALK * self.0.iter().map(|bat| bat.loudness).sum::<f32>() / self.0.len() as f32;
        let fly = |(number, bat): (usize, &mut Bat)| {
            let frequency = rng.random_range(0.0..HIGHEST_FREQUENCY);
            let walks = rng.random::<f32>() > bat.pulse_rate;
            let position = swarm.moved(number, |column, own, best| {
                bat.velocity[column] += (own - best) * frequency;
                if walks { best + walk * rng.random_range(-1.0..1.0) } else { own + bat.velocity[column] }
            });
            (number, position)
        };
        let moves = self.0.iter_mut().enumerate().map(fly).collect_vec();
        let moved = swarm.try_moves(moves, |bat, new, old| new < old && rng.random::<f32>() < self.0[bat].loudness)?;
        for (bat, _) in self.0.iter_mut().zip(moved).filter(|(_, moved)| *moved) {
            bat.loudness *= COOLING;
            bat.pulse_rate = bat.top_pulse_rate * (1.0 - (-COOLING * (swarm.iteration + 1) as f32).exp());
        }
        Ok(())
    }
}
