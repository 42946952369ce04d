//! Jaya (Rao, 2016): towards the best agent and away from the worst.

use crate::Result;
use rand::Rng;

use super::swarm::{Generator, Swarm};

pub(super) fn step(swarm: &mut Swarm, rng: &mut Generator) -> Result<()> {
    let worst =
        swarm.agents.iter().max_by(|a, b| a.fitness.total_cmp(&b.fitness)).expect("there are agents").position.clone();
    let mut pull = |column: usize, own: f32, best: f32| {
        own + rng.random::<f32>() * (best - own) - rng.random::<f32>() * (worst[column] - own)
    };
    swarm.move_all(|swarm, agent| swarm.moved(agent, &mut pull), true)
}
