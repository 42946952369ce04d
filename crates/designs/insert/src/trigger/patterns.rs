//! Triggers that wait for nets to show one pattern.

use std::collections::HashSet;

use itertools::Itertools;
use laocoon_netlist::NetId;
use rand::Rng as _;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::builder::{Built, MATCHED_BITS, TriggerBuilder};
use super::recording::Recording;
use crate::builder::Signal;
use crate::error::{InsertError, first};
use crate::search;

/// A net with more readers than this, such as an enable, does not make them neighbours.
const MOST_READERS: usize = 12;

impl TriggerBuilder<'_> {
    /// True when `now` have the values of one sample, and `before` had theirs in the cycle before it.
    pub(super) fn matching(&mut self, now: &[NetId], before: &[NetId]) -> Built {
        let bits = now.iter().chain(before).map(|&net| Signal::from(net)).collect_vec();
        let recording = Recording::new(self.host, &bits, self.rng);
        let (cycle, lane) = recording.any_sample(self.rng);
        let mut pattern = Vec::new();
        for (place, (&bit, values)) in bits.iter().zip(&recording.values).enumerate() {
            let is_late = place >= now.len();
            let seen = if is_late { self.builder.delayed(bit, self.rng) } else { bit };
            pattern.push(seen.inverted_if(!values[cycle - usize::from(is_late)].get(lane)));
        }
        self.taps = bits.iter().map(|bit| bit.net).unique().collect();
        (self.builder.and(&pattern, self.rng), recording.stimulus((cycle, lane)))
    }

    /// A few of the bits may pass through flip-flops of the Trojan's own.
    pub(super) fn state_pattern(&mut self) -> Result<Built, InsertError> {
        let usable = self.host.taps.iter().map(|tap| tap.rare.net).collect_vec();
        let size = self.settings.size.unwrap_or((24 + 2 * self.attempt).min(usable.len()).max(1));
        first(&usable, size, "nets that change")?;
        let state_nets = self.host.state_nets();
        let is_usable = usable.iter().copied().collect::<HashSet<_>>();
        let places = self.rng.random_range(2..=4);
        let mut centres = if state_nets.len() >= places { state_nets } else { usable.clone() };
        centres.shuffle(self.rng);
        let wiring = &self.host.wiring;
        let mut near = centres.into_iter().take(places).collect_vec();
        let mut seen: HashSet<_> = near.iter().copied().collect();
        let mut next = 0;
        while next < near.len() && near.len() < 4 * size {
            let net = near[next];
            let readers = if wiring.readers(net).len() <= MOST_READERS { wiring.readers(net) } else { &[] };
            let gates = wiring.drivers(net).iter().chain(readers).map(|pin| pin.gate);
            let joined = gates.flat_map(|gate| self.host.netlist().pins(gate)).filter(|net| net.is_wire());
            near.extend(joined.filter(|&&net| seen.insert(net)));
            next += 1;
        }
        near.retain(|net| is_usable.contains(net));
        near.shuffle(self.rng);
        let nets = near.into_iter().chain(usable).unique().take(size).collect_vec();
        let late = if self.host.clock.is_some() && self.rng.random() { self.rng.random_range(1..=4) } else { 0 };
        let (before, now) = nets.split_at(late.min(size - 1));
        Ok(self.matching(now, before))
    }

    /// Whole registers first, the widest of them first.
    pub(super) fn register_value(&mut self) -> Result<Built, InsertError> {
        let state_nets = self.host.state_nets();
        let size = self.settings.size.unwrap_or((MATCHED_BITS + 2 * self.attempt).min(state_nets.len()).max(1));
        let mut buses = self.host.buses(state_nets.iter().copied());
        buses.shuffle(self.rng);
        buses.sort_by_key(|bus| std::cmp::Reverse(bus.len().min(size / 2)));
        let nets = buses.into_iter().flatten().chain(state_nets).unique().collect_vec();
        Ok(self.matching(first(&nets, size, "stored bits that change")?, &[]))
    }

    /// Any nets will do, unless a rarity is set. Some stand alone, and with a clock half of these triggers stay on.
    pub(super) fn clauses(&mut self) -> Result<Option<Built>, InsertError> {
        let size = self.settings.size.unwrap_or((32 + 4 * self.attempt).min(self.host.taps.len()).max(2));
        first(&self.host.taps, size, "nets that change")?;
        let chosen = if self.settings.rarity.is_some() {
            self.coincidence(size, |count, _| count == size)?
        } else {
            let mut nets = self.host.taps.choose_multiple(self.rng, size).map(|tap| tap.rare).collect_vec();
            let inputs = self.rng.random_range(0..=size / 2) * usize::from(self.rng.random::<bool>());
            let inputs = self.host.data_input_nets().choose_multiple(self.rng, inputs);
            for (net, input) in nets.iter_mut().zip(inputs) {
                *net = input.into();
            }
            let recording = Recording::new(self.host, &nets, self.rng);
            let (cycle, lane) = recording.any_sample(self.rng);
            let seen =
                nets.iter().zip(&recording.values).map(|(net, values)| net.inverted_if(!values[cycle].get(lane)));
            Some((seen.collect(), recording.stimulus((cycle, lane))))
        };
        let Some((signals, stimulus)) = chosen else { return Ok(None) };
        self.taps = signals.iter().map(|signal| signal.net).collect();
        let (alone, paired) = signals.split_at([0, size / 2, size][self.rng.random_range(0..3)]);
        let mut terms = alone.to_vec();
        for pair in paired.chunks(2) {
            terms.push(!self.builder.and(&pair.iter().map(|&signal| !signal).collect_vec(), self.rng));
        }
        let event = self.builder.and(&terms, self.rng);
        let fire =
            if self.host.clock.is_some() && self.rng.random() { self.builder.latched(event, self.rng) } else { event };
        Ok(Some((fire, search::run_on(&self.host.circuit, &stimulus, self.rng))))
    }

    pub(super) fn history(&mut self) -> Result<Built, InsertError> {
        let nets = self.host.data_input_nets().chain(self.host.state_nets()).collect_vec();
        let size = self.settings.size.unwrap_or((MATCHED_BITS / 2 + self.attempt).min(nets.len()).max(1));
        let buses = self.host.buses(nets.iter().copied()).into_iter().filter(|bus| bus.len() >= size).collect_vec();
        let bus = first(buses.choose(self.rng).unwrap_or(&nets), size, "inputs and stored bits")?;
        let built = self.matching(bus, bus);
        Ok(self.perhaps_registered(built))
    }
}
