use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use laocoon_netlist::{FileKind, files_in};
use laocoon_report::Report;
use laocoon_report::designs::{iccad, iccad_of_batch, sarif};
use laocoon_scan::{Batch, Bound, FalseAlarmRate, Verdict};

use super::proofs::write_proofs;
use super::reading::DesignFlags;
use super::scanner::{ScanInputs, Scanner};
use crate::output::{Outcome, Output};
use crate::shared::{Format, Shared};

/// Find the gates of a Trojan in a netlist, and what sets it off
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon scan uart.v --report uart.html
  laocoon scan uart.v --golden trusted.v --prove
  laocoon scan designs/ --lib cells.lib --format sarif --output scan.sarif

The ICCAD 2025 contest's call works too: laocoon -netlist X.v -output R.txt")]
pub struct Args {
    /// Netlists, each a design of its own, or folders of them
    #[arg(value_name = "DESIGN.v", required = true)]
    paths: Vec<PathBuf>,
    /// Read all the files as one design
    #[arg(long)]
    one_design: bool,
    /// A trusted netlist of the same design to compare with; repeat it for each of its files
    #[arg(long, value_name = "GOLDEN.v")]
    golden: Vec<PathBuf>,
    /// Judge with your own model [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// The chance that a clean design is called suspect [default: the model's own]
    #[arg(long, value_name = "CHANCE")]
    false_alarm: Option<FalseAlarmRate>,
    /// Write the result to this file, and do not print it
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Search for inputs that fire each finding, and write them as a testbench and a VCD
    #[arg(long, help_heading = "Proving")]
    prove: bool,
    /// The folder for those files
    #[arg(long, help_heading = "Proving", requires = "prove", value_name = "FOLDER", default_value = "laocoon-proofs")]
    proofs: PathBuf,
    /// The cycles that the solver looks ahead for each step
    #[arg(long, help_heading = "Proving", requires = "prove", value_name = "N", default_value_t = Bound::default().depth)]
    depth: usize,
    /// Multiplies the work that the search may do
    #[arg(long, help_heading = "Proving", requires = "prove", value_name = "TIMES", default_value_t = Bound::default().effort)]
    effort: f64,
    #[command(flatten)]
    design: DesignFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let files = self.files()?;
        files.iter().for_each(|file| laocoon_core::inputs::note(file));
        let result_file = shared.outputs.claim_if_named(self.output.as_deref())?;
        if self.prove {
            shared.outputs.allow_folder(&self.proofs)?;
        }
        let scanner = Scanner::open(ScanInputs {
            designs: if self.one_design { vec![files] } else { files.into_iter().map(|file| vec![file]).collect() },
            golden: self.golden,
            model: self.model,
            read: self.design,
            false_alarm: self.false_alarm.map(FalseAlarmRate::get),
            prove: self.prove.then_some(Bound { depth: self.depth, effort: self.effort }),
            seed: shared.seed,
        })?;
        shared.outputs.check()?;
        let mut batch = match shared.cluster() {
            Some(cluster) => cluster.scans(scanner)?,
            None => scanner.scan(0..scanner.designs(), shared.progress("Designs"))?,
        };
        if self.prove {
            write_proofs(&mut batch.designs, &self.proofs, &shared.outputs)?;
        }

        // A folder gives the same form of result however many designs it holds.
        let is_single = self.one_design || matches!(&self.paths[..], [path] if !path.is_dir());
        let output = if is_single { of_design(batch)? } else { of_batch(batch, shared) };
        let Some(path) = &result_file else { return Ok(output) };
        shared.outputs.write(path, |file| output.write(shared.format, file))?;
        Ok(output.printing_nothing())
    }

    fn files(&self) -> anyhow::Result<Vec<PathBuf>> {
        let files_of = |path: &PathBuf| {
            if !path.is_dir() {
                return Ok(vec![path.clone()]);
            }
            let kinds = [FileKind::Verilog, FileKind::Bench].into_iter().map(|kind| files_in(path, kind));
            let files: Vec<_> = kinds.flatten_ok().try_collect().with_context(|| path.display().to_string())?;
            ensure!(!files.is_empty(), "{}: no netlist in this folder", path.display());
            Ok(files)
        };
        self.paths.iter().map(files_of).flatten_ok().collect()
    }
}

fn of_design(batch: Batch) -> anyhow::Result<Output> {
    if let Some(error) = batch.errors.first() {
        bail!("{}", error.message);
    }
    let warnings = batch.designs[0].warnings.worded();
    Ok(output(batch, |batch| &batch.designs[0], |batch| iccad(&batch.designs[0])).with_warnings(warnings))
}

fn of_batch(batch: Batch, shared: &Shared) -> Output {
    if shared.format != Format::Text {
        batch.errors.iter().for_each(|error| shared.warn(&error.message));
    }
    let is_incomplete = !batch.errors.is_empty() && batch.verdict != Verdict::Suspect;
    let mut output = output(batch, |batch| batch, iccad_of_batch);
    output.outcome = if is_incomplete { Outcome::Incomplete } else { output.outcome };
    output
}

fn output<R: Report + 'static>(batch: Batch, shown: fn(&Batch) -> &R, contest_form: fn(&Batch) -> String) -> Output {
    let (verdict, batch) = (batch.verdict, Arc::new(batch));
    let (for_iccad, for_sarif) = (batch.clone(), batch.clone());
    let write_sarif = move |out: &mut dyn Write| -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, &sarif(&for_sarif.designs, &for_sarif.errors))?;
        writeln!(out)
    };
    Output::deferred(move |show| show(shown(&batch)))
        .with_verdict(verdict)
        .printed_as(Format::Iccad, move |out| out.write_all(contest_form(&for_iccad).as_bytes()))
        .printed_as(Format::Sarif, write_sarif)
}
