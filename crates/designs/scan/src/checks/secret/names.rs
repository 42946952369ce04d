//! From the name of a port, a register, a wire or a memory to its bits.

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

/// `bus[3]` without its index.
pub fn word_of(bit: &str) -> &str {
    bit.strip_suffix(']').and_then(|open| open.rsplit_once('[')).map_or(bit, |(word, _)| word.trim_end())
}

/// Signals that were offered under their paths. A whole path wins over the ends of longer ones.
struct Matches<'a> {
    wanted: &'a str,
    whole: Vec<Carrier>,
    by_ending: Vec<Carrier>,
}

impl Matches<'_> {
    fn offer(&mut self, path: &str, carriers: impl IntoIterator<Item = Carrier>) {
        let mut own = steps(path).rev();
        if steps(self.wanted).rev().all(|step| own.next() == Some(step)) {
            let list = if own.next().is_none() { &mut self.whole } else { &mut self.by_ending };
            list.extend(carriers);
        }
    }

    fn offer_words(&mut self, module: &Module) {
        for port in &module.ports {
            self.offer(&port.name, port.bits.iter().copied().map(Carrier::Bit));
        }
        for wire in module.wires.iter().filter(|wire| wire.scope != 0 || wire.direction.is_none()) {
            self.offer(&module.path(wire.scope, &wire.name), wire.bits.iter().copied().map(Carrier::Bit));
        }
        for cell in &module.cells {
            if let Op::MemoryRead { memory } = cell.op {
                let memory = &module.memories[memory];
                self.offer(&module.path(memory.scope, &memory.name), cell.output.iter().copied().map(Carrier::Bit));
            }
        }
    }
}

/// The bits of every signal of that name that are not constants, from the least significant.
pub fn find(subject: &Subject, name: &str) -> Vec<Carrier> {
    let mut matches = Matches { wanted: name, whole: Vec::new(), by_ending: Vec::new() };
    let netlist = subject.netlist;
    if let Some((_, module)) = subject.rtl() {
        matches.offer_words(module);
    } else if let Some(port) = netlist.ports().iter().find(|port| port.name == name) {
        matches.offer(name, port.nets.iter().copied().map(Carrier::Net));
    } else {
        for net in netlist.nets() {
            matches.offer(word_of(&netlist.net_path(net)), [Carrier::Net(net)]);
        }
    }
    let found = if matches.whole.is_empty() { matches.by_ending } else { matches.whole };
    let varies = |carrier: &Carrier| match carrier {
        Carrier::Bit(bit) => bit.is_net(),
        Carrier::Net(net) => net.is_wire(),
    };
    found.into_iter().filter(varies).collect()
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
