//! From the name of a port, a register, a wire or a memory to its bits.

use std::ops::RangeInclusive;

use itertools::Itertools;
use laocoon_netlist::Direction;
use laocoon_netlist::words::{Module, Op};

use crate::checks::words::Carrier;
use crate::subject::Subject;

/// DES has the shortest keys in use. Narrower inputs that are named for a key are its strobes, lengths and indices.
const LEAST_KEY_BITS: usize = 56;

/// A path as tools write it, with `.` or `/` between instances.
fn steps(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.trim_start_matches('\\').split(['.', '/'])
}

/// `bus[3]` or `bus[7:0]`, as the bus and the indices.
fn split(name: &str) -> Option<(&str, RangeInclusive<i64>)> {
    let (word, indices) = name.strip_suffix(']')?.rsplit_once('[')?;
    let (left, right) = indices.split_once(':').unwrap_or((indices, indices));
    let [left, right]: [i64; 2] = [left.parse().ok()?, right.parse().ok()?];
    Some((word.trim_end(), left.min(right)..=left.max(right)))
}

/// `bus[3]` without its index.
pub fn word_of(bit: &str) -> &str {
    split(bit).map_or(bit, |(word, _)| word)
}

/// Signals that were offered under their paths. A whole path wins over the ends of longer ones.
struct Matches<'a> {
    wanted: &'a str,
    slice: Option<RangeInclusive<i64>>,
    whole: Vec<Carrier>,
    by_ending: Vec<Carrier>,
}

impl<'a> Matches<'a> {
    fn find(subject: &Subject, wanted: &'a str, slice: Option<RangeInclusive<i64>>) -> Vec<Carrier> {
        let mut matches = Self { wanted, slice, whole: Vec::new(), by_ending: Vec::new() };
        let netlist = subject.netlist;
        if let Some((_, module)) = subject.rtl() {
            matches.offer_words(module);
        } else if let Some(port) = netlist.ports().iter().find(|port| port.name == wanted) {
            let bits = port.nets.iter().enumerate().map(|(offset, &net)| (port.bit_name(offset), Carrier::Net(net)));
            matches.offer(wanted, bits);
        } else {
            for net in netlist.nets() {
                let path = netlist.net_path(net);
                matches.offer(word_of(&path), [(path.clone(), Carrier::Net(net))]);
            }
        }
        if matches.whole.is_empty() { matches.by_ending } else { matches.whole }
    }

    /// Each bit comes with its name.
    fn offer(&mut self, path: &str, bits: impl IntoIterator<Item = (String, Carrier)>) {
        let mut own = steps(path).rev();
        if !steps(self.wanted).rev().all(|step| own.next() == Some(step)) {
            return;
        }
        let is_wanted = |(bit, _): &(String, Carrier)| {
            self.slice.as_ref().is_none_or(|slice| split(bit).is_some_and(|(_, index)| slice.contains(index.start())))
        };
        let list = if own.next().is_none() { &mut self.whole } else { &mut self.by_ending };
        list.extend(bits.into_iter().filter(is_wanted).map(|(_, carrier)| carrier));
    }

    fn offer_words(&mut self, module: &Module) {
        for wire in &module.wires {
            let bits = wire.bits.iter().enumerate().map(|(offset, &bit)| (wire.bit_name(offset), Carrier::Bit(bit)));
            self.offer(&module.path(wire.scope, &wire.name), bits);
        }
        for cell in &module.cells {
            if let Op::MemoryRead { memory } = cell.op {
                let memory = &module.memories[memory];
                let bits = cell.output.iter().map(|&bit| (String::new(), Carrier::Bit(bit)));
                self.offer(&module.path(memory.scope, &memory.name), bits);
            }
        }
    }
}

/// The bits that are not constants of every signal, or slice, of that name, from the least significant.
pub fn find(subject: &Subject, name: &str) -> Vec<Carrier> {
    let mut found = Matches::find(subject, name, None);
    if found.is_empty()
        && let Some((word, slice)) = split(name)
    {
        found = Matches::find(subject, word, Some(slice));
    }
    found.retain(|carrier| match carrier {
        Carrier::Bit(bit) => bit.is_net(),
        Carrier::Net(net) => net.is_wire(),
    });
    found
}

/// The wide inputs of the top module that are named as keys.
pub fn keys(subject: &Subject) -> Vec<String> {
    let ports = match subject.rtl() {
        Some((_, module)) => {
            module.ports.iter().map(|port| (&port.name, port.direction, port.bits.len())).collect_vec()
        }
        None => subject.netlist.ports().iter().map(|port| (&port.name, port.direction, port.nets.len())).collect(),
    };
    let is_key = |&(name, direction, width): &(&String, Direction, usize)| {
        let name = name.to_lowercase();
        direction == Direction::Input && width >= LEAST_KEY_BITS && name.contains("key") && !name.contains("pub")
    };
    ports.into_iter().filter(is_key).map(|(name, ..)| name.clone()).collect()
}
