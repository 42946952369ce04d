//! Turns one module of the JSON into a word-level module.

use foldhash::{HashMap, HashSet};

use super::cells::BuiltIn;
use super::json::{self, Attributes, Signal};
use super::spans::{self, Spans};
use crate::cell::Direction;
use crate::source::{Location, excerpt};
use crate::words::boxes::Guess;
use crate::words::build::{Builder, number, resized};
use crate::words::fpga::{Primitive, Primitives};
use crate::words::instance::Instance;
use crate::words::parameter::Value;
use crate::words::{Bit, DesignError, Memory, Module, Op, Port, Problem, Span, Wire, Word};

/// What the modules of a file share.
pub(super) struct Context<'a> {
    pub declared: HashMap<&'a str, &'a json::Module<'a>>,
    /// Those that are more than a box.
    pub delivered: HashSet<&'a str>,
    /// The modules that the top one reaches, in the design's order.
    pub used: Vec<&'a str>,
    pub indices: HashMap<&'a str, usize>,
    pub spans: Spans<'a>,
    pub bits_left: usize,
}

pub(super) struct ModuleReader<'a, 'c> {
    context: &'c mut Context<'a>,
    builder: Builder,
    nets: HashMap<u32, Bit>,
    built_in: BuiltIn,
    primitives: Primitives<'a>,
    /// Boxes whose pins have no declared direction.
    undeclared: Vec<(Instance<'a>, Vec<Span>)>,
}

/// Yosys starts the names that it makes up with a dollar sign.
fn public(name: &str) -> &str {
    if name.starts_with('$') { "" } else { name.strip_prefix('\\').unwrap_or(name) }
}

/// Undoes `$paramod$hash\name`, `$paramod\name\W=8` and `name$top.instance`.
fn source_name<'a>(name: &'a str, attributes: &'a Attributes, top: &str) -> &'a str {
    if let Some(given) = &attributes.hdlname {
        given.text().trim_start_matches('\\')
    } else if name.starts_with("$paramod") {
        name.split('\\').nth(1).unwrap_or(name)
    } else {
        name.split_once(&format!("${}.", excerpt(top))).map_or(name, |(name, _)| name)
    }
}

fn shown(value: &Value) -> String {
    match value.bits() {
        Some(bits) if !bits.is_empty() => {
            number(&bits).map_or_else(|| format!("{}'b{}", bits.len(), value.0), |number| number.to_string())
        }
        _ => value.text().to_owned(),
    }
}

fn range(width: usize, offset: i32, upto: u8) -> Result<Option<(i32, i32)>, Problem> {
    if width == 0 || (width == 1 && offset == 0) {
        return Ok(None);
    }
    let last = i32::try_from(i64::from(offset) + width as i64 - 1);
    let last = last.map_err(|_| Problem::Limit("a bus's range does not fit 32 bits".into()))?;
    Ok(Some(if upto == 0 { (last, offset) } else { (offset, last) }))
}

impl<'a, 'c> ModuleReader<'a, 'c> {
    pub fn read(context: &'c mut Context<'a>, index: usize) -> Result<Module, DesignError> {
        let name = context.used[index];
        let source = context.declared[name];
        let builder = Builder::new(source_name(name, &source.attributes, context.used[0]), index);
        let mut reader = Self {
            context,
            builder,
            nets: HashMap::default(),
            built_in: BuiltIn::default(),
            primitives: Primitives::default(),
            undeclared: Vec::new(),
        };
        if let Err(problem) = reader.contents(source) {
            let span = reader.builder.spans.first().copied().or(reader.builder.module.span);
            let files = &reader.context.spans.files;
            let location = span.map(|span| Location { file: files[span.file as usize].clone(), line: span.line });
            let problem = problem.within(&format!("module `{}`", excerpt(&reader.builder.module.name)));
            return Err(DesignError { location, problem });
        }
        reader.context.bits_left = reader.context.bits_left.saturating_sub(reader.builder.size());
        let mut module = reader.builder.finish();
        spans::inherit(&mut module);
        Ok(module)
    }

    fn spans(&mut self, attributes: &Attributes) -> Vec<Span> {
        attributes.src.as_ref().map_or(Vec::new(), |src| self.context.spans.parse(src.text()))
    }

    fn word(&mut self, signals: &[Signal]) -> Word {
        let bit = |signal: &Signal| match *signal {
            Signal::Constant(bit) => bit,
            Signal::Net(number) => *self.nets.entry(number).or_insert_with(|| self.builder.net()),
        };
        signals.iter().map(bit).collect()
    }

    fn contents(&mut self, source: &'a json::Module<'a>) -> Result<(), Problem> {
        self.builder.module.span = self.spans(&source.attributes).first().copied();
        let parameters = source.parameter_default_values.iter();
        self.builder.module.parameters = parameters.map(|(name, value)| (name.to_owned(), shown(value))).collect();
        self.ports_and_wires(source)?;
        for (name, memory) in source.memories.iter() {
            let memory = Memory {
                name: name.to_owned(),
                width: memory.width as usize,
                words: memory.size as usize,
                first_address: memory.start_offset.into(),
                initial: Vec::new(),
                span: self.spans(&memory.attributes).first().copied(),
                scope: 0,
            };
            self.built_in.memories.declare(&mut self.builder, memory)?;
        }
        let leftovers = leftovers(source);
        for (name, cell) in source.cells.iter().filter(|(name, _)| !leftovers.contains(name)) {
            self.builder.spans = self.spans(&cell.attributes);
            self.cell(name, cell).map_err(|problem| problem.in_cell(&cell.kind.0, name))?;
            self.builder.check_size(self.context.bits_left)?;
        }
        std::mem::take(&mut self.built_in).finish(&mut self.builder, self.context.bits_left)?;
        std::mem::take(&mut self.primitives).finish(&mut self.builder, self.context.bits_left)?;
        if !self.undeclared.is_empty() {
            let words = self.undeclared.iter().flat_map(|(cell, _)| &cell.connections).map(|(_, word)| word);
            let guess = Guess::new(&self.builder, words);
            for (cell, spans) in std::mem::take(&mut self.undeclared) {
                self.builder.spans = spans;
                let pins = cell.connections.into_iter().map(|(pin, word)| (pin, guess.direction(&word), word));
                self.builder.add_box(cell.name, cell.cell, pins.collect());
            }
        }
        Ok(())
    }

    fn ports_and_wires(&mut self, source: &json::Module) -> Result<(), Problem> {
        let mut port_wires = HashMap::default();
        for (name, port) in source.ports.iter() {
            let bits = self.word(&port.bits);
            let range = range(bits.len(), port.offset, port.upto)?;
            let module = &mut self.builder.module;
            module.ports.push(Port { name: name.to_owned(), direction: port.direction, bits: bits.clone() });
            port_wires.insert(name, module.wires.len());
            let direction = Some(port.direction);
            module.wires.push(Wire { name: name.to_owned(), bits, range, direction, span: None, scope: 0 });
        }
        for (name, net) in source.netnames.iter() {
            if let Some(value) = net.attributes.init.as_ref().and_then(Value::bits) {
                let bits = self.word(&net.bits);
                self.builder.start_at(&bits, &value);
            }
            if public(name).is_empty() {
                continue;
            }
            let span = self.spans(&net.attributes).first().copied();
            if let Some(&index) = port_wires.get(name) {
                self.builder.module.wires[index].span = span;
            } else {
                let bits = self.word(&net.bits);
                let range = range(bits.len(), net.offset, net.upto)?;
                let name = public(name).to_owned();
                self.builder.module.wires.push(Wire { name, bits, range, direction: None, span, scope: 0 });
            }
        }
        Ok(())
    }

    fn cell(&mut self, name: &'a str, source: &'a json::Cell<'a>) -> Result<(), Problem> {
        let kind = &*source.kind.0;
        let declared = self.context.declared.get(kind).copied();
        let delivered = self.context.delivered.get(kind).and(declared);
        let cell = Instance {
            cell: kind,
            name: public(name),
            parameters: source.parameters.iter().collect(),
            connections: source.connections.iter().map(|(pin, signals)| (pin, self.word(signals))).collect(),
        };
        if let Some(module) = delivered {
            if !cell.parameters.is_empty() {
                return Err(Problem::Unsupported(
                    "its parameters are not applied; run Yosys's `hierarchy` first".into(),
                ));
            }
            let index = *self.context.indices.entry(kind).or_insert_with(|| {
                self.context.used.push(kind);
                self.context.used.len() - 1
            });
            let ports = self.by_port(&cell, module)?.into_iter().map(|(_, direction, word)| (direction, word));
            let name = if cell.name.is_empty() { name } else { cell.name };
            self.builder.add_instance(name, Op::Instance { module: index }, ports);
            return Ok(());
        }
        // A type that a design spells with an escaped dollar sign arrives with its backslash.
        let cell = Instance { cell: kind.strip_prefix('\\').unwrap_or(kind), ..cell };
        if cell.cell.starts_with('$') && self.built_in.build(&mut self.builder, &cell)? {
            return Ok(());
        }
        if let Some(primitive) = Primitive::find(cell.cell, cell.connections.iter().map(|(pin, _)| *pin)) {
            return self.primitives.add(&mut self.builder, primitive, Instance { name, ..cell });
        }
        if let Some(module) = declared {
            let pins = self.by_port(&cell, module)?;
            self.builder.add_box(cell.name, source_name(kind, &module.attributes, self.context.used[0]), pins);
        } else if kind.starts_with('$') {
            return Err(Problem::Unsupported("this type of cell is not known".into()));
        } else {
            let directions: HashMap<_, _> = source.port_directions.iter().collect();
            let pins = cell.connections.iter().map(|(pin, word)| Some((*pin, **directions.get(pin)?, word.clone())));
            match pins.collect() {
                Some(pins) => self.builder.add_box(cell.name, cell.cell, pins),
                None => self.undeclared.push((cell, self.builder.spans.clone())),
            }
        }
        Ok(())
    }

    /// The word on each of a module's ports, at the port's width.
    fn by_port(
        &mut self,
        cell: &Instance,
        module: &'a json::Module,
    ) -> Result<Vec<(&'a str, Direction, Word)>, Problem> {
        let mut connections: HashMap<&str, &Word> = cell.connections.iter().map(|(pin, word)| (*pin, word)).collect();
        self.context.bits_left = self.context.bits_left.saturating_sub(module.ports.0.len());
        let mut ports = Vec::new();
        for (position, (name, port)) in module.ports.iter().enumerate() {
            let given = connections.remove(name).or_else(|| connections.remove(&*format!("${}", position + 1)));
            let given = given.map_or(&[][..], |word| &word[..]);
            let width = port.bits.len();
            let mut word = resized(given, width, false);
            if port.direction != Direction::Input {
                if port.direction == Direction::Output && given.iter().any(|&bit| bit == Bit::ZERO || bit == Bit::ONE) {
                    return Err(Problem::Syntax(format!(
                        "its output `{}` is also driven by a constant",
                        excerpt(name)
                    )));
                }
                word.truncate(given.len());
                word.extend(self.builder.nets(width - word.len()));
            } else if given.is_empty() {
                word.fill(Bit::FLOATING);
            }
            ports.push((name, port.direction, word));
        }
        match connections.keys().min() {
            Some(pin) => Err(Problem::Syntax(format!("it has no port `{}`", excerpt(pin)))),
            None => Ok(ports),
        }
    }
}

/// The flip-flops that `proc` makes for the front end's own temporaries: no name holds them, and nothing reads them.
fn leftovers<'a>(module: &'a json::Module) -> HashSet<&'a str> {
    let nets = |signals: &'a Vec<Signal>| {
        signals.iter().filter_map(|signal| if let Signal::Net(number) = *signal { Some(number) } else { None })
    };
    let is_candidate = |name: &str, cell: &json::Cell| {
        name.starts_with("$procdff$") && matches!(&*cell.kind.0, "$dff" | "$adff" | "$aldff" | "$dffsr")
    };
    let mut seen = HashSet::default();
    let mut candidates = Vec::new();
    for (name, cell) in module.cells.iter() {
        for (pin, signals) in cell.connections.iter() {
            if pin == "Q" && is_candidate(name, cell) {
                candidates.push((name, signals));
            }
        }
    }
    let named = module.netnames.iter().filter(|(name, _)| !public(name).is_empty()).map(|(_, net)| &net.bits);
    seen.extend(named.chain(module.ports.iter().map(|(_, port)| &port.bits)).flat_map(nets));
    candidates.retain(|(_, output)| !nets(output).any(|net| seen.contains(&net)));
    if !candidates.is_empty() {
        for (name, cell) in module.cells.iter() {
            let read = cell.connections.iter().filter(|&(pin, _)| !(pin == "Q" && is_candidate(name, cell)));
            seen.extend(read.flat_map(|(_, signals)| nets(signals)));
        }
    }
    candidates.retain(|(_, output)| !nets(output).any(|net| seen.contains(&net)));
    candidates.into_iter().map(|(name, _)| name).collect()
}
