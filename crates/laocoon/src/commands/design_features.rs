//! `features`, for netlists and synthesis reports.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_logic::{Conditions, area_and_power};
use laocoon_netlist::{DesignMetrics, FileKind, Netlist, stem};
use laocoon_report::Report;
use laocoon_report::designs::DesignFeatures;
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

pub(super) fn design_features(
    paths: &[PathBuf],
    options: &DesignFeatureOptions,
    output: Option<&Claim>,
    run: &Run,
) -> Result<DesignFeatures> {
    // A folder stands for its netlists if there is a library to measure them with, and otherwise for its reports.
    let files = if options.designs.lib.is_empty() {
        expand_folders(paths, &[FileKind::SynthesisReport], Refusal::NoReportInFolder)?
    } else {
        expand_folders(paths, &[FileKind::Verilog], Refusal::NoNetlistInFolder)?
    };
    run.will_read(&files)?;
    let reports = files.iter().filter(|file| FileKind::of(file) == Some(FileKind::SynthesisReport)).count();
    let table = if reports == 0 {
        of_netlists(&files, options, run)?
    } else if reports == files.len() {
        DesignFeatures::new(DesignMetrics::from_reports(&files)?, None)
    } else {
        return Err(Refusal::NetlistsWithReports.into());
    };
    let table = table.labelled(options.label.clone());
    if let Some(output) = output {
        run.write_and_say(output, |file| table.csv().write_csv(file))?;
    }
    Ok(table)
}

fn of_netlists(files: &[PathBuf], options: &DesignFeatureOptions, run: &Run) -> Result<DesignFeatures> {
    let conditions = Conditions {
        period_ns: options.period_ns,
        toggle_rate: options.toggle_rate,
        uniform: options.uniform_activity,
        seed: run.seed,
    };
    let reading = run.read(options.designs.for_reader(Some(&run.session.caller)))?;
    let progress = run.progress("Designs");
    let done = AtomicUsize::new(0);
    // Variants of a design share their module's name, so rows go by their files.
    let stems_differ = files.iter().map(|file| stem(file)).all_unique();
    let measure = |design: &[PathBuf]| -> Result<DesignMetrics> {
        let figures = area_and_power(&Netlist::read(design, &reading)?, &conditions).about(design[0].display())?;
        progress(done.fetch_add(design.len(), Ordering::Relaxed) + design.len(), files.len());
        Ok(match design {
            [file] => {
                DesignMetrics { design: if stems_differ { stem(file) } else { file.display().to_string() }, ..figures }
            }
            _ => figures,
        })
    };
    let measured: Vec<_> = files.par_chunks(if options.one_design { files.len() } else { 1 }).map(measure).collect();
    Ok(DesignFeatures::new(measured.into_iter().try_collect()?, Some(conditions)))
}
