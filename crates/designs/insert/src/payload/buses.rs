//! Payloads that change a whole bus.

use itertools::Itertools;
use laocoon_netlist::NetId;
use rand::Rng as _;

use super::{Site, lfsr};
use crate::Rng;
use crate::error::{InsertError, first};
use crate::workshop::{Signal, Workshop};

const NARROWEST_BUS: usize = 4;

impl Site<'_> {
    /// Up to `most` bits of an input bus or a register, such that no loop forms through the trigger.
    fn bus(&self, most: usize, rng: &mut Rng) -> Result<Vec<NetId>, InsertError> {
        let wiring = &self.host.wiring;
        let feeds_trigger = wiring.cone(self.taps.iter().flat_map(|&tap| wiring.fan_in(tap)));
        let is_free = |net: &NetId| {
            !feeds_trigger[net.index()] && !self.host.controlling[net.index()] && !wiring.readers(*net).is_empty()
        };
        let mut buses = self.host.buses(self.host.data_input_nets().chain(self.host.stored_nets()).filter(is_free));
        buses.retain(|bus| bus.len() >= NARROWEST_BUS.min(most));
        first(&buses, 1, "buses of inputs or stored bits")?;
        Ok(buses[rng.random_range(0..buses.len())].iter().copied().take(most).collect())
    }

    pub(super) fn offset(
        &self,
        workshop: &mut Workshop,
        size: usize,
        rng: &mut Rng,
    ) -> Result<Vec<NetId>, InsertError> {
        let mut bus = self.bus(size, rng)?;
        bus.drain(..rng.random_range(0..bus.len().div_ceil(4)));
        let sum = workshop.increment(&bus.iter().map(|&net| net.into()).collect_vec(), self.fire.into(), rng);
        let spares_some = rng.random::<bool>();
        for (&net, changed) in bus.iter().zip(sum) {
            self.splice(workshop, net, changed, rng);
            // Part of the host may still see the true value.
            let readers = self.host.wiring.readers(net);
            let spared = &readers[..if spares_some { readers.len() / 2 } else { 0 }];
            spared.iter().for_each(|reader| workshop.netlist.connect(reader.gate, reader.pin(), net));
        }
        Ok(bus)
    }

    /// An input bus may instead be replaced with a constant key, of which synthesis leaves only inversions of the mask.
    pub(super) fn masked_bus(
        &self,
        workshop: &mut Workshop,
        size: usize,
        rng: &mut Rng,
    ) -> Result<Vec<NetId>, InsertError> {
        let (bus, logic) = (self.bus(size, rng)?, self.host.circuit.logic());
        let constant_key = logic.as_input(logic.net(bus[0])).is_some() && rng.random_bool(0.4);
        for (&net, mask) in bus.iter().zip(lfsr(workshop, None, rng).into_iter().cycle()) {
            let masked =
                if constant_key { mask.inverted_if(rng.random()) } else { workshop.xor(net.into(), mask, rng) };
            let held = workshop.delayed(masked, rng);
            self.replace(workshop, net, held, rng);
        }
        Ok(bus)
    }

    /// The bus becomes `low * high + bus`, of its own halves.
    pub(super) fn arithmetic(
        &self,
        workshop: &mut Workshop,
        size: usize,
        rng: &mut Rng,
    ) -> Result<Vec<NetId>, InsertError> {
        let bus = self.bus(size, rng)?;
        let mut total = bus.iter().map(|&net| Signal::from(net)).collect_vec();
        let (low, high) = bus.split_at(bus.len().div_ceil(2));
        for (shift, &factor) in low.iter().enumerate() {
            let row = high.iter().map(|&bit| workshop.and(&[factor.into(), bit.into()], rng)).collect_vec();
            workshop.add(&mut total[shift..], &row, rng);
        }
        bus.iter().zip(total).for_each(|(&net, sum)| self.replace(workshop, net, sum, rng));
        Ok(bus)
    }

    fn replace(&self, workshop: &mut Workshop, net: NetId, other: Signal, rng: &mut Rng) {
        let shown = if self.always_on { other } else { workshop.mux(self.fire.into(), net.into(), other, rng) };
        self.splice(workshop, net, shown, rng);
    }
}
