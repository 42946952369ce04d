//! A netlist that is made from words, and the gates that it lowers them to.

mod arithmetic;
mod bound;
mod cells;
mod gates;
mod memory;
mod names;
mod plan;
mod sweep;
mod unknowns;

use std::any::Any;
use std::sync::{Arc, OnceLock};

use self::bound::{Bound, Expanded};
use self::plan::Plan;
use self::sweep::Lowered;
use crate::ReadOptions;
use crate::netlist::{GateId, NetId, Netlist, Words};
use crate::notes::Note;
use crate::source::ReadError;
use crate::words::{Bit, Delivered, Design, DesignError, Level, Module};

#[derive(Debug)]
struct Source {
    design: Design,
    level: Level,
    /// With library cells still as boxes, so that they keep their names, areas and powers as gates.
    flat: Module,
    bound: Bound,
    plan: Plan,
    expanded: OnceLock<Option<Expanded>>,
    lowered: OnceLock<Lowered>,
}

impl Source {
    fn expanded(&self) -> Option<&Expanded> {
        self.expanded.get_or_init(|| self.bound.expand(&self.flat)).as_ref()
    }

    fn lowered(&self) -> &Lowered {
        self.lowered.get_or_init(|| cells::lower(&self.design, &self.flat, &self.bound, &self.plan))
    }

    fn flat_words(&self) -> &Module {
        self.expanded().map_or(&self.flat, |expanded| &expanded.module)
    }
}

impl Words for Source {
    fn gates(&self) -> &Netlist {
        &self.lowered().netlist
    }

    fn find_net(&self, path: &str) -> Option<NetId> {
        let bus = path.rsplit_once('[').map_or(path, |(bus, _)| bus);
        for wire in self.flat.wires.iter().filter(|wire| bus.ends_with(&wire.name) || path.ends_with(&wire.name)) {
            let scope = self.flat.path(wire.scope, "");
            let Some(name) = path.strip_prefix(&scope) else { continue };
            if let Some(offset) = (0..wire.bits.len()).find(|&offset| wire.bit_name(offset) == name) {
                return self.lowered().nets[wire.bits[offset].index()];
            }
        }
        None
    }
}

impl Netlist {
    /// Keeps the design, and makes gates of it only when they are asked for. A box that is named for a library cell
    /// gets that cell's function. Any other is refused, unless the options allow opaque cells.
    pub fn from_words(design: Design, options: &ReadOptions) -> Result<Self, ReadError> {
        let file = design.files.first().cloned().unwrap_or_default();
        Self::delivered(Delivered { design, level: Level::Rtl, unused: Vec::new() }, options)
            .map_err(|error| error.in_file(&file))
    }

    pub(crate) fn delivered(delivered: Delivered, options: &ReadOptions) -> Result<Self, DesignError> {
        let Delivered { design, level, unused } = delivered;
        let mut netlist = Self::new(&design.modules[design.top].name);
        if !unused.is_empty() {
            netlist.notes.push(Note::UnusedModules { modules: unused });
        }
        netlist.take_words(design, level, options)?;
        Ok(netlist)
    }

    /// Puts the design in place of any gates, and keeps what the reader has noted.
    pub(crate) fn take_words(
        &mut self,
        design: Design,
        level: Level,
        options: &ReadOptions,
    ) -> Result<(), DesignError> {
        let flat = design.flatten()?;
        let bound = Bound::new(&design, &flat, options)?;
        let plan = Plan::new(&flat, plan::MEMORY_BITS)?;
        self.has_unknowns |= plan::has_unknowns(&flat);
        self.set_gates(Self::new(""));
        let source = Source { design, level, flat, bound, plan, expanded: OnceLock::new(), lowered: OnceLock::new() };
        self.words = Some(Arc::new(source));
        Ok(())
    }

    fn source(&self) -> Option<&Source> {
        let words: &dyn Any = &**self.words.as_ref()?;
        words.downcast_ref()
    }

    fn rtl(&self) -> Option<&Source> {
        self.source().filter(|source| source.level == Level::Rtl)
    }

    /// The modules of an RTL design. `None` for a gate-level netlist, and once a gate has been edited.
    pub fn words(&self) -> Option<&Design> {
        Some(&self.rtl()?.design)
    }

    /// [`Self::words`] flattened, with each library cell replaced by its function.
    pub fn flat_words(&self) -> Option<&Module> {
        Some(self.rtl()?.flat_words())
    }

    /// As [`Self::flat_words`], but also for a netlist that is read through words: an FPGA's, or one in JSON, BLIF,
    /// AIGER or EDIF. Its memories and multipliers are words, and the rest is single bits.
    pub fn any_flat_words(&self) -> Option<&Module> {
        Some(self.source()?.flat_words())
    }

    /// The place in [`Self::any_flat_words`]'s cells of the one that a gate came from. A library buffer has none.
    pub fn word_cell(&self, gate: GateId) -> Option<usize> {
        let source = self.source()?;
        let cell = source.lowered().cells[gate.index()] as usize;
        source.expanded().map_or(Some(cell), |expanded| expanded.cells[cell])
    }

    /// The net that carries a bit of [`Self::any_flat_words`]. A bit that has no name and reaches nothing has none.
    pub fn word_net(&self, bit: Bit) -> Option<NetId> {
        let source = self.source()?;
        let bit = source.expanded().map_or(Some(bit), |expanded| expanded.bits[bit.index()])?;
        source.lowered().nets[bit.index()]
    }

    /// The same design, with flip-flops for each memory of up to `bits` bits.
    pub fn with_memories_as_gates(&self, bits: usize) -> Result<Self, DesignError> {
        let Some(source) = self.source() else { return Ok(self.clone()) };
        let source = Source {
            design: source.design.clone(),
            level: source.level,
            flat: source.flat.clone(),
            bound: source.bound.clone(),
            plan: Plan::new(&source.flat, bits)?,
            expanded: OnceLock::new(),
            lowered: OnceLock::new(),
        };
        Ok(Self { words: Some(Arc::new(source)), ..self.clone() })
    }
}
