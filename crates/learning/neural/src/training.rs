//! The loop that every network trains in: rounds, the best weights so far, checkpoints and stopping.

use std::fmt::Debug;
use std::hash::Hasher;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::layers::{AdamMoments, Layer};
use crate::weights::{self, Shape, Weights};

/// Watches training, and keeps its checkpoints.
pub trait Monitor: Send + Sync {
    fn progress(&self, _progress: Progress) {}

    /// Asked before each minibatch.
    fn interrupted(&self) -> bool {
        false
    }

    /// A checkpoint to go on from. The result is then that of training that never stopped.
    fn resume_from(&self) -> Option<&[u8]> {
        None
    }

    /// Asked after each round, and with `stopping` when training ends, diverges or is interrupted.
    fn wants_checkpoint(&self, _stopping: bool) -> bool {
        false
    }

    /// Stores the state after the last good round, as safetensors.
    fn save(&self, _checkpoint: &[u8]) {}
}

impl Debug for dyn Monitor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Monitor")
    }
}

/// Training that nobody watches.
#[derive(Clone, Copy, Debug)]
pub struct Unwatched;

impl Monitor for Unwatched {}

/// Minibatches done of `total`, and the loss on the last.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
    pub loss: f64,
}

/// An epoch of a classifier, or a stretch of a GAN's steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// The epochs or steps done by its end.
    pub reached: usize,
    /// The mean loss of the classifier or the generator.
    pub loss: f64,
    pub discriminator_loss: Option<f64>,
    /// What picks the best round, the lowest: the loss on held-out rows, or a generator's distance from the real rows.
    pub score: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub rounds: Vec<Round>,
}

impl History {
    /// The round whose weights were kept: the one with the lowest score, or else the last.
    pub fn best(&self) -> Option<&Round> {
        self.rounds.iter().rev().min_by(|a, b| a.score.unwrap_or(0.0).total_cmp(&b.score.unwrap_or(0.0)))
    }

    fn reached(&self) -> usize {
        self.rounds.last().map_or(0, |round| round.reached)
    }
}

/// Identifies what a checkpoint belongs to. FNV-1a over words: unlike the standard hasher's, its values last.
pub(crate) struct Fingerprint(u64);

impl Default for Fingerprint {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Hasher for Fingerprint {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(29);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// What random numbers are for.
#[derive(Clone, Copy)]
pub(crate) enum Draw {
    Weights,
    Order,
    Minibatch,
    Scoring,
    Sampling,
}

/// A generator for one job, so that jobs can run in any order and training can resume anywhere.
pub(crate) fn random(seed: u64, draw: Draw, place: [usize; 2]) -> impl Rng {
    let mut mixed = Fingerprint::default();
    [seed, draw as u64, place[0] as u64, place[1] as u64].into_iter().for_each(|word| mixed.write_u64(word));
    Xoshiro256PlusPlus::seed_from_u64(mixed.finish())
}

/// Weights in training, with what Adam remembers of them.
pub(crate) struct State {
    pub layers: Vec<Layer>,
    pub moments: Vec<AdamMoments>,
}

/// Why a round ended before its time.
pub(crate) enum Halt {
    Interrupted,
    Diverged(String),
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Reports a minibatch's loss, and says whether training may go on.
pub(crate) fn watch(monitor: &dyn Monitor, progress: Progress) -> Result<(), Halt> {
    // Inputs are standardised, so a sound network's loss is near 1, and a stumble's in the hundreds.
    const RUNAWAY_LOSS: f64 = 1e4;
    if progress.loss.is_nan() || progress.loss.abs() > RUNAWAY_LOSS {
        return Err(Halt::Diverged(format!("the loss reached {:.1e}", progress.loss)));
    }
    monitor.progress(progress);
    if monitor.interrupted() { Err(Halt::Interrupted) } else { Ok(()) }
}

#[derive(Serialize, Deserialize)]
struct Description {
    fingerprint: u64,
    history: History,
    /// Of the history and the weights. The first release wrote none.
    crc32: Option<u32>,
}

/// Everything that training needs in order to go on.
struct Checkpoint {
    description: Description,
    /// The weights, Adam's two moments, and the best round's weights.
    sets: [Weights; 4],
}

const SET_PREFIXES: [&str; 4] = ["current.", "mean.", "square.", "best."];

impl Checkpoint {
    fn read(bytes: &[u8], shapes: &[Shape], fingerprint: u64) -> Result<Self> {
        let description: Description = weights::read_description(bytes)?;
        if description.fingerprint != fingerprint {
            return Err(Error::OtherCheckpoint);
        }
        let [current, mean, square, best] = SET_PREFIXES.map(|prefix| Weights::read(bytes, prefix, shapes));
        let checkpoint = Self { description, sets: [current?, mean?, square?, best?] };
        if checkpoint.description.crc32.is_some_and(|stored| stored != checkpoint.checksum()) {
            return Err(weights::damaged("their checksum does not match"));
        }
        Ok(checkpoint)
    }

    fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&serde_json::to_vec(&self.description.history).expect("a history of plain values"));
        for values in self.sets.iter().flat_map(|set| set.0.as_flattened()) {
            hasher.update(&weights::to_bytes(values));
        }
        hasher.finalize()
    }

    fn offer(&mut self, monitor: &dyn Monitor, shapes: &[Shape], stopping: bool) {
        if monitor.wants_checkpoint(stopping) {
            self.description.crc32 = Some(self.checksum());
            monitor.save(&weights::write(
                &self.description,
                shapes,
                &SET_PREFIXES.into_iter().zip(&self.sets).collect::<Vec<_>>(),
            ));
        }
    }

    fn state(&self) -> State {
        let [layers, means, squares] = [0, 1, 2].map(|set| self.sets[set].to_layers());
        let moments = means
            .into_iter()
            .zip(squares)
            .map(|([mean, bias_mean], [square, bias_square])| [[mean, square], [bias_mean, bias_square]]);
        State { layers, moments: moments.collect() }
    }

    fn record(&mut self, state: &State, round: Round) -> Result<(), Halt> {
        let moment = |which: usize| {
            Weights::of_layers(state.moments.iter().map(|layer| layer.each_ref().map(|part| &part[which])))
        };
        let sets = [Weights::of_layers(state.layers.iter().map(<[_; 2]>::each_ref)), moment(0), moment(1)];
        if !(sets.iter().all(Weights::is_finite) && round.score.is_none_or(f64::is_finite)) {
            return Err(Halt::Diverged("the weights overflowed".into()));
        }
        self.sets.iter_mut().zip(sets).for_each(|(kept, set)| *kept = set);
        let history = &mut self.description.history;
        history.rounds.push(round);
        if history.best() == Some(&round) {
            self.sets[3] = self.sets[0].clone();
        }
        Ok(())
    }
}

/// What is to be trained, and for how long.
pub(crate) struct Schedule<'a> {
    pub shapes: &'a [Shape],
    pub fingerprint: u64,
    pub seed: u64,
    /// How many epochs or steps, and which of the two.
    pub length: usize,
    pub unit: &'static str,
    /// How many of them may pass without a better score; 0 for no limit.
    pub patience: usize,
    pub monitor: &'a dyn Monitor,
}

impl Schedule<'_> {
    /// Calls `round` with the epochs or steps done so far until the schedule is over, and returns the best weights.
    /// A round must draw its random numbers from that count, so that resuming changes nothing.
    pub fn run(&self, mut round: impl FnMut(&mut State, usize) -> Result<Round, Halt>) -> Result<(Weights, History)> {
        let Self { shapes, fingerprint, unit, monitor, .. } = *self;
        weights::require_size(shapes)?;
        let mut good = match monitor.resume_from() {
            Some(bytes) => Checkpoint::read(bytes, shapes, fingerprint)?,
            None => {
                let start = Weights::random(shapes, &mut random(self.seed, Draw::Weights, [0, 0]));
                let sets = [start.clone(), Weights::zeros(shapes), Weights::zeros(shapes), start];
                Checkpoint { description: Description { fingerprint, history: History::default(), crc32: None }, sets }
            }
        };
        let mut state = good.state();
        while !self.is_over(&good.description.history) {
            let completed = good.description.history.reached();
            let outcome = round(&mut state, completed).and_then(|round| good.record(&state, round));
            good.offer(monitor, shapes, outcome.is_err() || self.is_over(&good.description.history));
            outcome.map_err(|halt| match halt {
                Halt::Interrupted => Error::Interrupted { completed, unit },
                Halt::Diverged(cause) => Error::Diverged { completed, unit, cause },
                Halt::Failed(error) => error,
            })?;
        }
        if monitor.interrupted() {
            return Err(Error::Interrupted { completed: good.description.history.reached(), unit });
        }
        let [.., best] = good.sets;
        Ok((best, good.description.history))
    }

    fn is_over(&self, history: &History) -> bool {
        let stale = history.best().map_or(0, |best| history.reached().saturating_sub(best.reached));
        history.reached() >= self.length || (self.patience > 0 && stale >= self.patience)
    }
}
