//! An input sequence, and what the simulator shows when it is replayed.

use itertools::Itertools;
use laocoon_logic::{Circuit, Lit, Load, Stimulus};
use laocoon_netlist::NetId;

use crate::pair::Pair;

/// Cycles count from 0, at power-up.
#[derive(Clone, Debug)]
pub struct Witness {
    /// It ends with the change or, if there is none, with the firing.
    pub stimulus: Stimulus,
    /// The first cycle in which the trigger is on.
    pub fired_at: Option<usize>,
    pub change: Option<Change>,
    /// Whether a scan enable is ever on.
    pub through_scan: bool,
    /// In order.
    pub jumps: Vec<Jump>,
}

/// A counter that is set to a later count as a cycle begins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jump {
    /// Its place in [`Question::registers`](crate::Question::registers).
    pub register: usize,
    pub cycle: usize,
    /// What the register holds before the jump, and after it.
    pub from: u128,
    pub to: u128,
    /// Each of its stored bits, and that bit's new level.
    pub levels: Vec<(usize, bool)>,
    /// Whether the reference's counter is set too. It is not if it stands still with the trigger held off.
    pub in_reference: bool,
}

impl Jump {
    pub fn loads(&self) -> impl Iterator<Item = Load> {
        self.levels.iter().map(|&(bit, level)| Load { cycle: self.cycle, bit, level })
    }
}

/// The first output, after the reset, that is not the reference's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub cycle: usize,
    /// Its place in [`Ports::outputs`](crate::Ports::outputs).
    pub output: usize,
    /// What the design gives.
    pub value: bool,
}

impl Witness {
    /// Runs both designs in the simulator, which shares nothing with the search but their logic. `None` unless the
    /// trigger comes on or, where there is no trigger, an output differs.
    pub(crate) fn replay(
        pair: Pair,
        trigger: Option<Lit>,
        mut stimulus: Stimulus,
        mut jumps: Vec<Jump>,
        reset_cycles: usize,
    ) -> Option<Self> {
        let loads = jumps.iter().flat_map(Jump::loads).collect_vec();
        let shared_loads = jumps.iter().filter(|jump| jump.in_reference).flat_map(Jump::loads).collect_vec();
        let respond = |circuit: &Circuit, stimulus: &Stimulus, loads: &[Load], watched: Vec<Lit>| {
            let mut rows = Vec::new();
            let mut loads_hold = true;
            stimulus.replay_with_loads(circuit, loads, |now| {
                // A bit that clocks another can disturb it as it is set.
                let mut due = loads.iter().filter(|load| load.cycle == rows.len());
                loads_hold &= due.all(|load| now.lit(circuit.logic().storage()[load.bit].value).get(0) == load.level);
                rows.push(watched.iter().map(|&lit| now.lit(lit).get(0)).collect_vec());
            });
            if loads_hold { Some(rows) } else { None }
        };
        let feed = |row: &Vec<bool>| {
            let inputs: &[NetId] = pair.reference.logic().inputs();
            (0..inputs.len()).map(|input| pair.source(input).is_some_and(|source| row[source])).collect()
        };
        let (mut ours, theirs): (Vec<_>, Vec<_>) = pair.outputs().unzip();
        ours.push(trigger.unwrap_or(Lit::FALSE));
        let actual = respond(pair.design, &stimulus, &loads, ours)?;
        let expected = respond(
            pair.reference,
            &Stimulus { cycles: stimulus.cycles.iter().map(feed).collect() },
            &shared_loads,
            theirs,
        )?;

        let fired_at = actual.iter().position(|row| row[row.len() - 1]);
        let earliest = if trigger.is_some() { fired_at? } else { 0 }.max(reset_cycles);
        let change = (earliest..actual.len()).find_map(|cycle| {
            let output = actual[cycle].iter().zip(&expected[cycle]).position(|(ours, theirs)| ours != theirs)?;
            Some(Change { cycle, output, value: actual[cycle][output] })
        });
        stimulus.cycles.truncate(1 + change.map(|change| change.cycle).or(fired_at)?);
        jumps.retain(|jump| jump.cycle < stimulus.cycles.len());
        let scans = &pair.design.controls().scan_enables;
        let through_scan =
            stimulus.cycles.iter().any(|row| scans.iter().any(|scan| row[scan.input] == scan.active_high));
        Some(Self { stimulus, fired_at, change, through_scan, jumps })
    }
}
