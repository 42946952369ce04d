//! Payloads: what a Trojan does while its trigger is on.

mod buses;

use itertools::Itertools;
use laocoon_netlist::{Direction, NetId};
use rand::Rng as _;
use rand::seq::IndexedRandom;

use crate::Rng;
use crate::error::{InsertError, first};
use crate::host::{Host, has_plain_driver};
use crate::settings::Payload;
use crate::workshop::{Signal, Workshop};

/// The stages that feed back in a maximal-length LFSR of 16 bits, counted from 0.
const LFSR_TAPS: [usize; 4] = [15, 14, 12, 3];
/// The inverters that each leaked bit switches.
const LOAD_GATES: usize = 4;

/// The nets that can be changed with no loop through the trigger and no glitch on a clock, easiest to observe first.
pub(crate) fn victims(host: &Host, taps: &[NetId]) -> Vec<NetId> {
    let feeds_trigger = host.wiring.cone(taps.iter().copied());
    let is_free = |net: &NetId| {
        !feeds_trigger[net.index()] && !host.controlling[net.index()] && has_plain_driver(&host.wiring, *net)
    };
    let observable =
        host.netlist().nets().filter(is_free).filter_map(|net| Some((host.scoap.observability(net)?, net)));
    observable.sorted().map(|(_, net)| net).collect()
}

/// The stages of an LFSR. It rests at zero while `running` is false.
fn lfsr(workshop: &mut Workshop, running: Option<Signal>, rng: &mut Rng) -> Vec<Signal> {
    let stages = workshop.new_bits(LFSR_TAPS[0] + 1);
    let parity =
        LFSR_TAPS[1..].iter().fold(stages[LFSR_TAPS[0]], |parity, &tap| workshop.xor(parity, stages[tap], rng));
    let feedback = workshop.and(&running.into_iter().chain([!parity]).collect_vec(), rng);
    for (&stage, next) in stages.iter().zip([feedback].into_iter().chain(stages.iter().copied())) {
        workshop.flip_flop(next, stage.net, rng);
    }
    stages
}

pub(crate) struct Planted {
    pub targets: Vec<NetId>,
    pub oscillator: Option<NetId>,
}

/// Where a payload goes.
pub(crate) struct Site<'a> {
    pub host: &'a Host<'a>,
    pub victims: &'a [NetId],
    pub fire: NetId,
    pub taps: &'a [NetId],
    pub always_on: bool,
    /// Later attempts keep closer to the outputs.
    pub attempt: usize,
}

impl Site<'_> {
    /// `None` if this draw of targets does not suit.
    pub fn plant(
        &self,
        workshop: &mut Workshop,
        payload: Payload,
        size: Option<usize>,
        rng: &mut Rng,
    ) -> Result<Option<Planted>, InsertError> {
        let (fire, mut oscillator) = (Signal::from(self.fire), None);
        let targets = match payload {
            Payload::Flip | Payload::Force => {
                let Some(victims) = self.draw(size.unwrap_or(1), rng) else { return Ok(None) };
                for &victim in &victims {
                    let to_one = rng.random();
                    let changed = match payload {
                        Payload::Flip => workshop.xor(victim.into(), fire, rng),
                        _ => workshop.and(&[Signal::from(victim).inverted_if(to_one), !fire], rng).inverted_if(to_one),
                    };
                    self.splice(workshop, victim, changed, rng);
                }
                victims
            }
            Payload::Swap => {
                let Some(&[a, b]) = self.draw(2, rng).as_deref() else { return Ok(None) };
                if self.host.wiring.cone([a])[b.index()] || self.host.wiring.cone([b])[a.index()] {
                    return Ok(None);
                }
                for (own, other) in [(a, b), (b, a)] {
                    let swapped = workshop.mux(fire, own.into(), other.into(), rng);
                    self.splice(workshop, own, swapped, rng);
                }
                vec![a, b]
            }
            Payload::Leak => self.leak(workshop, size.unwrap_or(1), rng)?,
            Payload::MaskedLoad => self.masked_load(workshop, size.unwrap_or(4), rng)?,
            Payload::RingOscillator => {
                oscillator = Some(self.ring(workshop, size.unwrap_or(5), rng)?);
                Vec::new()
            }
            Payload::Offset => self.offset(workshop, size.unwrap_or(8), rng)?,
            Payload::MaskedBus => self.masked_bus(workshop, size.unwrap_or(8), rng)?,
            Payload::Seize => self.seize(workshop, rng)?,
            Payload::Arithmetic => self.arithmetic(workshop, size.unwrap_or(8), rng)?,
        };
        Ok(Some(Planted { targets, oscillator }))
    }

    fn draw(&self, count: usize, rng: &mut Rng) -> Option<Vec<NetId>> {
        let pool = (self.victims.len() >> (self.attempt / 4)).max(8 * count).min(self.victims.len());
        (pool >= count).then(|| self.victims[..pool].choose_multiple(rng, count).copied().collect())
    }

    /// Gives the host's readers of a net, and its outputs, another signal.
    fn splice(&self, workshop: &mut Workshop, victim: NetId, changed: Signal, rng: &mut Rng) {
        let changed = workshop.net(changed, rng);
        self.host
            .wiring
            .readers(victim)
            .iter()
            .for_each(|reader| workshop.netlist.connect(reader.gate, reader.pin(), changed));
        for (port, bit, _) in self.output_bits().filter(|(.., net)| *net == victim) {
            workshop.netlist.connect_port(port, bit, changed);
        }
    }

    fn output_bits(&self) -> impl Iterator<Item = (usize, usize, NetId)> {
        let outputs =
            self.host.netlist().ports().iter().enumerate().filter(|(_, port)| port.direction == Direction::Output);
        outputs.flat_map(|(index, port)| port.nets.iter().enumerate().map(move |(bit, &net)| (index, bit, net)))
    }

    /// Stored bits that change; or, in a host with too few of those, any nets that do.
    fn secrets(&self, count: usize, rng: &mut Rng) -> Result<Vec<NetId>, InsertError> {
        let all = self.host.taps.iter().map(|tap| tap.rare.net).collect_vec();
        first(&all, count, "nets that change")?;
        let stored = self.host.stored_nets();
        Ok(if stored.len() >= count { stored } else { all }.choose_multiple(rng, count).copied().collect())
    }

    fn leak(&self, workshop: &mut Workshop, size: usize, rng: &mut Rng) -> Result<Vec<NetId>, InsertError> {
        let outputs = self.output_bits().filter(|&(.., net)| has_plain_driver(&self.host.wiring, net)).collect_vec();
        first(&outputs, size, "outputs")?;
        let secrets = self.secrets(size, rng)?;
        for (&(port, bit, usual), &secret) in outputs.choose_multiple(rng, size).zip(&secrets) {
            let shown = workshop.mux(self.fire.into(), usual.into(), secret.into(), rng);
            let shown = workshop.net(shown, rng);
            workshop.netlist.connect_port(port, bit, shown);
        }
        Ok(secrets)
    }

    /// After Lin, Burleson and Paar's MOLES (2009). The LFSR rests at zero until the trigger is on.
    fn masked_load(&self, workshop: &mut Workshop, size: usize, rng: &mut Rng) -> Result<Vec<NetId>, InsertError> {
        let secrets = self.secrets(size, rng)?;
        let stages = lfsr(workshop, Some(self.fire.into()), rng);
        for (&secret, &mask) in secrets.iter().zip(stages.iter().cycle()) {
            let masked = workshop.xor(secret.into(), mask, rng);
            let (gated, held) = (workshop.and(&[self.fire.into(), masked], rng), workshop.new_net());
            workshop.flip_flop(gated, held, rng);
            for _ in 0..LOAD_GATES {
                let nowhere = workshop.new_net();
                workshop.inverter(held, nowhere, rng);
            }
        }
        Ok(secrets)
    }

    /// A flip-flop holds the trigger, since a reset that cleared its own cause would be a glitch.
    fn seize(&self, workshop: &mut Workshop, rng: &mut Rng) -> Result<Vec<NetId>, InsertError> {
        let held = self.host.circuit.controls().held().collect_vec();
        first(&held, 1, "resets or scan enables")?;
        let (input, usual) = held[rng.random_range(0..held.len())];
        let control = self.host.circuit.logic().inputs()[input];
        let seized = workshop.delayed(self.fire.into(), rng);
        let asserted = workshop.or(Signal::from(control).inverted_if(usual), seized, rng);
        self.splice(workshop, control, asserted.inverted_if(usual), rng);
        Ok(vec![control])
    }

    fn ring(&self, workshop: &mut Workshop, stages: usize, rng: &mut Rng) -> Result<NetId, InsertError> {
        if stages.is_multiple_of(2) {
            return Err(InsertError::EvenRing);
        }
        let outputs = (0..stages).map(|_| workshop.new_net()).collect_vec();
        let gated = workshop.and(&[self.fire.into(), outputs[stages - 1].into()], rng);
        let start = workshop.net(gated, rng);
        Ok(outputs.into_iter().fold(start, |input, output| {
            workshop.inverter(input, output, rng);
            output
        }))
    }
}
