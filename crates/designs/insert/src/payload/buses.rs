//! Payloads that change a whole bus.

use itertools::Itertools;
use laocoon_netlist::NetId;
use rand::Rng as _;

use super::site::{Site, lfsr};
use crate::builder::{NetlistBuilder, Rng, Signal};
use crate::error::{InsertError, first};

const NARROWEST_BUS: usize = 4;

impl Site<'_> {
    /// Up to `most` bits of an input bus or a register, such that no loop forms through the trigger.
    fn bus(&self, most: usize, rng: &mut Rng) -> Result<Vec<NetId>, InsertError> {
        let wiring = &self.host.wiring;
        let feeds_trigger = wiring.cone(self.taps.iter().flat_map(|&tap| wiring.fan_in(tap)));
        let is_free = |net: &NetId| {
            !feeds_trigger[net.index()] && !self.host.controlling[net.index()] && !wiring.readers(*net).is_empty()
        };
        let mut buses = self.host.buses(self.host.data_input_nets().chain(self.host.state_nets()).filter(is_free));
        buses.retain(|bus| bus.len() >= NARROWEST_BUS.min(most));
        first(&buses, 1, "buses of inputs or stored bits")?;
        Ok(buses[rng.random_range(0..buses.len())].iter().copied().take(most).collect())
    }

    pub(super) fn offset(
        &self,
        builder: &mut NetlistBuilder,
        size: usize,
        rng: &mut Rng,
    ) -> Result<Vec<NetId>, InsertError> {
        let mut bus = self.bus(size, rng)?;
        bus.drain(..rng.random_range(0..bus.len().div_ceil(4)));
        let sum = builder.increment(&bus.iter().map(|&net| net.into()).collect_vec(), self.fire.into(), rng);
        let spares_some = rng.random::<bool>();
        for (&net, changed) in bus.iter().zip(sum) {
            self.splice(builder, net, changed, rng);
            // Part of the host may still see the true value.
            let readers = self.host.wiring.readers(net);
            let spared = &readers[..if spares_some { readers.len() / 2 } else { 0 }];
            for reader in spared.iter() {
                builder.netlist.connect(reader.gate, reader.pin(), net);
            }
        }
        Ok(bus)
    }

    /// An input bus may instead be replaced with a constant key, of which synthesis leaves only inversions of the mask.
    pub(super) fn masked_bus(
        &self,
        builder: &mut NetlistBuilder,
        size: usize,
        rng: &mut Rng,
    ) -> Result<Vec<NetId>, InsertError> {
        let bus = self.bus(size, rng)?;
        let logic = self.host.circuit.logic();
        let constant_key = logic.as_input(logic.net(bus[0])).is_some() && rng.random_bool(0.4);
        for (&net, mask) in bus.iter().zip(lfsr(builder, None, rng).into_iter().cycle()) {
            let masked = if constant_key { mask.inverted_if(rng.random()) } else { builder.xor(net.into(), mask, rng) };
            let held = builder.delayed(masked, rng);
            self.replace(builder, net, held, rng);
        }
        Ok(bus)
    }

    /// The bus becomes `low * high + bus`, of its own halves.
    pub(super) fn arithmetic(
        &self,
        builder: &mut NetlistBuilder,
        size: usize,
        rng: &mut Rng,
    ) -> Result<Vec<NetId>, InsertError> {
        let bus = self.bus(size, rng)?;
        let mut total = bus.iter().map(|&net| Signal::from(net)).collect_vec();
        let (low, high) = bus.split_at(bus.len().div_ceil(2));
        for (shift, &factor) in low.iter().enumerate() {
            let row = high.iter().map(|&bit| builder.and(&[factor.into(), bit.into()], rng)).collect_vec();
            builder.add(&mut total[shift..], &row, rng);
        }
        for (&net, sum) in bus.iter().zip(total) {
            self.replace(builder, net, sum, rng);
        }
        Ok(bus)
    }

    fn replace(&self, builder: &mut NetlistBuilder, net: NetId, other: Signal, rng: &mut Rng) {
        let shown = if self.always_on { other } else { builder.mux(self.fire.into(), net.into(), other, rng) };
        self.splice(builder, net, shown, rng);
    }
}
