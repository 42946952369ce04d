//! Whale optimisation (Mirjalili and Lewis, 2016), as Mohanraj and Paramasivam (2024) use it: equations 4 to 12.

use std::f32::consts::TAU;

use crate::Result;
use rand::Rng;

use super::swarm::{Generator, Swarm};

pub(super) fn step(swarm: &mut Swarm, rng: &mut Generator) -> Result<()> {
    let reach = 2.0 * (1.0 - swarm.elapsed);
    let swim = |swarm: &Swarm, whale| {
        if rng.random_bool(0.5) {
            let turn: f32 = rng.random_range(-1.0..1.0);
            let spiral = turn.exp() * (TAU * turn).cos();
            return swarm.moved(whale, |_, own, best| (best - own).abs() * spiral + best);
        }
        let other = swarm.any_agent(rng);
        // A and C are vectors, so each column closes in on the best agent, or explores, by a draw of its own.
        swarm.moved(whale, |column, own, best| {
            let a = reach * (2.0 * rng.random::<f32>() - 1.0);
            let c = 2.0 * rng.random::<f32>();
            let prey = if a.abs() < 1.0 { best } else { other[column] };
            prey - a * (c * prey - own).abs()
        })
    };
    swarm.move_all(swim, false)
}
