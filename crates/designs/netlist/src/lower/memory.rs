//! A memory as flip-flops, or as one box.

use sha2::{Digest, Sha256};

use super::arithmetic::constant;
use super::gates::{Gates, Stored};
use crate::netlist::NetId;
use crate::words::{Bit, Memory, Trigger};

/// One write port.
pub(super) struct Write {
    pub address: Vec<NetId>,
    pub data: Vec<NetId>,
    pub enables: Vec<NetId>,
}

/// For each bit, whether it is 1 at power-up.
pub(super) fn initial_bits(memory: &Memory) -> Vec<bool> {
    let mut bits = vec![false; memory.words * memory.width];
    for (address, values) in &memory.initial {
        let first = i128::from(address - memory.first_address) * memory.width as i128;
        for (index, &value) in (first..).zip(values) {
            if let Some(bit) = usize::try_from(index).ok().and_then(|index| bits.get_mut(index)) {
                *bit = value == Bit::ONE;
            }
        }
    }
    bits
}

/// A name that two boxes share only if their memories behave alike, so that a changed table cannot pass for the same.
pub(super) fn box_name(memory: &Memory, triggers: impl Iterator<Item = Trigger>) -> String {
    let mut digest = Sha256::new();
    digest.update(format!("{} {:?}", memory.first_address, triggers.collect::<Vec<_>>()));
    for (address, values) in memory.initial.iter() {
        digest.update(format!("@{address}:"));
        digest.update(values.iter().map(|bit| bit.index() as u8).collect::<Vec<_>>());
    }
    let digits: String = digest.finalize()[..12].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("$memory_{}x{}_{digits}", memory.words, memory.width)
}

impl Gates {
    /// The bits that choose among the words, and whether the address has none set above them.
    fn word_index(&mut self, memory: &Memory, address: &[NetId]) -> (Vec<NetId>, NetId) {
        let mut index = address.to_vec();
        if memory.first_address > 0 {
            // Room to borrow, so that an address below the first is out of range. Negative addresses wrap instead.
            index.resize(address.len().max(34) + 1, NetId::ZERO);
        }
        if memory.first_address != 0 {
            index = self.difference(&index, &constant(memory.first_address, index.len())).0;
        }
        let bits = memory.words.next_power_of_two().ilog2() as usize;
        index.resize(index.len().max(bits), NetId::ZERO);
        let beyond = self.any(&index.split_off(bits));
        (index, self.not(beyond))
    }

    /// An address out of range reads 0.
    pub fn read_memory(&mut self, memory: &Memory, contents: &[NetId], address: &[NetId]) -> Vec<NetId> {
        let (index, in_range) = self.word_index(memory, address);
        let word = self.choose(contents, &index, memory.width);
        word.into_iter().map(|net| self.and(net, in_range)).collect()
    }

    fn choose(&mut self, words: &[NetId], index: &[NetId], width: usize) -> Vec<NetId> {
        if words.is_empty() {
            return constant(0, width);
        }
        let Some((&top, rest)) = index.split_last() else { return words.to_vec() };
        let (low, high) = words.split_at(words.len().min(width << rest.len()));
        match top {
            NetId::ZERO => self.choose(low, rest, width),
            NetId::ONE => self.choose(high, rest, width),
            _ => {
                let low = self.choose(low, rest, width);
                let high = self.choose(high, rest, width);
                self.mux_word(top, &low, &high)
            }
        }
    }

    /// For each word, whether the address is its own.
    fn decode(&mut self, memory: &Memory, address: &[NetId]) -> Vec<NetId> {
        let (index, in_range) = self.word_index(memory, address);
        let mut lines = vec![in_range];
        for &bit in index.iter().rev() {
            lines = lines.into_iter().flat_map(|line| [self.and_not(line, bit), self.and(line, bit)]).collect();
        }
        lines
    }

    /// Adds the stored bits that drive `contents`.
    pub fn write_memory(
        &mut self,
        memory: &Memory,
        contents: &[NetId],
        writes: &[Write],
        trigger: Trigger,
        clock: NetId,
    ) {
        let mut next = contents.to_vec();
        let mut clocks = vec![clock; contents.len()];
        for write in writes {
            let lines = self.decode(memory, &write.address);
            for (word, &line) in lines.iter().enumerate().take(memory.words) {
                let mut chosen = NetId::ZERO;
                for (bit, &enable) in write.enables.iter().enumerate() {
                    if bit == 0 || enable != write.enables[bit - 1] {
                        chosen = self.and(line, enable);
                    }
                    let at = word * memory.width + bit;
                    if trigger == Trigger::Level {
                        next[at] = write.data[bit];
                        clocks[at] = self.and(clock, chosen);
                    } else {
                        next[at] = self.mux(chosen, next[at], write.data[bit]);
                    }
                }
            }
        }
        for (at, starts_at_one) in initial_bits(memory).into_iter().enumerate() {
            let never = NetId::ZERO;
            let bit = Stored { trigger, clock: clocks[at], next: next[at], clear: never, preset: never, starts_at_one };
            self.store(bit, contents[at]);
        }
    }
}
