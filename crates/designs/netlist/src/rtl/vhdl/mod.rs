//! VHDL: GHDL synthesises it, and its netlist joins the design's Verilog.

mod dump;
mod ghdl;
mod source;
mod translate;
mod variables;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use ghdl::Job;
use itertools::Itertools;
use laocoon_core::first_few;
use source::Source;
use translate::Spellings;

use crate::delivery::{Delivery, Entry, Text};
use crate::notes::{Choice, Obstacle};

use crate::source::{Cause, Fault, Line, excerpt, read_bytes};
use crate::verilog::in_name;
use crate::verilog::preprocess::{Expanded, Part};

/// Adds the entities that the design needs to the Verilog that is in `expanded`.
pub(super) fn add(
    entries: &[Entry],
    delivery: &mut Delivery,
    choices: &[Choice],
    expanded: &mut Expanded,
) -> Result<(), Fault> {
    let read = |entry: &Entry| delivery.text(&entry.path).map_err(|error| Fault::new(0, error.to_string()));
    let texts: Vec<Text> = entries.iter().map(read).try_collect()?;
    let options = &delivery.options;
    if options.front_end.off {
        return Err(Fault::behavioural(texts[0].first_line, "VHDL"));
    }
    let sources: Vec<_> = texts.iter().map(|text| Source::new(text, choices, expanded)).try_collect()?;
    let tokens = sources.iter().flat_map(|source| &source.tokens).rev();
    let spellings = Spellings(tokens.map(|token| (token.word.as_str(), token.text)).collect());
    let plan = Plan::new(&sources, expanded, options.top.as_deref())?;
    expanded.unused_modules.extend(plan.unused.iter().map(|entity| excerpt(&spellings.plain(entity))));
    expanded.vhdl_top = plan.top.map(|top| spellings.plain(top));

    let job = stage(&sources, &texts, delivery)?;
    let line_of = |place: &str| {
        let (file, rest) = place.split_once(".vhd:")?;
        let line: Line = rest.split(':').next()?.parse().ok()?;
        texts.get(file.parse::<usize>().ok()?)?.first_line.checked_add(line.checked_sub(1)?)
    };
    let work = options.work.as_deref().or_else(|| own_library(&sources));
    let mut built_lines = HashSet::default();
    for &entity in &plan.entities {
        let mut arguments = work.iter().map(|work| format!("--work={work}")).collect_vec();
        if plan.top == Some(entity) {
            arguments.extend(options.parameters.iter().map(|setting| format!("-g{setting}")));
        }

        let dump = job.run(entity, &arguments, &options.front_end);

        let dump = dump.map_err(|(place, cause)| cause.at(line_of(&place).unwrap_or(0)))?;
        let mut modules = dump::parse(&dump, line_of);
        modules.iter_mut().for_each(variables::remove_watches);
        built_lines.extend(modules.iter().flat_map(|module| &module.instances).map(|instance| instance.line));
        let text = translate::translate(&modules, &spellings, &mut expanded.obstacles)?;
        expanded.parts.push(Part { text: Arc::new(text), first_line: texts[0].first_line, is_library: false });
    }
    expanded.obstacles.extend(unbuilt_architectures(&sources, &built_lines));
    Ok(())
}

/// The only library that the sources name, apart from the standard ones.
fn own_library<'a>(sources: &'a [Source]) -> Option<&'a str> {
    let clause = |source: &'a Source, at: usize| {
        (at + 1..source.tokens.len()).map(|at| source.word(at)).take_while(|&word| word != ";" && word != "library")
    };
    let names = sources.iter().flat_map(|source| source.find(["library"]).flat_map(move |at| clause(source, at)));
    names.filter(|name| !["ieee", "std", "work", ","].contains(name)).all_equal_value().ok()
}

/// Which entities to synthesise.
struct Plan<'a> {
    entities: Vec<&'a str>,
    /// If the top module is one of them.
    top: Option<&'a str>,
    unused: Vec<&'a str>,
}

impl<'a> Plan<'a> {
    fn new(sources: &'a [Source], verilog: &Expanded, named: Option<&str>) -> Result<Self, Fault> {
        let mut all = Vec::new();
        let mut with_ports = HashSet::default();
        let mut used = HashSet::default();
        for source in sources {
            for at in source.find(["entity", "", "is"]) {
                all.push(source.word(at + 1));
                if (at..source.tokens.len())
                    .map(|at| source.word(at))
                    .take_while(|&word| word != "end")
                    .contains("port")
                {
                    with_ports.insert(source.word(at + 1));
                }
            }
        }
        let mut user = "";
        for (source, at) in sources.iter().flat_map(|source| (0..source.tokens.len()).map(move |at| (source, at))) {
            match [0, 1, 2].map(|ahead| source.word(at + ahead)) {
                ["architecture", _, "of"] => user = source.word(at + 3),
                // A testbench has no ports, and what it tests is the design.
                _ if !with_ports.contains(user) => {}
                ["entity", _, "."] => _ = used.insert(source.word(at + 3)),
                [":", "component", name] | [":", name, "port" | "generic"] => _ = used.insert(name),
                _ => {}
            }
        }
        let words =
            verilog.parts.iter().flat_map(|part| part.text.split(|c: char| !u8::try_from(c).is_ok_and(in_name)));
        let in_verilog: HashSet<_> = words.map(str::to_lowercase).collect();
        let mut entities = all.iter().copied().filter(|&entity| in_verilog.contains(entity)).unique().collect_vec();
        let mut roots = all
            .iter()
            .copied()
            .filter(|entity| !used.contains(entity) && !entities.contains(entity))
            .unique()
            .collect_vec();
        let list = |names: &[&str]| first_few(names.iter().map(|name| format!("`{}`", excerpt(name))), 8);
        let candidates = roots.iter().copied().filter(|root| with_ports.contains(root)).collect_vec();
        let top = match (named, &candidates[..]) {
            (Some(name), _) => all.iter().copied().find(|entity| entity.eq_ignore_ascii_case(name)),
            (None, []) => None,
            (None, [only]) => Some(*only),
            (None, several) => return Err(Cause::SeveralTops { modules: list(several) }.at(0)),
        };
        if top.is_none() && verilog.parts.is_empty() {
            return Err(Fault::new(0, format!("no entity is the top one; there are {}", list(&all))));
        }
        entities.retain(|&entity| Some(entity) != top);
        entities.extend(top);
        roots.retain(|&root| Some(root) != top);
        Ok(Self { entities, top, unused: roots })
    }
}

/// The sources, and any file of the delivery that a string or a generic names.
fn stage(sources: &[Source], texts: &[Text], delivery: &Delivery) -> Result<Job, Fault> {
    let mut job = Job::new().map_err(|cause| cause.at(0))?;
    let generics =
        delivery.options.parameters.iter().filter_map(|setting| Some((setting.split_once('=')?.1, &texts[0])));
    let strings =
        sources.iter().zip(texts).flat_map(|(source, text)| source.tokens.iter().map(move |token| (token.text, text)));
    let names = strings.filter(|(string, _)| string.starts_with('"')).chain(generics);
    for (name, text) in names.map(|(string, text)| (string.trim_matches('"'), text)).unique_by(|(name, _)| *name) {
        if let Some(path) = delivery.find(name, &text.path).first() {
            let contents = read_bytes(path).map_err(|error| Fault::new(text.first_line, error.to_string()))?;
            job.add_table(name, &contents).map_err(|cause| cause.at(text.first_line))?;
        }
    }
    let defines_is_x = sources.iter().any(|source| {
        source.tokens.iter().enumerate().any(|(at, token)| {
            token.word == "is_x" && source.word(at + 1) != "("
                || token.word == "function" && source.word(at + 1) == "is_x"
        })
    });
    for source in sources {
        job.add_source(&source.staged(defines_is_x, &variables::watches(source))).map_err(|cause| cause.at(0))?;
    }
    Ok(job)
}

/// Which of an entity's architectures is built hangs on the order of the files, and on the tool.
fn unbuilt_architectures(sources: &[Source], built_lines: &HashSet<Line>) -> Vec<(Obstacle, Line)> {
    let mut by_entity = HashMap::<&str, Vec<_>>::default();
    for (entity, lines) in sources.iter().flat_map(Source::architectures) {
        by_entity.entry(entity).or_default().push((lines.clone().any(|line| built_lines.contains(&line)), lines));
    }
    let in_doubt = by_entity.into_values().filter(|all| all.len() > 1 && all.iter().any(|(is_built, _)| *is_built));
    let unbuilt = in_doubt.flatten().filter(|(is_built, _)| !is_built).flat_map(|(_, lines)| lines);
    unbuilt.map(|line| (Obstacle::Ambiguous { construct: "which architecture to build".into() }, line)).collect()
}
