use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use laocoon_insert::kinds_in;
use laocoon_netlist::{FileKind, Netlist, ReadOptions, files_in, stem};
use laocoon_report::designs::ScanTraining;
use laocoon_scan::training::{LabelledDesign, by_kind, train};
use rayon::prelude::*;

use crate::error::{About, Result};
use crate::options::options;
use crate::outcome::Outcome;
use crate::reading::designs::DesignOptions;
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`train_scan`].
    pub struct TrainScanOptions {
        /// The model file to write.
        output: Option<PathBuf> = None,
        /// Also measure each kind of Trojan that `insert` named in a file, when it is left out of training.
        by_kind: bool = false,
    }
    with { designs: DesignOptions }
}

impl Outcome for ScanTraining {}

/// Fits a model for [`scan`](crate::scan) to the netlists under these folders.
///
/// Each `NAME.v` has a `NAME.labels`. Those in folders of one name share a host.
pub fn train_scan(folders: &[PathBuf], options: &TrainScanOptions, session: &Session) -> Result<ScanTraining> {
    let run = Run::begin_on(folders, session)?;
    let output = run.claim(&options.output)?;
    let designs: Vec<_> = folders.iter().map(|folder| designs_under(folder)).flatten_ok().try_collect()?;
    run.will_read(&designs.iter().flat_map(|design| [design.clone(), labels_of(design)]).collect_vec())?;
    let reading = run.read(options.designs.for_reader(Some(&run.session.caller)))?;
    let progress = run.progress("Designs");
    let done = AtomicUsize::new(0);
    let read = |path: &PathBuf| {
        let example = labelled_design(path, &reading, run.seed);
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, designs.len());
        example
    };
    // Collected first, so that the error reported is the first design's at any thread count.
    let examples: Vec<_> = designs.par_iter().map(read).collect();
    let examples = run.read(examples.into_iter().collect::<Result<Vec<_>>>())?;
    drop(progress);
    let trained = train(&examples, run.seed)?;
    if let Some(output) = &output {
        run.outputs.write(output, |file| file.write_all(trained.model.to_json().as_bytes()))?;
    }
    let kinds = if options.by_kind { by_kind(&examples, &trained, run.seed)? } else { Vec::new() };
    run.finish(ScanTraining { file: options.output.clone().unwrap_or_default(), trained, kinds })
}

/// Links to folders are not followed, so no loop can be.
fn designs_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let cannot = format!("cannot read the folder {}", folder.display());
    let mut designs = files_in(folder, FileKind::Verilog).about(&cannot)?;
    for entry in folder.read_dir().about(&cannot)?.flatten().sorted_by_key(|entry| entry.file_name()) {
        if entry.file_type().about(&cannot)?.is_dir() {
            designs.extend(designs_under(&entry.path())?);
        }
    }
    Ok(designs)
}

fn labels_of(design: &Path) -> PathBuf {
    design.with_file_name(format!("{}.labels", stem(design)))
}

fn labelled_design(path: &Path, reading: &ReadOptions, seed: u64) -> Result<LabelledDesign> {
    let netlist = Netlist::read(&[path], reading)?;
    let labels = labels_of(path);
    let text = std::fs::read_to_string(&labels)
        .about(format!("cannot read {}; that of a clean design says NO_TROJAN", labels.display()))?;
    let trojan = laocoon_netlist::labels::read(&netlist, &text).about(labels.display())?;
    let host = std::path::absolute(path)?.parent().and_then(Path::file_name).map(|name| name.to_string_lossy().into());
    let kinds = if trojan.is_empty() { Vec::new() } else { kinds_in(&stem(path)) };
    Ok(LabelledDesign::new(&netlist, &trojan, host.unwrap_or_default(), seed).of_kinds(kinds))
}
