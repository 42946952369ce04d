//! The Berkeley Logic Interchange Format, with the `.param`, `.cname` and `.conn` that Yosys and VPR add.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::buses;
use super::layout::{self, text};
use crate::ReadOptions;
use crate::cell::Direction;
use crate::netlist::Netlist;
use crate::source::{Fault, Line, ReadError, decode, excerpt};
use crate::words::parameter::Value;
use crate::words::yosys::json::{self, Object, Signal};

/// They give areas, delays and names, and build nothing.
const REMARKS: [&str; 17] = [
    ".attr",
    ".area",
    ".delay",
    ".cycle",
    ".clock_event",
    ".wire_load_slope",
    ".wire",
    ".input_arrival",
    ".default_input_arrival",
    ".output_required",
    ".default_output_required",
    ".input_drive",
    ".default_input_drive",
    ".max_input_load",
    ".default_max_input_load",
    ".output_load",
    ".default_output_load",
];

/// The highest bit of a cell's pin.
const MOST_PIN_INDEX: u16 = 255;

pub(super) fn starts(start: &str) -> bool {
    start.starts_with(".model") || start.starts_with(".inputs")
}

pub(super) fn read(bytes: &[u8], path: &Path, options: &ReadOptions) -> Result<Netlist, ReadError> {
    let source = decode(bytes);
    let models = parse(&source).map_err(|fault| fault.in_file(path))?;
    let top = models.iter().find(|model| !model.is_box).map(|model| model.name);
    let modules = lay_out(models).map_err(|fault| fault.in_file(path))?;
    layout::netlist(modules, top, bytes.len(), path, options)
}

/// Each statement's first line and its words. A backslash continues a line.
fn statements(source: &str) -> Vec<(Line, Vec<&str>)> {
    let mut statements = Vec::<(Line, Vec<&str>)>::new();
    let mut continues = false;
    for (line, content) in (1..).zip(source.lines()) {
        let content = content.split('#').next().unwrap_or_default().trim_end();
        let words = content.trim_end_matches('\\').split_whitespace();
        match statements.last_mut() {
            Some((_, earlier)) if continues => earlier.extend(words),
            _ => statements.push((line, words.collect())),
        }
        continues = content.ends_with('\\');
    }
    statements.retain(|(_, words)| !words.is_empty());
    statements
}

#[derive(Default)]
struct Model<'a> {
    name: &'a str,
    line: Line,
    is_box: bool,
    ports: Vec<(&'a str, Direction, Signal)>,
    nets: HashMap<&'a str, u32>,
    net_count: u32,
    module: json::Module<'a>,
    /// The places in `module.cells` of the instances, whose pins are still single bits.
    instances: Vec<(usize, Line)>,
    /// The clock of the latches that name none.
    global_clock: Option<Signal>,
}

fn parse(source: &str) -> Result<Vec<Model<'_>>, Fault> {
    let mut models = Vec::<Model>::new();
    let mut is_open = false;
    let mut statements = statements(source).into_iter().peekable();
    while let Some((line, words)) = statements.next() {
        let mut rows = Vec::new();
        while let Some((_, row)) = statements.next_if(|(_, row)| words[0] == ".names" && !row[0].starts_with('.')) {
            rows.push(row);
        }
        if words[0] == ".model" || models.is_empty() {
            let name = if words[0] == ".model" { words.get(1).copied() } else { None };
            models.push(Model { name: name.unwrap_or("top"), line, ..Model::default() });
            is_open = true;
        }
        match (words[0], models.last_mut()) {
            (".model", _) => {}
            (".end", _) => is_open = false,
            (_, Some(model)) if is_open => {
                model.statement(line, &words, &rows).map_err(|cause| Fault::new(line, cause))?
            }
            _ => return Err(Fault::new(line, format!("expected `.model`, found `{}`", excerpt(words[0])))),
        }
    }
    if let Some(model) = models.iter().duplicates_by(|model| model.name).next() {
        return Err(Fault::new(model.line, format!("model `{}` is defined twice", excerpt(model.name))));
    }
    Ok(models)
}

impl<'a> Model<'a> {
    fn unnamed_net(&mut self) -> Signal {
        self.net_count += 1;
        Signal::Net(self.net_count)
    }

    fn net(&mut self, name: &'a str, line: Line) -> Signal {
        if let Some(&number) = self.nets.get(name) {
            return Signal::Net(number);
        }
        let signal = self.unnamed_net();
        self.nets.insert(name, self.net_count);
        let net = json::Net { bits: vec![signal], offset: 0, upto: 0, attributes: layout::at(line) };
        self.module.netnames.0.push((text(name), net));
        signal
    }

    fn add(&mut self, cell: json::Cell<'a>) {
        self.module.cells.0.push((text(format!("${}", self.module.cells.0.len())), cell));
    }

    fn statement(&mut self, line: Line, words: &[&'a str], rows: &[Vec<&str>]) -> Result<(), String> {
        match *words {
            [keyword @ (".inputs" | ".clock" | ".outputs"), ref names @ ..] => {
                let direction = if keyword == ".outputs" { Direction::Output } else { Direction::Input };
                for &name in names {
                    let net = self.net(name, line);
                    self.ports.push((name, direction, net));
                }
            }
            [".names", ref inputs @ .., output] => self.cover(line, inputs, output, rows)?,
            [".conn" | ".barbuf", input, output] => self.cover(line, &[input], output, &[vec!["1", "1"]])?,
            [".latch", input, output, ref rest @ ..] => self.latch(line, input, output, rest)?,
            [".subckt" | ".gate", kind, ref pins @ ..] => {
                let mut connections = Vec::new();
                for pin in pins {
                    let (pin, net) =
                        pin.split_once('=').ok_or_else(|| format!("expected `PIN=NET`, found `{}`", excerpt(pin)))?;
                    connections.push((pin, vec![self.net(net, line)]));
                }
                self.instances.push((self.module.cells.0.len(), line));
                self.add(layout::cell(kind, line, connections));
            }
            [".param", name, ref value @ ..] => {
                let value = value.join(" ");
                let quoted = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
                let value = quoted.map_or_else(|| text(value.clone()), Value::of_text);
                // The tables of covers and latches are in their own text.
                match self.instances.last() {
                    Some(&(last, _)) if last + 1 == self.module.cells.0.len() => {
                        self.module.cells.0[last].1.parameters.0.push((text(name), value));
                    }
                    _ => return Err("`.param` follows no `.subckt`".into()),
                }
            }
            [".cname", name] => self.module.cells.0.last_mut().ok_or("`.cname` follows no cell")?.0 = text(name),
            [".blackbox"] => self.is_box = true,
            _ if REMARKS.contains(&words[0]) => {}
            _ => return Err(format!("`{}` is not a statement that is read", excerpt(&words.join(" ")))),
        }
        Ok(())
    }

    /// The rows list where the output is 1, or else where it is 0.
    fn cover(&mut self, line: Line, inputs: &[&'a str], output: &'a str, rows: &[Vec<&str>]) -> Result<(), String> {
        let mut table = Vec::new();
        let level = rows.first().map_or("1", |row| row[row.len() - 1]);
        for row in rows {
            let pattern = row[..row.len() - 1].concat();
            let is_valid = pattern.len() == inputs.len() && pattern.chars().all(|c| "01-".contains(c));
            if !is_valid || row[row.len() - 1] != level || !matches!(level, "0" | "1") {
                return Err(format!("the row `{}` does not fit this table", excerpt(&row.join(" "))));
            }
            table.extend(pattern.chars().flat_map(|c| [c == '0', c == '1']));
        }
        let inputs = inputs.iter().map(|name| self.net(name, line)).collect();
        let output = self.net(output, line);
        let covered = if level == "1" { output } else { self.unnamed_net() };
        let mut cell = layout::cell("$sop", line, vec![("A", inputs), ("Y", vec![covered])]);
        let table: String = table.into_iter().rev().map(|used| if used { '1' } else { '0' }).collect();
        cell.parameters =
            Object(vec![(text("DEPTH"), text(format!("{:b}", rows.len()))), (text("TABLE"), text(table))]);
        self.add(cell);
        if level == "0" {
            self.add(layout::cell("$_NOT_", line, vec![("A", vec![covered]), ("Y", vec![output])]));
        }
        Ok(())
    }

    fn latch(&mut self, line: Line, input: &'a str, output: &'a str, rest: &[&'a str]) -> Result<(), String> {
        let (kind, control, initial) = match *rest {
            [] => ("re", "NIL", "3"),
            [initial] => ("re", "NIL", initial),
            [kind, control] => (kind, control, "3"),
            [kind, control, initial] => (kind, control, initial),
            _ => return Err("expected `.latch INPUT OUTPUT [TYPE CONTROL] [INITIAL]`".into()),
        };
        let (cell, pin) = match kind {
            "re" => ("$_DFF_P_", "C"),
            "fe" => ("$_DFF_N_", "C"),
            "ah" => ("$_DLATCH_P_", "E"),
            "al" => ("$_DLATCH_N_", "E"),
            _ => return Err(format!("latches of the type `{}` are not read", excerpt(kind))),
        };
        let clock = match (control, self.global_clock) {
            ("NIL", Some(clock)) => clock,
            ("NIL", None) => self.unnamed_net(),
            _ => self.net(control, line),
        };
        if control == "NIL" {
            self.global_clock = Some(clock);
        }
        let stored = self.net(output, line);
        match initial {
            "0" | "1" => {
                let attributes = json::Attributes { init: Some(text(initial)), ..json::Attributes::default() };
                self.module
                    .netnames
                    .0
                    .push((text("$initial"), json::Net { bits: vec![stored], offset: 0, upto: 0, attributes }));
            }
            "2" | "3" => {}
            _ => return Err(format!("a latch starts at 0, 1, 2 or 3, not `{}`", excerpt(initial))),
        }
        let next = self.net(input, line);
        self.add(layout::cell(cell, line, vec![(pin, vec![clock]), ("D", vec![next]), ("Q", vec![stored])]));
        Ok(())
    }

    /// Joins the pins `A[0]`, `A[1]` and so on of a cell that the file does not define.
    fn join_pins(&mut self, cell: usize, directions: Option<&HashMap<&str, Direction>>) -> Result<(), String> {
        let mut buses = BTreeMap::<String, BTreeMap<u16, Signal>>::new();
        let mut declared = BTreeMap::new();
        for (pin, signals) in self.module.cells.0[cell].1.connections.iter() {
            let (name, index) =
                buses::split_index(pin).filter(|&(_, index)| index <= MOST_PIN_INDEX).unwrap_or((pin, 0));
            if buses.entry(name.to_owned()).or_default().insert(index, signals[0]).is_some() {
                return Err(format!("pin `{}` is connected twice", excerpt(pin)));
            }
            declared.extend(
                directions.and_then(|directions| directions.get(pin)).map(|&direction| (name.to_owned(), direction)),
            );
        }
        let mut connections = Vec::new();
        for (name, bits) in buses {
            let last = bits.keys().copied().max().unwrap_or(0);
            let word = (0..=last).map(|index| bits.get(&index).copied().unwrap_or_else(|| self.unnamed_net()));
            connections.push((text(name), word.collect()));
        }
        let cell = &mut self.module.cells.0[cell].1;
        cell.connections = Object(connections);
        cell.port_directions = Object(declared.into_iter().map(|(name, direction)| (text(name), direction)).collect());
        Ok(())
    }
}

/// What an instance needs to know of a model.
struct Outline<'a> {
    is_box: bool,
    directions: HashMap<&'a str, Direction>,
}

/// The port through which the global clock reaches an inner model. No name in a file has a space.
const GLOBAL_CLOCK: &str = "global clock";

fn lay_out(mut models: Vec<Model<'_>>) -> Result<Vec<(Value<'_>, json::Module<'_>)>, Fault> {
    let mut outlines = HashMap::default();
    for model in &mut models {
        model.is_box &= model.module.cells.0.is_empty();
        let directions = model.ports.iter().map(|&(name, direction, _)| (name, direction)).collect();
        outlines.insert(model.name, Outline { is_box: model.is_box, directions });
    }
    models.retain(|model| !model.is_box);
    let kinds = models.iter().flat_map(|model| model.module.cells.iter()).map(|(_, cell)| cell.kind.0.to_string());
    let instantiated: HashSet<String> = kinds.collect();
    let is_clocked = models.iter().any(|model| model.global_clock.is_some());
    let mut modules = Vec::new();
    for mut model in models {
        let clock = model.global_clock.unwrap_or_else(|| model.unnamed_net());
        for (index, line) in std::mem::take(&mut model.instances) {
            let cell = &mut model.module.cells.0[index].1;
            let pins = cell.connections.iter().map(|(pin, _)| pin);
            if let Some(twice) =
                pins.duplicates().chain(cell.parameters.iter().map(|(name, _)| name).duplicates()).next()
            {
                return Err(Fault::new(line, format!("`{}` is given twice", excerpt(twice))));
            }
            match outlines.get(&*cell.kind.0) {
                Some(outline) if !outline.is_box => {
                    if is_clocked {
                        cell.connections.0.push((text(GLOBAL_CLOCK), vec![clock]));
                    }
                }
                outline => {
                    let directions = outline.map(|outline| &outline.directions);
                    model.join_pins(index, directions).map_err(|cause| Fault::new(line, cause))?;
                }
            }
        }
        let is_inner = instantiated.contains(model.name);
        let mut ports = ports(&model, is_inner);
        if is_clocked {
            let name =
                if is_inner { GLOBAL_CLOCK.into() } else { buses::clock_name(|name| model.nets.contains_key(name)) };
            ports.insert(
                0,
                (text(name), json::Port { direction: Direction::Input, bits: vec![clock], offset: 0, upto: 0 }),
            );
        }
        modules.push((
            text(model.name),
            json::Module { attributes: layout::at(model.line), ports: Object(ports), ..model.module },
        ));
    }
    Ok(modules)
}

/// A net that is both an input and an output is an inout.
fn ports<'a>(model: &Model<'a>, is_inner: bool) -> Vec<(Value<'a>, json::Port)> {
    let directions = model.ports.iter().map(|&(name, direction, _)| (name, direction)).into_group_map();
    let single = model.ports.iter().unique_by(|(name, ..)| *name).map(|&(name, direction, net)| {
        (name, if directions[name].iter().all_equal() { direction } else { Direction::Inout }, net)
    });
    let single: Vec<_> = single.collect();
    // Instances name the bits of an inner model one by one.
    let groups = single.chunks(if is_inner { 1 } else { usize::MAX }).flat_map(buses::group);
    let port = |bus: buses::Bus<'a, Signal>| {
        (text(bus.name), json::Port { direction: bus.direction, bits: bus.bits, offset: bus.first_index, upto: 0 })
    };
    groups.map(port).collect()
}
