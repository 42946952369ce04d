//! The agents, and the moves that every search is made of.

use itertools::Itertools;
use rand::Rng;
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::error::Result;
use crate::select::evaluator::{Evaluator, Score};

const ERROR_WEIGHT: f64 = 0.99;

pub type Generator = Xoshiro256PlusPlus;
pub type Position = Vec<f32>;

#[derive(Clone)]
pub struct Agent {
    pub position: Position,
    pub fitness: f64,
    pub score: Score,
}

/// Agents move at once, from where all stood, so that they can be scored in parallel.
pub struct Swarm<'a> {
    pub evaluator: &'a Evaluator<'a>,
    pub agents: Vec<Agent>,
    pub best: Agent,
    /// The iterations done, and their share of all.
    pub iteration: usize,
    pub elapsed: f32,
}

pub fn kept(position: &[f32]) -> Vec<bool> {
    position.iter().map(|&value| value > 0.5).collect()
}

pub fn random_position(columns: usize, rng: &mut Generator) -> Position {
    (0..columns).map(|_| rng.random()).collect()
}

pub fn place(evaluator: &Evaluator, mut position: Position, known: &[&Score]) -> Result<Agent> {
    position.iter_mut().for_each(|value| *value = if *value > 0.0 { value.min(1.0) } else { 0.0 });
    let kept = kept(&position);
    let score = evaluator.score(&kept, known)?;
    let count = kept.iter().filter(|&&kept| kept).count();
    let share = if count == 0 { 1.0 } else { count as f64 / kept.len() as f64 };
    Ok(Agent { position, fitness: ERROR_WEIGHT * score.error + (1.0 - ERROR_WEIGHT) * share, score })
}

/// A step of a Lévy flight with exponent 1.5, by Mantegna's method.
pub fn levy(rng: &mut Generator) -> f32 {
    let [u, v]: [f32; 2] = [rng.sample(StandardNormal), rng.sample(StandardNormal)];
    0.696_574_5 * u / (v * v).cbrt().max(1e-20)
}

impl Swarm<'_> {
    /// A new position from an agent's own and the best one's, column by column.
    pub fn moved(&self, agent: usize, mut step: impl FnMut(usize, f32, f32) -> f32) -> Position {
        let pairs = self.agents[agent].position.iter().zip(&self.best.position).enumerate();
        pairs.map(|(column, (&own, &best))| step(column, own, best)).collect()
    }

    /// Scores a new position for some of the agents. Returns whether `accept`, given the new fitness and the
    /// old, let each move.
    pub fn try_moves(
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

    pub fn move_all(&mut self, mut to: impl FnMut(&Self, usize) -> Position, only_if_better: bool) -> Result<()> {
        let moves = (0..self.agents.len()).map(|agent| (agent, to(self, agent))).collect();
        self.try_moves(moves, |_, new, old| !only_if_better || new < old).map(drop)
    }

    pub fn any_agent(&self, rng: &mut Generator) -> &[f32] {
        &self.agents[rng.random_range(0..self.agents.len())].position
    }
}
