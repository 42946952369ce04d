mod signoff;

use std::io::{self, Write};
use std::path::PathBuf;

use laocoon_core::inputs::Ledger;
use laocoon_core::{FalseAlarmRate, Verdict};
use laocoon_netlist::Listing;
use laocoon_report::designs::{iccad, iccad_of_batch, sarif, waiver_notes};
use laocoon_scan::{Audit, Batch, Bound, Scan};

use self::signoff::{add_audit, add_source, waivers_for};
use super::proofs::write_proofs;
use crate::choice::{Choice, written};
use crate::cluster::Cluster;
use crate::error::{Refusal, Result, only_with, require};
use crate::options::options;
use crate::outcome::{Format, Outcome, Status, reported_as, worded, write_json, write_report};
use crate::patterns::save_patterns;
use crate::reading::designs::DesignOptions;
use crate::run::Run;
use crate::scanner::{ScanInputs, Scanner};
use crate::session::Session;

/// A larger folder is more likely a collection of netlists, which may not fit in memory together.
const LARGEST_GUESSED_DELIVERY: u64 = 64 << 20;

options! {
    /// For [`scan`].
    pub struct ScanOptions {
        /// Read all the files as one design.
        one_design: bool = false,
        /// A trusted netlist of the same design to compare with; repeat it for each of its files.
        golden: Vec<PathBuf> = Vec::new(),
        /// A port, register or memory that must not get out; repeat it for several [default: wide inputs named as keys].
        secret: Vec<String> = Vec::new(),
        /// An output or an inner signal that is meant to show the secrets; repeat it for several.
        public: Vec<String> = Vec::new(),
        /// A VCD or FST file of one of your simulations, with the design's ports; repeat it for several.
        tests: Vec<PathBuf> = Vec::new(),
        /// A list of reviewed items with their reasons, which stay out of the verdict.
        waivers: Option<PathBuf> = None,
        /// Write such a list, with an entry for each item that is waived or needs review.
        write_waivers: Option<PathBuf> = None,
        /// A known Trojan to search for, as RTL, a netlist or a saved pattern, or a folder of them; repeat it for several.
        known: Vec<PathBuf> = Vec::new(),
        /// Save each finding in this folder, as a pattern to search other designs for.
        save_patterns: Option<PathBuf> = None,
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

    pub fn audit(&self) -> &Audit {
        match self {
            Self::Design(scan) => &scan.review.audit,
            Self::Batch(batch) => &batch.audit,
        }
    }

    fn audit_mut(&mut self) -> &mut Audit {
        match self {
            Self::Design(scan) => &mut scan.review.audit,
            Self::Batch(batch) => &mut batch.audit,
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
        let own = match self {
            Self::Design(scan) => worded(&scan.warnings),
            Self::Batch(_) => Vec::new(),
        };
        [own, waiver_notes(self.audit())].concat()
    }

    fn write(&self, format: Format, output: &mut dyn Write) -> io::Result<()> {
        match (format, self) {
            (Format::Iccad, Self::Design(scan)) => output.write_all(iccad(scan).as_bytes()),
            (Format::Iccad, Self::Batch(batch)) => output.write_all(iccad_of_batch(batch).as_bytes()),
            (Format::Sarif, Self::Design(_)) => write_json(&sarif(self.designs(), &[], self.audit()), output),
            (Format::Sarif, Self::Batch(batch)) => {
                write_json(&sarif(&batch.designs, &batch.errors, &batch.audit), output)
            }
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

/// Finds the gates of a Trojan in designs, each a file of its own, or in folders of them; and what sets it off.
pub fn scan(paths: &[PathBuf], options: &ScanOptions, session: &Session) -> Result<Scanned> {
    let ledger = Ledger::open();
    let run = options.designs.begin_on(paths, session)?;
    let prove = options.bound()?;
    let is_one_design = options.one_design || options.designs.has_list() || matches!(paths, [path] if !path.is_dir());
    let Listing { designs: files, left_out, .. } = list(paths)?;
    let output = run.claim(&options.output)?;
    let new_waivers = run.claim(&options.write_waivers)?;
    if options.prove {
        run.outputs.allow_folder(&options.proofs)?;
    }
    if let Some(folder) = &options.save_patterns {
        run.outputs.allow_folder(folder)?;
    }
    run.will_read(&files)?;
    let inputs = ScanInputs {
        designs: if is_one_design { vec![paths.to_vec()] } else { files.into_iter().map(|file| vec![file]).collect() },
        golden: options.golden.clone(),
        model: options.model.clone(),
        secret: options.secret.clone(),
        public: options.public.clone(),
        tests: options.tests.clone(),
        waivers: options.waivers.clone(),
        known: options.known.clone(),
        make_patterns: options.save_patterns.is_some(),
        reading: options.designs.clone(),
        false_alarm: options.false_alarm,
        prove,
        seed: run.seed,
    };
    let scanner = run.read(Scanner::open(inputs, Some(&session.caller)))?;
    let mut result = if is_one_design {
        Scanned::Design(scan_one(&scanner, paths, &run)?.into())
    } else {
        scan_all(&scanner, paths, left_out, options.format, &run)?
    };
    add_audit(&mut result, &scanner, &ledger)?;
    add_source(result.designs_mut(), &ledger);
    if let Some(claim) = &new_waivers {
        run.write_and_say(claim, |file| waivers_for(result.designs()).write(file))?;
    }
    if options.prove {
        write_proofs(result.designs_mut(), &options.proofs, &run.outputs)?;
    }
    if let Some(folder) = &options.save_patterns {
        save_patterns(result.designs_mut(), folder, &run.outputs, &*session.caller)?;
    }
    if let Some(output) = &output {
        run.outputs.write(output, |file| result.write(options.format, file))?;
    }
    run.finish(result)
}

/// The paths, with each folder replaced by its designs.
fn list(paths: &[PathBuf]) -> Result<Listing> {
    let mut all = Listing::default();
    for path in paths {
        if path.is_dir() {
            let listing = Listing::of(path)?;
            require(!listing.designs.is_empty(), Refusal::NoNetlistInFolder(path.clone()))?;
            all.designs.extend(listing.designs);
            all.left_out.extend(listing.left_out.into_iter().chain(listing.headers));
        } else {
            all.designs.push(path.clone());
        }
    }
    Ok(all)
}

fn scan_one(scanner: &Scanner, paths: &[PathBuf], run: &Run) -> Result<Scan> {
    if let Some(cluster) = Cluster::of(run)
        && let Some(scan) = cluster.scans(scanner)?.designs.pop()
    {
        return Ok(scan);
    }
    scanner.scan_one(&run.read(scanner.read(paths))?, paths)
}

/// A folder whose files cannot all be read one by one, and can be together, is the delivery of one design.
fn scan_all(
    scanner: &Scanner,
    paths: &[PathBuf],
    left_out: Vec<PathBuf>,
    format: Format,
    run: &Run,
) -> Result<Scanned> {
    let batch = match Cluster::of(run) {
        Some(cluster) => cluster.scans(scanner)?,
        None => scanner.scan(0..scanner.design_count(), run.progress("Designs"))?,
    };
    let bytes =
        || scanner.inputs.designs.iter().flatten().filter_map(|file| Some(file.metadata().ok()?.len())).sum::<u64>();
    if paths.len() == 1
        && !batch.errors.is_empty()
        && bytes() <= LARGEST_GUESSED_DELIVERY
        && let Ok(netlist) = scanner.read(paths)
    {
        run.outputs.check()?;
        run.session.caller.note(&"The folder's files need one another, so they were read as one design.");
        return Ok(Scanned::Design(scanner.scan_one(&netlist, paths)?.into()));
    }
    // The text lists them itself.
    if format != Format::Text {
        batch.errors.iter().for_each(|error| run.session.caller.warn(&error.message));
    }
    Ok(Scanned::Batch(Batch { left_out, ..batch }))
}
