//! The states that a trigger's own registers must pass through, if the rest of the design can do as they need.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Lit, reachable};

use crate::machine::{Machine, Role};
use crate::sat::{Outcome, Sat, Work};

const MOST_STATES: usize = 20_000;
/// A counter or a state machine has a few. Registers that hold data have too many to list.
const MOST_SUCCESSORS: usize = 24;
const CONFLICTS: u64 = 20_000;

pub(crate) enum Plan {
    /// For each step, the literals that are true in the cycle that takes it. After the last, the trigger can be on.
    Steps(Vec<Vec<Lit>>),
    /// The trigger is off in every state that the registers can reach.
    Unreachable {
        states: usize,
        starts_from_reset: bool,
    },
    Unknown,
}

/// Those of `bits` that `roots` depend on, directly or through each other.
pub(crate) fn relevant(machine: &Machine, roots: &[Lit], bits: &[usize]) -> Vec<usize> {
    let mut next = vec![None; machine.size()];
    for &bit in bits.iter() {
        next[machine.bits[bit].value.node()] = Some(machine.bits[bit].next);
    }
    let inside = reachable(machine.size(), roots.iter().map(|root| root.node()), |node, pending| {
        let operands = machine.graph.nodes()[node].operands().into_iter().flatten();
        pending.extend(operands.chain(next[node]).map(Lit::node));
    });
    bits.iter().copied().filter(|&bit| inside[machine.bits[bit].value.node()]).collect()
}

/// A breadth-first search of the `tracked` bits' states, with every other bit and input free in each cycle.
pub(crate) fn plan(machine: &Machine, trigger: Lit, tracked: &[usize], state: &[bool], work: &mut Work) -> Plan {
    let mut graph = machine.graph.clone();
    let mut sat = Sat::new();
    let (values, nexts): (Vec<_>, Vec<_>) =
        tracked.iter().map(|&bit| (machine.bits[bit].value, machine.bits[bit].next)).unzip();
    let equal =
        |lits: &[Lit], state: &[bool]| lits.iter().zip(state).map(|(lit, &on)| lit.inverted_if(!on)).collect_vec();
    let unequal = |lits: &[Lit], state: &[bool]| equal(lits, state).into_iter().map(|lit| !lit).collect_vec();
    for &lit in nexts.iter() {
        sat.encode(&graph, lit);
    }

    // Each state, with the place of the one that it was reached from.
    let mut found = vec![(tracked.iter().map(|&bit| state[bit]).collect_vec(), None)];
    let mut known = HashSet::from_iter([found[0].0.clone()]);
    let mut visited = 0;
    while let Some((state, _)) = found.get(visited) {
        let here = equal(&values, state);
        match sat.solve(&graph, &[&here[..], &[trigger]].concat(), CONFLICTS, work) {
            Outcome::Possible => {
                let path = std::iter::successors(Some(visited), |&place| found[place].1).collect_vec();
                return Plan::Steps(path.iter().rev().skip(1).map(|&place| equal(&nexts, &found[place].0)).collect());
            }
            Outcome::Unknown => return Plan::Unknown,
            Outcome::Impossible => {}
        }
        // The successors found so far are ruled out only while this is true.
        let listing = graph.leaf();
        for successors in 0.. {
            match sat.solve(&graph, &[&here[..], &[listing]].concat(), CONFLICTS, work) {
                Outcome::Impossible => break,
                Outcome::Possible if successors < MOST_SUCCESSORS && found.len() < MOST_STATES => {}
                _ => return Plan::Unknown,
            }
            let next = nexts.iter().map(|&lit| sat.value(lit) == Some(true)).collect_vec();
            sat.require_any(&graph, &[unequal(&nexts, &next), vec![!listing]].concat());
            if known.insert(next.clone()) {
                found.push((next, Some(visited)));
            }
        }
        sat.require_any(&graph, &[!listing]);
        visited += 1;
    }

    let asserted = |&(leaf, role): &(Lit, Role)| match role {
        Role::Reset(level) => Some(leaf.inverted_if(level)),
        Role::ScanEnable(level) => Some(leaf.inverted_if(!level)),
        Role::Data | Role::Clock => None,
    };
    let resetting = machine.inputs.iter().filter_map(asserted).collect_vec();
    sat.require_any(&graph, &unequal(&nexts, &found[0].0));
    let starts_from_reset = sat.solve(&graph, &resetting, CONFLICTS, work) == Outcome::Impossible;
    Plan::Unreachable { states: found.len(), starts_from_reset }
}
