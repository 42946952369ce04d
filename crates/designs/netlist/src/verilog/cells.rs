//! Finds the cell behind each instance, by its name and its pins.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::lift::{Placeholders, lift};
use super::parameters::{self, Parameters};
use super::syntax::{Symbol, Symbols};
use crate::cell::{Cell, Direction, Primitive, StateKind};
use crate::library::binding::{self, Connection};
use crate::limits;
use crate::netlist::{CellId, Name, Netlist};
use crate::read::ReadOptions;
use crate::source::{Fault, Line};
use crate::words::Level;
use crate::words::fpga;
use crate::words::yosys::{BuiltIn, Spans, design_file};

/// One connection of an instance: its pin's name, unless it is by position, and its width.
pub(super) type Slot = (Option<Symbol>, u32);

/// How the connections of an instance land on a cell.
pub(super) struct Binding {
    pub cell: CellId,
    pub pin_count: usize,
    /// The cell's pins for each connection; none for a supply.
    pub pins: Vec<Range<usize>>,
    /// The place and the name of each connection that is a supply.
    pub supplies: Vec<(usize, Name)>,
}

/// The ports of an empty module of the cell's name, which give the order and direction of its pins.
pub(super) type Outline<'a> = Vec<(&'a str, Direction, usize)>;

/// The netlist being built, with the cells that it has so far.
pub(super) struct CellTable<'a> {
    pub netlist: Netlist,
    pub symbols: &'a Symbols<'a>,
    options: &'a ReadOptions,
    /// Keyed by the slots, followed by one that holds the cell's name and its parameters.
    bindings: HashMap<Vec<Slot>, Rc<Binding>>,
    by_name: HashMap<String, Vec<CellId>>,
    primitives: HashMap<(Primitive, usize), CellId>,
    placeholders: Placeholders,
    spans: Spans<'static>,
    source_lines: HashMap<Symbol, Option<Line>>,
    spare_bits: usize,
}

impl<'a> CellTable<'a> {
    pub fn new(netlist: Netlist, symbols: &'a Symbols<'a>, options: &'a ReadOptions, source_bytes: usize) -> Self {
        let (bindings, by_name, primitives, placeholders, source_lines) = Default::default();
        let spans = Spans::new(&design_file);
        let spare_bits = limits::expansion(source_bytes);
        Self { netlist, symbols, options, bindings, by_name, primitives, placeholders, spans, source_lines, spare_bits }
    }

    /// The first place that a `src` attribute gives.
    pub fn source_line(&mut self, attribute: Symbol) -> Option<Line> {
        *self.source_lines.entry(attribute).or_insert_with(|| {
            let span = *self.spans.parse(self.symbols.name(attribute)).first()?;
            Some(self.netlist.places.add(span.file, span.line))
        })
    }

    /// The netlist, once all its gates are in. One with cells that are built from their parameters becomes words.
    pub fn finish(self) -> Result<Netlist, Fault> {
        let mut netlist = self.netlist;
        netlist.places.files = self.spans.files;
        if self.placeholders.is_empty() {
            return Ok(netlist);
        }
        let lifted = lift(&netlist, &self.placeholders, self.spare_bits);
        let Err(error) = lifted.and_then(|design| netlist.take_words(design, Level::Gates, self.options)) else {
            return Ok(netlist);
        };
        let line = error.location.as_ref().and_then(|location| {
            let (_, first) = netlist.sources.files().iter().find(|(file, _)| *file == location.file)?;
            Some(first.saturating_add(location.line - 1))
        });
        Err(line.map_or_else(|| Fault::new(0, error.to_string()), |line| Fault::new(line, error.problem.to_string())))
    }

    /// Refuses a small text that spells out a vast number of bits.
    pub fn spend(&mut self, bits: usize, line: Line) -> Result<(), Fault> {
        let left = self.spare_bits.checked_sub(bits);
        self.spare_bits = left
            .ok_or_else(|| Fault::new(line, "the buses here hold far more bits than a netlist of this size can use"))?;
        Ok(())
    }

    pub fn knows(&self, name: &str) -> bool {
        self.options.has_cell(name)
    }

    fn intern(&mut self, cell: Arc<Cell>) -> CellId {
        let known = self.by_name.entry(cell.name.clone()).or_default();
        known.iter().copied().find(|&id| self.netlist.cells[id.index()] == cell).unwrap_or_else(|| {
            known.push(self.netlist.add_cell(cell));
            known[known.len() - 1]
        })
    }

    #[inline]
    pub fn primitive(&mut self, primitive: Primitive, terminals: usize, line: Line) -> Result<CellId, Fault> {
        if let Some(&cell) = self.primitives.get(&(primitive, terminals)) {
            return Ok(cell);
        }
        let cell = self.netlist.add_cell(primitive.cell(terminals).map_err(|cause| Fault::new(line, cause))?);
        self.primitives.insert((primitive, terminals), cell);
        Ok(cell)
    }

    pub fn multiplexer(&mut self) -> CellId {
        self.intern(Cell::multiplexer().into())
    }

    pub fn register(&mut self, kind: StateKind, active_high: bool) -> CellId {
        self.intern(Cell::register(kind, active_high).into())
    }

    /// `slots` is scratch space that holds the instance's connections.
    #[inline]
    pub fn bind(
        &mut self,
        of: Symbol,
        parameters: Option<Symbol>,
        slots: &mut Vec<Slot>,
        outline: impl FnOnce() -> Option<Outline<'a>>,
        line: Line,
    ) -> Result<Rc<Binding>, Fault> {
        slots.push((Some(of), parameters.unwrap_or(Symbol::MAX)));
        if let Some(binding) = self.bindings.get(slots.as_slice()) {
            return Ok(binding.clone());
        }
        let name = self.symbols.name(of);
        let given = &slots[..slots.len() - 1];
        let binding = Rc::new(self.resolve(name, parameters, given, outline(), line)?);
        self.bindings.insert(slots.clone(), binding.clone());
        Ok(binding)
    }

    fn resolve(
        &mut self,
        name: &str,
        parameters: Option<Symbol>,
        slots: &[Slot],
        outline: Option<Outline>,
        line: Line,
    ) -> Result<Binding, Fault> {
        let outline = outline.unwrap_or_default();
        let declared: HashMap<_, _> =
            outline.iter().map(|&(pin, direction, width)| (pin, (direction, width))).collect();
        let connection = |(position, &(pin, width)): (usize, &Slot)| {
            let pin = pin.map(|pin| self.symbols.name(pin)).or(outline.get(position).map(|&(pin, ..)| pin));
            let (direction, width) =
                pin.and_then(|pin| declared.get(pin).copied()).unwrap_or((Direction::Inout, width as usize));
            Connection { pin, width, direction }
        };
        let mut connections: Vec<_> = slots.iter().enumerate().map(connection).collect();
        let refuse = |cause| Fault::new(line, cause);
        let Some(directions) = self.built_from_parameters(name, &connections) else {
            let bound = binding::bind(name, &connections, &self.options.libraries, self.options.opaque);
            let binding::Binding { mut cell, pins } = bound.map_err(refuse)?;
            if let (Some(_), Some(list)) = (&cell.opaque, parameters) {
                Arc::make_mut(&mut cell).parameters = self.symbols.name(list).split_whitespace().collect();
            }
            let names =
                pins.iter().positions(Range::is_empty).filter_map(|place| Some((place, connections[place].pin?)));
            let supplies = names.map(|(place, name)| (place, self.netlist.keep_name(name))).collect();
            return Ok(Binding { pin_count: cell.pins.len(), cell: self.intern(cell), pins, supplies });
        };
        connections.iter_mut().zip(directions).for_each(|(connection, direction)| connection.direction = direction);
        let binding::Binding { cell, pins } = binding::opaque_box(name, &connections).map_err(refuse)?;
        let pin_count = cell.pins.len();
        let cell = self.netlist.add_cell(cell);
        let parameters =
            parameters.map_or(Ok(Parameters::new()), |list| parameters::parse(self.symbols.name(list), line))?;
        self.placeholders.insert(cell, parameters);
        Ok(Binding { pin_count, cell, pins, supplies: Vec::new() })
    }

    /// The direction of each connection, if the cell is an FPGA's primitive or one of Yosys's word-level cells.
    fn built_from_parameters(&self, name: &str, connections: &[Connection]) -> Option<Vec<Direction>> {
        let pins: Vec<_> = connections.iter().map(|connection| connection.pin).collect::<Option<_>>()?;
        let is_given = self.options.libraries.iter().any(|library| !library.find(name).is_empty());
        if is_given || pins.is_empty() || !pins.iter().all_unique() {
            return None;
        }
        if let Some(primitive) = fpga::Primitive::find(name, pins.iter().copied()) {
            return pins.iter().map(|pin| primitive.direction(pin)).collect();
        }
        let is_word_level =
            name.starts_with('$') && !name.starts_with("$paramod") && !name.starts_with("$memory") && !self.knows(name);
        if is_word_level { Some(pins.iter().map(|pin| BuiltIn::direction(name, pin)).collect()) } else { None }
    }
}
