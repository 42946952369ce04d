//! The Verilog reader: directives, then modules, then a template for each module, then one flat netlist.

mod bits;
mod cells;
mod elaborate;
mod flatten;
mod hierarchy;
mod lexer;
mod parse;
mod parse_expression;
mod preprocess;
mod syntax;
mod template;
mod yosys;

use std::path::PathBuf;

use cells::CellTable;
use hierarchy::Hierarchy;
pub(crate) use lexer::in_name;
use parse::LineOrigin;
use preprocess::Preprocessor;
use syntax::Symbols;
use template::Template;

use crate::netlist::{Netlist, Unflattened};
use crate::read::ReadOptions;
use crate::source::{Fault, Line, ReadError, SourceMap};

/// Reads the texts as one design. Behavioural ones go through Yosys, which reads the files again by their paths.
pub(crate) fn read(files: Vec<(PathBuf, String)>, options: &ReadOptions) -> Result<Netlist, ReadError> {
    let paths: Vec<_> = files.iter().map(|(path, _)| path.clone()).collect();
    let mut preprocessor = Preprocessor::default();
    let texts: Vec<_> = files.into_iter().map(|(path, text)| preprocessor.file(&path, text)).collect();
    let (sources, mut top) = (preprocessor.sources, options.top.clone());
    let texts = texts.into_iter().collect::<Result<Vec<_>, _>>();
    match texts.and_then(|texts| structural(&texts, &sources, None, options, &mut top)) {
        Err(fault) if fault.behavioural => {
            let synthesised = yosys::synthesise(&paths, top.as_deref(), options).map_err(|failure| {
                sources
                    .error(Fault::new(fault.line, format!("{} makes this design behavioural, {failure}", fault.cause)))
            })?;
            let origin = |attributes: &str| yosys::source_line(attributes, &sources);
            let mut netlist = structural(&[(synthesised, 0)], &sources, Some(&origin), options, &mut top)
                .map_err(|fault| sources.error(fault))?;
            netlist.notes.push("the design is behavioural; its gates are those that Yosys made of it".into());
            Ok(netlist)
        }
        read => read.map_err(|fault| sources.error(fault)),
    }
}

/// Leaves the top module's name in `top` as soon as it is known.
fn structural(
    texts: &[(String, Line)],
    sources: &SourceMap,
    origin: Option<LineOrigin>,
    options: &ReadOptions,
    top: &mut Option<String>,
) -> Result<Netlist, Fault> {
    let (mut symbols, mut modules) = (Symbols::default(), Vec::new());
    for (text, first_line) in texts {
        modules.extend(parse::modules(text, *first_line, &mut symbols, origin)?);
    }
    let hierarchy = Hierarchy::new(modules, &symbols, sources)?;
    let top_index = hierarchy.top(top.as_deref(), options)?;
    let top_module = &hierarchy.modules[top_index];
    *top = Some(top_module.name.to_owned());
    let needed = hierarchy.needed_by(top_index)?;

    let mended =
        needed.iter().flat_map(|&index| &hierarchy.modules[index].mended).filter_map(|&line| sources.locate(line));
    let mended = mended.map(|place| format!("{place}: a name runs into a one-bit constant; read as the constant"));
    let netlist = Netlist {
        sources: sources.clone(),
        notes: hierarchy.unused(&needed).into_iter().chain(mended).collect(),
        has_unknowns: needed.iter().any(|&index| hierarchy.modules[index].has_unknowns),
        ..Netlist::new(top_module.name)
    };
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
