//! What every kind of trigger is built with.

use itertools::Itertools;
use laocoon_logic::Stimulus;
use laocoon_netlist::NetId;
use rand::seq::IndexedRandom;

use super::recording::Recording;
use crate::builder::{NetlistBuilder, Rng, Signal};
use crate::error::{InsertError, first};
use crate::host::Host;
use crate::settings::Settings;

/// The nets that one attempt chooses among.
const WATCHED_NETS: usize = 512;
/// A stimulus must hold an event for each count.
pub(super) const MOST_COUNTER_BITS: usize = 12;
/// The input bits that a comparator or a sequence matches, by default.
pub(super) const MATCHED_BITS: usize = 32;

pub(super) struct TriggerBuilder<'a> {
    pub host: &'a Host<'a>,
    pub settings: &'a Settings,
    pub attempt: usize,
    pub builder: NetlistBuilder,
    pub taps: Vec<NetId>,
    pub rng: &'a mut Rng,
}

/// The trigger, and a stimulus that fires it.
pub(super) type Built = (Signal, Stimulus);

impl TriggerBuilder<'_> {
    pub fn all_of(&mut self, signals: &[Signal]) -> Signal {
        self.taps = self.taps.iter().copied().chain(signals.iter().map(|signal| signal.net)).unique().collect();
        self.builder.and(signals, self.rng)
    }

    /// Some of the host's rare values, and when each held.
    pub fn watch_rare(&mut self, fewest: usize) -> Result<(Vec<Signal>, Recording), InsertError> {
        let taps = &self.host.taps;
        let at_most = |rarity: f64| taps.partition_point(|tap| tap.probability <= rarity);
        let count = self
            .settings
            .rarity
            .map_or_else(|| at_most(0.1).max((4 + 4 * self.attempt) * fewest).min(taps.len()), at_most);
        let what = self
            .settings
            .rarity
            .map_or("nets that change".into(), |rarity| format!("nets with a value as rare as {rarity}"));
        first(&taps[..count], fewest, &what)?;
        let watched =
            taps[..count].choose_multiple(self.rng, WATCHED_NETS.max(8 * fewest)).map(|tap| tap.rare).collect_vec();
        let recording = Recording::new(self.host, &watched, self.rng);
        Ok((watched, recording))
    }

    /// Rare values that held together in one sample, and the way to that sample.
    pub fn coincidence(
        &mut self,
        fewest: usize,
        enough: impl Fn(usize, f64) -> bool,
    ) -> Result<Option<(Vec<Signal>, Stimulus)>, InsertError> {
        let (watched, recording) = self.watch_rare(fewest)?;
        // A sample with many rare values in it is itself a rare one.
        let samples = (0..64 << self.attempt.min(6)).map(|_| recording.any_sample(self.rng));
        let Some(sample) = samples.max_by_key(|&sample| recording.true_in(sample).len()) else { return Ok(None) };
        let chosen = recording.conjoin(recording.true_in(sample), enough, self.rng);
        Ok(chosen.map(|chosen| (chosen.into_iter().map(|index| watched[index]).collect(), recording.stimulus(sample))))
    }

    pub fn counter_bits(&self, default: usize) -> Result<usize, InsertError> {
        match self.settings.size.unwrap_or(default) {
            size @ ..=MOST_COUNTER_BITS => Ok(size),
            _ => Err(InsertError::CounterTooWide { most: MOST_COUNTER_BITS }),
        }
    }
}
