//! Mutated inputs must be read or refused, and whatever is read must survive every analysis.
//!
//! `FUZZ_CASES` sets the number of inputs for each reader.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use laocoon_logic::{Access, Circuit, Conditions, Connectivity, RandomRun, Scoap, area_and_power, problems};
use laocoon_netlist::{DesignMetrics, Library, Netlist, ReadOptions, VerilogWriter};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::*;

const ODD_WORDS: &str = "( ) { } [ ] ; : , . ` \\ \" ' /* (* // # @ ? ~ = - é \u{feff} \0 0 1 -1 255 2147483647 -2147483647 \
    18446744073709551616 1e999 nan 1'bz 'sd3 0{ [7:0] [0:0] inout signed trireg `define `include `endif ff latch bus \
    bundle index_1 index_3 @clock @floats IQ DFF MUX vdd";

fn mutate(sample: &str, rng: &mut Xoshiro256PlusPlus) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let words: Vec<_> = sample.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect();
    let odd: Vec<_> = ODD_WORDS.split(' ').map(str::as_bytes).collect();
    let mut pieces = words.clone();
    for _ in 0..rng.random_range(1..4) {
        let at = rng.random_range(0..pieces.len());
        let span = at..(at + rng.random_range(1..30)).min(pieces.len());
        match rng.random_range(0..12) {
            0 => pieces.truncate(at + 1),
            1 => pieces[span].fill(b""),
            2 => drop(pieces.splice(at..at, pieces[span].to_vec().repeat(rng.random_range(1..200)))),
            3 => pieces.insert(at, odd.choose(rng).unwrap()),
            4 => pieces[at] = odd.choose(rng).unwrap(),
            5 => pieces[at] = words.choose(rng).unwrap(),
            // Swapping a word for one like it most often leaves valid text, and so reaches past the parser.
            _ => {
                let class =
                    |word: &[u8]| word.first().map(|byte| (byte.is_ascii_digit(), is_word(byte), word.len() > 4));
                let alike: Vec<_> = words
                    .iter()
                    .chain(&odd)
                    .filter(|word| class(word) == class(pieces[at]) && is_word(&word[0]))
                    .collect();
                pieces[at] = alike.choose(rng).map_or(pieces[at], |word| word);
            }
        }
    }
    String::from_utf8_lossy(&pieces.concat()).into_owned()
}

/// `accepts` says whether the text was read.
fn fuzz(sample: &str, accepts: impl Fn(&str) -> bool) {
    let cases: u64 = std::env::var("FUZZ_CASES").map_or(2000, |cases| cases.parse().unwrap());
    let attempt = |seed: &u64| {
        let text = mutate(sample, &mut Xoshiro256PlusPlus::seed_from_u64(*seed));
        catch_unwind(AssertUnwindSafe(|| accepts(&text))).unwrap_or_else(|_| panic!("case {seed}:\n{text}"))
    };
    let accepted = (0..cases).filter(attempt).count() as u64;
    assert!(
        (cases / 20..cases * 19 / 20).contains(&accepted),
        "{accepted} of {cases} were read: too lopsided to test both paths"
    );
}

fn analyse(netlist: &Netlist, options: &ReadOptions) {
    let wiring = Connectivity::new(netlist);
    problems(&wiring).iter().for_each(|problem| drop(problem.locations(netlist)));
    Scoap::new(&wiring, Access::Ports);
    Circuit::new(&wiring).activity(&RandomRun { batches: 1, cycles: 2, ..RandomRun::default() });
    VerilogWriter::new(netlist).cell_models(&mut Vec::new()).unwrap();
    assert!(read_with(&written(netlist), options).gates().len() >= netlist.instance_count());
}

fn fuzz_design(sample: &str, name: &str) {
    let options = ReadOptions { opaque: true, ..ReadOptions::default() };
    fuzz(sample, |text| Netlist::parse(text, name, &options).map(|netlist| analyse(&netlist, &options)).is_ok());
}

fn fuzz_library(sample: &str, name: &str) {
    let design = "module t(input c, a, output y); INV i(.A(a), .Y(n)); FF f(.CK(c), .D(n), .RN(a), .Q(y)); endmodule";
    let gated = design.replace("INV i(.A(a), .Y(n))", "GATE g(c, a, n); TRI z(a, c, n)");
    fuzz(sample, |text| {
        let Ok(library) = Library::parse(text, Path::new(name)) else { return false };
        let options = ReadOptions { libraries: vec![library], opaque: true, ..ReadOptions::default() };
        for netlist in [design, &gated].iter().filter_map(|design| Netlist::parse(design, "t.v", &options).ok()) {
            drop(area_and_power(&netlist, &Conditions::default()));
            Scoap::new(&Connectivity::new(&netlist), Access::Ports);
        }
        true
    });
}

#[test]
fn verilog() {
    fuzz_design(SAMPLER, "t.v");
}

#[test]
fn bench() {
    fuzz_design(BENCH, "t.bench");
}

#[test]
fn liberty() {
    fuzz_library(LIBRARY, "t.lib");
}

#[test]
fn cell_descriptions() {
    fuzz_library(
        "library l {}\nINV: Y = !(A ^ 0)\nTRI: Z = A; @floats !EN\nFF: @clock CK; @next D; @clear RN'; Q = IQ\n",
        "t.cells",
    );
}

#[test]
fn reports() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fuzz(REPORTS, |text| {
        std::fs::write(&file, text).unwrap();
        DesignMetrics::from_reports(&[&file]).is_ok()
    });
}
