//! The iCE40's RAM and multiplier blocks, after Lattice's iCE Technology Library and its guides to each.

use super::Table;
use super::block::{Block, Register, ResetKind};
use crate::words::build::{constant, resized};
use crate::words::{Bit, Memory, Op, Word};

pub(super) fn define(table: &mut Table) {
    for (suffix, clocks) in [("", "RCLK WCLK"), ("NR", "RCLKN WCLK"), ("NW", "RCLK WCLKN"), ("NRNW", "RCLKN WCLKN")] {
        let pins = format!("{clocks} RCLKE=1 RE RADDR:11 WCLKE=1 WE WADDR:11 MASK:16 WDATA:16 > RDATA:16");
        table.define(&format!("SB_RAM40_4K{suffix}"), &pins, block_ram);
    }
    let pins = "ADDRESS:14 DATAIN:16 MASKWREN:4 WREN CHIPSELECT CLOCK STANDBY SLEEP POWEROFF > DATAOUT:16";
    table.define("SB_SPRAM256KA", pins, single_port_ram);
    let pins = "CLK CE A:16 B:16 C:16 D:16 AHOLD BHOLD CHOLD DHOLD IRSTTOP IRSTBOT ORSTTOP ORSTBOT OLOADTOP OLOADBOT \
        ADDSUBTOP ADDSUBBOT OHOLDTOP OHOLDBOT CI ACCUMCI SIGNEXTIN > O:32 CO ACCUMCO SIGNEXTOUT";
    table.define("SB_MAC16", pins, multiply_accumulate);
}

/// A port of `256 << mode` words has one data pin in each group of `1 << mode`: the one at this offset.
const DATA_PINS: [usize; 4] = [0, 0, 1, 3];

fn block_ram(block: &mut Block) {
    block.choice("INIT_FILE", "");
    let contents = (0..16).flat_map(|row| block.constant(&format!("INIT_{row:X}"), 256, 0)).collect();
    let memory = block.memory("", 16, contents);
    let [(write_clock, writes), (read_clock, reads)] = ["W", "R"].map(|side| {
        let falling = block.has_pin(&format!("{side}CLKN"));
        let clock = block.clock(&format!("{side}CLK{}", if falling { "N" } else { "" }), falling);
        let [enable, clock_enable] = ["E", "CLKE"].map(|pin| block.bit(&format!("{side}{pin}")));
        (clock, block.and(enable, clock_enable))
    });

    let mode = block.number("WRITE_MODE", 0, &[0, 1, 2, 3]);
    let address = block.word("WADDR");
    let pins = block.word("WDATA");
    let data: Word = (0..16).map(|place| pins[(place >> mode << mode) + DATA_PINS[mode]]).collect();
    let chosen: Word = if mode == 0 {
        block.word("MASK").into_iter().map(|masked| block.invert(masked)).collect()
    } else {
        (0..1 << mode).map(|lane| block.matches(&address[8..8 + mode], &constant(lane, mode))).collect()
    };
    let enables: Word = chosen.into_iter().map(|chosen| block.and(chosen, writes)).collect();
    block.write(memory, write_clock, &address[..8], &data, &enables.repeat(16 / enables.len()));

    let mode = block.number("READ_MODE", 0, &[0, 1, 2, 3]);
    let address = block.word("RADDR");
    let word = block.read(memory, &address[..8]);
    let lanes: Word = (0..1 << mode).flat_map(|lane| word.iter().skip(lane).step_by(1 << mode)).copied().collect();
    let value = block.select(&lanes, &address[8..8 + mode]);
    let mut output = constant(0, 16);
    for (index, bit) in block.stored(&Register::without_reset(read_clock, reads), &value).into_iter().enumerate() {
        output[(index << mode) + DATA_PINS[mode]] = bit;
    }
    block.output("RDATA", &output);
}

fn single_port_ram(block: &mut Block) {
    let memory = Memory { words: 1 << 14, ..block.named_memory("", 16) };
    let memory = block.add_memory(memory);
    let clock = block.clock("CLOCK", false);
    let modes = block.words("SLEEP POWEROFF STANDBY CHIPSELECT WREN");
    let is_on = block.matches(&modes, &[Bit::ZERO, Bit::ONE]);
    let [reads, writes] = [Bit::ZERO, Bit::ONE].map(|write| {
        let is_asked = block.matches(&modes[2..], &[Bit::ZERO, Bit::ONE, write]);
        block.and(is_on, is_asked)
    });
    let [address, data, nibbles] = ["ADDRESS", "DATAIN", "MASKWREN"].map(|pin| block.word(pin));
    let enables: Word = nibbles.into_iter().flat_map(|enable| [block.and(enable, writes); 4]).collect();
    block.write(memory, clock, &address, &data, &enables);
    let value = block.read(memory, &address);
    let register = Register::new(clock, reads, block.invert(is_on), ResetKind::Asynchronous);
    let output = block.stored(&register, &value);
    block.output("DATAOUT", &output);
}

/// A register of the multiplier, which does not load while `holds` is 1.
fn register(block: &mut Block, reset: &str, holds: Bit) -> Register {
    let falling = block.flag("NEG_TRIGGER");
    let enable = block.bit("CE");
    let loads = block.invert(holds);
    Register::new(block.clock("CLK", falling), block.and(enable, loads), block.bit(reset), ResetKind::Asynchronous)
}

fn stage(block: &mut Block, parameter: &str, reset: &str, holds: Bit, next: &[Bit]) -> Word {
    let present = block.flag(parameter);
    let register = register(block, reset, holds);
    block.stage(present, &register, next)
}

/// The products of the upper bytes, of the lower bytes, and of the whole words.
fn products(block: &mut Block, a: &[Bit], b: &[Bit]) -> [Word; 3] {
    let [a_signed, b_signed, bytes_only] = ["A_SIGNED", "B_SIGNED", "MODE_8x8"].map(|name| block.flag(name));
    let mut times = |a: &[Bit], a_signed, b: &[Bit], b_signed| {
        block.binary(Op::Multiply, &resized(a, 16, a_signed), &resized(b, 16, b_signed))
    };
    let upper = times(&a[8..], a_signed, &b[8..], b_signed);
    let lower = times(&a[..8], a_signed && bytes_only, &b[..8], b_signed && bytes_only);
    let crossed = [times(&a[..8], false, &b[8..], b_signed), times(&a[8..], a_signed, &b[..8], false)];
    let upper = stage(block, "TOP_8x8_MULT_REG", "IRSTTOP", Bit::ZERO, &upper);
    let lower = stage(block, "BOT_8x8_MULT_REG", "IRSTBOT", Bit::ZERO, &lower);
    let mut whole = [&lower[..], &upper].concat();
    for (crossed, (reset, signed)) in crossed.iter().zip([("IRSTTOP", b_signed), ("IRSTBOT", a_signed)]) {
        let crossed = stage(block, "PIPELINE_16x16_MULT_REG1", reset, Bit::constant(bytes_only), crossed);
        whole = block.binary(Op::Add, &whole, &[constant(0, 8), resized(&crossed, 24, signed)].concat());
    }
    let whole = stage(block, "PIPELINE_16x16_MULT_REG2", "IRSTBOT", Bit::constant(bytes_only), &whole);
    [upper, lower, whole]
}

/// One of the two accumulators, and what it hands to the next.
struct Half {
    output: Word,
    sign: Bit,
    carry: Bit,
    /// The carry, or the borrow of a subtraction.
    carry_or_borrow: Bit,
}

/// `terms` are its own input, its bytes' product and its half of the whole product.
fn accumulator(block: &mut Block, half: &str, terms: [&[Bit]; 3], loaded: &[Bit], before: &Half) -> Half {
    let mut setting = |name: &str| block.number(&format!("{half}{name}"), 0, &[0, 1, 2, 3]);
    let term = terms.get(setting("ADDSUB_LOWERINPUT")).map_or(vec![before.sign; 16], |term| term.to_vec());
    let carry = [Bit::ZERO, Bit::ONE, before.carry, before.carry_or_borrow][setting("ADDSUB_CARRYSELECT")];
    let adds_loaded = setting("ADDSUB_UPPERINPUT") == 1;
    let shown = setting("OUTPUT_SELECT");
    let [subtracts, loads, holds] = ["ADDSUB", "OLOAD", "OHOLD"].map(|pin| block.bit(&format!("{pin}{half}")));
    let held = block.nets(16);
    let other = block.inverted_if(subtracts, if adds_loaded { loaded } else { &held });
    let sum = block.add_with_carry(&term, &other, carry);
    let result = block.inverted_if(subtracts, &sum);
    let next = block.mux(loads, &result[..16], loaded);
    let register = register(block, &format!("ORST{half}"), holds);
    block.store(&register, &next, &held);
    let output = [&next[..], &held, terms[1], terms[2]][shown].to_vec();
    Half { output, sign: term[15], carry: sum[16], carry_or_borrow: result[16] }
}

fn multiply_accumulate(block: &mut Block) {
    let [a, b, c, d] = [("A", "IRSTTOP"), ("B", "IRSTBOT"), ("C", "IRSTTOP"), ("D", "IRSTBOT")].map(|(pin, reset)| {
        let holds = block.bit(&format!("{pin}HOLD"));
        let value = block.word(pin);
        stage(block, &format!("{pin}_REG"), reset, holds, &value)
    });
    let [upper, lower, whole] = products(block, &a, &b);
    let [sign, carry, carry_or_borrow] = ["SIGNEXTIN", "ACCUMCI", "CI"].map(|pin| block.bit(pin));
    let cascaded = Half { output: Word::new(), sign, carry, carry_or_borrow };
    let bottom = accumulator(block, "BOT", [&b, &lower, &whole[..16]], &d, &cascaded);
    let top = accumulator(block, "TOP", [&a, &upper, &whole[16..]], &c, &bottom);
    block.output("O", &[bottom.output, top.output].concat());
    block.output("SIGNEXTOUT", &[top.sign]);
    block.output("ACCUMCO", &[top.carry]);
    block.output("CO", &[top.carry_or_borrow]);
}
