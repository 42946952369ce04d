//! Salp swarm (Mirjalili and others, 2017): a leader circles the best position, and a chain follows it.

use crate::Result;
use rand::Rng;

use super::swarm::{Generator, Position, Swarm};

pub(super) fn step(swarm: &mut Swarm, rng: &mut Generator) -> Result<()> {
    let reach = 2.0 * (-(4.0 * swarm.elapsed).powi(2)).exp();
    let mut ahead = Position::new();
    let follow = |swarm: &Swarm, salp| {
        ahead = match salp {
            0 => swarm.moved(salp, |_, _, best| best + reach * rng.random_range(-1.0..1.0)),
            _ => swarm.moved(salp, |column, own, _| own.midpoint(ahead[column])),
        };
        ahead.clone()
    };
    swarm.move_all(follow, false)
}
