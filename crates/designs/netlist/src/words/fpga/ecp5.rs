//! The ECP5's logic, flip-flops, distributed RAM and pads, by Lattice's names and by those of the open tools.

use super::Table;
use super::block::{Block, Register, ResetKind};
use super::parts::{buffer, choose, gated, invert, pad_driver, pass};
use crate::words::Bit;

pub(super) fn define(table: &mut Table) {
    table.define("VLO", "> Z", |block| block.output("Z", &[Bit::ZERO]));
    table.define("VHI", "> Z", |block| block.output("Z", &[Bit::ONE]));
    table.define("INV", "A > Z", |block| invert(block, "A", "Z"));
    table.define("LUT2", "A B > Z", |block| look_up(block, "A B"));
    table.define("LUT4", "A B C D > Z", |block| look_up(block, "A B C D"));
    table.define("PFUMX", "ALUT BLUT C0 > Z", |block| choose(block, "BLUT ALUT", "C0", "Z"));
    table.define("L6MUX21", "D0 D1 SD > Z", |block| choose(block, "D0 D1", "SD", "Z"));
    table.define("CCU2C", "CIN A#2 B#2 C#2 D#2 > S#2 COUT", carry_chain);
    table.define("TRELLIS_FF", "CLK LSR CE=1 DI M > Q", flip_flop);
    for (suffix, reset) in [("AX", ""), ("AY", ""), ("BX", "PD"), ("DX", "CD"), ("IX", "CD"), ("JX", "PD")] {
        table.define(&format!("FD1S3{suffix}"), &format!("D CK {reset} > Q"), named_flip_flop);
        table.define(&format!("FD1P3{suffix}"), &format!("D CK SP=1 {reset} > Q"), named_flip_flop);
        table.define(&format!("IFS1P3{suffix} OFS1P3{suffix}"), &format!("D SCLK SP=1 {reset} > Q"), named_flip_flop);
    }
    table.define("TRELLIS_DPR16X4", "DI:4 WAD:4 RAD:4 WRE WCK > DO:4", distributed_ram);
    table.define("DPR16X4C", "DI:4 WAD:4 RAD:4 WRE WCK > DO:4", distributed_ram);
    table.define("DPR16X4C", "DI#4 WAD#4 RAD#4 WRE WCK > DO#4", distributed_ram);
    table.define("IB IBPU IBPD OB", "I > O", buffer);
    table.define("OBZ OBZPU OBZPD", "I T > O", |block| pad_driver(block, "O"));
    table.define("BB BBPU BBPD TRELLIS_IO", "I T > O > B", |block| {
        if block.kind() != "TRELLIS_IO" || block.choice("DIR", "INPUT OUTPUT BIDIR") != "INPUT" {
            pad_driver(block, "B");
        }
        pass(block, "B", "O");
    });
    table.define("DCCA", "CLKI CE=1 > CLKO", |block| {
        let [clock, enable] = ["CLKI", "CE"].map(|pin| block.bit(pin));
        let output = gated(block, clock, enable);
        block.output("CLKO", &[output]);
    });
    table.define("GSR", "GSR=1 >", global_reset);
    table.define("PUR", "PUR=1 >", global_reset);
}

/// It resets every register with no wire to show for it, unless it is tied off.
fn global_reset(block: &mut Block) {
    if block.bit(block.kind()) != Bit::ONE {
        block.unmodelled("in use");
    }
}

/// Lattice's tools write the parameter in lower case.
fn look_up(block: &mut Block, pins: &str) {
    let value = block.look_up(if block.has_parameter("INIT") { "INIT" } else { "init" }, pins);
    block.output("Z", &[value]);
}

fn carry_chain(block: &mut Block) {
    let inputs = ["A", "B", "C", "D"].map(|pin| block.word(pin));
    let mut carry = block.bit("CIN");
    let mut sums = Vec::new();
    for half in 0..2 {
        let table = block.constant(&format!("INIT{half}"), 16, 0);
        let index = inputs.each_ref().map(|pins| pins[half]);
        let propagates = block.select(&table, &index)[0];
        let mut generated = Bit::ZERO;
        let mut added = Bit::ZERO;
        if block.choice(&format!("INJECT1_{half}"), "YES NO") == "NO" {
            generated = block.select(&table[..4], &index[..2])[0];
            added = carry;
        }
        sums.push(block.xor(propagates, added));
        carry = block.mux_bit(propagates, generated, carry);
    }
    block.output("S", &sums);
    block.output("COUT", &[carry]);
}

/// A control pin after its parameter `PINMUX`, which passes it, inverts it or ties it off.
fn control(block: &mut Block, pin: &str, choices: &str) -> Bit {
    let signal = block.bit(pin);
    match block.choice(&format!("{pin}MUX"), choices) {
        "0" => Bit::ZERO,
        "1" => Bit::ONE,
        "INV" => block.invert(signal),
        _ => signal,
    }
}

fn flip_flop(block: &mut Block) {
    let falling = block.choice("CLKMUX", "CLK INV") == "INV";
    let initial = vec![Bit::constant(block.choice("REGSET", "RESET SET") == "SET")];
    let loads_pin = block.choice("LSRMODE", "LSR PRLD") == "PRLD";
    let is_asynchronous = block.choice("SRMODE", "LSR_OVER_CE ASYNC") == "ASYNC";
    let register = Register {
        clock: block.clock("CLK", falling),
        enable: control(block, "CE", "1 0 CE INV"),
        reset: control(block, "LSR", "LSR INV"),
        kind: if is_asynchronous { ResetKind::Asynchronous } else { ResetKind::Synchronous },
        value: if loads_pin { block.word("M") } else { initial.clone() },
        initial,
    };
    let next = block.word("DI");
    let output = block.stored(&register, &next);
    block.output("Q", &output);
}

/// The last two letters of the name say how it is reset, and to what.
fn named_flip_flop(block: &mut Block) {
    let suffix = &block.kind()[block.kind().len() - 2..];
    let sets = matches!(suffix, "AY" | "BX" | "JX");
    let clock = if block.has_pin("CK") { "CK" } else { "SCLK" };
    let register = Register {
        clock: block.clock(clock, false),
        enable: block.bit_or("SP", Bit::ONE),
        reset: block.bit_or(if sets { "PD" } else { "CD" }, Bit::ZERO),
        kind: if matches!(suffix, "IX" | "JX") { ResetKind::Synchronous } else { ResetKind::Asynchronous },
        value: vec![Bit::constant(sets)],
        initial: vec![Bit::constant(sets)],
    };
    let next = block.word("D");
    let output = block.stored(&register, &next);
    block.output("Q", &output);
}

fn distributed_ram(block: &mut Block) {
    let contents = block.constant(if block.has_parameter("INITVAL") { "INITVAL" } else { "initval" }, 64, 0);
    let memory = block.memory("", 4, contents);
    let falling = block.choice("WCKMUX", "WCK INV") == "INV";
    let clock = block.clock("WCK", falling);
    let enable = control(block, "WRE", "WRE 0 1 INV");
    let [write_address, data, read_address] = ["WAD", "DI", "RAD"].map(|pin| block.word(pin));
    block.write(memory, clock, &write_address, &data, &[enable; 4]);
    let value = block.read(memory, &read_address);
    block.output("DO", &value);
}
