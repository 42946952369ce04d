//! Block RAM whose ports differ in width, and whose bytes have a ninth bit, as Xilinx's and the ECP5's have.

use super::block::{Block, Clock};
use crate::words::build::constant;
use crate::words::{Bit, Word};

/// What a port reads in a cycle in which it writes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WriteMode {
    New,
    Old,
    NoChange,
}

pub(super) struct Port {
    pub clock: Clock,
    pub enable: Bit,
    /// Counts data bits, so a wider port ignores more of its low bits.
    pub address: Word,
    pub read_width: usize,
    /// As wide as the port writes, with each ninth bit after its byte.
    pub data: Word,
    /// One for each byte of `data`.
    pub byte_enables: Word,
    pub mode: WriteMode,
}

/// What a port's output register takes at the next clock edge, and whether it takes it.
pub(super) struct Read {
    pub value: Word,
    pub enable: Bit,
}

/// One memory, whose words are as wide as its widest port.
pub(super) struct BlockRam {
    memory: usize,
    width: usize,
}

/// How many bits of an address a word of this width spans.
fn spanned(width: usize) -> usize {
    (width - width / 9).ilog2() as usize
}

/// Puts each ninth bit after its byte.
pub(super) fn interleave(data: &[Bit], ninths: &[Bit]) -> Word {
    data.chunks(8).zip(ninths).flat_map(|(byte, &ninth)| [byte, &[ninth]].concat()).collect()
}

/// The data bits, and the ninth bits.
pub(super) fn separate(word: &[Bit]) -> (Word, Word) {
    let data = word.chunks(9).flat_map(|byte| byte.iter().take(8)).copied().collect();
    (data, word.iter().skip(8).step_by(9).copied().collect())
}

impl BlockRam {
    /// `contents` has nine bits for each byte.
    pub fn new(block: &mut Block, contents: Word, widths: &[usize]) -> Self {
        let width = widths.iter().copied().fold(1, usize::max);
        let contents = if width < 9 { separate(&contents).0 } else { contents };
        Self { memory: block.memory("", width, contents), width }
    }

    /// The places in a word that a port of this width reaches.
    fn reached(&self, width: usize) -> Vec<usize> {
        (0..self.width).filter(|place| width >= 9 || place % 9 != 8).collect()
    }

    pub fn port(&self, block: &mut Block, port: &Port) -> Read {
        let (within, row) = port.address.split_at(spanned(self.width));
        let mut data = constant(0, self.width);
        let mut enables = constant(0, self.width);
        let mut writes = Bit::ZERO;
        if !port.data.is_empty() && port.byte_enables.iter().any(|&enable| enable != Bit::ZERO) {
            let lane_address = &within[spanned(port.data.len())..];
            for (lane, places) in self.reached(port.data.len()).chunks(port.data.len()).enumerate() {
                let addressed = block.matches(lane_address, &constant(lane as u64, lane_address.len()));
                let chosen = block.and(addressed, port.enable);
                for ((places, byte), &enable) in places.chunks(9).zip(port.data.chunks(9)).zip(&port.byte_enables) {
                    let enable = block.and(chosen, enable);
                    for (&place, &bit) in places.iter().zip(byte) {
                        data[place] = bit;
                        enables[place] = enable;
                    }
                }
            }
            block.write(self.memory, port.clock, row, &data, &enables);
            for &enable in &port.byte_enables[..port.data.len().div_ceil(9)] {
                writes = block.or(writes, enable);
            }
        }
        if port.read_width == 0 {
            return Read { value: Word::new(), enable: Bit::ZERO };
        }
        let mut word = block.read(self.memory, row);
        let mut enable = port.enable;
        match port.mode {
            WriteMode::New => word = block.mux_bits(&enables, &word, &data),
            WriteMode::Old => {}
            WriteMode::NoChange => {
                let only_reads = block.invert(writes);
                enable = block.and(enable, only_reads);
            }
        }
        let lanes: Word = self.reached(port.read_width).into_iter().map(|place| word[place]).collect();
        Read { value: block.select(&lanes, &within[spanned(port.read_width)..]), enable }
    }
}
