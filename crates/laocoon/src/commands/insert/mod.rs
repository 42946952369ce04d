mod gates;
mod kind;
mod request;
mod rtl;

use std::path::PathBuf;

pub use kind::{PayloadKind, TriggerKind, TrojanKind};
use laocoon_insert::example_host;
use laocoon_netlist::stem;
use laocoon_report::designs::Insertion;
pub use request::InsertOptions;

use crate::error::{Refusal, Result, in_range, not_both, require};
use crate::outcome::Outcome;
use crate::run::Run;
use crate::session::Session;

impl Outcome for Insertion {}

/// Adds a labelled benchmark Trojan to the clean design in these files: to its source if that is RTL, else to its gates.
pub fn insert(paths: &[PathBuf], options: &InsertOptions, session: &Session) -> Result<Insertion> {
    let run = Run::begin(session)?;
    let InsertOptions { ref output, count, .. } = *options;
    let is_one_file = options.is_one_file();
    require(options.example || !paths.is_empty(), Refusal::NoInput)?;
    not_both(("example", options.example), ("design", !paths.is_empty()))?;
    require(count == 1 || !is_one_file, Refusal::SeveralDesignsInOneFile)?;
    in_range("count", (1..=100_000).contains(&count), "from 1 to 100000")?;
    let clean = if options.example { example_host() } else { options.designs.read(paths, &run)? };
    require(!run.outputs.is_input(output), Refusal::OutputIsHost(output.clone()))?;
    run.outputs.allow_folder(if is_one_file { output.parent().unwrap_or(output) } else { output })?;
    run.outputs.check()?;

    let name = paths.first().map_or("example".into(), |path| stem(path));
    let insertion = match clean.words() {
        Some(design) if !options.gates => Insertion::Rtl(rtl::insert(design, clean.notes(), &name, options, &run)?),
        _ => Insertion::Gates(gates::insert(&clean, &name, options, &run)?),
    };
    run.finish(insertion)
}
