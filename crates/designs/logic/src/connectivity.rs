//! The pins on each net, and the order in which signals flow.

use laocoon_netlist::{Direction, GateId, NetId, Netlist, Pin};

use crate::adjacency::{Adjacency, strong_components};

/// One pin of one gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PinRef {
    pub gate: GateId,
    pin: u32,
}

impl PinRef {
    /// An index into the cell's pins, and into [`Netlist::pins`].
    pub fn pin(self) -> usize {
        self.pin as usize
    }
}

/// The pins of one kind on each net, in the order of the gates.
fn pins_by_net(netlist: &Netlist, wanted: impl Fn(&Pin) -> bool) -> Adjacency<PinRef> {
    let chosen: Vec<Vec<u32>> = netlist
        .cells()
        .map(|(_, cell)| (0..).zip(&cell.pins).filter(|(_, pin)| wanted(pin)).map(|(index, _)| index).collect())
        .collect();
    let on_gate = |gate| {
        let nets = netlist.pins(gate);
        chosen[netlist.cell_id(gate).index()].iter().map(move |&pin| (nets[pin as usize].index(), PinRef { gate, pin }))
    };
    let connected = || netlist.gates().flat_map(on_gate).filter(|(net, _)| *net != NetId::OPEN.index());
    Adjacency::from_pairs(netlist.nets().len(), connected)
}

/// A netlist indexed by net.
pub struct Connectivity<'a> {
    netlist: &'a Netlist,
    drivers: Adjacency<PinRef>,
    readers: Adjacency<PinRef>,
    order: Vec<NetId>,
    has_loops: bool,
}

impl<'a> Connectivity<'a> {
    pub fn new(netlist: &'a Netlist) -> Self {
        let (drivers, readers) = rayon::join(
            || pins_by_net(netlist, |pin| pin.drive.is_some()),
            || pins_by_net(netlist, |pin| pin.direction != Direction::Output),
        );
        let mut this = Self { netlist, drivers, readers, order: Vec::new(), has_loops: false };
        (this.order, this.has_loops) = this.depth_first_order();
        this
    }

    pub fn netlist(&self) -> &'a Netlist {
        self.netlist
    }

    /// The pins with a known function that drive the net.
    #[inline]
    pub fn drivers(&self, net: NetId) -> &[PinRef] {
        self.drivers.of(net.index())
    }

    #[inline]
    pub fn readers(&self, net: NetId) -> &[PinRef] {
        self.readers.of(net.index())
    }

    /// The nets that reach this one through one gate and no stored bit.
    #[inline]
    pub fn fan_in(&self, net: NetId) -> impl Iterator<Item = NetId> {
        self.drivers(net).iter().flat_map(|driver| {
            let pins = self.netlist.pins(driver.gate);
            let drive = &self.netlist.cell_of(driver.gate).pins[driver.pin()].drive;
            drive.as_ref().map_or(&[][..], |drive| drive.reads()).iter().map(move |&pin| pins[pin])
        })
    }

    /// The nets that this one reaches through one gate and no stored bit.
    pub fn fan_out(&self, net: NetId) -> impl Iterator<Item = NetId> {
        self.readers(net).iter().flat_map(|reader| {
            let reached = self
                .netlist
                .cell_of(reader.gate)
                .drives()
                .filter(|(_, drive)| drive.reads().binary_search(&reader.pin()).is_ok());
            reached.map(|(pin, _)| self.netlist.pins(reader.gate)[pin]).filter(|&net| net != NetId::OPEN)
        })
    }

    /// For each net, whether it is one of `roots` or reaches one with no stored bit between.
    pub fn cone(&self, roots: impl IntoIterator<Item = NetId>) -> Vec<bool> {
        let mut inside = vec![false; self.netlist.nets().len()];
        let mut pending = Vec::from_iter(roots);
        while let Some(net) = pending.pop() {
            if !std::mem::replace(&mut inside[net.index()], true) {
                pending.extend(self.fan_in(net));
            }
        }
        inside
    }

    /// Every net after its [fan-in](Self::fan_in), except where a loop closes.
    pub fn order(&self) -> &[NetId] {
        &self.order
    }

    /// The outputs of opaque cells; and their pins of unknown direction, on nets that nothing else drives.
    pub fn opaque_sources(&self) -> Vec<NetId> {
        let netlist = self.netlist;
        let boxes = netlist.gates().filter(|&gate| netlist.cell_of(gate).opaque.is_some());
        let pins = boxes.flat_map(|gate| netlist.cell_of(gate).pins.iter().zip(netlist.pins(gate)));
        let mut sources: Vec<_> = pins
            .filter(|(pin, net)| pin.direction != Direction::Input && net.is_wire() && self.drivers(**net).is_empty())
            .map(|(_, net)| *net)
            .collect();
        sources.sort_unstable();
        sources.dedup();
        let inputs: foldhash::HashSet<_> = netlist.inputs().collect();
        sources.retain(|net| !inputs.contains(net));
        sources
    }

    /// Each set of nets that feed each other with no stored bit between.
    pub fn loops(&self) -> Vec<Vec<NetId>> {
        if !self.has_loops {
            return Vec::new();
        }
        let is_loop = |members: &[NetId]| match *members {
            [net] => self.fan_in(net).any(|input| input == net),
            _ => members.len() > 1,
        };
        strong_components(&self.order, NetId::index, |net| self.fan_out(net), is_loop)
    }

    fn depth_first_order(&self) -> (Vec<NetId>, bool) {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            Unseen,
            Open,
            Done,
        }
        let mut visits = vec![Visit::Unseen; self.netlist.nets().len()];
        let mut order = Vec::with_capacity(visits.len());
        let mut has_loops = false;
        let mut pending = Vec::new();
        for root in self.netlist.nets() {
            pending.push((root, Visit::Open));
            while let Some((net, step)) = pending.pop() {
                if step == Visit::Done {
                    visits[net.index()] = Visit::Done;
                    order.push(net);
                } else if visits[net.index()] == Visit::Unseen {
                    visits[net.index()] = Visit::Open;
                    pending.push((net, Visit::Done));
                    self.fan_in(net).for_each(|input| match visits[input.index()] {
                        Visit::Unseen => pending.push((input, Visit::Open)),
                        Visit::Open => has_loops = true,
                        Visit::Done => {}
                    });
                }
            }
        }
        (order, has_loops)
    }
}
