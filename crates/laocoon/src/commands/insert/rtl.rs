//! `insert` on RTL: a copy of the design's sources for each Trojan, with its labels.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use laocoon_core::Setting;
use laocoon_insert::rtl::{RtlFacts, RtlHost, RtlSettings, RtlTrojan, included_files};
use laocoon_netlist::words::Design;
use laocoon_netlist::{ReadError, read_text};
use laocoon_report::designs::{RtlInserted, RtlInsertion};
use serde::Serialize;

use super::kind::TrojanKind;
use super::request::{InsertOptions, each_seed};
use crate::error::{About, Refusal, Result, require};
use crate::run::Run;

const COMPILED: [&str; 4] = ["v", "sv", "vhd", "vhdl"];

/// What `design.json` holds.
#[derive(Serialize)]
struct Labels<'a> {
    top: &'a str,
    files: Vec<&'a Path>,
    secret: [&'a str; 0],
    /// The first and last line of each stretch, by file.
    trojan: BTreeMap<&'a Path, Vec<[u32; 2]>>,
    #[serde(flatten)]
    facts: &'a RtlFacts,
}

/// The clean design's files.
struct Sources<'a> {
    paths: &'a [PathBuf],
    texts: &'a [String],
    /// Whether each is given to a compiler, and is not a header or a memory's image.
    is_compiled: Vec<bool>,
}

impl<'a> Sources<'a> {
    fn new(paths: &'a [PathBuf], texts: &'a [String]) -> Self {
        let included: Vec<&str> = texts.iter().flat_map(|text| included_files(text)).collect();
        let is_compiled = |path: &PathBuf| {
            COMPILED.iter().any(|extension| path.extension() == Some(extension.as_ref()))
                && !included.iter().any(|name| path.file_name() == Path::new(name).file_name())
        };
        Self { paths, texts, is_compiled: paths.iter().map(is_compiled).collect() }
    }

    /// Each file's path from the deepest folder that holds them all.
    fn relative_paths(&self) -> Result<Vec<PathBuf>> {
        let real: Vec<PathBuf> = self.paths.iter().map(|path| real_folder(path).about(path.display())).try_collect()?;
        let holds_all = |folder: &&Path| real.iter().all(|path| path.starts_with(folder));
        let depth = real[0].ancestors().skip(1).find(holds_all).map_or(0, |folder| folder.components().count());
        Ok(real.iter().map(|path| path.components().skip(depth).collect()).collect())
    }

    /// Writes the files under `names` in a folder, and their labels beside them.
    fn write(&self, trojan: &RtlTrojan, top: &str, names: &[PathBuf], labels: &Path, run: &Run) -> Result<()> {
        let folder = labels.parent().unwrap_or(Path::new(""));
        let mut lines = BTreeMap::new();
        for (index, (file, name)) in trojan.files.iter().zip(names).enumerate() {
            let path = folder.join(name);
            run.outputs.allow_folder(path.parent().unwrap_or(folder))?;
            let claim = run.outputs.claim(&path)?;
            if file.text == self.texts[index] {
                let bytes = std::fs::read(&self.paths[index]).about(self.paths[index].display())?;
                run.outputs.write(&claim, |out| out.write_all(&bytes))?;
            } else {
                run.outputs.write(&claim, |out| out.write_all(file.text.as_bytes()))?;
                lines.insert(name.as_path(), file.lines.iter().map(|lines| [*lines.start(), *lines.end()]).collect());
            }
        }
        let files = names.iter().zip(&self.is_compiled).filter(|(_, is_compiled)| **is_compiled);
        let files = files.map(|(name, _)| name.as_path()).collect();
        let contents = Labels { top, files, secret: [], trojan: lines, facts: &trojan.facts };
        let claim = run.outputs.claim(labels)?;
        Ok(run.outputs.write(&claim, |out| writeln!(out, "{}", serde_json::to_string_pretty(&contents)?))?)
    }
}

/// The path with its folder resolved. The name stays, as an `include` may spell that of a link.
fn real_folder(path: &Path) -> std::io::Result<PathBuf> {
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new(""))).canonicalize()?;
    Ok(folder.join(path.file_name().unwrap_or_default()))
}

pub(super) fn insert(
    design: &Design,
    warnings: Vec<String>,
    name: &str,
    options: &InsertOptions,
    run: &Run,
) -> Result<RtlInsertion> {
    let InsertOptions { size, rarity, payload_size, .. } = options;
    for (option, is_given) in
        [("size", size.is_some()), ("rarity", rarity.is_some()), ("payload_size", payload_size.is_some())]
    {
        require(!is_given, Refusal::OptionIsForGates(Setting(option)))?;
    }
    let trigger = options.trigger.map(TrojanKind::in_rtl).transpose()?;
    let payload = options.payload.map(TrojanKind::in_rtl).transpose()?;
    require(design.files.len() == 1 || !options.is_one_file(), Refusal::SeveralSourcesInOneFile)?;

    let texts: Vec<String> = design.files.iter().map(|path| read_text(path)).try_collect::<_, _, ReadError>()?;
    let sources = Sources::new(&design.files, &texts);
    let one_name = options.output.file_name().unwrap_or_default();
    let names = if options.is_one_file() { vec![one_name.into()] } else { sources.relative_paths()? };
    let host = RtlHost::new(design, &texts.iter().map(String::as_str).collect_vec())?;
    let top = &design.modules[design.top].name;
    let designs = each_seed(options.count, run, |seed| {
        let trojan = host.insert(&RtlSettings { trigger, payload, seed })?;
        let output = &options.output;
        let folder = output.join(format!("{name}-{}-{}-{seed}", trojan.facts.trigger, trojan.facts.payload));
        let design = if options.is_one_file() { output.clone() } else { folder };
        let labels = if options.is_one_file() { design.with_extension("json") } else { design.join("design.json") };
        sources.write(&trojan, top, &names, &labels, run)?;
        let lines = trojan.files.iter().flat_map(|file| &file.lines).map(|lines| lines.clone().count()).sum();
        Ok(RtlInserted { design, labels, lines, facts: trojan.facts })
    })?;
    Ok(RtlInsertion { host: top.clone(), designs, warnings })
}
