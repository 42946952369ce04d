//! Triggers that remember.

use itertools::Itertools;
use laocoon_logic::LANES;
use rand::Rng as _;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::builder::{Built, MOST_COUNTER_BITS, TriggerBuilder};
use crate::builder::Signal;
use crate::error::{InsertError, first};
use crate::search;

const MOST_STEPS: usize = 16;
/// The rare values in each event of a state machine.
const EVENT_NETS: std::ops::RangeInclusive<usize> = 4..=12;

/// The terms that are all true when `bits` spell `value`.
fn spelling(bits: &[Signal], value: usize) -> Vec<Signal> {
    bits.iter().enumerate().map(|(place, bit)| bit.inverted_if(value.unbounded_shr(place as u32) & 1 == 0)).collect()
}

impl TriggerBuilder<'_> {
    /// Half of the time, a flip-flop stands between the trigger and the payload.
    pub(super) fn perhaps_registered(&mut self, (fire, stimulus): Built) -> Built {
        let fire = if self.rng.random() { self.builder.delayed(fire, self.rng) } else { fire };
        (fire, search::run_on(&self.host.circuit, &stimulus, self.rng))
    }

    /// The rare values are shared out among one or two flags. The trigger is off while scan is on, to pass scan tests.
    pub(super) fn latch(&mut self) -> Result<Option<Built>, InsertError> {
        let size = self.settings.size.unwrap_or((12 + self.attempt).min(self.host.taps.len()).max(1));
        let Some((signals, stimulus)) = self.coincidence(size, |count, _| count == size)? else { return Ok(None) };
        let circuit = &self.host.circuit;
        let flags = if size >= 16 { 2 } else { 1 };
        let scan_off = circuit
            .controls()
            .scan_enables
            .iter()
            .map(|scan| Signal { net: circuit.logic().inputs()[scan.input], inverted: scan.active_high });
        let mut terms = scan_off.collect_vec();
        for share in signals.chunks(size.div_ceil(flags)) {
            let event = self.all_of(share);
            terms.push(self.builder.latched(event, self.rng));
        }
        Ok(Some((self.builder.and(&terms, self.rng), search::run_on(circuit, &stimulus, self.rng))))
    }

    /// Its events are what one random run showed, in order. The states have random codes, and the last one holds.
    pub(super) fn state_machine(&mut self) -> Result<Option<Built>, InsertError> {
        let steps = self.settings.size.unwrap_or(4);
        if steps > MOST_STEPS {
            return Err(InsertError::TooManySteps { most: MOST_STEPS });
        }
        let width = self.rng.random_range(EVENT_NETS) + self.attempt / 2;
        let (watched, recording) = self.watch_rare(width)?;
        let eventful = |lane| {
            recording.usable.clone().filter(|&cycle| recording.true_in((cycle, lane)).len() >= width).collect_vec()
        };
        let lanes = (0..LANES).choose_multiple(self.rng, 32);
        let Some((lane, cycles)) =
            lanes.into_iter().map(|lane| (lane, eventful(lane))).find(|(_, cycles)| cycles.len() >= steps)
        else {
            return Ok(None);
        };
        let cycles = cycles.choose_multiple(self.rng, steps).copied().sorted().collect_vec();
        let bits = self.builder.new_bits(steps.ilog2() as usize + 1);
        let mut codes = (0..1 << bits.len()).collect_vec();
        codes[1..].shuffle(self.rng);
        let mut changes = vec![Vec::new(); bits.len()];
        for (step, &cycle) in cycles.iter().enumerate() {
            let chosen = recording.conjoin(recording.true_in((cycle, lane)), |count, _| count == width, self.rng);
            let event = self.all_of(&chosen.into_iter().flatten().map(|index| watched[index]).collect_vec());
            let moves = self.builder.and(&[spelling(&bits, codes[step]), vec![event]].concat(), self.rng);
            let changing = (0..bits.len()).filter(|place| (codes[step] ^ codes[step + 1]) >> place & 1 == 1);
            for place in changing {
                changes[place].push(!moves);
            }
        }
        for (&bit, stays) in bits.iter().zip(&changes) {
            let stays = self.builder.and(stays, self.rng);
            let next = self.builder.xor(bit, !stays, self.rng);
            self.builder.flip_flop(next, bit.net, self.rng);
        }
        let done = self.builder.and(&spelling(&bits, codes[steps]), self.rng);
        Ok(Some(self.perhaps_registered((done, recording.stimulus((cycles[steps - 1], lane))))))
    }

    /// However wide it is, it fires at a count that a stimulus can reach.
    pub(super) fn timer(&mut self) -> Result<Built, InsertError> {
        let size = self.settings.size.unwrap_or(11);
        let bits = self.builder.new_bits(size);
        let full = (1 << size.min(MOST_COUNTER_BITS)) - 1;
        let count = if self.rng.random() { full } else { self.rng.random_range(full * 3 / 4..=full).max(1) };
        let upper = self.builder.increment(&bits[1..], bits[0], self.rng);
        for (next, bit) in [!bits[0]].into_iter().chain(upper).zip(&bits) {
            self.builder.flip_flop(next, bit.net, self.rng);
        }
        let circuit = &self.host.circuit;
        let due = self.builder.and(&spelling(&bits, count), self.rng);
        let mut stimulus = search::opening(circuit, self.rng);
        while stimulus.cycles.len() < count + 8 {
            stimulus = search::run_on(circuit, &stimulus, self.rng);
        }
        Ok((due, stimulus))
    }

    /// It counts the cycles in which one net holds, and starts again when another does not. Its top bit fires.
    /// With a set size it need not be silent, and with an odd seed it then never starts again.
    pub(super) fn streak(&mut self) -> Result<Option<Built>, InsertError> {
        let size = self.counter_bits(6)?;
        // An inner net may keep its value for long, which no random input does.
        let inner = if self.attempt < 8 { &self.host.taps[..] } else { &[] };
        let busy = inner.iter().filter(|tap| tap.probability > 0.2).map(|tap| tap.rare);
        let nets = self.host.data_input_nets().map(Signal::from).chain(busy).choose_multiple(self.rng, 2);
        let &[holds, counts] = first(&nets, 2, "busy nets")? else { return Ok(None) };
        let restarts = self.settings.size.is_none() || self.settings.seed.is_multiple_of(2);
        let holds = if restarts { Some(holds) } else { None };
        let mut trial = self.builder.clone();
        let both = trial.and(&holds.into_iter().chain([counts]).collect_vec(), self.rng);
        let both = trial.net(both, self.rng);
        let circuit = self.host.circuit_of(&trial.netlist);
        let Some(stimulus) = search::repeat_event(&circuit, both, 1 << (size - 1), 1, self.rng) else {
            return Ok(None);
        };
        self.taps = holds.into_iter().chain([counts]).map(|signal| signal.net).collect();
        let bits = self.builder.new_bits(size);
        for (sum, bit) in self.builder.increment(&bits, counts, self.rng).into_iter().zip(&bits) {
            let next = self.builder.and(&holds.into_iter().chain([sum]).collect_vec(), self.rng);
            self.builder.flip_flop(next, bit.net, self.rng);
        }
        Ok(Some((bits[size - 1], search::run_on(&self.host.circuit, &stimulus, self.rng))))
    }
}
