//! Triggers. Each is built around something that the host was seen to do, so a stimulus for it always exists.

mod patterns;
mod recording;
mod stateful;

use itertools::Itertools;
use laocoon_logic::Stimulus;
use laocoon_netlist::NetId;
use rand::Rng as _;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use recording::Recording;

use crate::error::{InsertError, first};
use crate::host::Host;
use crate::settings::{Settings, Trigger};
use crate::workshop::{Signal, Workshop};
use crate::{Rng, search};

/// The nets that one attempt chooses among.
const WATCHED_NETS: usize = 512;
/// To compare noisy triggers by.
const ENOUGH_FIRINGS: u64 = 64;
/// A counter's event is at least this rare.
const EVENT_PROBABILITY: f64 = 1e-3;
/// A stimulus must hold an event for each count.
const MOST_COUNTER_BITS: usize = 12;
/// The input bits that a comparator or a sequence matches, by default.
const MATCHED_BITS: usize = 32;

/// A host with a trigger and no payload.
pub(crate) struct Armed {
    pub kind: Trigger,
    pub workshop: Workshop,
    pub fire: NetId,
    pub taps: Vec<NetId>,
    /// It ends with the first cycle in which `fire` is 1.
    pub stimulus: Stimulus,
    /// An estimate, where there are many.
    pub random_firings: u64,
    trial_seeds: [u64; 2],
}

/// Later attempts make larger triggers from commoner nets. `None` if no stimulus was found for this one.
pub(crate) fn arm(
    host: &Host,
    kind: Trigger,
    settings: &Settings,
    attempt: usize,
    rng: &mut Rng,
) -> Result<Option<Armed>, InsertError> {
    let mut builder = Builder { host, settings, attempt, workshop: host.workshop.clone(), taps: Vec::new(), rng };
    let built = match kind {
        Trigger::RareNets => builder.rare_nets()?,
        Trigger::Comparator => builder.comparator()?,
        Trigger::Counter => builder.counter()?,
        Trigger::Sequence => Some(builder.sequence()?),
        Trigger::AlwaysOn => Some((!Signal::from(NetId::ZERO), search::opening(&host.circuit, builder.rng))),
        Trigger::StatePattern => Some(builder.state_pattern()?),
        Trigger::RegisterValue => Some(builder.register_value()?),
        Trigger::History => Some(builder.history()?),
        Trigger::Latch => builder.latch()?,
        Trigger::StateMachine => builder.state_machine()?,
        Trigger::Timer => Some(builder.timer()?),
        Trigger::Streak => builder.streak()?,
        Trigger::Clauses => builder.clauses()?,
    };
    let Some((fire, mut stimulus)) = built else { return Ok(None) };
    let Builder { mut workshop, taps, .. } = builder;
    let fire = workshop.net(fire, rng);
    let (circuit, mut levels) = (host.circuit_of(&workshop.netlist), Vec::new());
    stimulus.replay(&circuit, |simulator| levels.push(simulator.net(fire).get(0)));
    let Some(cycle) = levels.iter().position(|&fired| fired) else { return Ok(None) };
    stimulus.cycles.truncate(cycle + 1);
    let trial_seeds = [rng.random(), rng.random()];
    let random_firings = search::random_firings(&circuit, fire, trial_seeds, ENOUGH_FIRINGS);
    Ok(Some(Armed { kind, workshop, fire, taps, stimulus, random_firings, trial_seeds }))
}

impl Armed {
    pub fn counted_firings(&self, host: &Host) -> u64 {
        match self.random_firings {
            ..=ENOUGH_FIRINGS => self.random_firings,
            _ => {
                search::random_firings(&host.circuit_of(&self.workshop.netlist), self.fire, self.trial_seeds, u64::MAX)
            }
        }
    }
}

struct Builder<'a> {
    host: &'a Host<'a>,
    settings: &'a Settings,
    attempt: usize,
    workshop: Workshop,
    taps: Vec<NetId>,
    rng: &'a mut Rng,
}

type Built = (Signal, Stimulus);

impl Builder<'_> {
    fn all_of(&mut self, signals: &[Signal]) -> Signal {
        self.taps = self.taps.iter().copied().chain(signals.iter().map(|signal| signal.net)).unique().collect();
        self.workshop.and(signals, self.rng)
    }

    /// Some of the host's rare values, and when each held.
    fn watch_rare(&mut self, fewest: usize) -> Result<(Vec<Signal>, Recording), InsertError> {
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
    fn coincidence(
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

    fn rare_nets(&mut self) -> Result<Option<Built>, InsertError> {
        let size = self.settings.size.unwrap_or((8 + self.attempt).min(self.host.taps.len()).max(1));
        Ok(self
            .coincidence(size, |count, _| count == size)?
            .map(|(signals, stimulus)| (self.all_of(&signals), stimulus)))
    }

    /// Input buses, the widest first; then stored bits, and then other nets, the busiest first.
    fn comparator(&mut self) -> Result<Option<Built>, InsertError> {
        let (logic, netlist) = (self.host.circuit.logic(), self.host.netlist());
        let is_data = |net: &NetId| {
            logic.as_input(logic.net(*net)).is_some_and(|input| self.host.data_inputs.binary_search(&input).is_ok())
        };
        let mut buses =
            netlist.ports().iter().map(|port| port.nets.iter().copied().filter(is_data).collect_vec()).collect_vec();
        buses.shuffle(self.rng);
        buses.sort_by_key(|bus| std::cmp::Reverse(bus.len().min(MATCHED_BITS)));
        let inner = self
            .host
            .taps
            .iter()
            .rev()
            .map(|tap| tap.rare.net)
            .sorted_by_key(|&net| logic.as_storage(logic.net(net)).is_none());
        let nets = buses.into_iter().flatten().chain(inner).unique_by(|&net| logic.net(net).node()).collect_vec();
        let size = self.settings.size.unwrap_or((MATCHED_BITS + 2 * self.attempt).min(nets.len()).max(1));
        Ok(Some(self.matching(first(&nets, size, "signals to compare")?, &[])))
    }

    fn counter_bits(&self, default: usize) -> Result<usize, InsertError> {
        match self.settings.size.unwrap_or(default) {
            size @ ..=MOST_COUNTER_BITS => Ok(size),
            _ => Err(InsertError::CounterTooWide { most: MOST_COUNTER_BITS }),
        }
    }

    /// It stops when it is full.
    fn counter(&mut self) -> Result<Option<Built>, InsertError> {
        let size = self.counter_bits(6)?;
        let Some((signals, _)) =
            self.coincidence(2, |count, probability| count >= 2 && probability <= EVENT_PROBABILITY)?
        else {
            return Ok(None);
        };
        let event = self.all_of(&signals);
        let event = self.workshop.net(event, self.rng);
        let Some(stimulus) = search::repeat_event(
            &self.host.circuit_of(&self.workshop.netlist),
            event,
            (1 << size) - 1,
            search::WINDOW,
            self.rng,
        ) else {
            return Ok(None);
        };
        let (workshop, rng) = (&mut self.workshop, &mut *self.rng);
        let bits = workshop.new_bits(size);
        let full = workshop.and(&bits, rng);
        let counting = workshop.and(&[!full, event.into()], rng);
        for (next, bit) in workshop.increment(&bits, counting, rng).into_iter().zip(&bits) {
            workshop.flip_flop(next, bit.net, rng);
        }
        Ok(Some((full, search::run_on(&self.host.circuit, &stimulus, rng))))
    }

    /// A flip-flop for each step; the last one holds.
    fn sequence(&mut self) -> Result<Built, InsertError> {
        let (circuit, data_inputs) = (&self.host.circuit, &self.host.data_inputs);
        first(data_inputs, 1, "data inputs")?;
        let steps = self.settings.size.unwrap_or(MATCHED_BITS.div_ceil(data_inputs.len()).max(4));
        let inputs = data_inputs.iter().copied().choose_multiple(self.rng, MATCHED_BITS.div_ceil(steps));
        let (mut stimulus, mut random) =
            (search::opening(circuit, self.rng), search::random_inputs(circuit, true, self.rng).without_reset());
        let mut reached = Vec::new();
        for step in 1..=steps {
            let values = random.next_cycle();
            stimulus.push_lane(values, 0);
            let pattern = inputs
                .iter()
                .map(|&input| Signal { net: circuit.logic().inputs()[input], inverted: !values[input].get(0) });
            let (matched, state) = (self.all_of(&pattern.collect_vec()), Signal::from(self.workshop.new_net()));
            let mut next = self.workshop.and(&[&reached[..], &[matched]].concat(), self.rng);
            if step == steps {
                next = self.workshop.or(next, state, self.rng);
            }
            self.workshop.flip_flop(next, state.net, self.rng);
            reached = vec![state];
        }
        Ok((reached[0], search::run_on(circuit, &stimulus, self.rng)))
    }
}
