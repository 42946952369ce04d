//! The ECP5's block RAM and multiplier, after Lattice's memory and sysDSP usage guides.

use super::Table;
use super::block::{Block, Clock, Register, ResetKind};
use super::ram::{BlockRam, Port, WriteMode};
use crate::words::build::{constant, resized};
use crate::words::{Bit, Op, Trigger, Word};

pub(super) fn define(table: &mut Table) {
    let inputs =
        ["A", "B"].map(|p| format!("DI{p}#18 AD{p}#14 CS{p}#3 CE{p}=1 OCE{p}=1 CLK{p} WE{p} RST{p}")).join(" ");
    table.define("DP16KD", &format!("{inputs} > DOA#18 DOB#18"), dual_port_ram);
    table.define(
        "PDPW16KD",
        "DI#36 ADW#9 BE#4 CEW=1 CLKW CSW#3 ADR#14 CER=1 OCER=1 CLKR CSR#3 RST > DO#36",
        simple_ram,
    );
    let pins = "A#18 B#18 C#18 SRIA#18 SRIB#18 SIGNEDA SIGNEDB SOURCEA SOURCEB CLK#4 CE#4=1 RST#4 \
        > P#36 SIGNEDP ROA#18 ROB#18 ROC#18 SROA#18 SROB#18";
    table.define("MULT18X18D", pins, multiplier);
}

fn reset_kind(block: &mut Block) -> ResetKind {
    if block.choice("RESETMODE", "SYNC ASYNC") == "ASYNC" { ResetKind::Asynchronous } else { ResetKind::Synchronous }
}

fn contents(block: &mut Block) -> Word {
    let mut contents = Word::new();
    for row in 0..64 {
        // Each word of 18 bits takes five hexadecimal digits.
        contents.extend(block.constant(&format!("INITVAL_{row:02X}"), 320, 0).chunks(20).flat_map(|word| &word[..18]));
    }
    contents
}

fn width(block: &mut Block, side: &str, default: u64) -> usize {
    block.number(&format!("DATA_WIDTH_{side}"), default, &[1, 2, 4, 9, 18, 36])
}

/// One that neither reads nor writes yet.
fn port(block: &mut Block, side: &str) -> Port {
    let falling = block.choice(&format!("CLK{side}MUX"), &format!("CLK{side} INV")) == "INV";
    let [selects, enable, address] = ["CS", "CE", "AD"].map(|pin| block.word(&format!("{pin}{side}")));
    let wanted = block.constant(&format!("CSDECODE_{side}"), 3, 0);
    let selected = block.matches(&selects, &wanted);
    Port {
        clock: block.clock(&format!("CLK{side}"), falling),
        enable: block.and(enable[0], selected),
        address: [constant(0, 14 - address.len()), address].concat(),
        read_width: 0,
        data: Word::new(),
        byte_enables: Word::new(),
        mode: match block.choice(&format!("WRITEMODE_{side}"), "NORMAL WRITETHROUGH READBEFOREWRITE") {
            "NORMAL" => WriteMode::NoChange,
            "WRITETHROUGH" => WriteMode::New,
            _ => WriteMode::Old,
        },
    }
}

/// What a port reads, after its registers. The names are those of their reset, enable and parameter.
fn read_out(block: &mut Block, ram: &BlockRam, port: &Port, [reset, enable, mode]: [&str; 3]) -> Word {
    let read = ram.port(block, port);
    if read.value.is_empty() {
        return read.value;
    }
    let register = Register::new(port.clock, read.enable, block.bit(reset), reset_kind(block));
    let output = block.stored(&register, &read.value);
    let is_registered = block.choice(mode, "NOREG OUTREG") == "OUTREG";
    let register = Register { enable: block.bit(enable), ..register };
    block.stage(is_registered, &register, &output)
}

/// A port of 36 bits takes the data pins of both sides, and then A only writes and B only reads.
fn dual_port_ram(block: &mut Block) {
    let contents = contents(block);
    let widths = ["A", "B"].map(|side| width(block, side, 18));
    let is_simple = widths.contains(&36);
    let ram = BlockRam::new(block, contents, &widths);
    for (side, width) in ["A", "B"].into_iter().zip(widths) {
        let pin = |name: &str| format!("{name}{side}");
        let mut port = port(block, side);
        if !is_simple || side == "A" {
            port.data = if width == 36 { block.words("DIA DIB") } else { block.word(&pin("DI"))[..width].to_vec() };
            // A wide port has no use for its low address bits, so they enable its bytes.
            let bytes = if width >= 18 { &port.address[..width / 9] } else { &[Bit::ONE] };
            let writes = block.bit(&pin("WE"));
            port.byte_enables = bytes.iter().map(|&enable| block.and(enable, writes)).collect();
        }
        if !is_simple || side == "B" {
            port.read_width = width;
        }
        let output = read_out(block, &ram, &port, [&pin("RST"), &pin("OCE"), &pin("REGMODE_")]);
        if port.read_width == 36 {
            block.output("DOA", &output[..18]);
            block.output("DOB", &output[18..]);
        } else if port.read_width > 0 {
            block.output(&pin("DO"), &output);
        }
    }
}

fn simple_ram(block: &mut Block) {
    let contents = contents(block);
    block.number("DATA_WIDTH_W", 36, &[36]);
    let read_width = width(block, "R", 36);
    let ram = BlockRam::new(block, contents, &[36]);
    let writing = Port { data: block.word("DI"), byte_enables: block.word("BE"), ..port(block, "W") };
    ram.port(block, &writing);
    let reading = Port { read_width, ..port(block, "R") };
    let mut output = read_out(block, &ram, &reading, ["RST", "OCER", "REGMODE"]);
    // The lower pins are side B's, which carry the upper half of a whole word.
    if read_width == 36 {
        output.rotate_left(18);
    }
    block.output("DO", &output);
}

/// A register whose parameters choose one of four clocks, enables and resets, or no clock to leave it out.
fn stage(block: &mut Block, name: &str, next: &[Bit]) -> Word {
    let mut chosen = |pin: &str, absent: &str| {
        let choices = format!("{absent}{pin}0 {pin}1 {pin}2 {pin}3");
        let index = block.choice(&format!("REG_{name}_{pin}"), &choices).strip_prefix(pin)?.parse::<usize>().ok()?;
        Some(block.word(pin)[index])
    };
    let (Some(signal), Some(enable), Some(reset)) = (chosen("CLK", "NONE "), chosen("CE", ""), chosen("RST", ""))
    else {
        return next.to_vec();
    };
    let clock = Clock { trigger: Trigger::RisingEdge, signal };
    let register = Register::new(clock, enable, reset, reset_kind(block));
    block.stored(&register, next)
}

fn multiplier(block: &mut Block) {
    block.choice("MULT_BYPASS", "DISABLED");
    block.choice("SOURCEB_MODE", "B_SHIFT");
    block.choice("HIGHSPEED_CLK", "NONE");
    block.choice("CAS_MATCH_REG", "FALSE");
    let [a, b] = ["A", "B"].map(|name| {
        let [direct, shifted, source, signed] =
            ["", "SRI", "SOURCE", "SIGNED"].map(|pin| block.word(&format!("{pin}{name}")));
        let value = block.mux(source[0], &direct, &shifted);
        let held = stage(block, &format!("INPUT{name}"), &[value, signed].concat());
        block.output(&format!("RO{name}"), &held);
        block.output(&format!("SRO{name}"), &held);
        held
    });
    let [first, second] = [&a, &b].map(|operand| {
        let sign = block.and(operand[17], operand[18]);
        resized(&[&operand[..18], &[sign]].concat(), 36, true)
    });
    let mut result = block.binary(Op::Multiply, &first, &second);
    result.push(block.or(a[18], b[18]));
    let result = stage(block, "PIPELINE", &result);
    let result = stage(block, "OUTPUT", &result);
    block.output("P", &result);
    block.output("SIGNEDP", &result[36..]);
    let c = block.word("C");
    let c = stage(block, "INPUTC", &c);
    block.output("ROC", &c);
}
