//! The library's flip-flops, latches and tri-state buffers, found by their functions.

use std::sync::Arc;

use laocoon_logic::Lit;
use laocoon_netlist::{Cell, CellKind, Expr, Var};

use crate::instance::Instance;

/// A cell with more inputs is never the plainest of its kind.
const MOST_INPUTS: usize = 6;

/// What an input pin is connected to.
#[derive(Clone, Copy)]
enum Wiring {
    Tied(bool),
    /// One of the signals that the cell is given, or its inverse.
    Signal {
        place: usize,
        active: bool,
    },
}

/// A cell, and how to connect it so that it does one job.
#[derive(Clone)]
pub(crate) struct Fitting {
    pub cell: Arc<Cell>,
    /// For each pin.
    wiring: Vec<Option<Wiring>>,
    output: usize,
    inverts: bool,
}

impl Fitting {
    /// Its signals are the clock, the next value, the clear and the preset. The last two never hold together.
    pub fn storage(cell: &Arc<Cell>, kind: CellKind, clears: bool, presets: bool) -> Option<Self> {
        let [state] = &cell.states[..] else { return None };
        let mut fitting = Self::unwired(cell, kind)?;
        for (place, function, is_needed) in [(3, &state.preset, presets), (2, &state.clear, clears)] {
            if is_needed || !function.pins().is_empty() {
                fitting.wire(function, place)?;
            }
        }
        fitting.wire(&state.clock, 0)?;
        fitting.wire(&state.next, 1)?;
        let outputs = cell.drives().filter(|(_, drive)| !drive.is_tristate()).filter_map(|(pin, drive)| {
            let [low, high] = [false, true].map(|stored| fitting.value(drive.value(), &[], stored));
            (low != high).then_some((pin, low))
        });
        let (output, inverts) = outputs.min_by_key(|&(_, inverts)| inverts)?;
        Some(Self { output, inverts, ..fitting })
    }

    /// Its signals are when it lets go of its net, and what it drives otherwise.
    pub fn tristate(cell: &Arc<Cell>) -> Option<Self> {
        let mut fitting = Self::unwired(cell, CellKind::Tristate)?;
        let (output, drive) = cell.drives().find(|(_, drive)| drive.is_tristate())?;
        fitting.wire(drive.floats(), 0)?;
        fitting.wire(drive.value(), 1)?;
        Some(Self { output, ..fitting })
    }

    /// How many a stored bit needs around this cell: on its clock, its next value and its output.
    pub fn inverters(&self, clock_is_inverted: bool) -> usize {
        let is_inverted = |wiring: &&Wiring| match **wiring {
            Wiring::Signal { place: 0, active } => active == clock_is_inverted,
            Wiring::Signal { place: 1, active } => !active,
            _ => false,
        };
        self.wiring.iter().flatten().filter(is_inverted).count() + usize::from(self.inverts)
    }

    /// The cell as it makes `output` of `signals`.
    pub fn instance(&self, signals: &[Lit], output: Lit) -> Instance {
        let carried = |wiring: Wiring| match wiring {
            Wiring::Tied(level) => Lit::constant(level),
            Wiring::Signal { place, active } => signals[place].inverted_if(!active),
        };
        let mut pins: Vec<_> = self.wiring.iter().map(|wiring| wiring.map(carried)).collect();
        pins[self.output] = Some(output.inverted_if(self.inverts));
        Instance { cell: self.cell.clone(), pins }
    }

    fn unwired(cell: &Arc<Cell>, kind: CellKind) -> Option<Self> {
        let fits = cell.kind() == kind && cell.inputs().count() <= MOST_INPUTS;
        fits.then(|| Self { cell: cell.clone(), wiring: vec![None; cell.pins.len()], output: 0, inverts: false })
    }

    /// Makes `function` follow a signal: one of its free pins gets that signal, and the others are tied.
    fn wire(&mut self, function: &Expr, place: usize) -> Option<()> {
        let mut free = function.pins();
        free.retain(|&pin| self.wiring[pin].is_none());
        for row in 0..1 << free.len() {
            let levels: Vec<_> = free.iter().enumerate().map(|(bit, &pin)| (pin, row >> bit & 1 == 1)).collect();
            let always = |levels: &[(usize, bool)], value: bool| {
                [false, true].into_iter().all(|stored| self.value(function, levels, stored) == value)
            };
            let decides = |&&(pin, level): &&(usize, bool)| always(&[&[(pin, !level)], &levels[..]].concat(), false);
            if always(&levels, true)
                && let Some(&(pin, active)) = levels.iter().find(decides)
            {
                levels.iter().for_each(|&(pin, level)| self.wiring[pin] = Some(Wiring::Tied(level)));
                self.wiring[pin] = Some(Wiring::Signal { place, active });
                return Some(());
            }
        }
        None
    }

    /// With some pins at these levels, the first given for each, and the wired ones at rest.
    fn value(&self, function: &Expr, levels: &[(usize, bool)], stored: bool) -> bool {
        function.eval(&|var| match var {
            Var::State(_) => stored,
            Var::Pin(pin) => match self.wiring[pin] {
                Some(Wiring::Tied(level)) => level,
                Some(Wiring::Signal { active, .. }) => !active,
                None => levels.iter().find(|&&(given, _)| given == pin).is_some_and(|&(_, level)| level),
            },
        })
    }
}
