//! From a candidate to a finding.

use itertools::Itertools;
use laocoon_core::counted;
use laocoon_logic::Lit;
use laocoon_netlist::words::Bit;
use laocoon_netlist::{GateId, NetId};

use super::design_facts::DesignFacts;
use super::region::Region;
use super::{condition, markov, payload, triggers};
use crate::candidate::{Candidate, InWords};
use crate::design::Design;
use crate::result::{Event, Finding, Gate, Payload, Role, Trigger};

const MOST_EVENTS: usize = 32;

/// A finding, with what a proof needs to know of it.
pub(crate) struct DescribedFinding {
    pub finding: Finding,
    pub gates: Vec<GateId>,
    /// For each trigger among its gates, the literal that is true when it is on, and its net.
    pub triggers: Vec<(Lit, NetId)>,
    /// Whether the rest of the design reads any of its nets.
    pub drives_host: bool,
    /// In RTL, what stands in place of its gates and its triggers.
    pub words: Option<Words>,
}

/// As in [`InWords`].
pub(crate) struct Words {
    pub cells: Vec<usize>,
    pub triggers: Vec<Vec<(Bit, bool)>>,
}

impl DescribedFinding {
    pub fn of_words(words: InWords, candidate: &Candidate) -> Self {
        let InWords { finding, cells, triggers, drives_host } = words;
        let finding = Finding { score: candidate.score, p_value: candidate.p_value, ..finding };
        Self { finding, gates: Vec::new(), triggers: Vec::new(), drives_host, words: Some(Words { cells, triggers }) }
    }
}

pub(crate) struct Describer<'a>(DesignFacts<'a>);

impl<'a> Describer<'a> {
    pub fn new(design: &'a Design<'a>, seed: u64) -> Self {
        Self(DesignFacts::new(design, seed))
    }

    pub fn describe(&self, candidate: Candidate) -> DescribedFinding {
        let facts = &self.0;
        let design = facts.design;
        let netlist = design.netlist;
        let logic = design.circuit.logic();
        let gates = candidate.gates.iter().map(|&(gate, _)| gate).collect_vec();
        let region = Region::new(facts, &gates);
        let active = triggers::find(&region);
        let triggers = active.iter().map(|&on| describe_trigger(&region, on)).collect();
        let effects = payload::find(&region, &active).into_iter();
        let payloads = effects.map(|(net, effect)| Payload { net: netlist.net_path(net), effect }).collect();

        let upstream = region.influence(active.iter().copied(), |lit| lit);
        let feeds_trigger = |net| region.local(logic.net(net)).is_some_and(|lit| upstream[lit.node()]);
        let gate = |&(gate, change): &(GateId, _)| {
            let role = match (netlist.cell_of(gate).is_sequential(), design.driven_by(gate).any(feeds_trigger)) {
                (true, _) => Role::State,
                (false, true) => Role::Trigger,
                (false, false) => Role::Payload,
            };
            let data = design.read_by(gate).filter(|&net| !facts.clocks.contains(&logic.net(net).node()));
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
        DescribedFinding {
            triggers: active.iter().map(|&on| (region.original(on), region.net(on).0)).collect(),
            drives_host: !region.exits.is_empty(),
            finding: Finding {
                score: candidate.score,
                p_value: candidate.p_value,
                evidence: candidate.evidence,
                triggers,
                payloads,
                outputs: facts.reach.outputs(region.exits.iter().map(|&(net, _)| logic.net(net))),
                gates: candidate.gates.iter().map(gate).collect(),
                ..Finding::default()
            },
            gates,
            words: None,
        }
    }
}

fn describe_trigger(region: &Region, on: Lit) -> Trigger {
    let (net, active_high) = region.net(on);
    let probabilities = &region.facts.probabilities;
    let machine = markov::Machine::new(region, on);
    let state_bits = machine.state_bits();
    let measured = probabilities.measured(region.original(on));
    let (estimate, steps) = if state_bits == 0 { (region.probability(on), None) } else { machine.rate() };
    let is_expression = condition::exists(region, on);
    let events = machine.events().map(|event| if region.probability(event) <= 0.5 { event } else { !event });
    let mut events = events.filter(|&event| region.probability(event) > 0.0).collect_vec();
    events.sort_by(|&a, &b| region.probability(a).total_cmp(&region.probability(b)));
    let condition = if is_expression {
        // The expression says it all.
        events.clear();
        condition::text(region, on)
    } else {
        let after =
            steps.map_or(String::new(), |steps| format!(", {} from reset at the least", counted(steps, "step")));
        let cause = if events.is_empty() { "the clock alone".to_owned() } else { counted(events.len(), "event") };
        format!("it is armed by {}, moved by {cause}{after}", counted(state_bits, "stored bit"))
    };
    let event =
        |&event: &Lit| Event { condition: condition::text(region, event), probability: region.probability(event) };
    Trigger {
        net: region.facts.design.netlist.net_path(net),
        active_high,
        condition,
        state_bits,
        events: events.iter().take(MOST_EVENTS).map(event).collect(),
        steps,
        probability: measured.unwrap_or(estimate),
        seen_in_simulation: measured.is_some(),
    }
}
