//! Reads the JSON that Yosys writes, at any stage from `proc` to a mapped netlist.

mod cells;
pub(crate) mod json;
mod memories;
mod module;
mod operators;
mod registers;
mod spans;
mod sums;

use std::path::PathBuf;

use foldhash::HashMap;

pub(crate) use self::cells::BuiltIn;
use self::module::{Context, ModuleReader};
pub(crate) use self::spans::Spans;
use super::{Delivered, Design, DesignError, Level, Problem, find_top};
use crate::limits;

impl Design {
    /// Reads the top module and all below it. `file` gives the user's path for a file that a `src` attribute names;
    /// places in other files are dropped.
    pub fn from_yosys_json(json: &[u8], file: impl Fn(&str) -> Option<PathBuf>) -> Result<Self, DesignError> {
        Ok(read(json, None, &file)?.design)
    }
}

pub(crate) fn read(
    json: &[u8],
    top: Option<&str>,
    file: &dyn Fn(&str) -> Option<PathBuf>,
) -> Result<Delivered, DesignError> {
    let parsed: json::File = serde_json::from_slice(json)
        .map_err(|error| Problem::Syntax(format!("this is not a netlist in Yosys's JSON: {error}")))?;
    convert(&parsed, json.len(), top, file)
}

/// For the readers of other formats too, which lay out what they read as Yosys would.
pub(crate) fn convert(
    parsed: &json::File,
    source_bytes: usize,
    top: Option<&str>,
    file: &dyn Fn(&str) -> Option<PathBuf>,
) -> Result<Delivered, DesignError> {
    let declared: HashMap<&str, &json::Module> = parsed.modules.iter().collect();
    let delivered: Vec<_> = parsed.modules.iter().filter(|(_, module)| !module.is_box()).collect();
    let instantiated = delivered.iter().flat_map(|(_, module)| module.cells.iter()).map(|(_, cell)| &*cell.kind.0);
    let marked = delivered.iter().map(|(name, module)| (*name, json::is_set(&module.attributes.top)));
    let top = find_top(marked, instantiated, top)?;
    let mut context = Context {
        declared,
        delivered: delivered.iter().map(|(name, _)| *name).collect(),
        used: vec![top],
        indices: HashMap::from_iter([(top, 0)]),
        spans: Spans::new(file),
        bits_left: limits::expansion(source_bytes),
    };
    let mut modules = Vec::new();
    while modules.len() < context.used.len() {
        modules.push(ModuleReader::read(&mut context, modules.len())?);
    }
    let unused = delivered.iter().filter(|(name, _)| !context.indices.contains_key(name));
    let unused = unused.map(|(name, _)| (*name).to_owned()).collect();
    let mut cells = context.used.iter().flat_map(|name| context.declared[name].cells.iter());
    let level = if cells.any(|(_, cell)| is_word_level(cell)) { Level::Rtl } else { Level::Gates };
    Ok(Delivered { design: Design { modules, top: 0, files: context.spans.files }, level, unused })
}

/// Tells the design's own files from the templates that Yosys maps it with, and keeps their names as they are.
pub(crate) fn design_file(name: &str) -> Option<PathBuf> {
    let is_template = name.starts_with("+/") || name.contains("/share/");
    if is_template { None } else { Some(name.into()) }
}

/// Whether a cell is an operator on words, which a mapped netlist has none of.
fn is_word_level(cell: &json::Cell) -> bool {
    let kind = &*cell.kind.0;
    let is_mapped =
        ["$_", "$paramod", "$lut", "$sop", "$scopeinfo", "$spec"].iter().any(|start| kind.starts_with(start));
    kind.starts_with('$') && !is_mapped
}
