//! Builds logic into a netlist from its [`CellMap`], under names like any synthesiser's.

use std::collections::{HashMap, VecDeque};
use std::ops::Not;

use itertools::Itertools;
use laocoon_netlist::{NetId, Netlist};
use rand::Rng as _;
use rand::seq::IndexedRandom;

use crate::cell_map::{CellMap, CellWiring};

pub(crate) type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// A net or its inverse. No inverter is built until a cell needs the other polarity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Signal {
    pub net: NetId,
    pub inverted: bool,
}

impl Signal {
    pub fn inverted_if(self, invert: bool) -> Self {
        Self { inverted: self.inverted ^ invert, ..self }
    }
}

impl From<NetId> for Signal {
    fn from(net: NetId) -> Self {
        Self { net, inverted: false }
    }
}

impl Not for Signal {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

#[derive(Clone)]
pub(crate) struct NetlistBuilder {
    pub netlist: Netlist,
    cell_map: CellMap,
    clock: Option<NetId>,
    /// True outside the host's reset.
    running: Option<Signal>,
    inverses: HashMap<NetId, NetId>,
    /// New names go on from the highest `U123` and `n123` of the host.
    last_gate: u64,
    last_net: u64,
}

impl NetlistBuilder {
    pub fn new(netlist: Netlist, cell_map: CellMap, clock: Option<NetId>, running: Option<Signal>) -> Self {
        let number = |name: String, prefix| name.strip_prefix(prefix)?.parse::<u32>().ok().map(u64::from);
        let last_gate = netlist.gates().filter_map(|gate| number(netlist.gate_path(gate), 'U')).max().unwrap_or(0);
        let last_net = netlist.nets().filter_map(|net| number(netlist.net_path(net), 'n')).max().unwrap_or(0);
        Self { netlist, cell_map, clock, running, inverses: HashMap::new(), last_gate, last_net }
    }

    pub fn new_net(&mut self) -> NetId {
        self.last_net += 1;
        self.netlist.add_net(&format!("n{}", self.last_net))
    }

    fn place(&mut self, wiring: &CellWiring, inputs: &[NetId], output: NetId) {
        let mut pins = vec![NetId::OPEN; self.netlist.cell(wiring.cell).pins.len()];
        for &(pin, level) in wiring.ties.iter() {
            pins[pin] = NetId::constant(level);
        }
        for (&(pin, _), &net) in wiring.inputs.iter().zip(inputs) {
            pins[pin] = net;
        }
        pins[wiring.output] = output;
        self.last_gate += 1;
        self.netlist.add_gate(wiring.cell, &format!("U{}", self.last_gate), &pins);
    }

    fn build(&mut self, wiring: &CellWiring, inputs: &[NetId]) -> Signal {
        let net = self.new_net();
        self.place(wiring, inputs, net);
        Signal { net, inverted: wiring.inverts }
    }

    /// Always a new gate.
    pub fn inverter(&mut self, input: NetId, output: NetId, rng: &mut Rng) {
        self.place(&pick(&self.cell_map.inverters, rng), &[input], output);
    }

    /// A net that carries the signal.
    pub fn net(&mut self, signal: Signal, rng: &mut Rng) -> NetId {
        if signal.inverted && !self.inverses.contains_key(&signal.net) {
            let inverse = self.new_net();
            self.inverter(signal.net, inverse, rng);
            self.inverses.insert(signal.net, inverse);
        }
        if signal.inverted { self.inverses[&signal.net] } else { signal.net }
    }

    /// A tree of the widest cells that need the fewest inverters, with some variety.
    pub fn and(&mut self, terms: &[Signal], rng: &mut Rng) -> Signal {
        let mut pending: VecDeque<_> = terms.iter().copied().collect();
        while pending.len() > 1 {
            let operands = |wiring: &CellWiring| {
                // A cell that is too wide takes a term twice.
                let terms = pending.iter().cycle().take(wiring.inputs.len()).sorted_by_key(|term| term.inverted);
                let pins = wiring.inputs.iter().enumerate().sorted_by_key(|(_, (_, inverts))| *inverts);
                let placed = pins.zip(terms).map(|((place, &(_, inverts)), term)| (place, term.inverted_if(inverts)));
                placed.sorted_by_key(|(place, _)| *place).map(|(_, term)| term).collect_vec()
            };
            let cost = |wiring: &&CellWiring| {
                let inverters = operands(wiring).iter().filter(|term| term.inverted).count();
                let width = wiring.inputs.len();
                (
                    width.saturating_sub(pending.len()),
                    (3 * inverters + rng.random_range(0..3)) as isize - width as isize,
                )
            };
            let wiring = self.cell_map.ands.iter().min_by_key(cost).expect("the cell map has an AND").clone();
            let inputs = operands(&wiring).into_iter().map(|term| self.net(term, rng)).collect_vec();
            pending.drain(..inputs.len().min(pending.len()));
            pending.push_back(self.build(&wiring, &inputs));
        }
        pending.pop_front().unwrap_or(NetId::ONE.into())
    }

    pub fn or(&mut self, a: Signal, b: Signal, rng: &mut Rng) -> Signal {
        !self.and(&[!a, !b], rng)
    }

    pub fn xor(&mut self, a: Signal, b: Signal, rng: &mut Rng) -> Signal {
        let inverted = a.inverted ^ b.inverted;
        match self.cell_map.xors.iter().min_by_key(|wiring| wiring.inverts != inverted).cloned() {
            Some(wiring) => self.build(&wiring, &[a.net, b.net]).inverted_if(inverted),
            None => self.mux(a, b, !b, rng),
        }
    }

    /// `select ? high : low`.
    pub fn mux(&mut self, select: Signal, low: Signal, high: Signal, rng: &mut Rng) -> Signal {
        let low = self.and(&[!select, low], rng);
        let high = self.and(&[select, high], rng);
        self.or(low, high, rng)
    }

    /// `bits + carry`, from the lowest bit.
    pub fn increment(&mut self, bits: &[Signal], mut carry: Signal, rng: &mut Rng) -> Vec<Signal> {
        let add = |place: usize| {
            if place > 0 {
                carry = self.and(&[carry, bits[place - 1]], rng);
            }
            self.xor(bits[place], carry, rng)
        };
        (0..bits.len()).map(add).collect()
    }

    /// Adds `other` to `total`, from the lowest bit, and drops what overflows.
    pub fn add(&mut self, total: &mut [Signal], other: &[Signal], rng: &mut Rng) {
        let mut carry = None;
        let places = total.len();
        for (place, bit) in total.iter_mut().enumerate() {
            let mut overflows = Vec::new();
            for term in other.get(place).copied().into_iter().chain(carry) {
                if place + 1 < places {
                    overflows.push(!self.and(&[*bit, term], rng));
                }
                *bit = self.xor(*bit, term, rng);
            }
            carry = if overflows.is_empty() { None } else { Some(!self.and(&overflows, rng)) };
        }
    }

    /// Nets for flip-flops that are yet to be placed.
    pub fn new_bits(&mut self, count: usize) -> Vec<Signal> {
        (0..count).map(|_| self.new_net().into()).collect()
    }

    /// The signal, one cycle late.
    pub fn delayed(&mut self, signal: Signal, rng: &mut Rng) -> Signal {
        let output = self.new_net();
        self.flip_flop(signal, output, rng);
        output.into()
    }

    /// True from the cycle after `event` first is.
    pub fn latched(&mut self, event: Signal, rng: &mut Rng) -> Signal {
        let flag = self.new_net();
        self.hold(event, flag, rng);
        flag.into()
    }

    /// The same, on a net that is already there.
    pub fn hold(&mut self, event: Signal, flag: NetId, rng: &mut Rng) {
        let next = self.or(event, flag.into(), rng);
        self.flip_flop(next, flag, rng);
    }

    /// A flip-flop that drives `output`. It starts at 0, and the host's reset clears it.
    pub fn flip_flop(&mut self, next: Signal, output: NetId, rng: &mut Rng) {
        let next = self.and(&[next].into_iter().chain(self.running).collect_vec(), rng);
        let inputs = [self.net(next, rng), self.clock.expect("only hosts with a clock get flip-flops")];
        self.place(&pick(&self.cell_map.flip_flops, rng), &inputs, output);
    }
}

fn pick(wirings: &[CellWiring], rng: &mut Rng) -> CellWiring {
    wirings.choose(rng).expect("the cell map has a wiring of each kind").clone()
}
