//! The top module's parameters, and the `generate` branches that they leave unbuilt.

use std::ops::Range;

use foldhash::HashSet;
use itertools::Itertools;

use super::layout::Edits;
use super::text::outline::{Unit, UnitKind};
use super::text::{Program, Unbuilt};
use crate::notes::Lines;
use crate::source::{Cause, Fault, SourceMap, excerpt};
use crate::words::Design;

/// Starts the name of a wire that is put in a branch, to see whether the branch is built.
const PROBE: &str = "laocoon$probe";

/// Puts each `NAME=VALUE` in place of the parameter's default. Of two for one name, the later wins.
pub(super) fn set(program: &Program, settings: &[String], edits: &mut Edits) -> Result<(), Fault> {
    let tokens = &program.tokens;
    let top = program.top_unit();
    let header = tokens.outermost(top.name..top.body).find(|&at| tokens.before(at).text == "#");
    let items = top.share(&program.outline.listed, |item| item.start).iter();
    let in_body = items.filter(|item| tokens[item.start].text == "parameter").map(|item| item.start..item.end - 1);
    let lists = header.map(|bracket| tokens.inside(bracket)).into_iter().chain(in_body);
    let declarations = lists.flat_map(|list| tokens.split(list, ",")).collect_vec();
    let refuse = |cause: String| Fault::new(tokens[top.name].line, cause);
    let mut done = HashSet::default();
    for setting in settings.iter().rev() {
        let split = setting.split_once('=').filter(|(_, value)| !value.is_empty() && !value.contains('\n'));
        let (name, value) = split.ok_or_else(|| refuse(format!("`{}` is not NAME=VALUE", excerpt(setting))))?;
        let default = |declaration: &Range<usize>| {
            let before_value =
                tokens.outermost(declaration.clone()).take_while(|&at| tokens[at].text != "=").collect_vec();
            let declared = before_value.iter().rfind(|&&at| tokens[at].is_name)?;
            (tokens[*declared].name() == name)
                .then(|| tokens.after(before_value[before_value.len() - 1])..declaration.end)
        };
        let unknown = || {
            Cause::UnknownParameter { module: excerpt(program.top()), name: excerpt(name) }.at(tokens[top.name].line)
        };
        let default = declarations.iter().find_map(default).ok_or_else(unknown)?;
        if done.insert(name) {
            edits.insert_before(default.start, &format!("= {value}"));
            edits.delete(default);
        }
    }
    Ok(())
}

/// The modules and branches that are watched, each before those that it holds.
pub(super) struct Probes(Vec<Range<usize>>);

impl Probes {
    pub fn place(program: &Program, edits: &mut Edits) -> Self {
        let tokens = &program.tokens;
        let holds_logic = |branch: &&Range<usize>| {
            program.is_shown(branch.start)
                && program.unit_at(branch.start).kind == UnitKind::Module
                && program.kept((*branch).clone()).any(|at| tokens[at].text == ";")
        };
        let is_module = |unit: &&Unit| tokens[unit.range.start].text == "module" && !program.is_stub(unit);
        let modules = program.needed_units().filter(is_module).map(|unit| &unit.range);
        let probed = program.outline.branches.iter().filter(holds_logic).chain(modules);
        let probed = probed.sorted_by_key(|range| range.start).cloned().collect_vec();
        let mut openings = Vec::new();
        for (number, range) in probed.iter().enumerate() {
            let probe = format!("wire {PROBE}{number};");
            let has_label = tokens[range.start + 1].text == ":" && tokens[range.start].text != "begin";
            let first = if has_label { range.start + 2 } else { range.start };
            match tokens[first].text {
                // Time units and imports may have to come first.
                "module" => {
                    openings.extend(range.clone().rfind(|&at| tokens[at].text == "endmodule").map(|end| (end, probe)))
                }
                "begin" => openings.push((first + if tokens[first + 1].text == ":" { 3 } else { 1 }, probe)),
                _ => {
                    openings.push((range.start, format!("begin {probe}")));
                    edits.insert_before(range.end, "end");
                }
            }
        }
        for (at, text) in openings {
            edits.insert_before(at, &text);
        }
        Self(probed)
    }

    pub fn unbuilt(&self, design: &Design, program: &Program, sources: &SourceMap) -> Unbuilt {
        let tokens = &program.tokens;
        let wires = design.modules.iter().flat_map(|module| &module.wires);
        let built: HashSet<usize> = wires.filter_map(|wire| wire.name.rsplit_once(PROBE)?.1.parse().ok()).collect();
        let mut unbuilt = Unbuilt::default();
        let mut covered_to = 0;
        for (_, range) in self.0.iter().enumerate().filter(|(probe, _)| !built.contains(probe)) {
            if range.start < covered_to {
                continue;
            }
            covered_to = range.end;
            unbuilt.first_lines.insert(tokens[range.start].line);
            let first = sources.locate(tokens[range.start].line);
            let last = sources.locate(tokens[range.end - 1].line);
            if let Some((first, last)) = first.zip(last)
                && tokens[range.start].text != "module"
            {
                let last_line = if last.file == first.file { last.line } else { first.line };
                unbuilt.branches.push(Lines { file: first.file, line: first.line, last_line });
            }
        }
        // A line tells a branch only if nothing that is built starts on it too.
        for range in built.iter().filter_map(|&probe| self.0.get(probe)) {
            unbuilt.first_lines.remove(&tokens[range.start].line);
        }
        unbuilt
    }
}
