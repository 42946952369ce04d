//! Variables that hold state and reach no output, which GHDL drops whatever their attributes.
//!
//! After each assignment to one, a kept signal is given `v = v`. Those signals are taken out of the netlist again, and
//! the variable's own logic stays.

use std::fmt::Write;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::dump::{Instance, Module};
use super::source::Source;

/// Starts the names of those signals, and of the blocks that declare them.
pub(super) const WATCH: &str = "laocoon_watch";

/// The text to put before tokens, by their places.
pub(super) fn watches(source: &Source) -> HashMap<usize, String> {
    let mut insertions = HashMap::<usize, String>::default();
    let statement_end = |at: usize| (at..source.tokens.len()).find(|&at| source.word(at) == ";").unwrap_or(at) + 1;
    for (start, end) in source.find(["process"]).tuples() {
        let assignments = cyclic_assignments(source, start..end);
        if assignments.is_empty() || source.word(end - 1) != "end" {
            continue;
        }
        let variables = assignments.iter().map(|statement| source.word(statement.start)).unique().collect_vec();
        let signal = |variable: &str| format!("{WATCH}_{start}_{variable}");
        let signals = variables.into_iter().map(signal).join(", ");
        let label = if source.word(start.wrapping_sub(1)) == ":" { start.saturating_sub(2) } else { start };
        _ = write!(
            insertions.entry(label).or_default(),
            " {WATCH}_{start} : block signal {signals} : boolean; attribute keep of {signals} : signal is true; begin "
        );
        for statement in assignments {
            let variable = source.word(statement.start);
            _ = write!(
                insertions.entry(statement.end).or_default(),
                " {} <= {variable} = {variable}; ",
                signal(variable)
            );
        }
        *insertions.entry(statement_end(end)).or_default() += " end block; ";
    }
    insertions
}

/// In a clocked process, the assignments to the whole of each variable that some variable is computed from.
fn cyclic_assignments(source: &Source, process: Range<usize>) -> Vec<Range<usize>> {
    let holds = |words: &[&str]| process.clone().any(|at| words.contains(&source.word(at)));
    if !holds(&["rising_edge", "falling_edge", "event"]) || holds(&["function", "procedure", "postponed", "keep"]) {
        return Vec::new();
    }
    let Some(begin) = process.clone().find(|&at| source.word(at) == "begin") else { return Vec::new() };
    let mut assignments = Vec::new();
    let mut operands = HashSet::default();
    let mut start = begin + 1;
    let mut value = None;
    for at in begin + 1..process.end {
        match source.word(at) {
            ":" if source.word(at + 1) == "=" => value = Some(at),
            ";" => {
                if value.take() == Some(start + 1) && !source.word(start).starts_with('\\') {
                    assignments.push(start..at + 1);
                }
                start = at + 1;
            }
            word if value.is_some() => _ = operands.insert(word),
            "then" | "else" | "loop" | ">" => start = at + 1,
            _ => {}
        }
    }
    assignments.retain(|statement| operands.contains(source.word(statement.start)));
    assignments
}

/// Takes out the watching signals, and what only they read.
pub(super) fn remove_watches(module: &mut Module) {
    let instances = &module.instances;
    let is_signal = |instance: &Instance| instance.kind.ends_with("signal");
    let is_watch = |instance: &Instance| {
        is_signal(instance) && instance.name.rsplit('.').next().is_some_and(|name| name.contains(WATCH))
    };
    if !instances.iter().any(is_watch) {
        return;
    }
    let is_probe = |instance: &Instance| instance.kind == "$eq" && instance.inputs.iter().all_equal();
    let outputs = instances.iter().enumerate().flat_map(|(index, of)| of.outputs.iter().map(move |&net| (net, index)));
    let drivers: HashMap<_, _> = outputs.collect();
    let inputs = |index: usize| instances[index].inputs.iter().flatten().filter_map(|net| drivers.get(net).copied());
    let upstream = |mut open: Vec<usize>| {
        let mut reached = vec![false; instances.len()];
        while let Some(index) = open.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                open.extend(inputs(index));
            }
        }
        reached
    };
    let is_watched = upstream(instances.iter().positions(is_watch).collect());
    let is_root = |&index: &usize| {
        let instance = &instances[index];
        !is_watched[index] || !instance.kind.starts_with('$') || is_signal(instance) && !is_watch(instance)
    };
    let probed = instances.iter().positions(is_probe).flat_map(inputs);
    let mut is_kept = upstream((0..instances.len()).filter(is_root).chain(probed).chain([0]).collect()).into_iter();
    module.instances.retain(|_| is_kept.next() == Some(true));
}
