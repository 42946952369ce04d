//! The primitives of Xilinx 7-series, iCE40 and ECP5 FPGAs, built from word-level cells.

mod block;
mod ecp5;
mod ecp5_blocks;
mod ice40;
mod ice40_blocks;
mod parts;
mod ram;
mod xilinx;
mod xilinx_dsp;
mod xilinx_ram;

use std::sync::LazyLock;

use foldhash::HashMap;

use self::block::{Block, Pins};
use super::build::Builder;
use super::design::Span;
use super::error::Problem;
use super::instance::Instance;
use crate::cell::Direction;

pub(crate) struct Primitive {
    pins: Pins,
    build: fn(&mut Block),
}

/// Families share some names, and differ there in their pins.
#[derive(Default)]
struct Table(HashMap<String, Vec<Primitive>>);

impl Table {
    /// `names` are separated by spaces. [`Pins::parse`] gives the form of `pins`.
    fn define(&mut self, names: &str, pins: &str, build: fn(&mut Block)) {
        for name in names.split_whitespace() {
            self.0.entry(name.to_owned()).or_default().push(Primitive { pins: Pins::parse(pins), build });
        }
    }
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let families = [
        xilinx::define,
        xilinx_ram::define,
        xilinx_dsp::define,
        ice40::define,
        ice40_blocks::define,
        ecp5::define,
        ecp5_blocks::define,
    ];
    families.iter().for_each(|define| define(&mut table));
    table
});

impl Primitive {
    /// The primitive of this name that has all of these pins.
    pub fn find<'a>(name: &str, pins: impl Iterator<Item = &'a str> + Clone) -> Option<&'static Self> {
        TABLE.0.get(name)?.iter().find(|primitive| pins.clone().all(|pin| primitive.direction(pin).is_some()))
    }

    pub fn direction(&self, pin: &str) -> Option<Direction> {
        self.pins.direction(pin)
    }

    /// An instance that uses a feature which is not modelled becomes a box, named for the feature.
    fn build(&self, builder: &mut Builder, instance: &Instance) -> Result<(), Problem> {
        let mut block = Block::new(builder, instance, &self.pins);
        (self.build)(&mut block);
        block.finish()
    }

    fn is_input(&self, pin: &str) -> bool {
        self.direction(pin) == Some(Direction::Input)
    }
}

struct Waiting<'a> {
    primitive: &'static Primitive,
    instance: Instance<'a>,
    spans: Vec<Span>,
    scope: u32,
}

/// A module's primitives. Netlists switch features off through nets that a cell ties, so all others wait for those.
#[derive(Default)]
pub(crate) struct Primitives<'a>(Vec<Waiting<'a>>);

impl<'a> Primitives<'a> {
    pub fn add(
        &mut self,
        builder: &mut Builder,
        primitive: &'static Primitive,
        instance: Instance<'a>,
    ) -> Result<(), Problem> {
        if !instance.connections.iter().any(|(pin, _)| primitive.is_input(pin)) {
            return primitive.build(builder, &instance);
        }
        self.0.push(Waiting { primitive, instance, spans: builder.spans.clone(), scope: builder.scope });
        Ok(())
    }

    /// After a problem, the builder has the spans of the instance that is to blame.
    pub fn finish(self, builder: &mut Builder, most_bits: usize) -> Result<(), Problem> {
        if self.0.is_empty() {
            return Ok(());
        }
        let pins = self.0.iter().flat_map(|waiting| {
            waiting.instance.connections.iter().filter(|(pin, _)| !waiting.primitive.is_input(pin))
        });
        let constants = builder.constants(pins.flat_map(|(_, word)| word));
        for Waiting { primitive, mut instance, spans, scope } in self.0 {
            for bit in instance.connections.iter_mut().flat_map(|(_, word)| word) {
                *bit = constants[bit.index()].unwrap_or(*bit);
            }
            builder.spans = spans;
            builder.scope = scope;
            let built = primitive.build(builder, &instance).and_then(|()| builder.check_size(most_bits));
            built.map_err(|problem| problem.in_cell(instance.cell, instance.name))?;
        }
        Ok(())
    }
}
