//! Swarm searches. An agent is a point in the unit cube, and keeps the columns where it is above one half.
//! All minimise 0.99 x error + 0.01 x the share of columns kept.

mod bat;
mod cuckoo;
mod hawks;
mod jaya;
mod salp;
mod whale;

use crate::{Error, Result};
use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::select::evaluator::{Evaluator, Score};
use crate::select::{Method, Selection, Selector};

const ERROR_WEIGHT: f64 = 0.99;

type Generator = Xoshiro256PlusPlus;
type Position = Vec<f32>;

#[derive(Clone)]
struct Agent {
    position: Position,
    fitness: f64,
    score: Score,
}

/// Agents move at once, from where all stood, so that they can be scored in parallel.
struct Swarm<'a> {
    evaluator: &'a Evaluator<'a>,
    agents: Vec<Agent>,
    best: Agent,
    /// The iterations done, and their share of all.
    iteration: usize,
    elapsed: f32,
}

fn kept(position: &[f32]) -> Vec<bool> {
    position.iter().map(|&value| value > 0.5).collect()
}

fn random_position(columns: usize, rng: &mut Generator) -> Position {
    (0..columns).map(|_| rng.random()).collect()
}

fn place(evaluator: &Evaluator, mut position: Position, known: &[&Score]) -> Result<Agent> {
    position.iter_mut().for_each(|value| *value = if *value > 0.0 { value.min(1.0) } else { 0.0 });
    let kept = kept(&position);
    let (score, count) = (evaluator.score(&kept, known)?, kept.iter().filter(|&&kept| kept).count());
    let share = if count == 0 { 1.0 } else { count as f64 / kept.len() as f64 };
    Ok(Agent { position, fitness: ERROR_WEIGHT * score.error + (1.0 - ERROR_WEIGHT) * share, score })
}

/// A step of a Lévy flight with exponent 1.5, by Mantegna's method.
fn levy(rng: &mut Generator) -> f32 {
    let [u, v]: [f32; 2] = [rng.sample(StandardNormal), rng.sample(StandardNormal)];
    0.696_574_5 * u / (v * v).cbrt().max(1e-20)
}

impl Swarm<'_> {
    /// A new position from an agent's own and the best one's, column by column.
    fn moved(&self, agent: usize, mut step: impl FnMut(usize, f32, f32) -> f32) -> Position {
        let pairs = self.agents[agent].position.iter().zip(&self.best.position).enumerate();
        pairs.map(|(column, (&own, &best))| step(column, own, best)).collect()
    }

    /// Scores a new position for some of the agents. Returns whether `accept`, given the new fitness and the
    /// old, let each move.
    fn try_moves(
        &mut self,
        moves: Vec<(usize, Position)>,
        mut accept: impl FnMut(usize, f64, f64) -> bool,
    ) -> Result<Vec<bool>> {
        let score = |(agent, position): (usize, Position)| {
            let known = [&self.agents[agent], &self.best];
            // Many moves cross no threshold.
            match known
                .into_iter()
                .find(|known| known.position.iter().zip(&position).all(|(old, new)| (*old > 0.5) == (*new > 0.5)))
            {
                Some(same) => Ok((
                    agent,
                    Agent { position: position.iter().map(|value| value.clamp(0.0, 1.0)).collect(), ..same.clone() },
                )),
                None => place(self.evaluator, position, &known.map(|known| &known.score)).map(|new| (agent, new)),
            }
        };
        let scored: Vec<Result<_>> = moves.into_par_iter().with_max_len(1).map(score).collect();
        let settle = |(agent, new): (usize, Agent)| {
            if new.fitness < self.best.fitness {
                self.best = new.clone();
            }
            let accepted = accept(agent, new.fitness, self.agents[agent].fitness);
            if accepted {
                self.agents[agent] = new;
            }
            accepted
        };
        scored.into_iter().map_ok(settle).collect()
    }

    fn move_all(&mut self, mut to: impl FnMut(&Self, usize) -> Position, only_if_better: bool) -> Result<()> {
        let moves = (0..self.agents.len()).map(|agent| (agent, to(self, agent))).collect();
        self.try_moves(moves, |_, new, old| !only_if_better || new < old).map(drop)
    }

    fn any_agent(&self, rng: &mut Generator) -> &[f32] {
        &self.agents[rng.random_range(0..self.agents.len())].position
    }
}

pub(crate) fn search(
    selector: &Selector,
    evaluator: &Evaluator,
    seed: u64,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Selection> {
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
    let (mut bats, mut convergence) = (None, vec![swarm.best.fitness]);
    for iteration in 0..selector.iterations {
        (swarm.iteration, swarm.elapsed) = (iteration, iteration as f32 / selector.iterations as f32);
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
