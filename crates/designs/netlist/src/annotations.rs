//! What a source says that its gates do not hold, and that only synthesis or a comparison of two designs needs.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use crate::cell::Direction;
use crate::netlist::{GateId, Name, NetId, Netlist, Port};
use crate::options::ReadOptions;
use crate::rtl::case_pragmas;
use crate::source::read_text;

/// A power, ground or well pin of a gate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Supply {
    pub gate: GateId,
    pub pin: Name,
    pub net: NetId,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Annotations {
    pub supplies: Vec<Supply>,
    pub initial_values: Vec<(NetId, bool)>,
    /// The places among all pins, and the port bits, that are tied to `x`.
    pub unknown_pins: Vec<usize>,
    pub unknown_port_bits: Vec<(usize, usize)>,
    /// See [`Netlist::kept_nets`].
    pub kept_names: HashSet<String>,
    /// The paths and the options that it was read with.
    pub reading: Option<Arc<(Vec<PathBuf>, ReadOptions)>>,
}

impl Netlist {
    /// The name of the port that [`Self::with_unknowns_as_inputs`] adds.
    pub const UNKNOWNS: &str = "$unknowns";

    /// Each connected power, ground or well pin: its gate, its name and its net.
    pub fn supplies(&self) -> impl Iterator<Item = (GateId, &str, NetId)> {
        self.view().annotations.supplies.iter().map(|supply| (supply.gate, self.text(supply.pin), supply.net))
    }

    /// The nets that structural Verilog gives a value at power-up. The gates start at 0 all the same.
    pub fn initial_values(&self) -> &[(NetId, bool)] {
        &self.view().annotations.initial_values
    }

    /// RTL as it is built if `parallel_case` and `full_case` are obeyed. `None` if it has neither, or cannot be read so.
    pub fn with_case_pragmas(&self) -> Option<Self> {
        let (files, options) = &**self.annotations.reading.as_ref()?;
        let mut texts = self.words()?.files.iter().filter_map(|file| read_text(file).ok());
        if !texts.any(|text| case_pragmas::NAMES.iter().any(|name| text.contains(name))) {
            return None;
        }
        Self::read(files, &ReadOptions { obeys_case_pragmas: true, ..options.clone() }).ok()
    }

    /// The same design with one more input port, last of all, that has a bit in place of each `x`. `None` if it has no `x`.
    pub fn with_unknowns_as_inputs(&self) -> Option<Self> {
        if self.words.is_some() {
            return self.with_unknown_words_as_inputs();
        }
        let Annotations { unknown_pins, unknown_port_bits, .. } = &self.annotations;
        if unknown_pins.is_empty() && unknown_port_bits.is_empty() {
            return None;
        }
        let mut copy = self.clone();
        let nets: Vec<_> = (0..unknown_pins.len() + unknown_port_bits.len()).map(|_| copy.add_net("")).collect();
        for (&pin, &net) in unknown_pins.iter().zip(&nets) {
            copy.pins[pin] = net;
        }
        for (&(port, bit), &net) in unknown_port_bits.iter().zip(&nets[unknown_pins.len()..]) {
            copy.connect_port(port, bit, net);
        }
        let range = Some((nets.len() as i32 - 1, 0));
        copy.add_port(Port { name: Self::UNKNOWNS.into(), direction: Direction::Input, range, nets });
        Some(copy)
    }
}
