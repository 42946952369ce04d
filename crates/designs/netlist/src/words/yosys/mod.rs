//! Reads the JSON that Yosys writes, at any stage from `proc` to a mapped netlist.

mod json;
mod memories;
mod module;
mod operators;
mod registers;
mod spans;
mod sums;

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_core::Setting;

use self::module::{Context, ModuleReader};
use self::spans::Spans;
use super::{Design, DesignError, Problem};
use crate::limits;
use crate::source::excerpt;

impl Design {
    /// Reads the top module and all below it. `file` gives the user's path for a file that a `src` attribute names;
    /// places in other files are dropped.
    pub fn from_yosys_json(json: &[u8], file: impl Fn(&str) -> Option<PathBuf>) -> Result<Self, DesignError> {
        Ok(read(json, None, &file)?.0)
    }
}

/// Also returns the modules that the top one does not use.
pub(crate) fn read(
    json: &[u8],
    top: Option<&str>,
    file: &dyn Fn(&str) -> Option<PathBuf>,
) -> Result<(Design, Vec<String>), DesignError> {
    let parsed: json::File = serde_json::from_slice(json)
        .map_err(|error| Problem::Syntax(format!("this is not a netlist in Yosys's JSON: {error}")))?;
    let declared: HashMap<&str, &json::Module> = parsed.modules.iter().collect();
    let delivered: Vec<_> = parsed.modules.iter().filter(|(_, module)| !module.is_box()).collect();
    let top = find_top(&delivered, top)?;
    let mut context = Context {
        declared,
        used: vec![top],
        indices: HashMap::from_iter([(top, 0)]),
        spans: Spans::new(file),
        bits_left: limits::expansion(json.len()),
    };
    let mut modules = Vec::new();
    while modules.len() < context.used.len() {
        modules.push(ModuleReader::read(&mut context, modules.len())?);
    }
    let unused = delivered.iter().filter(|(name, _)| !context.indices.contains_key(name));
    let unused = unused.map(|(name, _)| (*name).to_owned()).collect();
    Ok((Design { modules, top: 0, files: context.spans.files }, unused))
}

fn find_top<'a>(modules: &[(&'a str, &json::Module)], wanted: Option<&str>) -> Result<&'a str, Problem> {
    if let Some(wanted) = wanted {
        let found = modules.iter().map(|(name, _)| *name).find(|&name| name == wanted);
        return found.ok_or_else(|| Problem::Syntax(format!("there is no module `{}`", excerpt(wanted))));
    }
    let instantiated: HashSet<&str> =
        modules.iter().flat_map(|(_, module)| module.cells.iter()).map(|(_, cell)| &*cell.kind.0).collect();
    let mut roots: Vec<_> = modules.iter().filter(|(name, _)| !instantiated.contains(name)).collect();
    if roots.iter().any(|(_, module)| json::is_set(&module.attributes.top)) {
        roots.retain(|(_, module)| json::is_set(&module.attributes.top));
    }
    match roots[..] {
        [&(name, _)] => Ok(name),
        [] => Err(Problem::Syntax("no module could be the top one".into())),
        _ => {
            let names = roots.iter().take(5).map(|(name, _)| format!("`{}`", excerpt(name))).join(", ");
            Err(Problem::Syntax(format!(
                "several modules could be the top one ({names}); choose with {}",
                Setting("top")
            )))
        }
    }
}
