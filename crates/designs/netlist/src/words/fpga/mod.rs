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
    pub fn build(&self, builder: &mut Builder, instance: &Instance) -> Result<(), Problem> {
        let mut block = Block::new(builder, instance, &self.pins);
        (self.build)(&mut block);
        block.finish()
    }
}
