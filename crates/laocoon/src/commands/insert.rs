use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use laocoon_insert::{Host, Payload, Settings, Trigger, TrojanFile, example_host};
use laocoon_netlist::{VerilogWriter, stem};
use laocoon_report::designs::{Inserted, Insertion};
use rayon::prelude::*;

use crate::choice::{Choice, written};
use crate::error::{Refusal, Result, in_range, not_both, require};
use crate::options::options;
use crate::outcome::Outcome;
use crate::reading::designs::DesignOptions;
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`insert`].
    pub struct InsertOptions {
        /// Use the built-in example design.
        example: bool = false,
        /// A folder for the designs, or NAME.v for one.
        output: PathBuf = ".".into(),
        /// What sets it off [default: any but always-on].
        #[serde(with = "written")]
        trigger: Option<Trigger> = None => Trigger::names(),
        /// What it does [default: any].
        #[serde(with = "written")]
        payload: Option<Payload> = None => Payload::names(),
        /// Rare nets, compared bits, counter bits or sequence steps [default: enough to stay silent].
        size: Option<usize> = None,
        /// The highest probability of a value that counts as rare [default: 0.1, or the rarest there are].
        rarity: Option<f64> = None,
        /// Nets changed, bits leaked or ring stages.
        payload_size: Option<usize> = None,
        /// Designs to make, each with the next seed.
        count: usize = 1,
    }
    with { designs: DesignOptions }
}

impl Outcome for Insertion {}

/// Adds a labelled benchmark Trojan to the clean design in these files, with a stimulus that fires it.
pub fn insert(paths: &[PathBuf], options: &InsertOptions, session: &Session) -> Result<Insertion> {
    let run = Run::begin(session)?;
    let InsertOptions { ref output, count, trigger, payload, size, rarity, payload_size, .. } = *options;
    let is_one_file = output.extension().is_some_and(|extension| extension == "v");
    require(options.example || !paths.is_empty(), Refusal::NoInput)?;
    not_both(("example", options.example), ("design", !paths.is_empty()))?;
    require(count == 1 || !is_one_file, Refusal::SeveralDesignsInOneFile)?;
    in_range("count", (1..=100_000).contains(&count), "from 1 to 100000")?;
    let clean = if options.example { example_host() } else { options.designs.read(paths, &run)? };
    require(!run.outputs.is_input(output), Refusal::OutputIsHost(output.clone()))?;
    run.outputs.allow_folder(if is_one_file { output.parent().unwrap_or(output) } else { output })?;
    run.outputs.check()?;

    let name = paths.first().map_or("example".into(), |path| stem(path));
    let host = Host::new(&clean);
    let progress = run.progress("Designs");
    let done = AtomicUsize::new(0);
    let make = |index: usize| -> Result<Inserted> {
        laocoon_core::stop::check();
        let seed = run.seed.wrapping_add(index as u64);
        let trojan = host.insert(&Settings { trigger, payload, size, rarity, payload_size, seed })?;
        let file_name = format!("{name}-{}-{}-{seed}.v", trojan.facts.trigger, trojan.facts.payload);
        let design = if is_one_file { output.clone() } else { output.join(file_name) };
        let writer = VerilogWriter::new(&trojan.netlist);
        for file in TrojanFile::ALL {
            let claim = run.outputs.claim(&design.with_extension(file.extension()))?;
            run.outputs.write(&claim, |out| trojan.write(file, &writer, out))?;
        }
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, count);
        Ok(Inserted { design, facts: trojan.facts })
    };
    // Collected first, so that the error reported is the first design's at any thread count.
    let made: Vec<_> = (0..count).into_par_iter().map(make).collect();
    let designs = made.into_iter().collect::<Result<_>>()?;
    drop(progress);
    run.finish(Insertion {
        host: clean.name().to_owned(),
        host_cells: clean.instance_count(),
        designs,
        warnings: clean.notes().to_vec(),
    })
}
