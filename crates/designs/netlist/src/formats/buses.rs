//! Formats of single bits spell a bus as `name[0]`, `name[1]` and so on.

use foldhash::{HashMap, HashSet};

use crate::cell::Direction;

pub(super) struct Bus<'a, T> {
    pub name: &'a str,
    pub direction: Direction,
    pub first_index: i32,
    /// From the lowest index.
    pub bits: Vec<T>,
}

pub(super) fn split_index(name: &str) -> Option<(&str, u16)> {
    let (stem, digits) = name.strip_suffix(']')?.rsplit_once('[')?;
    let index: u16 = digits.parse().ok()?;
    if !stem.is_empty() && digits == index.to_string() { Some((stem, index)) } else { None }
}

/// Joins ports into a bus where they have one direction, leave no gap, and no port has the bus's name.
pub(super) fn group<'a, T: Copy>(ports: &[(&'a str, Direction, T)]) -> Vec<Bus<'a, T>> {
    let names: HashSet<&str> = ports.iter().map(|(name, ..)| *name).collect();
    let mut members = HashMap::<&str, Vec<(u16, Direction, T)>>::default();
    for &(name, direction, bit) in ports {
        if let Some((stem, index)) = split_index(name).filter(|(stem, _)| !names.contains(stem)) {
            members.entry(stem).or_default().push((index, direction, bit));
        }
    }
    members.retain(|_, bits| {
        bits.sort_by_key(|&(index, ..)| index);
        bits.len() > 1 && bits.windows(2).all(|pair| pair[1].0 - pair[0].0 == 1 && pair[0].1 == pair[1].1)
    });
    let mut buses = Vec::new();
    for &(name, direction, bit) in ports {
        match split_index(name).and_then(|(stem, _)| Some((stem, members.get_mut(stem)?))) {
            None => buses.push(Bus { name, direction, first_index: 0, bits: vec![bit] }),
            Some((_, bits)) if bits.is_empty() => {}
            Some((name, bits)) => {
                let first_index = bits[0].0.into();
                buses.push(Bus { name, direction, first_index, bits: bits.drain(..).map(|(.., bit)| bit).collect() });
            }
        }
    }
    buses
}

/// A name for the clock that a format leaves unsaid.
pub(super) fn clock_name(is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = "CK".to_owned();
    while is_taken(&name) {
        name.push('_');
    }
    name
}
