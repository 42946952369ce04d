//! Ports that are expressions, such as `.p({a, b})`, which Vivado writes and Yosys does not read.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::layout::Edits;
use super::text::Program;
use super::text::outline::Unit;

/// Makes each a plain port, and the names inside it wires that an assignment joins to the port.
pub(super) fn make_plain(program: &Program, unit: &Unit, edits: &mut Edits) {
    let tokens = &program.tokens;
    let Some(list) = program.port_list(unit) else { return };
    let ports = tokens.split(list, ",").into_iter();
    let ports = ports.filter(|port| tokens[port.start].text == "." && tokens[port.start + 2].text == "(").collect_vec();
    if ports.is_empty() {
        return;
    }
    let items = unit.share(&program.outline.listed, |item| item.start).iter();
    let declared = |item: &std::ops::Range<usize>| {
        tokens
            .split(item.start..item.end - 1, ",")
            .into_iter()
            .filter_map(|piece| tokens.declared_name(piece))
            .collect_vec()
    };
    let (directions, others): (Vec<_>, Vec<_>) =
        items.partition(|item| matches!(tokens[item.start].text, "input" | "output"));
    let wires = others.into_iter().filter(|item| matches!(tokens[item.start].text, "wire" | "reg" | "logic"));
    let has_kind: HashSet<_> = wires.flat_map(declared).map(|at| tokens[at].name()).collect();
    let direction_of: HashMap<_, _> = directions
        .iter()
        .flat_map(|item| declared(item).into_iter().map(|at| (tokens[at].name(), tokens[item.start].text)))
        .collect();
    let end = unit.range.clone().rfind(|&at| tokens[at].text == "endmodule").unwrap_or(unit.body);

    let mut inner_names = HashSet::default();
    for port in ports {
        let name = &tokens[port.start + 1];
        let inside = tokens.inside(port.start + 2);
        let names =
            inside.clone().map(|at| tokens[at].name()).filter(|name| direction_of.contains_key(name)).collect_vec();
        let Ok(direction) = names.iter().map(|name| direction_of[name]).all_equal_value() else { continue };
        edits.delete(port.start..port.start + 1);
        edits.delete(port.start + 2..port.end);
        if inside.len() == 1 && names == [name.name()] {
            continue;
        }
        inner_names.extend(names);
        let expression = tokens.spelled(inside);
        let (target, value) = if direction == "input" { (&*expression, name.text) } else { (name.text, &*expression) };
        edits.insert_before(
            end,
            &format!("{direction} [$bits({expression} ) - 1:0] {} ; assign {target} = {value} ;", name.text),
        );
    }
    for item in directions {
        let names = declared(item);
        if !names.iter().any(|&at| inner_names.contains(tokens[at].name())) {
            continue;
        }
        let kind_and_range = tokens.spelled(item.start + 1..names[0]);
        let has_own_kind = matches!(tokens[item.start + 1].text, "wire" | "reg" | "logic");
        edits.delete(item.clone());
        for name in names.into_iter().map(|at| &tokens[at]) {
            let is_inner = inner_names.contains(name.name());
            if is_inner && has_kind.contains(name.name()) {
                continue;
            }
            let wire = if has_own_kind { "" } else { "wire" };
            let keyword = if is_inner { wire } else { tokens[item.start].text };
            edits.insert_before(item.start, &format!("{keyword} {kind_and_range} {} ;", name.text));
        }
    }
}
