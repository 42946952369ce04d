//! Each of Yosys's operators, read and lowered to gates, against plain integer arithmetic.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use crate::support::run;
use crate::words::{cell, module, netlist};

const OPERATORS: &str = "not pos neg and or xor xnor add sub mul div mod divfloor modfloor pow shl sshl shr sshr shift \
    shiftx lt le gt ge eq ne eqx nex logic_not logic_and logic_or reduce_and reduce_or reduce_xor reduce_xnor reduce_bool";

#[derive(Clone, Copy, Debug)]
struct Operand {
    width: usize,
    signed: bool,
    bits: i128,
}

impl Operand {
    fn value(self) -> i128 {
        if self.signed && self.bits >> (self.width - 1) == 1 { self.bits - (1 << self.width) } else { self.bits }
    }
}

fn mask(width: usize) -> i128 {
    (1 << width) - 1
}

fn shifted_right(value: i128, distance: i128) -> i128 {
    if distance >= 0 { value >> distance.min(100) } else { value << (-distance).min(100) }
}

/// `None` where Verilog gives `x`.
fn expected(operator: &str, first: Operand, second: Operand, width: usize) -> Option<i128> {
    let a = first.value();
    let b = second.value();
    let floored = || Some((a as f64 / b as f64).floor() as i128).filter(|_| b != 0);
    let extended = a & mask(width.max(first.width));
    Some(match operator {
        "not" => !a,
        "pos" => a,
        "neg" => -a,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "xnor" => !(a ^ b),
        "add" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        "div" => a.checked_div(b)?,
        "mod" => a.checked_rem(b)?,
        "divfloor" => floored()?,
        "modfloor" => a - b * floored()?,
        "pow" if b < 0 && a == 0 => return None,
        "pow" if b < 0 && a.abs() > 1 => 0,
        "pow" => a.wrapping_pow(b.unsigned_abs() as u32),
        "shl" | "sshl" => shifted_right(a, -b),
        "shr" | "shift" => shifted_right(extended, b),
        "sshr" => shifted_right(a, b),
        "shiftx" => shifted_right(first.bits, b),
        "lt" => (a < b).into(),
        "le" => (a <= b).into(),
        "gt" => (a > b).into(),
        "ge" => (a >= b).into(),
        "eq" | "eqx" => (a == b).into(),
        "ne" | "nex" => (a != b).into(),
        "logic_not" => (a == 0).into(),
        "logic_and" => (a != 0 && b != 0).into(),
        "logic_or" => (a != 0 || b != 0).into(),
        "reduce_and" => (first.bits == mask(first.width)).into(),
        "reduce_or" | "reduce_bool" => (a != 0).into(),
        "reduce_xor" => (first.bits.count_ones() % 2).into(),
        "reduce_xnor" => (1 - first.bits.count_ones() % 2).into(),
        _ => unreachable!(),
    })
}

/// Each bit is a constant, or one of the inputs; so constants and repeated bits both get folded.
fn wiring(random: &mut impl Rng, width: usize) -> Vec<Value> {
    let constants = [0.0, 0.3, 1.0][random.random_range(0..3)];
    let bit = |_| {
        if random.random_bool(constants) {
            json!(random.random_range(0..2).to_string())
        } else {
            json!(2 + random.random_range(0..16))
        }
    };
    (0..width).map(bit).collect()
}

fn carried(wiring: &[Value], inputs: u16) -> i128 {
    let bit = |wire: &Value| wire.as_u64().map_or(wire == "1", |net| inputs >> (net - 2) & 1 == 1);
    wiring.iter().rev().fold(0, |value, wire| 2 * value + i128::from(bit(wire)))
}

/// The value of one cell's outputs, joined from the lowest, for each of the inputs.
fn simulate(kind: &str, parameters: Value, mut pins: Value, outputs: &[(&str, usize)], inputs: &[u16]) -> Vec<i128> {
    let mut nets = Vec::new();
    for &(pin, width) in outputs {
        let first = 100 + nets.len();
        nets.extend(first..first + width);
        pins[pin] = json!(nets[first - 100..]);
    }
    let top = module(
        json!({"i": (2..18).collect::<Vec<_>>()}),
        json!({"y": nets}),
        json!({"$1": cell(kind, parameters, pins)}),
    );
    let cycles: Vec<_> = inputs.iter().map(|inputs| format!("{inputs:016b}")).collect();
    run(&netlist(json!({"top": top})), &cycles.join(" "))
        .split(' ')
        .map(|bits| i128::from_str_radix(bits, 2).unwrap())
        .collect()
}

#[test]
fn operators_agree_with_integers() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for operator in OPERATORS.split_whitespace() {
        for _ in 0..80 {
            let [a_width, b_width, width] = [9, 6, 12].map(|most| random.random_range(1..=most));
            let a_signed = random.random();
            let b_signed = match operator {
                "shl" | "sshl" | "shr" | "sshr" => false,
                "pow" | "shift" | "shiftx" => random.random(),
                _ => a_signed,
            };
            let a = wiring(&mut random, a_width);
            let b = wiring(&mut random, b_width);
            let inputs: [u16; 32] = random.random();
            let parameters = json!({"A_SIGNED": u8::from(a_signed), "B_SIGNED": u8::from(b_signed)});
            let outputs =
                simulate(&format!("${operator}"), parameters, json!({"A": a, "B": b}), &[("Y", width)], &inputs);
            for (inputs, output) in inputs.into_iter().zip(outputs) {
                let first = Operand { width: a_width, signed: a_signed, bits: carried(&a, inputs) };
                let second = Operand { width: b_width, signed: b_signed, bits: carried(&b, inputs) };
                if let Some(value) = expected(operator, first, second, width) {
                    assert_eq!(output, value & mask(width), "${operator} of {first:?} and {second:?} in {width} bits");
                }
            }
        }
    }
}

#[test]
fn selectors_and_adders_agree_with_integers() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..60 {
        let wires = [3, 3, 3, 12, 2, 1, 1].map(|width| wiring(&mut random, width));
        let [a, b, c, table, select, carry, invert] = &wires;
        let inputs: [u16; 32] = random.random();
        let check = |kind: &str, parameters, pins, outputs: &[_], expected: fn([i128; 7]) -> i128| {
            let values = inputs.map(|inputs| expected(wires.each_ref().map(|wiring| carried(wiring, inputs))));
            assert_eq!(simulate(kind, parameters, pins, outputs, &inputs), values, "{kind} on {wires:?}");
        };
        let none = || json!({});
        check("$bmux", none(), json!({"A": table, "S": select}), &[("Y", 3)], |[.., table, s, _, _]| {
            table >> (3 * s) & 7
        });
        check("$demux", none(), json!({"A": a, "S": select}), &[("Y", 12)], |[a, .., s, _, _]| a << (3 * s));
        check("$bwmux", none(), json!({"A": a, "B": b, "S": c}), &[("Y", 3)], |[a, b, c, ..]| a & !c | b & c);
        check(
            "$pmux",
            none(),
            json!({"A": a, "B": table[..6], "S": select}),
            &[("Y", 3)],
            |[a, _, _, table, s, ..]| [a, table & 7, table >> 3 & 7, (table | table >> 3) & 7][s as usize],
        );
        check("$lut", json!({"LUT": "01101011"}), json!({"A": a}), &[("Y", 1)], |[a, ..]| 0b01101011 >> a & 1);
        check("$sop", json!({"DEPTH": 2, "TABLE": "100000000110"}), json!({"A": a}), &[("Y", 1)], |[a, ..]| {
            (a & 3 == 1 || a & 4 == 4).into()
        });
        check("$fa", none(), json!({"A": a, "B": b, "C": c}), &[("Y", 3), ("X", 3)], |[a, b, c, ..]| {
            a ^ b ^ c | (a & b | c & (a | b)) << 3
        });
        let pins = json!({"A": a, "B": b, "CI": carry, "BI": invert});
        check("$alu", none(), pins, &[("Y", 3), ("CO", 3)], |[a, b, .., carry, invert]| {
            let b = b ^ (7 * invert);
            let carries: i128 =
                (1..=3).map(|bits| ((a & mask(bits)) + (b & mask(bits)) + carry) >> bits << (bits - 1)).sum();
            (a + b + carry) & 7 | carries << 3
        });
        let parameters =
            json!({"NPRODUCTS": 1, "NADDENDS": 1, "A_WIDTHS": 3, "B_WIDTHS": 3, "C_WIDTHS": 3, "ADDEND_NEGATED": 1});
        check("$macc_v2", parameters, json!({"A": a, "B": b, "C": c}), &[("Y", 7)], |[a, b, c, ..]| (a * b - c) & 127);
    }
}
