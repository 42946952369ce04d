//! Payloads that change a whole bus.

use itertools::Itertools;
use laocoon_netlist::NetId;
use rand::Rng as _;

use super::{Site, lfsr};
use crate::Rng;
use crate::settings::{InsertError, first};
use crate::workshop::Workshop;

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
        bus.iter().zip(sum).for_each(|(&net, changed)| self.splice(workshop, net, changed, rng));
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
            let shown = if self.always_on { held } else { workshop.mux(self.fire.into(), net.into(), held, rng) };
            self.splice(workshop, net, shown, rng);
        }
        Ok(bus)
    }
}
