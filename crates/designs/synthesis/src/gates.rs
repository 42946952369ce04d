//! The library's combinational cells, by the truth tables that they can make.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_netlist::{Cell, CellKind, Var};

use crate::area;
use crate::cuts::{LEAVES, Table, VARIABLES};
use crate::error::SynthesisError;

/// One way to make a function of a cut's leaves with one cell.
#[derive(Clone)]
pub(crate) struct Match {
    pub cell: Arc<Cell>,
    pub area: f32,
    pub output: usize,
    pub inputs: Vec<Input>,
}

#[derive(Clone, Copy)]
pub(crate) struct Input {
    pub pin: usize,
    /// A place among the cut's leaves.
    pub leaf: usize,
    pub inverted: bool,
}

pub(crate) struct Gates {
    /// For each table, the smallest cell for each choice of inverted leaves.
    matches: HashMap<Table, Vec<Match>>,
    pub inverter: Match,
    pub buffer: Option<Match>,
}

impl Gates {
    /// `cells` has the smallest first.
    pub fn new(cells: &[Arc<Cell>]) -> Result<Self, SynthesisError> {
        let all = cells.iter().flat_map(matches_of).unique_by(|(table, found)| (*table, found.inverted_leaves()));
        let matches: HashMap<_, _> = all.into_group_map().into_iter().collect();
        let [a, b, ..] = VARIABLES;
        let upright = |table| matches.get(&table)?.iter().find(|found| found.inverted_leaves() == 0).cloned();
        let inverter = upright(!a).ok_or(SynthesisError::LibraryLacksCell("an inverter"))?;
        let buffer = upright(a).filter(|buffer| buffer.inputs.len() == 1);
        if !matches.contains_key(&(a & b)) && !matches.contains_key(&!(a & b)) {
            return Err(SynthesisError::LibraryLacksCell("a two-input NAND, NOR, AND or OR"));
        }
        Ok(Self { matches, inverter, buffer })
    }

    pub fn matching(&self, table: Table) -> &[Match] {
        self.matches.get(&table).map_or(&[], Vec::as_slice)
    }
}

impl Match {
    fn inverted_leaves(&self) -> usize {
        self.inputs.iter().map(|input| usize::from(input.inverted) << input.leaf).sum()
    }
}

/// With its pins on any leaves, each upright or inverted.
fn matches_of(cell: &Arc<Cell>) -> Vec<(Table, Match)> {
    let Ok((output, drive)) = cell.drives().exactly_one() else { return Vec::new() };
    let pins = drive.reads();
    if cell.kind() != CellKind::Combinational || pins.len() + 1 != cell.pins.len() {
        return Vec::new();
    }
    let wirings = (0..LEAVES).permutations(pins.len()).flat_map(|leaves| {
        (0..1 << pins.len()).map(move |inversions| {
            let input = |(place, &pin)| Input { pin, leaf: leaves[place], inverted: inversions >> place & 1 == 1 };
            pins.iter().enumerate().map(input).collect_vec()
        })
    });
    let with_table = |inputs: Vec<Input>| {
        let is_high = |row: usize, var| {
            inputs.iter().any(|input| var == Var::Pin(input.pin) && (row >> input.leaf & 1 == 1) != input.inverted)
        };
        let rows = (0..1 << LEAVES).map(|row| Table::from(drive.value().eval(&|var| is_high(row, var))) << row);
        (rows.sum(), Match { cell: cell.clone(), area: area(cell) as f32, output, inputs })
    };
    wirings.map(with_table).collect()
}
