//! GHDL's netlist as Verilog, each statement marked with its line of the VHDL.

use std::fmt::Write;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::dump::{Instance, Module, Net};
use super::source::RENAMED_KEEP;
use super::variables::WATCH;
use crate::notes::Obstacle;
use crate::rtl::layout::OWN_PREFIX;
use crate::source::{Fault, Line, excerpt};

/// How the source spells each name, which GHDL has in lower case.
pub(super) struct Spellings<'a>(pub HashMap<&'a str, &'a str>);

impl Spellings<'_> {
    pub fn plain(&self, name: &str) -> String {
        let parts = name.split('.').map(|part| part.trim_matches(['\\', '%'])).filter(|part| !part.starts_with(WATCH));
        let parts = parts.map(|part| if part == RENAMED_KEEP { "keep" } else { part });
        let name = parts.map(|part| self.0.get(part).copied().unwrap_or(part)).join(".");
        name.replace(|c: char| !c.is_ascii_graphic(), "_")
    }

    fn escaped(&self, name: &str) -> String {
        format!("\\{} ", self.plain(name))
    }
}

pub(super) fn translate(
    modules: &[Module],
    spellings: &Spellings,
    obstacles: &mut Vec<(Obstacle, Line)>,
) -> Result<String, Fault> {
    let by_name: HashMap<_, _> = modules.iter().map(|module| (module.name, module)).collect();
    let mut text = String::new();
    for module in modules.iter().filter(|module| !module.instances.is_empty()) {
        laocoon_core::stop::check();
        let drivers =
            module.instances.iter().flat_map(|instance| instance.outputs.iter().map(move |&net| (net, instance)));
        let writer = Writer {
            module,
            modules: &by_name,
            spellings,
            drivers: drivers.collect(),
            names: HashMap::default(),
            text: &mut text,
        };
        writer.module()?;
        let loses_generics = |instance: &&Instance| {
            by_name.get(instance.kind).is_some_and(|of| of.has_generics && of.instances.is_empty())
        };
        obstacles.extend(
            module.instances.iter().filter(loses_generics).map(|instance| (Obstacle::ForeignGenerics, instance.line)),
        );
    }
    Ok(text)
}

struct Writer<'w, 'a> {
    module: &'w Module<'a>,
    modules: &'w HashMap<&'a str, &'w Module<'a>>,
    spellings: &'w Spellings<'w>,
    drivers: HashMap<Net, &'w Instance<'a>>,
    /// The nets that are ports or named signals.
    names: HashMap<Net, String>,
    text: &'w mut String,
}

fn range(net: Net) -> String {
    if net.width > 1 { format!("[{}:0]", net.width - 1) } else { String::new() }
}

fn unsupported(instance: &Instance) -> Fault {
    Fault::new(instance.line, format!("GHDL made a `{}` cell of this, which cannot be read", excerpt(instance.kind)))
}

/// A constant's digits, from the least significant.
fn digits(instance: &Instance) -> Option<Vec<u8>> {
    let word = |index: usize| instance.parameters.get(index).copied().unwrap_or(0);
    let digit = |bit: usize| {
        let (value, unknown) = match instance.kind {
            "$const_UB32" | "$const_bit" => (word(bit / 32), 0),
            "$const_SB32" if bit >= 32 => ((word(0) as i32 >> 31) as u32, 0),
            "$const_SB32" => (word(0), 0),
            "$const_UL32" | "$const_log" => (word(bit / 32 * 2), word(bit / 32 * 2 + 1)),
            "$const_X" => (!0, !0),
            "$const_Z" => (0, !0),
            _ => return None,
        };
        Some(b"01zx"[(value >> (bit % 32) & 1 | (unknown >> (bit % 32) & 1) << 1) as usize])
    };
    (0..instance.outputs.first()?.width).map(digit).collect()
}

fn literal(digits: &[u8]) -> String {
    format!("{}'b{}", digits.len(), digits.iter().rev().map(|&digit| char::from(digit)).collect::<String>())
}

impl<'w, 'a> Writer<'w, 'a> {
    fn say(&mut self, line: Line, statement: &str) {
        _ = writeln!(self.text, "`line {line} {statement}");
    }

    fn name(&self, net: Net) -> String {
        self.names.get(&net).cloned().unwrap_or_else(|| format!("{OWN_PREFIX}{}", net.id))
    }

    fn module(mut self) -> Result<(), Fault> {
        let (own, instances) = self.module.instances.split_first().expect("only delivered modules are written");
        let mut taken: HashSet<_> = instances
            .iter()
            .filter(|instance| !instance.kind.starts_with('$'))
            .map(|instance| self.spellings.escaped(instance.name))
            .collect();
        let mut ports = Vec::new();
        let mut connections = Vec::new();
        for (name, &net) in self.module.inputs.iter().zip(&own.outputs).filter(|(_, net)| net.width > 0) {
            self.names.insert(net, self.spellings.escaped(name));
            ports.push(format!("input {} {}", range(net), self.name(net)));
        }
        for (name, net) in self.module.outputs.iter().zip(&own.inputs) {
            let Some(net) = net.filter(|net| net.width > 0) else { continue };
            let name = self.spellings.escaped(name);
            match self.drivers.get(&net).filter(|driver| matches!(driver.kind, "$inout" | "$iinout")) {
                Some(pad) => {
                    ports.push(format!("inout {} {name}", range(net)));
                    self.names.insert(net, name.clone());
                    // Values pass both ways between this port and an instance's.
                    let is_instance = |inner: &Net| {
                        self.drivers
                            .get(inner)
                            .is_some_and(|driver| !driver.kind.starts_with('$') && !self.names.contains_key(inner))
                    };
                    if let Some(inner) = pad.inputs.first().copied().flatten().filter(is_instance) {
                        self.names.insert(inner, name.clone());
                    }
                }
                None => {
                    ports.push(format!("output {} {name}", range(net)));
                    connections.push((name.clone(), net));
                }
            }
            taken.insert(name);
        }
        self.say(own.line, &format!("module {}({});", self.spellings.escaped(self.module.name), ports.join(", ")));
        taken.extend(self.names.values().cloned());
        for instance in instances {
            let is_memory_port = instance.kind.starts_with("$mem") && instance.kind != "$memidx";
            for &net in instance.outputs.iter().skip(usize::from(is_memory_port)) {
                if net.width == 0 || self.names.contains_key(&net) || instance.kind.starts_with("$const") {
                    continue;
                }
                let name = self.spellings.escaped(instance.name);
                if instance.kind.starts_with('$') && instance.name.contains('\\') && taken.insert(name.clone()) {
                    self.names.insert(net, name);
                }
                let is_procedural = instance.kind.ends_with("dff")
                    || ["$pmux", "$dlatch", "$mem_rd_sync", "$dyn_insert", "$dyn_insert_en"].contains(&instance.kind);
                let bits = if matches!(instance.kind, "$memidx" | "$addidx") { "[31:0]".into() } else { range(net) };
                self.say(
                    instance.line,
                    &format!("{} {bits} {};", if is_procedural { "reg" } else { "wire" }, self.name(net)),
                );
            }
        }
        for memory in instances.iter().filter(|instance| instance.kind.starts_with("$memory")) {
            let name = self.spellings.escaped(memory.name);
            let name = if memory.name.contains('\\') && taken.insert(name.clone()) {
                name
            } else {
                format!("\\memory${} ", memory.outputs[0].id)
            };
            self.memory(memory, &name)?;
        }
        for instance in instances {
            if let Some(statement) = self.statement(instance)? {
                self.say(instance.line, &statement);
            }
        }
        for (port, net) in connections {
            self.say(own.line, &format!("assign {port} = {};", self.value(net)?));
        }
        self.say(own.line, "endmodule");
        Ok(())
    }

    fn value(&self, net: Net) -> Result<String, Fault> {
        match self.drivers.get(&net) {
            _ if net.width == 0 => Ok("1'b0".into()),
            Some(edge) if edge.kind.ends_with("edge") => {
                Err(Fault::new(edge.line, "GHDL made no register of this clock edge"))
            }
            Some(driver) if driver.kind.starts_with("$const") => {
                Ok(literal(&digits(driver).ok_or_else(|| unsupported(driver))?))
            }
            _ => Ok(self.name(net)),
        }
    }

    fn input(&self, instance: &Instance, index: usize) -> Result<String, Fault> {
        instance.inputs.get(index).copied().flatten().map_or(Ok("'bz".into()), |net| self.value(net))
    }

    fn edge(&self, instance: &Instance, index: usize) -> Result<String, Fault> {
        let edge = instance.inputs.get(index).and_then(|net| self.drivers.get(net.as_ref()?));
        let edge = edge.filter(|edge| edge.kind.ends_with("edge")).ok_or_else(|| unsupported(instance))?;
        Ok(format!("{} {}", &edge.kind[1..], self.input(edge, 0)?))
    }

    /// A memory's ports form a chain from it, and back to it.
    fn memory(&mut self, memory: &Instance, name: &str) -> Result<(), Fault> {
        let mut ports = Vec::new();
        let mut seen = HashSet::default();
        let mut open: Vec<Net> = memory.inputs.first().copied().flatten().into_iter().collect();
        while let Some(port) = open.pop().and_then(|net| self.drivers.get(&net).copied()) {
            if !port.kind.starts_with("$memory") && seen.insert(port.outputs[0]) {
                let links = if port.kind == "$mem_multiport" { 2 } else { 1 };
                open.extend(port.inputs.iter().take(links).flatten());
                ports.push(port);
            }
        }
        ports.retain(|port| port.kind != "$mem_multiport");
        let data =
            |port: &&Instance| port.outputs.get(1).copied().or_else(|| *port.inputs.get(4)?).map(|net| net.width);
        let width = ports
            .iter()
            .map(data)
            .all_equal_value()
            .ok()
            .flatten()
            .filter(|&width| width > 0)
            .ok_or_else(|| unsupported(memory))?;
        self.say(
            memory.line,
            &format!("reg [{}:0] {name} [0:{}];", width - 1, (memory.outputs[0].width / width).max(1) - 1),
        );
        if let Some(initial) = memory.inputs.get(1).copied().flatten() {
            let digits =
                self.drivers.get(&initial).and_then(|constant| digits(constant)).ok_or_else(|| unsupported(memory))?;
            let words = digits.chunks(width).enumerate().filter(|(_, word)| word.iter().any(|&digit| digit != b'x'));
            let words = words.map(|(address, word)| format!("{name}[{address}] = {};", literal(word))).join(" ");
            self.say(memory.line, &format!("initial begin {words} end"));
        }
        for port in ports.into_iter().rev() {
            let word = format!("{name}[{}]", self.input(port, 1)?);
            let clocked = || Ok::<_, Fault>(format!("always @({}) if ({})", self.edge(port, 2)?, self.input(port, 3)?));
            let statement = match (port.kind, port.outputs.get(1)) {
                ("$mem_rd", Some(&data)) => format!("assign {} = {word};", self.name(data)),
                ("$mem_rd_sync", Some(&data)) => format!("{} {} <= {word};", clocked()?, self.name(data)),
                ("$mem_wr_sync", _) => format!("{} {word} <= {};", clocked()?, self.input(port, 4)?),
                _ => return Err(unsupported(port)),
            };
            self.say(port.line, &statement);
        }
        Ok(())
    }

    fn instance(&self, instance: &Instance, of: &Module) -> Result<String, Fault> {
        let inputs = of.inputs.iter().zip(&instance.inputs).filter_map(|(pin, net)| Some((pin, (*net)?)));
        let outputs = of.outputs.iter().zip(instance.outputs.iter().copied());
        let pin = |(pin, net): (&&str, Net)| Ok(format!(".{}({})", self.spellings.escaped(pin), self.value(net)?));
        let pins: Vec<_> =
            inputs.chain(outputs).filter(|(_, net)| net.width > 0).map(pin).collect::<Result<_, Fault>>()?;
        Ok(format!(
            "{} {}({});",
            self.spellings.escaped(of.name),
            self.spellings.escaped(instance.name),
            pins.join(", ")
        ))
    }

    fn statement(&self, instance: &Instance) -> Result<Option<String>, Fault> {
        if let Some(of) = self.modules.get(instance.kind) {
            return self.instance(instance, of).map(Some);
        }
        let Some(&output) = instance.outputs.first().filter(|net| net.width > 0) else { return Ok(None) };
        let y = self.name(output);
        let input = |index| self.input(instance, index);
        let offset = instance.parameters.first().copied().unwrap_or(0);
        let initial = |index| Ok::<_, Fault>(format!("initial {y} = {};", input(index)?));
        let register = || Ok::<_, Fault>(format!("always @({}) {y} <= {};", self.edge(instance, 0)?, input(1)?));
        let with_reset = || {
            let edges = format!("{}, posedge {}", self.edge(instance, 0)?, input(2)?);
            Ok::<_, Fault>(format!(
                "always @({edges}) if ({}) {y} <= {}; else {y} <= {};",
                input(2)?,
                input(3)?,
                input(1)?
            ))
        };
        Ok(Some(match instance.kind {
            "$dff" => register()?,
            "$idff" => register()? + &initial(2)?,
            "$adff" => with_reset()?,
            "$iadff" => with_reset()? + &initial(4)?,
            "$dlatch" => format!("always @* if ({}) {y} = {};", input(1)?, input(0)?),
            "$pmux" => {
                let cases = instance.inputs.len().saturating_sub(2);
                let case = |index| Ok(format!("{}: {y} = {};", self.slice(instance, 0, index, 1)?, input(index + 2)?));
                let cases: Vec<_> = (0..cases).map(case).collect::<Result<_, Fault>>()?;
                format!("always @* case (1'b1) {} default: {y} = {}; endcase", cases.join(" "), input(1)?)
            }
            "$dyn_insert" | "$dyn_insert_en" => {
                let enable = if instance.inputs.len() > 3 { input(3)? } else { "1'b1".into() };
                let width = instance.inputs.get(1).copied().flatten().ok_or_else(|| unsupported(instance))?.width;
                format!(
                    "always @* begin {y} = {}; if ({enable}) {y}[{} + {offset} +: {width}] = {}; end",
                    input(0)?,
                    input(2)?,
                    input(1)?
                )
            }
            "$inout" | "$iinout" => {
                let pad = self.name(*instance.outputs.get(1).ok_or_else(|| unsupported(instance))?);
                let drive = if input(0)? == pad { String::new() } else { format!("assign {pad} = {};", input(0)?) };
                format!("{drive} assign {y} = {pad};")
            }
            "$resolver" => format!("assign {y} = {}; assign {y} = {};", input(0)?, input(1)?),
            "$memidx" => format!("assign {y} = {} * {offset};", input(0)?),
            kind if ["$const", "$mem"].iter().any(|start| kind.starts_with(start)) || kind.ends_with("edge") => {
                return Ok(None);
            }
            _ => format!("assign {y} = {};", self.expression(instance, output.width)?),
        }))
    }

    /// Some bits of an input, which may be a constant or a single bit.
    fn slice(&self, instance: &Instance, index: usize, offset: usize, width: usize) -> Result<String, Fault> {
        let net = instance.inputs.get(index).copied().flatten().filter(|net| offset + width <= net.width);
        let net = net.ok_or_else(|| unsupported(instance))?;
        match self.drivers.get(&net).and_then(|driver| digits(driver)) {
            Some(digits) => Ok(literal(&digits[offset..][..width])),
            None if width == net.width => self.value(net),
            None => Ok(format!("{}[{offset} +: {width}]", self.value(net)?)),
        }
    }

    fn expression(&self, instance: &Instance, width: usize) -> Result<String, Fault> {
        const BINARY: [(&str, &str); 18] = [
            ("and", "&"),
            ("or", "|"),
            ("xor", "^"),
            ("xnor", "~^"),
            ("add", "+"),
            ("addidx", "+"),
            ("sub", "-"),
            ("mul", "*"),
            ("div", "/"),
            ("rem", "%"),
            ("lsl", "<<"),
            ("lsr", ">>"),
            ("eq", "=="),
            ("ne", "!="),
            ("lt", "<"),
            ("le", "<="),
            ("gt", ">"),
            ("ge", ">="),
        ];
        let kind = instance.kind.trim_start_matches('$');
        let offset = instance.parameters.first().copied().unwrap_or(0) as usize;
        let input = |index| self.input(instance, index);
        match kind {
            "extract" => return self.slice(instance, 0, offset, width),
            "utrunc" | "strunc" => return self.slice(instance, 0, 0, width),
            _ if kind.starts_with("concat") => {
                let parts = instance.inputs.iter().flatten().filter(|net| net.width > 0).map(|&net| self.value(net));
                return Ok(format!("{{{}}}", parts.collect::<Result<Vec<_>, _>>()?.join(", ")));
            }
            _ => {}
        }
        let a = input(0)?;
        let b = input(1)?;
        let signed_a = format!("$signed({a})");
        let signed_b = format!("$signed({b})");
        let operator = |name: &str| BINARY.iter().find(|(known, _)| *known == name).map(|(_, operator)| operator);
        Ok(match kind {
            "signal" | "isignal" | "o" | "io" | "output" | "ioutput" | "port" | "nop" | "enable" | "uextend" => a,
            "sextend" => signed_a,
            "not" => format!("~{a}"),
            "neg" => format!("-{a}"),
            "abs" => format!("{signed_a} < 0 ? -{a} : {a}"),
            "nand" => format!("~({a} & {b})"),
            "nor" => format!("~({a} | {b})"),
            "red_and" => format!("&{a}"),
            "red_or" => format!("|{a}"),
            "red_xor" => format!("^{a}"),
            "asr" => format!("{signed_a} >>> {b}"),
            "rol" => format!("{a} << {b} % {width} | {a} >> {width} - {b} % {width}"),
            "ror" => format!("{a} >> {b} % {width} | {a} << {width} - {b} % {width}"),
            "umod" => format!("{a} % {b}"),
            "smod" => {
                let rest = format!("({signed_a} % {signed_b})");
                format!("{rest} != 0 && ({rest} < 0) != ({signed_b} < 0) ? {rest} + {signed_b} : {rest}")
            }
            "umin" => format!("{a} < {b} ? {a} : {b}"),
            "umax" => format!("{a} < {b} ? {b} : {a}"),
            "smin" => format!("{signed_a} < {signed_b} ? {a} : {b}"),
            "smax" => format!("{signed_a} < {signed_b} ? {b} : {a}"),
            "mux2" => format!("{a} ? {} : {b}", input(2)?),
            "mux4" => {
                let low = self.slice(instance, 0, 0, 1)?;
                format!(
                    "{} ? ({low} ? {} : {}) : ({low} ? {} : {b})",
                    self.slice(instance, 0, 1, 1)?,
                    input(4)?,
                    input(3)?,
                    input(2)?
                )
            }
            "tri" => format!("{a} ? {b} : {width}'bz"),
            "dyn_extract" => format!("{a} >> {b} + {offset}"),
            _ if let Some(operator) = operator(kind).or_else(|| operator(kind.strip_prefix('u')?)) => {
                format!("{a} {operator} {b}")
            }
            _ if let Some(operator) = kind.strip_prefix('s').and_then(operator) => {
                format!("{signed_a} {operator} {signed_b}")
            }
            _ => return Err(unsupported(instance)),
        })
    }
}
