//! The 7-series's logic, flip-flops and buffers, after Xilinx's libraries guide UG953.

use super::Table;
use super::block::{Block, Clock, Register, ResetKind};
use super::parts::{buffer, choose, gated, invert, pad_driver, pass};
use crate::words::build::{number, resized};
use crate::words::{Bit, Trigger, Word};

pub(super) fn define(table: &mut Table) {
    table.define("GND", "> G", |block| block.output("G", &[Bit::ZERO]));
    table.define("VCC", "> P", |block| block.output("P", &[Bit::ONE]));
    table.define("IBUF IBUFG OBUF BUF BUFG BUFGP BUFH BUFIO", "I > O", buffer);
    table.define("IBUFDS IBUFGDS", "I IB > O", buffer);
    table.define("OBUFDS", "I > O OB", |block| {
        buffer(block);
        invert(block, "I", "OB");
    });
    table.define("INV", "I > O", |block| invert(block, "I", "O"));
    table.define("OBUFT", "I T > O", |block| pad_driver(block, "O"));
    table.define("IOBUF", "I T > O > IO", |block| {
        pad_driver(block, "IO");
        pass(block, "IO", "O");
    });
    table.define("BUFGCE BUFHCE", "I CE=1 > O", clock_gate);
    for inputs in 1..=6 {
        table.define(&format!("LUT{inputs}"), &format!("I#{inputs} > O"), |block| {
            let value = block.look_up("INIT", "I");
            block.output("O", &[value]);
        });
    }
    table.define("LUT6_2", "I#6 > O5 O6", |block| {
        let contents = block.constant("INIT", 64, 0);
        two_outputs(block, &contents);
    });
    table.define("MUXF5 MUXF6 MUXF7 MUXF8 MUXF9", "I0 I1 S > O", |block| choose(block, "I0 I1", "S", "O"));
    table.define("MUXCY", "DI CI S > O", |block| choose(block, "DI CI", "S", "O"));
    table.define("XORCY", "CI LI > O", |block| {
        let [carry, term] = ["CI", "LI"].map(|pin| block.bit(pin));
        let sum = block.xor(carry, term);
        block.output("O", &[sum]);
    });
    table.define("CARRY4", "CI CYINIT DI:4 S:4 > O:4 CO:4", carry_chain);
    for (name, reset) in [("FDRE", "R"), ("FDSE", "S"), ("FDCE", "CLR"), ("FDPE", "PRE")] {
        table.define(&format!("{name} {name}_1"), &format!("C CE=1 D {reset} > Q"), register);
    }
    table.define("LDCE", "G GE=1 D CLR > Q", register);
    table.define("LDPE", "G GE=1 D PRE > Q", register);
    table.define("SRL16E", "A#4 CE=1 CLK D > Q", shift_register);
    table.define("SRLC16E", "A#4 CE=1 CLK D > Q Q15", shift_register);
    table.define("SRLC32E", "A:5 CE=1 CLK D > Q Q31", shift_register);
    table.define("CFGLUT5", "I#5 CDI CE=1 CLK > O5 O6 CDO", |block| {
        let contents = shifted(block, "CDI", 32);
        two_outputs(block, &contents);
        block.output("CDO", &contents[31..]);
    });
}

fn clock_gate(block: &mut Block) {
    block.choice("CE_TYPE", "SYNC");
    if block.flag("INIT_OUT") {
        block.unmodelled("INIT_OUT");
    }
    let [clock, enable] = ["I", "CE"].map(|pin| block.bit(pin));
    let output = gated(block, clock, enable);
    block.output("O", &[output]);
}

/// `O6` looks in the whole table, and `O5` in its lower half.
fn two_outputs(block: &mut Block, contents: &[Bit]) {
    let index = block.word("I");
    let lower = block.select(&contents[..contents.len() / 2], &index[..index.len() - 1]);
    let whole = block.select(contents, &index);
    block.output("O5", &lower);
    block.output("O6", &whole);
}

fn carry_chain(block: &mut Block) {
    let [chained, first] = ["CI", "CYINIT"].map(|pin| block.bit(pin));
    let mut carry = block.or(chained, first);
    let mut sums = Word::new();
    let mut carries = Word::new();
    for (propagates, generated) in block.word("S").into_iter().zip(block.word("DI")) {
        sums.push(block.xor(propagates, carry));
        carry = block.mux_bit(propagates, generated, carry);
        carries.push(carry);
    }
    block.output("O", &sums);
    block.output("CO", &carries);
}

fn register(block: &mut Block) {
    let reset_pin = ["R", "S", "CLR"].into_iter().find(|pin| block.has_pin(pin)).unwrap_or("PRE");
    let sets = matches!(reset_pin, "S" | "PRE");
    let clock = if block.has_pin("G") {
        let [gate, enable] = ["G", "GE"].map(|pin| block.bit(pin));
        Clock { trigger: Trigger::Level, signal: block.and(gate, enable) }
    } else {
        block.clock("C", block.kind().ends_with("_1"))
    };
    let register = Register {
        clock,
        enable: block.bit_or("CE", Bit::ONE),
        reset: block.bit(reset_pin),
        kind: if matches!(reset_pin, "R" | "S") { ResetKind::Synchronous } else { ResetKind::Asynchronous },
        value: vec![Bit::constant(sets)],
        initial: block.constant("INIT", 1, sets.into()),
    };
    let next = block.word("D");
    let output = block.stored(&register, &next);
    block.output("Q", &output);
}

fn shifted(block: &mut Block, input: &str, length: usize) -> Word {
    let mut register = Register::without_reset(block.clock("CLK", false), block.bit("CE"));
    register.initial = block.constant("INIT", length, 0);
    let contents = block.nets(length);
    let next = [&block.word(input), &contents[..length - 1]].concat();
    block.store(&register, &next, &contents);
    contents
}

fn shift_register(block: &mut Block) {
    let address = block.word("A");
    let last = format!("Q{}", (1 << address.len()) - 1);
    let is_chained = block.has_pin(&last) && block.is_connected(&last);
    // Stages past a fixed tap are not in use.
    let fixed_tap = if is_chained { None } else { number(&address) };
    let contents = shifted(block, "D", fixed_tap.map_or(1 << address.len(), |tap| tap as usize + 1));
    let tap = block.select(&resized(&contents, 1 << address.len(), false), &address);
    block.output("Q", &tap);
    if is_chained {
        block.output(&last, &contents[contents.len() - 1..]);
    }
}
