//! A match, as its caller sees it.

use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::{GateId, NetId};

use crate::evidence::Evidence;
use crate::extent::Extent;
use crate::gates::GateMap;
use crate::pattern::{Form, Role};
use crate::proof::prove;
use crate::search::State;

#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// Its place among the patterns that were searched for.
    pub pattern: usize,
    pub gates: Vec<GateId>,
    pub inputs: Vec<Connection>,
    pub outputs: Vec<Connection>,
    pub constants: Vec<Constant>,
    pub comparisons: Vec<Comparison>,
    /// SAT has shown that the outputs and registers that were found are the pattern's, and they need nothing else.
    pub is_proved: bool,
    pub evidence: Evidence,
}

/// A net or a constant, and whether it carries the inverse of what is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Carrier {
    pub net: NetId,
    pub is_inverted: bool,
}

/// A port of the pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Connection {
    pub port: String,
    /// The bits that were found, each with its place from the least significant.
    pub bits: Vec<(usize, Carrier)>,
}

/// A constant of the pattern, as the design has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    pub name: String,
    /// From the least significant. `None` where the match does not depend on it.
    pub bits: Vec<Option<bool>>,
}

/// A comparison of the pattern with a constant, as the design has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub name: String,
    /// It holds while each of these is true.
    pub bits: Vec<Carrier>,
}

impl Match {
    pub(crate) fn new(pattern: usize, state: &State, extent: &Extent, evidence: Evidence, map: &GateMap) -> Self {
        let form = state.target.form;
        let carrier = |lit: Lit| map.net(lit).map(|(net, is_inverted)| Carrier { net, is_inverted });
        let mut inputs = Vec::new();
        let mut constants = Vec::new();
        let by_word = (0..form.variables.len()).into_group_map_by(|&variable| form.variables[variable].word);
        for (word, variables) in by_word.into_iter().sorted() {
            let word = &form.words[word];
            let bound =
                variables.iter().filter_map(|&variable| Some((form.variables[variable].bit, state.images[variable]?)));
            match form.role(variables[0]) {
                _ if bound.clone().next().is_none() => {}
                Role::Input => {
                    let bits = bound.filter_map(|(bit, lit)| Some((bit, carrier(lit)?))).collect();
                    inputs.push(Connection { port: word.name.clone(), bits });
                }
                Role::Constant { .. } => {
                    let mut bits = vec![None; word.width];
                    bound.for_each(|(bit, lit)| bits[bit] = Some(lit == Lit::TRUE));
                    constants.push(Constant { name: word.name.clone(), bits });
                }
                _ => {}
            }
        }
        let mut outputs = Vec::new();
        for signal in &form.signals {
            let found = signal.bits.iter().enumerate().filter(|(_, lit)| extent.outputs.contains(lit));
            let bits = found.filter_map(|(bit, &lit)| Some((bit, carrier(state.counterpart(lit)?)?))).collect_vec();
            if let Some(port) = &signal.output
                && !bits.is_empty()
            {
                outputs.push(Connection { port: port.clone(), bits });
            }
        }
        let cubes = state.assignment.cubes.iter().filter(|cube| extent.is_alive[Form::leaf(cube.variable).node()]);
        let comparisons = cubes.sorted_by_key(|cube| cube.variable).map(|cube| Comparison {
            name: form.words[form.variables[cube.variable].word].name.clone(),
            bits: cube.members.iter().filter_map(|&member| carrier(member)).collect(),
        });
        let output_lits = extent.outputs.iter().filter_map(|&lit| state.counterpart(lit)).collect_vec();
        Self {
            pattern,
            gates: map.gates(extent, &output_lits),
            inputs,
            outputs,
            constants,
            comparisons: comparisons.collect(),
            is_proved: evidence.unexplained == 0 && !evidence.is_outlined && prove(state, extent) == Some(true),
            evidence,
        }
    }
}
