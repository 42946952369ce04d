//! Payloads that leak, take over a control or oscillate.

use itertools::Itertools;
use laocoon_netlist::NetId;
use rand::Rng as _;
use rand::seq::IndexedRandom;

use super::site::{Site, lfsr};
use crate::builder::{NetlistBuilder, Rng, Signal};
use crate::error::{InsertError, first};
use crate::host::has_plain_driver;

/// The inverters that each leaked bit switches.
const LOAD_GATES: usize = 4;

impl Site<'_> {
    /// Stored bits that change; or, in a host with too few of those, any nets that do.
    fn secrets(&self, count: usize, rng: &mut Rng) -> Result<Vec<NetId>, InsertError> {
        let all = self.host.taps.iter().map(|tap| tap.rare.net).collect_vec();
        first(&all, count, "nets that change")?;
        let state_nets = self.host.state_nets();
        Ok(if state_nets.len() >= count { state_nets } else { all }.choose_multiple(rng, count).copied().collect())
    }

    pub(super) fn leak(
        &self,
        builder: &mut NetlistBuilder,
        size: usize,
        rng: &mut Rng,
    ) -> Result<Vec<NetId>, InsertError> {
        let outputs = self.output_bits().filter(|&(.., net)| has_plain_driver(&self.host.wiring, net)).collect_vec();
        first(&outputs, size, "outputs")?;
        let secrets = self.secrets(size, rng)?;
        for (&(port, bit, usual), &secret) in outputs.choose_multiple(rng, size).zip(&secrets) {
            let shown = builder.mux(self.fire.into(), usual.into(), secret.into(), rng);
            let shown = builder.net(shown, rng);
            builder.netlist.connect_port(port, bit, shown);
        }
        Ok(secrets)
    }

    /// After Lin, Burleson and Paar's MOLES (2009). The LFSR rests at zero until the trigger is on.
    pub(super) fn masked_load(
        &self,
        builder: &mut NetlistBuilder,
        size: usize,
        rng: &mut Rng,
    ) -> Result<Vec<NetId>, InsertError> {
        let secrets = self.secrets(size, rng)?;
        let stages = lfsr(builder, Some(self.fire.into()), rng);
        for (&secret, &mask) in secrets.iter().zip(stages.iter().cycle()) {
            let masked = builder.xor(secret.into(), mask, rng);
            let gated = builder.and(&[self.fire.into(), masked], rng);
            let held = builder.new_net();
            builder.flip_flop(gated, held, rng);
            for _ in 0..LOAD_GATES {
                let nowhere = builder.new_net();
                builder.inverter(held, nowhere, rng);
            }
        }
        Ok(secrets)
    }

    /// A flip-flop holds the trigger, since a reset that cleared its own cause would be a glitch.
    pub(super) fn seize(&self, builder: &mut NetlistBuilder, rng: &mut Rng) -> Result<Vec<NetId>, InsertError> {
        let held = self.host.circuit.controls().held().collect_vec();
        first(&held, 1, "resets or scan enables")?;
        let (input, usual) = held[rng.random_range(0..held.len())];
        let control = self.host.circuit.logic().inputs()[input];
        let seized = builder.delayed(self.fire.into(), rng);
        let asserted = builder.or(Signal::from(control).inverted_if(usual), seized, rng);
        self.splice(builder, control, asserted.inverted_if(usual), rng);
        Ok(vec![control])
    }

    pub(super) fn ring(
        &self,
        builder: &mut NetlistBuilder,
        stages: usize,
        rng: &mut Rng,
    ) -> Result<NetId, InsertError> {
        if stages.is_multiple_of(2) {
            return Err(InsertError::EvenRing);
        }
        let outputs = (0..stages).map(|_| builder.new_net()).collect_vec();
        let gated = builder.and(&[self.fire.into(), outputs[stages - 1].into()], rng);
        let start = builder.net(gated, rng);
        Ok(outputs.into_iter().fold(start, |input, output| {
            builder.inverter(input, output, rng);
            output
        }))
    }
}
