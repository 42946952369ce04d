//! Swarm searches. An agent is a point in the unit cube, and keeps the columns where it is above one half.
//! All minimise 0.99 x error + 0.01 x the share of columns kept.

mod bat;
mod cuckoo;
mod hawks;
mod jaya;
mod salp;
mod swarm;
mod whale;

use itertools::Itertools;
use rand::SeedableRng;
use rayon::prelude::*;

use self::swarm::{Agent, Generator, Swarm, kept, place, random_position};
use super::evaluator::Evaluator;
use super::selector::{Method, Selection, Selector};
use crate::validate::Split;
use crate::{Dataset, Error, Result};

pub(crate) fn search(
    selector: &Selector,
    data: &Dataset,
    split: &Split,
    seed: u64,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Selection> {
    let evaluator = &Evaluator::new(&selector.evaluator, data, split, seed)?;
    let rng = &mut Generator::seed_from_u64(seed);
    let mut starts = (0..selector.agents).map(|_| random_position(evaluator.columns, rng)).collect_vec();
    if !starts.iter().any(|start| kept(start).contains(&true)) {
        starts[0].fill(1.0);
    }
    let agents: Vec<Agent> = starts
        .into_par_iter()
        .map(|start| place(evaluator, start, &[]))
        .collect::<Vec<_>>()
        .into_iter()
        .try_collect()?;
    let best = agents.iter().min_by(|a, b| a.fitness.total_cmp(&b.fitness)).expect("there are agents").clone();
    let mut swarm = Swarm { evaluator, agents, best, iteration: 0, elapsed: 0.0 };
    let mut bats = None;
    let mut convergence = vec![swarm.best.fitness];
    for iteration in 0..selector.iterations {
        swarm.iteration = iteration;
        swarm.elapsed = iteration as f32 / selector.iterations as f32;
        match selector.method {
            Method::Whale => whale::step(&mut swarm, rng),
            Method::Bat => bats.get_or_insert_with(|| bat::Bats::new(&swarm, rng)).step(&mut swarm, rng),
            Method::Cuckoo => cuckoo::step(&mut swarm, rng),
            Method::Jaya => jaya::step(&mut swarm, rng),
            Method::HarrisHawks => hawks::step(&mut swarm, rng),
            Method::Salp => salp::step(&mut swarm, rng),
            _ => Err(Error::Setting { name: "method", expected: "a swarm" }),
        }?;
        convergence.push(swarm.best.fitness);
        progress(iteration + 1, selector.iterations);
    }
    let columns = kept(&swarm.best.position).into_iter().positions(|kept| kept).collect_vec();
    if columns.is_empty() {
        return Err(Error::NoVariation);
    }
    Ok(Selection { convergence, ..Selection::new(columns, selector.method) })
}
