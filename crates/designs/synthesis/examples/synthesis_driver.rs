//! Synthesises a design, and prints the netlist as Verilog.
//!
//! `synthesis_driver LIBERTY TOP PATH...`

use std::error::Error;
use std::io;
use std::path::Path;

use laocoon_netlist::{Library, Netlist, ReadOptions, VerilogWriter};
use laocoon_synthesis::synthesise;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [liberty, top, paths @ ..] = &arguments[..] else {
        return Err("give a library, a top module and files".into());
    };
    let libraries = vec![Library::read(Path::new(liberty))?];
    let options = ReadOptions { libraries, top: Some(top.clone()), ..ReadOptions::default() };
    let mapped = synthesise(&Netlist::read(paths, &options)?, &options.libraries)?;
    Ok(VerilogWriter::new(&mapped).design(&mut io::BufWriter::new(io::stdout()))?)
}
