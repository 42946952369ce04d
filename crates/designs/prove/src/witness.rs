//! An input sequence, and what the simulator shows when it is replayed.

use itertools::Itertools;
use laocoon_logic::{Circuit, Lit, Stimulus};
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
        reset_cycles: usize,
    ) -> Option<Self> {
        let respond = |circuit: &Circuit, stimulus: &Stimulus, watched: Vec<Lit>| {
            let mut rows = Vec::new();
            stimulus.replay(circuit, |now| rows.push(watched.iter().map(|&lit| now.lit(lit).get(0)).collect_vec()));
            rows
        };
        let feed = |row: &Vec<bool>| {
            let inputs: &[NetId] = pair.reference.logic().inputs();
            (0..inputs.len()).map(|input| pair.source(input).is_some_and(|source| row[source])).collect()
        };
        let (mut ours, theirs): (Vec<_>, Vec<_>) = pair.outputs().unzip();
        ours.push(trigger.unwrap_or(Lit::FALSE));
        let actual = respond(pair.design, &stimulus, ours);
        let expected =
            respond(pair.reference, &Stimulus { cycles: stimulus.cycles.iter().map(feed).collect() }, theirs);

        let fired_at = actual.iter().position(|row| row[row.len() - 1]);
        let earliest = if trigger.is_some() { fired_at? } else { 0 }.max(reset_cycles);
        let change = (earliest..actual.len()).find_map(|cycle| {
            let output = actual[cycle].iter().zip(&expected[cycle]).position(|(ours, theirs)| ours != theirs)?;
            Some(Change { cycle, output, value: actual[cycle][output] })
        });
        stimulus.cycles.truncate(1 + change.map(|change| change.cycle).or(fired_at)?);
        let scans = &pair.design.controls().scan_enables;
        let through_scan =
            stimulus.cycles.iter().any(|row| scans.iter().any(|scan| row[scan.input] == scan.active_high));
        Some(Self { stimulus, fired_at, change, through_scan })
    }
}
