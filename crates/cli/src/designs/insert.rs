use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use laocoon_insert::{Host, Payload, Settings, Trigger, TrojanFile, example_host};
use laocoon_netlist::VerilogWriter;
use laocoon_report::designs::{Inserted, Insertion};
use rayon::prelude::*;

use super::reading::{DesignFlags, stem};
use crate::output::Output;
use crate::shared::Shared;

/// Each design is five files.
const MOST_DESIGNS: usize = 100_000;

/// Add a labelled benchmark Trojan to a clean netlist, with a stimulus that fires it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  laocoon insert --example\n  laocoon insert uart.v --trigger counter --payload leak --count 10 -o infected/"
)]
pub struct Args {
    /// The files of the clean design
    #[arg(value_name = "DESIGN.v", required_unless_present = "example")]
    paths: Vec<PathBuf>,
    /// Use the built-in example design
    #[arg(long, conflicts_with = "paths")]
    example: bool,
    /// A folder for the designs, or NAME.v for one
    #[arg(long, short, value_name = "PATH", default_value = ".")]
    output: PathBuf,
    /// What sets it off [default: any but always-on]
    #[arg(long, value_parser = named(&Trigger::ALL, Trigger::name))]
    trigger: Option<Trigger>,
    /// What it does [default: any]
    #[arg(long, value_parser = named(&Payload::ALL, Payload::name))]
    payload: Option<Payload>,
    /// Rare nets, compared bits, counter bits or sequence steps [default: enough to stay silent]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// The highest probability of a value that counts as rare [default: 0.1, or the rarest there are]
    #[arg(long, value_name = "P")]
    rarity: Option<f64>,
    /// Nets changed, bits leaked or ring stages
    #[arg(long, value_name = "N")]
    payload_size: Option<usize>,
    /// Designs to make, each with the next seed
    #[arg(long, value_name = "N", default_value = "1")]
    count: NonZeroUsize,
    #[command(flatten)]
    design: DesignFlags,
}

pub fn named<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let find = move |given: String| all.iter().copied().find(|&kind| name(kind) == given).ok_or("unknown kind");
    PossibleValuesParser::new(all.iter().map(|&kind| name(kind))).try_map(find)
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let (count, to_file) = (self.count.get(), self.output.extension().is_some_and(|extension| extension == "v"));
        ensure!(count == 1 || !to_file, "with --count, --output must be a folder");
        ensure!(count <= MOST_DESIGNS, "--count must be at most {MOST_DESIGNS}");
        shared.outputs.allow_folder(if to_file {
            self.output.parent().unwrap_or(&self.output)
        } else {
            &self.output
        })?;
        let overwrites_host = self
            .output
            .canonicalize()
            .is_ok_and(|output| self.paths.iter().any(|path| path.canonicalize().is_ok_and(|path| path == output)));
        ensure!(!overwrites_host, "{}: the output would replace the clean design", self.output.display());
        let clean = if self.example { example_host() } else { self.design.read(&self.paths)? };
        shared.outputs.check()?;
        let name = self.paths.first().map_or("example".into(), |path| stem(path));
        let (host, progress, done) = (Host::new(&clean), shared.progress("Designs"), AtomicUsize::new(0));
        let make = |index: usize| -> anyhow::Result<Inserted> {
            let seed = shared.seed.wrapping_add(index as u64);
            let trojan = host.insert(&Settings {
                trigger: self.trigger,
                payload: self.payload,
                size: self.size,
                rarity: self.rarity,
                payload_size: self.payload_size,
                seed,
            })?;
            let file_name = format!("{name}-{}-{}-{seed}.v", trojan.facts.trigger, trojan.facts.payload);
            let design = if to_file { self.output.clone() } else { self.output.join(file_name) };
            let writer = VerilogWriter::new(&trojan.netlist);
            for file in TrojanFile::ALL {
                let claim = shared.outputs.claim(&design.with_extension(file.extension()))?;
                shared.outputs.write(&claim, |out| trojan.write(file, &writer, out))?;
            }
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, count);
            Ok(Inserted { design, facts: trojan.facts })
        };
        let made: Vec<_> = (0..count).into_par_iter().map(make).collect();
        let designs = made.into_iter().collect::<anyhow::Result<_>>()?;
        drop(progress);
        Ok(Output::new(Insertion {
            host: clean.name().to_owned(),
            host_cells: clean.instance_count(),
            designs,
            warnings: clean.notes().to_vec(),
        }))
    }
}
