//! One build, from its files to its netlist.

use itertools::Itertools;

use super::elaborate::{Elaborated, elaborate};
use super::layout::{Edits, Layout};
use super::text::{Program, Unbuilt};
use super::{keep, vhdl};
use crate::delivery::{Delivery, Entry};
use crate::kind::FileKind;
use crate::netlist::Netlist;
use crate::notes::{Choice, Note, Obstacle, Unexamined};

use crate::source::{Cause, Fault, Line, SourceMap};
use crate::verilog::preprocess::{Expanded, preprocess};
use crate::verilog::{self, Refusal};
use crate::words::{Delivered, Level};

/// A longer text with nothing behavioural before its fault is a damaged netlist, and not worth the front end's time.
const LONGEST_DOUBTFUL_TEXT: usize = 4 << 20;

pub(super) fn expand(delivery: &mut Delivery, choices: &[Choice]) -> Result<Expanded, Fault> {
    let is_vhdl = |entry: &Entry| FileKind::by_extension(&entry.path) == Some(FileKind::Vhdl);
    let (vhdl, verilog): (Vec<_>, Vec<_>) = delivery.entries.iter().cloned().partition(is_vhdl);
    let mut expanded = preprocess(&verilog, delivery, choices)?;
    if !vhdl.is_empty() {
        vhdl::add(&vhdl, delivery, choices, &mut expanded)?;
    }
    Ok(expanded)
}

/// Reads the text as it stands, if it is structural. `None` if it is not.
pub(super) fn plain_netlist(expanded: &Expanded, delivery: &Delivery) -> Result<Option<Netlist>, Fault> {
    let options = &delivery.options;
    if !options.parameters.is_empty()
        || expanded.vhdl_top.is_some()
        || expanded.parts.iter().any(|part| part.is_library)
    {
        return Ok(None);
    }
    let texts = expanded.parts.iter().map(|part| (part.text.as_str(), part.first_line)).collect_vec();
    match verilog::structural(&texts, options.top.as_deref(), &delivery.sources, options) {
        Ok(netlist) => Ok(Some(netlist)),
        Err(Refusal::Unparsed(_)) => Ok(None),
        // A cell that is unknown may be a model that synthesisers are not shown.
        Err(Refusal::Wrong(_)) if !expanded.forks.is_empty() => Ok(None),
        Err(Refusal::Wrong(fault)) => Err(fault),
    }
}

/// With its unused modules and its messages gone, the text may be structural after all.
pub(super) fn netlist(
    program: &Program,
    expanded: &Expanded,
    delivery: &Delivery,
) -> Result<(Netlist, Unbuilt), Fault> {
    let options = &delivery.options;
    // GHDL has set the generics already.
    let parameters = if expanded.vhdl_top.is_some() { &[] } else { &options.parameters[..] };
    let text = Layout::new(program, &Edits::default()).marked();
    let fault = match verilog::structural(&[(&text, 0)], Some(program.top()), &delivery.sources, options) {
        Ok(_) if !parameters.is_empty() => Fault::behavioural(0, "a parameter"),
        Ok(netlist) => return Ok((netlist, Unbuilt::default())),
        Err(Refusal::Wrong(fault)) => return Err(fault),
        Err(Refusal::Unparsed(fault)) => fault,
    };
    if options.front_end.off || (!fault.is_behavioural() && text.len() > LONGEST_DOUBTFUL_TEXT) {
        return Err(fault);
    }
    drop(text);

    let elaborated = elaborate(program, parameters, delivery);

    let Elaborated { design, unbuilt, obstacles } = match elaborated {
        // Our own reader met what may be a plain mistake, and no front end can say otherwise.
        Err(missing) if matches!(*missing.cause, Cause::FrontEndMissing { .. }) && !fault.is_behavioural() => {
            return Err(Fault::new(fault.line, format!("{} (if this is RTL: {})", fault.cause, missing.cause)));
        }
        Err(missing) if matches!(*missing.cause, Cause::FrontEndMissing { .. }) => {
            return Err(missing.cause.at(fault.line));
        }
        elaborated => elaborated?,
    };
    let mut netlist = Netlist::delivered(Delivered { design, level: Level::Rtl, unused: Vec::new() }, options)
        .map_err(|error| {
            let line = error.location.and_then(|location| delivery.sources.line_of(&location));
            Fault::new(line.unwrap_or(0), error.problem.to_string())
        })?;
    netlist.unexamined.extend(report(&obstacles, &delivery.sources));
    netlist.annotations.kept_names = keep::names(program);
    if !unbuilt.branches.is_empty() {
        netlist.notes.push(Note::UnbuiltBranches { branches: unbuilt.branches.clone() });
    }
    Ok((netlist, unbuilt))
}

/// Gathers the lines of each obstacle.
pub(super) fn report(obstacles: &[(Obstacle, Line)], sources: &SourceMap) -> Vec<Unexamined> {
    let mut lines = obstacles.iter().map(|(obstacle, line)| (obstacle, *line)).into_group_map();
    let kinds = obstacles.iter().map(|(obstacle, _)| obstacle);
    kinds.filter_map(|obstacle| obstacle.clone().on(lines.remove(obstacle)?, sources)).collect()
}
