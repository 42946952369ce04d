use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Context;
use itertools::Itertools;
use laocoon_insert::kinds_in;
use laocoon_netlist::{FileKind, Netlist, files_in};
use laocoon_report::designs::ScanTraining;
use laocoon_scan::training::{LabelledDesign, by_kind, train};
use rayon::prelude::*;

use super::reading::{DesignFlags, stem};
use crate::output::Output;
use crate::shared::Shared;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon train scan designs/ --output ours.model")]
pub struct Args {
    /// Folders of netlists, searched through. Each NAME.v has a NAME.labels; those in folders of one name share a host
    #[arg(value_name = "FOLDER", required = true)]
    folders: Vec<PathBuf>,
    /// The model file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Also measure each kind of Trojan that `insert` named in a file, when it is left out of training
    #[arg(long)]
    by_kind: bool,
    #[command(flatten)]
    design: DesignFlags,
}

/// Links to folders are not followed, so no loop can be.
fn designs_under(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let cannot = || format!("cannot read the folder {}", folder.display());
    let mut designs = files_in(folder, FileKind::Verilog).with_context(cannot)?;
    for entry in folder.read_dir().with_context(cannot)?.flatten().sorted_by_key(|entry| entry.file_name()) {
        if entry.file_type().with_context(cannot)?.is_dir() {
            designs.extend(designs_under(&entry.path())?);
        }
    }
    Ok(designs)
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let designs: Vec<_> = self.folders.iter().map(|folder| designs_under(folder)).flatten_ok().try_collect()?;
        let output = shared.outputs.claim(&self.output)?;
        let (options, progress, done) = (self.design.options()?, shared.progress("Designs"), AtomicUsize::new(0));
        let read_design = |path: &PathBuf| -> anyhow::Result<LabelledDesign> {
            let (name, netlist) = (stem(path), Netlist::read(&[path], &options)?);
            let labels = path.with_file_name(format!("{name}.labels"));
            laocoon_core::inputs::note(&labels);
            let text = std::fs::read_to_string(&labels)
                .with_context(|| format!("cannot read {}; that of a clean design says NO_TROJAN", labels.display()))?;
            let trojan =
                laocoon_netlist::labels::read(&netlist, &text).with_context(|| labels.display().to_string())?;
            let folder =
                std::path::absolute(path)?.parent().and_then(Path::file_name).map(|name| name.to_string_lossy().into());
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, designs.len());
            let kinds = if trojan.is_empty() { Vec::new() } else { kinds_in(&name) };
            Ok(LabelledDesign::new(&netlist, &trojan, folder.unwrap_or_default(), shared.seed).of_kinds(kinds))
        };
        let labelled: Vec<_> = designs.par_iter().map(read_design).collect::<Vec<_>>().into_iter().try_collect()?;
        drop(progress);
        shared.outputs.check()?;
        let trained = train(&labelled, shared.seed)?;
        shared.outputs.write(&output, |file| file.write_all(trained.model.to_json().as_bytes()))?;
        let kinds = if self.by_kind { by_kind(&labelled, &trained, shared.seed)? } else { Vec::new() };
        Ok(Output::new(ScanTraining { file: self.output, trained, kinds }))
    }
}
