//! The design that is scanned, with its gates made only when a check needs them.

use std::sync::OnceLock;

use laocoon_netlist::Netlist;
use laocoon_netlist::words::{self, Cell, Module, Op};

use crate::design::Design;

/// A design with this many cells, nearly all of one bit, is a netlist in whatever language it came.
const LEAST_GATES: usize = 200;
const ONE_BIT_SHARE: f64 = 0.95;

pub(crate) struct Subject<'a> {
    pub netlist: &'a Netlist,
    rtl: Option<(&'a words::Design, &'a Module)>,
    gates: OnceLock<Design<'a>>,
}

fn is_netlist(module: &Module) -> bool {
    let one_bit =
        module.cells.iter().filter(|cell| cell.output.len() == 1 && cell.inputs.iter().all(|word| word.len() <= 1));
    module.cells.len() >= LEAST_GATES && one_bit.count() as f64 >= ONE_BIT_SHARE * module.cells.len() as f64
}

impl<'a> Subject<'a> {
    pub fn new(netlist: &'a Netlist) -> Self {
        let rtl = netlist.words().zip(netlist.flat_words()).filter(|(_, module)| !is_netlist(module));
        Self { netlist, rtl, gates: OnceLock::new() }
    }

    /// Its modules, and those flattened, if it is RTL.
    pub fn rtl(&self) -> Option<(&'a words::Design, &'a Module)> {
        self.rtl
    }

    pub fn gates(&self) -> &Design<'a> {
        self.gates.get_or_init(|| Design::new(self.netlist))
    }

    /// Its instances of library cells or, in RTL, its word-level cells.
    pub fn cell_count(&self) -> usize {
        self.rtl.map_or_else(|| self.netlist.instance_count(), |(_, module)| module.cells.len())
    }

    pub fn is_empty(&self) -> bool {
        self.rtl.map_or_else(|| self.netlist.gates().len() == 0, |(_, module)| module.cells.is_empty())
    }

    /// The cells of unknown function, and their share of all pins.
    pub fn opaque(&self) -> (usize, f64) {
        if let Some((_, module)) = self.rtl {
            let pins = |cell: &Cell| (cell.output.len() + cell.inputs.iter().map(Vec::len).sum::<usize>()) as f64;
            let boxes = module.cells.iter().filter(|cell| matches!(cell.op, Op::Box { .. }));
            return (boxes.clone().count(), boxes.map(pins).sum::<f64>() / module.cells.iter().map(pins).sum::<f64>());
        }
        let pins = |gate| self.netlist.pins(gate).len() as f64;
        let boxes = self.netlist.gates().filter(|&gate| self.netlist.cell_of(gate).is_unknown());
        (boxes.clone().count(), boxes.map(pins).sum::<f64>() / self.netlist.gates().map(pins).sum::<f64>())
    }
}
