//! Gives the checks and benchmarks the parts of this crate that have no command of their own.
//!
//! `netlist_driver JOB DESIGN [LIBRARY...]`, where the job is one of:
//! - `read`: prints the number of gates.
//! - `words`: prints the number of word-level cells, and makes no gates.
//! - `ports`: prints the direction, width and name of each port.
//! - `write`, `models`: print the design, or models of its cells, as Verilog.
//! - `controls`: prints the level of each input in normal operation: `0`, `1`, `c` for a clock or `-` for data.
//! - `replay`: reads a line of input bits for each cycle from stdin, and prints a line of output bits.
//! - `outputs:CYCLES`, `activity:CYCLES`, `switching:CYCLES`: runs a batch of random stimuli on each thread,
//!   and prints the stimulus-cycles and the seconds taken.

use std::error::Error;
use std::hint::black_box;
use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use laocoon_logic::{Circuit, Connectivity, LANES, RandomRun, Stimulus, Switching};
use laocoon_netlist::{Library, Netlist, ReadOptions, VerilogWriter};
use rayon::prelude::*;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [job, design, libraries @ ..] = &arguments[..] else {
        return Err("usage: netlist_driver JOB DESIGN [LIBRARY...]".into());
    };
    let libraries = libraries.iter().map(|path| Library::read(Path::new(path))).collect::<Result<_, _>>()?;
    let netlist = Netlist::read(&[design], &ReadOptions { libraries, ..ReadOptions::default() })?;
    // Every memory of an FPGA, so that it can be simulated.
    let netlist = if job == "replay" { netlist.with_memories_as_gates(256 << 10)? } else { netlist };
    let circuit = || Circuit::new(&Connectivity::new(&netlist));
    let mut out = io::BufWriter::new(io::stdout().lock());
    match (job.as_str(), job.split_once(':')) {
        ("read", _) => writeln!(out, "{}", netlist.gates().len())?,
        ("words", _) => writeln!(out, "{}", netlist.any_flat_words().map_or(0, |flat| flat.cells.len()))?,
        ("ports", _) => {
            for port in netlist.ports() {
                writeln!(out, "{} {} {}", port.direction.keyword(), port.nets.len(), port.name)?;
            }
        }
        ("write", _) => VerilogWriter::new(&netlist).design(&mut out)?,
        ("models", _) => VerilogWriter::new(&netlist).cell_models(&mut out)?,
        ("controls", _) => {
            let circuit = circuit();
            let mut levels = vec![b'-'; netlist.inputs().count()];
            for (input, level) in circuit.controls().held() {
                levels[input] = b'0' + u8::from(level);
            }
            for clock in circuit.controls().clocks.iter() {
                levels[clock.input] = b'c';
            }
            out.write_all(&levels)?;
        }
        ("replay", _) => {
            let cycles = io::read_to_string(io::stdin())?
                .lines()
                .map(|line| line.bytes().map(|bit| bit == b'1').collect())
                .collect();
            let mut text = Vec::new();
            Stimulus { cycles }.replay(&circuit(), |simulator| {
                text.extend(netlist.outputs().map(|net| b'0' + u8::from(simulator.net(net).get(0))).chain([b'\n']));
            });
            out.write_all(&text)?;
        }
        (_, Some((measure, cycles))) => {
            let run =
                RandomRun { batches: rayon::current_num_threads(), cycles: cycles.parse()?, ..RandomRun::default() };
            let seconds = time(&netlist, &circuit(), measure, &run);
            writeln!(out, "{} {seconds}", run.batches * LANES * run.cycles)?;
        }
        _ => return Err(format!("unknown job `{job}`").into()),
    }
    Ok(out.flush()?)
}

fn time(netlist: &Netlist, circuit: &Circuit, measure: &str, run: &RandomRun) -> f64 {
    let start = Instant::now();
    match measure {
        "activity" => _ = black_box(circuit.activity(run)),
        "switching" => circuit.batches(run).for_each(|batch| {
            let mut switching = Switching::new(circuit, netlist.nets().map(|net| (net, 1.0)));
            circuit.run_batch(run, batch, |simulator| _ = black_box(switching.measure(simulator)));
        }),
        _ => circuit.batches(run).for_each(|batch| {
            circuit
                .run_batch(run, batch, |simulator| netlist.outputs().for_each(|net| _ = black_box(simulator.net(net))));
        }),
    }
    start.elapsed().as_secs_f64()
}
