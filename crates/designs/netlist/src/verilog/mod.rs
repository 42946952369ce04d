//! The reader of structural Verilog: modules, then a template for each module, then one flat netlist.
//!
//! The lexer and the preprocessor serve RTL too.

mod bits;
mod cells;
mod elaborate;
mod flatten;
mod hierarchy;
pub(crate) mod lexer;
mod lift;
mod parameters;
mod parse;
mod parse_expression;
pub(crate) mod preprocess;
mod syntax;
mod template;

use cells::CellTable;
use hierarchy::Hierarchy;
pub(crate) use lexer::in_name;
pub(crate) use parse::strength;
use syntax::Symbols;
use template::Template;

use crate::netlist::{Netlist, Unflattened};
use crate::notes::{Note, Obstacle};
use crate::options::ReadOptions;
use crate::source::{Cause, Fault, Line, SourceMap};

pub(crate) enum Refusal {
    /// The text is not a structural netlist with a plain top module. It may be RTL.
    Unparsed(Fault),
    /// It is one, and it is wrong.
    Wrong(Fault),
}

impl Refusal {
    fn of_syntax(fault: Fault) -> Self {
        if matches!(*fault.cause, Cause::Limit(_)) { Self::Wrong(fault) } else { Self::Unparsed(fault) }
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        if fault.is_behavioural() { Self::Unparsed(fault) } else { Self::Wrong(fault) }
    }
}

/// Reads preprocessed texts, each with the number of its first line, as one design.
pub(crate) fn structural(
    texts: &[(&str, Line)],
    top: Option<&str>,
    sources: &SourceMap,
    options: &ReadOptions,
) -> Result<Netlist, Refusal> {
    let mut symbols = Symbols::default();
    let mut modules = Vec::new();
    for &(text, first_line) in texts {
        modules.extend(parse::modules(text, first_line, &mut symbols).map_err(Refusal::of_syntax)?);
    }
    let hierarchy = Hierarchy::new(modules, &symbols, sources)?;
    let top_index = hierarchy.top(top).ok_or_else(|| Refusal::Unparsed(Fault::new(0, "no module is the top one")))?;
    let top_module = &hierarchy.modules[top_index];
    let needed = hierarchy.needed_by(top_index)?;

    let mut netlist = Netlist { sources: sources.clone(), ..Netlist::new(top_module.name) };
    let unused = hierarchy.unused(&needed);
    if !unused.is_empty() {
        netlist.notes.push(Note::UnusedModules { modules: unused });
    }
    for module in needed.iter().map(|&index| &hierarchy.modules[index]) {
        netlist.has_unknowns |= module.has_unknowns;
        let mended = module.mended.iter().filter_map(|&line| sources.locate(line));
        netlist.notes.extend(mended.map(|location| Note::MendedConstant { location }));
        netlist.unexamined.extend(Obstacle::DriveStrength.on(module.strengths.iter().copied(), sources));
    }
    let mut cells = CellTable::new(netlist, &symbols, options, texts.iter().map(|(text, _)| text.len()).sum());
    let mut templates: Vec<_> = hierarchy.modules.iter().map(|_| Template::default()).collect();
    for index in needed {
        templates[index] = elaborate::template(&hierarchy.modules[index], &hierarchy, &templates, &mut cells)?;
    }
    let unflattened =
        Unflattened { references: top_module.mentions.len() as u64, ..templates[top_index].size.unflattened };
    let port_names: Vec<_> = top_module.ports.iter().map(|(name, _)| *name).collect();
    drop(hierarchy);
    let netlist = flatten::flatten(&templates, top_index, port_names.into_iter(), cells)?;
    Ok(Netlist { unflattened: Some(unflattened), ..netlist })
}
