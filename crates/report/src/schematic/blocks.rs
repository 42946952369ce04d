//! A finding's gates, gathered into the boxes that are drawn.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use laocoon_core::counted;
use laocoon_scan::{Gate, Role};

const SHOWN_CELLS: usize = 3;

#[derive(Clone, Copy)]
pub(super) enum Grain {
    Gates,
    /// The stored bits, the logic that reads them, and elsewhere each gate with those that feed it alone.
    Cones,
    Parts,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Conditions,
    NextState,
    State,
    Payload,
}

pub(super) struct Block {
    pub role: Role,
    pub heading: Vec<String>,
    pub host_nets: Vec<String>,
    /// The other blocks that it reads, each with one of the nets.
    pub sources: Vec<(usize, String)>,
    /// The triggers and payloads among its nets.
    pub results: Vec<String>,
    pub is_trigger: bool,
}

/// `triggers` and `payloads` are nets.
pub(super) fn gather(gates: &[Gate], triggers: &[String], payloads: &[String], grain: Grain) -> Vec<Block> {
    let drivers: HashMap<_, _> =
        gates.iter().enumerate().flat_map(|(index, gate)| gate.outputs.iter().map(move |net| (net, index))).collect();
    let mut readers = vec![Vec::new(); gates.len()];
    for (index, gate) in gates.iter().enumerate() {
        for &driver in gate.inputs.iter().filter_map(|net| drivers.get(net)).unique() {
            readers[driver].push(index);
        }
    }
    let marked: HashSet<_> = triggers.iter().chain(payloads).collect();
    let keys = match grain {
        Grain::Gates => (0..gates.len()).collect(),
        Grain::Cones => cones(gates, &readers, &parts(gates, &readers), &marked),
        Grain::Parts => parts(gates, &readers).into_iter().map(|part| part as usize).collect(),
    };
    let groups = (0..gates.len()).into_group_map_by(|&index| keys[index]).into_iter().sorted().collect_vec();
    let block_of = |gate: usize| groups.partition_point(|(key, _)| *key < keys[gate]);
    let block = |(own, (_, members)): (usize, &(usize, Vec<usize>))| {
        let members = members.iter().map(|&index| &gates[index]).collect_vec();
        let read = members.iter().flat_map(|gate| &gate.inputs).unique();
        let driven = members.iter().flat_map(|gate| &gate.outputs);
        let sources = read.clone().filter_map(|net| Some((block_of(*drivers.get(net)?), net.clone())));
        Block {
            role: members[0].role,
            heading: heading(&members),
            host_nets: read.filter(|net| !drivers.contains_key(net)).cloned().collect(),
            sources: sources.filter(|(source, _)| *source != own).unique_by(|(source, _)| *source).collect(),
            is_trigger: driven.clone().any(|net| triggers.contains(net)),
            results: driven.filter(|net| marked.contains(net)).cloned().collect(),
        }
    };
    groups.iter().enumerate().map(block).collect()
}

fn heading(members: &[&Gate]) -> Vec<String> {
    if let [gate] = members {
        return vec![gate.cell.clone(), gate.name.clone()];
    }
    let cells = members
        .iter()
        .map(|gate| &gate.cell)
        .counts()
        .into_iter()
        .sorted_by_key(|&(cell, count)| (Reverse(count), cell));
    let commonest = cells.take(SHOWN_CELLS).map(|(cell, count)| format!("{count} {cell}"));
    [counted(members.len(), "gate")].into_iter().chain(commonest).collect()
}

/// For each gate, a number that the others of its block share.
fn cones(gates: &[Gate], readers: &[Vec<usize>], parts: &[Part], marked: &HashSet<&String>) -> Vec<usize> {
    let mut feeders = vec![Vec::new(); gates.len()];
    let mut pending = Vec::new();
    for (index, gate) in gates.iter().enumerate() {
        match readers[index][..] {
            [only] if parts[only] == parts[index] && !gate.outputs.iter().any(|net| marked.contains(net)) => {
                feeders[only].push(index)
            }
            _ => pending.push(index),
        }
    }
    let mut last = (0..gates.len()).collect_vec();
    while let Some(gate) = pending.pop() {
        for &feeder in feeders[gate].iter() {
            last[feeder] = last[gate];
        }
        pending.extend(&feeders[gate]);
    }
    let is_machine = |part| matches!(part, Part::NextState | Part::State);
    last.into_iter()
        .zip(parts)
        .map(|(last, &part)| if is_machine(part) { gates.len() + part as usize } else { last })
        .collect()
}

fn parts(gates: &[Gate], readers: &[Vec<usize>]) -> Vec<Part> {
    let mut follows_state = vec![false; gates.len()];
    let mut pending = gates.iter().positions(|gate| gate.role == Role::State).collect_vec();
    while let Some(gate) = pending.pop() {
        if !std::mem::replace(&mut follows_state[gate], true) {
            pending.extend(&readers[gate]);
        }
    }
    let part = |(gate, follows_state): (&Gate, bool)| match gate.role {
        Role::Trigger if follows_state => Part::NextState,
        Role::Trigger => Part::Conditions,
        Role::State => Part::State,
        Role::Payload => Part::Payload,
    };
    gates.iter().zip(follows_state).map(part).collect()
}
