//! Finds the cell behind each instance, by its name and its pins.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::syntax::{Symbol, Symbols};
use crate::cell::{Cell, Direction, Primitive, StateKind};
use crate::library::binding::{self, Connection};
use crate::limits;
use crate::netlist::{CellId, Netlist};
use crate::read::ReadOptions;
use crate::source::{Fault, Line};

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
        let outline = outline.unwrap_or_default();
        let declared: HashMap<_, _> =
            outline.iter().map(|&(pin, direction, width)| (pin, (direction, width))).collect();
        let connection = |(position, &(pin, width)): (usize, &Slot)| {
            let pin = pin.map(|pin| self.symbols.name(pin)).or(outline.get(position).map(|&(pin, ..)| pin));
            let (direction, width) =
                pin.and_then(|pin| declared.get(pin).copied()).unwrap_or((Direction::Inout, width as usize));
            Connection { pin, width, direction }
        };
        let connections: Vec<_> = slots.iter().enumerate().map(connection).collect();
        let binding::Binding { cell, pins } =
            binding::bind(name, &connections, &self.options.libraries, self.options.opaque)?;
        Ok(Binding { pin_count: cell.pins.len(), cell: self.intern(cell), pins })
    }
}
