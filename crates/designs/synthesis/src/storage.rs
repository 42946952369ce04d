//! A flip-flop or a latch of the library for each stored bit.

use std::sync::Arc;

use foldhash::HashMap;
use laocoon_logic::{Graph, Lit, Storage};
use laocoon_netlist::{Cell, CellKind, StateKind};

use crate::area;
use crate::error::SynthesisError;
use crate::fitting::Fitting;
use crate::instance::Instance;

/// What a stored bit asks of its cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Need {
    is_latch: bool,
    clock_is_inverted: bool,
    clears: bool,
    presets: bool,
}

pub(crate) struct StorageCells<'a> {
    cells: &'a [Arc<Cell>],
    inverter_area: f64,
    chosen: HashMap<Need, Option<Fitting>>,
}

impl<'a> StorageCells<'a> {
    pub fn new(cells: &'a [Arc<Cell>], inverter_area: f64) -> Self {
        Self { cells, inverter_area, chosen: HashMap::default() }
    }

    /// `bit`'s literals are of `graph`.
    pub fn instance(&mut self, bit: Storage, graph: &mut Graph) -> Result<Instance, SynthesisError> {
        let Storage { value, clock, next, clear, .. } = bit;
        let preset = graph.and(bit.preset, !clear);
        if bit.kind == StateKind::Latch {
            // A latch is cleared or preset by opening it.
            let forced = graph.or(clear, preset);
            let uncleared = graph.and(next, !clear);
            let signals = [graph.or(clock, forced), graph.or(uncleared, preset), Lit::FALSE, Lit::FALSE];
            return self.smallest(true, signals, value).ok_or(SynthesisError::LibraryLacksCell("a latch"));
        }
        let lack = match (clear, preset) {
            (Lit::FALSE, Lit::FALSE) => "a flip-flop",
            (Lit::FALSE, _) | (_, Lit::FALSE) => "a flip-flop with a clear or a preset",
            _ => "a flip-flop with both a clear and a preset",
        };
        self.smallest(false, [clock, next, clear, preset], value)
            // To clear a bit's inverse is to preset the bit.
            .or_else(|| self.smallest(false, [clock, !next, preset, clear], !value))
            .ok_or(SynthesisError::LibraryLacksCell(lack))
    }

    fn smallest(&mut self, is_latch: bool, signals: [Lit; 4], value: Lit) -> Option<Instance> {
        let [clock, _, clear, preset] = signals;
        let need = Need {
            is_latch,
            clock_is_inverted: clock.is_inverted(),
            clears: clear != Lit::FALSE,
            presets: preset != Lit::FALSE,
        };
        let choose = || {
            let kind = if is_latch { CellKind::Latch } else { CellKind::FlipFlop };
            let fittings = self.cells.iter().filter_map(|cell| Fitting::storage(cell, kind, need.clears, need.presets));
            let cost = |fitting: &Fitting| {
                area(&fitting.cell) + self.inverter_area * fitting.inverters(need.clock_is_inverted) as f64
            };
            fittings.min_by(|a, b| cost(a).total_cmp(&cost(b)))
        };
        Some(self.chosen.entry(need).or_insert_with(choose).as_ref()?.instance(&signals, value))
    }
}
