//! The ISCAS `.bench` format: `INPUT(a)`, `OUTPUT(y)` and `y = NAND(a, b)`.

use std::path::Path;

use foldhash::HashMap;

use super::buses::clock_name;
use crate::ReadOptions;
use crate::cell::{Cell, Direction, Drive, Expr, Origin, Pin, Primitive, StateKind};
use crate::netlist::{CellId, NetId, Netlist, Port};
use crate::source::{Fault, Line, ReadError, decode, excerpt};
use crate::words::Bit;
use crate::words::parameter::Value;

/// ABC writes no larger tables.
const MOST_TABLE_INPUTS: usize = 15;

pub(super) fn starts(start: &str) -> bool {
    start.starts_with("INPUT(")
}

pub(super) fn read(bytes: &[u8], path: &Path, _: &ReadOptions) -> Result<Netlist, ReadError> {
    parse(&decode(bytes), path).map_err(|fault| fault.in_file(path))
}

fn parse(text: &str, path: &Path) -> Result<Netlist, Fault> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut reader = Reader {
        netlist: Netlist::new(name.split('.').next().unwrap_or_default()),
        nets: HashMap::default(),
        cells: HashMap::default(),
        clocked: Vec::new(),
        line: 0,
    };
    reader.netlist.sources.add(path, text);
    for (line, content) in (1..).zip(text.lines()) {
        reader.line = line;
        let content =
            content.split('#').next().unwrap_or_default().trim_matches(|c: char| c.is_whitespace() || c == '\u{1a}');
        if !content.is_empty() {
            reader.statement(content).map_err(|cause| Fault::new(line, cause))?;
        }
    }
    reader.finish()
}

/// ABC's `LUT 0x8 (a, b)`, where the first input is the lowest bit of the table's index.
fn look_up_table(digits: &str, inputs: usize) -> Result<Cell, String> {
    let digits = digits.trim();
    let table = if digits.starts_with("0x") { Value::literal(digits).and_then(|value| value.bits()) } else { None };
    let table = table.filter(|table| !table.contains(&Bit::UNKNOWN));
    let mut table = table.ok_or_else(|| format!("`{}` is not a table such as `0x8`", excerpt(digits)))?;
    if inputs > MOST_TABLE_INPUTS || table.iter().skip(1 << inputs).any(|&bit| bit == Bit::ONE) {
        return Err(format!("the table `{}` does not fit {inputs} inputs", excerpt(digits)));
    }
    table.resize(1 << inputs, Bit::ZERO);
    let output = Pin::output("Y", Drive::new(table_function(&table)));
    let pins = (1..=inputs).map(|input| Pin::new(format!("A{input}"), Direction::Input));
    Ok(Cell::new(format!("lut{inputs}_{}", &digits[2..]), Origin::Design, [output].into_iter().chain(pins).collect()))
}

fn table_function(table: &[Bit]) -> Expr {
    let (low, high) = table.split_at(table.len() / 2);
    if low.is_empty() {
        Expr::Const(high == [Bit::ONE])
    } else if low == high {
        table_function(low)
    } else {
        Expr::mux(Expr::pin(table.len().ilog2() as usize), table_function(low), table_function(high))
    }
}

struct Reader<'a> {
    netlist: Netlist,
    nets: HashMap<&'a str, NetId>,
    cells: HashMap<(String, usize), CellId>,
    clocked: Vec<crate::GateId>,
    line: Line,
}

impl<'a> Reader<'a> {
    fn net(&mut self, name: &'a str) -> Result<NetId, String> {
        if name.is_empty() || name.contains(|c: char| c.is_whitespace() || "(),=".contains(c)) {
            return Err(format!("`{}` is not the name of one net", excerpt(name)));
        }
        Ok(*self.nets.entry(name).or_insert_with(|| {
            let net = self.netlist.add_net(name);
            self.netlist.nets[net.index()].line = self.line;
            net
        }))
    }

    fn statement(&mut self, content: &'a str) -> Result<(), String> {
        let (output, call) =
            content.split_once('=').map_or((None, content), |(output, call)| (Some(output.trim()), call.trim()));
        let (function, arguments) = call.strip_suffix(')').and_then(|call| call.split_once('(')).unwrap_or((call, ""));
        let function = function.trim().to_lowercase();
        let mut arguments = arguments.split_terminator(',').map(str::trim);
        match (output, Direction::from_keyword(&function)) {
            (Some(output), _) => {
                let pins =
                    [output].into_iter().chain(arguments).map(|name| self.net(name)).collect::<Result<_, _>>()?;
                self.gate(output, function, pins)
            }
            (None, Some(direction)) if call.contains('(') => arguments.try_for_each(|name| {
                let nets = vec![self.net(name)?];
                self.netlist.add_port(Port { name: name.to_owned(), direction, range: None, nets });
                Ok(())
            }),
            _ => {
                Err(format!("expected `INPUT(net)`, `OUTPUT(net)` or `net = GATE(nets)`, found `{}`", excerpt(content)))
            }
        }
    }

    /// A gate takes the name of the net that it drives.
    fn gate(&mut self, name: &str, function: String, mut pins: Vec<NetId>) -> Result<(), String> {
        let inputs = pins.len() - 1;
        let (keyword, arity) = match function.as_str() {
            "buf" | "buff" => ("buf", Some(1)),
            "not" | "inv" => ("not", Some(1)),
            "vdd" | "gnd" => ("buf", Some(0)),
            "dff" => ("dff", Some(1)),
            "mux" => ("mux", Some(3)),
            other => (other, None),
        };
        if let Some(arity) = arity.filter(|&arity| arity != inputs) {
            return Err(format!("`{}` takes {arity} inputs, not {inputs}", function.to_uppercase()));
        }
        pins.extend((arity == Some(0)).then(|| NetId::constant(function == "vdd")));
        pins.splice(0..0, (keyword == "dff").then_some(NetId::OPEN));
        let key = (keyword.to_owned(), pins.len());
        if !self.cells.contains_key(&key) {
            let cell = match (keyword, Primitive::from_keyword(keyword)) {
                ("dff", _) => Cell::register(StateKind::FlipFlop, true),
                ("mux", _) => Cell::multiplexer(),
                (_, None) if keyword.starts_with("lut") => look_up_table(&keyword[3..], inputs)?,
                (_, Some(primitive)) => primitive.cell(pins.len())?,
                (_, None) => return Err(format!("unknown gate `{}`", excerpt(&function.to_uppercase()))),
            };
            self.cells.insert(key.clone(), self.netlist.add_cell(cell));
        }
        let gate = self.netlist.add_gate(self.cells[&key], name, &pins);
        self.netlist.gates[gate.index()].line = self.line;
        self.clocked.extend((keyword == "dff").then_some(gate));
        Ok(())
    }

    /// The format leaves the clock unsaid, so flip-flops get a new first input.
    fn finish(mut self) -> Result<Netlist, Fault> {
        if self.netlist.ports.is_empty() {
            return Err(Fault::new(1, "no `INPUT` or `OUTPUT` in this file"));
        }
        if !self.clocked.is_empty() {
            let name = clock_name(|name| self.nets.contains_key(name));
            let clock = self.netlist.add_net(&name);
            self.netlist.ports.insert(0, Port { name, direction: Direction::Input, range: None, nets: vec![clock] });
            self.clocked.iter().for_each(|&gate| self.netlist.connect(gate, 0, clock));
        }
        Ok(self.netlist)
    }
}
