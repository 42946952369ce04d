//! What the simulator needs of a design: how much capacitance switches, and when.

/// The moments in a clock cycle at which gates switch. The clock tree has the first, then logic by depth.
pub const SLOTS: usize = 8;

/// What one trace is a record of.
#[derive(Clone, Copy, Debug)]
pub struct Stimulus {
    /// Seeds the inputs.
    pub inputs: u64,
    /// Seeds whatever runs on from one trace to the next.
    pub history: u64,
    /// Whether a Trojan that can be triggered is at work.
    pub active: bool,
}

pub trait Design: Sync {
    fn cycles(&self) -> usize;

    /// One die. Each call of `variation` gives a factor near 1 for one part's capacitance. The host's parts
    /// must draw theirs first, so that a die differs only by its Trojan.
    fn make(&self, variation: &mut dyn FnMut() -> f64) -> Box<dyn Circuit>;
}

pub trait Circuit: Send + Sync {
    /// Adds the load that switches in each slot of each cycle of each of up to 64 traces. A flip-flop is 1.
    fn switch(&self, stimuli: &[Stimulus], loads: &mut [[f64; SLOTS]]);

    /// A cipher's plaintext and key in one trace.
    fn plaintext_and_key(&self, _stimulus: &Stimulus) -> Option<[u128; 2]> {
        None
    }
}
