//! Small primitives that several families have under their own names.

use super::block::{Block, Clock, Register};
use crate::words::{Bit, Trigger};

pub(super) fn pass(block: &mut Block, input: &str, output: &str) {
    let value = block.word(input);
    block.output(output, &value);
}

pub(super) fn buffer(block: &mut Block) {
    pass(block, "I", "O");
}

pub(super) fn invert(block: &mut Block, input: &str, output: &str) {
    let value = block.word(input);
    let inverted = block.not(&value);
    block.output(output, &inverted);
}

pub(super) fn choose(block: &mut Block, inputs: &str, select: &str, output: &str) {
    let inputs = block.words(inputs);
    let select = block.word(select);
    let value = block.select(&inputs, &select);
    block.output(output, &value);
}

/// Drives `I` onto the pad while `T` is low.
pub(super) fn pad_driver(block: &mut Block, pad: &str) {
    let [value, floats] = ["I", "T"].map(|pin| block.bit(pin));
    let enable = block.invert(floats);
    block.tristate(pad, value, enable);
}

/// The clock, gated without a glitch by an enable that is taken while the clock is low.
pub(super) fn gated(block: &mut Block, clock: Bit, enable: Bit) -> Bit {
    if !enable.is_net() {
        return block.and(clock, enable);
    }
    let low = Clock { trigger: Trigger::Level, signal: block.invert(clock) };
    let held = block.stored(&Register::without_reset(low, Bit::ONE), &[enable]);
    block.and(clock, held[0])
}
