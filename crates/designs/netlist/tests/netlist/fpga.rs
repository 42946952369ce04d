//! FPGA primitives in structural Verilog. The checks compare whole netlists, and the larger blocks, with Icarus.

use laocoon_netlist::words::Op;
use laocoon_netlist::{Netlist, ReadOptions};

use crate::support::*;

#[test]
fn each_familys_tables_take_their_first_input_as_the_lowest() {
    for (cell, inputs, output) in [
        ("LUT3 #(.INIT(8'h1a))", "I2 I1 I0", "O"),
        ("SB_LUT4 #(.LUT_INIT(16'b0000_0000_0001_1010))", "I2 I1 I0", "O"),
        ("LUT4 #(.INIT(26))", "C B A", "Z"),
        ("LUT4 #(.init(\"0x001A\"))", "C B A", "Z"),
    ] {
        let netlist = read(&one_cell(cell, inputs, output));
        assert_eq!(truth_table(&netlist), "01011000", "{cell}");
        assert_eq!(netlist.instance_count(), 1);
        assert!(netlist.words().is_none() && netlist.any_flat_words().is_some());
    }
}

#[test]
fn flip_flops_start_and_reset_as_their_family_says() {
    for (cell, inputs, cycles, expected) in [
        ("FDSE", "C CE D S", "0000 0100 0001 0000", "1 1 0 1"),
        ("FDRE #(.INIT(1'b1), .IS_R_INVERTED(1'b1))", "C CE D R", "0001 0000 0111 0001", "1 1 0 1"),
        ("FDCE", "C D CLR", "010 010 011", "0 1 0"),
        ("SB_DFFESS", "C E D S", "0001 0101 0000", "0 0 1"),
        ("TRELLIS_FF #(.CEMUX(\"INV\"), .REGSET(\"SET\"))", "CLK CE DI LSR", "0100 0000 0101 0100", "1 1 0 1"),
        ("TRELLIS_FF #(.CEMUX(\"1\"))", "CLK CE DI", "001 000", "0 1"),
        ("FD1S3DX", "CK D CD", "010 010 011", "0 1 0"),
    ] {
        assert_eq!(run(&read(&one_cell(cell, inputs, "Q")), cycles), expected, "{cell}");
    }
}

#[test]
fn a_block_ram_stays_words_and_a_tied_port_builds_nothing() {
    let netlist = read(
        "module t(input c, we, input [9:0] a, input [15:0] d, output [15:0] q); GND g(.G(zero));
        RAMB18E1 #(.READ_WIDTH_A(18), .WRITE_WIDTH_A(18), .WRITE_WIDTH_B(18), .INIT_00(256'h12345678)) ram(
            .CLKARDCLK(c), .ENARDEN(1'b1), .WEA({we, we}), .ADDRARDADDR({a, 4'b0}), .DIADI(d), .DOADO(q),
            .CLKBWRCLK(zero), .ENBWREN(zero), .WEBWE({4{we}}));
        endmodule",
    );
    let flat = netlist.any_flat_words().unwrap();
    assert_eq!(flat.cells.iter().filter(|cell| matches!(cell.op, Op::MemoryWrite { .. })).count(), 1);
    assert_eq!(netlist.cells().filter(|(_, cell)| cell.is_memory()).count(), 1);
    let cycle = |writes: u8, address: usize, data: usize| format!("0{writes}{address:010b}{data:016b}");
    let cycles = [cycle(0, 1, 0), cycle(1, 0, 0xbeef), cycle(0, 1, 0), cycle(0, 0, 0), cycle(0, 0, 0)].join(" ");
    let expected = [0, 0x1234, 0xbeef, 0x1234, 0xbeef].map(|value| format!("{value:016b}")).join(" ");
    assert_eq!(run(&netlist.with_memories_as_gates(1 << 15).unwrap(), &cycles), expected);
}

#[test]
fn what_is_not_modelled_is_named_and_never_guessed() {
    let correcting = one_cell("RAMB36E1 #(.EN_ECC_READ(\"TRUE\"))", "CLKARDCLK", "SBITERR");
    refuses(&correcting, "t.v:1: unknown cell `RAMB36E1(EN_ECC_READ)`");
    let boxed = read_with(&correcting, &ReadOptions { opaque: true, ..ReadOptions::default() });
    assert!(boxed.cells().all(|(_, cell)| cell.is_unknown()));
    refuses(&one_cell("LUT2 #(.INIT(\"12\"))", "I0 I1", "O"), "its parameter `INIT` is `12`, which is not a number");
    refuses(&one_cell("LUT2 #(.INIT(4'h8), .INIT(4'h1))", "I0 I1", "O"), "given twice");
    refuses(&one_cell("LUT2 #(.INIT(4'h8 ^ 4'h1))", "I0 I1", "O"), "a parameter that is an expression");
    refuses(&one_cell("LUT2 #(.INIT(4'h8))", "I0 I1 I2", "O"), "unknown cell `LUT2`");
}

#[test]
fn a_design_or_a_library_that_defines_a_primitives_name_wins() {
    let text = one_cell("LUT1 #(.INIT(2'b10))", "I0", "O");
    let table = |netlist: Netlist| truth_table(&netlist);
    assert_eq!(table(read(&text)), "01");
    assert_eq!(table(read_with(&text, &with_library("LUT1: O = !I0", "l.cells"))), "10");
    let defined = one_cell("INV", "I", "O") + " module INV(input I, output O); buf b(O, I); endmodule";
    assert_eq!(table(read(&defined)), "01");
}

#[test]
fn library_cells_and_yosys_words_may_stand_beside_primitives() {
    let netlist = read(
        "module t(input [1:0] a, b, output y, output [1:0] s);
        \\$add #(.A_SIGNED(0), .B_SIGNED(0)) add(.A(a), .B(b), .Y(s));
        sky130_fd_sc_hd__nand2_1 g(.A(s[0]), .B(s[1]), .Y(n)); INV i(.I(n), .O(y));
        endmodule",
    );
    assert_eq!(run(&netlist, "0110 1111 0100"), "111 010 001");
    assert!(gate_paths(&netlist).contains(&"g".to_owned()));
}
