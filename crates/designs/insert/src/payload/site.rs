//! What every kind of payload is built with.

use itertools::Itertools;
use laocoon_netlist::{Direction, NetId};
use rand::seq::IndexedRandom;

use crate::builder::{NetlistBuilder, Rng, Signal};
use crate::host::{Host, has_plain_driver};

/// The stages that feed back in a maximal-length LFSR of 16 bits, counted from 0.
const LFSR_TAPS: [usize; 4] = [15, 14, 12, 3];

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
pub(super) fn lfsr(builder: &mut NetlistBuilder, running: Option<Signal>, rng: &mut Rng) -> Vec<Signal> {
    let stages = builder.new_bits(LFSR_TAPS[0] + 1);
    let parity = LFSR_TAPS[1..].iter().fold(stages[LFSR_TAPS[0]], |parity, &tap| builder.xor(parity, stages[tap], rng));
    let feedback = builder.and(&running.into_iter().chain([!parity]).collect_vec(), rng);
    for (&stage, next) in stages.iter().zip([feedback].into_iter().chain(stages.iter().copied())) {
        builder.flip_flop(next, stage.net, rng);
    }
    stages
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
    pub(super) fn draw(&self, count: usize, rng: &mut Rng) -> Option<Vec<NetId>> {
        let pool = (self.victims.len() >> (self.attempt / 4)).max(8 * count).min(self.victims.len());
        if pool < count {
            return None;
        }
        Some(self.victims[..pool].choose_multiple(rng, count).copied().collect())
    }

    /// Gives the host's readers of a net, and its outputs, another signal.
    pub(super) fn splice(&self, builder: &mut NetlistBuilder, victim: NetId, changed: Signal, rng: &mut Rng) {
        let changed = builder.net(changed, rng);
        for reader in self.host.wiring.readers(victim).iter() {
            builder.netlist.connect(reader.gate, reader.pin(), changed);
        }
        for (port, bit, _) in self.output_bits().filter(|(.., net)| *net == victim) {
            builder.netlist.connect_port(port, bit, changed);
        }
    }

    pub(super) fn output_bits(&self) -> impl Iterator<Item = (usize, usize, NetId)> {
        let outputs =
            self.host.netlist().ports().iter().enumerate().filter(|(_, port)| port.direction == Direction::Output);
        outputs.flat_map(|(index, port)| port.nets.iter().enumerate().map(move |(bit, &net)| (index, bit, net)))
    }
}
