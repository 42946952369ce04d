//! Built-in cells against their documented functions. The checks compare the open libraries with their Liberty files.

use crate::support::*;

#[track_caller]
fn has_function(cell: &str, inputs: &str, output: &str, function: impl Fn(&[bool]) -> bool) {
    let width = inputs.split(' ').count();
    let row = |row: usize| (0..width).rev().map(|bit| row >> bit & 1 == 1).collect::<Vec<_>>();
    let expected: String = (0..1 << width).map(|index| if function(&row(index)) { '1' } else { '0' }).collect();
    assert_eq!(truth_table(&read(&one_cell(cell, inputs, output))), expected, "{cell}");
}

fn numbered(prefix: &str, count: usize) -> String {
    (1..=count).map(|pin| format!("{prefix}{pin}")).collect::<Vec<_>>().join(" ")
}

/// The digits are the sizes of the groups, in pin order.
fn and_or(digits: &str, mut bits: &[bool], and_first: bool) -> bool {
    let mut groups = digits.bytes().map(|digit| bits.split_off(..usize::from(digit - b'0')).unwrap());
    if and_first { groups.any(|group| !group.contains(&false)) } else { groups.all(|group| group.contains(&true)) }
}

fn width(digits: &str) -> usize {
    digits.bytes().map(|digit| usize::from(digit - b'0')).sum()
}

#[test]
fn leda_cells_have_their_documented_functions() {
    for (kind, sizes) in
        [("aoi", "13 21 22 23 33 42 123 211 221"), ("oai", "13 21 22 24 32 33 211 221 222 321 322 1112")]
    {
        for digits in sizes.split(' ') {
            has_function(&format!("{kind}{digits}s2"), &numbered("DIN", width(digits)), "Q", |v| {
                !and_or(digits, v, kind == "aoi")
            });
        }
    }
    has_function("aoai1112s3", &numbered("DIN", 5), "Q", |v| !(v[0] & v[1] & (v[2] | v[3] & v[4])));
    has_function("aoai122s2", &numbered("DIN", 5), "Q", |v| !(v[0] & (v[1] & v[2] | v[3] & v[4])));
    has_function("dsmxc31s2", "DIN1 DIN2 CLK", "Q", |v| v[usize::from(v[2])]);
    has_function("xnr2s1", "DIN1 DIN2", "Q", |v| v[0] == v[1]);
    for (cell, inverts) in [("mx", false), ("mxi", true)] {
        has_function(&format!("{cell}21s3"), "DIN1 DIN2 SIN", "Q", |v| v[usize::from(v[2])] ^ inverts);
        has_function(&format!("{cell}41s1"), "DIN1 DIN2 DIN3 DIN4 SIN0 SIN1", "Q", |v| {
            v[usize::from(v[4]) + 2 * usize::from(v[5])] ^ inverts
        });
    }
    for (cell, inverts) in [("i1s11", true), ("ib1s9", true), ("hi1s1", true), ("nb1s1", false)] {
        has_function(cell, "DIN", "Q", |v| v[0] ^ inverts);
    }
}

#[test]
fn saed_cells_have_their_documented_functions() {
    for (kind, output) in [("AO", "Q"), ("AOI", "QN"), ("OA", "Q"), ("OAI", "QN")] {
        for digits in ["21", "22", "221", "222"] {
            let function = |v: &[bool]| and_or(digits, v, kind.starts_with("AO")) ^ (output == "QN");
            has_function(&format!("{kind}{digits}X1"), &numbered("IN", width(digits)), output, function);
        }
    }
    has_function("XNOR3X1", "IN1 IN2 IN3", "Q", |v| !(v[0] ^ v[1] ^ v[2]));
    has_function("MUX21X2", "IN1 IN2 S", "Q", |v| v[usize::from(v[2])]);
    has_function("MUX41X1", "IN1 IN2 IN3 IN4 S0 S1", "Q", |v| v[2 * usize::from(v[4]) + usize::from(v[5])]);
    has_function("HADDX1", "A0 B0", "SO", |v| v[0] ^ v[1]);
    has_function("HADDX1", "A0 B0", "C1", |v| v[0] & v[1]);
    has_function("ISOLANDX1", "D ISO", "Q", |v| v[0] & !v[1]);
    has_function("LSDNENX1", "D ENB", "Q", |v| v[0] | !v[1]);
    has_function("LSDNX1", "D", "Q", |v| v[0]);
}

#[test]
fn one_name_is_told_apart_by_its_pins() {
    for (inputs, output) in [("IN1 IN2 IN3", "QN"), ("A0 A1 B0", "Y"), ("A B C", "Y")] {
        has_function("OAI21X1", inputs, output, |v| !((v[0] | v[1]) & v[2]));
    }
    has_function("MX2X1", "A B S0", "Y", |v| v[usize::from(v[2])]);
}

#[test]
fn flip_flops_have_their_documented_functions() {
    let cases = [
        ("dffles2", "CLK DIN EB", "011 010 001 000 000", "0 0 1 1 0"),
        ("dffcs2", "CLK DIN CLRB", "011 010 011 001", "0 1 0 1"),
        ("sdffs1", "CLK DIN SDIN SSEL", "0100 0010 0011 0101 0000", "0 1 0 1 0"),
        ("SDFFX1", "CLK D SI SE", "0100 0010 0011 0101 0000", "0 1 0 1 0"),
        ("DFFNX2", "CLK D", "01 00 00", "0 1 0"),
        ("DFFARX1", "CLK D RSTB", "011 011 010 011", "0 1 0 0"),
        ("SDFFSRX1", "CK D SI SE RN SN", "000010 010001 001111 000011", "1 0 0 1"),
        ("SDFFASRX1", "CLK D SI SE RSTB SETB", "000010 010001 001111 000011", "1 0 0 1"),
        ("DFFSSRX1", "CLK D RSTB SETB", "0010 0101 0111 0011", "0 1 0 1"),
        ("RDFFNX1", "CLK D RETN", "011 000 001 001", "0 1 1 0"),
        ("RDFFSRX1", "CLK D SAVE NRESTORE", "0101 0111 0001 0001 0000", "0 1 1 0 1"),
        ("\\$_ALDFF_PN_ ", "C D L AD", "0001 0011 0010 0100", "1 1 0 0"),
        ("dff", "CK D RN SN", "0010 0011 0111 0101", "1 1 0 0"),
        ("\\$_SDFFE_PN1P_ ", "C D R E", "0000 0010 0011 0110", "0 1 1 0"),
    ];
    for (cell, inputs, cycles, expected) in cases {
        assert_eq!(run(&read(&one_cell(cell, inputs, "Q")), cycles), expected, "{cell}");
    }
}

#[test]
fn a_cell_with_only_supply_pins_needs_no_library() {
    let with = |pins| format!("module t(input a, p, g, output y); not n(y, a); mystery_fill_4 f({pins}); endmodule");
    for pins in [".VPWR(p), .VGND(g), .VPB(p), .VNB(g)", ".vdd(p), .iovss(g)", ""] {
        let netlist = read(&with(pins));
        assert!(netlist.cells().any(|(_, cell)| cell.kind() == laocoon_netlist::CellKind::Physical));
    }
    refuses(&with(".VPWR(p), .A(a)"), "unknown cell `mystery_fill_4`");
    refuses(&with("p, g"), "unknown cell `mystery_fill_4`");
}

#[test]
fn a_src_attribute_gives_a_gate_its_line() {
    let text = "module t(input a, output y);\n(* keep, src = \"+/techmap.v:3|rtl/t.v:12.3-12.9\" *) (* hdl = \"x\" *)\n\
        not first(n, a);\nnot second(y, n);\nendmodule";
    let netlist = read(text);
    let places: Vec<_> = netlist.gates().map(|gate| netlist.gate_location(gate).unwrap().to_string()).collect();
    assert_eq!(places, ["rtl/t.v:12", "t.v:4"]);
}
