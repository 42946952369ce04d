//! Trains a built-in word-level model: `train_words MODEL [--lib FILE]... [--for-netlists] [--aid] FOLDER[=WEIGHT]...`
//!
//! Each design is a folder with a `design.json`, as `python -m training.words` leaves it. A folder after `--aid` is
//! trained on, but counts in no figure. It prints how models that never saw a design's project did on it.

use std::error::Error;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use laocoon_netlist::{Library, Location, Netlist, ReadOptions, read_text, words};
use laocoon_scan::word_training::{LabelledDesign, Level, train};
use rayon::prelude::*;
use serde::Deserialize;

type Failure = Box<dyn Error + Send + Sync>;

#[derive(Deserialize)]
struct Labels {
    project: String,
    files: Vec<PathBuf>,
    /// Of RTL: for each file, the first and last lines of each part.
    trojan: foldhash::HashMap<PathBuf, Vec<(u32, u32)>>,
    /// Of a netlist.
    trojan_gates: Option<Vec<String>>,
}

fn design_folders(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    if folder.join("design.json").exists() {
        return Ok(vec![folder.to_owned()]);
    }
    let entries: Vec<_> = folder.read_dir()?.map_ok(|entry| entry.path()).try_collect()?;
    entries.iter().filter(|path| path.is_dir()).sorted().map(|inner| design_folders(inner)).flatten_ok().collect()
}

fn read(folder: &Path, options: &ReadOptions) -> Result<LabelledDesign, Failure> {
    let labels: Labels = serde_json::from_str(&read_text(&folder.join("design.json"))?)?;
    let mut design = if let Some(names) = &labels.trojan_gates {
        let netlist = Netlist::read(&[folder.join(&labels.files[0])], options)?;
        let gates = netlist.gates().filter(|&gate| names.contains(&netlist.gate_path(gate))).collect_vec();
        LabelledDesign::of_netlist(&netlist, &gates)
    } else {
        // Yosys names no file where it has not preprocessed the text itself.
        let file = |name: &str| Some(if name.is_empty() { labels.files[0].clone() } else { name.into() });
        let json = read_text(&folder.join("netlist.json.gz"))?;
        let netlist = Netlist::from_words(words::Design::from_yosys_json(json.as_bytes(), file)?, options)?;
        let parts = labels.trojan.iter().flat_map(|(file, parts)| parts.iter().map(move |part| (file, part)));
        let lines =
            parts.flat_map(|(file, &(first, last))| (first..=last).map(|line| Location { file: file.clone(), line }));
        LabelledDesign::of_rtl(&netlist, &lines.collect_vec()).ok_or("it is not RTL")?
    };
    design.project = labels.project;
    Ok(design)
}

fn main() -> Result<(), Failure> {
    let mut arguments = std::env::args().skip(1);
    let output = arguments.next().ok_or("name the model's file, then the folders")?;
    let mut options = ReadOptions { opaque: true, ..ReadOptions::default() };
    let mut is_tested = true;
    let mut level = Level::Rtl;
    let mut designs = Vec::new();
    let mut sets = Vec::new();
    while let Some(argument) = arguments.next() {
        if argument == "--lib" {
            options.libraries.push(Library::read(Path::new(&arguments.next().ok_or("--lib needs a file")?))?);
            continue;
        }
        if argument == "--for-netlists" {
            level = Level::Netlist;
            continue;
        }
        if argument == "--aid" {
            is_tested = false;
            continue;
        }
        let (folder, weight) = argument.split_once('=').unwrap_or((&argument, "1"));
        let read_one =
            |folder: &PathBuf| read(folder, &options).map_err(|error| format!("{}: {error}", folder.display()));
        let start = designs.len();
        designs.extend(design_folders(Path::new(folder))?.par_iter().map(read_one).collect::<Result<Vec<_>, _>>()?);
        for design in &mut designs[start..] {
            design.weight = weight.parse()?;
            design.is_tested = is_tested;
        }
        sets.push((folder.to_owned(), start..designs.len()));
    }

    let tested = designs.iter().filter(|design| design.is_tested);
    let clean = tested.clone().filter(|design| design.is_clean).count();
    let infected = tested.clone().count() - clean;
    let projects = tested.map(|design| &design.project).unique().count();
    let provenance = format!("trained on {infected} infected and {clean} clean designs of {projects} projects");
    let (model, p_values) = train(&designs, level, provenance)?;
    std::fs::write(output, serde_json::to_string(&model)? + "\n")?;
    for (folder, range) in sets {
        for (is_clean, what) in [(false, "infected"), (true, "clean")] {
            let chosen = range.clone().filter(|&index| designs[index].is_clean == is_clean);
            let p_values = chosen.filter_map(|index| p_values[index]).collect_vec();
            let below = [0.01, 0.02, 0.12].map(|rate| p_values.iter().filter(|&&p_value| p_value <= rate).count());
            if !p_values.is_empty() {
                println!("{folder}: {} {what}; p at most 0.01, 0.02 and 0.12: {below:?}", p_values.len());
            }
        }
    }
    Ok(())
}
