//! What a set of gates does: its triggers, how likely they are, its payload and the outputs within its reach.

mod chain;
mod condition;
mod odds;
mod payload;
mod reach;
mod region;
mod triggers;

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_core::counted;
use laocoon_netlist::{GateId, Lit, NetId, RandomRun};

use crate::design::{Design, Suspect};
use crate::{Event, Finding, Gate, Role, Trigger};
use odds::Odds;
use reach::Reach;
use region::Region;

/// Cycles of 512 sequences each: fewer where they would take more node evaluations than this.
const SIMULATED_NODES: usize = 40_000_000;
const SIMULATED_CYCLES: [usize; 2] = [16, 256];
const MOST_EVENTS: usize = 32;

/// A finding, with what a proof needs to know of it.
pub(crate) struct Anatomy {
    pub finding: Finding,
    pub gates: Vec<GateId>,
    /// For each of the finding's triggers, the literal that is true when it is on, and its net.
    pub triggers: Vec<(Lit, NetId)>,

    pub drives_host: bool,
}

/// What is worked out once for a design, and shared by its findings.
pub(crate) struct Surroundings<'a> {
    design: &'a Design<'a>,
    odds: Odds,
    reach: Reach,
    /// For each node, a net that carries it or its inverse.
    net_of_node: Vec<NetId>,
    outputs: HashSet<NetId>,
    clocks: HashSet<usize>,
    seed: u64,
}

impl<'a> Surroundings<'a> {
    pub fn new(design: &'a Design<'a>, seed: u64) -> Self {
        let (netlist, logic) = (design.netlist, design.circuit.logic());
        let cycles = (SIMULATED_NODES / logic.nodes().len()).clamp(SIMULATED_CYCLES[0], SIMULATED_CYCLES[1]);
        let run = RandomRun { batches: 1, cycles, seed, ..RandomRun::default() };
        let ((odds, clocks), reach) = rayon::join(
            || {
                let activity = design.circuit.activity(&run);
                let clocks = netlist.nets().filter(|&net| activity.is_clock(net)).map(|net| logic.net(net).node());
                (Odds::new(&design.circuit, &activity), clocks.collect())
            },
            || Reach::new(design),
        );
        let mut net_of_node = vec![NetId::OPEN; logic.nodes().len()];
        design.wiring.order().iter().rev().for_each(|&net| net_of_node[logic.net(net).node()] = net);
        logic.feedback().iter().for_each(|(cut, value)| net_of_node[cut.node()] = net_of_node[value.node()]);
        Self { design, odds, reach, net_of_node, outputs: netlist.outputs().collect(), clocks, seed }
    }

    pub fn dissect(&self, suspect: Suspect) -> Anatomy {
        let (design, netlist, logic) = (self.design, self.design.netlist, self.design.circuit.logic());
        let gates = suspect.gates.iter().map(|&(gate, _)| gate).collect_vec();
        let region = Region::new(self, &gates);
        let active = triggers::find(&region);
        let triggers = active.iter().map(|&on| describe(&region, on)).collect();
        let payloads = payload::find(&region, &active);

        let upstream = region.influence(active.iter().copied(), |lit| lit);
        let feeds_trigger = |net| region.local(logic.net(net)).is_some_and(|lit| upstream[lit.node()]);
        let gate = |&(gate, change): &(GateId, _)| {
            let role = match (netlist.cell_of(gate).is_sequential(), design.driven_by(gate).any(feeds_trigger)) {
                (true, _) => Role::State,
                (false, true) => Role::Trigger,
                (false, false) => Role::Payload,
            };
            let data = design.read_by(gate).filter(|&net| !self.clocks.contains(&logic.net(net).node()));
            Gate {
                name: netlist.gate_path(gate),
                cell: netlist.cell_of(gate).name.clone(),
                role,
                change,
                location: netlist.gate_location(gate),
                inputs: data.unique().map(|net| netlist.net_path(net)).collect(),
                outputs: design.driven_by(gate).map(|net| netlist.net_path(net)).collect(),
            }
        };
        Anatomy {
            triggers: active.iter().map(|&on| (region.original(on), region.net(on).0)).collect(),
            drives_host: !region.exits.is_empty(),
            finding: Finding {
                score: suspect.score,
                p_value: suspect.p_value,
                evidence: suspect.evidence,
                triggers,
                payloads: payloads
                    .into_iter()
                    .map(|(net, effect)| crate::Payload { net: netlist.net_path(net), effect })
                    .collect(),
                outputs: self.reach.outputs(region.exits.iter().map(|&(net, _)| logic.net(net))),
                proof: None,
                gates: suspect.gates.iter().map(gate).collect(),
            },
            gates,
        }
    }
}

fn describe(region: &Region, on: Lit) -> Trigger {
    let ((net, active_high), odds) = (region.net(on), &region.around.odds);
    let machine = chain::Machine::new(region, on);
    let (stored_bits, measured) = (machine.stored_bits(), odds.measured(region.original(on)));
    let (estimate, steps) = if stored_bits == 0 { (region.chance(on), None) } else { machine.rate() };
    let is_expression = condition::exists(region, on);
    let events = machine.events().map(|event| if region.chance(event) <= 0.5 { event } else { !event });
    let events = events.filter(|&event| !is_expression && region.chance(event) > 0.0);
    let events = events.sorted_by(|&a, &b| region.chance(a).total_cmp(&region.chance(b))).collect_vec();
    let condition = if is_expression {
        condition::text(region, on)
    } else {
        let after =
            steps.map_or(String::new(), |steps| format!(", {} from reset at the least", counted(steps, "step")));
        let cause = if events.is_empty() { "the clock alone".to_owned() } else { counted(events.len(), "event") };
        format!("it is armed by {}, moved by {cause}{after}", counted(stored_bits, "stored bit"))
    };
    let event = |&event: &Lit| Event { condition: condition::text(region, event), probability: region.chance(event) };
    Trigger {
        net: region.around.design.netlist.net_path(net),
        active_high,
        condition,
        stored_bits,
        events: events.iter().take(MOST_EVENTS).map(event).collect(),
        steps,
        probability: measured.unwrap_or(estimate),
        seen_in_simulation: measured.is_some(),
    }
}
