//! The matcher alone, for `bench/known_trojans.py`: `prepare OUTPUT SOURCE...`, or `find FOLDER CELLS DESIGN...`, which
//! prints a line for each match.

use std::error::Error;
use std::fs::File;
use std::path::Path;

use itertools::Itertools;
use laocoon_known::{Pattern, find};
use laocoon_logic::{Circuit, Connectivity};
use laocoon_netlist::{Library, Netlist, ReadOptions, stem};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = std::env::args().skip(1).collect_vec();
    match &arguments[..] {
        [command, output, sources @ ..] if command == "prepare" => {
            let netlist = Netlist::read(sources, &ReadOptions::default())?;
            Pattern::new(stem(Path::new(output)), &netlist)?.write(&mut File::create(output)?)?;
        }
        [command, folder, cells, designs @ ..] if command == "find" => {
            let files: Vec<_> = Path::new(folder).read_dir()?.map_ok(|entry| entry.path()).try_collect()?;
            let patterns: Vec<_> = files.iter().sorted().map(|file| Pattern::load(file)).try_collect()?;
            let options = ReadOptions {
                libraries: vec![Library::read(Path::new(cells))?],
                opaque: true,
                ..ReadOptions::default()
            };
            for design in designs {
                let netlist = Netlist::read(&[design], &options)?;
                let wiring = Connectivity::new(&netlist);
                for found in find(&wiring, &Circuit::new(&wiring), &patterns) {
                    let gates = found.gates.iter().map(|&gate| netlist.gate_path(gate)).join(" ");
                    let name = patterns[found.pattern].name();
                    println!(
                        "{design}\t{name}\t{:.1}\t{}\t{:?}\t{gates}",
                        found.evidence.weight(),
                        found.is_proved,
                        found.evidence
                    );
                }
            }
        }
        _ => return Err("usage: prepare OUTPUT SOURCE... | find FOLDER CELLS DESIGN...".into()),
    }
    Ok(())
}
