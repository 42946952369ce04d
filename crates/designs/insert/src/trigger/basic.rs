//! The four kinds of trigger that are drawn by default.

use itertools::Itertools;
use laocoon_netlist::NetId;
use rand::seq::{IteratorRandom, SliceRandom};

use super::builder::{Built, MATCHED_BITS, TriggerBuilder};
use crate::builder::Signal;
use crate::error::{InsertError, first};
use crate::search;

/// A counter's event is at least this rare.
const EVENT_PROBABILITY: f64 = 1e-3;

impl TriggerBuilder<'_> {
    pub(super) fn rare_nets(&mut self) -> Result<Option<Built>, InsertError> {
        let size = self.settings.size.unwrap_or((8 + self.attempt).min(self.host.taps.len()).max(1));
        Ok(self
            .coincidence(size, |count, _| count == size)?
            .map(|(signals, stimulus)| (self.all_of(&signals), stimulus)))
    }

    /// Input buses, the widest first; then stored bits, and then other nets, the busiest first.
    pub(super) fn comparator(&mut self) -> Result<Option<Built>, InsertError> {
        let logic = self.host.circuit.logic();
        let netlist = self.host.netlist();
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

    /// It stops when it is full.
    pub(super) fn counter(&mut self) -> Result<Option<Built>, InsertError> {
        let size = self.counter_bits(6)?;
        let Some((signals, _)) =
            self.coincidence(2, |count, probability| count >= 2 && probability <= EVENT_PROBABILITY)?
        else {
            return Ok(None);
        };
        let event = self.all_of(&signals);
        let event = self.builder.net(event, self.rng);
        let Some(stimulus) = search::repeat_event(
            &self.host.circuit_of(&self.builder.netlist),
            event,
            (1 << size) - 1,
            search::WINDOW,
            self.rng,
        ) else {
            return Ok(None);
        };
        let builder = &mut self.builder;
        let rng = &mut *self.rng;
        let bits = builder.new_bits(size);
        let full = builder.and(&bits, rng);
        let counting = builder.and(&[!full, event.into()], rng);
        for (next, bit) in builder.increment(&bits, counting, rng).into_iter().zip(&bits) {
            builder.flip_flop(next, bit.net, rng);
        }
        Ok(Some((full, search::run_on(&self.host.circuit, &stimulus, rng))))
    }

    /// A flip-flop for each step; the last one holds.
    pub(super) fn sequence(&mut self) -> Result<Built, InsertError> {
        let circuit = &self.host.circuit;
        let data_inputs = &self.host.data_inputs;
        first(data_inputs, 1, "data inputs")?;
        let steps = self.settings.size.unwrap_or(MATCHED_BITS.div_ceil(data_inputs.len()).max(4));
        let inputs = data_inputs.iter().copied().choose_multiple(self.rng, MATCHED_BITS.div_ceil(steps));
        let mut stimulus = search::opening(circuit, self.rng);
        let mut random = search::random_inputs(circuit, true, self.rng).without_reset();
        let mut reached = Vec::new();
        for step in 1..=steps {
            let values = random.next_cycle();
            stimulus.push_lane(values, 0);
            let pattern = inputs
                .iter()
                .map(|&input| Signal { net: circuit.logic().inputs()[input], inverted: !values[input].get(0) });
            let matched = self.all_of(&pattern.collect_vec());
            let state = Signal::from(self.builder.new_net());
            let next = self.builder.and(&[&reached[..], &[matched]].concat(), self.rng);
            if step == steps {
                self.builder.hold(next, state.net, self.rng);
            } else {
                self.builder.flip_flop(next, state.net, self.rng);
            }
            reached = vec![state];
        }
        Ok((reached[0], search::run_on(circuit, &stimulus, self.rng)))
    }
}
