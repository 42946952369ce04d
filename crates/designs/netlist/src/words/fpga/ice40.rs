//! The iCE40's logic, flip-flops and pads, after Lattice's iCE Technology Library.

use itertools::iproduct;

use super::Table;
use super::block::{Block, Clock, Register, ResetKind};
use super::parts::pass;
use crate::words::{Bit, Trigger};

pub(super) fn define(table: &mut Table) {
    table.define("GND", "> Y", |block| block.output("Y", &[Bit::ZERO]));
    table.define("VCC", "> Y", |block| block.output("Y", &[Bit::ONE]));
    table.define("SB_GB", "USER_SIGNAL_TO_GLOBAL_BUFFER > GLOBAL_BUFFER_OUTPUT", |block| {
        pass(block, "USER_SIGNAL_TO_GLOBAL_BUFFER", "GLOBAL_BUFFER_OUTPUT");
    });
    table.define("SB_LUT4", "I#4 > O", |block| {
        let value = block.look_up("LUT_INIT", "I");
        block.output("O", &[value]);
    });
    table.define("SB_CARRY", "I0 I1 CI > CO", |block| {
        let terms = ["I0", "I1", "CI"].map(|pin| block.bit(pin));
        let carry = majority(block, terms);
        block.output("CO", &[carry]);
    });
    let resets = [("", ""), ("SR", "R"), ("R", "R"), ("SS", "S"), ("S", "S")];
    for (edge, (enabled, enable), (suffix, reset)) in iproduct!(["", "N"], [("", ""), ("E", "E=1")], resets) {
        table.define(&format!("SB_DFF{edge}{enabled}{suffix}"), &format!("C D {enable} {reset} > Q"), flip_flop);
    }
    table.define("ICESTORM_LC", "I#4 CIN CLK CEN=1 SR > LO O COUT", logic_cell);
    let pins = "LATCH_INPUT_VALUE CLOCK_ENABLE=1 INPUT_CLK OUTPUT_CLK OUTPUT_ENABLE D_OUT_0 D_OUT_1 > D_IN_0 D_IN_1";
    table.define("SB_IO", &format!("{pins} > PACKAGE_PIN"), pad);
    table.define("SB_GB_IO", &format!("{pins} GLOBAL_BUFFER_OUTPUT > PACKAGE_PIN"), |block| {
        pad(block);
        pass(block, "PACKAGE_PIN", "GLOBAL_BUFFER_OUTPUT");
    });
}

fn majority(block: &mut Block, [a, b, c]: [Bit; 3]) -> Bit {
    let both = block.and(a, b);
    let either = block.or(a, b);
    let passed = block.and(either, c);
    block.or(both, passed)
}

fn flip_flop(block: &mut Block) {
    let name = block.kind();
    let sets = block.has_pin("S");
    let register = Register {
        clock: block.clock("C", name.starts_with("SB_DFFN")),
        enable: block.bit_or("E", Bit::ONE),
        reset: block.bit_or(if sets { "S" } else { "R" }, Bit::ZERO),
        kind: if name.ends_with("SR") || name.ends_with("SS") {
            ResetKind::WhenEnabled
        } else {
            ResetKind::Asynchronous
        },
        value: vec![Bit::constant(sets)],
        initial: vec![Bit::ZERO],
    };
    let next = block.word("D");
    let output = block.stored(&register, &next);
    block.output("Q", &output);
}

/// A table, a carry and a flip-flop, as a placed design has them.
fn logic_cell(block: &mut Block) {
    let value = block.look_up("LUT_INIT", "I");
    block.output("LO", &[value]);
    if block.flag("CARRY_ENABLE") {
        let inputs = block.word("I");
        let carry = if block.flag("CIN_CONST") { Bit::constant(block.flag("CIN_SET")) } else { block.bit("CIN") };
        let carry = majority(block, [inputs[1], inputs[2], carry]);
        block.output("COUT", &[carry]);
    }
    let falling = block.flag("NEG_CLK");
    let kind = if block.flag("ASYNC_SR") { ResetKind::Asynchronous } else { ResetKind::WhenEnabled };
    let mut register = Register::new(block.clock("CLK", falling), block.bit("CEN"), block.bit("SR"), kind);
    register.value = block.constant("SET_NORESET", 1, 0);
    let is_registered = block.flag("DFF_ENABLE");
    let output = block.stage(is_registered, &register, &[value]);
    block.output("O", &output);
}

/// The registers of one direction take the rising and the falling edge of its clock.
fn both_edges(block: &mut Block, clock: &str) -> [Register; 2] {
    let falling = block.flag("NEG_TRIGGER");
    let enable = block.bit("CLOCK_ENABLE");
    let first = Register::without_reset(block.clock(clock, falling), enable);
    let was_enabled = block.stage(enable.is_net(), &Register::without_reset(first.clock, Bit::ONE), &[enable])[0];
    [first, Register::without_reset(block.clock(clock, !falling), was_enabled)]
}

/// `PIN_TYPE` holds, from its lowest bit: how the pad is read (two bits), what drives it (two) and when (two).
fn pad(block: &mut Block) {
    let kind: Vec<_> = block.constant("PIN_TYPE", 6, 0).into_iter().map(|bit| bit == Bit::ONE).collect();
    let [first, second] = both_edges(block, "INPUT_CLK");
    let level = block.word("PACKAGE_PIN");
    let mut input = block.stage(!kind[0], &first, &level);
    if kind[1] {
        let holds = block.bit("LATCH_INPUT_VALUE");
        let open = Clock { trigger: Trigger::Level, signal: block.invert(holds) };
        input = block.stage(holds != Bit::ZERO, &Register::without_reset(open, Bit::ONE), &input);
    }
    block.output("D_IN_0", &input);
    if second.clock.signal.is_net() {
        let late_input = block.stored(&second, &level);
        block.output("D_IN_1", &late_input);
    }

    let [first, second] = both_edges(block, "OUTPUT_CLK");
    let [data, late_data, enable] = ["D_OUT_0", "D_OUT_1", "OUTPUT_ENABLE"].map(|pin| block.word(pin));
    let held = block.stored(&first, &data)[0];
    let value = match (kind[3], kind[2]) {
        (true, false) => data[0],
        (true, true) => block.invert(held),
        (false, true) => held,
        (false, false) => {
            let late = block.stored(&second, &late_data)[0];
            let is_first_half = block.is(first.clock.signal, first.clock.trigger == Trigger::RisingEdge);
            block.mux_bit(is_first_half, late, held)
        }
    };
    let enable = if kind[5] { block.stage(kind[4], &first, &enable)[0] } else { Bit::constant(kind[4]) };
    block.tristate("PACKAGE_PIN", value, enable);
}
