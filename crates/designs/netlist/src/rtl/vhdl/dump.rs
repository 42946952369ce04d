//! GHDL's netlist, as `--out=dump` lists it.
//!
//! Its Verilog is of no use: some versions leave out the default of a `case`, and the signs of operands.

use crate::source::Line;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Net {
    pub id: u32,
    pub width: usize,
}

#[derive(Default)]
pub(super) struct Module<'a> {
    pub name: &'a str,
    pub inputs: Vec<&'a str>,
    pub outputs: Vec<&'a str>,
    pub has_generics: bool,
    /// The first stands for the module itself, seen from inside. A module that was not delivered has none.
    pub instances: Vec<Instance<'a>>,
}

#[derive(Default)]
pub(super) struct Instance<'a> {
    pub name: &'a str,
    pub kind: &'a str,
    pub line: Line,
    pub parameters: Vec<u32>,
    pub inputs: Vec<Option<Net>>,
    pub outputs: Vec<Net>,
}

/// Each `{n12w8}`.
fn nets(text: &str) -> impl Iterator<Item = Net> {
    text.split("{n").skip(1).filter_map(|rest| {
        let (id, width) = rest.split_once('}')?.0.split_once('w')?;
        Some(Net { id: id.parse().ok()?, width: width.parse().ok()? })
    })
}

fn port_name(declaration: &str) -> &str {
    let name = declaration.trim_end_matches(';');
    name.strip_suffix(']').and_then(|name| name.rsplit_once('[')).map_or(name, |(name, _)| name)
}

/// The design's own modules, the top one first. `line_of` reads a place such as `0.vhd:12:5`.
pub(super) fn parse<'a>(dump: &'a str, line_of: impl Fn(&str) -> Option<Line>) -> Vec<Module<'a>> {
    let mut modules = Vec::<Module>::new();
    let mut line = 0;
    for text in dump.lines() {
        let statement = text.trim_start_matches(' ');
        let (keyword, rest) = statement.split_once(' ').unwrap_or_default();
        let indent = text.len() - statement.len();
        if (indent, keyword) == (2, "module") {
            modules.push(Module { name: rest.split_once("} ").map_or(rest, |(_, name)| name), ..Module::default() });
        }
        let Some(module) = modules.last_mut() else { continue };
        match (indent, keyword, module.instances.last_mut()) {
            (4, "input", _) => module.inputs.push(port_name(rest)),
            (4, "output" | "inout", _) => module.outputs.push(port_name(rest)),
            (4, "parameter", _) => module.has_generics = true,
            (4, "#", _) => line = line_of(rest).unwrap_or(line),
            (4, "instance", _) => {
                let (name, rest) = rest.split_once("{i").unwrap_or_default();
                let kind = rest.split_once("}: ").map_or("", |(_, kind)| kind);
                module.instances.push(Instance { name, kind, line, ..Instance::default() });
            }
            (6, "parameters", Some(instance)) => {
                instance.parameters =
                    rest.split(' ').filter_map(|word| word.rsplit('=').next()?.parse().ok()).collect();
            }
            (6, "input", Some(instance)) => instance.inputs.push(nets(rest).last()),
            (6, "outputs", Some(instance)) => instance.outputs = nets(rest).collect(),
            _ => {}
        }
    }
    modules.retain(|module| !module.name.starts_with('$'));
    modules
}
