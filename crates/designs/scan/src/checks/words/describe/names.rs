//! Bits and words by the names that the designer gave them.

use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::words::Wire;

use super::super::source::{NamedBit, Source};

/// Names signals as one instance sees them.
pub struct Names<'a> {
    pub source: &'a Source<'a>,
    pub scope: u32,
}

/// Consecutive bits of one signal.
pub struct Slice {
    pub name: String,
    /// The signal's bits, from the least significant, as they are while the literals that it was made from hold.
    pub values: Vec<bool>,
}

fn declared_index(wire: &Wire, offset: usize) -> i64 {
    let (left, right) = wire.range.unwrap_or((0, 0));
    if left >= right { i64::from(right) + offset as i64 } else { i64::from(right) - offset as i64 }
}

/// `8'h5a`, or `8'd90` for a count.
pub fn constant(values: &[bool], is_count: bool) -> String {
    if let Some(number) = number(values).filter(|_| is_count) {
        return format!("{}'d{number}", values.len());
    }
    let digits = values.chunks(4).rev().map(|digit| format!("{:x}", number(digit).unwrap_or(0)));
    format!("{}'h{}", values.len(), digits.format(""))
}

pub fn number(values: &[bool]) -> Option<u128> {
    values.iter().rev().try_fold(0_u128, |number, &bit| Some(number.checked_mul(2)? + u128::from(bit)))
}

impl Names<'_> {
    fn wire(&self, name: &NamedBit) -> &Wire {
        &self.source.module.wires[name.wire]
    }

    fn slice_name(&self, wire: &Wire, offset: usize, width: usize) -> String {
        let path =
            if wire.scope == self.scope { wire.name.clone() } else { self.source.module.path(wire.scope, &wire.name) };
        let [low, high] = [offset, offset + width - 1].map(|offset| declared_index(wire, offset));
        if width == wire.bits.len() {
            path
        } else if width == 1 {
            format!("{path}[{low}]")
        } else {
            format!("{path}[{high}:{low}]")
        }
    }

    /// How little a name suits: one in this instance is best, then one that is no inverse, then a short path.
    fn cost(&self, name: &NamedBit) -> impl Ord + use<> {
        let wire = self.wire(name);
        (wire.scope != self.scope, name.is_inverted, wire.scope, wire.bits.len(), name.wire)
    }

    /// A node's name, and whether that is the node's inverse.
    pub fn bit(&self, node: usize) -> Option<(String, bool)> {
        let name = self.source.names(node).iter().min_by_key(|name| self.cost(name))?;
        Some((self.slice_name(self.wire(name), name.offset, 1), name.is_inverted))
    }

    /// The fewest slices that cover the literals, and those literals that have no name.
    pub fn slices(&self, lits: &[Lit]) -> (Vec<Slice>, Vec<Lit>) {
        let (mut left, unnamed): (Vec<Lit>, Vec<Lit>) =
            lits.iter().unique().partition(|lit| !self.source.names(lit.node()).is_empty());
        let mut slices = Vec::new();
        while !left.is_empty() {
            let named = left.iter().flat_map(|&lit| self.source.names(lit.node()).iter().map(move |name| (lit, name)));
            let by_wire = named.into_group_map_by(|(_, name)| name.wire).into_values();
            let best = by_wire.min_by_key(|bits| (std::cmp::Reverse(bits.len()), self.cost(bits[0].1)));
            let mut bits = best.unwrap_or_default();
            bits.sort_by_key(|(_, name)| name.offset);
            for run in bits.chunk_by(|(_, a), (_, b)| a.offset + 1 == b.offset).rev() {
                let first = run[0].1;
                slices.push(Slice {
                    name: self.slice_name(self.wire(first), first.offset, run.len()),
                    values: run.iter().map(|(lit, name)| lit.is_inverted() == name.is_inverted).collect(),
                });
            }
            left.retain(|lit| !bits.iter().any(|(covered, _)| covered == lit));
        }
        (slices, unnamed)
    }

    /// A constant in decimal, or the slices that hold the word's other bits.
    pub fn word(&self, lits: &[Lit]) -> Option<String> {
        if lits.iter().all(|lit| lit.is_constant()) {
            let values = lits.iter().map(|&lit| lit == Lit::TRUE).collect_vec();
            return Some(number(&values).map_or_else(|| constant(&values, false), |number| number.to_string()));
        }
        let (slices, unnamed) = self.slices(&lits.iter().copied().filter(|lit| !lit.is_constant()).collect_vec());
        match &slices[..] {
            _ if !unnamed.is_empty() => None,
            [only] => Some(only.name.clone()),
            _ => Some(format!("{{{}}}", slices.iter().map(|slice| &slice.name).format(", "))),
        }
    }
}
