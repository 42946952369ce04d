//! Harris hawks optimisation (Heidari and others, 2019): hawks perch while the prey has energy, and besiege
//! it as it tires. A dive is kept only if it is better, and gets a second try with a Lévy flight.

use crate::Result;
use itertools::Itertools;
use rand::Rng;

use super::swarm::{Generator, Swarm, levy};

const FLIGHT: f32 = 0.01;

pub(super) fn step(swarm: &mut Swarm, rng: &mut Generator) -> Result<()> {
    let count = swarm.agents.len();
    let middle = swarm
        .moved(0, |column, _, _| swarm.agents.iter().map(|hawk| hawk.position[column]).sum::<f32>() / count as f32);
    let mut dives = vec![None; count];
    let hunt = |hawk: usize| {
        let energy: f32 = 2.0 * (1.0 - swarm.elapsed) * rng.random_range(-1.0..1.0);
        let jump: f32 = rng.random_range(0.0..2.0);
        let [one, other]: [f32; 2] = rng.random();
        let heads: bool = rng.random();
        let soft = energy.abs() >= 0.5;
        let perch = swarm.any_agent(rng);
        let position = swarm.moved(hawk, |column, own, prey| match (energy.abs() >= 1.0, heads, soft) {
            (true, true, _) => perch[column] - one * (perch[column] - 2.0 * other * own).abs(),
            (true, false, _) => prey - middle[column] - one * other,
            (false, true, true) => prey - own - energy * (jump * prey - own).abs(),
            (false, true, false) => prey - energy * (prey - own).abs(),
            (false, false, true) => prey - energy * (jump * prey - own).abs(),
            (false, false, false) => prey - energy * (jump * prey - middle[column]).abs(),
        });
        dives[hawk] = (energy.abs() < 1.0 && !heads).then(|| position.clone());
        (hawk, position)
    };
    let moves = (0..count).map(hunt).collect_vec();
    let moved = swarm.try_moves(moves, |hawk, new, old| dives[hawk].is_none() || new < old)?;
    let failed =
        dives.into_iter().enumerate().filter(|&(hawk, _)| !moved[hawk]).filter_map(|(hawk, dive)| Some((hawk, dive?)));
    let again = failed
        .map(|(hawk, dive)| (hawk, dive.iter().map(|value| value + rng.random::<f32>() * FLIGHT * levy(rng)).collect()))
        .collect();
    swarm.try_moves(again, |_, new, old| new < old).map(drop)
}
