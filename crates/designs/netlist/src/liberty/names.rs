//! What each name in a cell's functions means.

use foldhash::HashMap;

use super::syntax::{Attribute, Group};
use crate::cell::{Expr, Var, function};
use crate::source::Fault;

/// Where a function stands for each bit of a bus, a bundle or a bank: its place from the left, and their number.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub place: usize,
    pub width: usize,
}

impl Slice {
    pub const SINGLE: Self = Self { place: 0, width: 1 };
}

/// A name has one meaning for each of its bits, from the left.
#[derive(Default)]
pub(super) struct Names(HashMap<String, Vec<Expr>>);

impl Names {
    pub fn define(&mut self, name: &str, bits: Vec<Expr>) {
        self.0.insert(name.trim().to_owned(), bits);
    }

    pub fn bit_mut(&mut self, name: &str, slice: Slice) -> Option<&mut Expr> {
        self.0.get_mut(name.trim())?.get_mut(slice.place)
    }

    /// A single bit serves every slice.
    pub fn get(&self, name: &str, slice: Slice) -> Option<Expr> {
        match &self.0.get(name)?[..] {
            [only] => Some(only.clone()),
            bits if bits.len() == slice.width => Some(bits[slice.place].clone()),
            _ => None,
        }
    }

    pub fn pin(&self, name: &str) -> Option<usize> {
        if let Some(Expr::Var(Var::Pin(pin))) = self.get(name, Slice::SINGLE) { Some(pin) } else { None }
    }

    pub fn parse(&self, attribute: &Attribute, slice: Slice) -> Result<Expr, Fault> {
        function::parse(attribute.text(), &mut |name| self.get(name, slice)).map_err(|cause| attribute.fault(cause))
    }

    /// False where the group lacks the attribute.
    pub fn function(&self, group: &Group, attribute: &str, slice: Slice) -> Result<Expr, Fault> {
        group.attribute(attribute).map_or(Ok(Expr::FALSE), |attribute| self.parse(attribute, slice))
    }
}
