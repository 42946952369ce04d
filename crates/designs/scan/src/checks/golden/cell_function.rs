//! A cell by what it computes, whatever its library, its drive strength and the names and order of its pins.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use itertools::Itertools;
use laocoon_netlist::{Cell, CellKind, Direction, Expr, Origin, StateKind, Var};

/// Wider cells are known by their names.
const MOST_VARIABLES: usize = 12;

pub(super) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

pub(super) struct CellFunction {
    /// Equal for cells of the same function, and for few others.
    pub kind: u64,
    /// The pins that it reads, each with a class that the pins it could swap with share.
    pub inputs: Vec<(usize, u64)>,
    /// The pins that it drives, in an order that equal cells share.
    pub outputs: Vec<usize>,
    /// For a buffer or an inverter: its input, and whether it inverts.
    pub passes: Option<(usize, bool)>,
    /// A filler, a tap or a diode.
    pub is_inert: bool,
    /// Those of the outputs in that order, then those of the stored bits. None for a cell that is known by name.
    functions: Vec<Expr>,
}

impl CellFunction {
    pub fn new(cell: &Cell) -> Self {
        let driven = cell.drives().flat_map(|(_, drive)| [(0, drive.value()), (1, drive.floats())]);
        let state_functions = cell.states.iter().flat_map(|state| {
            let clock = (if state.kind == StateKind::Latch { 2 } else { 3 }, &state.clock);
            [clock, (4, &state.next), (5, &state.clear), (6, &state.preset)]
        });
        let functions = driven.chain(state_functions).collect_vec();
        let variables = functions.iter().flat_map(|(_, function)| function.vars()).sorted().dedup().collect_vec();
        let mut this = Self {
            kind: hash((&cell.name, &cell.parameters)),
            inputs: Vec::new(),
            outputs: cell.drives().map(|(pin, _)| pin).collect(),
            passes: None,
            is_inert: cell.kind() == CellKind::Physical,
            functions: Vec::new(),
        };
        if cell.opaque.is_some() || variables.len() > MOST_VARIABLES {
            let is_symmetric = matches!(cell.origin, Origin::Primitive(_));
            let read = (0..cell.pins.len()).filter(|&pin| cell.pins[pin].direction != Direction::Output);
            this.inputs = read.map(|pin| (pin, if is_symmetric { 0 } else { pin_class(cell, pin) })).collect();
            return this;
        }

        let profiles = functions.iter().map(|(_, function)| profile(function, &variables)).collect_vec();
        let marks = functions.iter().zip(&profiles).map(|((purpose, _), by_variable)| {
            let is_state = variables.iter().map(|variable| matches!(variable, Var::State(_)));
            hash((purpose, by_variable.iter().zip(is_state).sorted().collect_vec(), by_variable.last()))
        });
        let marks = marks.collect_vec();
        this.kind = hash(marks.iter().sorted().collect_vec());
        for (place, variable) in variables.iter().enumerate() {
            let class =
                hash(marks.iter().zip(&profiles).map(|(mark, profile)| (mark, profile[place])).sorted().collect_vec());
            if let Var::Pin(pin) = *variable {
                this.inputs.push((pin, class));
            }
        }
        let order = (0..this.outputs.len()).sorted_by_key(|output| marks[2 * output]).collect_vec();
        let places =
            order.iter().flat_map(|output| [2 * output, 2 * output + 1]).chain(2 * order.len()..functions.len());
        this.functions = places.map(|place| functions[place].1.clone()).collect();
        this.outputs = order.iter().map(|&output| this.outputs[output]).collect();
        if let [value, Expr::Const(false)] = &this.functions[..]
            && let [(pin, _)] = this.inputs[..]
        {
            let [low, high] = [false, true].map(|level| value.eval(&|_| level));
            if low != high {
                this.passes = Some((pin, low));
            }
        }
        this
    }

    /// For two cells of one kind whose inputs agree class by class: whether they give the same values. A signal is
    /// what a pin is on, and whether that is inverted.
    pub fn agree<S: Ord + Copy>(pair: [&Self; 2], signal: impl Fn(usize, usize) -> (S, bool)) -> bool {
        let on_pins = |side: usize| pair[side].inputs.iter().map(|&(pin, _)| signal(side, pin)).collect_vec();
        let signals = [on_pins(0), on_pins(1)];
        if signals[0] == signals[1] && pair[0].functions == pair[1].functions {
            return true;
        }
        let distinct = signals[0].iter().map(|&(source, _)| source).sorted().dedup().collect_vec();
        let states = (pair[0].functions.len().saturating_sub(2 * pair[0].outputs.len())) / 4;
        let value = |side: usize, function: &Expr, case: usize| {
            function.eval(&|variable| match variable {
                Var::State(state) => case >> (distinct.len() + state) & 1 == 1,
                Var::Pin(pin) => {
                    let (source, inverted) = signal(side, pin);
                    distinct.binary_search(&source).is_ok_and(|place| case >> place & 1 == 1) != inverted
                }
            })
        };
        let mut pairs = pair[0].functions.iter().zip(&pair[1].functions);
        pairs.all(|(ours, theirs)| {
            (0..1 << (distinct.len() + states)).all(|case| value(0, ours, case) == value(1, theirs, case))
        })
    }
}

/// A pin's name, and its place in a bus.
pub(super) fn pin_class(cell: &Cell, pin: usize) -> u64 {
    let name = &cell.pins[pin].name;
    hash((name, cell.pins[..pin].iter().rev().take_while(|other| other.name == *name).count()))
}

/// For each variable, the cases in which it and the function are both 1, and those in which it decides the function.
/// Last come the cases in which the function is 1.
fn profile(function: &Expr, variables: &[Var]) -> Vec<[usize; 2]> {
    let is_set = |case: usize, variable| variables.binary_search(&variable).is_ok_and(|place| case >> place & 1 == 1);
    let table = (0..1 << variables.len()).map(|case| function.eval(&|variable| is_set(case, variable))).collect_vec();
    let count = |holds: &dyn Fn(usize) -> bool| (0..table.len()).filter(|&case| holds(case)).count();
    let of_variable =
        |bit: usize| [count(&|case| case & bit != 0 && table[case]), count(&|case| table[case] != table[case ^ bit])];
    (0..variables.len()).map(|place| of_variable(1 << place)).chain([[count(&|case| table[case]), 0]]).collect()
}
