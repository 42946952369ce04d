//! What two netlists say of themselves beyond their logic.

mod names;
mod state_machines;
mod sums;

use std::ops::Range;

use itertools::Itertools;
use laocoon_logic::{Lit, Logic};
use laocoon_netlist::Netlist;
use laocoon_netlist::words::{Bit, Op};

pub(crate) use self::sums::{Addend, Sum};
use crate::pair::{Pair, Twin};

/// Inputs are as in [`Logic::inputs`], and stored bits as in [`Logic::storage`].
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    /// Bits that are likely to agree, as they have one name.
    pub twins: Vec<Twin>,
    /// The design's inputs that reset both, each with the level at which it does.
    pub resets: Vec<(usize, bool)>,
    /// The design's inputs that keep one level throughout, as a scan enable does in the field.
    pub held: Vec<(usize, bool)>,
    /// The reference's inputs that stand for `x`.
    pub unknown_inputs: Range<usize>,
    /// What each stored bit of the design, and of the reference, is declared to hold at power-up.
    pub(crate) initial_values: [Vec<Option<bool>>; 2],
    /// Whether the reference's bit holds the inverse of what its source names, as it does to start at 1.
    pub(crate) stored_inverted: Vec<bool>,
    /// The reference's registers that take only a few values.
    pub(crate) state_machines: Vec<Vec<usize>>,
    pub(crate) sums: Vec<Sum>,
}

impl Knowledge {
    /// `netlists` are those of the pair's design and reference. The resets are the design's.
    pub fn new(pair: Pair, netlists: [&Netlist; 2]) -> Self {
        let [design, reference] = [(netlists[0], pair.design), (netlists[1], pair.reference)]
            .map(|(netlist, circuit)| Version { netlist, logic: circuit.logic() });
        let mut stored_inverted = vec![false; reference.logic.storage().len()];
        for (bit, _) in reference.declared_in_words() {
            stored_inverted[bit.node()] = bit.is_inverted();
        }
        Self {
            twins: names::twins([design, reference]),
            initial_values: [design, reference].map(Version::initial_values),
            stored_inverted,
            state_machines: state_machines::find(reference),
            sums: sums::find(reference),
            ..Self::from_zero(pair)
        }
    }

    /// Nothing but that every stored bit powers up as 0.
    pub(crate) fn from_zero(pair: Pair) -> Self {
        Self {
            resets: pair.design.controls().resets.iter().map(|reset| (reset.input, reset.active_high)).collect(),
            initial_values: [pair.design, pair.reference]
                .map(|circuit| vec![Some(false); circuit.logic().storage().len()]),
            ..Self::default()
        }
    }

    /// What a stored bit of the design (side 0) or of the reference (side 1) is declared to hold at power-up.
    pub fn initial_value(&self, side: usize, bit: usize) -> Option<bool> {
        *self.initial_values[side].get(bit)?
    }

    /// Library cells have no initial values, so synthesis drops them all.
    pub(crate) fn keeps_initial_values(&self) -> bool {
        self.initial_values[0].iter().any(Option::is_some)
    }

    pub(crate) fn is_stored_inverted(&self, reference_bit: usize) -> bool {
        self.stored_inverted.get(reference_bit) == Some(&true)
    }
}

#[derive(Clone, Copy)]
struct Version<'a> {
    netlist: &'a Netlist,
    logic: &'a Logic,
}

impl Version<'_> {
    fn lit(self, bit: Bit) -> Option<Lit> {
        Some(self.logic.net(self.netlist.word_net(bit)?))
    }

    /// The stored bit that a literal reads, with its place as the node.
    fn stored(self, lit: Lit) -> Option<Lit> {
        Some(Lit::of(self.logic.as_storage(lit)?).inverted_if(lit.is_inverted()))
    }

    /// Each bit of a register that has an initial value, and that value.
    fn declared_in_words(self) -> Vec<(Lit, bool)> {
        let mut declared = Vec::new();
        for cell in self.netlist.any_flat_words().into_iter().flat_map(|module| &module.cells) {
            let Op::Register { initial, .. } = &cell.op else { continue };
            let given = cell.output.iter().zip(initial).filter(|(_, value)| [Bit::ZERO, Bit::ONE].contains(value));
            declared.extend(given.filter_map(|(&bit, &value)| Some((self.stored(self.lit(bit)?)?, value == Bit::ONE))));
        }
        declared
    }

    fn initial_values(self) -> Vec<Option<bool>> {
        let mut values = vec![None; self.logic.storage().len()];
        if let Some(module) = self.netlist.any_flat_words() {
            let is_filled = module.memories.iter().map(|memory| {
                let given = memory.initial.iter().flat_map(|(_, bits)| bits).filter(|&&bit| bit != Bit::UNKNOWN);
                given.count() >= memory.words * memory.width
            });
            let is_filled = is_filled.collect_vec();
            for (value, bit) in values.iter_mut().zip(self.logic.storage()) {
                let op = self.netlist.word_cell(bit.gate).map(|cell| &module.cells[cell].op);
                if matches!(op, Some(&Op::MemoryWrite { memory, .. }) if is_filled[memory]) {
                    *value = Some(false);
                }
            }
        }
        let on_nets = self.netlist.initial_values().iter();
        let on_nets = on_nets.filter_map(|&(net, value)| Some((self.stored(self.logic.net(net))?, value)));
        for (bit, value) in on_nets.chain(self.declared_in_words()) {
            values[bit.node()] = Some(value != bit.is_inverted());
        }
        values
    }
}
