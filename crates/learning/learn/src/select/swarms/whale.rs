//! Whale optimisation (Mirjalili and Lewis, 2016), as Mohanraj and Paramasivam (2024) use it: equations 4 to 12.

use std::f32::consts::TAU;

use crate::Result;
use rand::Rng;

use super::swarm::{Generator, Swarm};

pub(super) fn step(swarm: &mut Swarm, rng: &mut Generator) -> Result<()> {
    let reach = 2.0 * (1.0 - swarm.elapsed);
    let swim = |swarm: &Swarm, whale| {
        let a: f32 = reach * rng.random_range(-1.0..1.0);
        let c: f32 = rng.random_range(0.0..2.0);
        let turn: f32 = rng.random_range(-1.0..1.0);
        if rng.random_bool(0.5) {
            let spiral = turn.exp() * (TAU * turn).cos();
            return swarm.moved(whale, |_, own, best| (best - own).abs() * spiral + best);
        }
        let prey = if a.abs() < 1.0 { &swarm.best.position } else { swarm.any_agent(rng) };
        swarm.moved(whale, |column, own, _| prey[column] - a * (c * prey[column] - own).abs())
    };
    swarm.move_all(swim, false)
}
