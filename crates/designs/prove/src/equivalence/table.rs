//! A state machine of the reference, and what the design's bits hold in each of its states.

use itertools::Itertools;

use super::relation::{Relation, Source, Variable};
use super::side::Pins;

/// A register that takes more values than this is no state machine.
const MOST_ROWS: usize = u128::BITS as usize;

/// A stored bit, and its level in each row, from the lowest bit up.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub bit: usize,
    pub levels: u128,
}

/// A row for each state that has been reached. The first is the start, in which every level is 0.
#[derive(Clone)]
pub(super) struct Table {
    pub rows: usize,
    /// The reference's state register.
    pub key: Vec<Column>,
    /// The design's bits that are not constant, and that the state has so far decided.
    pub tied: Vec<Column>,
    /// Whether the next state has been `x`. Such a step is taken never to happen: nothing is defined after it.
    pub was_unknown: bool,
}

impl Table {
    pub fn new(register: &[usize]) -> Self {
        Self {
            rows: 1,
            key: register.iter().map(|&bit| Column { bit, levels: 0 }).collect(),
            tied: Vec::new(),
            was_unknown: false,
        }
    }

    /// Each variable that it decides, with its levels.
    pub fn columns(&self, relation: &Relation) -> impl Iterator<Item = (Variable, u128)> {
        let columns = self.key.iter().map(|column| (1, column)).chain(self.tied.iter().map(|column| (0, column)));
        let rows = u128::MAX >> (MOST_ROWS - self.rows);
        let decided = columns.filter_map(move |(side, column)| match relation.source(side, column.bit) {
            Source::Is(variable, inverted) => {
                Some((variable, if inverted { rows & !column.levels } else { column.levels }))
            }
            Source::Unknown => None,
        });
        decided.unique()
    }

    /// Takes in the next states of the `valid` lanes. `key` has the pins of its register, and `risen` the design's bits
    /// that have just been seen to change for the first time. Returns `false` if the register is no state machine.
    pub fn learn(&mut self, key: &[Pins<u64>], design: &[Pins<u64>], risen: &[usize], valid: u64) -> bool {
        let old_rows = self.rows;
        let mut lanes_of_rows = Vec::new();
        let mut left = valid;
        while lanes_of_rows.len() < self.rows || left != 0 {
            let row = lanes_of_rows.len();
            if row == self.rows {
                if row == MOST_ROWS {
                    return false;
                }
                let level = |pins: &Pins<u64>| u128::from(pins.next >> left.trailing_zeros() & 1) << row;
                self.key.iter_mut().zip(key).for_each(|(column, pins)| column.levels |= level(pins));
                self.rows += 1;
            }
            let matching = self.key.iter().zip(key).map(|(column, pins)| pins.next ^ !splat_row(column.levels, row));
            let lanes = matching.fold(valid, |lanes, matching| lanes & matching);
            lanes_of_rows.push(lanes);
            left &= !lanes;
        }

        // All must change at the same moment, or there would be states between the rows.
        let timing = |pins: &Pins<u64>| [pins.clock & valid, pins.force & valid];
        let moving = self.key.iter().zip(key).filter(|(column, _)| column.levels != 0);
        let timings = moving.map(|(_, pins)| timing(pins)).dedup().collect_vec();
        // A bit may have risen only in the lanes that do not count.
        if self.rows > old_rows || self.was_unknown {
            self.tied.extend(risen.iter().map(|&bit| Column { bit, levels: 0 }));
        }
        self.tied.retain_mut(|column| {
            let pins = &design[column.bit];
            for (row, &lanes) in lanes_of_rows.iter().enumerate().skip(old_rows) {
                column.levels |= u128::from(pins.next & lanes != 0) << row;
            }
            let mut rows = lanes_of_rows.iter().enumerate();
            (column.levels == 0 || timings == [timing(pins)])
                && rows.all(|(row, lanes)| (pins.next ^ splat_row(column.levels, row)) & lanes == 0)
        });
        timings.len() <= 1
    }
}

fn splat_row(levels: u128, row: usize) -> u64 {
    laocoon_logic::splat(levels >> row & 1 == 1)
}
