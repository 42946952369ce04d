//! `features`, for netlists and synthesis reports.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, bail};
use itertools::Itertools;
use laocoon_logic::{Conditions, area_and_power};
use laocoon_netlist::{DesignMetrics, FileKind, Netlist, files_in};
use laocoon_report::Report;
use laocoon_report::designs::DesignFeatures;
use rayon::prelude::*;

use super::reading::{DesignFlags, stem};
use crate::output::Output;
use crate::outputs::Claim;
use crate::shared::Shared;

#[derive(clap::Args)]
#[command(next_help_heading = "Area and power of designs")]
#[group(id = "DesignFeatureFlags")]
pub struct FeatureFlags {
    /// The clock period that power is stated for
    #[arg(long, value_name = "NS", default_value_t = Conditions::default().period_ns)]
    period_ns: f64,
    /// Changes per cycle on each data input
    #[arg(long, value_name = "RATE", default_value_t = Conditions::default().toggle_rate)]
    toggle_rate: f64,
    /// Give every net that rate, without simulating
    #[arg(long)]
    uniform_activity: bool,
    /// Read all the files as one design [default: a design for each]
    #[arg(long)]
    one_design: bool,
    /// Label every design, as `clean` or `trojan`, for `train`
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    #[command(flatten)]
    design: DesignFlags,
}

pub fn features(
    paths: &[PathBuf],
    flags: &FeatureFlags,
    output: Option<&Claim>,
    shared: &Shared,
) -> anyhow::Result<Output> {
    let files = expand(paths, !flags.design.libraries.is_empty())?;
    files.iter().for_each(|file| laocoon_core::inputs::note(file));
    shared.outputs.check()?;
    let table = match files.iter().map(|file| FileKind::of(file) == Some(FileKind::SynthesisReport)).all_equal_value() {
        Ok(true) => of_reports(&files)?,
        Ok(false) => of_netlists(&files, flags, shared)?,
        Err(_) => bail!("give either netlists or synthesis reports: their power figures do not belong in one table"),
    };
    let table = table.labelled(flags.label.clone());
    if let Some(path) = output {
        shared.outputs.write(path, |file| table.csv().write_csv(file))?;
        shared.announce(format!("Wrote {}", path.path().display()));
    }
    Ok(Output::new(table))
}

/// A folder stands for its netlists if there is a library to measure them with, and otherwise for its reports.
fn expand(paths: &[PathBuf], has_library: bool) -> anyhow::Result<Vec<PathBuf>> {
    let wanted = if has_library { FileKind::Verilog } else { FileKind::SynthesisReport };
    let files_of = |path: &PathBuf| {
        if !path.is_dir() {
            return Ok(vec![path.clone()]);
        }
        let files = files_in(path, wanted).with_context(|| path.display().to_string())?;
        match (files.is_empty(), has_library) {
            (true, true) => bail!("{}: no netlist in this folder", path.display()),
            (true, false) => bail!(
                "{}: no synthesis report in this folder; for netlists, give their Liberty file with --lib",
                path.display()
            ),
            (false, _) => Ok(files),
        }
    };
    paths.iter().map(files_of).flatten_ok().collect()
}

pub fn of_reports(files: &[PathBuf]) -> anyhow::Result<DesignFeatures> {
    Ok(DesignFeatures::new(DesignMetrics::from_reports(files)?, None))
}

fn of_netlists(files: &[PathBuf], flags: &FeatureFlags, shared: &Shared) -> anyhow::Result<DesignFeatures> {
    let conditions = Conditions {
        period_ns: flags.period_ns,
        toggle_rate: flags.toggle_rate,
        uniform: flags.uniform_activity,
        seed: shared.seed,
    };
    let (options, progress, done) = (flags.design.options()?, shared.progress("Designs"), AtomicUsize::new(0));
    // Variants of a design share their module's name, so rows go by their files.
    let stems_differ = files.iter().map(|file| stem(file)).all_unique();
    let measure = |design: &[PathBuf]| -> anyhow::Result<DesignMetrics> {
        let figures = area_and_power(&Netlist::read(design, &options)?, &conditions)
            .with_context(|| design[0].display().to_string())?;
        progress(done.fetch_add(design.len(), Ordering::Relaxed) + design.len(), files.len());
        Ok(match design {
            [file] => {
                DesignMetrics { design: if stems_differ { stem(file) } else { file.display().to_string() }, ..figures }
            }
            _ => figures,
        })
    };
    let measured: Vec<_> = files.par_chunks(if flags.one_design { files.len() } else { 1 }).map(measure).collect();
    Ok(DesignFeatures::new(measured.into_iter().try_collect()?, Some(conditions)))
}
