//! The check against a trusted netlist of the same design.

mod candidates;
mod cell_function;
mod cell_graph;
mod comparison;
mod edits;
mod matching;
mod ports;

use laocoon_netlist::Netlist;

use super::contract::{Assessment, Check, Compared, Context, SEED};
use comparison::Golden;

pub(super) struct GoldenComparison<'a> {
    pub golden: Option<&'a Netlist>,
}

impl Check for GoldenComparison<'_> {
    fn run<'a>(&'a self, context: Context<'a>) -> Option<Assessment<'a>> {
        let golden = Golden::new(context.subject.gates(), self.golden?);
        let (function, decision) = golden.decide(SEED);
        let differences = golden.differences(function);
        Some(Assessment::Compared(Compared { decision, differences, reference: Box::new(golden) }))
    }
}
