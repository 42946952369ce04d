use std::io::{self, Write};
use std::path::PathBuf;

use laocoon_core::{FalseAlarmRate, Verdict};
use laocoon_netlist::FileKind;
use laocoon_report::designs::{iccad, iccad_of_batch, sarif};
use laocoon_scan::{Batch, Bound, Scan};

use super::proofs::write_proofs;
use crate::choice::{Choice, written};
use crate::cluster::Cluster;
use crate::error::{Refusal, Result, only_with};
use crate::options::options;
use crate::outcome::{Format, Outcome, Status, reported_as, worded, write_json, write_report};
use crate::reading::designs::{DesignOptions, expand_folders};
use crate::run::Run;
use crate::scanner::{ScanInputs, Scanner};
use crate::session::Session;

options! {
    /// For [`scan`].
    pub struct ScanOptions {
        /// Read all the files as one design.
        one_design: bool = false,
        /// A trusted netlist of the same design to compare with; repeat it for each of its files.
        golden: Vec<PathBuf> = Vec::new(),
        /// Judge with your own model [default: the built-in one].
        model: Option<PathBuf> = None,
        /// The chance that a clean design is called suspect [default: the model's own].
        #[serde(with = "written")]
        false_alarm: Option<FalseAlarmRate> = None,
        /// Write the result to this file.
        output: Option<PathBuf> = None,
        /// The form of that file.
        #[serde(with = "written")]
        format: Format = Format::default() => Format::names(),
        /// Search for inputs that fire each finding, and write them as a testbench and a VCD.
        prove: bool = false,
        /// The folder for those files.
        proofs: PathBuf = "laocoon-proofs".into(),
        /// The cycles that the solver looks ahead for each step.
        depth: usize = Bound::default().depth,
        /// Multiplies the work that the search may do.
        effort: f64 = Bound::default().effort,
    }
    with { designs: DesignOptions }
}

/// The verdict on a design, or on several.
pub enum Scanned {
    Design(Box<Scan>),
    /// Of several files, or of a folder however many designs it holds.
    Batch(Batch),
}

reported_as!(Scanned { Self::Design(scan) => scan, Self::Batch(batch) => batch });

impl Scanned {
    pub fn designs(&self) -> &[Scan] {
        match self {
            Self::Design(scan) => std::slice::from_ref(scan),
            Self::Batch(batch) => &batch.designs,
        }
    }

    fn designs_mut(&mut self) -> &mut [Scan] {
        match self {
            Self::Design(scan) => std::slice::from_mut(scan),
            Self::Batch(batch) => &mut batch.designs,
        }
    }
}

impl Outcome for Scanned {
    fn status(&self) -> Status {
        match self {
            Self::Design(scan) => scan.verdict.into(),
            Self::Batch(batch) if !batch.errors.is_empty() && batch.verdict != Verdict::Suspect => Status::Incomplete,
            Self::Batch(batch) => batch.verdict.into(),
        }
    }

    fn warnings(&self) -> Vec<String> {
        match self {
            Self::Design(scan) => worded(&scan.warnings),
            Self::Batch(_) => Vec::new(),
        }
    }

    fn write(&self, format: Format, output: &mut dyn Write) -> io::Result<()> {
        match (format, self) {
            (Format::Iccad, Self::Design(scan)) => output.write_all(iccad(scan).as_bytes()),
            (Format::Iccad, Self::Batch(batch)) => output.write_all(iccad_of_batch(batch).as_bytes()),
            (Format::Sarif, Self::Design(_)) => write_json(&sarif(self.designs(), &[]), output),
            (Format::Sarif, Self::Batch(batch)) => write_json(&sarif(&batch.designs, &batch.errors), output),
            _ => write_report(self, format, output),
        }
    }
}

impl ScanOptions {
    fn bound(&self) -> Result<Option<Bound>> {
        let usual = Self::default();
        let proving = [
            ("proofs", self.proofs != usual.proofs),
            ("depth", self.depth != usual.depth),
            ("effort", self.effort != usual.effort),
        ];
        only_with(("prove", self.prove), &proving)?;
        Ok(if self.prove { Some(Bound { depth: self.depth, effort: self.effort }) } else { None })
    }
}

/// Finds the gates of a Trojan in netlists, each a design of its own, or in folders of them; and what sets it off.
pub fn scan(paths: &[PathBuf], options: &ScanOptions, session: &Session) -> Result<Scanned> {
    let run = Run::begin_on(paths, session)?;
    let prove = options.bound()?;
    let files = expand_folders(paths, &[FileKind::Verilog, FileKind::Bench], Refusal::NoNetlistInFolder)?;
    let output = run.claim(&options.output)?;
    if options.prove {
        run.outputs.allow_folder(&options.proofs)?;
    }
    run.will_read(&files)?;
    let scanner = run.read(Scanner::open(ScanInputs {
        designs: if options.one_design { vec![files] } else { files.into_iter().map(|file| vec![file]).collect() },
        golden: options.golden.clone(),
        model: options.model.clone(),
        reading: options.designs.clone(),
        false_alarm: options.false_alarm,
        prove,
        seed: run.seed,
    }))?;
    let mut result = if options.one_design || matches!(paths, [path] if !path.is_dir()) {
        Scanned::Design(scan_one(&scanner, &run)?.into())
    } else {
        Scanned::Batch(scan_all(&scanner, options.format, &run)?)
    };
    if options.prove {
        write_proofs(result.designs_mut(), &options.proofs, &run.outputs)?;
    }
    if let Some(output) = &output {
        run.outputs.write(output, |file| result.write(options.format, file))?;
    }
    run.finish(result)
}

fn scan_one(scanner: &Scanner, run: &Run) -> Result<Scan> {
    if let Some(cluster) = Cluster::of(run)
        && let Some(scan) = cluster.scans(scanner)?.designs.pop()
    {
        return Ok(scan);
    }
    scanner.scan_first(&run.read(scanner.read_first())?)
}

fn scan_all(scanner: &Scanner, format: Format, run: &Run) -> Result<Batch> {
    let batch = match Cluster::of(run) {
        Some(cluster) => cluster.scans(scanner)?,
        None => scanner.scan(0..scanner.design_count(), run.progress("Designs"))?,
    };
    // The text lists them itself.
    if format != Format::Text {
        batch.errors.iter().for_each(|error| run.session.caller.warn(&error.message));
    }
    Ok(batch)
}
