//! The library cell behind each box.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;

use crate::ReadOptions;
use crate::cell::{Cell, Direction};
use crate::library::binding::{self, Binding, Connection};
use crate::source::excerpt;
use crate::words::build::Builder;
use crate::words::{self, Bit, BoxPin, Design, DesignError, Module, Op, Problem, Word};

#[derive(Clone, Debug)]
pub(super) struct BoundCell {
    pub cell: Arc<Cell>,
    /// A bit for each pin of the cell; floating where it is open.
    pub pins: Word,
    pub supplies: Vec<(String, Bit)>,
}

/// By the box's place among the module's cells.
#[derive(Clone, Debug)]
pub(super) struct Bound(pub BTreeMap<usize, BoundCell>);

/// A module whose library cells are replaced by their functions.
#[derive(Debug)]
pub(super) struct Expanded {
    pub module: Module,
    /// For each cell of the module before, the last that it became.
    pub cells: Vec<Option<usize>>,
    /// For each bit, one of the module before that it stands for.
    pub bits: Vec<Option<Bit>>,
}

impl Bound {
    pub fn new(design: &Design, flat: &Module, options: &ReadOptions) -> Result<Self, DesignError> {
        let mut bindings = HashMap::<(&str, &[BoxPin]), Binding>::default();
        let mut bound = BTreeMap::new();
        for (index, cell) in flat.cells.iter().enumerate() {
            let Op::Box { cell: name, pins } = &cell.op else { continue };
            let refuse =
                |problem| DesignError { location: cell.spans.first().map(|&span| design.locate(span)), problem };
            let binding = match bindings.entry((name, pins)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => {
                    let connections: Vec<_> = pins.iter().map(connection).collect();
                    let binding = binding::bind(name, &connections, &options.libraries, options.opaque);
                    unknown.insert(binding.map_err(|cause| refuse(Problem::Unsupported(cause)))?)
                }
            };
            bound.insert(index, connect(cell, pins, binding).map_err(refuse)?);
        }
        Ok(Self(bound))
    }

    /// `None` if no box has a known function.
    pub fn expand(&self, flat: &Module) -> Option<Expanded> {
        if self.0.values().all(|bound| bound.cell.opaque.is_some()) {
            return None;
        }
        let mut builder = Builder::new("", 0);
        builder.module = flat.clone();
        let mut cells = Vec::new();
        for (index, cell) in std::mem::take(&mut builder.module.cells).into_iter().enumerate() {
            let first = builder.module.cells.len();
            match self.0.get(&index) {
                Some(bound) if bound.cell.opaque.is_none() => {
                    builder.spans = cell.spans;
                    builder.scope = cell.scope;
                    builder.add_gate(&cell.name, &bound.cell, &bound.pins);
                }
                _ => builder.module.cells.push(cell),
            }
            cells.push((first..builder.module.cells.len()).last());
        }
        let (module, renamed) = builder.finish_renaming();
        let mut bits = vec![None; module.bit_count];
        for index in (0..flat.bit_count).rev() {
            bits[renamed[index].index()] = Some(Bit::from_index(index));
        }
        Some(Expanded { module, cells, bits })
    }
}

/// Yosys names a connection by position `$1`, and an opaque gate names it `1`.
fn connection(pin: &BoxPin) -> Connection<'_> {
    let by_position = pin.name.trim_start_matches('$').parse::<usize>().is_ok();
    Connection { pin: if by_position { None } else { Some(&pin.name) }, width: pin.width, direction: pin.direction }
}

fn connect(cell: &words::Cell, pins: &[BoxPin], binding: &Binding) -> Result<BoundCell, Problem> {
    let mut bits = vec![Bit::FLOATING; binding.cell.pins.len()];
    let mut supplies = Vec::new();
    let mut inputs = cell.inputs.iter();
    let mut outputs = &cell.output[..];
    for (pin, place) in pins.iter().zip(&binding.pins) {
        let mut word = &[][..];
        if pin.direction != Direction::Input {
            word = outputs.split_off(..pin.width).unwrap_or_default();
        }
        if pin.direction != Direction::Output {
            word = inputs.next().map_or(&[], Vec::as_slice);
        }
        let is_number = word.iter().all(|bit| !bit.is_net());
        if !place.is_empty() && word.len() != place.len() && !is_number {
            let (name, given) = (excerpt(&pin.name), word.len());
            return Err(Problem::Syntax(format!("{given} bits are connected to the pin `{name}` of {}", place.len())));
        }
        if place.is_empty() {
            supplies.extend(word.first().map(|&bit| (pin.name.clone(), bit)));
        }
        bits[place.clone()].iter_mut().zip(word).for_each(|(bit, given)| *bit = *given);
    }
    Ok(BoundCell { cell: binding.cell.clone(), pins: bits, supplies })
}
