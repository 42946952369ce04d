//! The DSP48E1 slice, after Xilinx's guide UG479.

use super::Table;
use super::block::{Block, Register, ResetKind};
use crate::words::build::{constant, resized};
use crate::words::{Bit, Op, Word};

const WIDTH: usize = 48;

pub(super) fn define(table: &mut Table) {
    let pins = "A:30 ACIN:30 B:18 BCIN:18 C:48 D:25 PCIN:48 ALUMODE:4 INMODE:5 OPMODE:7 CARRYINSEL:3 \
        CARRYIN CARRYCASCIN MULTSIGNIN CLK CEA1 CEA2 CEAD CEALUMODE CEB1 CEB2 CEC CECARRYIN CECTRL CED CEINMODE CEM CEP \
        RSTA RSTALLCARRYIN RSTALUMODE RSTB RSTC RSTCTRL RSTD RSTINMODE RSTM RSTP \
        > P:48 PCOUT:48 ACOUT:30 BCOUT:18 CARRYOUT:4 CARRYCASCOUT MULTSIGNOUT PATTERNDETECT PATTERNBDETECT OVERFLOW UNDERFLOW";
    table.define("DSP48E1", pins, slice);
}

fn register(block: &mut Block, enable: &str, reset: &str) -> Register {
    Register::new(block.clock("CLK", false), block.bit(enable), block.bit(reset), ResetKind::Synchronous)
}

/// A register that is there unless the parameter `NAMEREG` is 0.
fn stage(block: &mut Block, name: &str, enable: &str, reset: &str, next: &[Bit]) -> Word {
    let present = block.number(&format!("{name}REG"), 1, &[0, 1]) == 1;
    let register = register(block, enable, reset);
    block.stage(present, &register, next)
}

fn input(block: &mut Block, pin: &str, enable: &str, reset: &str) -> Word {
    let next = block.word(pin);
    stage(block, pin, enable, reset, &next)
}

/// `A` or `B` after the first and after the second of its registers.
fn operand(block: &mut Block, name: &str) -> [Word; 2] {
    let is_cascaded = block.choice(&format!("{name}_INPUT"), "DIRECT CASCADE") == "CASCADE";
    let value = if is_cascaded { block.word(&format!("{name}CIN")) } else { block.word(name) };
    let depth = block.number(&format!("{name}REG"), 1, &[0, 1, 2]);
    let [first, second] = [1, 2].map(|stage| register(block, &format!("CE{name}{stage}"), &format!("RST{name}")));
    let early = block.stage(depth > 0, &first, &value);
    let late = block.stage(depth > 0, &second, if depth == 2 { &early } else { &value });
    let passes_early = depth == 2 && block.number(&format!("{name}CASCREG"), 1, &[0, 1, 2]) == 1;
    block.output(&format!("{name}COUT"), if passes_early { &early } else { &late });
    [early, late]
}

/// The product, and the carry that rounds it symmetrically.
fn multiplier(block: &mut Block, a: &[Word; 2], b: &[Word; 2]) -> (Word, Bit) {
    if block.choice("USE_MULT", "MULTIPLY DYNAMIC NONE") == "NONE" {
        return (constant(0, WIDTH), Bit::ZERO);
    }
    let mode = input(block, "INMODE", "CEINMODE", "RSTINMODE");
    let zero = constant(0, 25);
    let chosen = block.mux(mode[0], &a[1][..25], &a[0][..25]);
    let mut first = block.mux(mode[1], &chosen, &zero);
    if block.choice("USE_DPORT", "FALSE TRUE") == "TRUE" {
        let d = input(block, "D", "CED", "RSTD");
        let d = block.mux(mode[2], &zero, &d);
        let term = block.inverted_if(mode[3], &first);
        let sum = block.add_with_carry(&d, &term, mode[3]);
        first = stage(block, "AD", "CEAD", "RSTD", &sum[..25]);
    }
    let second = block.mux(mode[4], &b[1], &b[0]);
    let product = block.binary(Op::Multiply, &resized(&first, 43, true), &resized(&second, 43, true));
    let product = stage(block, "M", "CEM", "RSTM", &product);
    let is_positive = block.equal(&first[24..], &second[17..]);
    (resized(&product, WIDTH, true), stage(block, "M", "CEM", "RSTALLCARRYIN", &[is_positive])[0])
}

fn slice(block: &mut Block) {
    block.choice("AUTORESET_PATDET", "NO_RESET");
    let a = operand(block, "A");
    let b = operand(block, "B");
    let c = input(block, "C", "CEC", "RSTC");
    let (product, rounding) = multiplier(block, &a, &b);
    let operation = input(block, "OPMODE", "CECTRL", "RSTCTRL");
    let function = input(block, "ALUMODE", "CEALUMODE", "RSTALUMODE");
    let carry_source = input(block, "CARRYINSEL", "CECTRL", "RSTCTRL");
    let carry_input = input(block, "CARRYIN", "CECARRYIN", "RSTALLCARRYIN")[0];
    let cascade = block.word("PCIN");
    if block.word("OPMODE")[4..] == [Bit::ZERO, Bit::ZERO, Bit::ONE] {
        block.unmodelled("MULTSIGNIN");
    }

    // Feeding the result back needs its register.
    let is_registered = block.number("PREG", 1, &[0, 1]) == 1;
    let zero = constant(0, WIDTH);
    let held = if is_registered { block.nets(WIDTH) } else { zero.clone() };
    let held_carry = if is_registered { block.net() } else { Bit::ZERO };
    let joined = [&b[1][..], &a[1]].concat();
    let x = block.select(&[&zero[..], &product, &held, &joined].concat(), &operation[..2]);
    let y = block.select(&[&zero[..], &zero, &[Bit::ONE; WIDTH], &c].concat(), &operation[2..4]);
    let [cascade_shifted, held_shifted] = [&cascade, &held].map(|word| resized(&word[17..], WIDTH, true));
    let choices = [&zero[..], &cascade, &held, &c, &held, &cascade_shifted, &held_shifted, &zero];
    let z = block.select(&choices.concat(), &operation[4..]);
    let [cascade_sign, held_sign] = [cascade[WIDTH - 1], held[WIDTH - 1]];
    let carries = [
        carry_input,
        block.invert(cascade_sign),
        block.bit("CARRYCASCIN"),
        cascade_sign,
        held_carry,
        block.invert(held_sign),
        rounding,
        held_sign,
    ];
    let carry = block.select(&carries, &carry_source)[0];

    let (result, carries) = arithmetic_unit(block, [&x, &y, &z], carry, &function);
    let subtracts = block.and(function[0], function[1]);
    let borrows = block.inverted_if(subtracts, &carries);
    let carry_outputs = stage(block, "P", "CEP", "RSTP", &borrows);
    let sign = stage(block, "P", "CEP", "RSTP", &product[WIDTH - 1..]);
    let mut output = result.clone();
    let mut carry_output = carries[3];
    if is_registered {
        let register = register(block, "CEP", "RSTP");
        block.store(&register, &result, &held);
        block.store(&register, &carries[3..], &[held_carry]);
        output = held;
        carry_output = held_carry;
    }
    block.output("P", &output);
    block.output("PCOUT", &output);
    block.output("CARRYOUT", &carry_outputs);
    block.output("CARRYCASCOUT", &[carry_output]);
    block.output("MULTSIGNOUT", &sign);
    if block.choice("USE_PATTERN_DETECT", "NO_PATDET PATDET") == "PATDET" {
        detect_pattern(block, &result, &c);
    }
}

/// The result, and the carry out of each quarter that ends an adder.
fn arithmetic_unit(block: &mut Block, [x, y, z]: [&Word; 3], carry: Bit, function: &[Bit]) -> (Word, Word) {
    let lane = match block.choice("USE_SIMD", "ONE48 TWO24 FOUR12") {
        "ONE48" => WIDTH,
        "TWO24" => 24,
        _ => 12,
    };
    let z = block.inverted_if(function[0], z);
    let mut sum = Word::new();
    let mut carries = constant(0, 4);
    for start in (0..WIDTH).step_by(lane) {
        let [x, y, z] = [x, y, &z].map(|word| &word[start..start + lane]);
        let partial = block.add_with_carry(x, y, if start == 0 { carry } else { Bit::ZERO });
        let total = block.binary(Op::Add, &partial, &resized(z, lane + 1, false));
        sum.extend(&total[..lane]);
        carries[(start + lane) / 12 - 1] = total[lane];
    }
    // The logic functions are the parity or the majority of the three, with `y` all zeros or all ones.
    let differ = block.binary(Op::Xor, x, y);
    let parity = block.binary(Op::Xor, &differ, &z);
    let majority = block.mux_bits(&differ, x, &z);
    let result = block.select(&[&sum[..], &parity, &majority, &majority].concat(), &function[2..]);
    (block.inverted_if(function[1], &result), carries)
}

fn detect_pattern(block: &mut Block, result: &[Bit], c: &[Bit]) {
    let pattern =
        if block.choice("SEL_PATTERN", "PATTERN C") == "C" { c.to_vec() } else { block.constant("PATTERN", WIDTH, 0) };
    let ignored = if block.choice("SEL_MASK", "MASK C") == "C" {
        c.to_vec()
    } else {
        block.constant("MASK", WIDTH, (1 << 46) - 1)
    };
    let differ = block.binary(Op::Xor, result, &pattern);
    let found = [block.not(&differ), differ].map(|agree| {
        let passes = block.binary(Op::Or, &agree, &ignored);
        block.reduce(Op::All, &passes)
    });
    let found = stage(block, "P", "CEP", "RSTP", &found);
    let found_before = stage(block, "P", "CEP", "RSTP", &found);
    let neither = block.matches(&found, &[Bit::ZERO; 2]);
    for (index, (now, lost)) in [("PATTERNDETECT", "OVERFLOW"), ("PATTERNBDETECT", "UNDERFLOW")].into_iter().enumerate()
    {
        let was_lost = block.and(found_before[index], neither);
        block.output(now, &[found[index]]);
        block.output(lost, &[was_lost]);
    }
}
