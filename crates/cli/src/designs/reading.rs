//! The flags of every command that reads a design.

use std::path::{Path, PathBuf};

use anyhow::bail;
pub use laocoon_netlist::stem;
use laocoon_netlist::{FileKind, Library, Netlist, ReadOptions, files_in};

#[derive(Clone, clap::Args, serde::Serialize, serde::Deserialize)]
#[command(next_help_heading = "Reading designs")]
pub struct DesignFlags {
    /// A Liberty file, or a .cells description; may be repeated
    #[arg(long = "lib", value_name = "FILE")]
    pub libraries: Vec<PathBuf>,
    /// The top module, where several could be
    #[arg(long, value_name = "MODULE")]
    top: Option<String>,
    /// Read cells of unknown function as boxes
    #[arg(long)]
    opaque: bool,
}

impl DesignFlags {
    pub fn options(&self) -> anyhow::Result<ReadOptions> {
        let libraries = self.libraries.iter().map(|path| Library::read(path)).collect::<Result<_, _>>()?;
        Ok(ReadOptions { libraries, top: self.top.clone(), opaque: self.opaque, ..ReadOptions::default() })
    }

    /// The files as one design.
    pub fn read(&self, paths: &[PathBuf]) -> anyhow::Result<Netlist> {
        if let Some(folder) = paths.iter().find(|path| path.is_dir()) {
            bail!("{}: this is a folder; name the files of one design", folder.display());
        }
        Ok(Netlist::read(paths, &self.options()?)?)
    }
}

/// Whether these inputs are netlists, libraries or synthesis reports, or folders that hold netlists or reports.
pub fn recognises(paths: &[PathBuf]) -> bool {
    let holds = |folder: &Path, kind| files_in(folder, kind).is_ok_and(|files| !files.is_empty());
    let holds_designs = |folder: &Path| holds(folder, FileKind::Verilog) || holds(folder, FileKind::SynthesisReport);
    paths.iter().any(|path| if path.is_dir() { holds_designs(path) } else { FileKind::of(path).is_some() })
}
