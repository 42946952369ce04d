//! Scan chains that the design has and the golden one lacks.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Connectivity, Lit, ScanEnable};
use laocoon_netlist::{CellKind, GateId};

use super::ports::PortPairs;
use crate::design::Design;

/// Ports are places in [`Netlist::inputs`](laocoon_netlist::Netlist::inputs) and its outputs.
#[derive(Default)]
pub(super) struct AddedScan {
    /// Each enable, with the level at which nothing shifts.
    pub enables: Vec<(usize, bool)>,
    pub inputs: HashSet<usize>,
    /// Those that carry nothing but the end of a chain.
    pub outputs: HashSet<usize>,
    pub gates: HashSet<GateId>,
}

impl AddedScan {
    /// None unless shifting is all that their ports do. RTL often has those ports, and leaves them unconnected.
    pub fn find(design: &Design, golden: &Connectivity, ports: &PortPairs) -> Self {
        let logic = design.circuit.logic();
        let theirs = golden.netlist().inputs().collect_vec();
        let outputs = [design.netlist, golden.netlist()].map(|netlist| netlist.outputs().collect_vec());
        let is_used = |[_, input]: &&[usize; 2]| {
            !golden.readers(theirs[*input]).is_empty() || outputs[1].contains(&theirs[*input])
        };
        let used: HashSet<_> = ports.inputs.iter().filter(is_used).map(|[ours, _]| ours).collect();
        let added =
            design.circuit.controls().scan_enables.iter().filter(|scan| !used.contains(&scan.input)).collect_vec();
        if added.is_empty() {
            return Self::default();
        }
        let chains = || added.iter().flat_map(|scan| &scan.chains);
        let gates: HashSet<_> = chains().flat_map(|chain| &chain.gates).copied().collect();
        let ends: HashSet<_> = chains().filter_map(|chain| chain.gates.last()).collect();
        let is_end = |lit: Lit| logic.as_storage(lit).is_some_and(|bit| ends.contains(&logic.storage()[bit].gate));
        let shifting = |scan: &&ScanEnable| logic.input(scan.input).inverted_if(!scan.active_high);
        let while_shifting = logic.assuming(added.iter().map(shifting));
        let reached = logic.reach(added.iter().map(shifting));
        let only_shifts = logic.storage().iter().all(|bit| {
            let may_switch =
                gates.contains(&bit.gate) || design.netlist.cell_of(bit.gate).kind() == CellKind::ClockGate;
            [bit.clock, bit.clear, bit.preset].iter().all(|pin| !reached[pin.node()])
                && (may_switch || !reached[bit.next.node()])
        });
        let ours = outputs[0].iter().map(|&net| logic.net(net));
        if !only_shifts || ours.clone().any(|lit| reached[lit.node()] && !is_end(while_shifting(lit))) {
            return Self::default();
        }
        let has_signal = |[_, output]: &&[usize; 2]| {
            let net = outputs[1][*output];
            net.is_wire() && (!golden.drivers(net).is_empty() || theirs.contains(&net))
        };
        let functional: HashSet<_> = ports.outputs.iter().filter(has_signal).map(|[ours, _]| ours).collect();
        Self {
            enables: added.iter().map(|scan| (scan.input, !scan.active_high)).collect(),
            inputs: added.iter().map(|scan| scan.input).chain(chains().map(|chain| chain.input)).collect(),
            outputs: ours
                .positions(|lit| is_end(while_shifting(lit)))
                .filter(|output| !functional.contains(output))
                .collect(),
            gates,
        }
    }
}
