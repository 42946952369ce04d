//! A gate's function as word-level cells.

use super::build::{Builder, Storage};
use super::design::Bit;
use super::op::{Op, Trigger};
use crate::cell::{Algebra, Cell, Expr, StateKind, Var};

struct Bits<'a>(&'a mut Builder);

impl Algebra for Bits<'_> {
    type Value = Bit;
    fn constant(&mut self, value: bool) -> Bit {
        Bit::constant(value)
    }
    fn not(&mut self, a: Bit) -> Bit {
        self.0.invert(a)
    }
    fn and(&mut self, a: Bit, b: Bit) -> Bit {
        self.0.and(a, b)
    }
    fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        self.0.xor(a, b)
    }
    fn or(&mut self, a: Bit, b: Bit) -> Bit {
        self.0.or(a, b)
    }
}

impl Builder {
    /// `pins` has a bit for each pin of `cell`, whose function must be known.
    pub fn add_gate(&mut self, name: &str, cell: &Cell, pins: &[Bit]) {
        let first = self.module.cells.len();
        let stored = self.nets(cell.states.len());
        let read = |var| match var {
            Var::Pin(pin) => pins[pin],
            Var::State(state) => stored[state],
        };
        for (pin, drive) in cell.drives() {
            let mut value = drive.value().fold(&mut Bits(self), &read);
            if drive.is_tristate() {
                let enable = (!drive.floats().clone()).fold(&mut Bits(self), &read);
                value = self.cell(Op::Tristate, vec![vec![value], vec![enable]], 1)[0];
            }
            self.join(&[pins[pin]], &[value]);
        }
        for (state, &output) in cell.states.iter().zip(&stored) {
            let (trigger, clock) = match (state.kind, &state.clock) {
                (StateKind::Latch, clock) => (Trigger::Level, clock),
                (StateKind::FlipFlop, Expr::Not(clock)) => (Trigger::FallingEdge, &**clock),
                (StateKind::FlipFlop, clock) => (Trigger::RisingEdge, clock),
            };
            let [clock, next, clear, preset] =
                [clock, &state.next, &state.clear, &state.preset].map(|expr| expr.fold(&mut Bits(self), &read));
            let loads = vec![(clear, vec![Bit::ZERO]), (preset, vec![Bit::ONE])];
            self.register("", Storage { trigger, clock, next: vec![next], loads }, &[output]);
        }
        self.name_since(first, name);
    }

    /// Gives an instance's name to the last of the cells that it became, which start at `first`.
    pub fn name_since(&mut self, first: usize, name: &str) {
        if let Some(last) = self.module.cells[first..].last_mut() {
            name.clone_into(&mut last.name);
        }
    }
}
