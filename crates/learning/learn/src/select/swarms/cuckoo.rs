//! Cuckoo search (Yang and Deb, 2010): Lévy flights, then some eggs are found and replaced.

use crate::Result;
use rand::Rng;

use super::swarm::{Generator, Swarm, levy};

const STEP: f32 = 0.01;
const DISCOVERY: f64 = 0.25;

pub(super) fn step(swarm: &mut Swarm, rng: &mut Generator) -> Result<()> {
    swarm.move_all(|swarm, nest| swarm.moved(nest, |_, own, best| own + STEP * levy(rng) * (own - best)), true)?;
    let rebuild = |swarm: &Swarm, nest| {
        let one = swarm.any_agent(rng);
        let other = swarm.any_agent(rng);
        let size = rng.random::<f32>();
        swarm.moved(
            nest,
            |column, own, _| if rng.random_bool(DISCOVERY) { own + size * (one[column] - other[column]) } else { own },
        )
    };
    swarm.move_all(rebuild, true)
}
