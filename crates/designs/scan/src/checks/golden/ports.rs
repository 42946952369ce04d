//! Which port bits of a design and of its golden netlist are the same: by name, else by position.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_netlist::{Direction, Netlist};

use crate::design::port_bits;

/// Places are those in [`Netlist::inputs`] and [`Netlist::outputs`]: the design's, then the golden netlist's.
pub(super) struct PortPairs {
    pub inputs: Vec<[usize; 2]>,
    pub outputs: Vec<[usize; 2]>,
    /// The bits that only the design has, and those that only the golden netlist has.
    pub unpaired: [Vec<String>; 2],
}

impl PortPairs {
    pub fn new(netlists: [&Netlist; 2]) -> Self {
        let mut unpaired = [Vec::new(), Vec::new()];
        let [inputs, outputs] = [Direction::Output, Direction::Input].map(|except| {
            let names = netlists.map(|netlist| port_bits(netlist, except));
            let mut theirs: HashMap<_, _> = names[1].iter().zip(0..).collect();
            let by_name = names[0].iter().enumerate().filter_map(|(ours, name)| Some([ours, theirs.remove(name)?]));
            let mut pairs = by_name.collect_vec();
            let left = |pairs: &[[usize; 2]], side: usize| {
                let mut is_left = vec![true; names[side].len()];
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
        let lone = self.unpaired.iter().map(Vec::len);
        self.outputs.is_empty() || lone.max().is_some_and(|lone| lone > self.inputs.len() + self.outputs.len())
    }
}
