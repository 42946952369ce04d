//! Any input must be refused, or else read into something that every accessor and the writer can walk.

use std::path::Path;

use laocoon_netlist::{Library, Netlist, ReadOptions, VerilogWriter};

pub fn design(bytes: &[u8], name: &str) {
    let options = ReadOptions { opaque: true, ..ReadOptions::default() };
    let Ok(netlist) = Netlist::parse(&String::from_utf8_lossy(bytes), name, &options) else { return };
    for gate in netlist.gates() {
        assert!(netlist.pins(gate).iter().all(|net| net.index() < netlist.nets().len()));
        assert!(!netlist.gate_path(gate).is_empty());
        netlist.gate_location(gate);
        netlist.word_cell(gate);
    }
    for net in netlist.nets() {
        netlist.net_path(net);
        netlist.net_location(net);
    }
    for &bit in netlist.any_flat_words().iter().flat_map(|flat| &flat.cells).flat_map(|cell| &cell.output) {
        assert!(bit.is_net());
        netlist.word_net(bit);
    }
    VerilogWriter::new(&netlist).design(&mut std::io::sink()).unwrap();
}

/// Every build of a module's body.
pub fn builds(bytes: &[u8]) {
    let text = format!("module t(input a, b, output y, z);\n{}\nendmodule", String::from_utf8_lossy(bytes));
    let Ok(netlist) = Netlist::parse(&text, "t.v", &ReadOptions::default()) else { return };
    let others = netlist.other_builds();
    assert!(others.builds.iter().all(|build| !build.choices.is_empty()));
    assert!(others.unexamined.iter().all(|text| !text.lines.is_empty()));
}

pub fn library(bytes: &[u8], name: &str) {
    let Ok(library) = Library::parse(&String::from_utf8_lossy(bytes), Path::new(name)) else { return };
    for cell in library.cells() {
        cell.kind();
        for (_, drive) in cell.drives() {
            assert!(drive.reads().iter().all(|&pin| pin < cell.pins.len()));
        }
    }
}
