//! Stand-ins for modules that were not delivered, which `read_slang` cannot do without.
//!
//! Every pin of a stand-in is an input, as wide as what is connected to it. Afterwards the stand-ins are taken out
//! again, which leaves cells with no module and no directions, as `read_verilog` gives them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;

use foldhash::HashSet;
use itertools::Itertools;
use serde_json::Value;

use super::layout::Edits;
use super::text::Program;
use super::text::tokens::Tokens;

/// Starts the name of the parameter that gives a pin's width.
const WIDTH: &str = "laocoon$width$";

#[derive(Default)]
struct Stub<'a> {
    parameters: BTreeSet<&'a str>,
    pins: BTreeSet<&'a str>,
}

/// The names of the modules that have a stand-in.
pub(super) struct Stubs(Vec<String>);

/// `.name(value)` or `.name`, each as its name and its value. `None` for a list by position, or with `.*`.
fn named_list<'a>(tokens: &Tokens<'a>, bracket: usize) -> Option<Vec<(&'a str, Range<usize>)>> {
    let entries = tokens.split(tokens.inside(bracket), ",").into_iter().filter(|entry| !entry.is_empty());
    let entry = |entry: Range<usize>| {
        let name = entry.start + 1;
        let value = if tokens[name + 1].text == "(" { tokens.inside(name + 1) } else { name..name + 1 };
        (tokens[entry.start].text == "." && tokens[name].is_name).then(|| (tokens[name].name(), value))
    };
    entries.map(entry).collect()
}

impl Stubs {
    pub fn add(program: &Program, edits: &mut Edits) -> Self {
        let tokens = &program.tokens;
        let delivered: HashSet<_> = program.needed_units().map(|unit| tokens[unit.name].name()).collect();
        let mut stubs = BTreeMap::<&str, Stub>::new();
        let instances = program.outline.instances.iter().copied();
        for at in instances.filter(|&at| program.is_shown(at) && !delivered.contains(tokens[at].name())) {
            let Some(connections) = tokens.connections(at) else { continue };
            let has_parameters = tokens[at + 1].text == "#";
            let parameters = if !has_parameters {
                Some(Vec::new())
            } else if tokens[at + 2].text == "(" {
                named_list(tokens, at + 2)
            } else {
                None
            };
            // A statement of several instances could give one pin several widths.
            let is_single = tokens[tokens.after(connections)].text == ";" && tokens.before(connections).is_name;
            let (Some(parameters), Some(pins), true) = (parameters, named_list(tokens, connections), is_single) else {
                continue;
            };
            let stub = stubs.entry(tokens[at].name()).or_default();
            stub.parameters.extend(parameters.iter().map(|(name, _)| name));
            stub.pins.extend(pins.iter().map(|(name, _)| name));
            let width =
                |(pin, value): (&str, Range<usize>)| format!(".\\{WIDTH}{pin} ($bits({} ))", tokens.spelled(value));
            let widths = pins.into_iter().filter(|(_, value)| !value.is_empty()).map(width).join(", ");
            if !has_parameters {
                edits.insert_before(at + 1, &format!("#({widths})"));
            } else if !widths.is_empty() {
                edits.insert_before(at + 3, &format!("{widths}{}", if parameters.is_empty() { "" } else { "," }));
            }
        }
        for (name, Stub { parameters, pins }) in &stubs {
            let widths = pins.iter().map(|pin| format!("parameter \\{WIDTH}{pin} = 1"));
            let parameters = parameters.iter().map(|name| format!("parameter \\{name} = 0")).chain(widths).join(", ");
            let pins = pins.iter().map(|pin| format!("input [\\{WIDTH}{pin} - 1:0] \\{pin} ")).join(", ");
            _ = writeln!(edits.appendix, "(* blackbox *) module \\{name} #({parameters}) ({pins}); endmodule");
        }
        Self(stubs.into_keys().map(str::to_owned).collect())
    }

    pub fn remove_from(&self, json: Vec<u8>) -> serde_json::Result<Vec<u8>> {
        if self.0.is_empty() {
            return Ok(json);
        }
        let mut design: Value = serde_json::from_slice(&json)?;
        let is_stub = |name: &str| self.0.iter().any(|stub| stub == name.trim_start_matches('\\'));
        let Some(modules) = design["modules"].as_object_mut() else { return Ok(json) };
        modules.retain(|name, _| !is_stub(name));
        let cells = modules
            .values_mut()
            .filter_map(|module| module["cells"].as_object_mut())
            .flat_map(|cells| cells.values_mut());
        for cell in cells {
            match cell["type"].as_str() {
                Some("$buf") => untie_unknowns(cell),
                Some(name) if is_stub(name) => {
                    cell["port_directions"] = Value::Object(Default::default());
                    if let Some(parameters) = cell["parameters"].as_object_mut() {
                        parameters.retain(|name, _| !name.starts_with(WIDTH));
                    }
                    if let Some(connections) = cell["connections"].as_object_mut() {
                        connections.retain(|_, bits| {
                            bits.as_array().is_some_and(|bits| !bits.iter().all(|bit| bit == "x" || bit == "z"))
                        });
                    }
                }
                _ => {}
            }
        }
        serde_json::to_vec(&design)
    }
}

/// `read_slang` ties a variable that nothing drives to `x`, and to it a stand-in drives nothing.
fn untie_unknowns(buffer: &mut Value) {
    let connections = &mut buffer["connections"];
    let (Some(inputs), Some(outputs)) = (connections["A"].as_array(), connections["Y"].as_array()) else { return };
    let known = inputs.iter().cloned().zip(outputs.iter().cloned()).filter(|(input, _)| input != "x");
    let (inputs, outputs): (Vec<_>, Vec<_>) = known.unzip();
    connections["A"] = inputs.into();
    connections["Y"] = outputs.into();
}
