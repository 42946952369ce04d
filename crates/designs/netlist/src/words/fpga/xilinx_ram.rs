//! The 7-series's distributed and block RAM, after Xilinx's guides UG953 and UG473.

use super::Table;
use super::block::{Block, Register, ResetKind};
use super::ram::{BlockRam, Port, WriteMode, interleave, separate};
use crate::words::Word;
use crate::words::build::resized;

pub(super) fn define(table: &mut Table) {
    for bits in 4..=8 {
        let words = 1 << bits;
        let single = if bits == 8 { ':' } else { '#' };
        let dual = if bits >= 7 { ':' } else { '#' };
        let pins = format!("A{single}{bits} D WCLK WE > O");
        table.define(&format!("RAM{words}X1S RAM{words}X1S_1"), &pins, |block| narrow(block, &[("A", "O")]));
        let pins = format!("A{dual}{bits} DPRA{dual}{bits} D WCLK WE > SPO DPO");
        table.define(&format!("RAM{words}X1D RAM{words}X1D_1"), &pins, |block| {
            narrow(block, &[("A", "SPO"), ("DPRA", "DPO")])
        });
        table.define(&format!("ROM{words}X1"), &format!("A#{bits} > O"), |block| {
            let value = block.look_up("INIT", "A");
            block.output("O", &[value]);
        });
    }
    for (name, bits, width) in [("RAM32M", 5, 2), ("RAM64M", 6, 1)] {
        let inputs = ["A", "B", "C", "D"].map(|port| format!("ADDR{port}:{bits} DI{port}:{width}")).join(" ");
        let outputs = ["A", "B", "C", "D"].map(|port| format!("DO{port}:{width}")).join(" ");
        table.define(name, &format!("WCLK WE {inputs} > {outputs}"), four_ports);
    }
    let controls = "CLKARDCLK CLKBWRCLK ENARDEN ENBWREN REGCEAREGCE REGCEB RSTRAMARSTRAM RSTRAMB RSTREGARSTREG RSTREGB";
    let pins = "ADDRARDADDR:14 ADDRBWRADDR:14 DIADI:16 DIBDI:16 DIPADIP:2 DIPBDIP:2 WEA:2 WEBWE:4 \
        > DOADO:16 DOBDO:16 DOPADOP:2 DOPBDOP:2";
    table.define("RAMB18E1", &format!("{controls} {pins}"), block_ram);
    let pins = "ADDRARDADDR:16 ADDRBWRADDR:16 DIADI:32 DIBDI:32 DIPADIP:4 DIPBDIP:4 WEA:4 WEBWE:8 \
        CASCADEINA CASCADEINB INJECTDBITERR INJECTSBITERR \
        > DOADO:32 DOBDO:32 DOPADOP:4 DOPBDOP:4 CASCADEOUTA CASCADEOUTB ECCPARITY:8 RDADDRECC:9 SBITERR DBITERR";
    table.define("RAMB36E1", &format!("{controls} {pins}"), block_ram);
}

/// A memory of `D`, written at `address`, which is read at each address pin to its output pin.
fn distributed(block: &mut Block, port: &str, address: &str, data: &str, reads: &[(&str, &str)]) {
    let address = block.word(address);
    let data = block.word(data);
    let contents = block.constant(&format!("INIT{port}"), data.len() << address.len(), 0);
    let memory = block.memory(port, data.len(), contents);
    let clock = block.clock("WCLK", block.kind().ends_with("_1"));
    let enables = vec![block.bit("WE"); data.len()];
    block.write(memory, clock, &address, &data, &enables);
    for (address, output) in reads {
        let address = block.word(address);
        let value = block.read(memory, &address);
        block.output(output, &value);
    }
}

fn narrow(block: &mut Block, reads: &[(&str, &str)]) {
    distributed(block, "", "A", "D", reads);
}

fn four_ports(block: &mut Block) {
    for port in ["A", "B", "C", "D"] {
        let read = [format!("ADDR{port}"), format!("DO{port}")];
        distributed(block, &format!("_{port}"), "ADDRD", &format!("DI{port}"), &[(&read[0], &read[1])]);
    }
}

/// The pins of one side of a block RAM.
struct Side {
    letter: &'static str,
    clock: &'static str,
    enable: &'static str,
    address: &'static str,
    byte_enables: &'static str,
    latch_reset: &'static str,
    register_reset: &'static str,
    register_enable: &'static str,
}

const SIDES: [Side; 2] = [
    Side {
        letter: "A",
        clock: "CLKARDCLK",
        enable: "ENARDEN",
        address: "ADDRARDADDR",
        byte_enables: "WEA",
        latch_reset: "RSTRAMARSTRAM",
        register_reset: "RSTREGARSTREG",
        register_enable: "REGCEAREGCE",
    },
    Side {
        letter: "B",
        clock: "CLKBWRCLK",
        enable: "ENBWREN",
        address: "ADDRBWRADDR",
        byte_enables: "WEBWE",
        latch_reset: "RSTRAMB",
        register_reset: "RSTREGB",
        register_enable: "REGCEB",
    },
];

fn block_ram(block: &mut Block) {
    let is_large = block.kind() == "RAMB36E1";
    let side_width = if is_large { 36 } else { 18 };
    let address_bits = if is_large { 15 } else { 14 };
    block.choice("INIT_FILE", "NONE");
    block.choice("EN_ECC_READ", "FALSE");
    block.choice("EN_ECC_WRITE", "FALSE");
    // As a simple dual port, A only reads and B only writes, and each may use the other's data pins too.
    let is_simple = block.choice("RAM_MODE", "TDP SDP") == "SDP";
    let widest = if is_simple { 2 * side_width } else { side_width };
    let allowed: Vec<_> = [0, 1, 2, 4, 9, 18, 36, 72].into_iter().filter(|&width| width <= widest).collect();
    let mut widths =
        ["READ_WIDTH_A", "READ_WIDTH_B", "WRITE_WIDTH_A", "WRITE_WIDTH_B"].map(|name| block.number(name, 0, &allowed));
    if is_simple {
        widths[1..3].fill(0);
    }
    let mut rows = |name: &str, bits: usize| -> Word {
        (0..bits / 256).flat_map(|row| block.constant(&format!("{name}_{row:02X}"), 256, 0)).collect()
    };
    let contents = interleave(&rows("INIT", 1 << address_bits), &rows("INITP", 1 << (address_bits - 3)));
    let ram = BlockRam::new(block, contents, &widths);
    let inputs =
        ["A", "B"].map(|side| interleave(&block.word(&format!("DI{side}DI")), &block.word(&format!("DIP{side}DIP"))));

    for (index, side) in SIDES.iter().enumerate() {
        let letter = side.letter;
        let write_width = widths[2 + index];
        let address = block.word(side.address);
        let mut port = Port {
            clock: block.clock(side.clock, false),
            enable: block.bit(side.enable),
            address: address[..address_bits].to_vec(),
            read_width: widths[index],
            data: if write_width > side_width { inputs.concat() } else { inputs[index][..write_width].to_vec() },
            byte_enables: block.word(side.byte_enables),
            mode: match block.choice(&format!("WRITE_MODE_{letter}"), "WRITE_FIRST READ_FIRST NO_CHANGE") {
                "WRITE_FIRST" => WriteMode::New,
                "READ_FIRST" => WriteMode::Old,
                _ => WriteMode::NoChange,
            },
        };
        // Two of the larger kind can be joined into one of twice the depth.
        let half = block.choice(&format!("RAM_EXTENSION_{letter}"), if is_large { "NONE LOWER UPPER" } else { "NONE" });
        if half != "NONE" {
            let in_half = block.is(address[15], half == "UPPER");
            port.byte_enables = port.byte_enables.iter().map(|&enable| block.and(enable, in_half)).collect();
        }
        let read = ram.port(block, &port);
        if read.value.is_empty() {
            continue;
        }
        let reset = block.bit(side.latch_reset);
        let latch = Register {
            value: output_value(block, "SRVAL", letter, port.read_width, side_width),
            initial: output_value(block, "INIT", letter, port.read_width, side_width),
            ..Register::new(port.clock, read.enable, block.and(reset, port.enable), ResetKind::Synchronous)
        };
        let mut output = block.stored(&latch, &read.value);
        if half == "LOWER" {
            block.output(&format!("CASCADEOUT{letter}"), &output[..1]);
        } else if half == "UPPER" {
            let was_upper = block.stored(&Register::without_reset(port.clock, read.enable), &address[15..]);
            let lower = block.bit(&format!("CASCADEIN{letter}"));
            output[0] = block.mux_bit(was_upper[0], lower, output[0]);
        }
        if block.flag(&format!("DO{letter}_REG")) {
            let needs_enable = block.choice(&format!("RSTREG_PRIORITY_{letter}"), "RSTREG REGCE") == "REGCE";
            let register = Register {
                enable: block.bit(side.register_enable),
                reset: block.bit(side.register_reset),
                kind: if needs_enable { ResetKind::WhenEnabled } else { ResetKind::Synchronous },
                ..latch
            };
            output = block.stored(&register, &output);
        }
        for (part, side) in output.chunks(side_width).zip(&SIDES[index..]) {
            let (data, ninths) = separate(part);
            block.output(&format!("DO{}DO", side.letter), &data);
            block.output(&format!("DOP{}DOP", side.letter), &ninths);
        }
    }
}

/// `INIT_A`, `SRVAL_B` and the like hold the data bits, and then the ninth bits.
fn output_value(block: &mut Block, name: &str, letter: &str, width: usize, side_width: usize) -> Word {
    if width > side_width {
        return ["A", "B"].map(|letter| output_value(block, name, letter, side_width, side_width)).concat();
    }
    let value = block.constant(&format!("{name}_{letter}"), width, 0);
    let (data, ninths) = value.split_at(width - width / 9);
    resized(&interleave(data, &resized(ninths, data.len(), false)), width, false)
}
