//! The check against a trusted netlist of the same design.

mod added_logic;
mod by_function;
mod candidates;
mod cell_function;
mod cell_graph;
mod comparison;
mod edits;
mod loads;
mod matching;
mod ports;
mod reasons;
mod reference;
mod scan_chains;
mod supplies;
mod wording;

use laocoon_netlist::Netlist;

use super::contract::{Assessment, Check, Compared, Context, SEED};
pub(crate) use added_logic::AddedLogic;
use comparison::{Golden, Outcome};
pub use reasons::{GoldenReason, Signals};

pub(super) struct GoldenComparison<'a> {
    pub golden: Option<&'a Netlist>,
}

impl Check for GoldenComparison<'_> {
    fn run<'a>(&'a self, context: Context<'a>) -> Option<Assessment<'a>> {
        let golden = Golden::new(context.subject.gates(), self.golden?);
        let Outcome { function, decision, added } = golden.decide(SEED);
        let differences = golden.differences(function);
        Some(Assessment::Compared(Compared {
            decision,
            differences,
            is_gate_for_gate: golden.is_gate_for_gate(),
            added: Box::new(added),
            reference: Box::new(golden),
        }))
    }
}
