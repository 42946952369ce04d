//! What a clock cycle does, for the simulator's bits and a prover's literals alike.
//!
//! A cycle sets the inputs with every clock low, lets the circuit settle, and is sampled; then the clocks go through
//! [`CLOCK_PHASES`], settling after each. Each round of settling updates all state from the values before it, as
//! non-blocking assignments do. State bits start at 0, and power-up is no edge.

use laocoon_netlist::Algebra;

/// The levels of the clocks after a cycle is sampled.
pub const CLOCK_PHASES: [bool; 2] = [true, false];

/// An [`Algebra`] in which state can be stepped.
pub trait Sequential: Algebra {
    /// `select ? high : low`.
    fn mux(&mut self, select: Self::Value, low: Self::Value, high: Self::Value) -> Self::Value;

    #[inline(always)]
    fn rising_edge(&mut self, before: Self::Value, now: Self::Value) -> Self::Value {
        let was_low = self.not(before);
        self.and(now, was_low)
    }

    /// `loads` is a flip-flop's edge or a latch's enable. Clear wins over preset, and both over loading.
    #[inline(always)]
    fn next_state(&mut self, old: Self::Value, [loads, next, clear, preset]: [Self::Value; 4]) -> Self::Value {
        let loaded = self.mux(loads, old, next);
        let raised = self.or(loaded, preset);
        let not_cleared = self.not(clear);
        self.and(raised, not_cleared)
    }
}
