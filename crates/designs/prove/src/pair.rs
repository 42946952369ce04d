//! Two designs side by side.

use laocoon_logic::{Circuit, Lit};
use laocoon_netlist::{NetId, Netlist};

/// A design and what it should behave as. Both must have been given the same clocks.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub design: &'a Circuit,
    pub reference: &'a Circuit,
    pub ports: &'a Ports,
}

impl Pair<'_> {
    /// Each output, in the design's logic and in the reference's.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = (Lit, Lit)> {
        let design = self.design.logic();
        let reference = self.reference.logic();
        self.ports.outputs.iter().map(|&(ours, theirs)| (design.net(ours), reference.net(theirs)))
    }

    /// The design's input that feeds this one of the reference.
    pub(crate) fn source(&self, reference_input: usize) -> Option<usize> {
        self.ports.inputs.get(reference_input).copied().flatten()
    }
}

/// Which port bits of the two designs are the same.
#[derive(Clone, Debug, Default)]
pub struct Ports {
    /// For each input of the reference, the design's, both as in [`Logic::inputs`](laocoon_logic::Logic::inputs).
    pub inputs: Vec<Option<usize>>,
    /// The design's net, then the reference's.
    pub outputs: Vec<(NetId, NetId)>,
}

impl Ports {
    pub fn in_order(design: &Netlist, reference: &Netlist) -> Self {
        Self {
            inputs: design.inputs().zip(reference.inputs()).enumerate().map(|(input, _)| Some(input)).collect(),
            outputs: design.outputs().zip(reference.outputs()).collect(),
        }
    }
}

/// Two stored bits that should agree, each as in [`Logic::storage`](laocoon_logic::Logic::storage).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Twin {
    pub design: usize,
    pub reference: usize,
    pub inverted: bool,
}
