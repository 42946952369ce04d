//! Which port bits of a design and of its golden netlist are the same: by name, else by position.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_netlist::{Direction, Netlist, Port};

use crate::design::port_bits;

/// Places are those in [`Netlist::inputs`] and [`Netlist::outputs`]: the design's, then the golden netlist's.
pub(super) struct PortPairs {
    pub inputs: Vec<[usize; 2]>,
    pub outputs: Vec<[usize; 2]>,
    /// The bits that only the design has, and those that only the golden netlist has. Supplies are left out.
    pub unpaired: [Vec<String>; 2],
}

impl PortPairs {
    /// `supplies` are each netlist's bits that reach only supply pins.
    pub fn new(netlists: [&Netlist; 2], supplies: [HashSet<String>; 2]) -> Self {
        let mut unpaired = [Vec::new(), Vec::new()];
        let [inputs, outputs] = [Direction::Output, Direction::Input].map(|except| {
            let names = netlists.map(|netlist| port_bits(netlist, except));
            let mut pairs = by_name(netlists, except, &names);
            let left = |pairs: &[[usize; 2]], side: usize| {
                let mut is_left = names[side].iter().map(|name| !supplies[side].contains(name)).collect_vec();
                for pair in pairs.iter() {
                    is_left[pair[side]] = false;
                }
                is_left.into_iter().positions(|is_left| is_left).collect_vec()
            };
            let [ours, theirs] = [0, 1].map(|side| left(&pairs, side));
            if pairs.is_empty() || ours.len() == theirs.len() {
                pairs.extend(ours.into_iter().zip(theirs).map(<[usize; 2]>::from));
            }
            for side in 0..2 {
                unpaired[side].extend(left(&pairs, side).into_iter().map(|place| names[side][place].clone()));
            }
            pairs
        });
        Self { inputs, outputs, unpaired }
    }

    /// Too few are shared for the two to be versions of one design.
    pub fn are_unrelated(&self) -> bool {
        self.unpaired.iter().any(|lone| lone.len() > self.inputs.len() + self.outputs.len())
    }
}

/// A parent connects a bus from its rightmost bit, however the bits are numbered. So two ports of one name and width
/// are paired in that order, and only other bits by their own names.
fn by_name(netlists: [&Netlist; 2], except: Direction, bit_names: &[Vec<String>; 2]) -> Vec<[usize; 2]> {
    let ports = netlists.map(|netlist| netlist.ports().iter().filter(|port| port.direction != except).collect_vec());
    let shapes =
        ports.each_ref().map(|ports| ports.iter().map(|port| (&port.name, port.nets.len())).collect::<HashSet<_>>());
    let [ours, theirs] = [0, 1].map(|side| {
        let bits = ports[side].iter().flat_map(|port| (0..port.nets.len()).map(move |offset| (port, offset)));
        let key = |((port, offset), name): ((&&Port, usize), &String)| {
            if shapes[1 - side].contains(&(&port.name, port.nets.len())) {
                (port.name.clone(), Some(offset))
            } else {
                (name.clone(), None)
            }
        };
        bits.zip(&bit_names[side]).map(key).collect_vec()
    });
    let mut theirs: HashMap<_, _> = theirs.into_iter().zip(0..).collect();
    ours.iter().enumerate().filter_map(|(ours, key)| Some([ours, theirs.remove(key)?])).collect()
}
