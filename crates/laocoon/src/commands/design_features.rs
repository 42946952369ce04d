//! `features`, for netlists, RTL and synthesis reports.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_logic::{Conditions, area_and_power};
use laocoon_netlist::{DesignMetrics, FileKind, Library, Netlist, ReadOptions, stem};
use laocoon_report::Report;
use laocoon_report::designs::{DesignFeatures, MeasuredDesign};
use laocoon_synthesis::{needs_synthesis, synthesise};
use rayon::prelude::*;

use crate::error::{About, Refusal, Result};
use crate::options::options;
use crate::outputs::Claim;
use crate::reading::designs::{DesignOptions, expand_folders};
use crate::run::Run;

options! {
    /// The area and power of designs.
    pub struct DesignFeatureOptions {
        /// The clock period that power is stated for.
        period_ns: f64 = Conditions::default().period_ns,
        /// Changes per cycle on each data input.
        toggle_rate: f64 = Conditions::default().toggle_rate,
        /// Give every net that rate, without simulating.
        uniform_activity: bool = false,
        /// Read all the files as one design [default: a design for each].
        one_design: bool = false,
        /// Label every design, as `clean` or `trojan`, for `train`.
        label: Option<String> = None,
    }
    with { designs: DesignOptions }
}

impl DesignFeatureOptions {
    fn is_one_design(&self) -> bool {
        self.one_design || self.designs.has_list()
    }
}

pub(super) fn design_features(
    paths: &[PathBuf],
    options: &DesignFeatureOptions,
    output: Option<&Claim>,
    run: &Run,
) -> Result<DesignFeatures> {
    // A folder stands for its designs if there is a library to measure them with, and otherwise for its reports.
    let files = if options.designs.lib.is_empty() {
        expand_folders(paths, &[FileKind::SynthesisReport], Refusal::NoReportInFolder)?
    } else if options.is_one_design() {
        paths.to_vec()
    } else {
        expand_folders(paths, &[FileKind::Verilog, FileKind::Vhdl], Refusal::NoNetlistInFolder)?
    };
    run.will_read(&files)?;
    let reports = files.iter().filter(|file| FileKind::of(file) == Some(FileKind::SynthesisReport)).count();
    let table = if reports == 0 {
        of_designs(&files, options, run)?
    } else if reports == files.len() {
        DesignFeatures::reported(DesignMetrics::from_reports(&files)?)
    } else {
        return Err(Refusal::NetlistsWithReports.into());
    };
    let table = table.labelled(options.label.clone());
    if let Some(output) = output {
        run.write_and_say(output, |file| table.csv().write_csv(file))?;
    }
    Ok(table)
}

fn of_designs(files: &[PathBuf], options: &DesignFeatureOptions, run: &Run) -> Result<DesignFeatures> {
    let conditions = Conditions {
        period_ns: options.period_ns,
        toggle_rate: options.toggle_rate,
        uniform: options.uniform_activity,
        seed: run.seed,
    };
    let reading = run.read(options.designs.for_reader(Some(&run.session.caller)))?;
    let reading = ReadOptions { obeys_case_pragmas: true, ..reading };
    let designs = if options.is_one_design() { vec![files] } else { files.chunks(1).collect() };
    let progress = run.progress("Designs");
    let done = AtomicUsize::new(0);
    // Variants of a design share their module's name, so rows go by their files.
    let stems_differ = files.iter().map(|file| stem(file)).all_unique();
    let row = |&design: &&[PathBuf]| -> Result<MeasuredDesign> {
        let netlist = run.read(Netlist::read(design, &reading))?;
        let subject = design.iter().chain(&options.designs.file_list).map(|path| path.display()).take(1).join("");
        let mut measured = measure(&netlist, &reading.libraries, &conditions).about(&subject)?;
        if let [file] = design
            && !file.is_dir()
        {
            measured.metrics.design = if stems_differ { stem(file) } else { file.display().to_string() };
        }
        if measured.synthesised {
            // Text that could not be built, such as a missing table, would have changed the figures.
            run.pass_on(netlist.unexamined());
        }
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, designs.len());
        Ok(measured)
    };
    let measured: Vec<_> = designs.par_iter().map(row).collect();
    Ok(DesignFeatures::measured(measured.into_iter().try_collect()?, conditions))
}

fn measure(netlist: &Netlist, libraries: &[Library], conditions: &Conditions) -> Result<MeasuredDesign> {
    let synthesised = !libraries.is_empty() && needs_synthesis(netlist);
    let netlist = if synthesised { &synthesise(netlist, libraries)? } else { netlist };
    Ok(MeasuredDesign { metrics: area_and_power(netlist, conditions)?, synthesised })
}
