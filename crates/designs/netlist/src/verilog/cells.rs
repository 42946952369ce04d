//! Finds the cell behind each instance, by its name and its pins.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::syntax::{Symbol, Symbols};
use crate::cell::{Cell, Direction, Origin, Pin, Primitive, StateKind};
use crate::library::Library;
use crate::limits;
use crate::netlist::{CellId, Netlist};
use crate::read::ReadOptions;
use crate::source::{Fault, Line, excerpt};

/// Pins that a placed netlist connects and a cell's description leaves out.
const SUPPLY_PINS: [&str; 13] =
    ["VDD", "VSS", "VPWR", "VGND", "VPB", "VNB", "KAPWR", "VPWRIN", "LOWLVPWR", "VNW", "VPW", "vdd", "gnd"];

/// One connection of an instance: its pin's name, unless it is by position, and its width.
pub(super) type Slot = (Option<Symbol>, u32);

/// How the connections of an instance land on a cell.
pub(super) struct Binding {
    pub cell: CellId,
    pub pin_count: usize,
    /// The cell's pins for each connection; none for a supply.
    pub pins: Vec<Range<usize>>,
}

/// The ports of an empty module of the cell's name, which give the order and direction of its pins.
pub(super) type Outline<'a> = Vec<(&'a str, Direction, usize)>;

/// The netlist being built, with the cells that it has so far.
pub(super) struct CellTable<'a> {
    pub netlist: Netlist,
    pub symbols: &'a Symbols<'a>,
    options: &'a ReadOptions,
    /// Keyed by the slots, followed by one that holds the cell's name.
    bindings: HashMap<Vec<Slot>, Rc<Binding>>,
    by_name: HashMap<String, Vec<CellId>>,
    primitives: HashMap<(Primitive, usize), CellId>,
    spare_bits: usize,
}

impl<'a> CellTable<'a> {
    pub fn new(netlist: Netlist, symbols: &'a Symbols<'a>, options: &'a ReadOptions, source_bytes: usize) -> Self {
        let (bindings, by_name, primitives) = Default::default();
        Self { netlist, symbols, options, bindings, by_name, primitives, spare_bits: limits::expansion(source_bytes) }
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
        slots: &mut Vec<Slot>,
        outline: impl FnOnce() -> Option<Outline<'a>>,
        line: Line,
    ) -> Result<Rc<Binding>, Fault> {
        slots.push((Some(of), 0));
        if let Some(binding) = self.bindings.get(slots.as_slice()) {
            return Ok(binding.clone());
        }
        let name = self.symbols.name(of);
        let given = &slots[..slots.len() - 1];
        let binding = Rc::new(self.resolve(name, given, outline()).map_err(|cause| Fault::new(line, cause))?);
        self.bindings.insert(slots.clone(), binding.clone());
        Ok(binding)
    }

    fn resolve(&mut self, name: &str, slots: &[Slot], outline: Option<Outline>) -> Result<Binding, String> {
        if slots.len() > limits::TERMINALS {
            return Err(format!("`{}` has more than {} connections", excerpt(name), limits::TERMINALS));
        }
        let outlined = |position: usize| Some(outline.as_ref()?.get(position)?.0);
        let pin_names = slots
            .iter()
            .enumerate()
            .map(|(position, (pin, _))| pin.map(|pin| self.symbols.name(pin)).or(outlined(position)));
        let pin_names: Vec<_> = pin_names.collect();
        if let Some(twice) = pin_names.iter().flatten().duplicates().next() {
            return Err(format!("pin `{}` of `{}` is connected twice", excerpt(twice), excerpt(name)));
        }
        let given = self.options.libraries.iter().flat_map(|library| library.find(name)).collect_vec();
        let built_in = Library::built_in().iter().flat_map(|library| library.find(name)).collect_vec();
        // The user's library is the truth about any name that it has.
        let trusted = !given.is_empty();
        let candidates = if trusted { given } else { built_in };
        let fitting = candidates.iter().find_map(|cell| Some((cell.clone(), fit(cell, &pin_names, trusted)?)));
        let (cell, pins) = match fitting {
            Some(found) => found,
            None if self.options.opaque && !trusted => opaque_box(name, &pin_names, slots, outline)?,
            None => return Err(unknown(name, &pin_names, &candidates, trusted)),
        };
        if let (Some(why), false) = (&cell.opaque, self.options.opaque) {
            return Err(format!(
                "cell `{}` has no known function ({why}); pass --opaque to read it as a box",
                excerpt(name)
            ));
        }
        Ok(Binding { pin_count: cell.pins.len(), cell: self.intern(cell), pins })
    }
}

/// A built-in cell is only a guess from a name, so an instance must name every input that it has.
fn fit(cell: &Cell, pin_names: &[Option<&str>], trusted: bool) -> Option<Vec<Range<usize>>> {
    let mut buses = Vec::new();
    for bus in cell.pins.chunk_by(|a, b| a.name == b.name) {
        let start = buses.last().map_or(0, |last: &Range<usize>| last.end);
        buses.push(start..start + bus.len());
    }
    let ordered = trusted || cell.origin == Origin::Library("benchmarks".into()) && buses.len() == 3;
    let place = |(position, name): (usize, &Option<&str>)| match name {
        None => buses.get(position).filter(|_| ordered).cloned(),
        Some(name) => buses
            .iter()
            .find(|bus| cell.pins[bus.start].name == *name)
            .cloned()
            .or(SUPPLY_PINS.contains(name).then_some(0..0)),
    };
    let pins = pin_names.iter().enumerate().map(place).collect::<Option<Vec<_>>>()?;
    let complete =
        cell.drives().next().is_none() || cell.inputs().all(|input| pins.iter().any(|bus| bus.contains(&input)));
    (trusted || complete).then_some(pins)
}

fn opaque_box(
    name: &str,
    pin_names: &[Option<&str>],
    slots: &[Slot],
    outline: Option<Outline>,
) -> Result<(Arc<Cell>, Vec<Range<usize>>), String> {
    let (mut pins, mut places) = (Vec::new(), Vec::new());
    for (pin_name, &(_, width)) in pin_names.iter().zip(slots) {
        let declared = outline.iter().flatten().find(|(port, ..)| Some(*port) == *pin_name);
        let (direction, width) =
            declared.map_or((Direction::Inout, width.max(1) as usize), |&(_, direction, width)| (direction, width));
        if pins.len() + width > limits::TERMINALS {
            return Err(format!("`{}` has more than {} pins", excerpt(name), limits::TERMINALS));
        }
        places.push(pins.len()..pins.len() + width);
        let pin_name = pin_name.map_or_else(|| places.len().to_string(), str::to_owned);
        pins.extend(std::iter::repeat_n(Pin::new(pin_name, direction), width));
    }
    let cell = Cell { opaque: Some("it is in no library".into()), ..Cell::new(name, Origin::Unknown, pins) };
    Ok((cell.into(), places))
}

fn unknown(name: &str, pin_names: &[Option<&str>], candidates: &[Arc<Cell>], trusted: bool) -> String {
    let name = excerpt(name);
    let advice = "add its library with --lib, or pass --opaque to read it as a box";
    let Some(known) = candidates.last() else { return format!("unknown cell `{name}`; {advice}") };
    let known = known.pins.iter().map(|pin| &pin.name).dedup().join(", ");
    let used = excerpt(&pin_names.iter().flatten().join(", "));
    match (trusted, pin_names.contains(&None)) {
        (true, true) => {
            format!("cell `{name}` has only the pins {known}, and this instance connects {}", pin_names.len())
        }
        (true, false) => {
            format!("cell `{name}` has the pins {known} in its library, but this instance connects {used}")
        }
        (false, true) => {
            format!("cell `{name}` is connected by position, and the order of its pins is not known; {advice}")
        }
        (false, false) => {
            format!("unknown cell `{name}` with the pins {used} (the built-in one has {known}); {advice}")
        }
    }
}
